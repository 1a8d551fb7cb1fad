// SPDX-License-Identifier: GPL-2.0
/* INTx and MSI-X, with their faults and counters. */
#include "hca.h"
#include "interrupt.h"

void intx_assert(struct hcasim *hca)
{
	if (hca->intx || hca->faults.no_intx)
		return;
	hca->intx = true;
	hca->counters.intx_interrupts++;
	hca->host->set_intx(hca->opaque, true);
}

void intx_deassert(struct hcasim *hca)
{
	hca->intx = false;
	hca->host->set_intx(hca->opaque, false);
}

void msix_send(struct hcasim *hca, unsigned int vector)
{
	u32 limit = hca->faults.working_vectors;

	if (hca->faults.no_msix || (limit && vector >= limit))
		return;
	if (hca->host->send_message(hca->opaque, vector))
		hca->counters.msix_interrupts++;
	else
		violation(hca, "an EQ fires vector %u, but MSI-X is off", vector);
}
