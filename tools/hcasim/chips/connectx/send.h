/* SPDX-License-Identifier: GPL-2.0 */
/* The send doorbell, and send WQEs. */
#ifndef HCASIM_CONNECTX_SEND_H
#define HCASIM_CONNECTX_SEND_H

#include "transport/qp.h"

void cx_sq_doorbell(struct hcasim *hca, u32 uar, u32 qpn);
enum wc_status cx_sq_fetch(struct qp *base, u32 index, struct send_wqe *wqe);
enum wc_status cx_sq_fetch_av(struct qp *base, struct address_vector *av);
enum wc_status cx_sq_execute_local(struct qp *base, enum wr_opcode opcode);

#endif
