// SPDX-License-Identifier: GPL-2.0
/* What an observer outside the guest can count. */
#include <inttypes.h>
#include <stdio.h>

#include "counters.h"
#include "family.h"

void counters_format(const struct hcasim *hca, char *text, size_t size)
{
	const struct counters *counters = &hca->counters;
	const struct resource_usage usage = hca->chip->family->usage(hca);
	const bool dma_possible = usage.firmware_runs && !hca->reset_requested &&
				  hca->host->is_bus_master(hca->opaque);
	const struct {
		const char *name;
		u64 value;
	} rows[] = {
		{ "firmware_commands", counters->firmware_commands },
		{ "mmio_reads", counters->mmio_reads },
		{ "mmio_writes", counters->mmio_writes },
		{ "send_doorbells", counters->send_doorbells },
		{ "interrupts", counters->msix_interrupts + counters->intx_interrupts },
		{ "msix_interrupts", counters->msix_interrupts },
		{ "intx_interrupts", counters->intx_interrupts },
		{ "packets_sent", counters->packets_sent },
		{ "packets_received", counters->packets_received },
		{ "retransmissions", counters->retransmissions },
		{ "rnr_naks", counters->rnr_naks },
		{ "resets", counters->resets },
		{ "live_objects", usage.qps + usage.srqs + usage.cqs + usage.eqs + usage.regions +
				  usage.lams },
		{ "live_qps", usage.qps },
		{ "live_srqs", usage.srqs },
		{ "live_cqs", usage.cqs },
		{ "live_eqs", usage.eqs },
		{ "live_regions", usage.regions },
		{ "live_lams", usage.lams },
		{ "mapped_pages", usage.mapped_pages },
		{ "dma_possible", dma_possible },
		{ "violations", counters->violations },
	};
	size_t used = 0;

	for (size_t i = 0; i < ARRAY_SIZE(rows) && used < size; i++)
		used += snprintf(text + used, size - used, "%s\"%s\": %" PRIu64 "%s",
				 i ? ", " : "{", rows[i].name, rows[i].value,
				 i + 1 == ARRAY_SIZE(rows) ? "}" : "");
}
