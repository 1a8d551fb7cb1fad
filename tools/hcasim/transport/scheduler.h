/* SPDX-License-Identifier: GPL-2.0 */
/* Starting, running and stopping the QPs. */
#ifndef HCASIM_TRANSPORT_SCHEDULER_H
#define HCASIM_TRANSPORT_SCHEDULER_H

#include "core/hca.h"

void scheduler_start(struct hcasim *hca, bool big_endian_host);
/* Discards held completions.  The chip destroys its QPs afterwards. */
void scheduler_stop(struct hcasim *hca);
/* Returns the time at which to call again. */
u64 scheduler_run(struct hcasim *hca, u64 now);

#endif
