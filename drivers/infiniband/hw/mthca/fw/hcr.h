/* SPDX-License-Identifier: GPL-2.0 */
/* The command interface: the HCA command register (HCR) and its mailboxes */
#ifndef MTHCA_FW_HCR_H
#define MTHCA_FW_HCR_H

#include <linux/completion.h>
#include <linux/ratelimit.h>

#include "../prm/opcodes.h"
#include "../prm/regs.h"

struct mthca_cmd;
struct mthca_eqe;
struct mthca_hca;
struct mthca_query_fw;

/*
 * Commands run one at a time, under mthca_hca.cmd_mutex. So one pair of
 * mailboxes is enough, and teardown allocates nothing.
 */
struct mthca_hcr {
	struct mthca_hca *hca;
	void *mailboxes;		/* input, then output */
	dma_addr_t mailboxes_bus;
	bool use_events;		/* else the go bit is polled */
	u16 token;
	struct completion done;
	u8 status;
	u64 result;
	void __iomem *doorbell;		/* NULL unless firmware takes commands in BAR 2 */
	u16 doorbell_offsets[HCR_WORDS + 1];
	/* One for each command, so that one that keeps failing hides no other */
	struct ratelimit_state log_limits[MTHCA_OPCODE_SLOTS];
};

void mthca_hcr_event(struct mthca_hcr *hcr, const struct mthca_eqe *eqe);
int mthca_hcr_exec(struct mthca_hcr *hcr, struct mthca_cmd *cmd);
int mthca_hcr_exec_retry(struct mthca_hcr *hcr, struct mthca_cmd *cmd);
void mthca_hcr_exec_nofail(struct mthca_hcr *hcr, struct mthca_cmd *cmd);
void mthca_hcr_use_events(struct mthca_hcr *hcr, bool on);
void mthca_hcr_map_doorbell(struct mthca_hcr *hcr, const struct mthca_query_fw *fw);
void mthca_hcr_unmap_doorbell(struct mthca_hcr *hcr);
int mthca_hcr_init(struct mthca_hcr *hcr, struct mthca_hca *hca);
void mthca_hcr_exit(struct mthca_hcr *hcr);

#endif
