// SPDX-License-Identifier: GPL-2.0
/* Moving a queue pair between its states */

#include "mthca.h"

#define MTHCA_LOG_ACK_INTERVAL	10
#define MTHCA_LOG_IN_FLIGHT	9
#define MTHCA_LOG_MAX_MESSAGE	31
#define MTHCA_LOG_MAX_DATAGRAM	11

#define MTHCA_QP_ATTRIBUTES								\
	(IB_QP_STATE | IB_QP_CUR_STATE | IB_QP_ACCESS_FLAGS | IB_QP_PKEY_INDEX |	\
	 IB_QP_PORT | IB_QP_QKEY | IB_QP_AV | IB_QP_PATH_MTU | IB_QP_TIMEOUT |		\
	 IB_QP_RETRY_CNT | IB_QP_RNR_RETRY | IB_QP_RQ_PSN | IB_QP_MAX_QP_RD_ATOMIC |	\
	 IB_QP_MIN_RNR_TIMER | IB_QP_SQ_PSN | IB_QP_MAX_DEST_RD_ATOMIC |		\
	 IB_QP_DEST_QPN | IB_QP_ALT_PATH | IB_QP_PATH_MIG_STATE | IB_QP_EN_SQD_ASYNC_NOTIFY)

static const u16 mthca_transitions[IB_QPS_ERR + 1][IB_QPS_ERR + 1] = {
	[IB_QPS_RESET][IB_QPS_INIT] = MTHCA_OP_RST2INIT_QP,
	[IB_QPS_INIT][IB_QPS_INIT] = MTHCA_OP_INIT2INIT_QP,
	[IB_QPS_INIT][IB_QPS_RTR] = MTHCA_OP_INIT2RTR_QP,
	[IB_QPS_RTR][IB_QPS_RTS] = MTHCA_OP_RTR2RTS_QP,
	[IB_QPS_RTS][IB_QPS_RTS] = MTHCA_OP_RTS2RTS_QP,
	[IB_QPS_RTS][IB_QPS_SQD] = MTHCA_OP_RTS2SQD_QP,
	[IB_QPS_SQD][IB_QPS_SQD] = MTHCA_OP_SQD2SQD_QP,
	[IB_QPS_SQD][IB_QPS_RTS] = MTHCA_OP_SQD2RTS_QP,
	[IB_QPS_SQE][IB_QPS_RTS] = MTHCA_OP_SQERR2RTS_QP,
};

/* The adapter's code for each state that it can be sent to */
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
	{ IB_QP_MAX_DEST_RD_ATOMIC, QP_OPT_ACCESS | QP_OPT_READS_SERVED },
	{ IB_QP_MAX_QP_RD_ATOMIC, QP_OPT_READS_ISSUED },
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
	u8 reads_served;
	u8 reads_issued;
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

static struct mthca_qp_change select_attributes(const struct mthca_qp *qp,
						const struct ib_qp_attr *attr, int mask)
{
	return (struct mthca_qp_change){
		.port = mask & IB_QP_PORT ? attr->port_num : qp->port,
		.pkey_index = mask & IB_QP_PKEY_INDEX ? attr->pkey_index : qp->pkey_index,
		.qkey = mask & IB_QP_QKEY ? attr->qkey : qp->qkey,
		.access = mask & IB_QP_ACCESS_FLAGS ? attr->qp_access_flags : qp->access,
		.reads_served = mask & IB_QP_MAX_DEST_RD_ATOMIC ? attr->max_dest_rd_atomic :
								  qp->reads_served,
		.reads_issued = mask & IB_QP_MAX_QP_RD_ATOMIC ? attr->max_rd_atomic : 0,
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

static bool within_limits(struct mthca_dev *dev, const struct mthca_qp_change *change,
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
	       change->reads_served <= dev->limits.reads_served &&
	       change->reads_issued <= dev->limits.reads_issued;
}

static u32 service_of(const struct mthca_qp *qp)
{
	if (mthca_is_special(qp))
		return QPC_SERVICE_MLX;
	if (qp->ib.qp_type == IB_QPT_UD)
		return QPC_SERVICE_UD;
	return qp->ib.qp_type == IB_QPT_RC ? QPC_SERVICE_RC : QPC_SERVICE_UC;
}

static u32 encode_sizes(const struct mthca_qp *qp, u8 path_mtu)
{
	bool connected = mthca_is_connected(qp);

	return FIELD_PREP(QPC_MTU, connected ? path_mtu : IB_MTU_2048) |
	       FIELD_PREP(QPC_LOG_MESSAGE,
			  connected ? MTHCA_LOG_MAX_MESSAGE : MTHCA_LOG_MAX_DATAGRAM);
}

/* A depth of zero cannot be encoded, so it withholds the rights instead. */
static u32 encode_reads(u8 depth, u32 rights)
{
	u32 log_depth = order_base_2(depth);

	return depth ? FIELD_PREP(QPC_LOG_READS, log_depth) | rights : 0;
}

static u32 encode_requester(const struct mthca_qp *qp, const struct mthca_qp_change *change)
{
	/* Rounded up, the depth could be more than the peer serves. */
	u8 depth = change->reads_issued ? rounddown_pow_of_two(change->reads_issued) : 0;

	return FIELD_PREP(QPC_LOG_ACK_INTERVAL, MTHCA_LOG_ACK_INTERVAL) |
	       FIELD_PREP(QPC_LOG_IN_FLIGHT, MTHCA_LOG_IN_FLIGHT) |
	       FIELD_PREP(QPC_RETRY, change->retry) | encode_reads(depth, QPC_READ | QPC_ATOMIC) |
	       QPC_WRITE | (qp->signal_all ? QPC_SIGNAL_ALL : 0);
}

static u32 encode_responder(const struct mthca_qp *qp, const struct mthca_qp_change *change)
{
	u32 read_rights = (change->access & IB_ACCESS_REMOTE_READ ? QPC_READ : 0) |
			  (change->access & IB_ACCESS_REMOTE_ATOMIC ? QPC_ATOMIC : 0);

	return encode_reads(change->reads_served, read_rights) |
	       (change->access & IB_ACCESS_REMOTE_WRITE ? QPC_WRITE : 0) |
	       (qp->ib.srq ? QPC_NO_CREDITS : 0) | QPC_SIGNAL_ALL;
}

/* Every command repeats what was fixed at creation, since firmware's needs are not known. */
static void encode_identity(struct mthca_dev *dev, struct mthca_qp *qp,
			    struct mthca_qp_context *context)
{
	context->uar = cpu_to_be32(mthca_uar_of(dev, qp->context));
	context->qpn = cpu_to_be32(qp->number);
	context->pd = cpu_to_be32(to_mthca_pd(qp->ib.pd)->number);
	context->ring_lkey = cpu_to_be32(qp->ring.lkey);
	context->send_cqn = cpu_to_be32(to_mthca_cq(qp->ib.send_cq)->number);
	context->recv_cqn = cpu_to_be32(to_mthca_cq(qp->ib.recv_cq)->number);
	context->rdb = cpu_to_be32(mthca_table_addr(dev, MTHCA_RDB, qp->number));
	if (qp->ib.srq)
		context->srq = cpu_to_be32(QPC_USES_SRQ | to_mthca_srq(qp->ib.srq)->number);
	if (dev->gen->describe_rings)
		dev->gen->describe_rings(qp, context);
}

static void encode_change(struct mthca_qp *qp, const struct mthca_qp_change *change,
			  enum ib_qp_state to, struct mthca_qp_context *context)
{
	context->flags = cpu_to_be32(FIELD_PREP(QPC_STATE, mthca_state_codes[to]) |
				     FIELD_PREP(QPC_SERVICE, service_of(qp)) | QPC_WQE_EVENTS |
				     FIELD_PREP(QPC_MIGRATION,
						mthca_migration_codes[change->migration]));
	context->sizes |= cpu_to_be32(encode_sizes(qp, change->mtu));
	context->remote_qpn = cpu_to_be32(change->remote_qpn);
	context->path.port = cpu_to_be32(FIELD_PREP(PATH_PORT, change->port) |
					 FIELD_PREP(PATH_PKEY_INDEX, change->pkey_index));
	context->path.lid |= cpu_to_be32(FIELD_PREP(PATH_RNR_RETRY, change->rnr_retry));
	context->alternate_path.lid |= cpu_to_be32(FIELD_PREP(PATH_RNR_RETRY, change->rnr_retry));
	context->path.route |= cpu_to_be32(FIELD_PREP(PATH_ACK_TIMEOUT, change->timeout));
	context->requester = cpu_to_be32(encode_requester(qp, change));
	context->responder = cpu_to_be32(encode_responder(qp, change));
	context->send_psn = cpu_to_be32(change->send_psn);
	context->recv_psn = cpu_to_be32(FIELD_PREP(QPC_RNR_TIMER, change->rnr_timer) |
					change->recv_psn);
	context->qkey = cpu_to_be32(change->qkey);
}

static int encode_paths(struct mthca_dev *dev, const struct ib_qp_attr *attr, int mask, u8 port,
			struct mthca_qp_context *context)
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

/* A port's link is on while its QP0 can receive. */
static bool holds_link(const struct mthca_qp *qp, enum ib_qp_state state)
{
	return qp->ib.qp_type == IB_QPT_SMI && state >= IB_QPS_RTR && state != IB_QPS_ERR;
}

static int enter_state(struct mthca_dev *dev, struct mthca_qp *qp, enum ib_qp_state state)
{
	bool had_link = holds_link(qp, qp->state);

	qp->state = state;
	if (had_link && !holds_link(qp, state))
		mthca_close_port(dev, qp->port);
	return !had_link && holds_link(qp, state) ? mthca_open_port(dev, qp->port) : 0;
}

static void rewind_wq(struct mthca_wq *wq)
{
	unsigned long flags;

	spin_lock_irqsave(&wq->lock, flags);
	wq->head = 0;
	wq->tail = 0;
	if (wq->record.entry)
		WRITE_ONCE(wq->record.entry->counter, 0);
	spin_unlock_irqrestore(&wq->lock, flags);
}

/* Cannot fail. Afterwards the QP has no completions left, and will get none. */
void mthca_reset_qp(struct mthca_qp *qp)
{
	struct mthca_dev *dev = to_mthca_dev(qp->ib.device);

	lockdep_assert_held(&qp->mutex);
	if (qp->state != IB_QPS_RESET)
		mthca_cmd_reclaim(dev, MTHCA_CMD(2RST_QP, .modifier = qp->number,
						 .op_modifier = TO_RESET_FROM_ANY));
	enter_state(dev, qp, IB_QPS_RESET);
	qp->reads_served = 0;
	/* A process cleans its own queues. */
	if (qp->context)
		return;

	/* One CQ at a time, so QPs with crossed CQs cannot deadlock. */
	mthca_purge_cq(to_mthca_cq(qp->ib.recv_cq), qp);
	if (qp->ib.send_cq != qp->ib.recv_cq)
		mthca_purge_cq(to_mthca_cq(qp->ib.send_cq), qp);
	rewind_wq(&qp->sq);
	rewind_wq(&qp->rq);
}

/* Every QP of a stopped adapter is flushing already. */
static int fail_in_software(struct mthca_dev *dev, struct mthca_qp *qp)
{
	if (qp->ib.srq)
		mthca_qp_event(qp, IB_EVENT_QP_LAST_WQE_REACHED);
	return enter_state(dev, qp, IB_QPS_ERR);
}

static int move_qp(struct mthca_qp *qp, enum ib_qp_state from, enum ib_qp_state to,
		   const struct ib_qp_attr *attr, int mask)
{
	struct mthca_qp_change change = select_attributes(qp, attr, mask);
	struct mthca_dev *dev = to_mthca_dev(qp->ib.device);
	struct mthca_qp_context context = {};
	struct mthca_cmd cmd = {
		.op = to == IB_QPS_ERR ? MTHCA_OP_2ERR_QP : mthca_transitions[from][to],
		.modifier = qp->number,
		MTHCA_IN(context),
	};
	int err;

	if (!cmd.op)
		return -EOPNOTSUPP;
	if (!within_limits(dev, &change, attr, mask) ||
	    encode_paths(dev, attr, mask, change.port, &context))
		return -EINVAL;
	if (mask & IB_QP_EN_SQD_ASYNC_NOTIFY && attr->en_sqd_async_notify)
		cmd.modifier |= TO_DRAINED_WITH_EVENT;

	encode_identity(dev, qp, &context);
	encode_change(qp, &change, to, &context);
	for (int i = 0; i < ARRAY_SIZE(mthca_qp_options); i++)
		if (mask & mthca_qp_options[i].attribute)
			context.options |= cpu_to_be32(mthca_qp_options[i].options);

	err = mthca_cmd(dev, &cmd);
	if (err && to == IB_QPS_ERR && mthca_is_halted(dev))
		return fail_in_software(dev, qp);
	if (err)
		return err;

	qp->port = change.port;
	qp->pkey_index = change.pkey_index;
	qp->qkey = change.qkey;
	qp->access = change.access;
	qp->reads_served = change.reads_served;
	if (mask & IB_QP_SQ_PSN)
		qp->psn = change.send_psn;
	return enter_state(dev, qp, to);
}

/* The kernel is believed. A process must not make the driver issue a command out of order. */
static int present_state(struct mthca_qp *qp, const struct ib_qp_attr *attr, int mask,
			 enum ib_qp_state *state)
{
	bool from_any = mask & IB_QP_STATE &&
			(attr->qp_state == IB_QPS_RESET || attr->qp_state == IB_QPS_ERR);
	struct ib_qp_attr actual;
	int err;

	*state = mask & IB_QP_CUR_STATE && !qp->context ? attr->cur_qp_state : qp->state;
	if (!qp->context || from_any)
		return 0;

	err = mthca_read_qp(qp, &actual);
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
	err = present_state(qp, attr, mask, &from);
	if (err)
		return err;
	to = mask & IB_QP_STATE ? attr->qp_state : from;
	if (from > IB_QPS_ERR || to > IB_QPS_ERR ||
	    !ib_modify_qp_is_ok(from, to, ibqp->qp_type, mask))
		return -EINVAL;

	if (to != IB_QPS_RESET)
		return move_qp(qp, from, to, attr, mask);
	mthca_reset_qp(qp);
	return 0;
}
