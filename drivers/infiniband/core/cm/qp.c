// SPDX-License-Identifier: GPL-2.0
/* The attributes of a connection's QP */

#include "conn.h"

/* Returns the attributes that a transition to @state sets, or 0 if they are not known. */
static int ib_cm_qp_attr_mask(const struct cm_conn *conn, enum ib_qp_state state)
{
	bool is_rc = conn->qp.type == IB_QPT_RC;

	if (conn->state < IB_CM_REQ_SENT || conn->state > IB_CM_ESTABLISHED)
		return 0;
	if (state == IB_QPS_INIT)
		return IB_QP_ACCESS_FLAGS | IB_QP_PKEY_INDEX | IB_QP_PORT;
	if (conn->state < IB_CM_REP_RCVD)
		return 0;
	if (state == IB_QPS_RTR)
		return IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN |
		       (is_rc ? IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER : 0);
	if (state == IB_QPS_RTS)
		return IB_QP_SQ_PSN | (is_rc ? IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY |
					       IB_QP_MAX_QP_RD_ATOMIC : 0);
	return 0;
}

/**
 * ib_cm_init_qp_attr() - fill in the attributes for a state transition of a connection's QP
 * @id: a connection that has not ended
 * @attr: its qp_state is INIT, RTR or RTS. The active side knows the last two once it has
 *	the REP. Until the passive side has sent that, its receive PSN is 0, and its read
 *	depths are all that the REQ allows.
 * @mask: gets the attributes that were filled in
 *
 * Return: 0, or -EINVAL.
 */
int ib_cm_init_qp_attr(struct ib_cm_id *id, struct ib_qp_attr *attr, int *mask)
{
	const struct cm_conn *conn = to_cm_conn(id);
	const struct cm_qp_terms *qp = &conn->qp;
	enum ib_qp_state state = attr->qp_state;
	int access = IB_ACCESS_REMOTE_WRITE;

	guard(mutex)(&conn->cm->mutex);
	*mask = IB_QP_STATE | ib_cm_qp_attr_mask(conn, state);
	if (*mask == IB_QP_STATE)
		return -EINVAL;
	if (qp->responder_resources)
		access |= IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_ATOMIC;

	*attr = (struct ib_qp_attr){
		.qp_state = state,
		.qp_access_flags = access,
		.pkey_index = qp->pkey_index,
		.port_num = qp->path.port_num,
		.ah_attr = qp->path,
		.path_mtu = qp->mtu,
		.dest_qp_num = qp->remote_qpn,
		.rq_psn = qp->rq_psn,
		.sq_psn = qp->sq_psn,
		.max_dest_rd_atomic = qp->responder_resources,
		.max_rd_atomic = qp->initiator_depth,
		.timeout = qp->ack_timeout,
		.retry_cnt = qp->retry,
		.rnr_retry = qp->rnr_retry,
	};
	return 0;
}
EXPORT_SYMBOL_GPL(ib_cm_init_qp_attr);
