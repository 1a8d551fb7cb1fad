/* SPDX-License-Identifier: GPL-2.0 */
/* The QP context */
#ifndef MTHCA_PRM_QP_H
#define MTHCA_PRM_QP_H

#include <linux/build_bug.h>
#include <linux/stddef.h>

#include "av.h"

/* One responder resource: the state of an incoming RDMA read or atomic */
#define MTHCA_RDB_SIZE		32

/* The mailbox of a transition. PRM: qp_ee_state_transitions, queue_pair_ee_context_entry */
struct mthca_qp_context {
	__be32 options;
#define QP_OPT_ALT_PATH		BIT(0)
#define QP_OPT_ACCESS		GENMASK(3, 1)
#define QP_OPT_PKEY_INDEX	BIT(4)
#define QP_OPT_QKEY		BIT(5)
#define QP_OPT_RNR_TIMER	BIT(6)
#define QP_OPT_PATH		BIT(7)
#define QP_OPT_SRA_MAX		BIT(8)
#define QP_OPT_RRA_MAX		BIT(9)
#define QP_OPT_MIGRATION	BIT(10)
#define QP_OPT_PORT		BIT(11)
#define QP_OPT_RETRY		BIT(12)
#define QP_OPT_ALT_RNR_RETRY	BIT(13)
#define QP_OPT_ACK_TIMEOUT	BIT(14)
#define QP_OPT_RNR_RETRY	BIT(15)
#define QP_OPT_SCHEDULE_QUEUE	BIT(16)
	__be32 reserved1;
	__be32 flags;
#define QPC_STATE		GENMASK(31, 28)
#define QPC_STATE_RESET		0
#define QPC_STATE_DRAINING	7
#define QPC_SERVICE		GENMASK(18, 16)
#define QPC_SERVICE_RC		0
#define QPC_SERVICE_UC		1
#define QPC_SERVICE_UD		3
#define QPC_SERVICE_MLX		7
#define QPC_MIGRATION		GENMASK(12, 11)
#define QPC_ARMED		0
#define QPC_REARM		1
#define QPC_MIGRATED		3
#define QPC_WQE_EVENTS		BIT(8)
	__be32 tavor_schedule_queue;
	__be32 sizes;
#define QPC_MTU			GENMASK(31, 29)
#define QPC_LOG_MESSAGE		GENMASK(28, 24)
#define QPC_LOG_RQ_SIZE		GENMASK(22, 19)
#define QPC_RQ_STRIDE		GENMASK(18, 16)
#define QPC_LOG_SQ_SIZE		GENMASK(14, 11)
#define QPC_SQ_STRIDE		GENMASK(10, 8)
#define QPC_SCHEDULE_QUEUE	GENMASK(3, 0)
	__be32 uar;
	__be32 qpn;
	__be32 remote_qpn;
	__be32 reserved2[2];
	struct mthca_path path;
	struct mthca_path alternate_path;
	__be32 reserved3;
	__be32 pd;
	__be32 ring_high;
	__be32 ring_lkey;
	__be32 requester;
#define QPC_LOG_ACK_INTERVAL	GENMASK(31, 28)
#define QPC_LOG_IN_FLIGHT	GENMASK(27, 24)
#define QPC_LOG_RA_MAX		GENMASK(23, 21)	/* sra_max; rra_max in responder */
#define QPC_RETRY		GENMASK(18, 16)
#define QPC_READ		BIT(15)		/* these three are in responder too */
#define QPC_WRITE		BIT(14)
#define QPC_ATOMIC		BIT(13)
#define QPC_NO_CREDITS		BIT(4)
#define QPC_SIGNAL_ALL		BIT(3)
	__be32 reserved4;
	__be32 send_psn;
	__be32 send_cqn;
	__be32 send_ring;
	__be32 sq_db;
	__be32 reserved5[2];
	__be32 responder;
	__be32 recv_psn;
#define QPC_RNR_TIMER		GENMASK(28, 24)
	__be32 rdb;
	__be32 recv_cqn;
	__be32 recv_ring;
	__be32 rq_db;
	__be32 qkey;
	__be32 srq;
#define QPC_USES_SRQ		BIT(24)
};

static_assert(offsetof(struct mthca_qp_context, srq) == 0x08 + 0xac);

#endif
