/* SPDX-License-Identifier: GPL-2.0 */
/* Power-on and resets. */
#ifndef HCASIM_ADAPTER_RESET_H
#define HCASIM_ADAPTER_RESET_H

#include "core/hca.h"

#define REBOOT_TIME		(100 * MILLISECOND)
#define SLOW_REBOOT_TIME	(1500 * MILLISECOND)

void reset_ports(struct hcasim *hca);
void power_on(struct hcasim *hca);
void power_cycle(struct hcasim *hca);
void restart_chip(struct hcasim *hca);
void reset_request(struct hcasim *hca, u64 duration);
bool reset_in_progress(const struct hcasim *hca);

#endif
