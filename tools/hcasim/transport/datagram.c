// SPDX-License-Identifier: GPL-2.0
/* Unreliable datagrams: UD QPs, and QP0 and QP1, whose senders build their own headers. */
#include "core/hca.h"
#include "wire/packet.h"

#include "datagram.h"
#include "link.h"
#include "ops.h"
#include "port.h"
#include "qp.h"
#include "receive_queue.h"
#include "send_queue.h"
#include "sg_list.h"

/* A work request's Q_Key with this bit is replaced by the QP's own. */
#define CONTROLLED_QKEY BIT(31)

static enum wc_status send_ud(struct qp *qp, const struct send_wqe *wqe, enum wr_opcode opcode)
{
	struct address_vector av;
	u8 payload[MAX_MTU];
	struct packet packet = {
		.opcode = opcode == WR_SEND_WITH_IMM ? UD_SEND_IMM : UD_SEND,
		.solicited = wqe->solicited,
		.pkey = qp_pkey(qp),
		.dest_qp = wqe->dest_qp,
		.psn = qp->requester.send_psn,
		.qkey = wqe->qkey & CONTROLLED_QKEY ? qp->attr.qkey : wqe->qkey,
		.source_qp = qp->qpn,
		.immediate = wqe->immediate,
		.payload = payload,
		.length = wqe->list.length,
	};
	enum wc_status status;

	if (wqe->list.length > qp->attr.path_mtu)
		return WC_LOC_LEN_ERR;
	status = qp->hca->ops->fetch_av(qp, &av);
	if (!status)
		status = wqe_gather(qp->hca, &wqe->list, 0, payload, packet.length);
	if (status)
		return status;

	qp->requester.send_psn = psn_add(packet.psn, 1);
	link_address(qp->attr.port, &av, &packet);
	link_send(qp->attr.port, &packet);
	return WC_SUCCESS;
}

static const char *mlx_problem(const struct send_wqe *wqe, const u8 *frame, size_t length)
{
	struct packet packet;

	if (!packet_parse(&packet, frame, length))
		return "the headers disagree with the length, which must include the ICRC";
	if (packet.dlid != wqe->dlid)
		return "the WQE and the header have different DLIDs";
	if ((packet.vl == MANAGEMENT_VL) != wqe->vl15)
		return "the WQE and the header disagree on VL15";
	return NULL;
}

static enum wc_status send_mlx(struct qp *qp, const struct send_wqe *wqe)
{
	size_t length = wqe->list.length + VCRC_SIZE;
	u8 frame[HCASIM_MAX_FRAME] = {};
	enum wc_status status;
	const char *problem;

	if (length > sizeof(frame))
		return WC_LOC_LEN_ERR;
	status = wqe_gather(qp->hca, &wqe->list, 0, frame, wqe->list.length);
	if (status)
		return status;
	problem = mlx_problem(wqe, frame, length);
	if (problem) {
		violation(qp->hca, "MLX send on QP %#x: %s", qp->qpn, problem);
		return WC_LOC_QP_OP_ERR;
	}

	if (!wqe->keep_slid)
		put(frame, LRH_SLID, port_lid(qp->attr.port, get(frame, LRH_SLID)));
	link_send_frame(qp->attr.port, frame, length);
	return WC_SUCCESS;
}

static enum wc_status datagram_send_next(struct qp *qp)
{
	const struct send_slot *slot = sq_slot(qp, qp->sq.completed);
	const struct send_wqe *wqe = sq_load(qp, qp->sq.completed);

	if (!wqe || slot->opcode == WR_NOP)
		return slot->status;
	if (qp->attr.service == SERVICE_MLX)
		return send_mlx(qp, wqe);
	return send_ud(qp, wqe, slot->opcode);
}

enum step datagram_step(struct qp *qp)
{
	enum wc_status status;

	if (qp->state != QP_RTS || qp->sq.completed == qp->sq.posted)
		return STEP_IDLE;
	if (port_is_busy(qp->attr.port))
		return STEP_BLOCKED;

	status = datagram_send_next(qp);
	if (status)
		qp->state = QP_SQ_ERROR;
	sq_complete(qp, status);
	return STEP_DONE;
}

/* The index of the P_Key that admits the packet, or -1.  QP1 takes any key of its port. */
static int matching_pkey(const struct qp *qp, const struct packet *packet)
{
	if (packet->dest_qp != 1)
		return pkeys_match(packet->pkey, qp_pkey(qp)) ? (int)qp->attr.pkey_index : -1;

	for (int index = 0; index < PORT_PKEYS; index++)
		if (pkeys_match(packet->pkey, port_pkey(qp->attr.port, index)))
			return index;
	return -1;
}

static bool datagram_check_keys(struct qp *qp, const struct packet *packet,
				struct completion *completion)
{
	int pkey_index;

	if (!packet->dest_qp)
		return true;

	pkey_index = matching_pkey(qp, packet);
	if (pkey_index < 0) {
		port_count_violation(qp->attr.port, PORTINFO_PKEY_VIOLATIONS);
		return false;
	}
	if (packet->qkey != qp->attr.qkey) {
		port_count_violation(qp->attr.port, PORTINFO_QKEY_VIOLATIONS);
		return false;
	}
	completion->is_gsi = packet->dest_qp == 1;
	completion->pkey_index = pkey_index;
	return true;
}

void datagram_receive(struct qp *qp, const struct packet *packet)
{
	const struct receive_wqe *wqe = &qp->rq.wqe;
	struct completion completion = {
		.bth_opcode = packet->opcode,
		.solicited = packet->solicited,
		.has_grh = packet->has_grh,
		.sl = packet->sl,
		.path_bits = packet->dlid & port_path_mask(qp->attr.port),
		.slid = packet->slid,
		.source_qp = packet->source_qp,
		.immediate = packet->immediate,
		.length = GRH_SIZE + packet->length,
	};

	if (!datagram_check_keys(qp, packet, &completion))
		return;
	if (!rq_take(qp)) {
		qp->attr.port->counters[VL15_DROPPED] += !packet->dest_qp;
		return;
	}

	completion.status = wqe_scatter(qp->hca, &wqe->list, GRH_SIZE, packet->payload,
					packet->length);
	if (!completion.status && packet->has_grh)
		completion.status = wqe_scatter(qp->hca, &wqe->list, 0, packet->grh, GRH_SIZE);
	rq_complete(qp, completion);

	/* A datagram that is too long is the sender's fault, and must not stop the QP. */
	if (completion.status && completion.status != WC_LOC_LEN_ERR)
		qp_enter_error(qp);
}
