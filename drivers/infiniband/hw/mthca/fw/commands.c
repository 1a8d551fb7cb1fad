// SPDX-License-Identifier: GPL-2.0
/* A typed function for each firmware command */

#include <rdma/ib_mad.h>

#include "../prm/cq.h"
#include "../prm/eq.h"
#include "../prm/init.h"
#include "../prm/mgm.h"
#include "../prm/opcodes.h"
#include "../prm/port.h"
#include "../prm/qp.h"
#include "../prm/srq.h"
#include "../prm/tpt.h"
#include "cmd.h"
#include "commands.h"
#include "hcr.h"

#define MTHCA_IN(box)		.in = &(box), .in_len = sizeof(box)
#define MTHCA_OUT(box)		.has_output = true, .out = &(box), .out_len = sizeof(box)
#define MTHCA_CMD(name, ...)	(&(struct mthca_cmd){ .op = MTHCA_OP_##name, __VA_ARGS__ })

int mthca_QUERY_FW(struct mthca_hcr *hcr, struct mthca_query_fw *out)
{
	return mthca_hcr_exec(hcr, MTHCA_CMD(QUERY_FW, MTHCA_OUT(*out)));
}

int mthca_QUERY_DEV_LIM(struct mthca_hcr *hcr, struct mthca_query_dev_lim *out)
{
	return mthca_hcr_exec(hcr, MTHCA_CMD(QUERY_DEV_LIM, MTHCA_OUT(*out)));
}

int mthca_QUERY_ADAPTER(struct mthca_hcr *hcr, struct mthca_query_adapter *out)
{
	return mthca_hcr_exec(hcr, MTHCA_CMD(QUERY_ADAPTER, MTHCA_OUT(*out)));
}

int mthca_INIT_HCA(struct mthca_hcr *hcr, const struct mthca_init_hca *in)
{
	return mthca_hcr_exec(hcr, MTHCA_CMD(INIT_HCA, MTHCA_IN(*in)));
}

void mthca_CLOSE_HCA(struct mthca_hcr *hcr)
{
	mthca_hcr_exec_nofail(hcr, MTHCA_CMD(CLOSE_HCA));
}

/* Returns -ETIMEDOUT after @seconds, and leaves the adapter running: NOP tests interrupts. */
int mthca_NOP(struct mthca_hcr *hcr, unsigned int seconds)
{
	struct mthca_cmd cmd = {
		.op = MTHCA_OP_NOP,
		.modifier = NOP_AT_ONCE,
		.test_timeout = seconds,
	};

	return mthca_hcr_exec(hcr, &cmd);
}

int mthca_SYS_EN(struct mthca_hcr *hcr)
{
	return mthca_hcr_exec(hcr, MTHCA_CMD(SYS_EN));
}

void mthca_SYS_DIS(struct mthca_hcr *hcr)
{
	mthca_hcr_exec_nofail(hcr, MTHCA_CMD(SYS_DIS));
}

int mthca_QUERY_DDR(struct mthca_hcr *hcr, u64 *start)
{
	__be64 out;
	int err;

	err = mthca_hcr_exec(hcr, MTHCA_CMD(QUERY_DDR, MTHCA_OUT(out)));
	if (!err)
		*start = be64_to_cpu(out);
	return err;
}

/* Returns -ENODATA, and logs nothing, if the card has no locally attached memory (LAM). */
int mthca_ENABLE_LAM(struct mthca_hcr *hcr)
{
	struct mthca_cmd cmd = {
		.op = MTHCA_OP_ENABLE_LAM,
		.has_output = true,
		.expected_status = MTHCA_STATUS_LAM_NOT_PRE,
	};

	return mthca_hcr_exec(hcr, &cmd);
}

/* The PRM has an opcode of its own for this, but SYS_DIS is what has run on real cards. */
void mthca_DISABLE_LAM(struct mthca_hcr *hcr)
{
	mthca_hcr_exec_retry(hcr, MTHCA_CMD(SYS_DIS));
}

int mthca_MAP_FA(struct mthca_hcr *hcr, const struct mthca_map_entry *in, u32 count)
{
	struct mthca_cmd cmd = {
		.op = MTHCA_OP_MAP_FA,
		.modifier = count,
		.in = in,
		.in_len = count * sizeof(*in),
	};

	return mthca_hcr_exec(hcr, &cmd);
}

void mthca_UNMAP_FA(struct mthca_hcr *hcr)
{
	mthca_hcr_exec_nofail(hcr, MTHCA_CMD(UNMAP_FA));
}

int mthca_RUN_FW(struct mthca_hcr *hcr)
{
	return mthca_hcr_exec(hcr, MTHCA_CMD(RUN_FW));
}

int mthca_SET_ICM_SIZE(struct mthca_hcr *hcr, u64 size, u64 *aux_pages)
{
	struct mthca_cmd cmd = { .op = MTHCA_OP_SET_ICM_SIZE, .value = size };
	int err = mthca_hcr_exec(hcr, &cmd);

	*aux_pages = cmd.value;
	return err;
}

int mthca_MAP_ICM_AUX(struct mthca_hcr *hcr, const struct mthca_map_entry *in, u32 count)
{
	struct mthca_cmd cmd = {
		.op = MTHCA_OP_MAP_ICM_AUX,
		.modifier = count,
		.in = in,
		.in_len = count * sizeof(*in),
	};

	return mthca_hcr_exec(hcr, &cmd);
}

void mthca_UNMAP_ICM_AUX(struct mthca_hcr *hcr)
{
	mthca_hcr_exec_nofail(hcr, MTHCA_CMD(UNMAP_ICM_AUX));
}

int mthca_MAP_ICM(struct mthca_hcr *hcr, const struct mthca_map_entry *in, u32 count)
{
	struct mthca_cmd cmd = {
		.op = MTHCA_OP_MAP_ICM,
		.modifier = count,
		.in = in,
		.in_len = count * sizeof(*in),
	};

	return mthca_hcr_exec(hcr, &cmd);
}

int mthca_UNMAP_ICM(struct mthca_hcr *hcr, u64 addr, u32 pages)
{
	return mthca_hcr_exec_retry(hcr, MTHCA_CMD(UNMAP_ICM, .value = addr, .modifier = pages));
}

int mthca_INIT_IB(struct mthca_hcr *hcr, u32 port, const struct mthca_init_ib *in)
{
	return mthca_hcr_exec(hcr, MTHCA_CMD(INIT_IB, .modifier = port, MTHCA_IN(*in)));
}

void mthca_CLOSE_IB(struct mthca_hcr *hcr, u32 port)
{
	mthca_hcr_exec_retry(hcr, MTHCA_CMD(CLOSE_IB, .modifier = port));
}

int mthca_SET_IB(struct mthca_hcr *hcr, u32 port, const struct mthca_set_ib *in)
{
	return mthca_hcr_exec(hcr, MTHCA_CMD(SET_IB, .modifier = port, MTHCA_IN(*in)));
}

struct mthca_mad_box {
	struct ib_mad mad;
	struct mthca_mad_source source;
};

/* Returns -EBADMSG if firmware drops the MAD. @wc is NULL for a local query. */
int mthca_MAD_IFC(struct mthca_hcr *hcr, u32 port, int flags, const struct ib_wc *wc,
		  const struct ib_grh *grh, const void *request, void *response)
{
	struct mthca_mad_box box = {};
	struct mthca_cmd cmd = {
		.op = MTHCA_OP_MAD_IFC,
		.modifier = port,
		.op_modifier = (!wc || flags & IB_MAD_IGNORE_MKEY ? MAD_IFC_SKIP_MKEY : 0) |
			       (!wc || flags & IB_MAD_IGNORE_BKEY ? MAD_IFC_SKIP_BKEY : 0),
		MTHCA_IN(box),
		.has_output = true,
		.out = response,
		.out_len = IB_MGMT_MAD_SIZE,
		.purpose = wc ? "processing a MAD" : "querying the SMA",
		.expected_status = MTHCA_STATUS_BAD_PKT,
	};

	memcpy(&box.mad, request, sizeof(box.mad));
	if (wc) {
		cmd.modifier |= FIELD_PREP(MAD_IFC_SLID, wc->slid);
		cmd.op_modifier |= MAD_IFC_HAS_SOURCE;
		box.source.qpn = cpu_to_be32(wc->qp->qp_num);
		box.source.source_qpn = cpu_to_be32(wc->src_qp);
		box.source.address = cpu_to_be32(FIELD_PREP(CQE_SL, wc->sl) |
						 FIELD_PREP(CQE_PATH_BITS, wc->dlid_path_bits) |
						 FIELD_PREP(CQE_SLID, wc->slid) |
						 (wc->wc_flags & IB_WC_GRH ? CQE_GRH : 0));
		box.source.pkey_index = cpu_to_be32(wc->pkey_index);
		if (grh && wc->wc_flags & IB_WC_GRH)
			memcpy(box.source.grh, grh, sizeof(box.source.grh));
	}
	return mthca_hcr_exec(hcr, &cmd);
}

int mthca_SW2HW_MPT(struct mthca_hcr *hcr, u32 index, const struct mthca_mpt_entry *in)
{
	return mthca_hcr_exec(hcr, MTHCA_CMD(SW2HW_MPT, .modifier = index, MTHCA_IN(*in)));
}

void mthca_HW2SW_MPT(struct mthca_hcr *hcr, u32 index)
{
	struct mthca_cmd cmd = {
		.op = MTHCA_OP_HW2SW_MPT,
		.modifier = index,
		.op_modifier = HW2SW_MPT_NO_OUTPUT,
	};

	mthca_hcr_exec_nofail(hcr, &cmd);
}

int mthca_WRITE_MTT(struct mthca_hcr *hcr, const struct mthca_write_mtt *in, u32 count)
{
	struct mthca_cmd cmd = {
		.op = MTHCA_OP_WRITE_MTT,
		.modifier = count,
		.in = in,
		.in_len = struct_size(in, entries, count),
	};

	return mthca_hcr_exec(hcr, &cmd);
}

int mthca_SW2HW_EQ(struct mthca_hcr *hcr, u32 eqn, const struct mthca_eq_context *in)
{
	return mthca_hcr_exec(hcr, MTHCA_CMD(SW2HW_EQ, .modifier = eqn, MTHCA_IN(*in)));
}

void mthca_HW2SW_EQ(struct mthca_hcr *hcr, u32 eqn)
{
	mthca_hcr_exec_nofail(hcr, MTHCA_CMD(HW2SW_EQ, .modifier = eqn, .has_output = true));
}

/* @events has a bit for each enum mthca_event_type. */
int mthca_MAP_EQ(struct mthca_hcr *hcr, u32 eqn, u64 events)
{
	return mthca_hcr_exec(hcr, MTHCA_CMD(MAP_EQ, .modifier = eqn, .value = events));
}

void mthca_MAP_EQ_unmap(struct mthca_hcr *hcr, u32 eqn, u64 events)
{
	struct mthca_cmd cmd = {
		.op = MTHCA_OP_MAP_EQ,
		.modifier = MAP_EQ_UNMAP | eqn,
		.value = events,
	};

	mthca_hcr_exec_retry(hcr, &cmd);
}

int mthca_SW2HW_CQ(struct mthca_hcr *hcr, u32 cqn, const struct mthca_cq_context *in)
{
	return mthca_hcr_exec(hcr, MTHCA_CMD(SW2HW_CQ, .modifier = cqn, MTHCA_IN(*in)));
}

void mthca_HW2SW_CQ(struct mthca_hcr *hcr, u32 cqn)
{
	mthca_hcr_exec_nofail(hcr, MTHCA_CMD(HW2SW_CQ, .modifier = cqn, .has_output = true));
}

/* Returns -EINVAL, and logs nothing, if the pending CQEs do not fit. */
int mthca_RESIZE_CQ(struct mthca_hcr *hcr, u32 cqn, const struct mthca_cq_context *in)
{
	struct mthca_cmd cmd = {
		.op = MTHCA_OP_RESIZE_CQ,
		.modifier = cqn,
		MTHCA_IN(*in),
		.op_modifier = RESIZE_KEEP_COUNTERS,
		.expected_status = MTHCA_STATUS_BAD_SIZE,
	};

	return mthca_hcr_exec(hcr, &cmd);
}

int mthca_SW2HW_SRQ(struct mthca_hcr *hcr, u32 srqn, const union mthca_srq_context *in)
{
	return mthca_hcr_exec(hcr, MTHCA_CMD(SW2HW_SRQ, .modifier = srqn, MTHCA_IN(*in)));
}

void mthca_HW2SW_SRQ(struct mthca_hcr *hcr, u32 srqn)
{
	mthca_hcr_exec_nofail(hcr, MTHCA_CMD(HW2SW_SRQ, .modifier = srqn, .has_output = true));
}

int mthca_QUERY_SRQ(struct mthca_hcr *hcr, u32 srqn, union mthca_srq_context *out)
{
	return mthca_hcr_exec(hcr, MTHCA_CMD(QUERY_SRQ, .modifier = srqn, MTHCA_OUT(*out)));
}

int mthca_ARM_SRQ(struct mthca_hcr *hcr, u32 srqn, u32 limit)
{
	return mthca_hcr_exec(hcr, MTHCA_CMD(ARM_SRQ, .modifier = srqn, .value = limit));
}

int mthca_RST2INIT_QPEE(struct mthca_hcr *hcr, u32 qpn, const struct mthca_qp_context *in)
{
	return mthca_hcr_exec(hcr, MTHCA_CMD(RST2INIT_QP, .modifier = qpn, MTHCA_IN(*in)));
}

int mthca_INIT2INIT_QPEE(struct mthca_hcr *hcr, u32 qpn, const struct mthca_qp_context *in)
{
	return mthca_hcr_exec(hcr, MTHCA_CMD(INIT2INIT_QP, .modifier = qpn, MTHCA_IN(*in)));
}

int mthca_INIT2RTR_QPEE(struct mthca_hcr *hcr, u32 qpn, const struct mthca_qp_context *in)
{
	return mthca_hcr_exec(hcr, MTHCA_CMD(INIT2RTR_QP, .modifier = qpn, MTHCA_IN(*in)));
}

int mthca_RTR2RTS_QPEE(struct mthca_hcr *hcr, u32 qpn, const struct mthca_qp_context *in)
{
	return mthca_hcr_exec(hcr, MTHCA_CMD(RTR2RTS_QP, .modifier = qpn, MTHCA_IN(*in)));
}

int mthca_RTS2RTS_QPEE(struct mthca_hcr *hcr, u32 qpn, const struct mthca_qp_context *in)
{
	return mthca_hcr_exec(hcr, MTHCA_CMD(RTS2RTS_QP, .modifier = qpn, MTHCA_IN(*in)));
}

int mthca_RTS2SQD_QPEE(struct mthca_hcr *hcr, u32 qpn, const struct mthca_qp_context *in)
{
	return mthca_hcr_exec(hcr, MTHCA_CMD(RTS2SQD_QP, .modifier = qpn, MTHCA_IN(*in)));
}

/* Also asks for the SQ drained event. */
int mthca_RTS2SQD_QPEE_notify(struct mthca_hcr *hcr, u32 qpn, const struct mthca_qp_context *in)
{
	struct mthca_cmd cmd = {
		.op = MTHCA_OP_RTS2SQD_QP,
		.modifier = TO_DRAINED_WITH_EVENT | qpn,
		MTHCA_IN(*in),
	};

	return mthca_hcr_exec(hcr, &cmd);
}

int mthca_SQD2SQD_QPEE(struct mthca_hcr *hcr, u32 qpn, const struct mthca_qp_context *in)
{
	return mthca_hcr_exec(hcr, MTHCA_CMD(SQD2SQD_QP, .modifier = qpn, MTHCA_IN(*in)));
}

int mthca_SQD2RTS_QPEE(struct mthca_hcr *hcr, u32 qpn, const struct mthca_qp_context *in)
{
	return mthca_hcr_exec(hcr, MTHCA_CMD(SQD2RTS_QP, .modifier = qpn, MTHCA_IN(*in)));
}

int mthca_SQERR2RTS_QPEE(struct mthca_hcr *hcr, u32 qpn, const struct mthca_qp_context *in)
{
	return mthca_hcr_exec(hcr, MTHCA_CMD(SQERR2RTS_QP, .modifier = qpn, MTHCA_IN(*in)));
}

int mthca_2ERR_QPEE(struct mthca_hcr *hcr, u32 qpn, const struct mthca_qp_context *in)
{
	return mthca_hcr_exec(hcr, MTHCA_CMD(2ERR_QP, .modifier = qpn, MTHCA_IN(*in)));
}

/* Like Linux, this asks for the context if it is the QP's @last command. */
int mthca_2RST_QPEE(struct mthca_hcr *hcr, u32 qpn, bool last)
{
	struct mthca_cmd cmd = {
		.op = MTHCA_OP_2RST_QP,
		.modifier = qpn,
		.op_modifier = TO_RESET_FROM_ANY | (last ? 0 : TO_RESET_NO_OUTPUT),
		.has_output = last,
	};

	return mthca_hcr_exec(hcr, &cmd);
}

int mthca_QUERY_QPEE(struct mthca_hcr *hcr, u32 qpn, struct mthca_qp_context *out)
{
	return mthca_hcr_exec(hcr, MTHCA_CMD(QUERY_QP, .modifier = qpn, MTHCA_OUT(*out)));
}

/* @type is IB_QPT_SMI or IB_QPT_GSI. The even @qpn serves port 1, and the next QPN port 2. */
int mthca_CONF_SPECIAL_QP(struct mthca_hcr *hcr, enum ib_qp_type type, u32 qpn)
{
	struct mthca_cmd cmd = {
		.op = MTHCA_OP_CONF_SPECIAL_QP,
		.modifier = qpn,
		.op_modifier = type == IB_QPT_GSI,
	};

	return mthca_hcr_exec(hcr, &cmd);
}

void mthca_CONF_SPECIAL_QP_off(struct mthca_hcr *hcr, enum ib_qp_type type)
{
	mthca_hcr_exec_retry(hcr, MTHCA_CMD(CONF_SPECIAL_QP, .op_modifier = type == IB_QPT_GSI));
}

int mthca_MGID_HASH(struct mthca_hcr *hcr, const union ib_gid *mgid, u32 *hash)
{
	struct mthca_cmd cmd = { .op = MTHCA_OP_MGID_HASH, MTHCA_IN(*mgid) };
	int err = mthca_hcr_exec(hcr, &cmd);

	*hash = cmd.value;
	return err;
}

int mthca_WRITE_MGM(struct mthca_hcr *hcr, u32 index, const struct mthca_mgm_entry *in)
{
	return mthca_hcr_exec(hcr, MTHCA_CMD(WRITE_MGM, .modifier = index, MTHCA_IN(*in)));
}

void mthca_WRITE_MGM_nofail(struct mthca_hcr *hcr, u32 index, const struct mthca_mgm_entry *in)
{
	mthca_hcr_exec_nofail(hcr, MTHCA_CMD(WRITE_MGM, .modifier = index, MTHCA_IN(*in)));
}
