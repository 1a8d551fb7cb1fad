// SPDX-License-Identifier: GPL-2.0
/* Limits on the memory that initiators can tie up, in channels and in data */

#include "srpt.h"

#include <linux/math64.h>
#include <linux/mm.h>
#include <linux/module.h>

/* A channel takes up to 4 MiB. This lets 256 into a machine with 2 GiB. */
#define SRPT_RAM_PER_CHANNEL	(7 * SZ_1M)
#define SRPT_DEFAULT_CHANNELS	4096

unsigned int srpt_max_channels;
module_param_named(max_channels, srpt_max_channels, uint, 0644);
MODULE_PARM_DESC(max_channels,
		 "Most channels of all initiators together (default: one per 7 MiB of memory, up to 4096)");

unsigned int srpt_max_initiator_channels = 512;
module_param_named(max_initiator_channels, srpt_max_initiator_channels, uint, 0644);
MODULE_PARM_DESC(max_initiator_channels, "Most channels of one initiator on one port");

static unsigned int srpt_max_data_mb;
module_param_named(max_data_mb, srpt_max_data_mb, uint, 0644);
MODULE_PARM_DESC(max_data_mb,
		 "Most data of unfinished commands, in MiB (default: a quarter of memory)");

/* In LIO's pages, and in the channels' pools. A pooled buffer is charged once, not per use. */
static atomic64_t srpt_data_held;
static atomic64_t srpt_data_pooled;

static u64 data_limit(void)
{
	return (u64)READ_ONCE(srpt_max_data_mb) * SZ_1M;
}

/* The first charge always fits, so that a low limit stops no command for good. */
static bool charge(atomic64_t *held, u32 bytes, u64 limit)
{
	u64 sum = atomic64_add_return(bytes, held);

	if (sum <= limit || sum == bytes)
		return true;
	atomic64_sub(bytes, held);
	return false;
}

/* Accounts for the memory that the command is about to take. Returns whether there is room. */
bool srpt_charge_data(struct srpt_cmd *cmd)
{
	/* Pools that were filled under a higher limit are on their way out. */
	u64 limit = data_limit() - min_t(u64, atomic64_read(&srpt_data_pooled), data_limit() / 4);
	struct srpt_channel *ch = cmd->ch;
	u32 bytes = srpt_footprint(cmd);

	/* One initiator that hoards must leave room for the others. */
	if (!charge(&ch->data_held, bytes, limit / 4 * 3))
		return false;
	if (!charge(&srpt_data_held, bytes, limit)) {
		atomic64_sub(bytes, &ch->data_held);
		return false;
	}
	cmd->charged = true;
	return true;
}

void srpt_uncharge_data(struct srpt_cmd *cmd)
{
	atomic64_sub(srpt_footprint(cmd), &cmd->ch->data_held);
	atomic64_sub(srpt_footprint(cmd), &srpt_data_held);
	cmd->charged = false;
}

/* The pools together may take a quarter of the limit. */
bool srpt_charge_pool(u32 bytes)
{
	u64 sum = atomic64_add_return(bytes, &srpt_data_pooled);

	if (sum <= data_limit() / 4 && sum + atomic64_read(&srpt_data_held) <= data_limit())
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
		srpt_max_channels = min_t(u64, div_u64(ram, SRPT_RAM_PER_CHANNEL),
					  SRPT_DEFAULT_CHANNELS);
	if (!srpt_max_data_mb)
		srpt_max_data_mb = div_u64(ram, 4 * SZ_1M);
}
