/* SPDX-License-Identifier: GPL-2.0 */
/* Access control lists (ACLs) */
#ifndef SRPT_ACL_H
#define SRPT_ACL_H

#include "session.h"

extern struct configfs_attribute *srpt_acl_attrs[];
extern struct configfs_attribute *srpt_acl_auth_attrs[];

int srpt_match_acl(struct srpt_session *sess, const char *name_under_guid);
struct srpt_tpg *srpt_find_acl(struct srpt_target *target, bool under_guid, const char *name);
bool srpt_find_acl_named_by_gid(struct srpt_target *target, const u8 *initiator_id,
				union ib_gid *gid);

#endif
