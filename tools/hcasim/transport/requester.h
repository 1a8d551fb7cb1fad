/* SPDX-License-Identifier: GPL-2.0 */
/* The requester of an RC or UC QP. */
#ifndef HCASIM_TRANSPORT_REQUESTER_H
#define HCASIM_TRANSPORT_REQUESTER_H

#include "qp.h"

void requester_start(struct qp *qp, u32 psn);
void requester_resume(struct qp *qp);
enum step requester_step(struct qp *qp);
void requester_receive(struct qp *qp, const struct packet *packet);
void requester_timer(struct qp *qp);

#endif
