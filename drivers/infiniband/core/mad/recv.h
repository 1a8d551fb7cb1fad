/* SPDX-License-Identifier: GPL-2.0 */
/* The receive queues of QP0 and QP1 */
#ifndef IB_CORE_MAD_RECV_H
#define IB_CORE_MAD_RECV_H

#include "queues.h"

void ib_mad_local_work(struct work_struct *work);
void ib_mad_response_sent(struct ib_mad_agent *agent, struct ib_mad_send_wc *sent);
int ib_mad_post_receives(struct mad_qp *qp);
int ib_mad_alloc_receives(struct mad_qp *qp);
void ib_mad_free_receives(struct mad_qp *qp);

#endif
