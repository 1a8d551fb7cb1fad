// SPDX-License-Identifier: GPL-2.0
/* ConnectX's part of a QP context: the path, the buffer and the private tables. */
#include "chips/common/av.h"

#include "memory.h"
#include "qp_context.h"
#include "state.h"

enum {
	QPC_PD			= FIELD(0x04, 23, 0),
	QPC_IS_PRIVILEGED	= FLAG(0x08, 4),
	QPC_PATH		= 0x18,
	QPC_PKEY_INDEX		= FIELD(0x18, 6, 0),
	QPC_ACK_TIMEOUT		= FIELD(0x20, 31, 27),
	QPC_SCHEDULE_QUEUE	= FIELD(0x38, 31, 24),
	QPC_PORT_INDEX		= FLAG(0x38, 30),
	QPC_SL			= FIELD(0x38, 29, 26),
	QPC_RNR_RETRY		= FIELD(0x70, 15, 13),
	QPC_PAGE_OFFSET		= FIELD(0x90, 11, 6),
	QPC_DB_RECORD		= 0xa0,
	QPC_RING		= 0xc8,

	OPT_RNR_RETRY		= 1 << 13,
};

const struct context_field cx_qp_fields[] = {
	{ QPC_PD,			AT_INIT },
	{ QPC_NO_PREFETCH,		AT_INIT },
	{ QPC_IS_PRIVILEGED,		AT_INIT },
	{ QPC_PKEY_INDEX,		AT_INIT | OPT_PKEY_INDEX },
	{ QPC_ACK_TIMEOUT,		AT_RTS | OPT_ACK_TIMEOUT },
	{ QPC_SCHEDULE_QUEUE,		AT_RTR | OPT_SCHEDULE_QUEUE },

	/* The rest of the primary path */
	{ FIELD(0x1c, 23, 0),		AT_RTR | OPT_PATH },
	{ FIELD(0x20, 26, 0),		AT_RTR | OPT_PATH },
	{ WORD(0x24),			AT_RTR | OPT_PATH },
	{ WORD(0x28),			AT_RTR | OPT_PATH },
	{ WORD(0x2c),			AT_RTR | OPT_PATH },
	{ WORD(0x30),			AT_RTR | OPT_PATH },
	{ WORD(0x34),			AT_RTR | OPT_PATH },

	/* The alternate path is only kept for QUERY_QP. */
	{ WORD(0x44),			OPT_ALTERNATE_PATH },
	{ WORD(0x48),			OPT_ALTERNATE_PATH },
	{ WORD(0x4c),			OPT_ALTERNATE_PATH },
	{ WORD(0x50),			OPT_ALTERNATE_PATH },
	{ WORD(0x54),			OPT_ALTERNATE_PATH },
	{ WORD(0x58),			OPT_ALTERNATE_PATH },
	{ WORD(0x5c),			OPT_ALTERNATE_PATH },
	{ WORD(0x60),			OPT_ALTERNATE_PATH },
	{ WORD(0x64),			OPT_ALTERNATE_PATH },

	{ QPC_RNR_RETRY,		AT_RTS | OPT_RNR_RETRY },
	{ QPC_MAY_FAST_REGISTER,	AT_INIT },
	{ QPC_PAGE_OFFSET,		AT_INIT },
	{ WORD(QPC_DB_RECORD),		AT_INIT },
	{ WORD(0xa4),			AT_INIT },
	{ FIELD(QPC_RING, 29, 24),	AT_INIT },
	{ FIELD(QPC_RING, 7, 0),	AT_INIT },
	{ WORD(0xcc),			AT_INIT },
};

static u32 ring_bytes(const struct ring *ring)
{
	return ring->size * ring->stride;
}

/* One buffer has both rings, and the one with the larger stride first. */
static const char *describe_rings(struct chip_qp *qp)
{
	struct ring *sq = &qp->sq, *rq = &qp->rq;

	sq->size = BIT(qp_get(qp, QPC_LOG_SQ_SIZE));
	sq->stride = WQE_UNIT << qp_get(qp, QPC_SQ_STRIDE);
	if (!qp->srq) {
		rq->size = BIT(qp_get(qp, QPC_LOG_RQ_SIZE));
		rq->stride = WQE_UNIT << qp_get(qp, QPC_RQ_STRIDE);
		rq->db_record.address = get64(qp->context, QPC_DB_RECORD);
	}
	if (rq->stride > sq->stride)
		sq->base = ring_bytes(rq);
	else
		rq->base = ring_bytes(sq);

	if (sq->size > BIT(LOG_MAX_WQES) || rq->size > BIT(LOG_MAX_WQES))
		return "a ring is too large";
	if (qp_get(qp, QPC_SQ_STRIDE) < MIN_STRIDE_CODE || sq->stride > WQE_BUFFER_SIZE ||
	    rq->stride > MAX_RECEIVE_WQE)
		return "a stride is out of range";
	if (!qp->srq && (!rq->db_record.address || rq->db_record.address % sizeof(u32)))
		return "the doorbell record is missing or misaligned";
	return NULL;
}

enum status cx_qp_attach(struct hcasim *hca, const struct command *cmd, struct chip_qp *qp)
{
	u64 index = qp->object.number % init_state(hca)->tables[OBJECT_QP].entries;
	const struct connectx *connectx = to_connectx(hca);
	const struct {
		const char *name;
		u64 base, size;
	} tables[] = {
		{ "ALTC", connectx->altc_base, ALTC_SIZE },
		{ "AUXC", connectx->auxc_base, AUXC_SIZE },
		{ "RDMARC entries", init_state(hca)->rdb_base, connectx->rdmarc_size },
	};
	const char *problem = describe_rings(qp);
	enum status status;

	if (problem)
		return command_reject(hca, cmd, STATUS_BAD_PARAM, "%s", problem);
	status = cx_ring_attach(hca, cmd, &qp->object, &qp->memory, qp->context + QPC_RING,
				get_unshifted(qp->context, QPC_PAGE_OFFSET),
				ring_bytes(&qp->sq) + ring_bytes(&qp->rq));
	for (size_t i = 0; !status && i < ARRAY_SIZE(tables); i++)
		status = object_require_icm(hca, cmd, &qp->object, tables[i].name, (struct icm_range) {
			tables[i].base + index * tables[i].size, tables[i].size
		});
	return status ? status : cx_require_cmpt(hca, cmd, &qp->object);
}

const char *cx_qp_problem(struct hcasim *hca, const u8 *context, bool to_rtr)
{
	u32 reads = BIT(get(context, QPC_LOG_RESPONDER_RESOURCES));

	if (get(context, QPC_PKEY_INDEX) >= PORT_PKEYS)
		return "the P_Key index is outside the table";
	if (reads * RDB_SIZE > to_connectx(hca)->rdmarc_size)
		return "the QP has fewer RDMARC entries than responder resources";
	return NULL;
}

void cx_qp_update(struct chip_qp *qp, bool to_rtr)
{
	struct qp_attr *attr = &qp->base.attr;

	attr->port = port_find(qp->base.hca, qp_get(qp, QPC_PORT_INDEX) + 1);
	attr->pd = qp_get(qp, QPC_PD);
	attr->is_privileged = qp_get(qp, QPC_IS_PRIVILEGED);
	attr->pkey_index = qp_get(qp, QPC_PKEY_INDEX);
	attr->schedule_queue = qp_get(qp, QPC_SCHEDULE_QUEUE);
	attr->max_in_flight = UINT32_MAX;
	attr->local_ack_timeout = qp_get(qp, QPC_ACK_TIMEOUT);
	attr->rnr_retry = qp_get(qp, QPC_RNR_RETRY);
	av_decode(&attr->av, qp->context + QPC_PATH);
	attr->av.sl = qp_get(qp, QPC_SL);
}
