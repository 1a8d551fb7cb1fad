// SPDX-License-Identifier: GPL-2.0
/* QP state transitions */

#include "../dev.h"
#include "../fw/commands.h"
#include "../halt.h"
#include "../prm/av.h"
#include "../prm/qp.h"
#include "ah.h"
#include "cq.h"
#include "pd.h"
#include "poll.h"
#include "port.h"
#include "qp.h"
#include "qp_modify.h"
#include "qp_query.h"
#include "srq.h"
#include "ucontext.h"
#include "wq.h"

#define MTHCA_LOG_ACK_INTERVAL	10
#define MTHCA_LOG_IN_FLIGHT	9
#define MTHCA_LOG_MAX_MSG	31
#define MTHCA_LOG_MAX_UD_MSG	11

/* All other QPs are in schedule queue 0, where busy RC QPs could starve QP0 and QP1. */
#define MTHCA_KERNEL_RC_QUEUE	1
#define MTHCA_USER_RC_QUEUE	2

#define MTHCA_QP_ATTRIBUTES								\
	(IB_QP_STATE | IB_QP_CUR_STATE | IB_QP_ACCESS_FLAGS | IB_QP_PKEY_INDEX |	\
	 IB_QP_PORT | IB_QP_QKEY | IB_QP_AV | IB_QP_PATH_MTU | IB_QP_TIMEOUT |		\
	 IB_QP_RETRY_CNT | IB_QP_RNR_RETRY | IB_QP_RQ_PSN | IB_QP_MAX_QP_RD_ATOMIC |	\
	 IB_QP_MIN_RNR_TIMER | IB_QP_SQ_PSN | IB_QP_MAX_DEST_RD_ATOMIC |		\
	 IB_QP_DEST_QPN | IB_QP_ALT_PATH | IB_QP_PATH_MIG_STATE | IB_QP_EN_SQD_ASYNC_NOTIFY)

static mthca_qp_command *const mthca_transitions[IB_QPS_ERR + 1][IB_QPS_ERR + 1] = {
	[IB_QPS_RESET][IB_QPS_INIT] = mthca_RST2INIT_QPEE,
	[IB_QPS_INIT][IB_QPS_INIT] = mthca_INIT2INIT_QPEE,
	[IB_QPS_INIT][IB_QPS_RTR] = mthca_INIT2RTR_QPEE,
	[IB_QPS_RTR][IB_QPS_RTS] = mthca_RTR2RTS_QPEE,
	[IB_QPS_RTS][IB_QPS_RTS] = mthca_RTS2RTS_QPEE,
	[IB_QPS_RTS][IB_QPS_SQD] = mthca_RTS2SQD_QPEE,
	[IB_QPS_SQD][IB_QPS_SQD] = mthca_SQD2SQD_QPEE,
	[IB_QPS_SQD][IB_QPS_RTS] = mthca_SQD2RTS_QPEE,
	[IB_QPS_SQE][IB_QPS_RTS] = mthca_SQERR2RTS_QPEE,
};

/* The QP context's code for each state that a transition can lead to */
static const u8 mthca_state_codes[IB_QPS_ERR + 1] = {
	[IB_QPS_INIT] = 1, [IB_QPS_RTR] = 2, [IB_QPS_RTS] = 3, [IB_QPS_SQD] = 5, [IB_QPS_ERR] = 6,
};

static const u8 mthca_migration_codes[] = {
	[IB_MIG_MIGRATED] = QPC_MIGRATED, [IB_MIG_REARM] = QPC_REARM, [IB_MIG_ARMED] = QPC_ARMED,
};

/* The optional-parameter bits that go with each attribute */
static const struct {
	int attribute;
	u32 options;
} mthca_qp_options[] = {
	{ IB_QP_ACCESS_FLAGS, QP_OPT_ACCESS },
	{ IB_QP_MAX_DEST_RD_ATOMIC, QP_OPT_ACCESS | QP_OPT_RRA_MAX },
	{ IB_QP_MAX_QP_RD_ATOMIC, QP_OPT_SRA_MAX },
	{ IB_QP_PKEY_INDEX, QP_OPT_PKEY_INDEX },
	{ IB_QP_PORT, QP_OPT_PORT },
	{ IB_QP_QKEY, QP_OPT_QKEY },
	{ IB_QP_AV, QP_OPT_PATH },
	{ IB_QP_TIMEOUT, QP_OPT_ACK_TIMEOUT },
	{ IB_QP_RETRY_CNT, QP_OPT_RETRY },
	{ IB_QP_RNR_RETRY, QP_OPT_RNR_RETRY | QP_OPT_ALT_RNR_RETRY },
	{ IB_QP_ALT_PATH, QP_OPT_ALT_PATH },
	{ IB_QP_PATH_MIG_STATE, QP_OPT_MIGRATION },
	{ IB_QP_MIN_RNR_TIMER, QP_OPT_RNR_TIMER },
};

/* The attributes of one transition: what the caller gave, else what the QP has, else 0 */
struct mthca_qp_change {
	u8 port;
	u16 pkey_index;
	u32 qkey;
	int access;
	u8 responder_resources;
	u8 initiator_depth;
	u8 mtu;
	u8 timeout;
	u8 retry;
	u8 rnr_retry;
	u8 rnr_timer;
	u32 migration;
	u32 remote_qpn;
	u32 send_psn;
	u32 recv_psn;
};

static struct mthca_qp_change mthca_select_qp_attrs(const struct mthca_qp *qp,
						    const struct ib_qp_attr *attr, int mask)
{
	return (struct mthca_qp_change){
		.port = mask & IB_QP_PORT ? attr->port_num : qp->port,
		.pkey_index = mask & IB_QP_PKEY_INDEX ? attr->pkey_index : qp->pkey_index,
		.qkey = mask & IB_QP_QKEY ? attr->qkey : qp->qkey,
		.access = mask & IB_QP_ACCESS_FLAGS ? attr->qp_access_flags : qp->access,
		.responder_resources = mask & IB_QP_MAX_DEST_RD_ATOMIC ?
				       attr->max_dest_rd_atomic : qp->responder_resources,
		.initiator_depth = mask & IB_QP_MAX_QP_RD_ATOMIC ? attr->max_rd_atomic : 0,
		.mtu = mask & IB_QP_PATH_MTU ? attr->path_mtu : 0,
		.timeout = mask & IB_QP_TIMEOUT ? attr->timeout : 0,
		.retry = mask & IB_QP_RETRY_CNT ? attr->retry_cnt : 0,
		.rnr_retry = mask & IB_QP_RNR_RETRY ? attr->rnr_retry : 0,
		.rnr_timer = mask & IB_QP_MIN_RNR_TIMER ? attr->min_rnr_timer : 0,
		.migration = mask & IB_QP_PATH_MIG_STATE ? attr->path_mig_state : IB_MIG_MIGRATED,
		.remote_qpn = mask & IB_QP_DEST_QPN ? attr->dest_qp_num & MTHCA_NUMBER : 0,
		.send_psn = mask & IB_QP_SQ_PSN ? attr->sq_psn & MTHCA_NUMBER : 0,
		.recv_psn = mask & IB_QP_RQ_PSN ? attr->rq_psn & MTHCA_NUMBER : 0,
	};
}

static bool mthca_qp_attrs_are_valid(struct mthca_dev *dev, const struct mthca_qp_change *change,
				     const struct ib_qp_attr *attr, int mask)
{
	if (mask & IB_QP_PORT && !rdma_is_port_valid(&dev->ib, attr->port_num))
		return false;
	if (mask & IB_QP_PATH_MTU && (!attr->path_mtu || attr->path_mtu > dev->limits.mtu))
		return false;
	if (mask & IB_QP_ALT_PATH &&
	    (!dev->limits.has_migration || attr->alt_pkey_index >= dev->limits.pkeys))
		return false;
	return change->pkey_index < dev->limits.pkeys &&
	       change->migration < ARRAY_SIZE(mthca_migration_codes) &&
	       change->responder_resources <= dev->limits.responder_resources &&
	       change->initiator_depth <= dev->limits.initiator_depth;
}

static u32 mthca_qp_service(const struct mthca_qp *qp)
{
	if (mthca_qp_is_special(qp))
		return QPC_SERVICE_MLX;
	if (qp->ib.qp_type == IB_QPT_UD)
		return QPC_SERVICE_UD;
	return qp->ib.qp_type == IB_QPT_RC ? QPC_SERVICE_RC : QPC_SERVICE_UC;
}

static u32 mthca_encode_sizes(const struct mthca_qp *qp, u8 path_mtu)
{
	bool connected = mthca_qp_is_connected(qp);

	return FIELD_PREP(QPC_MTU, connected ? path_mtu : IB_MTU_2048) |
	       FIELD_PREP(QPC_LOG_MESSAGE,
			  connected ? MTHCA_LOG_MAX_MSG : MTHCA_LOG_MAX_UD_MSG);
}

/* The depth is a logarithm, so a depth of 0 is encoded by clearing the enable bits. */
static u32 mthca_encode_rd_atomic(u8 depth, u32 rights)
{
	u32 log_depth = order_base_2(depth);

	return depth ? FIELD_PREP(QPC_LOG_RA_MAX, log_depth) | rights : 0;
}

static u32 mthca_encode_requester(const struct mthca_qp *qp, const struct mthca_qp_change *change)
{
	/* Round down, or the depth could exceed the peer's responder resources. */
	u8 depth = change->initiator_depth ? rounddown_pow_of_two(change->initiator_depth) : 0;

	return FIELD_PREP(QPC_LOG_ACK_INTERVAL, MTHCA_LOG_ACK_INTERVAL) |
	       FIELD_PREP(QPC_LOG_IN_FLIGHT, MTHCA_LOG_IN_FLIGHT) |
	       FIELD_PREP(QPC_RETRY, change->retry) |
	       mthca_encode_rd_atomic(depth, QPC_READ | QPC_ATOMIC) |
	       QPC_WRITE | (qp->signal_all ? QPC_SIGNAL_ALL : 0);
}

static u32 mthca_encode_responder(const struct mthca_qp *qp, const struct mthca_qp_change *change)
{
	u32 read_rights = (change->access & IB_ACCESS_REMOTE_READ ? QPC_READ : 0) |
			  (change->access & IB_ACCESS_REMOTE_ATOMIC ? QPC_ATOMIC : 0);

	return mthca_encode_rd_atomic(change->responder_resources, read_rights) |
	       (change->access & IB_ACCESS_REMOTE_WRITE ? QPC_WRITE : 0) |
	       (qp->ib.srq ? QPC_NO_CREDITS : 0) | QPC_SIGNAL_ALL;
}

/* It is not known which transitions read the fields fixed at creation, so all carry them. */
static void mthca_encode_fixed_fields(struct mthca_dev *dev, struct mthca_qp *qp,
				      struct mthca_qp_context *context)
{
	context->uar = cpu_to_be32(mthca_uar_index(dev, qp->ucontext));
	context->qpn = cpu_to_be32(qp->qpn);
	context->pd = cpu_to_be32(to_mthca_pd(qp->ib.pd)->pdn);
	context->ring_lkey = cpu_to_be32(qp->ring.lkey);
	context->send_cqn = cpu_to_be32(to_mthca_cq(qp->ib.send_cq)->cqn);
	context->recv_cqn = cpu_to_be32(to_mthca_cq(qp->ib.recv_cq)->cqn);
	context->rdb = cpu_to_be32(mthca_table_addr(&dev->tables[MTHCA_RDB], qp->qpn));
	if (qp->ib.srq)
		context->srq = cpu_to_be32(QPC_USES_SRQ | to_mthca_srq(qp->ib.srq)->srqn);
	if (dev->gen->fill_qpc)
		dev->gen->fill_qpc(qp, context);
}

static void mthca_encode_change(struct mthca_qp *qp, const struct mthca_qp_change *change,
				enum ib_qp_state to, struct mthca_qp_context *context)
{
	context->flags = cpu_to_be32(FIELD_PREP(QPC_STATE, mthca_state_codes[to]) |
				     FIELD_PREP(QPC_SERVICE, mthca_qp_service(qp)) |
				     QPC_WQE_EVENTS |
				     FIELD_PREP(QPC_MIGRATION,
						mthca_migration_codes[change->migration]));
	context->sizes |= cpu_to_be32(mthca_encode_sizes(qp, change->mtu));
	context->remote_qpn = cpu_to_be32(change->remote_qpn);
	context->path.port = cpu_to_be32(FIELD_PREP(PATH_PORT, change->port) |
					 FIELD_PREP(PATH_PKEY_INDEX, change->pkey_index));
	context->path.lid |= cpu_to_be32(FIELD_PREP(PATH_RNR_RETRY, change->rnr_retry));
	context->alternate_path.lid |= cpu_to_be32(FIELD_PREP(PATH_RNR_RETRY, change->rnr_retry));
	context->path.route |= cpu_to_be32(FIELD_PREP(PATH_ACK_TIMEOUT, change->timeout));
	context->requester = cpu_to_be32(mthca_encode_requester(qp, change));
	context->responder = cpu_to_be32(mthca_encode_responder(qp, change));
	context->send_psn = cpu_to_be32(change->send_psn);
	context->recv_psn = cpu_to_be32(FIELD_PREP(QPC_RNR_TIMER, change->rnr_timer) |
					change->recv_psn);
	context->qkey = cpu_to_be32(change->qkey);
}

static void mthca_encode_schedule_queue(struct mthca_dev *dev, const struct mthca_qp *qp,
					struct mthca_qp_context *context)
{
	dev->gen->set_schedule_queue(context,
				     qp->ucontext ? MTHCA_USER_RC_QUEUE : MTHCA_KERNEL_RC_QUEUE);
	context->options |= cpu_to_be32(QP_OPT_SCHEDULE_QUEUE);
}

static int mthca_encode_paths(struct mthca_dev *dev, const struct ib_qp_attr *attr, int mask,
			      u8 port, struct mthca_qp_context *context)
{
	struct mthca_path *alternate = &context->alternate_path;

	if (mask & IB_QP_AV && mthca_encode_path(dev, &context->path, &attr->ah_attr, port))
		return -EINVAL;
	if (!(mask & IB_QP_ALT_PATH))
		return 0;

	if (mthca_encode_path(dev, alternate, &attr->alt_ah_attr, attr->alt_port_num))
		return -EINVAL;
	alternate->port = cpu_to_be32(FIELD_PREP(PATH_PORT, attr->alt_port_num) |
				      FIELD_PREP(PATH_PKEY_INDEX, attr->alt_pkey_index));
	alternate->route |= cpu_to_be32(FIELD_PREP(PATH_ACK_TIMEOUT, attr->alt_timeout));
	return 0;
}

/* A port is open, between INIT_IB and CLOSE_IB, while its QP0 can receive. */
static int mthca_qp_set_state(struct mthca_dev *dev, struct mthca_qp *qp, enum ib_qp_state state)
{
	qp->state = state;
	if (qp->ib.qp_type != IB_QPT_SMI)
		return 0;
	if (state >= IB_QPS_RTR && state != IB_QPS_ERR)
		return mthca_open_port(dev, qp->port);
	mthca_close_port(dev, qp->port);
	return 0;
}

static void mthca_rewind_wq(struct mthca_wq *wq)
{
	unsigned long flags;

	spin_lock_irqsave(&wq->lock, flags);
	wq->head = 0;
	wq->tail = 0;
	if (wq->db.record)
		WRITE_ONCE(wq->db.record->counter, 0);
	spin_unlock_irqrestore(&wq->lock, flags);
}

/* 2RST may act and still report an error. Only if it has not acted are the rings at stake. */
static void mthca_stop_qp(struct mthca_dev *dev, struct mthca_qp *qp, bool last)
{
	struct mthca_qp_context context;

	for (int tries = 0; tries < 2; tries++) {
		if (!mthca_2RST_QPEE(&dev->hcr, qp->qpn, last))
			return;
		if (!mthca_QUERY_QPEE(&dev->hcr, qp->qpn, &context) &&
		    be32_get_bits(context.flags, QPC_STATE) == QPC_STATE_RESET)
			return;
	}
	mthca_halt_to_reclaim(&dev->hca);
}

/* Cannot fail. Afterwards the QP has no completions left, and will get none. */
void mthca_reset_qp(struct mthca_qp *qp, bool last)
{
	struct mthca_dev *dev = to_mthca_dev(qp->ib.device);

	lockdep_assert_held(&qp->mutex);
	if (qp->state != IB_QPS_RESET)
		mthca_stop_qp(dev, qp, last);
	mthca_qp_set_state(dev, qp, IB_QPS_RESET);
	qp->responder_resources = 0;
	/* libmthca cleans a user QP's queues itself. */
	if (qp->ucontext)
		return;

	/* One CQ at a time, so QPs with crossed CQs cannot deadlock. */
	mthca_purge_cq(to_mthca_cq(qp->ib.recv_cq), qp);
	if (qp->ib.send_cq != qp->ib.recv_cq)
		mthca_purge_cq(to_mthca_cq(qp->ib.send_cq), qp);
	mthca_rewind_wq(&qp->sq);
	mthca_rewind_wq(&qp->rq);
}

/* The driver flushes every QP of a stopped adapter, so only the event and the state are left. */
static int mthca_qp_error_in_software(struct mthca_dev *dev, struct mthca_qp *qp)
{
	if (qp->ib.srq)
		mthca_dispatch_qp_event(qp, IB_EVENT_QP_LAST_WQE_REACHED);
	return mthca_qp_set_state(dev, qp, IB_QPS_ERR);
}

/* Returns NULL for a transition that the adapter does not have. */
static mthca_qp_command *mthca_transition_command(enum ib_qp_state from, enum ib_qp_state to,
						  const struct ib_qp_attr *attr, int mask)
{
	if (to == IB_QPS_ERR)
		return mthca_2ERR_QPEE;
	if (from == IB_QPS_RTS && to == IB_QPS_SQD && mask & IB_QP_EN_SQD_ASYNC_NOTIFY &&
	    attr->en_sqd_async_notify)
		return mthca_RTS2SQD_QPEE_notify;
	return mthca_transitions[from][to];
}

static int mthca_qp_transition(struct mthca_qp *qp, enum ib_qp_state from, enum ib_qp_state to,
			       const struct ib_qp_attr *attr, int mask)
{
	struct mthca_qp_change change = mthca_select_qp_attrs(qp, attr, mask);
	struct mthca_dev *dev = to_mthca_dev(qp->ib.device);
	struct mthca_qp_context context = {};
	mthca_qp_command *command = mthca_transition_command(from, to, attr, mask);
	int err;

	if (!command)
		return -EOPNOTSUPP;
	if (!mthca_qp_attrs_are_valid(dev, &change, attr, mask) ||
	    mthca_encode_paths(dev, attr, mask, change.port, &context))
		return -EINVAL;

	mthca_encode_fixed_fields(dev, qp, &context);
	mthca_encode_change(qp, &change, to, &context);
	if (qp->ib.qp_type == IB_QPT_RC && to == IB_QPS_RTR)
		mthca_encode_schedule_queue(dev, qp, &context);
	for (int i = 0; i < ARRAY_SIZE(mthca_qp_options); i++)
		if (mask & mthca_qp_options[i].attribute)
			context.options |= cpu_to_be32(mthca_qp_options[i].options);

	err = command(&dev->hcr, qp->qpn, &context);
	if (err && to == IB_QPS_ERR && mthca_is_halted(&dev->hca))
		return mthca_qp_error_in_software(dev, qp);
	if (err)
		return err;

	qp->port = change.port;
	qp->pkey_index = change.pkey_index;
	qp->qkey = change.qkey;
	qp->access = change.access;
	qp->responder_resources = change.responder_resources;
	if (mask & IB_QP_SQ_PSN)
		qp->psn = change.send_psn;
	return mthca_qp_set_state(dev, qp, to);
}

/*
 * A kernel caller's cur_qp_state is trusted. For a user QP the state comes from
 * QUERY_QPEE, so that a process cannot cause a transition from the wrong state.
 */
static int mthca_qp_current_state(struct mthca_qp *qp, const struct ib_qp_attr *attr, int mask,
				  enum ib_qp_state *state)
{
	bool from_any = mask & IB_QP_STATE &&
			(attr->qp_state == IB_QPS_RESET || attr->qp_state == IB_QPS_ERR);
	struct ib_qp_attr actual;
	int err;

	*state = mask & IB_QP_CUR_STATE && !qp->ucontext ? attr->cur_qp_state : qp->state;
	if (!qp->ucontext || from_any)
		return 0;

	err = mthca_query_qp_locked(qp, &actual);
	if (err)
		return err;
	*state = actual.qp_state;
	if (mask & IB_QP_CUR_STATE && attr->cur_qp_state != actual.qp_state)
		return -EINVAL;
	return actual.sq_draining ? -EBUSY : 0;
}

int mthca_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask, struct ib_udata *udata)
{
	struct mthca_qp *qp = to_mthca_qp(ibqp);
	enum ib_qp_state from, to;
	int err;

	if (mask & ~MTHCA_QP_ATTRIBUTES)
		return -EOPNOTSUPP;

	guard(mutex)(&qp->mutex);
	err = mthca_qp_current_state(qp, attr, mask, &from);
	if (err)
		return err;
	to = mask & IB_QP_STATE ? attr->qp_state : from;
	if (from > IB_QPS_ERR || to > IB_QPS_ERR ||
	    !ib_modify_qp_is_ok(from, to, ibqp->qp_type, mask))
		return -EINVAL;

	if (to != IB_QPS_RESET)
		return mthca_qp_transition(qp, from, to, attr, mask);
	mthca_reset_qp(qp, false);
	return 0;
}
