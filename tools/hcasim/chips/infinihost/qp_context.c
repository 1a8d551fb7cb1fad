// SPDX-License-Identifier: GPL-2.0
/* Translation between a QP context and the transport's attributes. */
#include "transport/port.h"

#include "av.h"
#include "qp_context.h"
#include "variant.h"

#define UNLIMITED_IN_FLIGHT 15

void qp_context_decode(struct hcasim *hca, struct qp_attr *attr, const u8 *context)
{
	/* RST2INIT_QP admits no other codes. */
	static const enum service services[] = {
		[QPC_SERVICE_RC]	= SERVICE_RC,
		[QPC_SERVICE_UC]	= SERVICE_UC,
		[QPC_SERVICE_UD]	= SERVICE_UD,
		[QPC_SERVICE_MLX]	= SERVICE_MLX,
	};
	u32 log_in_flight = get(context, QPC_LOG_IN_FLIGHT);

	*attr = (struct qp_attr) {
		.service = services[get(context, QPC_SERVICE)],
		.port = port_find(hca, get(context, QPC_PORT)),
		.pd = get(context, QPC_PD),
		.pkey_index = get(context, QPC_PKEY_INDEX),
		.qkey = get(context, QPC_QKEY),
		.has_srq = get(context, QPC_USES_SRQ),
		.schedule_queue = get(context, is_tavor(hca) ? QPC_TAVOR_SCHEDULE_QUEUE :
							       QPC_SCHEDULE_QUEUE),

		.dest_qpn = get(context, QPC_REMOTE_QPN),
		.path_mtu = 128U << get(context, QPC_MTU),
		.max_message = BIT(get(context, QPC_LOG_MAX_MESSAGE)),

		.initiator_depth = BIT(get(context, QPC_LOG_INITIATOR_DEPTH)),
		.max_in_flight = log_in_flight == UNLIMITED_IN_FLIGHT ? UINT32_MAX :
									BIT(log_in_flight),
		.ack_request_interval = BIT(get(context, QPC_LOG_ACK_INTERVAL)),
		.local_ack_timeout = get(context, QPC_ACK_TIMEOUT),
		.retry_count = get(context, QPC_RETRY_COUNT),
		.rnr_retry = get(context, QPC_RNR_RETRY),

		.responder_resources = BIT(get(context, QPC_LOG_RESPONDER_RESOURCES)),
		.min_rnr_timer = get(context, QPC_MIN_RNR_TIMER),
		.remote_read = get(context, QPC_REMOTE_READ_ENABLE),
		.remote_write = get(context, QPC_REMOTE_WRITE_ENABLE),
		.remote_atomic = get(context, QPC_REMOTE_ATOMIC_ENABLE),
	};
	av_decode(&attr->av, context + QPC_PATH);
}

u32 qp_context_state(enum qp_state state)
{
	static const u8 codes[] = {
		[QP_RESET] = 0, [QP_INIT] = 1, [QP_RTR] = 2, [QP_RTS] = 3,
		[QP_SQ_ERROR] = 4, [QP_SQ_DRAINED] = 5, [QP_ERROR] = 6, [QP_SQ_DRAINING] = 7,
	};

	return codes[state];
}
