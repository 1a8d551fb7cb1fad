/* SPDX-License-Identifier: GPL-2.0 */
/* Detecting a fatal error, and stopping an adapter without the help of its firmware */
#ifndef MTHCA_HALT_H
#define MTHCA_HALT_H

struct mthca_hca;

void mthca_schedule_flush(struct mthca_hca *hca);
void mthca_fence(struct mthca_hca *hca, const char *cause);
void mthca_stop_dma(struct mthca_hca *hca);
void mthca_halt(struct mthca_hca *hca, const char *cause);
void mthca_halt_to_reclaim(struct mthca_hca *hca);
void mthca_check_health(struct mthca_hca *hca);

#endif
