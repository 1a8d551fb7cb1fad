// SPDX-License-Identifier: GPL-2.0
/*
 * Connected mode: the connections on which peers send. An interface accepts them in either
 * mode. They share an SRQ, whose buffers are allocated when the first peer connects.
 */

#include <linux/slab.h>

#include "inbound.h"
#include "outbound.h"
#include "params.h"
#include "receive.h"

/* A peer that has died sends no DREQ. This counts runs of the expiry work. */
#define IPOIB_INBOUND_IDLE_LIMIT	10

struct ipoib_inbound {
	struct ipoib_interface *iface;
	struct list_head node;
	struct ib_cm_id *id;
	struct ib_qp *qp;
	atomic_t idle;
	bool has_ended;
};

static void ipoib_end_inbound(struct ipoib_inbound *in)
{
	if (in->has_ended)
		return;
	in->has_ended = true;
	list_move_tail(&in->node, &in->iface->ended_inbound);
	queue_work(system_dfl_wq, &in->iface->resolve_work);
}

/* The QP is ready before the REP is sent, so the RTU changes nothing, and may be lost. */
static int ipoib_inbound_handler(struct ib_cm_id *id, const struct ib_cm_event *event)
{
	struct ipoib_inbound *in = id->context;

	if (event->event == IB_CM_RTU_RECEIVED || event->event == IB_CM_MRA_RECEIVED)
		return 0;
	guard(ipoib_tx)(in->iface->dev);
	ipoib_end_inbound(in);
	return 0;
}

/* What a failed attempt leaves is freed when the link restarts, since NAPI must be off for it. */
static int ipoib_create_srq(struct ipoib_interface *iface)
{
	unsigned int size = ipoib_rc_receive_size(iface->ca);
	struct ib_srq_init_attr attr = {
		.attr.max_wr = ipoib_recv_queue_size,
		.attr.max_sge = DIV_ROUND_UP(size, PAGE_SIZE),
	};
	struct ib_srq *srq;
	int err;

	if (iface->rc_buffers.srq)
		return iface->has_rc_buffers ? 0 : -EAGAIN;
	srq = ib_create_srq(iface->pd, &attr);
	if (IS_ERR(srq))
		return PTR_ERR(srq);
	iface->rc_buffers = (struct ipoib_recv_ring){
		.napi = &iface->napi,
		.pd = iface->pd,
		.srq = srq,
		.buffer_size = size,
		.done = ipoib_rc_recv_done,
	};
	err = ipoib_fill_recv_ring(&iface->rc_buffers);
	if (err)
		ipoib_restart_link(iface);
	else
		/* NAPI reads the ring without a lock from here on. */
		smp_store_release(&iface->has_rc_buffers, true);
	return err;
}

static int ipoib_accept(struct ipoib_interface *iface, struct ib_cm_id *id)
{
	struct ipoib_inbound *in = kzalloc(sizeof(*in), GFP_KERNEL);
	struct ipoib_cm_data data = ipoib_cm_data(iface);
	struct ib_qp_init_attr attr = {
		.qp_type = IB_QPT_RC,
		.send_cq = iface->recv_cq,
		.recv_cq = iface->recv_cq,
		.srq = iface->rc_buffers.srq,
		.cap = { .max_send_wr = 1, .max_send_sge = 1 },	/* for draining */
	};
	struct ib_cm_rep_param rep = {
		.starting_psn = get_random_u32_below(BIT(24)),
		.private_data = &data,
		.private_data_len = sizeof(data),
		.rnr_retry_count = IPOIB_RNR_RETRY_COUNT,
		.srq = 1,
	};
	int err;

	if (!in)
		return -ENOMEM;
	attr.qp_context = &in->idle;
	in->qp = ib_create_qp(iface->pd, &attr);
	err = PTR_ERR_OR_ZERO(in->qp);
	if (err) {
		kfree(in);
		return err;
	}
	in->iface = iface;
	in->id = id;
	id->context = in;
	id->cm_handler = ipoib_inbound_handler;

	/* From here on the connection is the interface's to free, since its QP needs draining. */
	rep.qp_num = in->qp->qp_num;
	err = ipoib_start_rc_qp(id, in->qp, rep.starting_psn) ?: ib_send_cm_rep(id, &rep);
	guard(ipoib_tx)(iface->dev);
	list_add_tail(&in->node, &iface->inbound);
	iface->nr_inbound++;
	if (err)
		ipoib_end_inbound(in);
	return 0;
}

static int ipoib_req_handler(struct ib_cm_id *id, const struct ib_cm_event *event)
{
	const struct ib_cm_req_event_param *req = &event->param.req_rcvd;
	struct ipoib_interface *iface = id->context;
	int err;

	if (event->event != IB_CM_REQ_RECEIVED)
		return -EINVAL;
	if (req->qp_type != IB_QPT_RC || req->port != iface->port_num ||
	    (be16_to_cpu(req->primary_path->pkey) | IB_PKEY_FULL_MEMBER) != iface->port.pkey)
		err = -EINVAL;
	else if (READ_ONCE(iface->nr_inbound) >= IPOIB_MAX_INBOUND)
		err = -ENOSPC;
	else
		err = ipoib_create_srq(iface) ?: ipoib_accept(iface, id);
	if (err)
		ipoib_notice(iface, "cannot accept a connection from %pI6c: %pe\n",
			     req->primary_path->dgid.raw, ERR_PTR(err));
	return err;
}

int ipoib_listen(struct ipoib_interface *iface)
{
	struct ib_cm_id *id = ib_create_cm_id(iface->ca, ipoib_req_handler, iface);

	if (IS_ERR(id))
		return PTR_ERR(id);
	iface->listener = id;
	return ib_cm_listen(id, IPOIB_SERVICE_ID(iface->ud.qp->qp_num));
}

void ipoib_stop_listening(struct ipoib_interface *iface)
{
	if (iface->listener)
		ib_destroy_cm_id(iface->listener);
	iface->listener = NULL;
}

static void ipoib_end_inbound_if(struct ipoib_interface *iface, int idle_limit)
{
	struct ipoib_inbound *in, *next;

	guard(ipoib_tx)(iface->dev);
	list_for_each_entry_safe(in, next, &iface->inbound, node)
		if (atomic_inc_return(&in->idle) > idle_limit)
			ipoib_end_inbound(in);
}

void ipoib_expire_inbound(struct ipoib_interface *iface)
{
	ipoib_end_inbound_if(iface, IPOIB_INBOUND_IDLE_LIMIT);
}

static struct ipoib_inbound *ipoib_take_ended_inbound(struct ipoib_interface *iface)
{
	struct ipoib_inbound *in;

	guard(ipoib_tx)(iface->dev);
	in = list_first_entry_or_null(&iface->ended_inbound, struct ipoib_inbound, node);
	if (in) {
		list_del(&in->node);
		WRITE_ONCE(iface->nr_inbound, iface->nr_inbound - 1);
	}
	return in;
}

/* While the link is up, a QP is drained so that the SRQ gets its buffers back. */
void ipoib_free_ended_inbound(struct ipoib_interface *iface)
{
	struct ipoib_inbound *in;

	while ((in = ipoib_take_ended_inbound(iface))) {
		ib_destroy_cm_id(in->id);
		if (iface->link == IPOIB_LINK_UP)
			ib_drain_qp(in->qp);
		ib_destroy_qp(in->qp);
		kfree(in);
	}
}

/* The listener has gone, and NAPI is disabled. */
void ipoib_free_all_inbound(struct ipoib_interface *iface)
{
	ipoib_end_inbound_if(iface, 0);
	ipoib_free_ended_inbound(iface);
	if (iface->rc_buffers.srq)
		ib_destroy_srq(iface->rc_buffers.srq);
	ipoib_free_recv_ring(&iface->rc_buffers);
	iface->has_rc_buffers = false;
}
