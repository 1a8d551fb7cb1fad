/* SPDX-License-Identifier: GPL-2.0 */
/* The send doorbell and send WQEs. */
#ifndef HCASIM_INFINIHOST_SEND_H
#define HCASIM_INFINIHOST_SEND_H

#include "transport/qp.h"

void sq_doorbell(struct hcasim *hca, u32 uar, const u8 *doorbell);

/* For struct transport_ops */
enum wc_status sq_fetch(struct qp *base, u32 index, struct send_wqe *wqe);
enum wc_status sq_fetch_av(struct qp *base, struct address_vector *av);

#endif
