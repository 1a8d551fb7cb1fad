// SPDX-License-Identifier: GPL-2.0
/*
 * A received MAD is offered to the driver's process_mad(), and then to the agents. An
 * agent gets a copy, so it cannot keep buffers from the receive queue.
 */

#include <linux/slab.h>

#include "../event.h"
#include "../log.h"
#include "../port.h"
#include "../shared/mad_format.h"
#include "agent.h"
#include "parse.h"
#include "recv.h"
#include "route.h"
#include "send.h"
#include "trace.h"

struct mad_recv {
	struct ib_cqe cqe;
	struct mad_qp *qp;
	struct mad_packet *packet;
	u64 dma;
};

struct mad_delivery {
	struct ib_mad_recv_wc pub;
	struct ib_wc wc;
	struct mad_packet packet;
};

/**
 * ib_free_recv_mad() - free a MAD that a receive handler was given
 * @wc: as the handler got it
 *
 * Context: Any, even after the agent has gone.
 */
void ib_free_recv_mad(struct ib_mad_recv_wc *wc)
{
	kfree(container_of(wc, struct mad_delivery, pub));
}
EXPORT_SYMBOL_GPL(ib_free_recv_mad);

/* Returns whether the MAD has an agent. If memory is short, the MAD is dropped. */
static bool ib_mad_deliver(struct mad_port *port, const struct ib_wc *wc,
			   const struct mad_packet *packet)
{
	const struct ib_mad_hdr *hdr = &packet->mad.mad_hdr;
	struct mad_send *request = NULL;
	struct mad_delivery *copy;
	struct mad_agent *agent;

	agent = ib_mad_find_agent(port, &packet->mad);
	if (!agent || !agent->pub.recv_handler)
		return false;
	copy = kmalloc(sizeof(*copy), GFP_KERNEL);
	if (!copy)
		return true;

	if (ib_mad_is_response(hdr) && !(agent->user_rmpp && ib_mad_is_rmpp(hdr))) {
		request = ib_mad_match_request(agent, hdr);
		if (!request) {
			kfree(copy);
			return true;
		}
	}

	copy->wc = *wc;
	copy->packet = *packet;
	copy->pub = (struct ib_mad_recv_wc){
		.wc = &copy->wc,
		.recv_buf = { .grh = &copy->packet.grh, .mad = &copy->packet.mad },
		.mad_len = sizeof(packet->mad),
	};
	agent->pub.recv_handler(&agent->pub, request ? &request->buf : NULL, &copy->pub);
	return true;
}

/*
 * A Set of PortInfo may raise no event, so it updates the cache from here. Its attribute
 * modifier is the port number; 0 means the port on which it arrived.
 */
static void ib_mad_snoop_port_info(struct mad_port *port, const struct ib_mad_hdr *request)
{
	struct ib_core_port *changed;

	if (ib_mad_qp_type(request->mgmt_class) != IB_QPT_SMI ||
	    request->method != IB_MGMT_METHOD_SET || request->attr_id != IB_SMP_ATTR_PORT_INFO)
		return;
	changed = ib_port(port->device, be32_to_cpu(request->attr_mod));
	ib_schedule_cache_update(changed ?: ib_port(port->device, port->num));
}

/* Whether it is a trap of the adapter's own agent, which has no other way to the wire */
static bool ib_mad_is_own_trap(const struct ib_wc *wc, const struct ib_mad_hdr *hdr)
{
	return !wc->slid && hdr->mgmt_class == IB_MGMT_CLASS_SUBN_LID_ROUTED &&
	       hdr->method == IB_MGMT_METHOD_TRAP;
}

/* Returns whether the port itself sends a MAD in return: a response, or its own trap. */
static bool ib_mad_process(struct mad_port *port, const struct ib_wc *wc,
			   const struct mad_packet *packet, struct ib_mad *reply)
{
	const struct ib_mad *mad = &packet->mad;
	u16 pkey_index = wc->pkey_index;
	size_t size = sizeof(*reply);
	int result;

	result = port->device->ops.process_mad(port->device, 0, port->num, wc, &packet->grh, mad,
					       reply, &size, &pkey_index);
	if (!(result & IB_MAD_RESULT_SUCCESS) || result & IB_MAD_RESULT_CONSUMED)
		return false;
	if (result & IB_MAD_RESULT_REPLY) {
		ib_mad_snoop_port_info(port, &mad->mad_hdr);
		return true;
	}

	if (ib_mad_is_own_trap(wc, &mad->mad_hdr)) {
		*reply = *mad;
		return true;
	}

	if (ib_mad_deliver(port, wc, packet) || (mad->mad_hdr.method != IB_MGMT_METHOD_GET &&
						 mad->mad_hdr.method != IB_MGMT_METHOD_SET))
		return false;

	*reply = *mad;
	reply->mad_hdr.method = IB_MGMT_METHOD_GET_RESP;
	reply->mad_hdr.status = cpu_to_be16(IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB);
	if (ib_mad_is_directed(mad))
		reply->mad_hdr.status |= IB_SMP_DIRECTION;
	return true;
}

/* An SMP with a hop count of 0: neither it nor its response reaches the wire. */
static void ib_mad_receive_locally(struct mad_qp *qp, const struct ib_mad *mad)
{
	struct mad_packet request = { .mad = *mad }, reply = {};
	struct ib_wc wc = {
		.qp = qp->ib,
		.opcode = IB_WC_RECV,
		.byte_len = sizeof(request),
		.slid = be16_to_cpu(IB_LID_PERMISSIVE),
	};

	trace_ib_mad_receive(qp, wc.slid, &mad->mad_hdr);
	if (!ib_mad_process(qp->port, &wc, &request, &reply.mad) ||
	    ib_smp_route_send((struct ib_smp *)&reply.mad, qp->port->num) != MAD_ROUTE_LOCAL)
		return;
	trace_ib_mad_receive(qp, wc.slid, &reply.mad.mad_hdr);
	ib_mad_deliver(qp->port, &wc, &reply);
}

void ib_mad_local_work(struct work_struct *work)
{
	struct mad_port *port = container_of(work, struct mad_port, local_work);
	struct mad_send *send;

	while ((send = ib_mad_first_local_send(port))) {
		ib_mad_receive_locally(ib_mad_send_qp(send), &send->mad);
		ib_mad_complete_local_send(send);
		cond_resched();
	}
}

static void ib_mad_free_response(struct ib_mad_send_buf *reply)
{
	if (!IS_ERR(reply->ah))
		rdma_destroy_ah(reply->ah, RDMA_DESTROY_AH_SLEEPABLE);
	ib_free_send_mad(reply);
}

void ib_mad_response_sent(struct ib_mad_agent *agent, struct ib_mad_send_wc *sent)
{
	ib_mad_free_response(sent->send_buf);
}

/* On failure the response is dropped, and the requester retries. */
static void ib_mad_send_response(struct mad_qp *qp, const struct ib_wc *wc,
				 const struct ib_grh *grh, const struct ib_mad *mad)
{
	struct ib_mad_agent *response_agent = READ_ONCE(qp->response_agent);
	struct ib_mad_send_buf *reply;

	if (!response_agent)
		return;
	reply = ib_create_send_mad(response_agent, wc->src_qp, wc->pkey_index, 0, IB_MGMT_MAD_HDR,
				   IB_MGMT_MAD_DATA, GFP_KERNEL, IB_MGMT_BASE_VERSION);
	if (IS_ERR(reply))
		return;

	memcpy(reply->mad, mad, sizeof(*mad));
	reply->ah = ib_create_ah_from_wc(qp->port->pd, wc, grh, qp->port->num);
	if (IS_ERR(reply->ah) || ib_post_send_mad(reply, NULL))
		ib_mad_free_response(reply);
}

/* Without a subnet manager it is dropped, since a new one reads the port's state anyway. */
static void ib_mad_send_trap(struct mad_qp *qp, const struct ib_mad *trap)
{
	struct ib_port_attr attr;

	if (!ib_query_port(qp->port->device, qp->port->num, &attr) && attr.sm_lid)
		ib_mad_send_response(qp, &(struct ib_wc){ .slid = attr.sm_lid, .sl = attr.sm_sl },
				     NULL, trap);
}

static int ib_mad_post_recv(struct mad_recv *recv)
{
	struct mad_port *port = recv->qp->port;
	struct ib_sge sge = {
		.addr = recv->dma,
		.length = sizeof(*recv->packet),
		.lkey = port->pd->local_dma_lkey,
	};
	struct ib_recv_wr wr = { .wr_cqe = &recv->cqe, .sg_list = &sge, .num_sge = 1 };

	ib_dma_sync_single_for_device(port->device, sge.addr, sge.length, DMA_FROM_DEVICE);
	return ib_post_recv(recv->qp->ib, &wr, NULL);
}

static void ib_mad_recv_done(struct ib_cq *cq, struct ib_wc *wc)
{
	struct mad_recv *recv = container_of(wc->wr_cqe, struct mad_recv, cqe);
	struct mad_qp *qp = recv->qp;
	struct mad_port *port = qp->port;
	struct mad_packet packet;
	struct ib_mad reply;
	const char *fault;

	/* The QP has gone to the error state. The restart posts this buffer again. */
	if (wc->status == IB_WC_WR_FLUSH_ERR) {
		ib_mad_schedule_restart(qp);
		return;
	}
	if (wc->status != IB_WC_SUCCESS) {
		ib_notice(port->device, "port %u: a receive on QP%u failed: %s\n", port->num,
			  qp->ib->qp_num, ib_wc_status_msg(wc->status));
		ib_mad_post_recv(recv);
		return;
	}

	ib_dma_sync_single_for_cpu(port->device, recv->dma, sizeof(packet), DMA_FROM_DEVICE);
	fault = ib_mad_parse(recv->packet, wc->byte_len, qp->ib->qp_type, port->num, &packet);
	ib_mad_post_recv(recv);

	if (fault) {
		trace_ib_mad_drop(qp, wc->slid, fault);
		ib_notice(port->device, "port %u: dropped a MAD from LID %u: %s\n", port->num,
			  wc->slid, fault);
		return;
	}
	trace_ib_mad_receive(qp, wc->slid, &packet.mad.mad_hdr);
	if (!ib_mad_process(port, wc, &packet, &reply))
		return;
	if (ib_mad_is_own_trap(wc, &packet.mad.mad_hdr))
		ib_mad_send_trap(qp, &reply);
	else
		ib_mad_send_response(qp, wc, &packet.grh, &reply);
}

int ib_mad_post_receives(struct mad_qp *qp)
{
	int err = 0;

	for (int i = 0; !err && i < ib_mad_recv_queue_size; i++)
		err = ib_mad_post_recv(&qp->receives[i]);
	return err;
}

/* On failure, ib_mad_free_receives() undoes what was done. */
int ib_mad_alloc_receives(struct mad_qp *qp)
{
	struct ib_device *device = qp->port->device;

	qp->receives = kvcalloc(ib_mad_recv_queue_size, sizeof(*qp->receives), GFP_KERNEL);
	if (!qp->receives)
		return -ENOMEM;

	for (int i = 0; i < ib_mad_recv_queue_size; i++) {
		struct mad_packet *packet __free(kfree) = kzalloc(sizeof(*packet), GFP_KERNEL);
		struct mad_recv *recv = &qp->receives[i];

		if (!packet)
			return -ENOMEM;
		recv->dma = ib_dma_map_single(device, packet, sizeof(*packet), DMA_FROM_DEVICE);
		if (ib_dma_mapping_error(device, recv->dma))
			return -ENOMEM;
		recv->packet = no_free_ptr(packet);
		recv->qp = qp;
		recv->cqe.done = ib_mad_recv_done;
	}
	return 0;
}

void ib_mad_free_receives(struct mad_qp *qp)
{
	for (int i = 0; qp->receives && i < ib_mad_recv_queue_size && qp->receives[i].packet; i++) {
		ib_dma_unmap_single(qp->port->device, qp->receives[i].dma,
				    sizeof(struct mad_packet), DMA_FROM_DEVICE);
		kfree(qp->receives[i].packet);
	}
	kvfree(qp->receives);
}
