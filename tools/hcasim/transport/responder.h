/* SPDX-License-Identifier: GPL-2.0 */
/* The responder of an RC or UC QP. */
#ifndef HCASIM_TRANSPORT_RESPONDER_H
#define HCASIM_TRANSPORT_RESPONDER_H

#include "qp.h"

enum step responder_step(struct qp *qp);
void responder_receive(struct qp *qp, const struct packet *packet);

#endif
