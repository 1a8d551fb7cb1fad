/* SPDX-License-Identifier: GPL-2.0 */
/* Polling for catastrophic errors, and reporting a halted adapter */
#ifndef MTHCA_HEALTH_H
#define MTHCA_HEALTH_H

struct mthca_dev;

int mthca_start_health_poll(struct mthca_dev *dev);
void mthca_stop_health_poll(struct mthca_dev *dev);

#endif
