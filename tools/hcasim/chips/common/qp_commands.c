// SPDX-License-Identifier: GPL-2.0
/* The QP transition commands, and QUERY_QP. */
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
#include "object.h"
#include "ops.h"
#include "qp_commands.h"
#include "qp_context.h"
#include "state.h"

enum {
	MAILBOX_OPT_PARAM_MASK	= WORD(0x00),
	MAILBOX_CONTEXT		= 0x08,

	RESET_WITHOUT_OUTPUT	= 1,
	RESET_FROM_ANY_STATE	= 2,
};

#define SQD_EVENT_REQUEST BIT(31)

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

static void copy_context_fields(const struct hcasim *hca, u8 *context, const struct command *cmd,
				u32 required)
{
	qp_context_copy(hca, context, cmd->in + MAILBOX_CONTEXT,
			required | (get(cmd->in, MAILBOX_OPT_PARAM_MASK) & OPT_ALL));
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

static void count_users(struct chip_qp *qp, int change)
{
	qp->send_cq->object.users += change;
	qp->receive_cq->object.users += change;
	if (qp->srq)
		qp->srq->object.users += change;
}

static const char *rst2init_problem(const struct chip_qp *qp)
{
	u32 service = qp_get(qp, QPC_SERVICE);
	struct hcasim *hca = qp->base.hca;

	if (service > QPC_SERVICE_UC && service != QPC_SERVICE_UD && service != QPC_SERVICE_MLX)
		return "only the RC, UC, UD and MLX services are modelled";
	if ((service == QPC_SERVICE_MLX) != qpn_is_special(hca, qp->object.number))
		return "the MLX service is for the QPs of CONF_SPECIAL_QP, and they need it";
	if (!qp->send_cq || !qp->receive_cq)
		return "the hardware does not own one of the CQs";
	if (qp_get(qp, QPC_USES_SRQ) && !qp->srq)
		return "the hardware does not own the SRQ";
	if (qp_get(qp, QPC_USES_SRQ) && !qp_get(qp, QPC_NO_CREDITS))
		return "a QP on an SRQ must not advertise credits";
	return firmware_ops(hca)->qp_problem(hca, qp->context, false);
}

static void update_attributes(struct chip_qp *qp, bool to_rtr)
{
	qp_context_decode(&qp->base.attr, qp->context);
	firmware_ops(qp->base.hca)->update_qp(qp, to_rtr);
}

enum status cmd_rst2init_qp(struct hcasim *hca, struct command *cmd)
{
	const char *problem;
	enum status status;
	struct chip_qp *qp;

	if (qp_find(hca, cmd->modifier))
		return command_reject(hca, cmd, STATUS_BAD_QP_STATE, "the QP is not in RESET");

	qp = new_qp(hca, cmd->modifier);
	copy_context_fields(hca, qp->context, cmd, AT_INIT);
	qp->send_cq = (struct cq *)object_find(hca, OBJECT_CQ, qp_get(qp, QPC_SEND_CQN));
	qp->receive_cq = (struct cq *)object_find(hca, OBJECT_CQ, qp_get(qp, QPC_RECEIVE_CQN));
	if (qp_get(qp, QPC_USES_SRQ))
		qp->srq = (struct srq *)object_find(hca, OBJECT_SRQ, qp_get(qp, QPC_SRQN));

	problem = rst2init_problem(qp);
	status = problem ? command_reject(hca, cmd, STATUS_BAD_PARAM, "%s", problem) :
			   firmware_ops(hca)->attach_qp(hca, cmd, qp);
	if (!status)
		status = object_add(hca, cmd, &qp->object);
	if (status) {
		free(qp);
		return status;
	}
	qp_init(&qp->base, hca, cmd->modifier, QP_INIT, qp->sq.size);
	update_attributes(qp, false);
	count_users(qp, 1);
	return STATUS_OK;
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
	bool to_rtr = transition->required == AT_RTR;
	u8 context[QP_CONTEXT_SIZE];
	const char *problem;

	if (!qp || qp->base.state != transition->from)
		return reject_qp_state(hca, cmd, qp);

	memcpy(context, qp->context, sizeof(context));
	copy_context_fields(hca, context, cmd, transition->required);
	problem = firmware_ops(hca)->qp_problem(hca, context, to_rtr);
	if (to_rtr && (!get(context, QPC_MTU) || get(context, QPC_MTU) > hca->chip->mtu_code))
		problem = "the MTU is out of range";
	if (problem)
		return command_reject(hca, cmd, STATUS_BAD_PARAM, "%s", problem);

	memcpy(qp->context, context, sizeof(context));
	update_attributes(qp, to_rtr);
	qp->base.state = transition->to;
	qp->base.sqd_event_requested = cmd->modifier & SQD_EVENT_REQUEST;
	if (to_rtr)
		qp->base.responder.psn = qp_get(qp, QPC_RECEIVE_PSN);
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
