/* SPDX-License-Identifier: GPL-2.0 */
/* The control registers, the UARs and the BlueFlame pages. */
#ifndef HCASIM_CONNECTX_REGISTERS_H
#define HCASIM_CONNECTX_REGISTERS_H

#include "core/hca.h"

u64 cx_read(struct hcasim *hca, enum hcasim_bar bar, u32 offset, unsigned int size);
void cx_write(struct hcasim *hca, enum hcasim_bar bar, u32 offset, unsigned int size, u64 value);

#endif
