/* SPDX-License-Identifier: GPL-2.0 */
/* Bring-up and teardown */
#ifndef MTHCA_BRINGUP_H
#define MTHCA_BRINGUP_H

struct delayed_work;
struct mthca_dev;
struct pci_dev;

int mthca_probe_failed(struct pci_dev *pdev, const char *step, int err);
struct mthca_dev *mthca_bring_up(struct pci_dev *pdev, struct delayed_work *restart_work);
void mthca_tear_down(struct mthca_dev *dev);

#endif
