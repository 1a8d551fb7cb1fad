// SPDX-License-Identifier: GPL-2.0
/* Creating, connecting and stopping a session's QP */

#include "qp.h"
#include "request.h"
#include "send.h"
#include "srq.h"

/* With this many, a WQE for InfiniHost fills 256 bytes exactly. */
#define SRPT_MAX_SEND_SGE	14
/* Commands wait for slots, and an adapter keeps no more than this in flight anyway. */
#define SRPT_MAX_SQ_SIZE	512
#define SRPT_MIN_RNR_TIMER	14	/* 1.28 ms */
#define SRPT_DRAIN_TIMEOUT	(2 * HZ)

static void srpt_qp_event(struct ib_event *event, void *context)
{
	struct srpt_session *sess = context;
	struct srpt_channel *ch = &sess->ch;

	switch (event->event) {
	case IB_EVENT_QP_LAST_WQE_REACHED:
		complete(&sess->last_wqe);
		break;
	case IB_EVENT_QP_FATAL:
		srpt_fail_channel(ch, ib_event_msg(event->event));
		break;
	case IB_EVENT_QP_REQ_ERR:
		srpt_fail_channel(ch,
				  "the initiator caused an invalid request local work queue error");
		break;
	case IB_EVENT_QP_ACCESS_ERR:
		srpt_fail_channel(ch, "the initiator issued RDMA");
		break;
	default:
		break;
	}
}

static int srpt_create_qp(struct srpt_session *sess, u32 sq_size)
{
	struct srpt_channel *ch = &sess->ch;
	const struct ib_device_attr *adapter = &ch->ibdev->attrs;
	struct ib_qp_init_attr attr = {
		.qp_type = IB_QPT_RC,
		.sq_sig_type = IB_SIGNAL_REQ_WR,
		.send_cq = sess->cq->ib,
		.recv_cq = sess->cq->ib,
		.event_handler = srpt_qp_event,
		.qp_context = sess,
		.cap.max_send_wr = sq_size,
		.cap.max_send_sge = min3(adapter->max_send_sge, adapter->max_sge_rd,
					 SRPT_MAX_SEND_SGE),
	};
	struct ib_qp *qp;

	if (ch->rq.srq) {
		attr.srq = ch->rq.srq->ib;
	} else {
		attr.cap.max_recv_wr = SRPT_RQ_SIZE;
		attr.cap.max_recv_sge = SRPT_PARTS;
	}

	ch->sq.max_sge = attr.cap.max_send_sge;
	qp = ib_create_qp(ch->port->sdev->pd, &attr);
	if (IS_ERR(qp))
		return PTR_ERR(qp);

	sess->qp = qp;
	ch->rq.qp = qp;
	ch->sq.qp = qp;
	/* The CQ has no room for more than was asked for, and the drain needs one slot. */
	ch->sq.size = min(sq_size, attr.cap.max_send_wr) - 1;
	return 0;
}

/* On failure, @step says what failed, and releasing the session undoes the earlier steps. */
int srpt_create_queues(struct srpt_session *sess, const struct srpt_settings *settings,
		       const char **step)
{
	struct srpt_channel *ch = &sess->ch;
	u32 sq_size = min3(settings->srp_sq_size, (u32)ch->ibdev->attrs.max_qp_wr,
			   SRPT_MAX_SQ_SIZE);
	struct srpt_cq *cq;
	int err;

	*step = "create the shared receive queue";
	err = settings->use_srq ? srpt_join_srq(ch->port->sdev, &ch->rq) : 0;
	if (err)
		return err;

	*step = "allocate its commands";
	err = srpt_replenish_commands(ch, GFP_KERNEL);
	if (err)
		return err;

	/*
	 * An initiator that ignores its request limit can use up a whole SRQ. Such buffers
	 * also belong to no channel, so the CQ has to tell whose they are.
	 */
	*step = "create the completion queue";
	sess->nr_cqes = sq_size + (ch->rq.srq ? ch->rq.srq->size : SRPT_RQ_SIZE);
	cq = srpt_get_cq(&ch->port->sdev->cqs, sess->nr_cqes, ch->rq.srq ? ch : NULL);
	if (IS_ERR(cq))
		return PTR_ERR(cq);
	sess->cq = cq;

	/* An adapter may refuse a queue that is within each of its limits. */
	*step = "create the queue pair";
	do {
		err = srpt_create_qp(sess, sq_size);
		sq_size /= 2;
	} while ((err == -ENOMEM || err == -EINVAL) && sq_size >= SRPT_MIN_SQ_SIZE);
	return err;
}

static int srpt_modify_qp(struct srpt_session *sess, enum ib_qp_state state,
			  const struct srpt_rep_param *rep)
{
	struct ib_qp_attr attr = { .qp_state = state, .rq_psn = rep->starting_psn };
	const struct srpt_connection *conn = &sess->ch.conn;
	int mask, err;

	err = conn->transport->init_qp_attr(conn->cm_id, &attr, &mask);
	if (err)
		return err;

	/* The mask picks from these. Only the target issues RDMA: no responder resources. */
	attr.qp_access_flags = 0;
	attr.max_dest_rd_atomic = 0;
	attr.max_rd_atomic = rep->initiator_depth;
	attr.min_rnr_timer = SRPT_MIN_RNR_TIMER;
	return ib_modify_qp(sess->qp, &attr, mask);
}

static int srpt_post_receives(struct srpt_channel *ch)
{
	if (!ch->rq.srq) {
		srpt_recv_pool_set_layout(&ch->rq.pool, ch->max_it_iu_len, ch->imm_offset);
		return srpt_rq_fill(&ch->rq);
	}
	guard(mutex)(&ch->port->sdev->mutex);
	return srpt_rq_fill(&ch->rq);
}

/*
 * The QP is in RTS before the REP is sent. That is safe because the target sends only in
 * reply to a request, and a request that overtakes the RTU then needs no special treatment.
 */
int srpt_connect_qp(struct srpt_session *sess, const struct srpt_rep_param *rep, const char **step)
{
	int err;

	*step = "initialise the queue pair";
	err = srpt_modify_qp(sess, IB_QPS_INIT, rep);
	if (err)
		return err;

	*step = "post receive buffers";
	err = srpt_post_receives(&sess->ch);
	if (err)
		return err;

	*step = "connect the queue pair";
	return srpt_modify_qp(sess, IB_QPS_RTR, rep) ?: srpt_modify_qp(sess, IB_QPS_RTS, rep);
}

static void srpt_drain_done(struct ib_cq *cq, struct ib_wc *wc)
{
	complete(&container_of(wc->wr_cqe, struct srpt_session, drain_cqe)->drained);
}

/*
 * Buffers that the QP has taken from an SRQ come back only through their completions.
 * The last of those precedes the Last WQE Reached event, and the completion of a WR
 * that is posted after the event follows them all.
 */
static int srpt_drain_srq_buffers(struct srpt_session *sess)
{
	struct ib_rdma_wr drain = {
		.wr = {
			.wr_cqe = &sess->drain_cqe,
			.opcode = IB_WR_RDMA_WRITE,
			.send_flags = IB_SEND_SIGNALED,
		},
	};
	int err;

	if (!wait_for_completion_timeout(&sess->last_wqe, SRPT_DRAIN_TIMEOUT))
		return -ETIMEDOUT;
	err = ib_post_send(sess->qp, &drain.wr, NULL);
	if (err)
		return err;
	return wait_for_completion_timeout(&sess->drained, SRPT_DRAIN_TIMEOUT) ? 0 : -ETIMEDOUT;
}

/* Moves the QP to the Error state. */
void srpt_stop_qp(struct srpt_session *sess)
{
	struct ib_qp_attr error = { .qp_state = IB_QPS_ERR };
	struct srpt_channel *ch = &sess->ch;
	struct srpt_device *sdev = ch->port->sdev;
	const char *step = "stop the queue pair";
	int err;

	err = ib_modify_qp(sess->qp, &error, IB_QP_STATE);
	if (!err && ch->rq.srq) {
		srpt_end_turn(&sess->turn);
		step = "get the shared receive buffers back from the adapter";
		err = srpt_drain_srq_buffers(sess);
	}
	if (!err)
		return;
	srpt_channel_error(ch, step, err);

	/* The SRQ may have lost buffers, so the next login gets a new one. */
	guard(mutex)(&sdev->mutex);
	if (ch->rq.srq == sdev->srq)
		srpt_drop_srq(sdev);
}

/* No completion handler runs after this. */
void srpt_destroy_queues(struct srpt_session *sess)
{
	if (sess->qp)
		ib_destroy_qp(sess->qp);
	if (sess->cq)
		srpt_put_cq(&sess->ch.port->sdev->cqs, sess->cq, sess->nr_cqes);
}

void srpt_init_queues(struct srpt_session *sess)
{
	struct srpt_channel *ch = &sess->ch;

	srpt_init_send_queue(ch);
	srpt_recv_pool_init(&ch->rq.pool, ch->ibdev, ch->port->sdev->lkey, srpt_received);
	sess->drain_cqe.done = srpt_drain_done;
	init_completion(&sess->drained);
	init_completion(&sess->last_wqe);
}
