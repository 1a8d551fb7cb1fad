// SPDX-License-Identifier: GPL-2.0
/* Posting messages. The MAD layer repeats a request until a change of state cancels it. */

#include <linux/bitfield.h>
#include <linux/slab.h>
#include <rdma/ib_cache.h>
#include <rdma/ib_sa.h>

#include "send.h"
#include "state.h"
#include "table.h"

/* An MRA asks for 4.096 us * 2^24, which is 69 s. */
#define CM_MRA_SERVICE_TIMEOUT	24

static void ib_cm_free_send(struct ib_mad_send_buf *send)
{
	if (!IS_ERR(send->ah))
		rdma_destroy_ah(send->ah, RDMA_DESTROY_AH_SLEEPABLE);
	ib_free_send_mad(send);
}

static struct ib_mad_send_buf *ib_cm_alloc_send(const struct cm_peer *peer,
						enum cm_attribute attribute, const void *message)
{
	struct ib_mad_agent *agent = peer->port->agent;
	struct rdma_ah_attr address = peer->address;
	struct ib_mad_send_buf *send;
	struct ib_mad *mad;

	send = ib_create_send_mad(agent, peer->qpn, peer->pkey_index, 0, IB_MGMT_MAD_HDR,
				  IB_MGMT_MAD_DATA, GFP_KERNEL, IB_MGMT_BASE_VERSION);
	if (IS_ERR(send))
		return send;

	mad = send->mad;
	mad->mad_hdr = (struct ib_mad_hdr){
		.base_version = IB_MGMT_BASE_VERSION,
		.mgmt_class = IB_MGMT_CLASS_CM,
		.class_version = CM_CLASS_VERSION,
		.method = IB_MGMT_METHOD_SEND,
		.tid = peer->tid,
		.attr_id = cpu_to_be16(attribute),
	};
	memcpy(mad->data, message, sizeof(mad->data));
	send->ah = rdma_create_ah(agent->qp->pd, &address, RDMA_CREATE_AH_SLEEPABLE);
	return send;
}

static int ib_cm_post_send(struct ib_mad_send_buf *send)
{
	int err = PTR_ERR_OR_ZERO(send->ah) ?: ib_post_send_mad(send, NULL);

	if (err)
		ib_cm_free_send(send);
	return err;
}

int ib_cm_send_once(const struct cm_peer *peer, enum cm_attribute attribute, const void *message)
{
	struct ib_mad_send_buf *send = ib_cm_alloc_send(peer, attribute, message);

	return IS_ERR(send) ? PTR_ERR(send) : ib_cm_post_send(send);
}

/* Sends a message that gets no response. The state changes even if the send fails. */
int ib_cm_send_final(struct cm_conn *conn, enum cm_input input, enum cm_attribute attribute,
		     const void *message)
{
	if (!ib_cm_transition(conn, input))
		return -EINVAL;
	return ib_cm_send_once(&conn->peer, attribute, message);
}

/* The caller has checked that @input is allowed. The state changes only if the send succeeds. */
int ib_cm_send_with_retries(struct cm_conn *conn, enum cm_input input, enum cm_attribute attribute,
			    const void *message)
{
	struct ib_mad_send_buf *send = ib_cm_alloc_send(&conn->peer, attribute, message);
	int err;

	if (IS_ERR(send))
		return PTR_ERR(send);
	send->context[0] = (void *)(uintptr_t)conn->local_id;
	send->timeout_ms = conn->response_timeout_ms;
	send->retries = conn->max_cm_retries;
	err = ib_cm_post_send(send);
	if (err)
		return err;

	/* The send cannot be freed yet: ib_cm_send_handler() needs the mutex for that. */
	ib_cm_transition(conn, input);
	conn->pending_mad = send;
	return 0;
}

static enum ib_cm_event_type ib_cm_timeout_event(enum cm_attribute sent)
{
	switch (sent) {
	case CM_REQ:
		return IB_CM_REQ_ERROR;
	case CM_REP:
		return IB_CM_REP_ERROR;
	case CM_DREQ:
		return IB_CM_DREQ_ERROR;
	default:
		return IB_CM_SIDR_REQ_ERROR;
	}
}

/* A send that ends while it is still its connection's pending one has had no response. */
void ib_cm_send_handler(struct ib_mad_agent *agent, struct ib_mad_send_wc *sent)
{
	struct ib_mad_send_buf *send = sent->send_buf;
	u32 local_id = (uintptr_t)send->context[0];
	u16 attribute = be16_to_cpu(((struct ib_mad_hdr *)send->mad)->attr_id);
	struct cm_port *port = agent->context;

	ib_cm_count(port, CM_SENT, attribute, 1 + sent->resends);
	if (sent->resends)
		ib_cm_count(port, CM_RESENT, attribute, sent->resends);
	if (local_id) {
		struct cm_conn *conn;

		guard(mutex)(&port->cm->mutex);
		conn = ib_cm_find_by_local_id(port->cm, local_id);
		if (conn && conn->pending_mad == send) {
			conn->pending_mad = NULL;
			ib_cm_report(conn, CM_TIMEOUT, &conn->timeout,
				     ib_cm_timeout_event(attribute));
		}
	}
	ib_cm_free_send(send);
}

/* Sends an RTU or a DREP, and keeps its private data in case the peer does not get it. */
int ib_cm_send_ack(struct cm_conn *conn, enum cm_input input, enum cm_attribute attribute,
		   const void *private_data, u8 len)
{
	struct cm_ack ack = { .ids = ib_cm_comm_ids(conn) };
	u8 *copy = NULL;

	if (!ib_cm_can_transition(conn, input) || ib_cm_copy_private(&ack, private_data, len))
		return -EINVAL;
	if (private_data && len) {
		copy = kmemdup(ack.private_data, sizeof(ack.private_data), GFP_KERNEL);
		if (!copy)
			return -ENOMEM;
	}
	kfree(conn->last_ack_data);
	conn->last_ack_data = copy;
	conn->last_ack = attribute;
	return ib_cm_send_final(conn, input, attribute, &ack);
}

/* Responds to a repeated REP or DREQ. Without a connection there is no private data. */
void ib_cm_repeat_ack(const struct cm_conn *conn, const struct cm_incoming *in,
		      enum cm_attribute attribute)
{
	struct cm_ack ack = { .ids = { in->message.ids.remote, in->message.ids.local } };

	ib_cm_count_duplicate(in);
	if (conn && conn->last_ack == attribute && conn->last_ack_data)
		memcpy(ack.private_data, conn->last_ack_data, sizeof(ack.private_data));
	ib_cm_send_once(&in->peer, attribute, &ack);
}

/* Responds to a repeated REQ or REP that the consumer has yet to answer. */
void ib_cm_send_mra(const struct cm_conn *conn, enum cm_message_type type)
{
	struct cm_mra mra = {
		.ids = ib_cm_comm_ids(conn),
		.message_type = FIELD_PREP(CM_MESSAGE_TYPE, type),
		.service_timeout = FIELD_PREP(CM_TIME_CODE, CM_MRA_SERVICE_TIMEOUT),
	};

	if (conn->sends_mra)
		ib_cm_send_once(&conn->peer, CM_MRA, &mra);
}

/* A REQ, a SIDR_REQ and a DREQ each start a transaction, and need a TID of this agent's. */
void ib_cm_start_transaction(struct cm_conn *conn)
{
	conn->peer.tid = cpu_to_be64((u64)conn->peer.port->agent->hi_tid << 32 |
				     (conn->local_id + conn->state));
}

/* Gives a new ID the port, the partition and the peer of a path. */
int ib_cm_address_peer(struct cm_conn *conn, struct sa_path_rec *path)
{
	struct ib_device *device = conn->id.device;
	struct cm_peer *peer = &conn->peer;
	u32 port = 1;

	while (ib_init_ah_attr_from_path(device, port, path, &peer->address, NULL))
		if (!rdma_is_port_valid(device, ++port))
			return -ENOENT;
	if (!ib_lid_is_unicast(peer->address.ib.dlid))
		return -EINVAL;
	if (ib_find_cached_pkey(device, port, be16_to_cpu(path->pkey), &peer->pkey_index))
		return -ENOENT;

	peer->port = &conn->cm->ports[port - 1];
	peer->qpn = 1;
	peer->partition = be16_to_cpu(path->pkey) & IB_PKEY_PARTITION;
	ib_cm_assign_local_id(conn);
	ib_cm_start_transaction(conn);
	return 0;
}
