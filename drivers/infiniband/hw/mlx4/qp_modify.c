// SPDX-License-Identifier: GPL-2.0
/* QP state transitions */

#include <linux/bitfield.h>

#include "ah.h"
#include "cq.h"
#include "pd.h"
#include "poll.h"
#include "qp_modify.h"
#include "qp_query.h"
#include "send.h"
#include "srq.h"

#define LOG_ACK_INTERVAL	8
#define LOG_MAX_UD_MESSAGE	13
#define LOG_MAX_MAD_MESSAGE	11

#define OPT_ACCESS		(MLX4_QP_OPTPAR_RRE | MLX4_QP_OPTPAR_RAE | MLX4_QP_OPTPAR_RWE)

static const u8 mlx4_ib_states[] = {
	[IB_QPS_RESET] = MLX4_QP_STATE_RST,	[IB_QPS_INIT] = MLX4_QP_STATE_INIT,
	[IB_QPS_RTR] = MLX4_QP_STATE_RTR,	[IB_QPS_RTS] = MLX4_QP_STATE_RTS,
	[IB_QPS_SQD] = MLX4_QP_STATE_SQD,	[IB_QPS_SQE] = MLX4_QP_STATE_SQER,
	[IB_QPS_ERR] = MLX4_QP_STATE_ERR,
};

static const u8 mlx4_ib_services[] = {
	[IB_QPT_SMI] = MLX4_QP_ST_MLX,	[IB_QPT_GSI] = MLX4_QP_ST_MLX,
	[IB_QPT_RC] = MLX4_QP_ST_RC,	[IB_QPT_UC] = MLX4_QP_ST_UC,
	[IB_QPT_UD] = MLX4_QP_ST_UD,
};

static const u8 mlx4_ib_migration_states[] = {
	[IB_MIG_MIGRATED] = MLX4_QP_PM_MIGRATED,
	[IB_MIG_REARM] = MLX4_QP_PM_REARM,
	[IB_MIG_ARMED] = MLX4_QP_PM_ARMED,
};

/* An attribute that the mask does not name counts as 0. */
#define GIVEN(mask, bit, value)	((mask) & (bit) ? (value) : 0)

/* The optional-parameter bits that go with the attributes */
static u32 mlx4_ib_optional_parameters(int mask)
{
	static const u32 parameters[] = {
		[ilog2(IB_QP_ACCESS_FLAGS)] = OPT_ACCESS,
		[ilog2(IB_QP_PKEY_INDEX)] = MLX4_QP_OPTPAR_PKEY_INDEX,
		[ilog2(IB_QP_QKEY)] = MLX4_QP_OPTPAR_Q_KEY,
		[ilog2(IB_QP_AV)] = MLX4_QP_OPTPAR_PRIMARY_ADDR_PATH | MLX4_QP_OPTPAR_SCHED_QUEUE,
		[ilog2(IB_QP_TIMEOUT)] = MLX4_QP_OPTPAR_ACK_TIMEOUT,
		[ilog2(IB_QP_RETRY_CNT)] = MLX4_QP_OPTPAR_RETRY_COUNT,
		[ilog2(IB_QP_RNR_RETRY)] = MLX4_QP_OPTPAR_RNR_RETRY,
		[ilog2(IB_QP_MAX_QP_RD_ATOMIC)] = MLX4_QP_OPTPAR_SRA_MAX,
		[ilog2(IB_QP_ALT_PATH)] = MLX4_QP_OPTPAR_ALT_ADDR_PATH,
		[ilog2(IB_QP_MIN_RNR_TIMER)] = MLX4_QP_OPTPAR_RNR_TIMEOUT,
		[ilog2(IB_QP_MAX_DEST_RD_ATOMIC)] = MLX4_QP_OPTPAR_RRA_MAX | OPT_ACCESS,
		[ilog2(IB_QP_PATH_MIG_STATE)] = MLX4_QP_OPTPAR_PM_STATE,
	};
	unsigned long given = mask, bit;
	u32 all = 0;

	for_each_set_bit(bit, &given, ARRAY_SIZE(parameters))
		all |= parameters[bit];
	return all;
}

static struct mlx4_ib_qp_settings mlx4_ib_new_settings(struct mlx4_ib_qp_settings settings,
						       const struct ib_qp_attr *attr, int mask)
{
	if (mask & IB_QP_PORT)
		settings.port = attr->port_num;
	if (mask & IB_QP_PKEY_INDEX)
		settings.pkey_index = attr->pkey_index;
	if (mask & IB_QP_QKEY)
		settings.qkey = attr->qkey;
	if (mask & IB_QP_AV)
		settings.sl = attr->ah_attr.sl;
	if (mask & IB_QP_ACCESS_FLAGS)
		settings.access = attr->qp_access_flags;
	if (mask & IB_QP_MAX_DEST_RD_ATOMIC)
		settings.responder_resources = attr->max_dest_rd_atomic;
	return settings;
}

static bool mlx4_ib_has_pkey_index(const struct mlx4_dev *core, u32 port, u16 index)
{
	return mlx4_ib_is_ib_port(core, port) && index < core->caps.pkey_table_len[port];
}

static bool mlx4_ib_attrs_are_valid(const struct mlx4_dev *core,
				    const struct mlx4_ib_qp_settings *settings,
				    const struct ib_qp_attr *attr, int mask)
{
	if (!mlx4_ib_has_pkey_index(core, settings->port, settings->pkey_index))
		return false;
	if (mask & IB_QP_ALT_PATH &&
	    !mlx4_ib_has_pkey_index(core, attr->alt_port_num, attr->alt_pkey_index))
		return false;
	if (mask & IB_QP_PATH_MTU && (attr->path_mtu < IB_MTU_256 || attr->path_mtu > IB_MTU_4096))
		return false;
	return GIVEN(mask, IB_QP_PATH_MIG_STATE, attr->path_mig_state) <= IB_MIG_ARMED &&
	       GIVEN(mask, IB_QP_MAX_QP_RD_ATOMIC, attr->max_rd_atomic) <=
	       core->caps.max_qp_init_rdma &&
	       settings->responder_resources <= core->caps.max_qp_dest_rdma;
}

static u8 mlx4_ib_encode_ring(const struct mlx4_ib_wq *wq)
{
	if (!wq->slots)
		return 0;
	return FIELD_PREP(QPC_LOG_SLOTS, order_base_2(wq->slots)) |
	       (wq->stride_shift - MLX4_IB_UNIT_SHIFT);
}

/* It is not known which transitions read the fields fixed at creation, so all carry them. */
static void mlx4_ib_encode_queues(struct mlx4_ib_qp *qp, struct mlx4_qp_context *context)
{
	struct mlx4_dev *core = to_mlx4_dev(qp->ib.device)->core;

	context->pd = cpu_to_be32(to_mlx4_pd(qp->ib.pd)->pdn);
	context->usr_page = cpu_to_be32(mlx4_to_hw_uar_index(core, qp->uar->index));
	context->pri_path.counter_index = MLX4_SINK_COUNTER_INDEX(core);

	context->sq_size_stride = mlx4_ib_encode_ring(&qp->sq) |
				  (qp->no_prefetch ? QPC_NO_PREFETCH : 0);
	context->cqn_send = cpu_to_be32(to_mlx4_cq(qp->ib.send_cq)->hw.cqn);

	context->rq_size_stride = mlx4_ib_encode_ring(&qp->rq);
	context->cqn_recv = cpu_to_be32(to_mlx4_cq(qp->ib.recv_cq)->hw.cqn);
	context->db_rec_addr = cpu_to_be64(qp->record.db.dma);
	if (qp->ib.srq)
		context->srqn = cpu_to_be32(QPC_USES_SRQ | to_mlx4_srq(qp->ib.srq)->hw.srqn);
}

static u8 mlx4_ib_encode_sizes(struct mlx4_ib_qp *qp, u8 path_mtu)
{
	u32 max_message = to_mlx4_dev(qp->ib.device)->core->caps.max_msg_sz;

	if (mlx4_ib_qp_is_connected(qp))
		return path_mtu ? FIELD_PREP(QPC_MTU, path_mtu) | ilog2(max_message) : 0;
	return FIELD_PREP(QPC_MTU, IB_MTU_4096) |
	       (mlx4_ib_qp_is_special(qp) ? LOG_MAX_MAD_MESSAGE : LOG_MAX_UD_MESSAGE);
}

static void mlx4_ib_encode_requester(struct mlx4_ib_qp *qp, const struct ib_qp_attr *attr, int mask,
				     struct mlx4_qp_context *context)
{
	/* Round down, or the depth could exceed the peer's responder resources. */
	u32 log_depth = ilog2(GIVEN(mask, IB_QP_MAX_QP_RD_ATOMIC, attr->max_rd_atomic) | 1);
	u8 retry = GIVEN(mask, IB_QP_RETRY_CNT, attr->retry_cnt);
	u8 rnr_retry = GIVEN(mask, IB_QP_RNR_RETRY, attr->rnr_retry);
	u8 timeout = GIVEN(mask, IB_QP_TIMEOUT, attr->timeout);

	/* Fast registration takes bus addresses, so no process may have it. */
	context->params1 = cpu_to_be32(FIELD_PREP(QPC_LOG_ACK_INTERVAL, LOG_ACK_INTERVAL) |
				       FIELD_PREP(QPC_LOG_RA_MAX, log_depth) |
				       FIELD_PREP(QPC_RETRY, retry) |
				       FIELD_PREP(QPC_RNR_RETRY, rnr_retry) |
				       (qp->is_user ? 0 : QPC_FAST_REGISTRATION));
	context->pri_path.ackto = FIELD_PREP(QPC_ACK_TIMEOUT, timeout);
	context->next_send_psn = cpu_to_be32(GIVEN(mask, IB_QP_SQ_PSN, attr->sq_psn) & QPC_NUMBER);
	context->remote_qpn = cpu_to_be32(GIVEN(mask, IB_QP_DEST_QPN, attr->dest_qp_num) &
					  QPC_NUMBER);
}

/* The responder resources are a logarithm, so 0 is encoded by withholding the rights. */
static void mlx4_ib_encode_responder(struct mlx4_ib_qp *qp,
				     const struct mlx4_ib_qp_settings *settings,
				     const struct ib_qp_attr *attr, int mask,
				     struct mlx4_qp_context *context)
{
	u32 resources = settings->responder_resources, log_resources = order_base_2(resources);
	u8 rnr_timer = GIVEN(mask, IB_QP_MIN_RNR_TIMER, attr->min_rnr_timer);
	u32 psn = GIVEN(mask, IB_QP_RQ_PSN, attr->rq_psn) & QPC_NUMBER;
	u32 word = FIELD_PREP(QPC_LOG_RA_MAX, log_resources);

	if (settings->access & IB_ACCESS_REMOTE_WRITE)
		word |= MLX4_QP_BIT_RWE;
	if (settings->access & IB_ACCESS_REMOTE_READ && resources)
		word |= MLX4_QP_BIT_RRE;
	if (settings->access & IB_ACCESS_REMOTE_ATOMIC && resources)
		word |= MLX4_QP_BIT_RAE;
	context->params2 = cpu_to_be32(word | (qp->ib.srq ? MLX4_QP_BIT_RIC : 0));
	context->rnr_nextrecvpsn = cpu_to_be32(FIELD_PREP(QPC_RNR_TIMER, rnr_timer) | psn);
	context->qkey = cpu_to_be32(settings->qkey);
}

static int mlx4_ib_encode_paths(struct mlx4_ib_qp *qp, const struct mlx4_ib_qp_settings *settings,
				const struct ib_qp_attr *attr, int mask,
				struct mlx4_qp_context *context)
{
	struct mlx4_qp_path *primary = &context->pri_path, *alternate = &context->alt_path;
	struct mlx4_ib_dev *dev = to_mlx4_dev(qp->ib.device);

	primary->pkey_index = settings->pkey_index;
	primary->sched_queue = mlx4_ib_schedule_queue(qp->ib.qp_type, settings->port, settings->sl);
	if (mask & IB_QP_AV && mlx4_ib_encode_path(dev, primary, &attr->ah_attr, settings->port))
		return -EINVAL;
	if (!(mask & IB_QP_ALT_PATH))
		return 0;

	alternate->pkey_index = attr->alt_pkey_index;
	alternate->ackto = FIELD_PREP(QPC_ACK_TIMEOUT, attr->alt_timeout);
	alternate->counter_index = primary->counter_index;
	return mlx4_ib_encode_path(dev, alternate, &attr->alt_ah_attr, attr->alt_port_num);
}

/* A port is open, between INIT_PORT and CLOSE_PORT, while its QP0 can receive. */
static bool mlx4_ib_keeps_port_open(const struct mlx4_ib_qp *qp, enum ib_qp_state state)
{
	return qp->ib.qp_type == IB_QPT_SMI && state >= IB_QPS_RTR && state != IB_QPS_ERR;
}

static int mlx4_ib_issue_transition(struct mlx4_ib_qp *qp, enum ib_qp_state from,
				    enum ib_qp_state to, struct mlx4_qp_context *context,
				    u32 optional, bool reports_drain)
{
	bool was_open = mlx4_ib_keeps_port_open(qp, qp->state);
	bool will_be_open = mlx4_ib_keeps_port_open(qp, to);
	struct mlx4_dev *core = to_mlx4_dev(qp->ib.device)->core;
	int err;

	if (was_open && !will_be_open)
		mlx4_CLOSE_PORT(core, qp->settings.port);
	err = mlx4_qp_modify(core, &qp->ring.mtt, mlx4_ib_states[from], mlx4_ib_states[to], context,
			     optional, reports_drain, &qp->hw);
	if (err)
		return err;
	qp->state = to;
	return will_be_open && !was_open ? mlx4_INIT_PORT(core, qp->settings.port) : 0;
}

static int mlx4_ib_change_qp(struct mlx4_ib_qp *qp, enum ib_qp_state from, enum ib_qp_state to,
			     const struct ib_qp_attr *attr, int mask)
{
	struct mlx4_ib_qp_settings settings = mlx4_ib_new_settings(qp->settings, attr, mask);
	u32 migration = GIVEN(mask, IB_QP_PATH_MIG_STATE, attr->path_mig_state);
	struct mlx4_qp_context context = {};
	int err;

	if (!mlx4_ib_attrs_are_valid(to_mlx4_dev(qp->ib.device)->core, &settings, attr, mask))
		return -EINVAL;

	context.flags = cpu_to_be32(FIELD_PREP(QPC_STATE, mlx4_ib_states[to]) |
				    FIELD_PREP(QPC_SERVICE, mlx4_ib_services[qp->ib.qp_type]) |
				    FIELD_PREP(QPC_MIGRATION, mlx4_ib_migration_states[migration]));
	context.mtu_msgmax = mlx4_ib_encode_sizes(qp, GIVEN(mask, IB_QP_PATH_MTU, attr->path_mtu));
	mlx4_ib_encode_queues(qp, &context);
	mlx4_ib_encode_requester(qp, attr, mask, &context);
	mlx4_ib_encode_responder(qp, &settings, attr, mask, &context);
	err = mlx4_ib_encode_paths(qp, &settings, attr, mask, &context) ?:
	      mlx4_ib_issue_transition(qp, from, to, &context, mlx4_ib_optional_parameters(mask),
				       GIVEN(mask, IB_QP_EN_SQD_ASYNC_NOTIFY,
					     attr->en_sqd_async_notify));
	if (err)
		return err;

	qp->settings = settings;
	if (mask & IB_QP_SQ_PSN)
		qp->psn = attr->sq_psn;
	return 0;
}

/* Polling flushes every QP of a failed adapter, so only the state and the event are left. */
static int mlx4_ib_fail_qp(struct mlx4_ib_qp *qp, enum ib_qp_state from)
{
	int err = mlx4_ib_change_qp(qp, from, IB_QPS_ERR, NULL, 0);

	if (!err || !mlx4_ib_has_failed(to_mlx4_dev(qp->ib.device)))
		return err;
	qp->state = IB_QPS_ERR;
	if (qp->ib.srq)
		mlx4_ib_dispatch_qp_event(qp, IB_EVENT_QP_LAST_WQE_REACHED);
	return 0;
}

static void mlx4_ib_rewind_wq(struct mlx4_ib_qp *qp, struct mlx4_ib_wq *wq, struct ib_cq *cq)
{
	mlx4_ib_purge_cq(cq, qp);
	guard(spinlock_irqsave)(&wq->lock);
	wq->head = 0;
	wq->tail = 0;
}

/*
 * Afterwards the QP has no completions left, and will get none. If the firmware refuses,
 * mlx4_core resets the chip and reports success.
 */
void mlx4_ib_reset_qp(struct mlx4_ib_qp *qp)
{
	int err = 0;

	lockdep_assert_held(&qp->mutex);
	if (qp->state != IB_QPS_RESET)
		err = mlx4_ib_issue_transition(qp, qp->state, IB_QPS_RESET, NULL, 0, false);
	if (err)
		mlx4_ib_warn(to_mlx4_dev(qp->ib.device), "cannot reset QP 0x%x: %pe\n", qp->hw.qpn,
			     ERR_PTR(err));
	qp->state = IB_QPS_RESET;
	qp->settings = (struct mlx4_ib_qp_settings){ .port = qp->settings.port };
	/* libmlx4 cleans a user QP's queues itself. */
	if (qp->is_user)
		return;

	mlx4_ib_rewind_wq(qp, &qp->sq, qp->ib.send_cq);
	mlx4_ib_rewind_wq(qp, &qp->rq, qp->ib.recv_cq);
	if (!qp->ib.srq)
		WRITE_ONCE(*qp->record.db.db, 0);
}

/*
 * A kernel caller's cur_qp_state is trusted. For a user QP the state comes from
 * QUERY_QP, so that a process cannot cause a transition from the wrong state.
 */
static int mlx4_ib_present_state(struct mlx4_ib_qp *qp, const struct ib_qp_attr *attr, int mask)
{
	struct ib_qp_attr actual;
	int err;

	if (!qp->is_user)
		return mask & IB_QP_CUR_STATE ? attr->cur_qp_state : qp->state;
	if (mask & IB_QP_STATE && (attr->qp_state == IB_QPS_RESET || attr->qp_state == IB_QPS_ERR))
		return qp->state;

	err = mlx4_ib_query_qp_locked(qp, &actual);
	if (!err && mask & IB_QP_CUR_STATE && attr->cur_qp_state != actual.qp_state)
		err = -EINVAL;
	return err ?: actual.sq_draining ? -EBUSY : actual.qp_state;
}

int mlx4_ib_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask, struct ib_udata *udata)
{
	struct mlx4_ib_qp *qp = to_mlx4_qp(ibqp);
	enum ib_qp_state to;
	int from;

	guard(mutex)(&qp->mutex);
	from = mlx4_ib_present_state(qp, attr, mask);
	if (from < 0)
		return from;
	to = mask & IB_QP_STATE ? attr->qp_state : from;
	if (from > IB_QPS_ERR || !ib_modify_qp_is_ok(from, to, ibqp->qp_type, mask))
		return -EINVAL;

	if (to == IB_QPS_RESET) {
		mlx4_ib_reset_qp(qp);
		return 0;
	}
	if (from == IB_QPS_RESET && !qp->is_user)
		mlx4_ib_init_send_ring(qp);
	return to == IB_QPS_ERR ? mlx4_ib_fail_qp(qp, from) :
				  mlx4_ib_change_qp(qp, from, to, attr, mask);
}
