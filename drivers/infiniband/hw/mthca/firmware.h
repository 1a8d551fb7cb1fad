/* SPDX-License-Identifier: GPL-2.0 */
/* The steps of bring-up that identify the firmware and the board, and INIT_HCA */
#ifndef MTHCA_FIRMWARE_H
#define MTHCA_FIRMWARE_H

struct mthca_dev;

int mthca_identify_firmware(struct mthca_dev *dev);
void mthca_unmap_cmd_doorbell(struct mthca_dev *dev);
int mthca_start_hca(struct mthca_dev *dev);
void mthca_stop_hca(struct mthca_dev *dev);
int mthca_identify_board(struct mthca_dev *dev);

#endif
