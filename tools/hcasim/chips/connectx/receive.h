/* SPDX-License-Identifier: GPL-2.0 */
/* Receive queues and SRQs. */
#ifndef HCASIM_CONNECTX_RECEIVE_H
#define HCASIM_CONNECTX_RECEIVE_H

#include "chips/common/command.h"
#include "transport/qp.h"

bool cx_rq_fetch(struct qp *base, struct receive_wqe *wqe);
void cx_rq_flush(struct qp *base);

enum status cx_sw2hw_srq(struct hcasim *hca, struct command *cmd);
enum status cx_query_srq(struct hcasim *hca, struct command *cmd);
enum status cx_hw2sw_srq(struct hcasim *hca, struct command *cmd);

#endif
