// SPDX-License-Identifier: GPL-2.0
/* Posting a firmware command and waiting for it, by polling or for its completion event */

#include <linux/iopoll.h>

#include "../halt.h"
#include "../hca.h"
#include "../params.h"
#include "../prm/eq.h"
#include "../prm/init.h"
#include "cmd.h"
#include "hcr.h"
#include "trace.h"

#define MTHCA_CMD_POLL_US	50
/* A wait is cut into slices, with a health check after each. */
#define MTHCA_CMD_SLICE_MS	250

static void __iomem *mthca_hcr_word(struct mthca_hcr *hcr, unsigned int word)
{
	return hcr->hca->regs + MTHCA_REG_HCR + word * sizeof(u32);
}

static bool mthca_hcr_poll_go(struct mthca_hcr *hcr)
{
	u32 control;

	return !readx_poll_timeout(ioread32be, mthca_hcr_word(hcr, HCR_CONTROL), control,
				   !(control & HCR_GO), MTHCA_CMD_POLL_US,
				   MTHCA_CMD_SLICE_MS * USEC_PER_MSEC);
}

static bool mthca_hcr_wait_event(struct mthca_hcr *hcr)
{
	return wait_for_completion_timeout(&hcr->done, msecs_to_jiffies(MTHCA_CMD_SLICE_MS));
}

/* Counts slices and not wall time, so that a stall of the host does not time a command out. */
static int mthca_hcr_wait(struct mthca_hcr *hcr, const struct mthca_cmd *cmd,
			  bool (*wait_slice)(struct mthca_hcr *hcr))
{
	unsigned int seconds = cmd->test_timeout ?: mthca_params.fw_cmd_timeout;

	for (unsigned int ms = 0; ms < seconds * MSEC_PER_SEC; ms += MTHCA_CMD_SLICE_MS) {
		if (wait_slice(hcr))
			return 0;
		mthca_check_health(hcr->hca);
		if (mthca_is_halted(hcr->hca))
			return -ENODEV;
	}
	return -ETIMEDOUT;
}

/* Each iowrite32be() is ordered after the mailbox and after the word before it. */
static int mthca_hcr_post(struct mthca_hcr *hcr, const struct mthca_cmd *cmd)
{
	u64 in = cmd->in ? hcr->mailboxes_bus : cmd->value;
	u64 out = cmd->has_output ? hcr->mailboxes_bus + MTHCA_MAILBOX_SIZE : 0;
	u32 words[HCR_WORDS + 1] = {
		[HCR_IN_HIGH] = upper_32_bits(in),
		[HCR_IN_LOW] = lower_32_bits(in),
		[HCR_MODIFIER] = cmd->modifier,
		[HCR_OUT_HIGH] = upper_32_bits(out),
		[HCR_OUT_LOW] = lower_32_bits(out),
		[HCR_TOKEN] = FIELD_PREP(HCR_TOKEN_VALUE, hcr->token),
		[HCR_CONTROL] = HCR_GO | FIELD_PREP(HCR_EVENT, hcr->use_events) |
				FIELD_PREP(HCR_OP_MODIFIER, cmd->op_modifier) |
				FIELD_PREP(HCR_OPCODE, cmd->op),
	};
	int err;

	if (hcr->use_events && hcr->doorbell && READ_ONCE(mthca_params.fw_cmd_doorbell)) {
		for (int i = 0; i < ARRAY_SIZE(words); i++)
			iowrite32be(words[i], hcr->doorbell + hcr->doorbell_offsets[i]);
		return 0;
	}

	err = mthca_hcr_wait(hcr, cmd, mthca_hcr_poll_go);
	if (err)
		return err;
	for (int i = 0; i < HCR_WORDS; i++)
		iowrite32be(words[i], mthca_hcr_word(hcr, i));
	return 0;
}

static int mthca_hcr_wait_status(struct mthca_hcr *hcr, const struct mthca_cmd *cmd)
{
	int err;

	if (hcr->use_events)
		return mthca_hcr_wait(hcr, cmd, mthca_hcr_wait_event);

	err = mthca_hcr_wait(hcr, cmd, mthca_hcr_poll_go);
	if (err)
		return err;
	hcr->status = FIELD_GET(HCR_STATUS, ioread32be(mthca_hcr_word(hcr, HCR_CONTROL)));
	hcr->result = (u64)ioread32be(mthca_hcr_word(hcr, HCR_OUT_HIGH)) << 32 |
		      ioread32be(mthca_hcr_word(hcr, HCR_OUT_LOW));
	return 0;
}

void mthca_hcr_event(struct mthca_hcr *hcr, const struct mthca_eqe *eqe)
{
	if ((u16)be32_to_cpu(eqe->object) != READ_ONCE(hcr->token))
		return;
	hcr->status = FIELD_GET(EQE_STATUS, be32_to_cpu(eqe->detail));
	hcr->result = be64_to_cpu(eqe->result);
	complete(&hcr->done);
}

/* The " while ..." of a log line, or nothing */
struct mthca_occasion {
	char text[64];
};

static struct mthca_occasion mthca_cmd_occasion(struct mthca_hca *hca, const struct mthca_cmd *cmd)
{
	const char *step = READ_ONCE(hca->step);
	struct mthca_occasion now = {};

	if (step && READ_ONCE(hca->undoing))
		snprintf(now.text, sizeof(now.text), " while undoing \"%s\"", step);
	else if (step || cmd->purpose)
		snprintf(now.text, sizeof(now.text), " while %s", step ?: cmd->purpose);
	return now;
}

static void mthca_cmd_timed_out(struct mthca_hca *hca, const struct mthca_cmd *cmd)
{
	struct mthca_occasion when = mthca_cmd_occasion(hca, cmd);

	if (cmd->test_timeout)
		return;
	mthca_err(hca, "firmware command %s got no answer in %d s%s (firmware %s)\n",
		  mthca_opcode_name(cmd->op), mthca_params.fw_cmd_timeout, when.text,
		  hca->fw_version[0] ? hca->fw_version : "version unknown");
	mthca_fence(hca, "its firmware does not answer");
}

static int mthca_cmd_failed(struct mthca_hcr *hcr, const struct mthca_cmd *cmd, u8 status)
{
	struct mthca_occasion when = mthca_cmd_occasion(hcr->hca, cmd);
	int err = mthca_status_errno(status);

	if (status == cmd->expected_status)
		return err;
	if (__ratelimit(&hcr->log_limits[cmd->op % MTHCA_OPCODE_SLOTS]))
		mthca_err(hcr->hca, "firmware command %s failed%s: %s (status 0x%02x, %pe)\n",
			  mthca_opcode_name(cmd->op), when.text, mthca_status_text(status), status,
			  ERR_PTR(err));
	/* Log a catastrophic error now, before a reset clears the error buffer. */
	mthca_check_health(hcr->hca);
	return err;
}

static int mthca_hcr_post_and_wait(struct mthca_hcr *hcr, const struct mthca_cmd *cmd)
{
	struct mthca_hca *hca = hcr->hca;
	int err;

	WRITE_ONCE(hcr->token, hcr->token + 1);
	reinit_completion(&hcr->done);
	if (cmd->in)
		memcpy_and_pad(hcr->mailboxes, MTHCA_MAILBOX_SIZE, cmd->in, cmd->in_len, 0);

	trace_mthca_command_start(hca->pdev, cmd, hcr->token);
	err = mthca_hcr_post(hcr, cmd) ?: mthca_hcr_wait_status(hcr, cmd);
	trace_mthca_command_end(hca->pdev, cmd, hcr->token, err ?: hcr->status);
	if (err == -ETIMEDOUT)
		mthca_cmd_timed_out(hca, cmd);
	if (err)
		return err;

	if (READ_ONCE(mthca_params.debug_level))
		mthca_info(hca, "firmware command %s, modifier 0x%x: status 0x%02x\n",
			   mthca_opcode_name(cmd->op), cmd->modifier, hcr->status);
	return hcr->status ? mthca_cmd_failed(hcr, cmd, hcr->status) : 0;
}

/*
 * Sleeps. Logs a failure, unless the adapter was halted before. If it returns an
 * error with the adapter halted, DMA has stopped, so the caller may free the
 * memory that the command named.
 */
int mthca_hcr_exec(struct mthca_hcr *hcr, struct mthca_cmd *cmd)
{
	struct mthca_hca *hca = hcr->hca;
	int err;

	guard(mutex)(&hca->cmd_mutex);
	err = mthca_is_halted(hca) ? -ENODEV : mthca_hcr_post_and_wait(hcr, cmd);
	if (err && mthca_is_halted(hca))
		mthca_stop_dma(hca);
	if (err)
		return err;

	cmd->value = hcr->result;
	if (cmd->out)
		memcpy(cmd->out, hcr->mailboxes + MTHCA_MAILBOX_SIZE, cmd->out_len);
	return 0;
}

/* For a command that takes something down, and may be repeated */
int mthca_hcr_exec_retry(struct mthca_hcr *hcr, struct mthca_cmd *cmd)
{
	return mthca_hcr_exec(hcr, cmd) ? mthca_hcr_exec(hcr, cmd) : 0;
}

/* For one that takes memory back. If that fails, a halt ends the adapter's use of it. */
void mthca_hcr_exec_nofail(struct mthca_hcr *hcr, struct mthca_cmd *cmd)
{
	if (mthca_hcr_exec_retry(hcr, cmd))
		mthca_halt_to_reclaim(hcr->hca);
}

void mthca_hcr_use_events(struct mthca_hcr *hcr, bool on)
{
	guard(mutex)(&hcr->hca->cmd_mutex);
	hcr->use_events = on;
}

/* On failure commands go through the HCR, so there is no error to return. */
void mthca_hcr_map_doorbell(struct mthca_hcr *hcr, const struct mthca_query_fw *fw)
{
	resource_size_t bar_size = pci_resource_len(hcr->hca->pdev, MTHCA_UAR_BAR);
	unsigned long start = be64_to_cpu(fw->doorbell_base) & (bar_size - 1);
	unsigned long len = 0;

	if (!(be32_to_cpu(fw->flags) & QUERY_FW_DOORBELL))
		return;
	for (int i = 0; i < ARRAY_SIZE(fw->doorbell_offsets); i++) {
		hcr->doorbell_offsets[i] = be16_to_cpu(fw->doorbell_offsets[i]);
		len = max(len, hcr->doorbell_offsets[i] + (unsigned long)sizeof(u32));
	}
	if (start + len <= bar_size)
		hcr->doorbell = pci_iomap_range(hcr->hca->pdev, MTHCA_UAR_BAR, start, len);
}

void mthca_hcr_unmap_doorbell(struct mthca_hcr *hcr)
{
	if (hcr->doorbell)
		pci_iounmap(hcr->hca->pdev, hcr->doorbell);
}

int mthca_hcr_init(struct mthca_hcr *hcr, struct mthca_hca *hca)
{
	hcr->hca = hca;
	init_completion(&hcr->done);
	for (int i = 0; i < MTHCA_OPCODE_SLOTS; i++)
		ratelimit_default_init(&hcr->log_limits[i]);
	hcr->mailboxes = dma_alloc_coherent(&hca->pdev->dev, 2 * MTHCA_MAILBOX_SIZE,
					    &hcr->mailboxes_bus, GFP_KERNEL);
	return hcr->mailboxes ? 0 : -ENOMEM;
}

void mthca_hcr_exit(struct mthca_hcr *hcr)
{
	dma_free_coherent(&hcr->hca->pdev->dev, 2 * MTHCA_MAILBOX_SIZE, hcr->mailboxes,
			  hcr->mailboxes_bus);
}
