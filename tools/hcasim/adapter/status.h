/* SPDX-License-Identifier: GPL-2.0 */
#ifndef HCASIM_ADAPTER_STATUS_H
#define HCASIM_ADAPTER_STATUS_H

#include "core/hca.h"

void status_format(const struct hcasim *hca, char *text, size_t size);

#endif
