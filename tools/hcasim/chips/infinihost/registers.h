/* SPDX-License-Identifier: GPL-2.0 */
/* Accesses to the BARs and to configuration space. */
#ifndef HCASIM_INFINIHOST_REGISTERS_H
#define HCASIM_INFINIHOST_REGISTERS_H

#include "core/hca.h"

u64 registers_read(struct hcasim *hca, enum hcasim_bar bar, u32 offset, unsigned int size);
void registers_write(struct hcasim *hca, enum hcasim_bar bar, u32 offset, unsigned int size,
		     u64 value);

#endif
