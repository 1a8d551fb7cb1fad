// SPDX-License-Identifier: GPL-2.0
/* InfiniHost's part of a QP context: the path, the rings and the RDB. */
#include "chips/common/av.h"

#include "db_record.h"
#include "qp_context.h"
#include "variant.h"

#define UNLIMITED_IN_FLIGHT 15

enum {
	OPT_PORT		= 1 << 11,
	OPT_ALTERNATE_RNR_RETRY	= 1 << 13,
	OPT_RNR_RETRY		= 1 << 15,
};

const struct context_field qp_fields[] = {
	{ QPC_EVENTS_ALLOWED,		AT_INIT },
	{ QPC_SCHEDULE_QUEUE,		OPT_SCHEDULE_QUEUE },
	{ QPC_TAVOR_SCHEDULE_QUEUE,	OPT_SCHEDULE_QUEUE },
	{ QPC_PORT,			AT_INIT | OPT_PORT },
	{ QPC_PKEY_INDEX,		AT_INIT | OPT_PKEY_INDEX },
	{ QPC_RNR_RETRY,		AT_RTS | OPT_RNR_RETRY },
	{ QPC_ACK_TIMEOUT,		AT_RTS | OPT_ACK_TIMEOUT },

	/* The rest of the primary path. */
	{ FIELD(0x24, 23, 0),		AT_RTR | OPT_PATH },
	{ FIELD(0x28, 26, 0),		AT_RTR | OPT_PATH },
	{ WORD(0x2c),			AT_RTR | OPT_PATH },
	{ WORD(0x30),			AT_RTR | OPT_PATH },
	{ WORD(0x34),			AT_RTR | OPT_PATH },
	{ WORD(0x38),			AT_RTR | OPT_PATH },
	{ WORD(0x3c),			AT_RTR | OPT_PATH },

	/* The alternate path is only kept for QUERY_QP. */
	{ WORD(0x40),			OPT_ALTERNATE_PATH },
	{ FIELD(0x44, 31, 29),		OPT_ALTERNATE_RNR_RETRY },
	{ FIELD(0x44, 23, 0),		OPT_ALTERNATE_PATH },
	{ WORD(0x48),			OPT_ALTERNATE_PATH },
	{ WORD(0x4c),			OPT_ALTERNATE_PATH },
	{ WORD(0x50),			OPT_ALTERNATE_PATH },
	{ WORD(0x54),			OPT_ALTERNATE_PATH },
	{ WORD(0x58),			OPT_ALTERNATE_PATH },
	{ WORD(0x5c),			OPT_ALTERNATE_PATH },

	{ QPC_PD,			AT_INIT },
	{ QPC_WQE_BASE_HIGH,		AT_INIT },
	{ QPC_WQE_LKEY,			AT_INIT },
	{ QPC_LOG_IN_FLIGHT,		AT_RTS },
	{ QPC_SEND_ENABLES,		AT_RTS | OPT_INITIATOR_DEPTH },
	{ QPC_IGNORE_CREDITS,		AT_RTS },
	{ QPC_SIGNAL_ALL_SENDS,		AT_INIT },
	{ QPC_SQ_BASE,			AT_INIT },
	{ QPC_SQ_DB_RECORD,		AT_INIT },
	{ QPC_SIGNAL_ALL_RECEIVES,	AT_INIT },
	{ QPC_RDB,			AT_RTR },
	{ QPC_RQ_BASE,			AT_INIT },
	{ QPC_RQ_DB_RECORD,		AT_INIT },
};

static const char *ring_problem(const struct chip_qp *qp)
{
	u32 log_max = mode_of(qp->base.hca)->log_max_wqes;

	if (is_tavor(qp->base.hca))
		return qp_get(qp, QPC_QUEUE_SIZES) || qp_get(qp, QPC_SQ_BASE) ||
		       qp_get(qp, QPC_RQ_BASE) ?
		       "queue sizes, strides and bases must be zero in Tavor mode" : NULL;
	if (qp_get(qp, QPC_LOG_SQ_SIZE) > log_max || qp_get(qp, QPC_LOG_RQ_SIZE) > log_max)
		return "a ring is too large";
	if (qp_get(qp, QPC_SQ_STRIDE) < MIN_STRIDE_CODE ||
	    (qp_get(qp, QPC_RQ_STRIDE) < MIN_STRIDE_CODE && !qp_get(qp, QPC_USES_SRQ)))
		return "a stride is below 64 bytes";
	return NULL;
}

static struct ring describe_ring(const struct chip_qp *qp, u32 base, u32 log_size, u32 stride)
{
	return (struct ring) {
		.base = get_unshifted(qp->context, base),
		.size = BIT(qp_get(qp, log_size)),
		.stride = is_tavor(qp->base.hca) ? WQE_BUFFER_SIZE : WQE_UNIT << qp_get(qp, stride),
	};
}

enum status qp_attach(struct hcasim *hca, const struct command *cmd, struct chip_qp *qp)
{
	const struct init_hca_state *init = init_state(hca);
	u64 index = qp->object.number % init->tables[OBJECT_QP].entries;
	struct icm_range eqpc = {
		init->eqpc_base + index * variant_of(hca)->eqpc_size, variant_of(hca)->eqpc_size
	};
	u64 table_size = init->tables[OBJECT_QP].entries * eqpc.length;
	const char *problem = ring_problem(qp);
	u32 uar = qp_get(qp, QPC_UAR);
	enum status status;

	if (!problem && !qp_get(qp, QPC_SIGNAL_ALL_RECEIVES))
		problem = "unsignalled receives are not modelled";
	if (problem)
		return command_reject(hca, cmd, STATUS_BAD_PARAM, "%s", problem);

	qp->sq = describe_ring(qp, QPC_SQ_BASE, QPC_LOG_SQ_SIZE, QPC_SQ_STRIDE);
	qp->rq = describe_ring(qp, QPC_RQ_BASE, QPC_LOG_RQ_SIZE, QPC_RQ_STRIDE);
	status = object_require_icm(hca, cmd, &qp->object, "EQPC",
				    icm_footprint(hca, eqpc, table_size));
	if (!status)
		status = db_record_attach(hca, cmd, &qp->object, &qp->sq.db_record, DB_RECORD_SQ,
					  uar, qp_get(qp, QPC_SQ_DB_RECORD));
	if (!status)
		status = db_record_attach(hca, cmd, &qp->object, &qp->rq.db_record, DB_RECORD_RQ,
					  uar, qp_get(qp, QPC_RQ_DB_RECORD));
	return status;
}

/* Empty if the QP answers no reads.  Drivers disagree on whether it includes the table's base. */
static struct icm_range rdb_entries(const struct hcasim *hca, const u8 *context)
{
	u64 base = init_state(hca)->rdb_base;
	u32 position = get_unshifted(context, QPC_RDB);

	if (get(context, QPC_SERVICE) != QPC_SERVICE_RC ||
	    !(get(context, QPC_REMOTE_READ_ENABLE) || get(context, QPC_REMOTE_ATOMIC_ENABLE)))
		return (struct icm_range) {};
	return icm_footprint(hca, (struct icm_range) {
		.address = base + (position < (u32)base ? position : position - (u32)base),
		.length = RDB_SIZE << get(context, QPC_LOG_RESPONDER_RESOURCES),
	}, 0);
}

static struct icm_range reserved_rdb_entries(const struct hcasim *hca, const u8 *context)
{
	bool used = has_quirk(hca, QUIRK_WHOLE_ICM_CHUNKS) && rdb_entries(hca, context).length;

	return (struct icm_range) { init_state(hca)->rdb_base, used ? RDB_SIZE : 0 };
}

static bool rdb_is_mapped(struct hcasim *hca, const u8 *context)
{
	return !rdb_entries(hca, context).length ||
	       (icm_is_mapped(hca, rdb_entries(hca, context)) &&
		icm_is_mapped(hca, reserved_rdb_entries(hca, context)));
}

const char *qp_problem(struct hcasim *hca, const u8 *context, bool to_rtr)
{
	if (!port_find(hca, get(context, QPC_PORT)))
		return "there is no such port";
	if (get(context, QPC_PKEY_INDEX) >= PORT_PKEYS)
		return "the P_Key index is outside the table";
	if (to_rtr && !rdb_is_mapped(hca, context))
		return "the RDB entries are outside their table or not mapped";
	return NULL;
}

void qp_update(struct chip_qp *qp, bool to_rtr)
{
	u32 log_in_flight = qp_get(qp, QPC_LOG_IN_FLIGHT);
	struct qp_attr *attr = &qp->base.attr;
	struct hcasim *hca = qp->base.hca;

	attr->port = port_find(hca, qp_get(qp, QPC_PORT));
	attr->pd = qp_get(qp, QPC_PD);
	attr->pkey_index = qp_get(qp, QPC_PKEY_INDEX);
	attr->schedule_queue = qp_get(qp, is_tavor(hca) ? QPC_TAVOR_SCHEDULE_QUEUE :
							  QPC_SCHEDULE_QUEUE);
	attr->max_in_flight = log_in_flight == UNLIMITED_IN_FLIGHT ? UINT32_MAX : BIT(log_in_flight);
	attr->local_ack_timeout = qp_get(qp, QPC_ACK_TIMEOUT);
	attr->rnr_retry = qp_get(qp, QPC_RNR_RETRY);
	av_decode(&attr->av, qp->context + QPC_PATH);
	if (to_rtr) {
		object_pin_more(hca, &qp->object, rdb_entries(hca, qp->context));
		object_pin_more(hca, &qp->object, reserved_rdb_entries(hca, qp->context));
	}
}
