// SPDX-License-Identifier: GPL-2.0
/*
 * A channel's life, and the list of channels. Every cause of its end reaches
 * begin_closing(). Once a login has published it, one work item then releases it.
 */

#include "srpt.h"

#include <linux/idr.h>
#include <linux/slab.h>

#include "trace.h"

/* With this many, a work request for InfiniHost fills 256 bytes exactly. */
#define SRPT_MAX_SEND_SGE	14

/* Holds all sense data that LIO builds. Saved configurations can ask for less. */
#define SRPT_MIN_RSP_LEN	64

#define PKEY_PARTITION		GENMASK(14, 0)

LIST_HEAD(srpt_channels);
/* Cyclic, so that an administrator who is late closes nothing rather than a stranger */
static DEFINE_IDR(srpt_channel_ids);
static u64 srpt_births;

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
	/* The login's own event tells of a channel that never opens. */
	if (ch->state != SRPT_CHANNEL_PREPARING || state != SRPT_CHANNEL_CLOSING)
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
		queue_work(ch->port->sdev->release_wq, &ch->release_work);
	ch->close_reason = reason;
	ch->failed = failed;
	srpt_set_channel_state(ch, SRPT_CHANNEL_CLOSING);
	srpt_abort_all(ch);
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

/* An initiator also disconnects to recover from a fault, which is no logout. */
void srpt_peer_disconnected(struct srpt_channel *ch, const char *if_idle)
{
	scoped_guard(spinlock_irqsave, &ch->lock)
		begin_closing(ch, hash_empty(ch->tags) ? if_idle :
			      "the initiator disconnected with requests outstanding", false);
}

static bool is_selected(const struct srpt_channel *ch, const struct srpt_selector *which)
{
	return (!which->sdev || ch->port->sdev == which->sdev) &&
	       (!which->target || ch->target == which->target) &&
	       (!which->tpg || ch->tpg == which->tpg) &&
	       (!which->port || ch->port == which->port) &&
	       (!which->initiator_id ||
		!memcmp(ch->initiator_id, which->initiator_id, SRPT_ID_SIZE)) &&
	       (!which->partition || ch->partition == *which->partition) &&
	       ch != which->except;
}

static bool is_closing(const struct srpt_channel *ch)
{
	return READ_ONCE(ch->state) == SRPT_CHANNEL_CLOSING;
}

/* Returns whether any was open. */
bool srpt_close_channels(const struct srpt_selector *which, const char *reason)
{
	struct srpt_channel *ch;
	bool found = false;

	lockdep_assert_held(&srpt_mutex);
	list_for_each_entry(ch, &srpt_channels, node) {
		if (is_selected(ch, which) && !is_closing(ch)) {
			srpt_close_channel(ch, reason);
			found = true;
		}
	}
	return found;
}

struct srpt_census srpt_count_channels(const struct srpt_selector *which)
{
	struct srpt_census census = {};
	struct srpt_channel *ch;

	lockdep_assert_held(&srpt_mutex);
	list_for_each_entry(ch, &srpt_channels, node) {
		if (!is_selected(ch, which))
			continue;
		if (is_closing(ch))
			census.closing++;
		else
			census.open++;
	}
	return census;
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

static struct srpt_channel *get_closing_channel(const struct srpt_selector *which, u64 born_by)
{
	struct srpt_channel *ch;

	guard(mutex)(&srpt_mutex);
	list_for_each_entry(ch, &srpt_channels, node) {
		if (ch->birth <= born_by && is_selected(ch, which) && is_closing(ch)) {
			kobject_get(&ch->kobj);
			return ch;
		}
	}
	return NULL;
}

/* Waits for their own adapter and initiators, but for no backstore and no later login. */
void srpt_wait_for_closed_channels(const struct srpt_selector *which)
{
	struct srpt_channel *ch;
	u64 born_by;

	scoped_guard(mutex, &srpt_mutex)
		born_by = srpt_births;
	while ((ch = get_closing_channel(which, born_by))) {
		wait_for_completion(&ch->released);
		kobject_put(&ch->kobj);
	}
}

/* Returns false if the channel has been closed meanwhile, and so is still its login's. */
bool srpt_publish_channel(struct srpt_channel *ch)
{
	unsigned long flags;
	bool is_open;

	spin_lock_irqsave(&ch->lock, flags);
	is_open = ch->state != SRPT_CHANNEL_CLOSING;
	if (is_open) {
		srpt_set_channel_state(ch, SRPT_CHANNEL_CONNECTING);
		ch->credits = SRPT_CREDITS;
	}
	spin_unlock_irqrestore(&ch->lock, flags);
	return is_open;
}

/* The last step of a release. Drops the caller's reference. */
void srpt_unlist_channel(struct srpt_channel *ch)
{
	if (ch->kobj.state_in_sysfs)
		kobject_del(&ch->kobj);
	scoped_guard(mutex, &srpt_mutex) {
		list_del(&ch->node);
		idr_remove(&srpt_channel_ids, ch->id);
	}
	srpt_put_device(ch->port->sdev);
	complete_all(&ch->released);
	kobject_put(&ch->kobj);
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
	ch->sq_size = min(sq_size, attr.cap.max_send_wr) - 1;
	return 0;
}

/* Replaces a shared queue that has been dropped. */
static int srpt_join_srq(struct srpt_channel *ch)
{
	struct srpt_device *sdev = ch->port->sdev;

	guard(mutex)(&sdev->mutex);
	if (!sdev->srq && ch->ibdev->attrs.max_srq) {
		struct srpt_srq *srq = srpt_create_srq(sdev);

		if (IS_ERR(srq))
			return PTR_ERR(srq);
		sdev->srq = srq;
	}
	ch->srq = sdev->srq;
	if (ch->srq)
		WRITE_ONCE(ch->srq->nr_channels, ch->srq->nr_channels + 1);
	return 0;
}

/* On failure, the channel's release undoes what was done, and @step says what was not. */
int srpt_create_queues(struct srpt_channel *ch, const struct srpt_settings *settings,
		       const char **step)
{
	const struct ib_device_attr *adapter = &ch->ibdev->attrs;
	u32 sq_size = min3(settings->srp_sq_size, (u32)adapter->max_qp_wr, SRPT_USEFUL_SQ_SIZE);
	struct ib_cq *cq;
	int err;

	ch->max_rsp_len = max(settings->srp_max_rsp_size, SRPT_MIN_RSP_LEN);

	*step = "create the shared receive queue";
	err = settings->use_srq ? srpt_join_srq(ch) : 0;
	if (err)
		return err;

	*step = "allocate its commands";
	err = srpt_alloc_commands(ch, GFP_KERNEL);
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

/* The channel is listed at once, so that whatever would close it finds it. */
struct srpt_channel *srpt_alloc_channel(const struct srpt_login *login, struct srpt_target *target)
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
	ch->birth = ++srpt_births;
	ch->target = target;
	ch->port = login->port;
	ch->ibdev = login->port->sdev->ibdev;
	ch->lkey = login->port->sdev->lkey;
	ch->transport = login->transport;
	ch->conn = login->conn;
	memcpy(ch->initiator_id, login->req.initiator_port_id, sizeof(ch->initiator_id));
	ch->partition = be16_to_cpu(login->pkey) & PKEY_PARTITION;
	strscpy(ch->peer_address, login->peer_address);
	ch->max_iu_len = be32_to_cpu(login->req.req_it_iu_len);

	spin_lock_init(&ch->lock);
	INIT_LIST_HEAD(&ch->peer_node);
	INIT_LIST_HEAD(&ch->commands);
	srpt_init_send_queue(ch);
	srpt_init_receives(ch);
	srpt_init_pool(ch);
	srpt_init_lun_queues(ch);
	srpt_init_release(ch);
	srpt_get_device(ch->port->sdev);
	list_add_tail(&ch->node, &srpt_channels);
	return ch;
}

void srpt_channels_exit(void)
{
	idr_destroy(&srpt_channel_ids);
}
