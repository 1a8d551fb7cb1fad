// SPDX-License-Identifier: GPL-2.0
/*
 * The link is up when the interface is open, the port is active and in the partition, and
 * the broadcast group is joined. After any event, the port is compared with what the link
 * was built on; if they differ it is taken down and built again.
 */

#include <rdma/ib_cache.h>

#include "inbound.h"
#include "link.h"
#include "multicast.h"
#include "params.h"
#include "receive.h"
#include "resolve.h"

#define IPOIB_MAX_RETRY_DELAY	(16UL * HZ)

static void ipoib_set_link_state(struct ipoib_interface *iface, enum ipoib_link_state state)
{
	lockdep_assert_held(&iface->mutex);
	guard(ipoib_tx)(iface->dev);
	iface->link = state;
	if (state != IPOIB_LINK_UP)
		ipoib_forget_dests(iface, NULL);
}

static void ipoib_stop_qp(struct ipoib_interface *iface)
{
	ipoib_reset_send_ring(&iface->ud);
	ipoib_free_recv_ring(&iface->ud_buffers);
	netif_wake_queue(iface->dev);
}

static void ipoib_stop_link(struct ipoib_interface *iface)
{
	bool was_up = iface->link == IPOIB_LINK_UP;

	netif_carrier_off(iface->dev);
	ipoib_set_link_state(iface, IPOIB_LINK_DOWN);
	if (was_up) {
		ipoib_stop_listening(iface);
		napi_disable(&iface->napi);
		ipoib_free_all_inbound(iface);
		ipoib_serve_dests(iface);
		ib_detach_mcast(iface->ud.qp, &iface->group.mgid, be16_to_cpu(iface->group.mlid));
		ipoib_stop_qp(iface);
	}
	if (iface->broadcast)
		ib_sa_free_multicast(iface->broadcast);
	iface->broadcast = NULL;
}

static int ipoib_start_qp(struct ipoib_interface *iface)
{
	struct ib_qp *qp = iface->ud.qp;
	struct ib_qp_attr attr = {
		.qp_state = IB_QPS_INIT,
		.pkey_index = iface->port.pkey_index,
		.port_num = iface->port_num,
		.qkey = be32_to_cpu(iface->group.qkey),
	};
	int err;

	iface->ud_buffers = (struct ipoib_recv_ring){
		.napi = &iface->napi,
		.pd = iface->pd,
		.qp = qp,
		.buffer_size = sizeof(struct ib_grh) + IPOIB_ENCAP_LEN + iface->max_datagram_mtu,
		.done = ipoib_ud_recv_done,
	};
	err = ib_modify_qp(qp, &attr, IB_QP_STATE | IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_QKEY) ?:
	      ipoib_fill_recv_ring(&iface->ud_buffers);
	attr.qp_state = IB_QPS_RTR;
	err = err ?: ib_modify_qp(qp, &attr, IB_QP_STATE);
	attr.qp_state = IB_QPS_RTS;
	return err ?: ib_modify_qp(qp, &attr, IB_QP_STATE | IB_QP_SQ_PSN);
}

/* The broadcast group is joined. The carrier follows once the device has its address and MTU. */
static int ipoib_start_link(struct ipoib_interface *iface)
{
	struct ib_sa_mcmember_rec *group = &iface->group;
	int err;

	*group = iface->broadcast->rec;
	iface->datagram_mtu = min(ipoib_datagram_mtu(group->mtu), iface->max_datagram_mtu);
	err = ipoib_start_qp(iface) ?:
	      ib_attach_mcast(iface->ud.qp, &group->mgid, be16_to_cpu(group->mlid));
	if (err) {
		ipoib_stop_qp(iface);
		return err;
	}

	ipoib_set_link_state(iface, IPOIB_LINK_UP);
	napi_enable(&iface->napi);
	local_bh_disable();
	napi_schedule(&iface->napi);
	local_bh_enable();
	err = iface->address.flags & IPOIB_FLAG_RC ? ipoib_listen(iface) : 0;
	if (err)
		return err;

	iface->retry_delay = 0;
	ipoib_sync_groups(iface);
	set_bit(IPOIB_ANNOUNCE, &iface->requests);
	mod_delayed_work(system_dfl_wq, &iface->netdev_work, 0);
	mod_delayed_work(system_dfl_wq, &iface->expiry_work, IPOIB_EXPIRY_INTERVAL);
	return 0;
}

static int ipoib_broadcast_callback(int status, struct ib_sa_multicast *membership)
{
	struct ipoib_interface *iface = membership->context;

	/* The link work reads the record once it has seen this. */
	smp_store_release(&iface->broadcast_status, status);
	mod_delayed_work(system_dfl_wq, &iface->link_work, 0);
	return 0;
}

static int ipoib_join_broadcast(struct ipoib_interface *iface)
{
	struct ib_sa_mcmember_rec rec = {
		.mgid = ipoib_broadcast_address(iface->port.pkey).gid,
		.port_gid = iface->port.gid,
		.pkey = cpu_to_be16(iface->port.pkey),
		.join_state = BIT(FULLMEMBER_JOIN),
	};
	struct ib_sa_multicast *membership;

	iface->broadcast_status = IPOIB_PENDING;
	membership = ib_sa_join_multicast(&iface->sa_client, iface->ca, iface->port_num, &rec,
					  IPOIB_JOIN_BROADCAST, GFP_KERNEL,
					  ipoib_broadcast_callback, iface);
	if (IS_ERR(membership))
		return PTR_ERR(membership);
	iface->broadcast = membership;
	ipoib_set_link_state(iface, IPOIB_LINK_JOINING);
	return 0;
}

/* A parent follows the P_Key at index 0, and keeps its last one while that entry is empty. */
static void ipoib_read_port(struct ipoib_interface *iface, struct ipoib_port_state *now)
{
	struct ib_port_attr attr;
	u16 first = 0;

	memset(now, 0, sizeof(*now));
	now->pkey = iface->port.pkey;
	ib_get_cached_pkey(iface->ca, iface->port_num, 0, &first);
	if (!iface->parent && first & IB_PKEY_PARTITION)
		now->pkey = first | IB_PKEY_FULL_MEMBER;

	rdma_query_gid(iface->ca, iface->port_num, 0, &now->gid);
	ib_get_cached_port_attr(iface->ca, iface->port_num, &attr);
	if (iface->is_open && attr.state == IB_PORT_ACTIVE &&
	    !ib_find_cached_pkey(iface->ca, iface->port_num, now->pkey, &now->pkey_index))
		now->lid = attr.lid;
}

static void ipoib_follow_port(struct ipoib_interface *iface)
{
	struct ipoib_port_state now;

	ipoib_read_port(iface, &now);
	if (!test_and_clear_bit(IPOIB_RESTART_LINK, &iface->requests) &&
	    !memcmp(&now, &iface->port, sizeof(now)))
		return;
	ipoib_stop_link(iface);
	memcpy(&iface->port, &now, sizeof(now));
	iface->address.gid = now.gid;
	mod_delayed_work(system_dfl_wq, &iface->netdev_work, 0);
}

static int ipoib_advance_link(struct ipoib_interface *iface)
{
	int status;

	if (iface->link == IPOIB_LINK_DOWN)
		return ipoib_join_broadcast(iface);
	/* Pairs with ipoib_broadcast_callback(). */
	status = smp_load_acquire(&iface->broadcast_status);
	if (status)
		return min(status, 0);
	return iface->link == IPOIB_LINK_UP ? 0 : ipoib_start_link(iface);
}

/* Only the first of a run of failures is logged. */
static void ipoib_update_link(struct ipoib_interface *iface)
{
	int err;

	ipoib_follow_port(iface);
	err = iface->port.lid ? ipoib_advance_link(iface) : 0;
	if (!err)
		return;

	ipoib_stop_link(iface);
	if (err != -ENETRESET) {
		if (!iface->retry_delay)
			netdev_warn(iface->dev,
				    "cannot use the broadcast group of P_Key 0x%04x: %pe; trying again\n",
				    iface->port.pkey, ERR_PTR(err));
		iface->retry_delay = clamp(2 * iface->retry_delay, HZ, IPOIB_MAX_RETRY_DELAY);
	}
	queue_delayed_work(system_dfl_wq, &iface->link_work, iface->retry_delay);
}

void ipoib_link_work(struct work_struct *work)
{
	struct ipoib_interface *iface = container_of(work, struct ipoib_interface, link_work.work);

	guard(mutex)(&iface->mutex);
	if (iface->ca)
		ipoib_update_link(iface);
}

void ipoib_set_open(struct ipoib_interface *iface, bool is_open)
{
	guard(mutex)(&iface->mutex);
	iface->is_open = is_open;
	iface->retry_delay = 0;
	if (iface->ca)
		ipoib_update_link(iface);
}

static void ipoib_port_event(struct ib_event_handler *handler, struct ib_event *event)
{
	struct ipoib_interface *iface = container_of(handler, struct ipoib_interface, events);

	if (event->element.port_num != iface->port_num)
		return;
	if (event->event == IB_EVENT_SM_CHANGE || event->event == IB_EVENT_CLIENT_REREGISTER)
		ipoib_check_paths(iface);
	/* The port may be active again already, but on another subnet. */
	if (event->event == IB_EVENT_PORT_ERR)
		set_bit(IPOIB_RESTART_LINK, &iface->requests);
	mod_delayed_work(system_dfl_wq, &iface->link_work, 0);
}

static void ipoib_ud_has_room(struct ipoib_send_ring *ring)
{
	if (netif_queue_stopped(ring->dev))
		netif_wake_queue(ring->dev);
}

static void ipoib_ud_has_failed(struct ipoib_send_ring *ring)
{
	ipoib_restart_link(container_of(ring, struct ipoib_interface, ud));
}

static int ipoib_create_queues(struct ipoib_interface *iface, struct ib_device *ca)
{
	/* For the UD QP, the SRQ, and one connection's drain */
	struct ib_cq_init_attr cq_attr = {
		.cqe = 2 * ipoib_recv_queue_size + 1,
		.comp_vector = (iface->port_num - 1) % ca->num_comp_vectors,
	};
	struct ib_qp_init_attr attr = {
		.qp_type = IB_QPT_UD,
		.cap.max_recv_wr = ipoib_recv_queue_size,
		.cap.max_recv_sge = DIV_ROUND_UP(sizeof(struct ib_grh) + IPOIB_ENCAP_LEN +
						 iface->max_datagram_mtu, PAGE_SIZE),
	};
	int err;

	iface->pd = ib_alloc_pd(ca, 0);
	if (IS_ERR(iface->pd))
		return PTR_ERR(iface->pd);
	iface->recv_cq = ib_create_cq(ca, ipoib_recv_interrupt, NULL, iface, &cq_attr);
	err = PTR_ERR_OR_ZERO(iface->recv_cq);
	if (err)
		goto dealloc_pd;

	attr.recv_cq = iface->recv_cq;
	iface->ud = (struct ipoib_send_ring){
		.dev = iface->dev,
		.has_room = ipoib_ud_has_room,
		.has_failed = ipoib_ud_has_failed,
	};
	err = ipoib_create_send_ring(&iface->ud, iface->pd, &attr);
	if (!err)
		return 0;

	ib_destroy_cq(iface->recv_cq);
dealloc_pd:
	ib_dealloc_pd(iface->pd);
	return err;
}

/* The UD QP lasts until ipoib_detach(), since its number is part of the link-layer address. */
int ipoib_attach(struct ipoib_interface *iface, struct ib_device *ca)
{
	struct ib_port_attr attr;
	int err;

	guard(mutex)(&iface->mutex);
	ib_get_cached_port_attr(ca, iface->port_num, &attr);
	iface->max_datagram_mtu = ipoib_datagram_mtu(attr.max_mtu);
	err = ib_mtu_is_valid(attr.max_mtu) ? ipoib_create_queues(iface, ca) : -EINVAL;
	if (err)
		return err;

	iface->ca = ca;
	iface->address.flags = ca->attrs.max_srq && ca->attrs.max_srq_sge ? IPOIB_FLAG_RC : 0;
	put_unaligned_be24(iface->ud.qp->qp_num, iface->address.qpn);
	INIT_IB_EVENT_HANDLER(&iface->events, ca, ipoib_port_event);
	ib_register_event_handler(&iface->events);
	set_bit(IPOIB_RESTART_LINK, &iface->requests);
	ipoib_update_link(iface);
	return 0;
}

/* The interface keeps its settings and its IP addresses, and has no carrier. */
void ipoib_detach(struct ipoib_interface *iface)
{
	guard(mutex)(&iface->mutex);
	if (!iface->ca)
		return;
	ib_unregister_event_handler(&iface->events);
	ipoib_stop_link(iface);
	ipoib_destroy_send_ring(&iface->ud);
	ib_destroy_cq(iface->recv_cq);
	ib_dealloc_pd(iface->pd);
	iface->ca = NULL;
}
