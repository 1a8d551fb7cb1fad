// SPDX-License-Identifier: GPL-2.0
/* Creating, draining and destroying queue pairs */

#include <linux/slab.h>

#include "cq.h"
#include "log.h"
#include "object.h"
#include "qp.h"

#define IB_DRAIN_TIMEOUT	(2 * HZ)

static void ib_qp_event(struct ib_event *event, void *context)
{
	struct ib_qp *qp = event->element.qp;

	if (event->event == IB_EVENT_QP_LAST_WQE_REACHED)
		complete_all(&qp->last_wqe);
	if (qp->owner_event_handler)
		qp->owner_event_handler(event, context);
}

static void ib_add_qp_usecnts(struct ib_qp *qp, int change)
{
	atomic_add(change, &qp->pd->usecnt);
	atomic_add(change, &qp->send_cq->usecnt);
	atomic_add(change, &qp->recv_cq->usecnt);
	if (qp->srq)
		atomic_add(change, &qp->srq->usecnt);
}

static bool ib_qp_queues_on_device(struct ib_device *device, const struct ib_qp_init_attr *attr)
{
	return attr->send_cq && attr->send_cq->device == device &&
	       attr->recv_cq && attr->recv_cq->device == device &&
	       (!attr->srq || attr->srq->device == device);
}

/* A QP of a process has @udata and no @owner. */
struct ib_qp *ib_create_qp_common(struct ib_pd *pd, struct ib_qp_init_attr *attr,
				  struct ib_udata *udata, const char *owner)
{
	struct ib_qp *qp __free(kfree) = kzalloc(pd->device->ops.size_ib_qp, GFP_KERNEL);
	int err;

	if (!ib_qp_queues_on_device(pd->device, attr))
		return ERR_PTR(-EINVAL);
	if (!qp)
		return ERR_PTR(-ENOMEM);

	*qp = (struct ib_qp){
		.device = pd->device,
		.pd = pd,
		.qp_type = attr->qp_type,
		.send_cq = attr->send_cq,
		.recv_cq = attr->recv_cq,
		.srq = attr->srq,
		.event_handler = ib_qp_event,
		.owner_event_handler = attr->event_handler,
		.qp_context = attr->qp_context,
	};
	init_completion(&qp->last_wqe);
	refcount_set(&qp->refcount, 1);
	init_completion(&qp->released);

	err = pd->device->ops.create_qp(qp, attr, udata);
	if (err)
		return ERR_PTR(err);
	ib_add_qp_usecnts(qp, 1);
	ib_add_object(pd->device, &qp->object, IB_OBJECT_QP, owner);
	return_ptr(qp);
}

/**
 * __ib_create_qp() - create a queue pair, in state RESET
 * @pd: the PD of its buffers
 * @attr: its type and queues. Its event handler runs in interrupt context.
 * @owner: the name of the caller's module
 *
 * Return: the queue pair, or an ERR_PTR().
 */
struct ib_qp *__ib_create_qp(struct ib_pd *pd, struct ib_qp_init_attr *attr, const char *owner)
{
	return ib_create_qp_common(pd, attr, NULL, owner);
}
EXPORT_SYMBOL_GPL(__ib_create_qp);

/**
 * ib_modify_qp() - change a queue pair's state or attributes
 * @qp: the queue pair
 * @attr: the new values
 * @mask: which of them count, from &enum ib_qp_attr_mask
 *
 * A transition to RESET discards the completions that have not been polled.
 *
 * Return: 0, or an error, which is -EINVAL if ib_modify_qp_is_ok() forbids the transition.
 */
int ib_modify_qp(struct ib_qp *qp, struct ib_qp_attr *attr, int mask)
{
	int err = qp->device->ops.modify_qp(qp, attr, mask, NULL);

	if (!err && mask & IB_QP_STATE && attr->qp_state == IB_QPS_RESET)
		reinit_completion(&qp->last_wqe);
	return err;
}
EXPORT_SYMBOL_GPL(ib_modify_qp);

struct drain_marker {
	struct ib_cqe cqe;
	struct completion seen;
};

static void ib_drain_done(struct ib_cq *cq, struct ib_wc *wc)
{
	complete(&container_of(wc->wr_cqe, struct drain_marker, cqe)->seen);
}

static bool ib_drain_send_queue(struct ib_qp *qp, struct drain_marker *marker)
{
	struct rdma_ah_attr dummy = {
		.type = RDMA_AH_ATTR_TYPE_IB,
		.port_num = __ffs(qp->device->ib_ports),
	};
	struct ib_ud_wr last = {
		.wr.wr_cqe = &marker->cqe,
		.wr.opcode = IB_WR_SEND,
		.wr.send_flags = IB_SEND_SIGNALED,
	};
	int err;

	/* The request is flushed and never sent, but a UD QP accepts none without an AH. */
	last.ah = rdma_create_ah(qp->pd, &dummy, RDMA_CREATE_AH_SLEEPABLE);
	if (IS_ERR(last.ah))
		return false;
	err = ib_post_send(qp, &last.wr, NULL);
	rdma_destroy_ah(last.ah, RDMA_DESTROY_AH_SLEEPABLE);
	return !err && wait_for_completion_timeout(&marker->seen, IB_DRAIN_TIMEOUT);
}

static bool ib_drain_recv_queue(struct ib_qp *qp, struct drain_marker *marker)
{
	struct ib_recv_wr last = { .wr_cqe = &marker->cqe };

	if (!qp->srq)
		return !ib_post_recv(qp, &last, NULL) &&
		       wait_for_completion_timeout(&marker->seen, IB_DRAIN_TIMEOUT);

	/* No marker can be posted to an SRQ. Last WQE Reached follows the last completion. */
	if (!wait_for_completion_timeout(&qp->last_wqe, IB_DRAIN_TIMEOUT))
		return false;
	if (qp->recv_cq->wq)
		ib_flush_cq(qp->recv_cq);
	return true;
}

/**
 * ib_drain_qp() - fail a queue pair's requests, and wait for their handlers
 * @qp: nobody else posts to it, and both its queues have room for one more request
 *
 * If the adapter does not flush in time, the queue pair is reset instead, and
 * the remaining requests get no completion.
 *
 * A CQ from ib_create_cq() must serve both queues, and its owner must poll it in a softirq
 * and call each completion's &ib_cqe.done.
 *
 * Context: Sleeps, for some seconds at most. Not from one of @qp's handlers.
 */
void ib_drain_qp(struct ib_qp *qp)
{
	struct drain_marker marker = { .cqe.done = ib_drain_done };
	struct ib_qp_attr attr = { .qp_state = IB_QPS_ERR };

	init_completion(&marker.seen);
	if (!ib_modify_qp(qp, &attr, IB_QP_STATE) && ib_drain_recv_queue(qp, &marker) &&
	    ib_drain_send_queue(qp, &marker))
		return;

	/* The reset discards the marker's completion, which points into this stack frame. */
	ib_warn(qp->device, "QP 0x%x did not drain, and was reset\n", qp->qp_num);
	attr.qp_state = IB_QPS_RESET;
	ib_modify_qp(qp, &attr, IB_QP_STATE);
	ib_sync_cq(qp->send_cq);
	ib_sync_cq(qp->recv_cq);
}
EXPORT_SYMBOL_GPL(ib_drain_qp);

/**
 * ib_attach_mcast() - make a UD queue pair receive the packets of a multicast group
 * @qp: the queue pair, which must be detached before it is destroyed
 * @gid: the group's MGID
 * @lid: its MLID
 *
 * Return: 0 or an error.
 */
int ib_attach_mcast(struct ib_qp *qp, union ib_gid *gid, u16 lid)
{
	if (qp->qp_type != IB_QPT_UD || gid->raw[0] != IB_MGID_PREFIX || !ib_lid_is_multicast(lid))
		return -EINVAL;
	if (!qp->device->ops.attach_mcast)
		return -EOPNOTSUPP;
	return qp->device->ops.attach_mcast(qp, gid, lid);
}
EXPORT_SYMBOL_GPL(ib_attach_mcast);

/**
 * ib_detach_mcast() - undo ib_attach_mcast()
 * @qp: the queue pair
 * @gid: the group's MGID
 * @lid: its MLID
 *
 * Return: 0, even on a dead adapter; or -EINVAL if it is not attached.
 */
int ib_detach_mcast(struct ib_qp *qp, union ib_gid *gid, u16 lid)
{
	return qp->device->ops.detach_mcast(qp, gid, lid);
}
EXPORT_SYMBOL_GPL(ib_detach_mcast);

/* For a visitor of ib_walk_objects(). Takes a reference unless the QP is being destroyed. */
bool ib_try_get_qp(struct ib_qp *qp)
{
	return refcount_inc_not_zero(&qp->refcount);
}

void ib_put_qp(struct ib_qp *qp)
{
	if (refcount_dec_and_test(&qp->refcount))
		complete(&qp->released);
}

/**
 * ib_destroy_qp() - destroy a queue pair, in any state
 * @qp: requests that have not been polled get no completion
 *
 * Return: 0. The adapter no longer touches its buffers.
 */
int ib_destroy_qp(struct ib_qp *qp)
{
	ib_put_qp(qp);
	wait_for_completion(&qp->released);
	qp->device->ops.destroy_qp(qp, NULL);
	ib_remove_object(qp->device, &qp->object);
	ib_add_qp_usecnts(qp, -1);
	kfree(qp);
	return 0;
}
EXPORT_SYMBOL_GPL(ib_destroy_qp);
