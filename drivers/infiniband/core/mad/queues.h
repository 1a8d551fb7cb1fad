/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A port's QP0 and QP1, and the lists that its MADs pass through.
 *
 * Each port has one ordered workqueue. It runs the port's completions, timeouts and all
 * its agents' handlers, so those never race with each other. Other contexts only post,
 * cancel, register and unregister, under mad_port.lock. That lock is never held across a
 * handler.
 */
#ifndef IB_CORE_MAD_QUEUES_H
#define IB_CORE_MAD_QUEUES_H

#include <rdma/ib_mad.h>

#define MAD_QPS		2

/* QP0 or QP1 */
struct mad_qp {
	struct mad_port *port;
	struct ib_qp *ib;
	bool running;
	unsigned int nr_posted;
	unsigned int nr_queued;
	unsigned int nr_completed;	/* wraps */
	struct list_head posted;
	struct list_head queued;
	struct mad_recv *receives;
	struct ib_mad_agent *response_agent;	/* sends the responses of the port itself */
	struct delayed_work restart_work;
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

extern int ib_mad_send_queue_size;
extern int ib_mad_recv_queue_size;

/* Has the QP reset and started again, from the port's workqueue. */
static inline void ib_mad_schedule_restart(struct mad_qp *qp)
{
	mod_delayed_work(qp->port->wq, &qp->restart_work, 0);
}

#endif
