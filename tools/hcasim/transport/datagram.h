/* SPDX-License-Identifier: GPL-2.0 */
/* The unreliable datagram service. */
#ifndef HCASIM_TRANSPORT_DATAGRAM_H
#define HCASIM_TRANSPORT_DATAGRAM_H

#include "qp.h"

enum step datagram_step(struct qp *qp);
void datagram_receive(struct qp *qp, const struct packet *packet);

#endif
