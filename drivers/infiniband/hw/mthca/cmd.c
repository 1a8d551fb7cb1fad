// SPDX-License-Identifier: GPL-2.0
/* Carries commands to the firmware, by polling or with completion events. */

#include <linux/iopoll.h>

#include "mthca.h"
#include "trace.h"

#define MTHCA_CMD_POLL_US	50
/* A wait is cut into slices, so that an adapter that dies meanwhile is noticed. */
#define MTHCA_CMD_SLICE_MS	250

struct mthca_status {
	int err;
	const char *text;
};

static struct mthca_status decode_status(u8 status)
{
	static const struct mthca_status known[] = {
		[0x01] = { -EIO, "internal error" },
		[0x02] = { -EOPNOTSUPP, "unknown command" },
		[0x03] = { -EINVAL, "bad parameter" },
		[0x04] = { -ENXIO, "not allowed at this stage" },
		[0x05] = { -EBADF, "reserved or unallocated object" },
		[0x06] = { -EBUSY, "object in use" },
		[0x07] = { -EIO, "on-board memory fault" },
		[0x08] = { -ENOMEM, "beyond a limit of the device" },
		[0x09] = { -EBADF, "object in the wrong state" },
		[0x0a] = { -EBADF, "object number out of range" },
		[0x0b] = { -EIO, "damaged firmware image" },
		[0x10] = { -EINVAL, "queue pair in the wrong state" },
		[0x20] = { -EFAULT, "bad address or size" },
		[0x21] = { -EBUSY, "windows still bound" },
		[MTHCA_STATUS_NO_LAM] = { -ENODATA, "no on-board memory" },
		[MTHCA_STATUS_BAD_PACKET] = { -EBADMSG, "datagram dropped" },
		[MTHCA_STATUS_TOO_SMALL] = { -EINVAL, "too small for its contents" },
	};

	if (status < ARRAY_SIZE(known) && known[status].err)
		return known[status];
	return (struct mthca_status){ -EIO, "unknown status" };
}

const char *mthca_status_text(u8 status)
{
	return status ? decode_status(status).text : "success";
}

#define NAMED(op) { MTHCA_OP_##op, #op }

const char *mthca_opcode_name(enum mthca_opcode op)
{
	static const struct {
		u16 code;
		const char *name;
	} names[] = {
		NAMED(QUERY_DEV_LIM), NAMED(QUERY_FW), NAMED(QUERY_ADAPTER), NAMED(INIT_HCA),
		NAMED(CLOSE_HCA), NAMED(INIT_IB), NAMED(CLOSE_IB), NAMED(SET_IB),
		NAMED(SW2HW_MPT), NAMED(HW2SW_MPT), NAMED(MAP_EQ), NAMED(SW2HW_EQ),
		NAMED(HW2SW_EQ), NAMED(SW2HW_CQ), NAMED(HW2SW_CQ), NAMED(RST2INIT_QP),
		NAMED(INIT2RTR_QP), NAMED(RTR2RTS_QP), NAMED(RTS2RTS_QP), NAMED(SQERR2RTS_QP),
		NAMED(2ERR_QP), NAMED(2RST_QP), NAMED(CONF_SPECIAL_QP), NAMED(MAD_IFC),
		NAMED(INIT2INIT_QP), NAMED(NOP), NAMED(SW2HW_SRQ), NAMED(HW2SW_SRQ),
		NAMED(RUN_FW), NAMED(ENABLE_LAM), NAMED(UNMAP_ICM), NAMED(MAP_ICM),
		NAMED(UNMAP_ICM_AUX), NAMED(MAP_ICM_AUX), NAMED(SET_ICM_SIZE), NAMED(UNMAP_FA),
		NAMED(MAP_FA), NAMED(RTS2SQD_QP), NAMED(SQD2RTS_QP), NAMED(SQD2SQD_QP),
		NAMED(QUERY_QP), NAMED(WRITE_MGM), NAMED(MGID_HASH), NAMED(RESIZE_CQ),
		NAMED(QUERY_SRQ), NAMED(ARM_SRQ), NAMED(SYS_EN), NAMED(SYS_DIS), NAMED(QUERY_DDR),
		NAMED(WRITE_MTT),
	};

	for (int i = 0; i < ARRAY_SIZE(names); i++)
		if (names[i].code == op)
			return names[i].name;
	return "unknown";
}

static void __iomem *hcr_word(struct mthca_dev *dev, unsigned int word)
{
	return dev->regs + MTHCA_REG_HCR + word * sizeof(u32);
}

static bool register_is_free(struct mthca_dev *dev)
{
	u32 control;

	return !readx_poll_timeout(ioread32be, hcr_word(dev, HCR_CONTROL), control,
				   !(control & HCR_GO), MTHCA_CMD_POLL_US,
				   MTHCA_CMD_SLICE_MS * USEC_PER_MSEC);
}

static bool event_has_come(struct mthca_dev *dev)
{
	return wait_for_completion_timeout(&dev->cmd.done, msecs_to_jiffies(MTHCA_CMD_SLICE_MS));
}

/* Counts slices and not the clock, so that a stall of the host is not blamed on firmware. */
static int await(struct mthca_dev *dev, const struct mthca_cmd *cmd,
		 bool (*within_slice)(struct mthca_dev *dev))
{
	unsigned int seconds = cmd->probe_timeout ?: mthca_params.fw_cmd_timeout;

	for (unsigned int ms = 0; ms < seconds * MSEC_PER_SEC; ms += MTHCA_CMD_SLICE_MS) {
		if (within_slice(dev))
			return 0;
		mthca_check_health(dev);
		if (mthca_is_halted(dev))
			return -ENODEV;
	}
	return -ETIMEDOUT;
}

/* Each iowrite32be() is ordered after the mailbox and after the word before it. */
static int post(struct mthca_dev *dev, const struct mthca_cmd *cmd)
{
	struct mthca_cmd_channel *chan = &dev->cmd;
	u64 in = cmd->in ? chan->mailboxes_bus : cmd->value;
	u64 out = cmd->has_output ? chan->mailboxes_bus + MTHCA_MAILBOX_SIZE : 0;
	u32 words[HCR_WORDS + 1] = {
		[HCR_IN_HIGH] = upper_32_bits(in),
		[HCR_IN_LOW] = lower_32_bits(in),
		[HCR_MODIFIER] = cmd->modifier,
		[HCR_OUT_HIGH] = upper_32_bits(out),
		[HCR_OUT_LOW] = lower_32_bits(out),
		[HCR_TOKEN] = FIELD_PREP(HCR_TOKEN_VALUE, chan->token),
		[HCR_CONTROL] = HCR_GO | FIELD_PREP(HCR_EVENT, chan->use_events) |
				FIELD_PREP(HCR_OP_MODIFIER, cmd->op_modifier) |
				FIELD_PREP(HCR_OPCODE, cmd->op),
	};
	int err;

	if (chan->use_events && chan->doorbell && READ_ONCE(mthca_params.fw_cmd_doorbell)) {
		for (int i = 0; i < ARRAY_SIZE(words); i++)
			iowrite32be(words[i], chan->doorbell + chan->doorbell_offsets[i]);
		return 0;
	}

	err = await(dev, cmd, register_is_free);
	if (err)
		return err;
	for (int i = 0; i < HCR_WORDS; i++)
		iowrite32be(words[i], hcr_word(dev, i));
	return 0;
}

static int await_answer(struct mthca_dev *dev, const struct mthca_cmd *cmd)
{
	int err;

	if (dev->cmd.use_events)
		return await(dev, cmd, event_has_come);

	err = await(dev, cmd, register_is_free);
	if (err)
		return err;
	dev->cmd.status = FIELD_GET(HCR_STATUS, ioread32be(hcr_word(dev, HCR_CONTROL)));
	dev->cmd.result = (u64)ioread32be(hcr_word(dev, HCR_OUT_HIGH)) << 32 |
			  ioread32be(hcr_word(dev, HCR_OUT_LOW));
	return 0;
}

void mthca_cmd_event(struct mthca_dev *dev, const struct mthca_eqe *eqe)
{
	struct mthca_cmd_channel *chan = &dev->cmd;

	if ((u16)be32_to_cpu(eqe->object) != READ_ONCE(chan->token))
		return;
	chan->status = FIELD_GET(EQE_STATUS, be32_to_cpu(eqe->detail));
	chan->result = be64_to_cpu(eqe->result);
	complete(&chan->done);
}

struct mthca_occasion {
	char text[64];
};

static struct mthca_occasion occasion(struct mthca_dev *dev, const struct mthca_cmd *cmd)
{
	const char *step = READ_ONCE(dev->step);
	struct mthca_occasion now = {};

	if (step && READ_ONCE(dev->undoing))
		snprintf(now.text, sizeof(now.text), " while undoing \"%s\"", step);
	else if (step || cmd->purpose)
		snprintf(now.text, sizeof(now.text), " while %s", step ?: cmd->purpose);
	return now;
}

static void timed_out(struct mthca_dev *dev, const struct mthca_cmd *cmd)
{
	struct mthca_occasion when = occasion(dev, cmd);

	if (cmd->probe_timeout)
		return;
	mthca_err(dev, "firmware command %s got no answer in %d s%s (firmware %s)\n",
		  mthca_opcode_name(cmd->op), mthca_params.fw_cmd_timeout, when.text,
		  dev->fw.version ? dev->fw.version_text : "version unknown");
	mthca_fence(dev, "its firmware does not answer");
}

static int refused(struct mthca_dev *dev, const struct mthca_cmd *cmd, u8 code)
{
	struct mthca_status status = decode_status(code);
	struct mthca_occasion when = occasion(dev, cmd);

	if (code == cmd->routine_status)
		return status.err;
	if (__ratelimit(&dev->cmd.log_limit))
		mthca_err(dev, "firmware command %s failed%s: %s (status 0x%02x, %pe)\n",
			  mthca_opcode_name(cmd->op), when.text, status.text, code,
			  ERR_PTR(status.err));
	/* A reset would wipe out the deeper cause, if there is one. */
	mthca_check_health(dev);
	return status.err;
}

static int exchange(struct mthca_dev *dev, const struct mthca_cmd *cmd)
{
	struct mthca_cmd_channel *chan = &dev->cmd;
	int err;

	WRITE_ONCE(chan->token, chan->token + 1);
	reinit_completion(&chan->done);
	if (cmd->in)
		memcpy_and_pad(chan->mailboxes, MTHCA_MAILBOX_SIZE, cmd->in, cmd->in_len, 0);

	trace_mthca_command_start(dev, cmd);
	err = post(dev, cmd) ?: await_answer(dev, cmd);
	trace_mthca_command_end(dev, cmd, err);
	if (err == -ETIMEDOUT)
		timed_out(dev, cmd);
	if (err)
		return err;

	if (READ_ONCE(mthca_params.debug_level))
		mthca_info(dev, "firmware command %s, modifier 0x%x: status 0x%02x\n",
			   mthca_opcode_name(cmd->op), cmd->modifier, chan->status);
	return chan->status ? refused(dev, cmd, chan->status) : 0;
}

/*
 * Sleeps. A failure has been logged, unless the adapter was halted before. If
 * it is halted, its DMA has stopped, so the caller may free what it had lent.
 */
int mthca_cmd(struct mthca_dev *dev, struct mthca_cmd *cmd)
{
	struct mthca_cmd_channel *chan = &dev->cmd;
	int err;

	guard(mutex)(&chan->mutex);
	err = mthca_is_halted(dev) ? -ENODEV : exchange(dev, cmd);
	if (err && mthca_is_halted(dev))
		mthca_stop_dma(dev);
	if (err)
		return err;

	cmd->value = chan->result;
	if (cmd->out)
		memcpy(cmd->out, chan->mailboxes + MTHCA_MAILBOX_SIZE, cmd->out_len);
	return 0;
}

/*
 * For a command that takes something back from the adapter. It cannot fail: if
 * firmware refuses twice, the adapter is stopped, which serves as well.
 */
void mthca_cmd_reclaim(struct mthca_dev *dev, struct mthca_cmd *cmd)
{
	for (int tries = 0; tries < 2; tries++)
		if (!mthca_cmd(dev, cmd))
			return;
	mthca_halt(dev, "its firmware will not release a resource");
}

void mthca_cmd_use_events(struct mthca_dev *dev, bool on)
{
	guard(mutex)(&dev->cmd.mutex);
	dev->cmd.use_events = on;
}

int mthca_cmd_init(struct mthca_dev *dev)
{
	struct mthca_cmd_channel *chan = &dev->cmd;

	mutex_init(&chan->mutex);
	init_completion(&chan->done);
	ratelimit_default_init(&chan->log_limit);
	chan->mailboxes = dma_alloc_coherent(&dev->pdev->dev, 2 * MTHCA_MAILBOX_SIZE,
					     &chan->mailboxes_bus, GFP_KERNEL);
	return chan->mailboxes ? 0 : -ENOMEM;
}

void mthca_cmd_exit(struct mthca_dev *dev)
{
	dma_free_coherent(&dev->pdev->dev, 2 * MTHCA_MAILBOX_SIZE, dev->cmd.mailboxes,
			  dev->cmd.mailboxes_bus);
}
