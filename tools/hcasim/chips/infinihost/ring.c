// SPDX-License-Identifier: GPL-2.0
/* The region in which a QP has its WQEs. */
#include "chips/common/mr.h"

#include "ring.h"

bool qp_read_ring(struct chip_qp *qp, u32 address, u8 *data, size_t length)
{
	struct mr_range range = {
		.pd = qp_get(qp, QPC_PD),
		.key = qp_get(qp, QPC_WQE_LKEY),
		.address = (u64)qp_get(qp, QPC_WQE_BASE_HIGH) << 32 | address,
		.length = length,
	};

	return mr_read(qp->base.hca, range, LOCAL_READ, data);
}
