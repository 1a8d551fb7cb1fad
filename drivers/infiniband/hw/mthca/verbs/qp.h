/* SPDX-License-Identifier: GPL-2.0 */
/* Queue pairs */
#ifndef MTHCA_VERBS_QP_H
#define MTHCA_VERBS_QP_H

#include <rdma/ib_verbs.h>

#include "../mem/ring.h"
#include "wq.h"

struct mthca_ucontext;

struct mthca_qp {
	struct ib_qp ib;
	struct mthca_ucontext *ucontext;
	struct mthca_ring ring;
	struct mthca_wq sq;
	struct mthca_wq rq;
	u32 qpn;			/* the adapter's; for QP0 and QP1 it is not ib.qp_num */
	u32 max_inline;
	bool signal_all;
	bool takes_simple_wqes;		/* see mthca_write_simple_wqes() */

	struct mutex mutex;		/* transitions, and the attributes below */
	enum ib_qp_state state;		/* as last set; an error changes only the adapter's copy */
	u8 port;
	u8 responder_resources;
	int access;
	u16 pkey_index;
	u32 qkey;

	u32 psn;			/* of QP0 or QP1; advanced under sq.lock */
};

#define to_mthca_qp(ptr)	container_of(ptr, struct mthca_qp, ib)

static inline bool mthca_qp_is_special(const struct mthca_qp *qp)
{
	return qp->ib.qp_type == IB_QPT_SMI || qp->ib.qp_type == IB_QPT_GSI;
}

static inline bool mthca_qp_is_connected(const struct mthca_qp *qp)
{
	return qp->ib.qp_type == IB_QPT_RC || qp->ib.qp_type == IB_QPT_UC;
}

struct ib_qp_cap mthca_qp_cap(const struct mthca_qp *qp);
void mthca_dispatch_qp_event(struct mthca_qp *qp, enum ib_event_type type);
u32 mthca_special_qpn(struct mthca_dev *dev, enum ib_qp_type type, u32 port);
int mthca_enable_special_qps(struct mthca_dev *dev);
void mthca_disable_special_qps(struct mthca_dev *dev);

#endif
