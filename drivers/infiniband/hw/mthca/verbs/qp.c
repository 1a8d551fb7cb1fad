// SPDX-License-Identifier: GPL-2.0
/* What the QP verbs share: capacities, events, and the QPNs of QP0 and QP1 */

#include "../dev.h"
#include "../fw/commands.h"
#include "qp.h"

struct ib_qp_cap mthca_qp_cap(const struct mthca_qp *qp)
{
	return (struct ib_qp_cap){
		.max_send_wr = qp->sq.size,
		.max_send_sge = qp->sq.max_sge,
		.max_inline_data = qp->max_inline,
		.max_recv_wr = qp->rq.size,
		.max_recv_sge = qp->rq.max_sge,
	};
}

void mthca_dispatch_qp_event(struct mthca_qp *qp, enum ib_event_type type)
{
	struct ib_event event = { .device = qp->ib.device, .event = type, .element.qp = &qp->ib };

	if (qp->ib.event_handler)
		qp->ib.event_handler(&event, qp->ib.qp_context);
}

/* QP0 and QP1 each take a pair of QPNs, even on a chip with one port. */
u32 mthca_special_qpn(struct mthca_dev *dev, enum ib_qp_type type, u32 port)
{
	return dev->special_qpn + (type == IB_QPT_GSI ? MTHCA_MAX_PORTS : 0) + port - 1;
}

/* After CONF_SPECIAL_QP, firmware passes every received MAD to the host. */
int mthca_enable_special_qps(struct mthca_dev *dev)
{
	struct mthca_table *table = &dev->tables[MTHCA_QPC];
	int err;

	dev->special_qpn = ALIGN(table->reserved, 2);
	table->first_free = dev->special_qpn + 2 * MTHCA_MAX_PORTS;

	err = mthca_CONF_SPECIAL_QP(&dev->hcr, IB_QPT_SMI, mthca_special_qpn(dev, IB_QPT_SMI, 1));
	if (err)
		return err;
	err = mthca_CONF_SPECIAL_QP(&dev->hcr, IB_QPT_GSI, mthca_special_qpn(dev, IB_QPT_GSI, 1));
	if (err)
		mthca_CONF_SPECIAL_QP_off(&dev->hcr, IB_QPT_SMI);
	return err;
}

void mthca_disable_special_qps(struct mthca_dev *dev)
{
	mthca_CONF_SPECIAL_QP_off(&dev->hcr, IB_QPT_GSI);
	mthca_CONF_SPECIAL_QP_off(&dev->hcr, IB_QPT_SMI);
}
