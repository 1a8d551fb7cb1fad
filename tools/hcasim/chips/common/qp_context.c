// SPDX-License-Identifier: GPL-2.0
/* Which fields a transition takes, and what they mean to the transport. */
#include "ops.h"
#include "qp_context.h"
#include "state.h"

static const struct context_field fields[] = {
	{ QPC_SERVICE,			AT_INIT },
	{ QPC_PATH_MIG_STATE,		AT_INIT | OPT_PATH_MIG_STATE },
	{ QPC_MTU,			AT_RTR },
	{ QPC_LOG_MAX_MESSAGE,		AT_RTR },
	{ QPC_LOG_RQ_SIZE,		AT_INIT },
	{ QPC_RQ_STRIDE,		AT_INIT },
	{ QPC_LOG_SQ_SIZE,		AT_INIT },
	{ QPC_SQ_STRIDE,		AT_INIT },
	{ QPC_UAR,			AT_INIT },
	{ QPC_REMOTE_QPN,		AT_RTR },
	{ QPC_LOG_ACK_INTERVAL,		AT_RTS },
	{ QPC_LOG_INITIATOR_DEPTH,	AT_RTS | OPT_INITIATOR_DEPTH },
	{ QPC_RETRY_COUNT,		AT_RTS | OPT_RETRY_COUNT },
	{ QPC_SEND_PSN,			AT_RTS },
	{ QPC_SEND_CQN,			AT_INIT },
	{ QPC_LOG_RESPONDER_RESOURCES,	AT_RTR | OPT_RESPONDER_RESOURCES },
	{ QPC_REMOTE_READ_ENABLE,	AT_INIT | OPT_REMOTE_READ },
	{ QPC_REMOTE_WRITE_ENABLE,	AT_INIT | OPT_REMOTE_WRITE },
	{ QPC_REMOTE_ATOMIC_ENABLE,	AT_INIT | OPT_REMOTE_ATOMIC },
	{ QPC_NO_CREDITS,		AT_INIT },
	{ QPC_MIN_RNR_TIMER,		AT_RTR | OPT_MIN_RNR_TIMER },
	{ QPC_RECEIVE_PSN,		AT_RTR },
	{ QPC_RECEIVE_CQN,		AT_INIT },
	{ QPC_QKEY,			AT_INIT | OPT_QKEY },
	{ QPC_USES_SRQ,			AT_INIT },
	{ QPC_SRQN,			AT_INIT },
};

static void copy_fields(u8 *context, const u8 *from, const struct context_field *table,
			size_t count, u32 when)
{
	for (size_t i = 0; i < count; i++)
		if (table[i].when & when)
			copy_field(context, from, table[i].field);
}

void qp_context_copy(const struct hcasim *hca, u8 *context, const u8 *from, u32 when)
{
	const struct firmware_ops *ops = firmware_ops(hca);

	copy_fields(context, from, fields, ARRAY_SIZE(fields), when);
	copy_fields(context, from, ops->qp_fields, ops->qp_field_count, when);
}

void qp_context_decode(struct qp_attr *attr, const u8 *context)
{
	/* RST2INIT_QP admits no other codes. */
	static const enum service services[] = {
		[QPC_SERVICE_RC]	= SERVICE_RC,
		[QPC_SERVICE_UC]	= SERVICE_UC,
		[QPC_SERVICE_UD]	= SERVICE_UD,
		[QPC_SERVICE_MLX]	= SERVICE_MLX,
	};

	*attr = (struct qp_attr) {
		.service = services[get(context, QPC_SERVICE)],
		.qkey = get(context, QPC_QKEY),
		.has_srq = get(context, QPC_USES_SRQ),

		.dest_qpn = get(context, QPC_REMOTE_QPN),
		.path_mtu = mtu_bytes(get(context, QPC_MTU)),
		.max_message = BIT(get(context, QPC_LOG_MAX_MESSAGE)),

		.initiator_depth = BIT(get(context, QPC_LOG_INITIATOR_DEPTH)),
		.ack_request_interval = BIT(get(context, QPC_LOG_ACK_INTERVAL)),
		.retry_count = get(context, QPC_RETRY_COUNT),

		.responder_resources = BIT(get(context, QPC_LOG_RESPONDER_RESOURCES)),
		.min_rnr_timer = get(context, QPC_MIN_RNR_TIMER),
		.remote_read = get(context, QPC_REMOTE_READ_ENABLE),
		.remote_write = get(context, QPC_REMOTE_WRITE_ENABLE),
		.remote_atomic = get(context, QPC_REMOTE_ATOMIC_ENABLE),
	};
}

u32 qp_context_state(enum qp_state state)
{
	static const u8 codes[] = {
		[QP_RESET] = 0, [QP_INIT] = 1, [QP_RTR] = 2, [QP_RTS] = 3,
		[QP_SQ_ERROR] = 4, [QP_SQ_DRAINED] = 5, [QP_ERROR] = 6, [QP_SQ_DRAINING] = 7,
	};

	return codes[state];
}
