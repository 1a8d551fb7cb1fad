/* SPDX-License-Identifier: GPL-2.0 */
/* Validation of received MADs. It uses no state of the port and has no side effects. */
#ifndef IB_CORE_MAD_PARSE_H
#define IB_CORE_MAD_PARSE_H

#include <rdma/ib_mad.h>

/* A receive buffer. The GRH is valid only if the completion has IB_WC_GRH. */
struct mad_packet {
	struct ib_grh grh;
	struct ib_mad mad;
};

const char *ib_mad_parse(const void *bytes, size_t len, enum ib_qp_type qp, u32 port,
			 struct mad_packet *packet);

#endif
