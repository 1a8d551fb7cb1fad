/* SPDX-License-Identifier: GPL-2.0 */
/* How max_data_mb is shared, so that no initiator or backstore can take all of it */
#ifndef SRPT_QUOTA_H
#define SRPT_QUOTA_H

#include <linux/atomic.h>

/**
 * struct srpt_quota - the byte counters to which a command's data is charged
 * @nexus: of its I_T_L nexus
 * @acl: of its ACL
 * @backstore: of its backstore
 */
struct srpt_quota {
	atomic64_t *nexus;
	atomic64_t *acl;
	atomic64_t *backstore;
};

const char *srpt_charge_data(const struct srpt_quota *quota, u32 bytes);
void srpt_uncharge_data(const struct srpt_quota *quota, u32 bytes);
bool srpt_charge_pool(u32 bytes);
void srpt_uncharge_pool(u32 bytes);

#endif
