// SPDX-License-Identifier: GPL-2.0
/* Limits on the memory that initiators and backstores can tie up, in channels and in data */

#include "srpt.h"

#include <linux/math64.h>
#include <linux/mm.h>
#include <linux/module.h>

/* A channel takes up to 4 MiB. This lets 256 into a machine with 2 GiB. */
#define SRPT_RAM_PER_CHANNEL	(7 * SZ_1M)
#define SRPT_DEFAULT_CHANNELS	4096
#define SRPT_DEFAULT_SHARE	512

/* Each ACL can always have one command of this size for each backstore. */
#define SRPT_GUARANTEED_BYTES	SZ_4M

static int set_limit(const char *text, const struct kernel_param *param)
{
	unsigned int *limit = param->arg;
	u32 value;
	int err;

	/* A limit is 0 only while the module loads, and then stands for the default. */
	err = srpt_parse_setting(param->name, text, *limit ? 1 : 0, INT_MAX, &value);
	if (!err)
		WRITE_ONCE(*limit, value);
	return err;
}

static const struct kernel_param_ops limit_ops = { .set = set_limit, .get = param_get_uint };

unsigned int srpt_max_channels;
module_param_cb(max_channels, &limit_ops, &srpt_max_channels, 0644);
MODULE_PARM_DESC(max_channels,
		 "Most channels of all initiators together (default: one per 7 MiB of memory, up to 4096)");

unsigned int srpt_max_initiator_channels;
module_param_cb(max_initiator_channels, &limit_ops, &srpt_max_initiator_channels, 0644);
MODULE_PARM_DESC(max_initiator_channels,
		 "Most channels of one initiator on one port (default: 15/16 of max_channels, up to 512)");

static unsigned int srpt_max_data_mb;
module_param_cb(max_data_mb, &limit_ops, &srpt_max_data_mb, 0644);
MODULE_PARM_DESC(max_data_mb,
		 "Most data of unfinished commands, in MiB (default: a quarter of memory)");

/* Of unfinished commands, and of the channels' pools */
static atomic64_t srpt_data_held;
static atomic64_t srpt_data_pooled;

static u64 data_limit(void)
{
	return (u64)READ_ONCE(srpt_max_data_mb) * SZ_1M;
}

/* A budget with any room left takes the whole command, so that none is too large for it. */
static const char *exhausted_budget(const struct srpt_lun_queue *queue, u32 bytes)
{
	u64 own = atomic64_read(&queue->nexus->data_held);
	u64 limit = data_limit();

	if (!own && bytes <= SRPT_GUARANTEED_BYTES)
		return NULL;
	if (own >= limit / 2)
		return "its commands for this backstore hold half of max_data_mb";
	if (atomic64_read(&queue->nexus->acl->data_held) >= limit / 4 * 3)
		return "its commands hold three quarters of max_data_mb";
	if (atomic64_read(&queue->backstore->data_held) >= limit / 4 * 3)
		return "the backstore's commands hold three quarters of max_data_mb";
	return atomic64_read(&srpt_data_held) >= limit ? "max_data_mb is reached" : NULL;
}

static void add_to_budgets(struct srpt_lun_queue *queue, s64 bytes)
{
	atomic64_add(bytes, &queue->nexus->data_held);
	atomic64_add(bytes, &queue->nexus->acl->data_held);
	atomic64_add(bytes, &queue->backstore->data_held);
	atomic64_add(bytes, &srpt_data_held);
}

/* Accounts for the memory that the command is about to take. Returns NULL, or why it cannot. */
const char *srpt_charge_data(struct srpt_cmd *cmd, u32 bytes)
{
	const char *shortage = exhausted_budget(cmd->queue, bytes);

	if (!shortage) {
		add_to_budgets(cmd->queue, bytes);
		cmd->charge = bytes;
	}
	return shortage;
}

void srpt_uncharge_data(struct srpt_cmd *cmd)
{
	add_to_budgets(cmd->queue, -(s64)cmd->charge);
	cmd->charge = 0;
}

/* The pools together may take a quarter of the limit. */
bool srpt_charge_pool(u32 bytes)
{
	if (atomic64_add_return(bytes, &srpt_data_pooled) <= data_limit() / 4)
		return true;
	srpt_uncharge_pool(bytes);
	return false;
}

void srpt_uncharge_pool(u32 bytes)
{
	atomic64_sub(bytes, &srpt_data_pooled);
}

void __init srpt_quota_init(void)
{
	u64 ram = (u64)totalram_pages() * PAGE_SIZE;

	if (!srpt_max_channels)
		srpt_max_channels = clamp_t(u64, div_u64(ram, SRPT_RAM_PER_CHANNEL), 2,
					    SRPT_DEFAULT_CHANNELS);
	if (!srpt_max_initiator_channels)
		srpt_max_initiator_channels = clamp(srpt_max_channels -
						    DIV_ROUND_UP(srpt_max_channels, 16),
						    1, SRPT_DEFAULT_SHARE);
	if (!srpt_max_data_mb)
		srpt_max_data_mb = div_u64(ram, 4 * SZ_1M);
}
