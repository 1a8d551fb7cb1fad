// SPDX-License-Identifier: GPL-2.0
/* Ending a connection: REJ, DREQ and DREP */

#include <linux/bitfield.h>

#include "close.h"
#include "send.h"
#include "state.h"
#include "table.h"

static int ib_cm_send_rej_locked(struct cm_conn *conn, struct cm_rej *rej)
{
	enum cm_message_type type = CM_MESSAGE_OTHER;

	if (conn->state == IB_CM_REQ_RCVD)
		type = CM_MESSAGE_REQ;
	else if (conn->state == IB_CM_REP_RCVD)
		type = CM_MESSAGE_REP;
	rej->ids = ib_cm_comm_ids(conn);
	rej->message_type = FIELD_PREP(CM_MESSAGE_TYPE, type);
	return ib_cm_send_final(conn, CM_SEND_REJ, CM_REJ, rej);
}

static struct cm_dreq ib_cm_format_dreq(const struct cm_conn *conn)
{
	return (struct cm_dreq){
		.ids = ib_cm_comm_ids(conn),
		.remote_qpn = be32_encode_bits(conn->qp.remote_qpn, CM_QPN),
	};
}

static int ib_cm_send_dreq_locked(struct cm_conn *conn, const void *private_data, u8 len)
{
	struct cm_dreq dreq = ib_cm_format_dreq(conn);

	if (!ib_cm_can_transition(conn, CM_SEND_DREQ) ||
	    ib_cm_copy_private(&dreq, private_data, len))
		return -EINVAL;
	ib_cm_start_transaction(conn);
	return ib_cm_send_with_retries(conn, CM_SEND_DREQ, CM_DREQ, &dreq);
}

/*
 * For a connection whose remote QPN has turned up in another. It is unhashed at once, so
 * that the peer's next attempt succeeds even if the DREQ is lost.
 */
void ib_cm_close_stale(struct cm_conn *stale)
{
	ib_cm_unhash_remote(stale);
	ib_cm_send_dreq_locked(stale, NULL, 0);
}

/* Before the REP the peer's ID is unknown, so the REJ names this adapter instead. */
static void ib_cm_withdraw_req(struct cm_conn *conn)
{
	struct cm_rej rej = {
		.reason = cpu_to_be16(IB_CM_REJ_TIMEOUT),
		.ari_length = FIELD_PREP(CM_REJ_ARI_LENGTH, sizeof(__be64)),
	};

	memcpy(rej.ari, &conn->id.device->node_guid, sizeof(__be64));
	ib_cm_send_rej_locked(conn, &rej);
}

/* Sends the message that the state calls for, once, before the ID is freed. */
void ib_cm_send_on_destroy(struct cm_conn *conn)
{
	if (ib_cm_can_transition(conn, CM_RECV_REP)) {
		ib_cm_withdraw_req(conn);
	} else if (ib_cm_can_transition(conn, CM_SEND_REJ)) {
		struct cm_rej rej = { .reason = cpu_to_be16(IB_CM_REJ_CONSUMER_DEFINED) };

		ib_cm_send_rej_locked(conn, &rej);
	} else if (ib_cm_can_transition(conn, CM_SEND_DREQ)) {
		struct cm_dreq dreq = ib_cm_format_dreq(conn);

		ib_cm_start_transaction(conn);
		ib_cm_send_once(&conn->peer, CM_DREQ, &dreq);
	} else if (ib_cm_can_transition(conn, CM_SEND_SIDR_REP)) {
		struct cm_sidr_rep rep = {
			.request_id = conn->remote_id,
			.status = IB_SIDR_REJECT,
			.service_id = conn->id.service_id,
		};

		ib_cm_send_final(conn, CM_SEND_SIDR_REP, CM_SIDR_REP, &rep);
	} else if (ib_cm_can_transition(conn, CM_SEND_DREP)) {
		ib_cm_send_ack(conn, CM_SEND_DREP, CM_DREP, NULL, 0);
	}
}

bool ib_cm_recv_rej(struct cm_incoming *in)
{
	const struct cm_message *message = &in->message;
	struct cm_conn *conn = ib_cm_find_addressee(in);

	if (!conn && message->rej.has_ca_guid)
		conn = ib_cm_find_by_remote_id(&in->peer, message->rej.ca_guid, message->ids.local);
	return ib_cm_report(conn, CM_RECV_REJ, &in->event, IB_CM_REJ_RECEIVED);
}

bool ib_cm_recv_dreq(struct cm_incoming *in)
{
	struct cm_conn *conn = ib_cm_find_addressee(in);

	/* The connection has ended already: the DREP was lost, or this node has restarted. */
	if (!conn || conn->state == IB_CM_TIMEWAIT || conn->state == IB_CM_IDLE) {
		ib_cm_repeat_ack(conn, in, CM_DREP);
		return false;
	}
	if (in->message.dreq.qpn != conn->qp.local_qpn ||
	    !ib_cm_report(conn, CM_RECV_DREQ, &in->event, IB_CM_DREQ_RECEIVED))
		return false;
	conn->peer.tid = in->peer.tid;
	return true;
}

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
	       ib_cm_copy_private(&rej, private_data, private_data_len) ?:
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
	return ib_cm_send_ack(to_cm_conn(id), CM_SEND_DREP, CM_DREP, private_data,
			      private_data_len);
}
EXPORT_SYMBOL_GPL(ib_send_cm_drep);
