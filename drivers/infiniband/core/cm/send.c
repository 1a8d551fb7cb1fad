// SPDX-License-Identifier: GPL-2.0
/* Sending messages. The MAD layer retries a REP or a DREQ until a change of state cancels it. */

#include <linux/bitfield.h>
#include <linux/slab.h>

#include "send.h"
#include "state.h"

void ib_cm_free_send(struct cm_send *send)
{
	if (!IS_ERR_OR_NULL(send->buf->ah))
		rdma_destroy_ah(send->buf->ah, RDMA_DESTROY_AH_SLEEPABLE);
	ib_free_send_mad(send->buf);
	kfree(send);
}

static struct cm_send *ib_cm_alloc_send(const struct cm_peer *peer, enum cm_attribute attribute,
					const void *message)
{
	struct cm_send *send __free(kfree) = kzalloc(sizeof(*send), GFP_KERNEL);
	struct ib_mad_agent *agent = peer->port->agent;
	struct rdma_ah_attr address = peer->address;
	struct ib_mad *mad;

	if (!send)
		return ERR_PTR(-ENOMEM);
	send->buf = ib_create_send_mad(agent, peer->qpn, peer->pkey_index, 0, IB_MGMT_MAD_HDR,
				       IB_MGMT_MAD_DATA, GFP_KERNEL, IB_MGMT_BASE_VERSION);
	if (IS_ERR(send->buf))
		return ERR_CAST(send->buf);

	mad = send->buf->mad;
	mad->mad_hdr = (struct ib_mad_hdr){
		.base_version = IB_MGMT_BASE_VERSION,
		.mgmt_class = IB_MGMT_CLASS_CM,
		.class_version = CM_CLASS_VERSION,
		.method = IB_MGMT_METHOD_SEND,
		.tid = peer->tid,
		.attr_id = cpu_to_be16(attribute),
	};
	memcpy(mad->data, message, sizeof(mad->data));

	send->cm = peer->port->cm;
	send->buf->context[0] = send;
	send->buf->ah = rdma_create_ah(agent->qp->pd, &address, RDMA_CREATE_AH_SLEEPABLE);
	return_ptr(send);
}

static int ib_cm_post_send(struct cm_send *send)
{
	int err = PTR_ERR_OR_ZERO(send->buf->ah) ?: ib_post_send_mad(send->buf, NULL);

	if (err)
		ib_cm_free_send(send);
	return err;
}

static int ib_cm_send_once(const struct cm_peer *peer, enum cm_attribute attribute,
			   const void *message)
{
	struct cm_send *send = ib_cm_alloc_send(peer, attribute, message);

	return IS_ERR(send) ? PTR_ERR(send) : ib_cm_post_send(send);
}

/* Sends a REJ or a DREP. The state changes even if the send fails. */
static int ib_cm_send_final(struct cm_conn *conn, enum cm_input input, enum cm_attribute attribute,
			    const void *message)
{
	if (!ib_cm_transition(conn, input))
		return -EINVAL;
	return ib_cm_send_once(&conn->peer, attribute, message);
}

/* The timeout and retries are the REQ's Local CM Response Timeout and Max CM Retries. */
static int ib_cm_send_with_retries(struct cm_conn *conn, enum cm_input input,
				   const struct cm_peer *peer, enum cm_attribute attribute,
				   const void *message)
{
	struct cm_send *send;
	int err;

	if (!ib_cm_can_transition(conn, input))
		return -EINVAL;
	send = ib_cm_alloc_send(peer, attribute, message);
	if (IS_ERR(send))
		return PTR_ERR(send);

	send->local_id = conn->local_id;
	send->buf->timeout_ms = conn->req.response_timeout_ms;
	send->buf->retries = conn->req.max_cm_retries;
	err = ib_cm_post_send(send);
	if (err)
		return err;

	/* The send cannot be freed yet: ib_cm_send_done_work() needs the mutex for that. */
	ib_cm_transition(conn, input);
	conn->pending_mad = send->buf;
	return 0;
}

static struct cm_comm_ids ib_cm_comm_ids(const struct cm_conn *conn)
{
	return (struct cm_comm_ids){ cpu_to_be32(conn->local_id), conn->remote_id };
}

static int ib_cm_copy_field(u8 *to, size_t room, const void *from, size_t len)
{
	if (!from)
		return 0;
	if (len > room)
		return -EINVAL;
	memcpy(to, from, len);
	return 0;
}

/* Rejects a REQ for which no connection was created. */
void ib_cm_send_rej_no_conn(const struct cm_peer *peer, __be32 remote_id,
			    enum ib_cm_rej_reason reason)
{
	ib_cm_send_once(peer, CM_REJ,
			&(struct cm_rej){ .ids.remote = remote_id, .reason = cpu_to_be16(reason) });
}

/* Responds to a DREQ that matches no live connection. */
void ib_cm_send_drep_no_conn(const struct cm_peer *peer, const struct cm_comm_ids *dreq)
{
	ib_cm_send_once(peer, CM_DREP, &(struct cm_drep){ .ids = { dreq->remote, dreq->local } });
}

static int ib_cm_send_rej_locked(struct cm_conn *conn, struct cm_rej *rej)
{
	u8 type = conn->state == IB_CM_REQ_RCVD ? CM_MESSAGE_REQ : CM_MESSAGE_OTHER;

	rej->ids = ib_cm_comm_ids(conn);
	rej->message_type = FIELD_PREP(CM_MESSAGE_TYPE, type);
	return ib_cm_send_final(conn, CM_SEND_REJ, CM_REJ, rej);
}

static int ib_cm_send_drep_locked(struct cm_conn *conn, const void *private_data, u8 len)
{
	struct cm_drep drep = { .ids = ib_cm_comm_ids(conn) };

	return ib_cm_copy_field(drep.private_data, sizeof(drep.private_data), private_data, len) ?:
	       ib_cm_send_final(conn, CM_SEND_DREP, CM_DREP, &drep);
}

static struct cm_dreq ib_cm_format_dreq(const struct cm_conn *conn)
{
	return (struct cm_dreq){
		.ids = ib_cm_comm_ids(conn),
		.remote_qpn = be32_encode_bits(conn->req.qpn, CM_QPN),
	};
}

/* A DREQ starts a new transaction, so it needs a TID of this agent's. */
static struct cm_peer ib_cm_peer_for_dreq(const struct cm_conn *conn)
{
	struct cm_peer peer = conn->peer;

	peer.tid = cpu_to_be64((u64)peer.port->agent->hi_tid << 32 | conn->local_id);
	return peer;
}

int ib_cm_send_dreq_locked(struct cm_conn *conn, const void *private_data, u8 len)
{
	struct cm_dreq dreq = ib_cm_format_dreq(conn);
	struct cm_peer peer;

	if (!ib_cm_can_transition(conn, CM_SEND_DREQ))
		return -EINVAL;
	peer = ib_cm_peer_for_dreq(conn);
	return ib_cm_copy_field(dreq.private_data, sizeof(dreq.private_data), private_data, len) ?:
	       ib_cm_send_with_retries(conn, CM_SEND_DREQ, &peer, CM_DREQ, &dreq);
}

/* Sends the REJ, DREQ or DREP that the state calls for, once, before the connection is freed. */
void ib_cm_send_on_destroy(struct cm_conn *conn)
{
	if (ib_cm_can_transition(conn, CM_SEND_REJ)) {
		struct cm_rej rej = { .reason = cpu_to_be16(IB_CM_REJ_CONSUMER_DEFINED) };

		ib_cm_send_rej_locked(conn, &rej);
	} else if (ib_cm_can_transition(conn, CM_SEND_DREQ)) {
		struct cm_peer peer = ib_cm_peer_for_dreq(conn);
		struct cm_dreq dreq = ib_cm_format_dreq(conn);

		ib_cm_send_once(&peer, CM_DREQ, &dreq);
	} else {
		ib_cm_send_drep_locked(conn, NULL, 0);
	}
}

/**
 * ib_send_cm_rep() - accept a REQ with a REP
 * @id: its connection
 * @param: the local QP, which is ready to receive, and what to tell the peer
 *
 * IB_CM_RTU_RECEIVED, IB_CM_USER_ESTABLISHED, IB_CM_REJ_RECEIVED, IB_CM_DREQ_RECEIVED
 * or IB_CM_REP_ERROR follows.
 *
 * Return: 0, or an error, which is -EINVAL if the REQ has had its REP or a REJ.
 */
int ib_send_cm_rep(struct ib_cm_id *id, struct ib_cm_rep_param *param)
{
	struct cm_conn *conn = to_cm_conn(id);
	struct cm_rep rep = {
		.ids = ib_cm_comm_ids(conn),
		.qpn = be32_encode_bits(param->qp_num, CM_QPN),
		.psn = be32_encode_bits(param->starting_psn, CM_PSN),
		.responder_resources = param->responder_resources,
		.initiator_depth = param->initiator_depth,
		.ack_delay = FIELD_PREP(CM_TIME_CODE, id->device->attrs.local_ca_ack_delay) |
			     CM_REP_FAILOVER_UNSUPPORTED |
			     (param->flow_control ? CM_REP_FLOW_CONTROL : 0),
		.rnr_retry = FIELD_PREP(CM_REP_RNR_RETRY, param->rnr_retry_count) |
			     (param->srq ? CM_REP_SRQ : 0),
		.ca_guid = id->device->node_guid,
	};
	int err;

	guard(mutex)(&conn->cm->mutex);
	err = ib_cm_copy_field(rep.private_data, sizeof(rep.private_data), param->private_data,
			       param->private_data_len) ?:
	      ib_cm_send_with_retries(conn, CM_SEND_REP, &conn->peer, CM_REP, &rep);
	if (err)
		return err;

	conn->local_qpn = param->qp_num;
	conn->local_psn = param->starting_psn;
	conn->responder_resources = rep.responder_resources;
	conn->initiator_depth = rep.initiator_depth;
	return 0;
}
EXPORT_SYMBOL_GPL(ib_send_cm_rep);

/**
 * ib_send_cm_rej() - reject a connection that is not established yet
 * @id: the connection
 * @reason: why
 * @ari: additional reject information, or NULL
 * @ari_length: its size
 * @private_data: for the peer's consumer, or NULL
 * @private_data_len: its size
 *
 * Return: 0 or an error.
 */
int ib_send_cm_rej(struct ib_cm_id *id, enum ib_cm_rej_reason reason, void *ari, u8 ari_length,
		   const void *private_data, u8 private_data_len)
{
	struct cm_rej rej = {
		.reason = cpu_to_be16(reason),
		.ari_length = FIELD_PREP(CM_REJ_ARI_LENGTH, ari ? ari_length : 0),
	};

	guard(mutex)(&to_cm_conn(id)->cm->mutex);
	return ib_cm_copy_field(rej.ari, sizeof(rej.ari), ari, ari_length) ?:
	       ib_cm_copy_field(rej.private_data, sizeof(rej.private_data), private_data,
				private_data_len) ?:
	       ib_cm_send_rej_locked(to_cm_conn(id), &rej);
}
EXPORT_SYMBOL_GPL(ib_send_cm_rej);

/**
 * ib_send_cm_dreq() - send a DREQ, to begin disconnecting
 * @id: the connection
 * @private_data: for the peer's consumer, or NULL
 * @private_data_len: its size
 *
 * IB_CM_DREP_RECEIVED, IB_CM_DREQ_RECEIVED, IB_CM_REJ_RECEIVED or IB_CM_DREQ_ERROR follows.
 *
 * Return: 0, or an error, which is -EINVAL unless the connection is established.
 */
int ib_send_cm_dreq(struct ib_cm_id *id, const void *private_data, u8 private_data_len)
{
	guard(mutex)(&to_cm_conn(id)->cm->mutex);
	return ib_cm_send_dreq_locked(to_cm_conn(id), private_data, private_data_len);
}
EXPORT_SYMBOL_GPL(ib_send_cm_dreq);

/**
 * ib_send_cm_drep() - respond to the peer's DREQ with a DREP
 * @id: the connection
 * @private_data: for the peer's consumer, or NULL
 * @private_data_len: its size
 *
 * Return: 0, or an error, which is -EINVAL unless a DREQ has been received.
 */
int ib_send_cm_drep(struct ib_cm_id *id, const void *private_data, u8 private_data_len)
{
	guard(mutex)(&to_cm_conn(id)->cm->mutex);
	return ib_cm_send_drep_locked(to_cm_conn(id), private_data, private_data_len);
}
EXPORT_SYMBOL_GPL(ib_send_cm_drep);
