// SPDX-License-Identifier: GPL-2.0
/* The QP transition commands, QUERY_QP and CONF_SPECIAL_QP. */
#include <stdlib.h>
#include <string.h>

#include "core/hca.h"
#include "transport/completion.h"
#include "transport/port.h"
#include "transport/qp.h"
#include "transport/requester.h"
#include "wire/packet.h"

#include "chip_qp.h"
#include "command.h"
#include "db_record.h"
#include "icm.h"
#include "object.h"
#include "qp_commands.h"
#include "qp_context.h"
#include "state.h"
#include "variant.h"

enum {
	MAILBOX_OPT_PARAM_MASK	= WORD(0x00),
	MAILBOX_CONTEXT		= 0x08,

	RESET_WITHOUT_OUTPUT	= 1,
	RESET_FROM_ANY_STATE	= 2,
};

#define SQD_EVENT_REQUEST BIT(31)

/* When a field is copied: the optional parameter mask, then the transitions that require it. */
enum {
	OPT_ALTERNATE_PATH	= 1 << 0,
	OPT_REMOTE_READ		= 1 << 1,
	OPT_REMOTE_ATOMIC	= 1 << 2,
	OPT_REMOTE_WRITE	= 1 << 3,
	OPT_PKEY_INDEX		= 1 << 4,
	OPT_QKEY		= 1 << 5,
	OPT_MIN_RNR_TIMER	= 1 << 6,
	OPT_PATH		= 1 << 7,
	OPT_INITIATOR_DEPTH	= 1 << 8,
	OPT_RESPONDER_RESOURCES	= 1 << 9,
	OPT_PATH_MIG_STATE	= 1 << 10,
	OPT_PORT		= 1 << 11,
	OPT_RETRY_COUNT		= 1 << 12,
	OPT_ALTERNATE_RNR_RETRY	= 1 << 13,
	OPT_ACK_TIMEOUT		= 1 << 14,
	OPT_RNR_RETRY		= 1 << 15,
	OPT_SCHEDULE_QUEUE	= 1 << 16,
	OPT_ALL			= (1 << 17) - 1,

	AT_INIT			= 1 << 17,
	AT_RTR			= 1 << 18,
	AT_RTS			= 1 << 19,
};

static const struct {
	u32 field, when;
} fields[] = {
	{ QPC_SERVICE,			AT_INIT },
	{ QPC_PATH_MIG_STATE,		AT_INIT | OPT_PATH_MIG_STATE },
	{ QPC_EVENTS_ALLOWED,		AT_INIT },
	{ QPC_MTU,			AT_RTR },
	{ QPC_LOG_MAX_MESSAGE,		AT_RTR },
	{ QPC_LOG_RQ_SIZE,		AT_INIT },
	{ QPC_RQ_STRIDE,		AT_INIT },
	{ QPC_LOG_SQ_SIZE,		AT_INIT },
	{ QPC_SQ_STRIDE,		AT_INIT },
	{ QPC_SCHEDULE_QUEUE,		OPT_SCHEDULE_QUEUE },
	{ QPC_TAVOR_SCHEDULE_QUEUE,	OPT_SCHEDULE_QUEUE },
	{ QPC_UAR,			AT_INIT },
	{ QPC_REMOTE_QPN,		AT_RTR },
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
	{ QPC_LOG_ACK_INTERVAL,		AT_RTS },
	{ QPC_LOG_IN_FLIGHT,		AT_RTS },
	{ QPC_LOG_INITIATOR_DEPTH,	AT_RTS | OPT_INITIATOR_DEPTH },
	{ QPC_RETRY_COUNT,		AT_RTS | OPT_RETRY_COUNT },
	{ QPC_SEND_ENABLES,		AT_RTS | OPT_INITIATOR_DEPTH },
	{ QPC_IGNORE_CREDITS,		AT_RTS },
	{ QPC_SIGNAL_ALL_SENDS,		AT_INIT },
	{ QPC_SEND_PSN,			AT_RTS },
	{ QPC_SEND_CQN,			AT_INIT },
	{ QPC_SQ_BASE,			AT_INIT },
	{ QPC_SQ_DB_RECORD,		AT_INIT },
	{ QPC_LOG_RESPONDER_RESOURCES,	AT_RTR | OPT_RESPONDER_RESOURCES },
	{ QPC_REMOTE_READ_ENABLE,	AT_INIT | OPT_REMOTE_READ },
	{ QPC_REMOTE_WRITE_ENABLE,	AT_INIT | OPT_REMOTE_WRITE },
	{ QPC_REMOTE_ATOMIC_ENABLE,	AT_INIT | OPT_REMOTE_ATOMIC },
	{ QPC_NO_CREDITS,		AT_INIT },
	{ QPC_SIGNAL_ALL_RECEIVES,	AT_INIT },
	{ QPC_MIN_RNR_TIMER,		AT_RTR | OPT_MIN_RNR_TIMER },
	{ QPC_RECEIVE_PSN,		AT_RTR },
	{ QPC_RDB,			AT_RTR },
	{ QPC_RECEIVE_CQN,		AT_INIT },
	{ QPC_RQ_BASE,			AT_INIT },
	{ QPC_RQ_DB_RECORD,		AT_INIT },
	{ QPC_QKEY,			AT_INIT | OPT_QKEY },
	{ QPC_USES_SRQ,			AT_INIT },
	{ QPC_SRQN,			AT_INIT },
};

static const struct transition {
	enum qp_state from, to;
	u32 required;
} transitions[] = {
	[CMD_INIT2INIT_QP]	= { QP_INIT, QP_INIT, 0 },
	[CMD_INIT2RTR_QP]	= { QP_INIT, QP_RTR, AT_RTR },
	[CMD_RTR2RTS_QP]	= { QP_RTR, QP_RTS, AT_RTS },
	[CMD_RTS2RTS_QP]	= { QP_RTS, QP_RTS, 0 },
	[CMD_SQERR2RTS_QP]	= { QP_SQ_ERROR, QP_RTS, 0 },
	[CMD_RTS2SQD_QP]	= { QP_RTS, QP_SQ_DRAINING, 0 },
	[CMD_SQD2SQD_QP]	= { QP_SQ_DRAINED, QP_SQ_DRAINED, 0 },
	[CMD_SQD2RTS_QP]	= { QP_SQ_DRAINED, QP_RTS, 0 },
};

static void copy_context_fields(u8 *context, const struct command *cmd, u32 required)
{
	u32 when = required | (get(cmd->in, MAILBOX_OPT_PARAM_MASK) & OPT_ALL);

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		if (fields[i].when & when)
			copy_field(context, cmd->in + MAILBOX_CONTEXT, fields[i].field);
}

static void release_qp(struct object *object)
{
	qp_destroy(&((struct chip_qp *)object)->base);
}

static struct chip_qp *new_qp(struct hcasim *hca, u32 qpn)
{
	struct chip_qp *qp = zalloc(1, sizeof(*qp));

	qp->object = (struct object) { .kind = OBJECT_QP, .number = qpn, .release = release_qp };
	qp->base.hca = hca;
	return qp;
}

static bool qpn_is_special(const struct hcasim *hca, u32 qpn)
{
	const u32 *special_qpn = init_state(hca)->special_qpn;

	return (qpn & ~1) == special_qpn[0] || (qpn & ~1) == special_qpn[1];
}

static const char *port_problem(struct hcasim *hca, const u8 *context)
{
	if (!port_find(hca, get(context, QPC_PORT)))
		return "there is no such port";
	if (get(context, QPC_PKEY_INDEX) >= PORT_PKEYS)
		return "the P_Key index is outside the table";
	return NULL;
}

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

static const char *rst2init_problem(const struct chip_qp *qp)
{
	u32 service = qp_get(qp, QPC_SERVICE);

	if (service > QPC_SERVICE_UC && service != QPC_SERVICE_UD && service != QPC_SERVICE_MLX)
		return "only the RC, UC, UD and MLX services are modelled";
	if ((service == QPC_SERVICE_MLX) != qpn_is_special(qp->base.hca, qp->object.number))
		return "the MLX service is for the QPs of CONF_SPECIAL_QP, and they need it";
	if (ring_problem(qp))
		return ring_problem(qp);
	if (!qp->sq.cq || !qp->rq.cq)
		return "the hardware does not own one of the CQs";
	if (qp_get(qp, QPC_USES_SRQ) && !qp->srq)
		return "the hardware does not own the SRQ";
	if (qp_get(qp, QPC_USES_SRQ) && !qp_get(qp, QPC_NO_CREDITS))
		return "a QP on an SRQ must not advertise credits";
	if (!qp_get(qp, QPC_SIGNAL_ALL_RECEIVES))
		return "unsignalled receives are not modelled";
	return port_problem(qp->base.hca, qp->context);
}

static struct ring describe_ring(const struct chip_qp *qp, u32 base, u32 log_size, u32 stride,
				 u32 cqn)
{
	return (struct ring) {
		.base = get_unshifted(qp->context, base),
		.size = BIT(qp_get(qp, log_size)),
		.stride = is_tavor(qp->base.hca) ? WQE_BUFFER_SIZE : WQE_UNIT << qp_get(qp, stride),
		.cq = (struct cq *)object_find(qp->base.hca, OBJECT_CQ, qp_get(qp, cqn)),
	};
}

static enum status qp_attach(struct hcasim *hca, const struct command *cmd, struct chip_qp *qp)
{
	const struct init_hca_state *init = init_state(hca);
	u64 index = qp->object.number % init->tables[OBJECT_QP].entries;
	struct icm_range eqpc = {
		init->eqpc_base + index * variant_of(hca)->eqpc_size, variant_of(hca)->eqpc_size
	};
	u64 table_size = init->tables[OBJECT_QP].entries * eqpc.length;
	const char *problem = rst2init_problem(qp);
	u32 uar = qp_get(qp, QPC_UAR);
	enum status status;

	if (problem)
		return command_reject(hca, cmd, STATUS_BAD_PARAM, "%s", problem);

	status = object_require_icm(hca, cmd, &qp->object, "EQPC",
				    icm_footprint(hca, eqpc, table_size));
	if (!status)
		status = db_record_attach(hca, cmd, &qp->object, &qp->sq.db_record, DB_RECORD_SQ,
					  uar, qp_get(qp, QPC_SQ_DB_RECORD));
	if (!status)
		status = db_record_attach(hca, cmd, &qp->object, &qp->rq.db_record, DB_RECORD_RQ,
					  uar, qp_get(qp, QPC_RQ_DB_RECORD));
	return status ? status : object_add(hca, cmd, &qp->object);
}

static void count_users(struct chip_qp *qp, int change)
{
	qp->sq.cq->object.users += change;
	qp->rq.cq->object.users += change;
	if (qp->srq)
		qp->srq->object.users += change;
}

enum status cmd_rst2init_qp(struct hcasim *hca, struct command *cmd)
{
	enum status status;
	struct chip_qp *qp;

	if (qp_find(hca, cmd->modifier))
		return command_reject(hca, cmd, STATUS_BAD_QP_STATE, "the QP is not in RESET");

	qp = new_qp(hca, cmd->modifier);
	copy_context_fields(qp->context, cmd, AT_INIT);
	qp->sq = describe_ring(qp, QPC_SQ_BASE, QPC_LOG_SQ_SIZE, QPC_SQ_STRIDE, QPC_SEND_CQN);
	qp->rq = describe_ring(qp, QPC_RQ_BASE, QPC_LOG_RQ_SIZE, QPC_RQ_STRIDE, QPC_RECEIVE_CQN);
	if (qp_get(qp, QPC_USES_SRQ))
		qp->srq = (struct srq *)object_find(hca, OBJECT_SRQ, qp_get(qp, QPC_SRQN));

	status = qp_attach(hca, cmd, qp);
	if (status) {
		free(qp);
		return status;
	}
	qp_init(&qp->base, hca, cmd->modifier, QP_INIT, qp->sq.size);
	qp_context_decode(hca, &qp->base.attr, qp->context);
	count_users(qp, 1);
	return STATUS_OK;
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

static const char *init2rtr_problem(struct hcasim *hca, const u8 *context)
{
	if (!get(context, QPC_MTU) || get(context, QPC_MTU) > MAX_MTU_CODE)
		return "the MTU is out of range";
	if (!rdb_is_mapped(hca, context))
		return "the RDB entries are outside their table or not mapped";
	return NULL;
}

static enum status reject_qp_state(struct hcasim *hca, const struct command *cmd,
				   const struct chip_qp *qp)
{
	/* The hardware enters these by itself, so a correct driver can lose the race. */
	if (qp && (qp->base.state == QP_ERROR || qp->base.state == QP_SQ_ERROR))
		return STATUS_BAD_QP_STATE;
	return command_reject(hca, cmd, STATUS_BAD_QP_STATE, "the QP is in state %u",
			      qp_context_state(qp ? qp->base.state : QP_RESET));
}

enum status cmd_modify_qp(struct hcasim *hca, struct command *cmd)
{
	const struct transition *transition = &transitions[cmd->opcode];
	struct chip_qp *qp = qp_find(hca, cmd->modifier & ~SQD_EVENT_REQUEST);
	u8 context[QP_CONTEXT_SIZE];
	const char *problem;

	if (!qp || qp->base.state != transition->from)
		return reject_qp_state(hca, cmd, qp);

	memcpy(context, qp->context, sizeof(context));
	copy_context_fields(context, cmd, transition->required);
	problem = port_problem(hca, context);
	if (!problem && transition->required == AT_RTR)
		problem = init2rtr_problem(hca, context);
	if (problem)
		return command_reject(hca, cmd, STATUS_BAD_PARAM, "%s", problem);

	memcpy(qp->context, context, sizeof(context));
	qp_context_decode(hca, &qp->base.attr, context);
	qp->base.state = transition->to;
	qp->base.sqd_event_requested = cmd->modifier & SQD_EVENT_REQUEST;
	if (transition->required == AT_RTR) {
		qp->base.responder.psn = qp_get(qp, QPC_RECEIVE_PSN);
		object_pin_more(hca, &qp->object, rdb_entries(hca, context));
		object_pin_more(hca, &qp->object, reserved_rdb_entries(hca, context));
	}
	if (transition->required == AT_RTS)
		requester_start(&qp->base, qp_get(qp, QPC_SEND_PSN));
	if (transition->from == QP_SQ_ERROR)
		requester_resume(&qp->base);
	qp_schedule(&qp->base);
	return STATUS_OK;
}

enum status cmd_2err_qp(struct hcasim *hca, struct command *cmd)
{
	struct chip_qp *qp = qp_find(hca, cmd->modifier);
	enum status status;

	if (qp) {
		qp_enter_error(&qp->base);
		return STATUS_OK;
	}

	qp = new_qp(hca, cmd->modifier);
	status = object_add(hca, cmd, &qp->object);
	if (status)
		free(qp);
	else
		qp_init(&qp->base, hca, cmd->modifier, QP_ERROR, 0);
	return status;
}

enum status cmd_query_qp(struct hcasim *hca, struct command *cmd)
{
	const struct chip_qp *qp = qp_find(hca, cmd->modifier);
	u8 *context = cmd->out + MAILBOX_CONTEXT;

	if (!qp && object_at(hca, OBJECT_QP, cmd->modifier))
		return command_reject(hca, cmd, STATUS_BAD_RESOURCE, "another QP has this context");
	if (!qp)
		return object_check_number(hca, cmd, OBJECT_QP, cmd->modifier);

	memcpy(context, qp->context, QP_CONTEXT_SIZE);
	put(context, QPC_STATE, qp_context_state(qp->base.state));
	put(context, QPC_QPN, qp->object.number);
	put(context, QPC_SEND_PSN, qp->base.requester.send_psn);
	put(context, QPC_LAST_ACKED_PSN, psn_previous(qp->base.requester.unacked_psn));
	put(context, QPC_RECEIVE_PSN, qp->base.responder.psn);
	put(context, QPC_MSN, qp->base.responder.msn);
	if (!is_tavor(hca)) {
		put(context, QPC_RQ_COUNTER, qp->rq_taken);
		put(context, QPC_SQ_COUNTER, qp->base.sq.started);
	}
	return STATUS_OK;
}

static enum status remove_qp(struct hcasim *hca, const struct command *cmd, struct chip_qp *qp)
{
	/* Software cleans the CQs next, and after that no CQE may name this QP. */
	completions_release(hca, &qp->base);
	if (qp_has_queues(&qp->base))
		count_users(qp, -1);
	return object_remove(hca, cmd, &qp->object);
}

enum status cmd_2rst_qp(struct hcasim *hca, struct command *cmd)
{
	struct chip_qp *qp = qp_find(hca, cmd->modifier);
	enum status status;

	if (!(cmd->opcode_modifier & RESET_FROM_ANY_STATE) && (!qp || qp->base.state != QP_ERROR))
		return command_reject(hca, cmd, STATUS_BAD_QP_STATE, "the QP is not in ERROR");
	status = cmd_query_qp(hca, cmd);
	if (!status && qp)
		status = remove_qp(hca, cmd, qp);
	/* Linux asks for the final context only when it destroys the QP. */
	return status || cmd->opcode_modifier & RESET_WITHOUT_OUTPUT ? status :
	       command_teardown_status(hca);
}

enum status cmd_conf_special_qp(struct hcasim *hca, struct command *cmd)
{
	enum status status = STATUS_OK;

	if (cmd->modifier % 2)
		status = command_reject(hca, cmd, STATUS_BAD_PARAM, "the QP number is odd");
	else if (cmd->modifier)
		status = object_check_number(hca, cmd, OBJECT_QP, cmd->modifier);
	if (!status)
		init_state(hca)->special_qpn[cmd->opcode_modifier] = cmd->modifier;
	return status || cmd->modifier ? status : command_teardown_status(hca);
}
