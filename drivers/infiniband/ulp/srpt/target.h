/* SPDX-License-Identifier: GPL-2.0 */
/* The configuration: each port's target, its settings, portal groups and ACLs */
#ifndef SRPT_TARGET_H
#define SRPT_TARGET_H

#include <linux/sizes.h>
#include <target/target_core_base.h>

#define SRPT_MIN_SQ_SIZE	4
#define SRPT_DEFAULT_RDMA_SIZE	SZ_64K

/* The files under attrib/ */
struct srpt_settings {
	u32 srp_max_rdma_size;
	u32 srp_max_rsp_size;
	u32 srp_sq_size;
	u32 use_srq;
};

/* The configuration of the port with this GUID, whether or not its adapter is present */
struct srpt_target {
	struct list_head node;
	__be64 guid;
	unsigned int nr_names;		/* its directories in configfs */
	struct list_head tpgs;
	struct srpt_settings settings;
};

struct srpt_tpg {
	struct se_portal_group se;
	struct list_head node;
	bool under_guid;		/* and not under the port's GID name */
	bool enabled;
};

struct srpt_acl {
	struct se_node_acl se;		/* must be first, since LIO allocates the whole */
	atomic64_t data_held;
};

static inline struct srpt_acl *to_srpt_acl(struct se_node_acl *se)
{
	return container_of(se, struct srpt_acl, se);
}

struct srpt_target *srpt_find_target(__be64 guid);
struct srpt_target *srpt_get_target(__be64 guid);
bool srpt_put_target(struct srpt_target *target);
struct srpt_settings srpt_port_settings(__be64 guid);
bool srpt_set_setting(u32 *setting, u32 value);

#endif
