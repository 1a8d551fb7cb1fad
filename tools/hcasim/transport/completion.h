/* SPDX-License-Identifier: GPL-2.0 */
/* The path of a work completion from its QP to the chip's CQ. */
#ifndef HCASIM_TRANSPORT_COMPLETION_H
#define HCASIM_TRANSPORT_COMPLETION_H

#include "qp.h"

void qp_complete(struct qp *qp, struct completion completion);
void completions_release(struct hcasim *hca, const struct qp *only);
void completions_discard(struct hcasim *hca);

#endif
