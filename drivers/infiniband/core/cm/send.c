// SPDX-License-Identifier: GPL-2.0
/* Messages to peers. The MAD layer repeats a REP or a DREQ until a change of state cancels it. */

#include <linux/bitfield.h>
#include <linux/slab.h>

#include "send.h"
#include "state.h"

void free_send(struct cm_send *send)
{
	if (!IS_ERR_OR_NULL(send->buf->ah))
		rdma_destroy_ah(send->buf->ah, RDMA_DESTROY_AH_SLEEPABLE);
	ib_free_send_mad(send->buf);
	kfree(send);
}

static struct cm_send *build(const struct cm_peer *peer, enum cm_attribute attribute,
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

static int post(struct cm_send *send)
{
	int err = PTR_ERR_OR_ZERO(send->buf->ah) ?: ib_post_send_mad(send->buf, NULL);

	if (err)
		free_send(send);
	return err;
}

static int send_once(const struct cm_peer *peer, enum cm_attribute attribute, const void *message)
{
	struct cm_send *send = build(peer, attribute, message);

	return IS_ERR(send) ? PTR_ERR(send) : post(send);
}

/* For a message that ends the connection, whether or not it gets out */
static int send_last(struct cm_conn *conn, enum cm_input input, enum cm_attribute attribute,
		     const void *message)
{
	return cm_advance(conn, input) ? send_once(&conn->peer, attribute, message) : -EINVAL;
}

/* The request says how long its sender takes to answer, and how often to ask. */
static int send_repeating(struct cm_conn *conn, enum cm_input input, const struct cm_peer *peer,
			  enum cm_attribute attribute, const void *message)
{
	struct cm_send *send;
	int err;

	if (!cm_allows(conn, input))
		return -EINVAL;
	send = build(peer, attribute, message);
	if (IS_ERR(send))
		return PTR_ERR(send);

	send->local_id = conn->local_id;
	send->buf->timeout_ms = conn->req.answer_ms;
	send->buf->retries = conn->req.cm_retries;
	err = post(send);
	if (err)
		return err;

	/* cm_sent_work() needs the mutex before it frees the message. */
	cm_advance(conn, input);
	conn->repeating = send->buf;
	return 0;
}

static struct cm_ids ids_of(const struct cm_conn *conn)
{
	return (struct cm_ids){ cpu_to_be32(conn->local_id), conn->remote_id };
}

static int copy_in(u8 *to, size_t room, const void *from, size_t len)
{
	if (!from)
		return 0;
	if (len > room)
		return -EINVAL;
	memcpy(to, from, len);
	return 0;
}

/* Rejects a request that has no connection. */
void cm_refuse(const struct cm_peer *peer, __be32 remote_id, enum ib_cm_rej_reason reason)
{
	send_once(peer, CM_REJ,
		  &(struct cm_rej){ .ids.remote = remote_id, .reason = cpu_to_be16(reason) });
}

/* Answers a DREQ that has no connection. */
void cm_confirm_dreq(const struct cm_peer *peer, const struct cm_ids *dreq)
{
	send_once(peer, CM_DREP, &(struct cm_drep){ .ids = { dreq->remote, dreq->local } });
}

static int reject(struct cm_conn *conn, struct cm_rej *rej)
{
	rej->ids = ids_of(conn);
	rej->subject = FIELD_PREP(CM_SUBJECT,
				  conn->state == CM_REQ_RECEIVED ? CM_ABOUT_REQ : CM_ABOUT_OTHER);
	return send_last(conn, CM_SEND_REJ, CM_REJ, rej);
}

static int confirm(struct cm_conn *conn, const void *private_data, u8 len)
{
	struct cm_drep drep = { .ids = ids_of(conn) };

	return copy_in(drep.private_data, sizeof(drep.private_data), private_data, len) ?:
	       send_last(conn, CM_SEND_DREP, CM_DREP, &drep);
}

static struct cm_dreq dreq_of(const struct cm_conn *conn)
{
	return (struct cm_dreq){
		.ids = ids_of(conn),
		.remote_qpn = be32_encode_bits(conn->req.qpn, CM_QPN),
	};
}

/* A DREQ starts a transaction of our own. */
static struct cm_peer peer_for_dreq(const struct cm_conn *conn)
{
	struct cm_peer peer = conn->peer;

	peer.tid = cpu_to_be64((u64)peer.port->agent->hi_tid << 32 | conn->local_id);
	return peer;
}

int cm_disconnect(struct cm_conn *conn, const void *private_data, u8 len)
{
	struct cm_dreq dreq = dreq_of(conn);
	struct cm_peer peer;

	if (!cm_allows(conn, CM_SEND_DREQ))
		return -EINVAL;
	peer = peer_for_dreq(conn);
	return copy_in(dreq.private_data, sizeof(dreq.private_data), private_data, len) ?:
	       send_repeating(conn, CM_SEND_DREQ, &peer, CM_DREQ, &dreq);
}

/* Sends what the peer is owed by a connection that is about to be freed. */
void cm_take_leave(struct cm_conn *conn)
{
	if (cm_allows(conn, CM_SEND_REJ)) {
		reject(conn, &(struct cm_rej){ .reason = cpu_to_be16(IB_CM_REJ_CONSUMER_DEFINED) });
	} else if (cm_allows(conn, CM_SEND_DREQ)) {
		struct cm_peer peer = peer_for_dreq(conn);
		struct cm_dreq dreq = dreq_of(conn);

		send_once(&peer, CM_DREQ, &dreq);
	} else {
		confirm(conn, NULL, 0);
	}
}

/**
 * ib_send_cm_rep() - accept a request
 * @id: its connection
 * @param: the local QP, which is ready to receive, and what to tell the peer
 *
 * IB_CM_RTU_RECEIVED, IB_CM_USER_ESTABLISHED, IB_CM_REJ_RECEIVED, IB_CM_DREQ_RECEIVED
 * or IB_CM_REP_ERROR follows.
 *
 * Return: 0, or an error, which is -EINVAL if the request has been answered or withdrawn.
 */
int ib_send_cm_rep(struct ib_cm_id *id, struct ib_cm_rep_param *param)
{
	struct cm_conn *conn = to_cm_conn(id);
	struct cm_rep rep = {
		.ids = ids_of(conn),
		.qpn = be32_encode_bits(param->qp_num, CM_QPN),
		.psn = be32_encode_bits(param->starting_psn, CM_PSN),
		.reads_served = param->responder_resources,
		.reads_issued = param->initiator_depth,
		.ack_delay = FIELD_PREP(CM_TIME_CODE, id->device->attrs.local_ca_ack_delay) |
			     CM_REP_NO_FAILOVER | (param->flow_control ? CM_REP_FLOW_CONTROL : 0),
		.rnr_retry = FIELD_PREP(CM_REP_RNR_RETRY, param->rnr_retry_count) |
			     (param->srq ? CM_REP_SRQ : 0),
		.ca_guid = id->device->node_guid,
	};
	int err;

	guard(mutex)(&conn->cm->mutex);
	err = copy_in(rep.private_data, sizeof(rep.private_data), param->private_data,
		      param->private_data_len) ?:
	      send_repeating(conn, CM_SEND_REP, &conn->peer, CM_REP, &rep);
	if (err)
		return err;

	conn->local_qpn = param->qp_num;
	conn->local_psn = param->starting_psn;
	conn->reads_served = rep.reads_served;
	conn->reads_issued = rep.reads_issued;
	return 0;
}
EXPORT_SYMBOL_GPL(ib_send_cm_rep);

/**
 * ib_send_cm_rej() - refuse a connection that is not established yet
 * @id: the connection
 * @reason: why
 * @ari: what goes with that reason, or NULL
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
		.info_length = FIELD_PREP(CM_REJ_INFO_LENGTH, ari ? ari_length : 0),
	};

	guard(mutex)(&to_cm_conn(id)->cm->mutex);
	return copy_in(rej.info, sizeof(rej.info), ari, ari_length) ?:
	       copy_in(rej.private_data, sizeof(rej.private_data), private_data,
		       private_data_len) ?:
	       reject(to_cm_conn(id), &rej);
}
EXPORT_SYMBOL_GPL(ib_send_cm_rej);

/**
 * ib_send_cm_dreq() - begin to disconnect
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
	return cm_disconnect(to_cm_conn(id), private_data, private_data_len);
}
EXPORT_SYMBOL_GPL(ib_send_cm_dreq);

/**
 * ib_send_cm_drep() - agree to disconnect
 * @id: the connection
 * @private_data: for the peer's consumer, or NULL
 * @private_data_len: its size
 *
 * Return: 0, or an error, which is -EINVAL unless the peer has asked.
 */
int ib_send_cm_drep(struct ib_cm_id *id, const void *private_data, u8 private_data_len)
{
	guard(mutex)(&to_cm_conn(id)->cm->mutex);
	return confirm(to_cm_conn(id), private_data, private_data_len);
}
EXPORT_SYMBOL_GPL(ib_send_cm_drep);
