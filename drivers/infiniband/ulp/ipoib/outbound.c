// SPDX-License-Identifier: GPL-2.0
/*
 * Connected mode: the connection on which an interface sends to a neighbour. Whatever ends
 * it makes the interface forget the neighbour, and the next packet starts again.
 */

#include <linux/slab.h>

#include "outbound.h"
#include "transmit.h"

/* About a second, as 4.096 us * 2^n */
#define IPOIB_CM_TIMEOUT	18
#define IPOIB_CM_RETRIES	3
/* 41 ms */
#define IPOIB_MIN_RNR_TIMER	24

/* Takes a new QP to RTS. Peers only send, so it allows no remote access. */
int ipoib_start_rc_qp(struct ib_cm_id *id, struct ib_qp *qp, u32 rq_psn)
{
	for (enum ib_qp_state state = IB_QPS_INIT; state <= IB_QPS_RTS; state++) {
		struct ib_qp_attr attr = { .qp_state = state };
		int mask, err = ib_cm_init_qp_attr(id, &attr, &mask);

		attr.qp_access_flags = 0;
		attr.max_dest_rd_atomic = 0;
		attr.max_rd_atomic = 0;
		attr.min_rnr_timer = IPOIB_MIN_RNR_TIMER;
		attr.rq_psn = rq_psn;
		err = err ?: ib_modify_qp(qp, &attr, mask);
		if (err)
			return err;
	}
	return 0;
}

static int ipoib_take_rep(struct ipoib_outbound *out, const struct ipoib_cm_data *data)
{
	u32 size = be32_to_cpu(data->receive_size);
	int err;

	if (size < IPOIB_ENCAP_LEN + ETH_MIN_MTU)
		return -EMSGSIZE;
	err = ipoib_start_rc_qp(out->id, out->ring.qp, 0) ?: ib_send_cm_rtu(out->id, NULL, 0);
	if (err)
		return err;

	guard(ipoib_tx)(out->ring.dev);
	out->mtu = size - IPOIB_ENCAP_LEN;
	ipoib_send_queued(out->dest);
	return 0;
}

static int ipoib_outbound_handler(struct ib_cm_id *id, const struct ib_cm_event *event)
{
	struct ipoib_outbound *out = id->context;
	struct ipoib_dest *dest = out->dest;
	int err = 0;

	switch (event->event) {
	case IB_CM_REP_RECEIVED:
		err = ipoib_take_rep(out, event->private_data);
		if (!err)
			return 0;
		break;
	case IB_CM_REQ_ERROR:
		err = -ETIMEDOUT;
		break;
	case IB_CM_REJ_RECEIVED:
		err = -ECONNREFUSED;
		break;
	case IB_CM_MRA_RECEIVED:
		return 0;
	default:
		break;
	}
	if (err)
		ipoib_notice(dest->iface, "cannot connect to %pI6c: %pe\n", dest->address.gid.raw,
			     ERR_PTR(err));
	guard(ipoib_tx)(out->ring.dev);
	ipoib_forget_dest(dest);
	return 0;
}

static void ipoib_outbound_has_room(struct ipoib_send_ring *ring)
{
	ipoib_send_queued(container_of(ring, struct ipoib_outbound, ring)->dest);
}

static void ipoib_outbound_has_failed(struct ipoib_send_ring *ring)
{
	ipoib_forget_dest(container_of(ring, struct ipoib_outbound, ring)->dest);
}

static int ipoib_send_req(struct ipoib_outbound *out)
{
	struct ipoib_cm_data data = ipoib_cm_data(out->dest->iface);
	struct ib_cm_req_param req = {
		.primary_path = &out->dest->path,
		.service_id = IPOIB_SERVICE_ID(get_unaligned_be24(out->dest->address.qpn)),
		.qp_num = out->ring.qp->qp_num,
		.qp_type = IB_QPT_RC,
		.private_data = &data,
		.private_data_len = sizeof(data),
		.remote_cm_response_timeout = IPOIB_CM_TIMEOUT,
		.local_cm_response_timeout = IPOIB_CM_TIMEOUT,
		.max_cm_retries = IPOIB_CM_RETRIES,
		.retry_count = IPOIB_RETRY_COUNT,
		.rnr_retry_count = IPOIB_RNR_RETRY_COUNT,
	};

	return ib_send_cm_req(out->id, &req);
}

/* For a neighbour that has a path. After a failure, ipoib_disconnect() undoes what was done. */
int ipoib_connect(struct ipoib_dest *dest)
{
	struct ipoib_outbound *out __free(kfree) = kzalloc(sizeof(*out), GFP_KERNEL);
	struct ib_qp_init_attr attr = { .qp_type = IB_QPT_RC };
	struct ipoib_interface *iface = dest->iface;
	int err;

	if (!out)
		return -ENOMEM;
	out->dest = dest;
	out->ring.dev = iface->dev;
	out->ring.has_room = ipoib_outbound_has_room;
	out->ring.has_failed = ipoib_outbound_has_failed;
	out->id = ib_create_cm_id(iface->ca, ipoib_outbound_handler, out);
	if (IS_ERR(out->id))
		return PTR_ERR(out->id);
	err = ipoib_create_send_ring(&out->ring, iface->pd, &attr);
	if (err) {
		ib_destroy_cm_id(out->id);
		return err;
	}

	scoped_guard(ipoib_tx, iface->dev)
		dest->outbound = no_free_ptr(out);
	return ipoib_send_req(dest->outbound);
}

/* For a neighbour that is forgotten */
void ipoib_disconnect(struct ipoib_dest *dest)
{
	if (!dest->outbound)
		return;
	ib_destroy_cm_id(dest->outbound->id);
	ipoib_destroy_send_ring(&dest->outbound->ring);
	kfree(dest->outbound);
}
