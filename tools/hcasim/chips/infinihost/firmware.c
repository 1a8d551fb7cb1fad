// SPDX-License-Identifier: GPL-2.0
/* RUN_FW, INIT_HCA and CLOSE_HCA, and the layout of the context tables. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "adapter/reset.h"
#include "core/hca.h"
#include "transport/scheduler.h"

#include "command.h"
#include "ddr.h"
#include "firmware.h"
#include "icm.h"
#include "mgm.h"
#include "object.h"
#include "state.h"
#include "variant.h"

enum {
	INIT_SINAI_KEYS		= FLAG(0x0c, 0),
	INIT_BIG_ENDIAN_HOST	= FLAG(0x14, 1),
	INIT_CHECK_AV_PORT	= FLAG(0x14, 0),
	INIT_QPC_BASE		= 0x30,
	INIT_LOG_QPS		= FIELD(0x34, 4, 0),
	INIT_SRQC_BASE		= 0x48,
	INIT_LOG_SRQS		= FIELD(0x4c, 4, 0),
	INIT_CQC_BASE		= 0x50,
	INIT_LOG_CQS		= FIELD(0x54, 4, 0),
	INIT_EQPC_BASE		= 0x60,
	INIT_EQC_BASE		= 0x80,
	INIT_LOG_EQS		= FIELD(0x84, 3, 0),
	INIT_RDB_BASE		= 0x90,
	INIT_MC_BASE		= 0xc0,
	INIT_LOG_MC_ENTRY_SIZE	= FIELD(0xd0, 4, 0),
	INIT_MC_BUCKETS		= FIELD(0xd4, 16, 0),
	INIT_LOG_MC_ENTRIES	= FIELD(0xd8, 4, 0),
	INIT_MPT_BASE		= 0xf0,
	INIT_MTT_SEGMENT	= FIELD(0xf8, 18, 16),
	INIT_LOG_MPTS		= FIELD(0xf8, 5, 0),
	INIT_MTT_BASE		= 0x100,
	INIT_LOG_UARC_PAGES	= FIELD(0x128, 21, 16),
	INIT_LOG_UARS		= FIELD(0x128, 11, 8),
	INIT_LOG_UAR_PAGES	= FIELD(0x128, 7, 0),
	INIT_UARC_BASE		= 0x138,

	/* Some bases share their low bits with a size. */
	BASE_LOW_BITS		= 0x1f,
	LOG_MAX_UARC_PAGES	= 16,
	LOG_UAR_PAGES		= 11,
	MIN_MTT_SEGMENT		= 64,
};

/* These follow the object tables, which enum object_kind indexes. */
enum {
	AREA_EQPC = OBJECT_KINDS,
	AREA_MTT,
	AREA_MULTICAST,
	AREA_UARC,
	AREAS
};

struct area {
	const char *name;
	u64 base, entry_size;
	u32 log_entries, log_limit;
	u64 reserved;		/* entries that firmware needs mapped from the start */
	bool size_aligned;
};

static u64 area_size(const struct area *area)
{
	return area->entry_size << area->log_entries;
}

static void describe_areas(const struct hcasim *hca, const u8 *in, struct area *areas)
{
	u32 mtt_unit = is_tavor(hca) ? MIN_MTT_SEGMENT << get(in, INIT_MTT_SEGMENT) : MTT_SIZE;

	areas[OBJECT_QP] = (struct area) {
		"QPC", get64(in, INIT_QPC_BASE), QPC_SIZE, get(in, INIT_LOG_QPS),
		LOG_MAX_QPS, BIT(LOG_RESERVED_QPS), true
	};
	areas[OBJECT_SRQ] = (struct area) {
		"SRQC", get64(in, INIT_SRQC_BASE), hca->faults.no_srq ? 0 : SRQC_SIZE,
		get(in, INIT_LOG_SRQS), LOG_MAX_SRQS, BIT(LOG_RESERVED_SRQS), true
	};
	areas[OBJECT_CQ] = (struct area) {
		"CQC", get64(in, INIT_CQC_BASE), CQC_SIZE, get(in, INIT_LOG_CQS),
		LOG_MAX_CQS, BIT(LOG_RESERVED_CQS), true
	};
	areas[OBJECT_EQ] = (struct area) {
		"EQC", get64(in, INIT_EQC_BASE), EQC_SIZE, get(in, INIT_LOG_EQS),
		LOG_MAX_EQS, 0, false
	};
	areas[OBJECT_MPT] = (struct area) {
		"MPT", get64(in, INIT_MPT_BASE), MPT_SIZE, get(in, INIT_LOG_MPTS),
		LOG_MAX_MPTS - get(in, INIT_SINAI_KEYS), BIT(LOG_RESERVED_MPTS), true
	};
	areas[AREA_EQPC] = (struct area) {
		"EQPC", get64(in, INIT_EQPC_BASE), variant_of(hca)->eqpc_size, get(in,
										   INIT_LOG_QPS),
		LOG_MAX_QPS, BIT(LOG_RESERVED_QPS), false
	};
	/* The device is never told how far the MTT extends past its reserved part. */
	areas[AREA_MTT] = (struct area) {
		"MTT", get64(in, INIT_MTT_BASE), mtt_unit, LOG_RESERVED_MTTS,
		LOG_RESERVED_MTTS, BIT(LOG_RESERVED_MTTS), true
	};
	areas[AREA_MULTICAST] = (struct area) {
		"multicast", get64(in, INIT_MC_BASE), BIT(get(in, INIT_LOG_MC_ENTRY_SIZE)),
		get(in, INIT_LOG_MC_ENTRIES), 16, BIT(get(in, INIT_LOG_MC_ENTRIES)), false
	};
	areas[AREA_UARC] = (struct area) {
		"UAR context", get64(in, INIT_UARC_BASE),
		(u64)PAGE_BYTES << get(in, INIT_LOG_UARC_PAGES), get(in, INIT_LOG_UARS),
		LOG_UAR_PAGES, 0, true
	};
	if (is_tavor(hca))
		areas[AREA_UARC] = (struct area) {
			.log_entries = LOG_UAR_PAGES - get(in, INIT_LOG_UAR_PAGES),
			.log_limit = LOG_UAR_PAGES,
		};

	for (unsigned int i = 0; i < AREAS; i++)
		areas[i].base &= ~(u64)BASE_LOW_BITS;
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

static enum status check_areas(struct hcasim *hca, const struct command *cmd,
			       const struct area *areas)
{
	for (unsigned int i = 0; i < AREAS; i++) {
		const char *problem = area_problem(hca, &areas[i]);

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

static void apply_init_hca(struct hcasim *hca, const u8 *in, const struct area *areas)
{
	struct init_hca_state *init = init_state(hca);

	*init = (struct init_hca_state) {
		.eqpc_base = areas[AREA_EQPC].base,
		.rdb_base = get64(in, INIT_RDB_BASE),
		.mtt_base = areas[AREA_MTT].base,
		.mtt_unit = areas[AREA_MTT].entry_size,
		.uarc_base = areas[AREA_UARC].base,
		.uarc_size = areas[AREA_UARC].entry_size,
		.uars = BIT(areas[AREA_UARC].log_entries),
		.uar_shift = PAGE_SHIFT + get(in, INIT_LOG_UAR_PAGES),
		.sinai_keys = get(in, INIT_SINAI_KEYS),
		.check_av_port = get(in, INIT_CHECK_AV_PORT),
		.multicast = {
			.entry_size = areas[AREA_MULTICAST].entry_size,
			.entries = BIT(areas[AREA_MULTICAST].log_entries),
			.buckets = get(in, INIT_MC_BUCKETS),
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

enum status cmd_init_hca(struct hcasim *hca, struct command *cmd)
{
	const struct icm *icm = &chip_state(hca)->icm;
	struct area areas[AREAS];
	enum status status;

	if (!is_tavor(hca) && (!icm->aux_pages_needed || icm->aux_pages < icm->aux_pages_needed))
		return command_reject(hca, cmd, STATUS_BAD_SYS_STATE,
				      "the ICM auxiliary area is incomplete");
	if (is_tavor(hca) && (get(cmd->in, INIT_SINAI_KEYS) || get(cmd->in, INIT_LOG_UARS) ||
			      get(cmd->in, INIT_LOG_UARC_PAGES)))
		return command_reject(hca, cmd, STATUS_BAD_PARAM,
				      "a field of mem-free mode is set");
	if (get(cmd->in, INIT_LOG_UARC_PAGES) > LOG_MAX_UARC_PAGES ||
	    get(cmd->in, INIT_LOG_UARS) + get(cmd->in, INIT_LOG_UAR_PAGES) > LOG_UAR_PAGES)
		return command_reject(hca, cmd, STATUS_BAD_PARAM,
				      "the UARs or their contexts are too large");

	describe_areas(hca, cmd->in, areas);
	status = check_areas(hca, cmd, areas);
	if (!status)
		apply_init_hca(hca, cmd->in, areas);
	return status;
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
	if (chip_state(hca)->icm.firmware_pages < FIRMWARE_PAGES)
		return command_reject(hca, cmd, STATUS_BAD_SYS_STATE,
				      "the firmware area has %" PRIu64 " of %d pages",
				      chip_state(hca)->icm.firmware_pages, FIRMWARE_PAGES);
	chip_state(hca)->stage = STAGE_FIRMWARE;
	return STATUS_OK;
}

enum status cmd_nop(struct hcasim *hca, struct command *cmd)
{
	return STATUS_OK;
}
