/* SPDX-License-Identifier: GPL-2.0 */
/* Testing that interrupts arrive */
#ifndef MTHCA_VERBS_IRQ_TEST_H
#define MTHCA_VERBS_IRQ_TEST_H

struct mthca_dev;

int mthca_test_irqs(struct mthca_dev *dev);

#endif
