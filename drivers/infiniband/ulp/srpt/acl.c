// SPDX-License-Identifier: GPL-2.0
/* Which ACL admits a login, and what an ACL tells targetcli about its channels */

#include <linux/seq_buf.h>

#include "acl.h"
#include "lio.h"

#define DEFAULT_SUBNET_PREFIX	cpu_to_be64(0xfe80000000000000)

static int srpt_try_acl(struct srpt_session *sess, struct srpt_tpg *tpg, const char *name)
{
	struct se_session *se_sess = srpt_lio_open_session(&tpg->se, name, sess);

	if (IS_ERR(se_sess))
		return PTR_ERR(se_sess);
	sess->ch.se_sess = se_sess;
	sess->tpg = tpg;
	return 0;
}

/* Opens LIO's session under the first ACL that matches. Returns -EACCES if none does. */
int srpt_match_acl(struct srpt_session *sess, const char *name_under_guid)
{
	char name[SRPT_NAME_SIZE];
	struct srpt_tpg *tpg;
	int err = -EACCES;

	lockdep_assert_held(&srpt_mutex);
	list_for_each_entry(tpg, &sess->target->tpgs, node)
		if (tpg->enabled && tpg->under_guid && err == -EACCES)
			err = srpt_try_acl(sess, tpg, name_under_guid);

	srpt_format_id(name, sess->ch.initiator_id);
	list_for_each_entry(tpg, &sess->target->tpgs, node) {
		if (!tpg->enabled || tpg->under_guid)
			continue;
		if (err == -EACCES)
			err = srpt_try_acl(sess, tpg, name);
		if (err == -EACCES)
			err = srpt_try_acl(sess, tpg, name + strlen("0x"));
	}
	return err;
}

/* The portal group, enabled or not, that has an ACL of this name, with or without its 0x */
struct srpt_tpg *srpt_find_acl(struct srpt_target *target, bool under_guid, const char *name)
{
	const char *digits = name + str_has_prefix(name, "0x");
	struct srpt_tpg *tpg;

	lockdep_assert_held(&srpt_mutex);
	list_for_each_entry(tpg, &target->tpgs, node)
		if (tpg->under_guid == under_guid && (target_tpg_has_node_acl(&tpg->se, name) ||
						      target_tpg_has_node_acl(&tpg->se, digits)))
			return tpg;
	return NULL;
}

static bool srpt_has_acl_for_gid(struct srpt_target *target, const union ib_gid *gid)
{
	char name[SRPT_NAME_SIZE];

	srpt_format_id(name, gid->raw);
	return srpt_find_acl(target, false, name);
}

/*
 * Whether an ACL is named after the initiator's GID, which is @gid. Failing that, @gid
 * becomes the default prefix with the GUID in @initiator_id, and that is tried.
 */
bool srpt_find_acl_named_by_gid(struct srpt_target *target, const u8 *initiator_id,
				union ib_gid *gid)
{
	if (srpt_has_acl_for_gid(target, gid))
		return true;

	gid->global.subnet_prefix = DEFAULT_SUBNET_PREFIX;
	memcpy(&gid->global.interface_id, initiator_id + sizeof(__be64), sizeof(__be64));
	return srpt_has_acl_for_gid(target, gid);
}

static void srpt_describe_session(struct seq_buf *text, const struct se_node_acl *acl,
				  const struct srpt_channel *first)
{
	seq_buf_printf(text, "InitiatorName: ib.%16phN\n", first->initiator_id);
	seq_buf_printf(text, "InitiatorAlias: ib.%16phN\n", first->initiator_id);
	seq_buf_printf(text, "LIO Session ID: %u SessionType: Normal\n", acl->acl_index);
	seq_buf_puts(text, "Session State: TARG_SESS_STATE_LOGGED_IN\n");
}

/* targetcli parses iSCSI's format, which has one session, and fails on a truncated entry. */
static ssize_t srpt_acl_info_show(struct config_item *item, char *page)
{
	struct se_node_acl *acl = acl_to_nacl(item);
	struct srpt_session *sess;
	struct seq_buf text;
	size_t whole = 0;

	seq_buf_init(&text, page, PAGE_SIZE);
	guard(mutex)(&srpt_mutex);
	list_for_each_entry(sess, &srpt_sessions, node) {
		const struct srpt_channel *ch = &sess->ch;
		enum srpt_channel_state state = READ_ONCE(ch->state);

		if (state == SRPT_CHANNEL_PREPARING || state == SRPT_CHANNEL_CLOSING ||
		    ch->se_sess->se_node_acl != acl)
			continue;
		if (!whole)
			srpt_describe_session(&text, acl, ch);
		seq_buf_printf(&text, "CID: %u TARG_CONN_STATE_LOGGED_IN\nAddress %s %s\n", ch->id,
			       ch->conn.peer_address, ch->conn.transport->name);
		if (seq_buf_has_overflowed(&text))
			break;
		whole = seq_buf_used(&text);
	}
	return whole ?: sysfs_emit(page, "No active SRP session\n");
}

CONFIGFS_ATTR_RO(srpt_acl_, info);

struct configfs_attribute *srpt_acl_attrs[] = {
	&srpt_acl_attr_info,
	NULL,
};

/* SRP has no authentication, but "sessions detail" fails without this file. */
static ssize_t srpt_acl_authenticate_target_show(struct config_item *item, char *page)
{
	return sysfs_emit(page, "0\n");
}

CONFIGFS_ATTR_RO(srpt_acl_, authenticate_target);

struct configfs_attribute *srpt_acl_auth_attrs[] = {
	&srpt_acl_attr_authenticate_target,
	NULL,
};
