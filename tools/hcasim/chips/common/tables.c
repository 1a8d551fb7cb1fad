// SPDX-License-Identifier: GPL-2.0
/* RUN_FW, CLOSE_HCA, and the layout of the context tables that INIT_HCA gives. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "adapter/reset.h"
#include "transport/scheduler.h"

#include "ddr.h"
#include "icm.h"
#include "mgm.h"
#include "object.h"
#include "ops.h"
#include "tables.h"

/* Some bases share their low bits with a size. */
#define BASE_LOW_BITS 0x1f

static u64 area_size(const struct area *area)
{
	return area->entry_size << area->log_entries;
}

static const char *area_problem(struct hcasim *hca, const struct area *area)
{
	struct icm_range reserved = { area->base, area->reserved * area->entry_size };

	if (area->log_entries > area->log_limit)
		return "is larger than the device allows";
	if (!area->entry_size)
		return NULL;
	if (BIT(area->log_entries) < area->reserved)
		return "is smaller than its reserved part";
	if (is_tavor(hca) && !ddr_at(hca, area->base, area_size(area)))
		return "lies outside the driver's part of the on-board memory";
	if (!is_tavor(hca) &&
	    (area->base > MAX_ICM_SIZE || area_size(area) > MAX_ICM_SIZE - area->base))
		return "lies outside ICM";
	if (area->base % (area->size_aligned ? area_size(area) : area->entry_size))
		return "is misaligned";
	if (!icm_is_mapped(hca, icm_footprint(hca, reserved, area_size(area))))
		return "is not mapped where firmware uses it";
	return NULL;
}

static bool areas_overlap(const struct area *a, const struct area *b)
{
	return a->entry_size && b->entry_size &&
	       a->base < b->base + area_size(b) && b->base < a->base + area_size(a);
}

enum status check_areas(struct hcasim *hca, const struct command *cmd, struct area *areas,
			unsigned int count)
{
	const struct icm *icm = &chip_state(hca)->icm;

	if (!is_tavor(hca) && (!icm->aux_pages_needed || icm->aux_pages < icm->aux_pages_needed))
		return command_reject(hca, cmd, STATUS_BAD_SYS_STATE,
				      "the ICM auxiliary area is incomplete");
	for (unsigned int i = 0; i < count; i++) {
		const char *problem;

		areas[i].base &= ~(u64)BASE_LOW_BITS;
		problem = area_problem(hca, &areas[i]);
		if (problem)
			return command_reject(hca, cmd, STATUS_BAD_PARAM,
					      "the %s table of 2^%u entries at %#" PRIx64 " %s",
					      areas[i].name, areas[i].log_entries, areas[i].base,
					      problem);
		for (unsigned int j = 0; j < i; j++)
			if (areas_overlap(&areas[i], &areas[j]))
				return command_reject(hca, cmd, STATUS_BAD_PARAM,
						      "the %s and %s tables overlap", areas[i].name,
						      areas[j].name);
	}
	return STATUS_OK;
}

/* The family then sets the UARs' number, the multicast buckets and what is its own. */
void firmware_open(struct hcasim *hca, const u8 *in, const struct area *areas)
{
	struct init_hca_state *init = init_state(hca);

	*init = (struct init_hca_state) {
		.rdb_base = get64(in, INIT_RDB_BASE),
		.mtt_base = areas[AREA_MTT].base,
		.mtt_unit = areas[AREA_MTT].entry_size,
		.uar_shift = PAGE_SHIFT + get(in, INIT_LOG_UAR_PAGES),
		.check_av_port = get(in, INIT_CHECK_AV_PORT),
		.multicast = {
			.entry_size = areas[AREA_MULTICAST].entry_size,
			.entries = BIT(areas[AREA_MULTICAST].log_entries),
		},
	};

	for (unsigned int kind = 0; kind < OBJECT_KINDS; kind++) {
		struct table *table = &init->tables[kind];

		table->base = areas[kind].base;
		table->entry_size = areas[kind].entry_size;
		table->entries = BIT(areas[kind].log_entries);
		table->reserved = areas[kind].reserved;
		table->slots = zalloc(table->entries, sizeof(struct object *));
	}
	scheduler_start(hca, get(in, INIT_BIG_ENDIAN_HOST));
	chip_state(hca)->stage = STAGE_INITIALIZED;
}

void firmware_close(struct hcasim *hca)
{
	if (chip_state(hca)->stage != STAGE_INITIALIZED)
		return;

	scheduler_stop(hca);
	multicast_free(hca);
	object_drop_all(hca);
	for (unsigned int kind = 0; kind < OBJECT_KINDS; kind++)
		free(init_state(hca)->tables[kind].slots);
	memset(init_state(hca), 0, sizeof(struct init_hca_state));
	chip_state(hca)->stage = STAGE_FIRMWARE;
	reset_ports(hca);
}

enum status cmd_close_hca(struct hcasim *hca, struct command *cmd)
{
	firmware_close(hca);
	return STATUS_OK;
}

enum status cmd_run_fw(struct hcasim *hca, struct command *cmd)
{
	u32 needed = firmware_ops(hca)->firmware_pages;

	if (chip_state(hca)->icm.firmware_pages < needed)
		return command_reject(hca, cmd, STATUS_BAD_SYS_STATE,
				      "the firmware area has %" PRIu64 " of %u pages",
				      chip_state(hca)->icm.firmware_pages, needed);
	chip_state(hca)->stage = STAGE_FIRMWARE;
	return STATUS_OK;
}

enum status cmd_nop(struct hcasim *hca, struct command *cmd)
{
	return STATUS_OK;
}
