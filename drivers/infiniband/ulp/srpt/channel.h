/* SPDX-License-Identifier: GPL-2.0 */
/* An RDMA channel, as the I/O path sees it */
#ifndef SRPT_CHANNEL_H
#define SRPT_CHANNEL_H

#include <linux/hashtable.h>
#include <linux/llist.h>

#include "buffer_pool.h"
#include "connection.h"
#include "credits.h"
#include "device.h"
#include "recv_queue.h"
#include "send_queue.h"
#include "state.h"
#include "stats.h"

#define SRPT_TAG_HASH_BITS	7
#define SRPT_LUN_HASH_BITS	4

struct srpt_channel {
	spinlock_t lock;		/* see common.h */
	enum srpt_channel_state state;
	struct srpt_credits credits;
	struct ib_device *ibdev;	/* like port, valid only until the channel is released */
	struct srpt_port *port;
	struct se_session *se_sess;
	bool has_reserved;		/* it has sent an SPC-2 RESERVE */

	/* Set by the login */
	u32 id;
	u32 imm_offset;			/* 0 if immediate data is not granted */
	u32 max_it_iu_len;
	u32 max_ti_iu_len;
	u8 initiator_id[SRPT_PORT_ID_SIZE];

	/* command.c */
	struct list_head commands;
	unsigned int nr_commands;
	unsigned int nr_done;		/* in SRPT_CMD_DONE */
	struct srpt_cmd *free;
	struct srpt_cmd *newest;
	u64 next_serial;
	struct llist_head deferred_puts;
	DECLARE_HASHTABLE(tags, SRPT_TAG_HASH_BITS);

	/* The task that is submitting one of several commands in a block plug. Only compared. */
	const struct task_struct *submitter;

	/* lun_table.c and stall.c */
	DECLARE_HASHTABLE(lun_queues, SRPT_LUN_HASH_BITS);
	unsigned int nr_lun_queues;
	struct hlist_head unused_lun_queues;
	struct timer_list stall_timer;

	struct timer_list watchdog;	/* runs only while WRs are posted or buffers pooled */
	bool watchdog_armed;
	struct delayed_work cleanup_work;	/* does what cannot be done under the lock */

	/* Called once, under the lock, when the state has become SRPT_CHANNEL_CLOSING */
	void (*close_handler)(struct srpt_channel *ch, enum srpt_channel_state was);
	const char *close_reason;
	bool failed;			/* the reason is a fault */

	struct srpt_stats stats;
	struct srpt_connection conn;
	struct srpt_buffer_pool buffers;
	struct srpt_recv_queue rq;
	struct srpt_send_queue sq;
};

/* Starts a log line with the channel's adapter and port. */
#define srpt_log(print, ch, fmt, ...) do {						\
	const struct srpt_port *__port = (ch)->port;					\
											\
	print("%s port %u: " fmt, srpt_dev_name(__port->sdev), __port->num, __VA_ARGS__);	\
} while (0)

void srpt_init_channel(struct srpt_channel *ch, struct srpt_port *port);
void srpt_set_channel_state(struct srpt_channel *ch, enum srpt_channel_state state);
bool srpt_open_channel(struct srpt_channel *ch);
void srpt_close_channel(struct srpt_channel *ch, const char *reason);
void srpt_close_disconnected_channel(struct srpt_channel *ch, const char *reason_if_idle);
void srpt_fail_channel(struct srpt_channel *ch, const char *reason);
void srpt_fail_channel_locked(struct srpt_channel *ch, const char *reason);
void srpt_channel_error(const struct srpt_channel *ch, const char *step, int err);

void srpt_schedule_cleanup(struct srpt_channel *ch);
void __srpt_arm_watchdog(struct srpt_channel *ch);
int srpt_grow_recv_queue(struct srpt_channel *ch);
void srpt_post_returned_recvs(struct srpt_channel *ch);
void srpt_repost_recv(struct srpt_channel *ch, struct srpt_recv *recv);

static inline void srpt_arm_watchdog(struct srpt_channel *ch)
{
	lockdep_assert_held(&ch->lock);
	if (unlikely(!ch->watchdog_armed))
		__srpt_arm_watchdog(ch);
}

#endif
