/* SPDX-License-Identifier: GPL-2.0 */
/* The next segment, and the scatter list behind it. */
#ifndef HCASIM_INFINIHOST_WQE_H
#define HCASIM_INFINIHOST_WQE_H

#include "chips/common/wqe.h"

/* The next segment, at the start of every WQE, links it to its successor. */
enum {
	WQE_NEXT_ADDRESS	= FIELD(0x00, 31, 6),
	WQE_NEXT_OPCODE		= FIELD(0x00, 4, 0),
	WQE_NEXT_UNITS		= FIELD(0x04, 5, 0),
};

/* The receive's id must be set. */
void wqe_parse_scatter(struct hcasim *hca, struct receive_wqe *receive, u32 pd, const u8 *wqe,
		       size_t end);

#endif
