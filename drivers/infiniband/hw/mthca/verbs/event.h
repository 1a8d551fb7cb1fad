/* SPDX-License-Identifier: GPL-2.0 */
/* Polling an EQ, and dispatching its events */
#ifndef MTHCA_VERBS_EVENT_H
#define MTHCA_VERBS_EVENT_H

#include <linux/types.h>

struct mthca_eq;

bool mthca_poll_eq(struct mthca_eq *eq);

#endif
