/* SPDX-License-Identifier: GPL-2.0 */
/* ConnectX's part of a QP context. */
#ifndef HCASIM_CONNECTX_QP_CONTEXT_H
#define HCASIM_CONNECTX_QP_CONTEXT_H

#include "chips/common/chip_qp.h"

enum {
	QPC_NO_PREFETCH		= FLAG(0x08, 15),
	QPC_MAY_FAST_REGISTER	= FLAG(0x70, 11),
};

#define CX_QP_FIELDS 30

extern const struct context_field cx_qp_fields[CX_QP_FIELDS];

enum status cx_qp_attach(struct hcasim *hca, const struct command *cmd, struct chip_qp *qp);
const char *cx_qp_problem(struct hcasim *hca, const u8 *context, bool to_rtr);
void cx_qp_update(struct chip_qp *qp, bool to_rtr);

#endif
