// SPDX-License-Identifier: GPL-2.0
/* Querying a QP's attributes */

#include "../dev.h"
#include "../fw/commands.h"
#include "../prm/av.h"
#include "../prm/qp.h"
#include "ah.h"
#include "qp.h"
#include "qp_query.h"

static enum ib_qp_state mthca_decode_qp_state(u32 code)
{
	static const u8 states[] = {
		IB_QPS_RESET, IB_QPS_INIT, IB_QPS_RTR, IB_QPS_RTS, IB_QPS_SQE, IB_QPS_SQD,
		IB_QPS_ERR, [QPC_STATE_DRAINING] = IB_QPS_SQD,
	};

	return code < ARRAY_SIZE(states) ? states[code] : IB_QPS_ERR;
}

static enum ib_mig_state mthca_decode_mig_state(u32 code)
{
	if (code == QPC_MIGRATED)
		return IB_MIG_MIGRATED;
	return code == QPC_REARM ? IB_MIG_REARM : IB_MIG_ARMED;
}

static void mthca_decode_connection(struct mthca_dev *dev, const struct mthca_qp_context *context,
				    struct ib_qp_attr *attr)
{
	const struct mthca_path *alternate = &context->alternate_path;

	mthca_decode_path(dev, &context->path, &attr->ah_attr);
	attr->dest_qp_num = be32_get_bits(context->remote_qpn, MTHCA_NUMBER);
	attr->timeout = be32_get_bits(context->path.route, PATH_ACK_TIMEOUT);
	attr->retry_cnt = be32_get_bits(context->requester, QPC_RETRY);
	attr->rnr_retry = be32_get_bits(context->path.lid, PATH_RNR_RETRY);
	attr->min_rnr_timer = be32_get_bits(context->recv_psn, QPC_RNR_TIMER);
	if (be32_get_bits(context->requester, QPC_READ))
		attr->max_rd_atomic = BIT(be32_get_bits(context->requester, QPC_LOG_RA_MAX));

	mthca_decode_path(dev, alternate, &attr->alt_ah_attr);
	attr->alt_port_num = attr->alt_ah_attr.port_num;
	attr->alt_pkey_index = be32_get_bits(alternate->port, PATH_PKEY_INDEX);
	attr->alt_timeout = be32_get_bits(alternate->route, PATH_ACK_TIMEOUT);
	attr->path_mig_state = mthca_decode_mig_state(be32_get_bits(context->flags, QPC_MIGRATION));
}

int mthca_query_qp_locked(struct mthca_qp *qp, struct ib_qp_attr *attr)
{
	struct mthca_dev *dev = to_mthca_dev(qp->ib.device);
	struct mthca_qp_context context;
	u32 state;
	int err;

	lockdep_assert_held(&qp->mutex);
	*attr = (struct ib_qp_attr){ .qp_state = IB_QPS_RESET, .cap = mthca_qp_cap(qp) };
	if (qp->state == IB_QPS_RESET)
		return 0;
	err = mthca_QUERY_QPEE(&dev->hcr, qp->qpn, &context);
	if (err)
		return err;

	state = be32_get_bits(context.flags, QPC_STATE);
	attr->qp_state = mthca_decode_qp_state(state);
	attr->cur_qp_state = attr->qp_state;
	attr->sq_draining = state == QPC_STATE_DRAINING;
	attr->path_mtu = be32_get_bits(context.sizes, QPC_MTU);
	attr->sq_psn = be32_get_bits(context.send_psn, MTHCA_NUMBER);
	attr->rq_psn = be32_get_bits(context.recv_psn, MTHCA_NUMBER);
	attr->port_num = qp->port;
	attr->pkey_index = qp->pkey_index;
	attr->qkey = qp->qkey;
	attr->qp_access_flags = qp->access;
	attr->max_dest_rd_atomic = qp->responder_resources;
	if (mthca_qp_is_connected(qp))
		mthca_decode_connection(dev, &context, attr);
	return 0;
}

int mthca_query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		   struct ib_qp_init_attr *init)
{
	struct mthca_qp *qp = to_mthca_qp(ibqp);

	init->cap = mthca_qp_cap(qp);
	init->sq_sig_type = qp->signal_all ? IB_SIGNAL_ALL_WR : IB_SIGNAL_REQ_WR;
	guard(mutex)(&qp->mutex);
	return mthca_query_qp_locked(qp, attr);
}
