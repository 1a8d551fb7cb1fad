/* SPDX-License-Identifier: GPL-2.0 */
/* Interrupts */
#ifndef MTHCA_VERBS_IRQ_H
#define MTHCA_VERBS_IRQ_H

struct mthca_dev;

int mthca_start_irqs(struct mthca_dev *dev);
void mthca_stop_irqs(struct mthca_dev *dev);

#endif
