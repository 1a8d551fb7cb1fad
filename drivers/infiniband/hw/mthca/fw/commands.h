/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The firmware commands, under the PRM's names. A suffix in lower case selects
 * a variant.
 *
 * All sleep. One that returns int has logged its failure. One that returns void
 * takes a resource back from the adapter and cannot fail; see
 * mthca_hcr_exec_nofail().
 */
#ifndef MTHCA_FW_COMMANDS_H
#define MTHCA_FW_COMMANDS_H

#include <rdma/ib_verbs.h>

struct mthca_cq_context;
struct mthca_eq_context;
struct mthca_hcr;
struct mthca_init_hca;
struct mthca_init_ib;
struct mthca_map_entry;
struct mthca_mgm_entry;
struct mthca_mpt_entry;
struct mthca_qp_context;
struct mthca_query_adapter;
struct mthca_query_dev_lim;
struct mthca_query_fw;
struct mthca_set_ib;
struct mthca_write_mtt;
union mthca_srq_context;

typedef int mthca_map_command(struct mthca_hcr *hcr, const struct mthca_map_entry *in, u32 count);
typedef int mthca_qp_command(struct mthca_hcr *hcr, u32 qpn, const struct mthca_qp_context *in);

/* Bring-up and teardown */
int mthca_QUERY_FW(struct mthca_hcr *hcr, struct mthca_query_fw *out);
int mthca_QUERY_DEV_LIM(struct mthca_hcr *hcr, struct mthca_query_dev_lim *out);
int mthca_QUERY_ADAPTER(struct mthca_hcr *hcr, struct mthca_query_adapter *out);
int mthca_INIT_HCA(struct mthca_hcr *hcr, const struct mthca_init_hca *in);
void mthca_CLOSE_HCA(struct mthca_hcr *hcr);
int mthca_NOP(struct mthca_hcr *hcr, unsigned int seconds);

/* Tavor mode only */
int mthca_SYS_EN(struct mthca_hcr *hcr);
void mthca_SYS_DIS(struct mthca_hcr *hcr);
int mthca_QUERY_DDR(struct mthca_hcr *hcr, u64 *start);

/* Mem-free mode only. Page counts are in units of MTHCA_PAGE_SIZE. */
int mthca_ENABLE_LAM(struct mthca_hcr *hcr);
void mthca_DISABLE_LAM(struct mthca_hcr *hcr);
int mthca_MAP_FA(struct mthca_hcr *hcr, const struct mthca_map_entry *in, u32 count);
void mthca_UNMAP_FA(struct mthca_hcr *hcr);
int mthca_RUN_FW(struct mthca_hcr *hcr);
int mthca_SET_ICM_SIZE(struct mthca_hcr *hcr, u64 size, u64 *aux_pages);
int mthca_MAP_ICM_AUX(struct mthca_hcr *hcr, const struct mthca_map_entry *in, u32 count);
void mthca_UNMAP_ICM_AUX(struct mthca_hcr *hcr);
int mthca_MAP_ICM(struct mthca_hcr *hcr, const struct mthca_map_entry *in, u32 count);
int mthca_UNMAP_ICM(struct mthca_hcr *hcr, u64 addr, u32 pages);

/* Ports and MADs */
int mthca_INIT_IB(struct mthca_hcr *hcr, u32 port, const struct mthca_init_ib *in);
void mthca_CLOSE_IB(struct mthca_hcr *hcr, u32 port);
int mthca_SET_IB(struct mthca_hcr *hcr, u32 port, const struct mthca_set_ib *in);
int mthca_MAD_IFC(struct mthca_hcr *hcr, u32 port, int flags, const struct ib_wc *wc,
		  const struct ib_grh *grh, const void *request, void *response);

/* Memory regions */
int mthca_SW2HW_MPT(struct mthca_hcr *hcr, u32 index, const struct mthca_mpt_entry *in);
void mthca_HW2SW_MPT(struct mthca_hcr *hcr, u32 index);
int mthca_WRITE_MTT(struct mthca_hcr *hcr, const struct mthca_write_mtt *in, u32 count);

/* EQs */
int mthca_SW2HW_EQ(struct mthca_hcr *hcr, u32 eqn, const struct mthca_eq_context *in);
void mthca_HW2SW_EQ(struct mthca_hcr *hcr, u32 eqn);
int mthca_MAP_EQ(struct mthca_hcr *hcr, u32 eqn, u64 events);
void mthca_MAP_EQ_unmap(struct mthca_hcr *hcr, u32 eqn, u64 events);

/* CQs */
int mthca_SW2HW_CQ(struct mthca_hcr *hcr, u32 cqn, const struct mthca_cq_context *in);
void mthca_HW2SW_CQ(struct mthca_hcr *hcr, u32 cqn);
int mthca_RESIZE_CQ(struct mthca_hcr *hcr, u32 cqn, const struct mthca_cq_context *in);

/* SRQs */
int mthca_SW2HW_SRQ(struct mthca_hcr *hcr, u32 srqn, const union mthca_srq_context *in);
void mthca_HW2SW_SRQ(struct mthca_hcr *hcr, u32 srqn);
int mthca_QUERY_SRQ(struct mthca_hcr *hcr, u32 srqn, union mthca_srq_context *out);
int mthca_ARM_SRQ(struct mthca_hcr *hcr, u32 srqn, u32 limit);

/* QPs. The driver has no EE contexts, so logs and traces shorten _QPEE to _QP. */
int mthca_RST2INIT_QPEE(struct mthca_hcr *hcr, u32 qpn, const struct mthca_qp_context *in);
int mthca_INIT2INIT_QPEE(struct mthca_hcr *hcr, u32 qpn, const struct mthca_qp_context *in);
int mthca_INIT2RTR_QPEE(struct mthca_hcr *hcr, u32 qpn, const struct mthca_qp_context *in);
int mthca_RTR2RTS_QPEE(struct mthca_hcr *hcr, u32 qpn, const struct mthca_qp_context *in);
int mthca_RTS2RTS_QPEE(struct mthca_hcr *hcr, u32 qpn, const struct mthca_qp_context *in);
int mthca_RTS2SQD_QPEE(struct mthca_hcr *hcr, u32 qpn, const struct mthca_qp_context *in);
int mthca_RTS2SQD_QPEE_notify(struct mthca_hcr *hcr, u32 qpn, const struct mthca_qp_context *in);
int mthca_SQD2SQD_QPEE(struct mthca_hcr *hcr, u32 qpn, const struct mthca_qp_context *in);
int mthca_SQD2RTS_QPEE(struct mthca_hcr *hcr, u32 qpn, const struct mthca_qp_context *in);
int mthca_SQERR2RTS_QPEE(struct mthca_hcr *hcr, u32 qpn, const struct mthca_qp_context *in);
int mthca_2ERR_QPEE(struct mthca_hcr *hcr, u32 qpn, const struct mthca_qp_context *in);
int mthca_2RST_QPEE(struct mthca_hcr *hcr, u32 qpn, bool last);
int mthca_QUERY_QPEE(struct mthca_hcr *hcr, u32 qpn, struct mthca_qp_context *out);
int mthca_CONF_SPECIAL_QP(struct mthca_hcr *hcr, enum ib_qp_type type, u32 qpn);
void mthca_CONF_SPECIAL_QP_off(struct mthca_hcr *hcr, enum ib_qp_type type);

/* Multicast */
int mthca_MGID_HASH(struct mthca_hcr *hcr, const union ib_gid *mgid, u32 *hash);
int mthca_WRITE_MGM(struct mthca_hcr *hcr, u32 index, const struct mthca_mgm_entry *in);
void mthca_WRITE_MGM_nofail(struct mthca_hcr *hcr, u32 index, const struct mthca_mgm_entry *in);

#endif
