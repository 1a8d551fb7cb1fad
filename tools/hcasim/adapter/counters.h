/* SPDX-License-Identifier: GPL-2.0 */
/* The counters that the lab reads. */
#ifndef HCASIM_ADAPTER_COUNTERS_H
#define HCASIM_ADAPTER_COUNTERS_H

#include "core/hca.h"

void counters_format(const struct hcasim *hca, char *text, size_t size);

#endif
