// SPDX-License-Identifier: GPL-2.0
/* Unreliable datagrams: UD QPs, and QP0 and QP1, whose senders build their own headers. */
#include <string.h>

#include "queue.h"

enum {
	VECTOR_PORT		= FIELD(0x00, 25, 24),
	VECTOR_PD		= FIELD(0x00, 23, 0),
	VECTOR_SIZE		= 32,

	UD_VECTOR		= 0x10,
	UD_VECTOR_LKEY		= WORD(0x14),
	UD_VECTOR_ADDRESS	= 0x18,
	UD_DEST_QP		= FIELD(0x30, 23, 0),
	UD_QKEY			= WORD(0x34),
	UD_USE_OWN_QKEY		= FLAG(0x34, 31),

	MLX_VL15		= FLAG(0x08, 17),
	MLX_KEEP_SLID		= FLAG(0x08, 16),
	MLX_DLID		= FIELD(0x0c, 31, 16),

	PKEY_INDEX_SHIFT	= 16,
};

/* Tavor mode's WQE only points to its address vector. */
static bool fetch_vector(struct qp *qp, const struct wqe *wqe, u8 *vector)
{
	struct span span = {
		.pd = qp_get(qp, QPC_PD),
		.key = get(wqe->raw, UD_VECTOR_LKEY),
		.address = get64(wqe->raw, UD_VECTOR_ADDRESS),
		.length = VECTOR_SIZE,
	};

	if (!is_tavor(qp->hca))
		return memcpy(vector, wqe->raw + UD_VECTOR, VECTOR_SIZE);
	return !(span.address % VECTOR_SIZE) && region_read(qp->hca, span, LOCAL_READ, vector);
}

static enum syndrome send_ud(struct qp *qp, const struct wqe *wqe, u8 opcode)
{
	u8 payload[MAX_MTU], vector[VECTOR_SIZE];
	struct packet packet = {
		.opcode = opcode == WQE_SEND_IMM ? UD_SEND_IMM : UD_SEND,
		.solicited = get(wqe->raw, WQE_SOLICITED),
		.pkey = qp_pkey(qp),
		.dest_qp = get(wqe->raw, UD_DEST_QP),
		.psn = qp->requester.send_psn,
		.qkey = get(wqe->raw, UD_USE_OWN_QKEY) ? qp_get(qp, QPC_QKEY) :
							 get(wqe->raw, UD_QKEY),
		.source_qp = qp->object.number,
		.immediate = get(wqe->raw, WQE_IMMEDIATE),
		.payload = payload,
		.length = wqe->length,
	};
	enum syndrome syndrome;

	if (wqe->length > qp_mtu(qp))
		return SYNDROME_LOCAL_LENGTH;
	if (!fetch_vector(qp, wqe, vector))
		return SYNDROME_LOCAL_PROTECTION;
	if (get(vector, VECTOR_PD) != qp_get(qp, QPC_PD) ||
	    (qp->hca->state.open.check_av_port && get(vector, VECTOR_PORT) != qp_get(qp, QPC_PORT)))
		return SYNDROME_LOCAL_OPERATION;
	syndrome = wqe_gather(qp->hca, wqe, 0, payload, packet.length);
	if (syndrome)
		return syndrome;

	qp->requester.send_psn = psn_add(packet.psn, 1);
	link_address(qp_port(qp), vector, &packet);
	link_send(qp_port(qp), &packet);
	return SYNDROME_NONE;
}

static const char *mlx_problem(const struct wqe *wqe, const u8 *frame, size_t length)
{
	struct packet packet;

	if (!packet_parse(&packet, frame, length))
		return "the headers disagree with the length, which must include the ICRC";
	if (packet.dlid != get(wqe->raw, MLX_DLID))
		return "the WQE and the header have different DLIDs";
	if ((packet.vl == MANAGEMENT_VL) != get(wqe->raw, MLX_VL15))
		return "the WQE and the header disagree on VL15";
	return NULL;
}

static enum syndrome send_mlx(struct qp *qp, const struct wqe *wqe)
{
	size_t length = wqe->length + VCRC_SIZE;
	u8 frame[HCASIM_MAX_FRAME] = {};
	enum syndrome syndrome;
	const char *problem;

	if (length > sizeof(frame))
		return SYNDROME_LOCAL_LENGTH;
	syndrome = wqe_gather(qp->hca, wqe, 0, frame, wqe->length);
	if (syndrome)
		return syndrome;
	problem = mlx_problem(wqe, frame, length);
	if (problem) {
		violation(qp->hca, "MLX send on QP %#x: %s", qp->object.number, problem);
		return SYNDROME_LOCAL_OPERATION;
	}

	if (!get(wqe->raw, MLX_KEEP_SLID))
		put(frame, LRH_SLID, port_lid(qp_port(qp), get(frame, LRH_SLID)));
	link_send_frame(qp_port(qp), frame, length);
	return SYNDROME_NONE;
}

static enum syndrome send_next(struct qp *qp)
{
	const struct send_slot *slot = sq_slot(qp, qp->sq.completed);
	const struct wqe *wqe = sq_load(qp, qp->sq.completed);

	if (!wqe || slot->opcode == WQE_NOP)
		return slot->syndrome;
	if (qp_get(qp, QPC_SERVICE) == SERVICE_MLX)
		return send_mlx(qp, wqe);
	return send_ud(qp, wqe, slot->opcode);
}

enum step datagram_step(struct qp *qp)
{
	enum syndrome syndrome;

	if (qp->state != QP_RTS || qp->sq.completed == qp->sq.posted)
		return STEP_IDLE;
	if (port_is_busy(qp_port(qp)))
		return STEP_BLOCKED;

	syndrome = send_next(qp);
	if (syndrome)
		qp->state = QP_SQ_ERROR;
	sq_complete(qp, syndrome);
	return STEP_DONE;
}

/* The index of the P_Key that admits the packet, or -1.  QP1 takes any key of its port. */
static int matching_pkey(const struct qp *qp, const struct packet *packet)
{
	if (packet->dest_qp != 1)
		return pkeys_match(packet->pkey, qp_pkey(qp)) ? (int)qp_get(qp, QPC_PKEY_INDEX) : -1;

	for (int index = 0; index < PORT_PKEYS; index++)
		if (pkeys_match(packet->pkey, port_pkey(qp_port(qp), index)))
			return index;
	return -1;
}

static bool admit(struct qp *qp, const struct packet *packet, struct completion *completion)
{
	int pkey_index;

	if (!packet->dest_qp)
		return true;

	pkey_index = matching_pkey(qp, packet);
	if (pkey_index < 0) {
		port_count_violation(qp_port(qp), PORTINFO_PKEY_VIOLATIONS);
		return false;
	}
	if (packet->qkey != qp_get(qp, QPC_QKEY)) {
		port_count_violation(qp_port(qp), PORTINFO_QKEY_VIOLATIONS);
		return false;
	}
	if (packet->dest_qp == 1) {
		completion->opcode = UD_SEND_IMM;
		completion->immediate = pkey_index << PKEY_INDEX_SHIFT;
	}
	return true;
}

void datagram_receive(struct qp *qp, const struct packet *packet)
{
	const struct wqe *wqe = &qp->rq.wqe;
	struct completion completion = {
		.opcode = packet->opcode,
		.solicited = packet->solicited,
		.has_grh = packet->has_grh,
		.sl = packet->sl,
		.path_bits = packet->dlid & port_path_mask(qp_port(qp)),
		.slid = packet->slid,
		.source_qp = packet->source_qp,
		.immediate = packet->immediate,
		.length = GRH_SIZE + packet->length,
	};

	if (!admit(qp, packet, &completion))
		return;
	if (!rq_take(qp)) {
		qp_port(qp)->counters[COUNT_VL15_DROPPED] += !packet->dest_qp;
		return;
	}

	completion.syndrome = wqe_scatter(qp->hca, wqe, GRH_SIZE, packet->payload, packet->length);
	if (!completion.syndrome && packet->has_grh)
		completion.syndrome = wqe_scatter(qp->hca, wqe, 0, packet->grh, GRH_SIZE);
	rq_complete(qp, completion);

	/* A datagram that is too long is the sender's fault, and must not stop the QP. */
	if (completion.syndrome && completion.syndrome != SYNDROME_LOCAL_LENGTH)
		qp_enter_error(qp);
}
