// SPDX-License-Identifier: GPL-2.0
/* INIT_HCA. */
#include "chips/common/tables.h"

#include "firmware.h"
#include "variant.h"

enum {
	INIT_SINAI_KEYS		= FLAG(0x0c, 0),
	INIT_EQPC_BASE		= 0x60,
	INIT_LOG_EQS		= FIELD(0x84, 3, 0),
	INIT_MC_BUCKETS		= FIELD(0xd4, 16, 0),
	INIT_MTT_SEGMENT	= FIELD(0xf8, 18, 16),
	INIT_LOG_UARC_PAGES	= FIELD(0x128, 21, 16),
	INIT_LOG_UARS		= FIELD(0x128, 11, 8),
	INIT_UARC_BASE		= 0x138,

	LOG_MAX_UARC_PAGES	= 16,
	LOG_UAR_PAGES		= 11,
	MIN_MTT_SEGMENT		= 64,
};

enum {
	AREA_EQPC = COMMON_AREAS,
	AREA_UARC,
	AREAS
};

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
}

enum status cmd_init_hca(struct hcasim *hca, struct command *cmd)
{
	struct init_hca_state *init = init_state(hca);
	struct area areas[AREAS];
	enum status status;

	if (is_tavor(hca) && (get(cmd->in, INIT_SINAI_KEYS) || get(cmd->in, INIT_LOG_UARS) ||
			      get(cmd->in, INIT_LOG_UARC_PAGES)))
		return command_reject(hca, cmd, STATUS_BAD_PARAM,
				      "a field of mem-free mode is set");
	if (get(cmd->in, INIT_LOG_UARC_PAGES) > LOG_MAX_UARC_PAGES ||
	    get(cmd->in, INIT_LOG_UARS) + get(cmd->in, INIT_LOG_UAR_PAGES) > LOG_UAR_PAGES)
		return command_reject(hca, cmd, STATUS_BAD_PARAM,
				      "the UARs or their contexts are too large");

	describe_areas(hca, cmd->in, areas);
	status = check_areas(hca, cmd, areas, AREAS);
	if (status)
		return status;

	firmware_open(hca, cmd->in, areas);
	init->eqpc_base = areas[AREA_EQPC].base;
	init->uarc_base = areas[AREA_UARC].base;
	init->uarc_size = areas[AREA_UARC].entry_size;
	init->uars = BIT(areas[AREA_UARC].log_entries);
	init->sinai_keys = get(cmd->in, INIT_SINAI_KEYS);
	init->multicast.buckets = get(cmd->in, INIT_MC_BUCKETS);
	return STATUS_OK;
}
