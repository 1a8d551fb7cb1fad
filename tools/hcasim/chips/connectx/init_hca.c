// SPDX-License-Identifier: GPL-2.0
/* INIT_HCA and QUERY_HCA. */
#include <string.h>

#include "chips/common/tables.h"

#include "init_hca.h"
#include "state.h"

enum {
	INIT_VERSION		= FIELD(0x00, 31, 24),
	INIT_CLOCK_MHZ		= FIELD(0x0c, 31, 16),
	INIT_LARGE_EQES		= FLAG(0x58, 29),
	INIT_LARGE_CQES		= FLAG(0x58, 30),
	INIT_ALTC_BASE		= 0x60,
	INIT_AUXC_BASE		= 0x70,
	INIT_LOG_EQS		= FIELD(0x84, 4, 0),
	INIT_LOG_RDMARC_ENTRIES	= FIELD(0x94, 2, 0),
	INIT_LOG_MC_BUCKETS	= FIELD(0xd4, 4, 0),
	INIT_CMPT_BASE		= 0x108,
	INIT_LOG_UARS		= FIELD(0x128, 15, 8),

	LAYOUT_VERSION		= 2,
	CLOCK_MHZ		= 427,
	LOG_CMPT_ENTRIES	= LOG_MAX_OBJECTS + 2,
	LOG_MAX_MGM_ENTRIES	= 16,
};

enum {
	AREA_ALTC = COMMON_AREAS,
	AREA_AUXC,
	AREA_CMPT,
	AREAS
};

static struct area table(const char *name, u64 base, u32 entry_size, u32 log_entries,
			 u32 log_reserved)
{
	return (struct area) {
		name, base, entry_size, log_entries, LOG_MAX_OBJECTS, BIT(log_reserved), true
	};
}

static void describe_areas(const struct hcasim *hca, const u8 *in, struct area *areas)
{
	u32 log_qps = get(in, INIT_LOG_QPS), log_mtts = variant_of(hca)->log_reserved_mtts;
	u32 log_groups = get(in, INIT_LOG_MC_ENTRIES);

	areas[OBJECT_QP] = table("QPC", get64(in, INIT_QPC_BASE), QPC_SIZE, log_qps,
				 LOG_RESERVED_QPS);
	areas[AREA_ALTC] = table("ALTC", get64(in, INIT_ALTC_BASE), ALTC_SIZE, log_qps,
				 LOG_RESERVED_QPS);
	areas[AREA_AUXC] = table("AUXC", get64(in, INIT_AUXC_BASE), AUXC_SIZE, log_qps,
				 LOG_RESERVED_QPS);
	areas[OBJECT_SRQ] = table("SRQC", get64(in, INIT_SRQC_BASE), SRQC_SIZE,
				  get(in, INIT_LOG_SRQS), LOG_RESERVED_SRQS);
	areas[OBJECT_CQ] = table("CQC", get64(in, INIT_CQC_BASE), CQC_SIZE, get(in, INIT_LOG_CQS),
				 LOG_RESERVED_CQS);
	areas[OBJECT_EQ] = table("EQC", get64(in, INIT_EQC_BASE), EQC_SIZE, get(in, INIT_LOG_EQS),
				 LOG_RESERVED_EQS);
	areas[OBJECT_EQ].log_limit = LOG_MAX_EQS;
	areas[OBJECT_MPT] = table("dMPT", get64(in, INIT_MPT_BASE), MPT_SIZE,
				  get(in, INIT_LOG_MPTS), variant_of(hca)->log_reserved_mpts);
	/* The device is never told how far the MTT extends past its reserved part. */
	areas[AREA_MTT] = table("MTT", get64(in, INIT_MTT_BASE), MTT_SIZE, log_mtts, log_mtts);
	areas[AREA_MULTICAST] = (struct area) {
		"multicast", get64(in, INIT_MC_BASE), BIT(get(in, INIT_LOG_MC_ENTRY_SIZE)),
		log_groups, LOG_MAX_MGM_ENTRIES, BIT(log_groups), false
	};
	areas[AREA_CMPT] = (struct area) {
		"cMPT", get64(in, INIT_CMPT_BASE), CMPT_SIZE, LOG_CMPT_ENTRIES, LOG_CMPT_ENTRIES,
		BIT(LOG_RESERVED_QPS), false
	};
}

static const char *parameter_problem(const struct hcasim *hca, const u8 *in)
{
	if (get(in, INIT_VERSION) != LAYOUT_VERSION)
		return "the layout's version is not 2";
	if (get(in, INIT_LOG_UARS) + get(in, INIT_LOG_UAR_PAGES) > LOG_UARS)
		return "the UARs are too many or too large";
	if ((get(in, INIT_LARGE_EQES) || get(in, INIT_LARGE_CQES)) &&
	    !variant_of(hca)->has_large_entries)
		return "this chip has no entries of 64 bytes";
	return NULL;
}

enum status cx_init_hca(struct hcasim *hca, struct command *cmd)
{
	const char *problem = parameter_problem(hca, cmd->in);
	struct connectx *connectx = to_connectx(hca);
	struct area areas[AREAS];
	enum status status;

	if (problem)
		return command_reject(hca, cmd, STATUS_BAD_PARAM, "%s", problem);
	describe_areas(hca, cmd->in, areas);
	status = check_areas(hca, cmd, areas, AREAS);
	if (status)
		return status;

	firmware_open(hca, cmd->in, areas);
	init_state(hca)->rdb_base &= -(u64)RDB_SIZE;
	init_state(hca)->uars = BIT(get(cmd->in, INIT_LOG_UARS));
	init_state(hca)->multicast.buckets = BIT(get(cmd->in, INIT_LOG_MC_BUCKETS));
	memcpy(connectx->parameters, cmd->in, INIT_HCA_SIZE);
	connectx->cmpt_base = areas[AREA_CMPT].base;
	connectx->altc_base = areas[AREA_ALTC].base;
	connectx->auxc_base = areas[AREA_AUXC].base;
	connectx->rdmarc_size = RDB_SIZE << get(cmd->in, INIT_LOG_RDMARC_ENTRIES);
	connectx->cqe_size = ENTRY_SIZE << get(cmd->in, INIT_LARGE_CQES);
	connectx->eqe_size = ENTRY_SIZE << get(cmd->in, INIT_LARGE_EQES);
	return STATUS_OK;
}

enum status cx_query_hca(struct hcasim *hca, struct command *cmd)
{
	memcpy(cmd->out, to_connectx(hca)->parameters, INIT_HCA_SIZE);
	put(cmd->out, INIT_CLOCK_MHZ, CLOCK_MHZ);
	return STATUS_OK;
}
