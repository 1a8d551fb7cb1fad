/* SPDX-License-Identifier: GPL-2.0 */
/* The target as a client of the InfiniBand core */
#ifndef SRPT_CLIENT_H
#define SRPT_CLIENT_H

#include <rdma/ib_verbs.h>

extern struct ib_client srpt_client;

#endif
