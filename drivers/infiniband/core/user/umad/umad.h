/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Management datagrams for programs.
 *
 * Mutexes, outermost first:
 *   ib_chardev.mutex		a port's files, and their sets of agents
 *   umad_file.mutex		taken by the agents' handlers, so never held while
 *				an agent is unregistered or user memory is touched
 */
#ifndef IB_UMAD_H
#define IB_UMAD_H

#include <uapi/rdma/ib_user_mad.h>

#include "../../mad/parse.h"
#include "../chardev.h"

/* OpenSM refuses higher numbers. */
#define UMAD_AGENTS		32

/* What a file may hold of received messages, of unfinished ones, and of those being sent */
#define UMAD_BUDGET		SZ_64M
#define UMAD_MAX_MESSAGE	SZ_16M

/* How long a message may take to arrive, and how long its duplicates are acknowledged */
#define RMPP_TRANSFER_TIME	(40 * HZ)
#define RMPP_LINGER_TIME	(10 * HZ)

/* A file whose adapter has gone says so at once this often, and then only between pauses. */
#define UMAD_PROMPT_ERRORS	8
#define UMAD_ERROR_PAUSE	HZ

/* A datagram, or the headers and the joined data of a multi-packet transfer */
struct umad_message {
	struct list_head node;
	size_t *account;	/* which it is charged to */
	size_t room;
	size_t len;
	struct ib_user_mad_hdr hdr;
	u8 mad[] __aligned(8);
};

struct umad_file {
	struct ib_chardev *chardev;
	struct list_head node;
	bool has_had_agent;
	size_t header_size;		/* fixed once it has had an agent */

	struct mutex mutex;		/* the rest, and all of its agents */
	struct umad_agent *agents[UMAD_AGENTS];
	struct list_head inbox;
	wait_queue_head_t wait;
	size_t receiving;
	size_t assembling;		/* apart, so that it never crowds out a datagram */
	size_t sending;
	bool evicted;
	unsigned int errors;		/* that reads and polls have reported since */
	struct timer_list pause;
};

struct umad_agent {
	struct umad_file *file;
	struct ib_mad_agent *mad;
	u32 id;
	bool kernel_rmpp;
	struct list_head sends;		/* whose outcome is open */
	struct list_head transfers;	/* incoming, oldest first */
	struct delayed_work expiry_work;
};

/* How far a multi-packet message has got, in segments counted from 1 */
struct umad_window {
	u32 count;			/* 0 for a single datagram */
	u32 acked;
	u32 next;
	u32 limit;
	u32 retries_left;
	bool waiting;			/* for an ACK, on the clock of the last datagram */
	bool woken;			/* by cancelling that */
};

struct umad_send {
	struct list_head node;
	struct umad_agent *agent;
	struct umad_message *message;
	struct ib_mad_send_buf *buf;
	struct umad_window window;
};

static inline struct ib_mad_hdr *umad_header(struct umad_message *message)
{
	return (struct ib_mad_hdr *)message->mad;
}

/* file.c */
extern const struct file_operations umad_fops;
struct umad_message *umad_alloc_message(size_t room);
bool umad_charge(struct umad_message *message, size_t *account);
void umad_free_message(struct umad_message *message);
struct umad_message *umad_copy_received(struct umad_agent *agent, struct ib_mad_recv_wc *received,
					size_t *account);
void umad_deliver(struct umad_file *file, struct umad_message *message);
void umad_evict_files(struct ib_chardev *chardev);

/* send.c */
ssize_t umad_write(struct file *filp, const char __user *from, size_t count, loff_t *pos);
void umad_sent(struct ib_mad_agent *mad_agent, struct ib_mad_send_wc *sent);
struct umad_send *umad_find_send(struct umad_agent *agent, const struct ib_mad_hdr *answer,
				 u16 slid);
void umad_free_buf(struct ib_mad_send_buf *buf);
void umad_settle(struct umad_send *send);

/* rmpp.c */
int umad_start_segments(struct umad_send *send);
bool umad_continue_segments(struct umad_send *send, enum ib_wc_status status);
void umad_receive_segment(struct umad_agent *agent, struct ib_mad_recv_wc *received);
void umad_init_transfers(struct umad_agent *agent);
void umad_drop_transfers(struct umad_agent *agent);

#endif
