// SPDX-License-Identifier: GPL-2.0
/*
 * A channel's life. Once a login has published it, every cause of its end
 * reaches begin_closing(), and one work item releases it.
 */

#include "srpt.h"

#include <linux/idr.h>
#include <linux/slab.h>

#include "trace.h"

/* With this many, a work request for InfiniHost fills 256 bytes exactly. */
#define SRPT_MAX_SEND_SGE	14

#define SRPT_DRAIN_TIMEOUT	(2 * HZ)

LIST_HEAD(srpt_channels);
/* Cyclic, so that an administrator who is late closes nothing rather than a stranger */
static DEFINE_IDR(srpt_channel_ids);
static struct workqueue_struct *srpt_release_wq;

static const u8 srpt_next_channel_states[] = {
	[SRPT_CHANNEL_PREPARING]	= BIT(SRPT_CHANNEL_CONNECTING) | BIT(SRPT_CHANNEL_CLOSING),
	[SRPT_CHANNEL_CONNECTING]	= BIT(SRPT_CHANNEL_LIVE) | BIT(SRPT_CHANNEL_CLOSING),
	[SRPT_CHANNEL_LIVE]		= BIT(SRPT_CHANNEL_CLOSING),
	[SRPT_CHANNEL_CLOSING]		= 0,
};

void srpt_set_channel_state(struct srpt_channel *ch, enum srpt_channel_state state)
{
	lockdep_assert_held(&ch->lock);
	WARN_ONCE(!(srpt_next_channel_states[ch->state] & BIT(state)),
		  "channel goes from state %d to %d\n", ch->state, state);
	trace_srpt_channel_state(ch, state);
	WRITE_ONCE(ch->state, state);
}

void srpt_step_failed(const struct srpt_channel *ch, const char *step, int err)
{
	srpt_log(pr_warn_ratelimited, ch, "cannot %s for ib.%16phN: %pe\n", step, ch->initiator_id,
		 ERR_PTR(err));
}

static void begin_closing(struct srpt_channel *ch, const char *reason, bool failed)
{
	lockdep_assert_held(&ch->lock);
	if (ch->state == SRPT_CHANNEL_CLOSING)
		return;
	if (ch->state != SRPT_CHANNEL_PREPARING)
		queue_work(srpt_release_wq, &ch->release_work);
	ch->close_reason = reason;
	ch->failed = failed;
	srpt_set_channel_state(ch, SRPT_CHANNEL_CLOSING);
}

/* For an ordinary end. Any context; @reason must outlive the channel. */
void srpt_close_channel(struct srpt_channel *ch, const char *reason)
{
	unsigned long flags;

	spin_lock_irqsave(&ch->lock, flags);
	begin_closing(ch, reason, false);
	spin_unlock_irqrestore(&ch->lock, flags);
}

void srpt_fail_channel_locked(struct srpt_channel *ch, const char *reason)
{
	begin_closing(ch, reason, true);
}

/* Like srpt_close_channel(), for a fault of the initiator, the network or the adapter */
void srpt_fail_channel(struct srpt_channel *ch, const char *reason)
{
	unsigned long flags;

	spin_lock_irqsave(&ch->lock, flags);
	begin_closing(ch, reason, true);
	spin_unlock_irqrestore(&ch->lock, flags);
}

static bool belongs_to(const struct srpt_channel *ch, __be64 port_guid, const u8 *initiator_id)
{
	return ch->port->guid == port_guid &&
	       (!initiator_id || !memcmp(ch->initiator_id, initiator_id, sizeof(ch->initiator_id)));
}

/* Closes a port's channels, or those of one initiator. Returns whether there were any. */
bool srpt_close_channels(__be64 port_guid, const u8 *initiator_id, const char *reason)
{
	struct srpt_channel *ch;
	bool found = false;

	lockdep_assert_held(&srpt_mutex);
	list_for_each_entry(ch, &srpt_channels, node) {
		if (belongs_to(ch, port_guid, initiator_id)) {
			srpt_close_channel(ch, reason);
			found = true;
		}
	}
	return found;
}

/* Those that are closing still hold their memory, so they count. */
unsigned int srpt_count_channels(void)
{
	lockdep_assert_held(&srpt_mutex);
	return list_count_nodes(&srpt_channels);
}

unsigned int srpt_count_open_channels(__be64 port_guid, const u8 *initiator_id)
{
	struct srpt_channel *ch;
	unsigned int count = 0;

	lockdep_assert_held(&srpt_mutex);
	list_for_each_entry(ch, &srpt_channels, node)
		count += belongs_to(ch, port_guid, initiator_id) &&
			 READ_ONCE(ch->state) != SRPT_CHANNEL_CLOSING;
	return count;
}

/* LIO holds no reference to @session, which may be gone: compare it, never follow it. */
void srpt_close_session(struct se_session *session)
{
	struct srpt_channel *ch;

	guard(mutex)(&srpt_mutex);
	list_for_each_entry(ch, &srpt_channels, node)
		if (ch->session == session)
			srpt_close_channel(ch, "its ACL was removed");
}

void srpt_wait_for_closed_channels(void)
{
	lockdep_assert_not_held(&srpt_mutex);
	flush_workqueue(srpt_release_wq);
}

void srpt_publish_channel(struct srpt_channel *ch)
{
	unsigned long flags;

	lockdep_assert_held(&srpt_mutex);
	list_add_tail(&ch->node, &srpt_channels);

	/* Until now only the login could free the channel, so a close has not queued the work. */
	spin_lock_irqsave(&ch->lock, flags);
	if (ch->state == SRPT_CHANNEL_CLOSING)
		queue_work(srpt_release_wq, &ch->release_work);
	else
		srpt_set_channel_state(ch, SRPT_CHANNEL_CONNECTING);
	ch->credits = SRPT_CREDITS;
	spin_unlock_irqrestore(&ch->lock, flags);
}

static void srpt_qp_event(struct ib_event *event, void *context)
{
	struct srpt_channel *ch = context;

	switch (event->event) {
	case IB_EVENT_QP_LAST_WQE_REACHED:
		complete(&ch->last_wqe);
		break;
	case IB_EVENT_QP_FATAL:
		srpt_fail_channel(ch, ib_event_msg(event->event));
		break;
	case IB_EVENT_QP_REQ_ERR:
		srpt_fail_channel(ch, "the initiator sent an invalid packet");
		break;
	case IB_EVENT_QP_ACCESS_ERR:
		srpt_fail_channel(ch, "the initiator issued RDMA");
		break;
	default:
		break;
	}
}

static int srpt_create_qp(struct srpt_channel *ch, u32 sq_size)
{
	const struct ib_device_attr *adapter = &ch->ibdev->attrs;
	struct ib_qp_init_attr attr = {
		.qp_type = IB_QPT_RC,
		.sq_sig_type = IB_SIGNAL_REQ_WR,
		.send_cq = ch->cq,
		.recv_cq = ch->cq,
		.event_handler = srpt_qp_event,
		.qp_context = ch,
		.cap.max_send_wr = sq_size,
		.cap.max_send_sge = min3(adapter->max_send_sge, adapter->max_sge_rd,
					 SRPT_MAX_SEND_SGE),
	};
	struct ib_qp *qp;

	if (ch->srq) {
		attr.srq = ch->srq->ib;
	} else {
		attr.cap.max_recv_wr = SRPT_RECEIVES;
		attr.cap.max_recv_sge = SRPT_PARTS;
	}

	ch->max_sge = attr.cap.max_send_sge;
	qp = ib_create_qp(ch->port->sdev->pd, &attr);
	if (IS_ERR(qp))
		return PTR_ERR(qp);

	ch->qp = qp;
	/* The CQ has no room for more than was asked for, and the drain needs one slot. */
	srpt_init_send_queue(ch, min(sq_size, attr.cap.max_send_wr) - 1);
	return 0;
}

/* Replaces a shared queue that has been dropped. */
static int srpt_join_srq(struct srpt_channel *ch)
{
	struct srpt_device *sdev = ch->port->sdev;

	if (!sdev->srq && ch->ibdev->attrs.max_srq) {
		struct srpt_srq *srq = srpt_create_srq(sdev);

		if (IS_ERR(srq))
			return PTR_ERR(srq);
		sdev->srq = srq;
	}
	ch->srq = sdev->srq;
	if (ch->srq)
		ch->srq->nr_channels++;
	return 0;
}

/* On failure, srpt_free_channel() undoes what was done, and @step says what was not. */
int srpt_create_queues(struct srpt_channel *ch, const struct srpt_settings *settings,
		       const char **step)
{
	const struct ib_device_attr *adapter = &ch->ibdev->attrs;
	u32 sq_size = min3(settings->srp_sq_size, (u32)adapter->max_qp_wr, SRPT_USEFUL_SQ_SIZE);
	struct ib_cq *cq;
	int err;

	lockdep_assert_held(&srpt_mutex);
	ch->max_rsp_len = settings->srp_max_rsp_size;

	*step = "create the shared receive queue";
	err = settings->use_srq ? srpt_join_srq(ch) : 0;
	if (err)
		return err;

	*step = "allocate its commands";
	err = srpt_alloc_commands(ch);
	if (err)
		return err;

	/* An initiator that ignores its credits can use up a whole shared queue. */
	*step = "create the completion queue";
	cq = ib_alloc_cq_any(ch->ibdev, ch, sq_size + (ch->srq ? ch->srq->size : SRPT_RECEIVES),
			     IB_POLL_WORKQUEUE);
	if (IS_ERR(cq))
		return PTR_ERR(cq);
	ch->cq = cq;

	/* An adapter may refuse a queue that is within each of its limits. */
	*step = "create the queue pair";
	do {
		err = srpt_create_qp(ch, sq_size);
		sq_size /= 2;
	} while ((err == -ENOMEM || err == -EINVAL) && sq_size >= SRPT_MIN_SQ_SIZE);
	return err;
}

/* After this the adapter touches none of the channel's memory, and no handler runs. */
static void srpt_destroy_queues(struct srpt_channel *ch)
{
	if (ch->qp)
		ib_destroy_qp(ch->qp);
	if (ch->cq)
		ib_free_cq(ch->cq);
	ch->qp = NULL;
	ch->cq = NULL;
}

void srpt_free_channel(struct srpt_channel *ch)
{
	lockdep_assert_held(&srpt_mutex);
	list_del(&ch->node);
	if (ch->kobj.state_in_sysfs)
		kobject_del(&ch->kobj);
	idr_remove(&srpt_channel_ids, ch->id);
	srpt_destroy_queues(ch);
	if (!IS_ERR_OR_NULL(ch->session))
		target_remove_session(ch->session);
	srpt_release_receives(ch);
	srpt_empty_pool(ch);
	srpt_free_commands(ch);
	kobject_put(&ch->kobj);
}

static void srpt_drained(struct ib_cq *cq, struct ib_wc *wc)
{
	struct srpt_channel *ch = cq->cq_context;

	complete(&ch->drained);
}

/*
 * Buffers that the QP has taken from a shared queue come back only through
 * their completions. The last of those precedes the event, and the completion
 * of a request posted after the event follows them all.
 */
static int srpt_recover_shared_buffers(struct srpt_channel *ch)
{
	struct ib_rdma_wr marker = {
		.wr = {
			.wr_cqe = &ch->drain_cqe,
			.opcode = IB_WR_RDMA_WRITE,
			.send_flags = IB_SEND_SIGNALED,
		},
	};
	int err;

	if (!wait_for_completion_timeout(&ch->last_wqe, SRPT_DRAIN_TIMEOUT))
		return -ETIMEDOUT;
	err = ib_post_send(ch->qp, &marker.wr, NULL);
	if (err)
		return err;
	return wait_for_completion_timeout(&ch->drained, SRPT_DRAIN_TIMEOUT) ? 0 : -ETIMEDOUT;
}

static void srpt_stop_qp(struct srpt_channel *ch)
{
	struct ib_qp_attr error = { .qp_state = IB_QPS_ERR };
	struct srpt_device *sdev = ch->port->sdev;
	const char *step = "stop the queue pair";
	int err;

	err = ib_modify_qp(ch->qp, &error, IB_QP_STATE);
	if (!err && ch->srq) {
		step = "drain the queue pair";
		err = srpt_recover_shared_buffers(ch);
	}
	if (!err)
		return;
	srpt_step_failed(ch, step, err);

	/* A shared queue may have lost buffers, so the next login gets a new one. */
	guard(mutex)(&srpt_mutex);
	if (ch->srq == sdev->srq)
		srpt_drop_srq(sdev);
}

/* Each line has a rate limit of its own, so that logouts cannot hide faults. */
static void srpt_log_end(struct srpt_channel *ch)
{
	if (ch->failed)
		srpt_log(pr_warn_ratelimited, ch, "closed a channel of ib.%16phN: %s\n",
			 ch->initiator_id, ch->close_reason);
	else
		srpt_log(pr_info_ratelimited, ch, "closed a channel of ib.%16phN: %s\n",
			 ch->initiator_id, ch->close_reason);
}

/*
 * Depends neither on the peer nor on the adapter's flushing: the queues are
 * destroyed first, and whatever was in them is then finished in software.
 */
static void srpt_release_channel(struct work_struct *work)
{
	struct srpt_channel *ch = container_of(work, struct srpt_channel, release_work);
	struct se_session *session;

	/* This also waits for the login to finish with the channel. */
	scoped_guard(mutex, &srpt_mutex)
		session = ch->session;

	target_stop_session(session);
	srpt_stop_qp(ch);
	srpt_log_end(ch);
	srpt_disconnect(ch);
	srpt_destroy_queues(ch);
	srpt_abandon_sends(ch);
	target_wait_for_sess_cmds(session);

	scoped_guard(mutex, &srpt_mutex)
		ch->session = NULL;
	target_remove_session(session);
	srpt_destroy_connection(ch);

	guard(mutex)(&srpt_mutex);
	srpt_free_channel(ch);
}

struct srpt_channel *srpt_alloc_channel(const struct srpt_login *login)
{
	struct srpt_channel *ch = kvzalloc(sizeof(*ch), GFP_KERNEL);
	int id;

	lockdep_assert_held(&srpt_mutex);
	if (!ch)
		return NULL;
	id = idr_alloc_cyclic(&srpt_channel_ids, ch, 1, 0, GFP_KERNEL);
	if (id < 0) {
		kvfree(ch);
		return NULL;
	}

	kobject_init(&ch->kobj, &srpt_channel_ktype);
	ch->id = id;
	ch->login_time = ktime_get_seconds();
	ch->port = login->port;
	ch->ibdev = login->port->sdev->ibdev;
	ch->lkey = login->port->sdev->lkey;
	ch->transport = login->transport;
	ch->conn = login->conn;
	memcpy(ch->initiator_id, login->req.initiator_port_id, sizeof(ch->initiator_id));
	strscpy(ch->peer_address, login->peer_address);
	ch->max_iu_len = be32_to_cpu(login->req.req_it_iu_len);
	ch->drain_cqe.done = srpt_drained;

	spin_lock_init(&ch->lock);
	INIT_LIST_HEAD(&ch->node);
	INIT_LIST_HEAD(&ch->peer_node);
	INIT_LIST_HEAD(&ch->held);
	INIT_LIST_HEAD(&ch->waiting);
	INIT_LIST_HEAD(&ch->posted);
	INIT_LIST_HEAD(&ch->own_pool.buffers);
	srpt_init_pool(ch);
	init_completion(&ch->drained);
	init_completion(&ch->last_wqe);
	INIT_WORK(&ch->release_work, srpt_release_channel);
	return ch;
}

int srpt_channels_init(void)
{
	srpt_release_wq = alloc_workqueue("srpt_release", WQ_UNBOUND, 0);
	return srpt_release_wq ? 0 : -ENOMEM;
}

void srpt_channels_exit(void)
{
	destroy_workqueue(srpt_release_wq);
	idr_destroy(&srpt_channel_ids);
}
