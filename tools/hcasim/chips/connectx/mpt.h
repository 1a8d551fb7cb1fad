/* SPDX-License-Identifier: GPL-2.0 */
/* The dMPT, fast registration and invalidation. */
#ifndef HCASIM_CONNECTX_MPT_H
#define HCASIM_CONNECTX_MPT_H

#include "chips/common/mr.h"
#include "transport/qp.h"

enum status cx_mpt_attach(struct hcasim *hca, const struct command *cmd, struct region *region);
/* Both take the segment that follows the control segment. */
bool cx_fast_register(struct qp *qp, const u8 *segment);
bool cx_invalidate_locally(struct qp *qp, const u8 *segment);
bool cx_invalidate_remotely(struct qp *qp, u32 rkey);

enum status cx_write_mtt(struct hcasim *hca, struct command *cmd);
enum status cx_hw2sw_mpt(struct hcasim *hca, struct command *cmd);
enum status cx_sync_tpt(struct hcasim *hca, struct command *cmd);

#endif
