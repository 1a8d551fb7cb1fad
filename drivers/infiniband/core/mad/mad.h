/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The management datagram layer.
 *
 * Each port has one ordered workqueue. It runs the port's completions, timeouts
 * and all its agents' handlers, so those never race with each other. Other
 * contexts only post, cancel, register and unregister, under mad_port.lock.
 * That lock is never held across a handler.
 */
#ifndef IB_CORE_MAD_H
#define IB_CORE_MAD_H

#include "../core.h"
#include "parse.h"

#define MAD_QPS		2

/* How many sends one work item expires or finishes before others get their turn */
#define MAD_BATCH	32

/* How long an adapter may give back none of a QP's sends before that is reset */
#define MAD_RETURN_TIMEOUT	(5 * HZ)
/* ...and how often it is looked at meanwhile, and asked whether it is still alive */
#define MAD_RETURN_PATIENCE	(HZ / 4)

enum mad_send_state {
	MAD_IDLE,		/* its owner has it */
	MAD_QUEUED,		/* for a slot in the send queue */
	MAD_POSTED,		/* the adapter has it, or the port's own agents do */
	MAD_WAITING,		/* for a response */
	MAD_FINISHED,		/* for its callback */
};

struct mad_send {
	struct ib_mad_send_buf buf;
	enum mad_send_state state;
	/* Its outcome is known. A posted send still waits for the adapter to give it back. */
	bool settled;
	enum ib_wc_status outcome;
	bool local;
	bool behind_failure;		/* in the send queue, so the adapter may flush it */
	int retries_left;
	unsigned int timeout_ms;
	unsigned long deadline;
	struct list_head node;		/* on the list for its state */
	struct list_head agent_node;	/* unless it is idle */

	struct ib_cqe cqe;
	struct ib_ud_wr wr;
	struct ib_sge sge;
	struct ib_mad mad __aligned(ARCH_DMA_MINALIGN);
};

struct mad_recv {
	struct ib_cqe cqe;
	struct mad_qp *qp;
	struct mad_packet *packet;
	u64 dma;
};

/* QP0 or QP1 */
struct mad_qp {
	struct mad_port *port;
	struct ib_qp *ib;
	bool running;
	unsigned int nr_posted;
	unsigned int nr_queued;
	unsigned int nr_returned;	/* wraps */
	struct list_head posted;
	struct list_head queued;
	struct mad_recv *receives;
	struct ib_mad_agent *replier;	/* sends the answers of the port itself */
	struct delayed_work restart_work;
};

struct mad_agent {
	struct ib_mad_agent pub;
	struct mad_qp *qp;
	struct ib_mad_reg_req claim;
	struct list_head node;
	struct list_head sends;
	bool does_rmpp;
	bool closing;
	struct ib_object object;
};

struct mad_port {
	struct ib_device *device;
	u32 num;
	struct workqueue_struct *wq;
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct mad_qp qps[MAD_QPS];	/* by enum ib_qp_type */
	struct ib_event_handler events;

	spinlock_t lock;		/* all lists, and the state of QPs and sends */
	struct list_head agents;
	struct list_head local;
	struct list_head waiting;	/* by deadline */
	struct list_head finished;
	wait_queue_head_t sends_done;
	struct work_struct local_work;
	struct work_struct finish_work;
	struct delayed_work timeout_work;
};

#define to_mad_agent(ptr)	container_of(ptr, struct mad_agent, pub)
#define to_mad_send(ptr)	container_of(ptr, struct mad_send, buf)

/* port.c */
extern int mad_send_queue_size;
extern int mad_recv_queue_size;
void mad_restart(struct mad_qp *qp);

/* agent.c */
struct mad_agent *mad_find_receiver(struct mad_port *port, const struct ib_mad *mad);

/* send.c */
void mad_init_sending(struct mad_port *port);
struct mad_send *mad_settle_request(struct mad_agent *agent, const struct ib_mad_hdr *response);
void mad_cancel_sends(struct mad_agent *agent);
void mad_fail_sends(struct mad_qp *qp);
void mad_fail_waiting(struct mad_port *port);

/* recv.c */
int mad_alloc_receives(struct mad_qp *qp);
void mad_free_receives(struct mad_qp *qp);
int mad_post_receives(struct mad_qp *qp);
void mad_receive_locally(struct mad_qp *qp, const struct ib_mad *mad);
void mad_reply_sent(struct ib_mad_agent *agent, struct ib_mad_send_wc *sent);

#endif
