// SPDX-License-Identifier: GPL-2.0
/* Opening, restarting and closing a port's QP0 and QP1 */

#include <linux/slab.h>
#include <rdma/ib_cache.h>

#include "../cq.h"
#include "../log.h"
#include "../port.h"
#include "../retry.h"
#include "port.h"
#include "queues.h"
#include "recv.h"
#include "send.h"

static void ib_mad_set_running(struct mad_qp *qp, bool running)
{
	spin_lock_irq(&qp->port->lock);
	qp->running = running;
	spin_unlock_irq(&qp->port->lock);
}

static int ib_mad_modify_qp(struct mad_qp *qp, enum ib_qp_state state, int mask)
{
	struct ib_qp_attr attr = {
		.qp_state = state,
		.qkey = qp->ib->qp_type == IB_QPT_GSI ? IB_QP1_QKEY : 0,
	};

	/* The index stays 0 if the port is not in the default partition. */
	ib_find_cached_pkey(qp->port->device, qp->port->num, IB_DEFAULT_PKEY_FULL,
			    &attr.pkey_index);
	return ib_modify_qp(qp->ib, &attr, IB_QP_STATE | mask);
}

static int ib_mad_start_qp(struct mad_qp *qp)
{
	int err = ib_mad_modify_qp(qp, IB_QPS_INIT, IB_QP_PKEY_INDEX | IB_QP_QKEY) ?:
		  ib_mad_post_receives(qp) ?:
		  ib_mad_modify_qp(qp, IB_QPS_RTR, 0) ?:
		  ib_mad_modify_qp(qp, IB_QPS_RTS, IB_QP_SQ_PSN);

	ib_mad_set_running(qp, !err);
	return err;
}

/* Resetting the QP takes back all its work requests, even from a dead adapter. */
static void ib_mad_restart_work(struct work_struct *work)
{
	struct mad_qp *qp = container_of(work, struct mad_qp, restart_work.work);
	struct mad_port *port = qp->port;
	int err;

	ib_mad_set_running(qp, false);
	ib_mad_modify_qp(qp, IB_QPS_RESET, 0);
	ib_mad_fail_sends(qp);
	if (READ_ONCE(port->device->failed)) {
		ib_mad_fail_waiting(port);
		return;
	}

	err = ib_mad_start_qp(qp);
	if (!err)
		return;
	ib_warn(port->device, "port %u: QP%u is out of service: %pe\n", port->num, qp->ib->qp_num,
		ERR_PTR(err));
	queue_delayed_work(port->wq, &qp->restart_work, IB_RETRY_DELAY);
}

/* A dead adapter completes nothing, so the restart fails all sends at once. */
static void ib_mad_device_event(struct ib_event_handler *handler, struct ib_event *event)
{
	struct mad_port *port = container_of(handler, struct mad_port, events);
	struct mad_qp *qp;

	if (event->event == IB_EVENT_DEVICE_FATAL)
		for (qp = port->qps; qp < port->qps + MAD_QPS; qp++)
			ib_mad_schedule_restart(qp);
}

static int ib_mad_open_qp(struct mad_qp *qp, enum ib_qp_type type)
{
	struct mad_port *port = qp->port;
	struct ib_qp_init_attr attr = {
		.qp_type = type,
		.port_num = port->num,
		.send_cq = port->cq,
		.recv_cq = port->cq,
		.sq_sig_type = IB_SIGNAL_ALL_WR,
		.cap = { ib_mad_send_queue_size, ib_mad_recv_queue_size, 1, 1 },
	};
	struct ib_mad_agent *response_agent;
	struct ib_qp *ib;

	ib = ib_create_qp(port->pd, &attr);
	if (IS_ERR(ib))
		return PTR_ERR(ib);
	qp->ib = ib;

	response_agent = ib_register_mad_agent(port->device, port->num, type, NULL, 0,
					       ib_mad_response_sent, NULL, NULL, 0);
	if (IS_ERR(response_agent))
		return PTR_ERR(response_agent);
	qp->response_agent = response_agent;
	return ib_mad_alloc_receives(qp) ?: ib_mad_start_qp(qp);
}

/* Also closes a port that is only partly open. Only the response agents are still registered. */
static void ib_mad_close_port(struct mad_port *port)
{
	struct mad_qp *qp;

	for (qp = port->qps; qp < port->qps + MAD_QPS; qp++)
		if (qp->response_agent)
			ib_unregister_mad_agent(xchg(&qp->response_agent, NULL));

	if (!IS_ERR_OR_NULL(port->cq))
		disable_work_sync(&port->cq->work);
	disable_delayed_work_sync(&port->timeout_work);
	for (qp = port->qps; qp < port->qps + MAD_QPS; qp++) {
		disable_delayed_work_sync(&qp->restart_work);
		if (qp->ib)
			ib_destroy_qp(qp->ib);
		ib_mad_free_receives(qp);
	}

	if (!IS_ERR_OR_NULL(port->cq))
		ib_free_cq(port->cq);
	if (!IS_ERR_OR_NULL(port->pd))
		ib_dealloc_pd(port->pd);
	if (port->wq)
		destroy_workqueue(port->wq);
	kfree(port);
}

static int ib_mad_open_queues(struct mad_port *port)
{
	int completions = MAD_QPS * (ib_mad_send_queue_size + ib_mad_recv_queue_size);
	int err;

	port->wq = alloc_ordered_workqueue("ib_mad%u", WQ_MEM_RECLAIM, port->num);
	if (!port->wq)
		return -ENOMEM;
	port->pd = ib_alloc_pd(port->device, 0);
	if (IS_ERR(port->pd))
		return PTR_ERR(port->pd);
	port->cq = ib_alloc_cq_on(port->device, port, completions, 0, port->wq, KBUILD_MODNAME);
	if (IS_ERR(port->cq))
		return PTR_ERR(port->cq);

	/* Starting QP0 brings the link up. No MAD is handled until both QPs can respond. */
	disable_work(&port->cq->work);
	err = ib_mad_open_qp(&port->qps[IB_QPT_GSI], IB_QPT_GSI) ?:
	      ib_mad_open_qp(&port->qps[IB_QPT_SMI], IB_QPT_SMI);
	if (!err && enable_work(&port->cq->work))
		queue_work(port->wq, &port->cq->work);
	return err;
}

static int ib_mad_open_port(struct ib_core_port *owner)
{
	struct mad_port *port = kzalloc(sizeof(*port), GFP_KERNEL);
	struct mad_qp *qp;
	int err;

	if (!port)
		return -ENOMEM;
	port->device = owner->device;
	port->num = owner->num;
	spin_lock_init(&port->lock);
	INIT_LIST_HEAD(&port->agents);
	ib_mad_init_sending(port);
	INIT_WORK(&port->local_work, ib_mad_local_work);
	for (qp = port->qps; qp < port->qps + MAD_QPS; qp++) {
		qp->port = port;
		INIT_LIST_HEAD(&qp->posted);
		INIT_LIST_HEAD(&qp->queued);
		INIT_DELAYED_WORK(&qp->restart_work, ib_mad_restart_work);
	}

	owner->mad = port;
	err = ib_mad_open_queues(port);
	if (err) {
		owner->mad = NULL;
		ib_mad_close_port(port);
		return err;
	}

	INIT_IB_EVENT_HANDLER(&port->events, port->device, ib_mad_device_event);
	ib_register_event_handler(&port->events);
	return 0;
}

int ib_open_mad_ports(struct ib_device *device)
{
	struct ib_core_port *owner;

	for (owner = device->ports; owner < ib_ports_end(device); owner++) {
		int err = rdma_protocol_ib(device, owner->num) ? ib_mad_open_port(owner) : 0;

		if (err) {
			ib_close_mad_ports(device);
			return err;
		}
	}
	return 0;
}

void ib_close_mad_ports(struct ib_device *device)
{
	struct ib_core_port *owner;

	for (owner = device->ports; owner < ib_ports_end(device); owner++) {
		if (!owner->mad)
			continue;
		ib_unregister_event_handler(&owner->mad->events);
		ib_mad_close_port(owner->mad);
		owner->mad = NULL;
	}
}
