// SPDX-License-Identifier: GPL-2.0
/* Accounting of the memory that holds commands' data */

#include <linux/sizes.h>

#include "params.h"
#include "quota.h"

/* Each ACL can always have one command of this size for each backstore. */
#define SRPT_GUARANTEED_BYTES	SZ_4M

static atomic64_t srpt_data_held;	/* by unfinished commands */
static atomic64_t srpt_data_pooled;	/* by the channels' buffer pools */

static u64 srpt_data_limit(void)
{
	return (u64)READ_ONCE(srpt_max_data_mb) * SZ_1M;
}

/* A counter that is below its limit admits a command of any size, so that none starves. */
static const char *srpt_check_quota(const struct srpt_quota *quota, u32 bytes)
{
	u64 own = atomic64_read(quota->nexus);
	u64 limit = srpt_data_limit();

	if (!own && bytes <= SRPT_GUARANTEED_BYTES)
		return NULL;
	if (own >= limit / 2)
		return "its commands for this backstore hold half of max_data_mb";
	if (atomic64_read(quota->acl) >= limit / 4 * 3)
		return "its commands hold three quarters of max_data_mb";
	if (atomic64_read(quota->backstore) >= limit / 4 * 3)
		return "the backstore's commands hold three quarters of max_data_mb";
	return atomic64_read(&srpt_data_held) >= limit ? "max_data_mb is reached" : NULL;
}

static void srpt_add_to_quota(const struct srpt_quota *quota, s64 bytes)
{
	atomic64_add(bytes, quota->nexus);
	atomic64_add(bytes, quota->acl);
	atomic64_add(bytes, quota->backstore);
	atomic64_add(bytes, &srpt_data_held);
}

/* Returns NULL if @bytes have been charged, or else which limit is reached. */
const char *srpt_charge_data(const struct srpt_quota *quota, u32 bytes)
{
	const char *cause = srpt_check_quota(quota, bytes);

	if (!cause)
		srpt_add_to_quota(quota, bytes);
	return cause;
}

void srpt_uncharge_data(const struct srpt_quota *quota, u32 bytes)
{
	srpt_add_to_quota(quota, -(s64)bytes);
}

/* The buffer pools together may take a quarter of the limit. */
bool srpt_charge_pool(u32 bytes)
{
	if (atomic64_add_return(bytes, &srpt_data_pooled) <= srpt_data_limit() / 4)
		return true;
	srpt_uncharge_pool(bytes);
	return false;
}

void srpt_uncharge_pool(u32 bytes)
{
	atomic64_sub(bytes, &srpt_data_pooled);
}
