// SPDX-License-Identifier: GPL-2.0
/* The QP state transitions, with the required and optional attributes of each */

#include <rdma/ib_verbs.h>

#define RC	BIT(IB_QPT_RC)
#define UC	BIT(IB_QPT_UC)
#define UD	BIT(IB_QPT_UD)
#define SPECIAL	(BIT(IB_QPT_SMI) | BIT(IB_QPT_GSI))

#define PARTITION	(IB_QP_PKEY_INDEX | IB_QP_PORT)
#define UC_RECEIVER	(IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN)
#define RC_RESPONDER	(IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER)
#define RC_REQUESTER	(IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY | IB_QP_MAX_QP_RD_ATOMIC)
#define AT_RTR		(IB_QP_PKEY_INDEX | IB_QP_ACCESS_FLAGS | IB_QP_ALT_PATH)
#define UC_RUNNING	(IB_QP_CUR_STATE | IB_QP_ACCESS_FLAGS | IB_QP_ALT_PATH | \
			 IB_QP_PATH_MIG_STATE)
#define RC_RUNNING	(UC_RUNNING | IB_QP_MIN_RNR_TIMER)
#define UD_RUNNING	(IB_QP_CUR_STATE | IB_QP_QKEY)
#define UC_DRAINED	(AT_RTR | IB_QP_AV | IB_QP_PATH_MIG_STATE)
#define RC_DRAINED	(UC_DRAINED | IB_QP_PORT | RC_RESPONDER | RC_REQUESTER)

/* Besides these, any state leads to RESET, and any but RESET to ERR, with no attribute. */
static const struct qp_rule {
	enum ib_qp_state from;
	enum ib_qp_state to;
	unsigned int types;
	int required;
	int optional;
} qp_rules[] = {
	{ IB_QPS_RESET,	IB_QPS_INIT,	RC | UC,	PARTITION | IB_QP_ACCESS_FLAGS },
	{ IB_QPS_RESET,	IB_QPS_INIT,	UD,		PARTITION | IB_QP_QKEY },
	{ IB_QPS_RESET,	IB_QPS_INIT,	SPECIAL,	IB_QP_PKEY_INDEX | IB_QP_QKEY },
	{ IB_QPS_INIT,	IB_QPS_INIT,	RC | UC,	0, PARTITION | IB_QP_ACCESS_FLAGS },
	{ IB_QPS_INIT,	IB_QPS_INIT,	UD,		0, PARTITION | IB_QP_QKEY },
	{ IB_QPS_INIT,	IB_QPS_INIT,	SPECIAL,	0, IB_QP_PKEY_INDEX | IB_QP_QKEY },
	{ IB_QPS_INIT,	IB_QPS_RTR,	RC,		UC_RECEIVER | RC_RESPONDER, AT_RTR },
	{ IB_QPS_INIT,	IB_QPS_RTR,	UC,		UC_RECEIVER, AT_RTR },
	{ IB_QPS_INIT,	IB_QPS_RTR,	UD | SPECIAL,	0, IB_QP_PKEY_INDEX | IB_QP_QKEY },
	{ IB_QPS_RTR,	IB_QPS_RTS,	RC,		IB_QP_SQ_PSN | RC_REQUESTER, RC_RUNNING },
	{ IB_QPS_RTR,	IB_QPS_RTS,	UC,		IB_QP_SQ_PSN, UC_RUNNING },
	{ IB_QPS_RTR,	IB_QPS_RTS,	UD | SPECIAL,	IB_QP_SQ_PSN, UD_RUNNING },
	{ IB_QPS_RTS,	IB_QPS_RTS,	RC,		0, RC_RUNNING },
	{ IB_QPS_RTS,	IB_QPS_RTS,	UC,		0, UC_RUNNING },
	{ IB_QPS_RTS,	IB_QPS_RTS,	UD | SPECIAL,	0, UD_RUNNING },
	{ IB_QPS_RTS,	IB_QPS_SQD,	RC | UC | UD | SPECIAL, 0, IB_QP_EN_SQD_ASYNC_NOTIFY },
	{ IB_QPS_SQD,	IB_QPS_SQD,	RC,		0, RC_DRAINED },
	{ IB_QPS_SQD,	IB_QPS_SQD,	UC,		0, UC_DRAINED },
	{ IB_QPS_SQD,	IB_QPS_SQD,	UD | SPECIAL,	0, IB_QP_PKEY_INDEX | IB_QP_QKEY },
	{ IB_QPS_SQD,	IB_QPS_RTS,	RC,		0, RC_RUNNING },
	{ IB_QPS_SQD,	IB_QPS_RTS,	UC,		0, UC_RUNNING },
	{ IB_QPS_SQD,	IB_QPS_RTS,	UD | SPECIAL,	0, UD_RUNNING },
	{ IB_QPS_SQE,	IB_QPS_RTS,	UC,		0, IB_QP_CUR_STATE | IB_QP_ACCESS_FLAGS },
	{ IB_QPS_SQE,	IB_QPS_RTS,	UD | SPECIAL,	0, UD_RUNNING },
};

/**
 * ib_modify_qp_is_ok() - check a QP state transition, for a driver
 * @from: the queue pair's state
 * @to: the state asked for
 * @type: its type
 * @mask: the attributes given
 *
 * Return: whether the transition is legal, and @mask has all its required attributes
 * and otherwise only optional ones.
 */
bool ib_modify_qp_is_ok(enum ib_qp_state from, enum ib_qp_state to, enum ib_qp_type type,
			enum ib_qp_attr_mask mask)
{
	int given = mask & ~IB_QP_STATE;

	if (to == IB_QPS_RESET || (to == IB_QPS_ERR && from != IB_QPS_RESET))
		return !given;

	for (const struct qp_rule *rule = qp_rules; rule < qp_rules + ARRAY_SIZE(qp_rules); rule++)
		if (rule->from == from && rule->to == to && rule->types & BIT(type))
			return (given & ~rule->optional) == rule->required;
	return false;
}
EXPORT_SYMBOL_GPL(ib_modify_qp_is_ok);
