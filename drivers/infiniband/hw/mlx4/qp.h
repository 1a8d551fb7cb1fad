/* SPDX-License-Identifier: GPL-2.0 */
/* Queue pairs */
#ifndef MLX4_IB_QP_H
#define MLX4_IB_QP_H

#include <linux/mlx4/qp.h>

#include "ring.h"
#include "wq.h"

/* Fields of a QP context that <linux/mlx4/qp.h> does not name */
#define QPC_STATE		GENMASK(31, 28)
#define QPC_SERVICE		GENMASK(23, 16)
#define QPC_MIGRATION		GENMASK(12, 11)
#define QPC_MTU			GENMASK(7, 5)
#define QPC_NO_PREFETCH		BIT(7)
#define QPC_LOG_SLOTS		GENMASK(6, 3)
#define QPC_ACK_TIMEOUT		GENMASK(7, 3)
#define QPC_LOG_ACK_INTERVAL	GENMASK(31, 28)
#define QPC_LOG_RA_MAX		GENMASK(23, 21)
#define QPC_RETRY		GENMASK(18, 16)
#define QPC_RNR_RETRY		GENMASK(15, 13)
#define QPC_FAST_REGISTRATION	BIT(11)
#define QPC_RNR_TIMER		GENMASK(28, 24)
#define QPC_USES_SRQ		BIT(24)
#define QPC_NUMBER		GENMASK(23, 0)

/* The adapter prefetches a send queue in pieces, up to so far beyond the last WQE. */
#define MLX4_IB_PIECE		MLX4_INLINE_ALIGN
#define MLX4_IB_PREFETCH	2048

/* What later transitions, or sends, need again */
struct mlx4_ib_qp_settings {
	u32 port;
	u32 qkey;
	int access;
	u16 pkey_index;
	u8 sl;
	u8 responder_resources;
};

struct mlx4_ib_qp {
	struct ib_qp ib;
	struct mlx4_qp hw;
	struct mlx4_ib_ring ring;	/* both queues */
	struct mlx4_ib_record record;	/* counts receives */
	struct mlx4_ib_wq sq;
	struct mlx4_ib_wq rq;
	struct mlx4_uar *uar;
	u32 max_inline;
	u32 psn;			/* the next of QP0 or QP1 */
	int forced_send_flags;
	bool takes_simple_wqes;		/* see mlx4_ib_is_simple() */
	bool no_prefetch;
	bool is_user;
	struct list_head node;		/* among the kernel's */

	struct mutex mutex;		/* the rest */
	enum ib_qp_state state;
	struct mlx4_ib_qp_settings settings;
	struct list_head groups;
};

static inline struct mlx4_ib_qp *to_mlx4_qp(struct ib_qp *ibqp)
{
	return container_of(ibqp, struct mlx4_ib_qp, ib);
}

static inline bool mlx4_ib_qp_is_special(const struct mlx4_ib_qp *qp)
{
	return qp->ib.qp_type == IB_QPT_SMI || qp->ib.qp_type == IB_QPT_GSI;
}

static inline bool mlx4_ib_qp_is_connected(const struct mlx4_ib_qp *qp)
{
	return qp->ib.qp_type == IB_QPT_RC || qp->ib.qp_type == IB_QPT_UC;
}

static inline void *mlx4_ib_wqe_at(struct mlx4_ib_qp *qp, const struct mlx4_ib_wq *wq, u32 counter)
{
	return mlx4_ib_ring_at(&qp->ring,
			       wq->offset + (mlx4_ib_wq_slot(wq, counter) << wq->stride_shift));
}

static inline struct ib_qp_cap mlx4_ib_qp_cap(const struct mlx4_ib_qp *qp)
{
	return (struct ib_qp_cap){ qp->sq.max_wr, qp->rq.max_wr, qp->sq.max_sge, qp->rq.max_sge,
				   qp->max_inline };
}

static inline void mlx4_ib_dispatch_qp_event(struct mlx4_ib_qp *qp, enum ib_event_type type)
{
	struct ib_event event = { .device = qp->ib.device, .event = type, .element.qp = &qp->ib };

	qp->ib.event_handler(&event, qp->ib.qp_context);
}

#endif
