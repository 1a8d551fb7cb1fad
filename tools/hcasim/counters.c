// SPDX-License-Identifier: GPL-2.0
/* What an observer outside the guest can count. */
#include <inttypes.h>
#include <stdio.h>

#include "hca.h"

static u64 live_objects(const struct hcasim *hca)
{
	u64 total = 0;

	for (unsigned int kind = 0; kind < OBJECT_KINDS; kind++)
		total += hca->state.live[kind];
	return total;
}

static bool dma_possible(const struct hcasim *hca)
{
	return hca->state.stage != STAGE_BOOTED && !hca->reset_requested &&
	       hca->host->is_bus_master(hca->opaque);
}

void hcasim_format_counters(const struct hcasim *hca, char *text, size_t size)
{
	const struct counters *counters = &hca->counters;
	const struct icm *icm = &hca->state.icm;
	const struct {
		const char *name;
		u64 value;
	} rows[] = {
		{ "firmware_commands", counters->firmware_commands },
		{ "mmio_reads", counters->mmio_reads },
		{ "mmio_writes", counters->mmio_writes },
		{ "interrupts", counters->msix_interrupts + counters->intx_interrupts },
		{ "msix_interrupts", counters->msix_interrupts },
		{ "intx_interrupts", counters->intx_interrupts },
		{ "packets_sent", counters->packets_sent },
		{ "packets_received", counters->packets_received },
		{ "retransmissions", counters->retransmissions },
		{ "rnr_naks", counters->rnr_naks },
		{ "resets", counters->resets },
		{ "live_objects", live_objects(hca) },
		{ "live_qps", hca->state.live[OBJECT_QP] },
		{ "live_srqs", hca->state.live[OBJECT_SRQ] },
		{ "live_cqs", hca->state.live[OBJECT_CQ] },
		{ "live_eqs", hca->state.live[OBJECT_EQ] },
		{ "live_regions", hca->state.live[OBJECT_REGION] },
		{ "mapped_pages", icm->pages + icm->firmware_pages + icm->aux_pages },
		{ "dma_possible", dma_possible(hca) },
		{ "violations", counters->violations },
	};
	size_t used = 0;

	for (size_t i = 0; i < ARRAY_SIZE(rows) && used < size; i++)
		used += snprintf(text + used, size - used, "%s\"%s\": %" PRIu64 "%s",
				 i ? ", " : "{", rows[i].name, rows[i].value,
				 i + 1 == ARRAY_SIZE(rows) ? "}" : "");
}
