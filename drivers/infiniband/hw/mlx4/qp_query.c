// SPDX-License-Identifier: GPL-2.0
/* Querying a QP's attributes */

#include <linux/bitfield.h>

#include "ah.h"
#include "qp_query.h"

static void mlx4_ib_decode_state(const struct mlx4_qp_context *context, struct ib_qp_attr *attr)
{
	u32 state = be32_get_bits(context->flags, QPC_STATE);

	attr->sq_draining = state == MLX4_QP_STATE_SQ_DRAINING;
	if (state <= MLX4_QP_STATE_RTS)
		attr->qp_state = state;
	else if (state == MLX4_QP_STATE_SQD || attr->sq_draining)
		attr->qp_state = IB_QPS_SQD;
	else
		attr->qp_state = state == MLX4_QP_STATE_SQER ? IB_QPS_SQE : IB_QPS_ERR;
	attr->cur_qp_state = attr->qp_state;
}

static void mlx4_ib_decode_connection(const struct mlx4_qp_context *context,
				      struct ib_qp_attr *attr)
{
	u32 migration = be32_get_bits(context->flags, QPC_MIGRATION);

	attr->dest_qp_num = be32_get_bits(context->remote_qpn, QPC_NUMBER);
	attr->max_rd_atomic = BIT(be32_get_bits(context->params1, QPC_LOG_RA_MAX));
	attr->retry_cnt = be32_get_bits(context->params1, QPC_RETRY);
	attr->rnr_retry = be32_get_bits(context->params1, QPC_RNR_RETRY);
	attr->min_rnr_timer = be32_get_bits(context->rnr_nextrecvpsn, QPC_RNR_TIMER);
	if (migration != MLX4_QP_PM_MIGRATED)
		attr->path_mig_state = migration == MLX4_QP_PM_REARM ? IB_MIG_REARM : IB_MIG_ARMED;

	/* After a migration the primary path, and with it the port, is the adapter's choice. */
	mlx4_ib_decode_path(&context->pri_path, &attr->ah_attr);
	attr->port_num = attr->ah_attr.port_num ?: attr->port_num;
	attr->timeout = FIELD_GET(QPC_ACK_TIMEOUT, context->pri_path.ackto);

	mlx4_ib_decode_path(&context->alt_path, &attr->alt_ah_attr);
	attr->alt_port_num = attr->alt_ah_attr.port_num;
	attr->alt_timeout = FIELD_GET(QPC_ACK_TIMEOUT, context->alt_path.ackto);
	attr->alt_pkey_index = context->alt_path.pkey_index;
}

int mlx4_ib_query_qp_locked(struct mlx4_ib_qp *qp, struct ib_qp_attr *attr)
{
	const struct mlx4_ib_qp_settings *settings = &qp->settings;
	struct mlx4_qp_context context;
	int err;

	lockdep_assert_held(&qp->mutex);
	*attr = (struct ib_qp_attr){ .cap = mlx4_ib_qp_cap(qp) };
	if (qp->state == IB_QPS_RESET)
		return 0;
	err = mlx4_qp_query(to_mlx4_dev(qp->ib.device)->core, &qp->hw, &context);
	if (err)
		return err;

	mlx4_ib_decode_state(&context, attr);
	attr->port_num = settings->port;
	attr->pkey_index = context.pri_path.pkey_index;
	attr->qkey = settings->qkey;
	attr->qp_access_flags = settings->access;
	attr->max_dest_rd_atomic = settings->responder_resources;
	attr->path_mtu = FIELD_GET(QPC_MTU, context.mtu_msgmax);
	attr->sq_psn = be32_get_bits(context.next_send_psn, QPC_NUMBER);
	attr->rq_psn = be32_get_bits(context.rnr_nextrecvpsn, QPC_NUMBER);
	if (mlx4_ib_qp_is_connected(qp))
		mlx4_ib_decode_connection(&context, attr);
	return 0;
}

int mlx4_ib_query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		     struct ib_qp_init_attr *init)
{
	struct mlx4_ib_qp *qp = to_mlx4_qp(ibqp);

	init->sq_sig_type = qp->forced_send_flags ? IB_SIGNAL_ALL_WR : IB_SIGNAL_REQ_WR;
	init->cap = mlx4_ib_qp_cap(qp);
	guard(mutex)(&qp->mutex);
	return mlx4_ib_query_qp_locked(qp, attr);
}
