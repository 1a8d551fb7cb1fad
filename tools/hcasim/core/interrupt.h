/* SPDX-License-Identifier: GPL-2.0 */
/* INTx and MSI-X. */
#ifndef HCASIM_CORE_INTERRUPT_H
#define HCASIM_CORE_INTERRUPT_H

#include "hca.h"

void intx_assert(struct hcasim *hca);
void intx_deassert(struct hcasim *hca);
void msix_send(struct hcasim *hca, unsigned int vector);

#endif
