// SPDX-License-Identifier: GPL-2.0
/* The list of sessions, from the start of a login until the channel has been released */

#include <linux/idr.h>
#include <linux/slab.h>

#include "session.h"

LIST_HEAD(srpt_sessions);
/* Allocated cyclically, so that writing to a stale ID's "close" hits no other channel */
static DEFINE_IDR(srpt_channel_ids);
static u64 srpt_session_serial;
static unsigned int srpt_nr_sessions;

static bool srpt_is_selected(const struct srpt_session *sess, const struct srpt_selector *which)
{
	const struct srpt_channel *ch = &sess->ch;

	return (!which->sdev || ch->port->sdev == which->sdev) &&
	       (!which->target || sess->target == which->target) &&
	       (!which->tpg || sess->tpg == which->tpg) &&
	       (!which->port || ch->port == which->port) &&
	       (!which->initiator_id ||
		!memcmp(ch->initiator_id, which->initiator_id, SRPT_PORT_ID_SIZE)) &&
	       (!which->partition || sess->partition == *which->partition) &&
	       sess != which->except;
}

static bool srpt_is_closing(const struct srpt_session *sess)
{
	return READ_ONCE(sess->ch.state) == SRPT_CHANNEL_CLOSING;
}

/* Returns whether any was open. */
bool srpt_close_channels(const struct srpt_selector *which, const char *reason)
{
	struct srpt_session *sess;
	bool found = false;

	lockdep_assert_held(&srpt_mutex);
	list_for_each_entry(sess, &srpt_sessions, node) {
		if (srpt_is_selected(sess, which) && !srpt_is_closing(sess)) {
			srpt_close_channel(&sess->ch, reason);
			found = true;
		}
	}
	return found;
}

unsigned int srpt_count_sessions(void)
{
	lockdep_assert_held(&srpt_mutex);
	return srpt_nr_sessions;
}

struct srpt_channel_count srpt_count_channels(const struct srpt_selector *which)
{
	struct srpt_channel_count count = {};
	struct srpt_session *sess;

	lockdep_assert_held(&srpt_mutex);
	list_for_each_entry(sess, &srpt_sessions, node) {
		if (!srpt_is_selected(sess, which))
			continue;
		if (srpt_is_closing(sess))
			count.closing++;
		else
			count.open++;
	}
	return count;
}

/* LIO holds no reference to @se_sess, which may be freed: it must not be dereferenced. */
void srpt_close_session(struct se_session *se_sess)
{
	struct srpt_session *sess;

	guard(mutex)(&srpt_mutex);
	list_for_each_entry(sess, &srpt_sessions, node)
		if (sess->ch.se_sess == se_sess)
			srpt_close_channel(&sess->ch, "its ACL was removed");
}

static struct srpt_session *srpt_get_closing_session(const struct srpt_selector *which,
						     u64 max_serial)
{
	struct srpt_session *sess;

	guard(mutex)(&srpt_mutex);
	list_for_each_entry(sess, &srpt_sessions, node) {
		if (sess->serial <= max_serial && srpt_is_selected(sess, which) &&
		    srpt_is_closing(sess)) {
			kobject_get(&sess->kobj);
			return sess;
		}
	}
	return NULL;
}

/* Waits for their own adapter and initiators, but for no backstore and no later login. */
void srpt_wait_for_closed_channels(const struct srpt_selector *which)
{
	struct srpt_session *sess;
	u64 max_serial;

	scoped_guard(mutex, &srpt_mutex)
		max_serial = srpt_session_serial;
	while ((sess = srpt_get_closing_session(which, max_serial))) {
		wait_for_completion(&sess->released);
		kobject_put(&sess->kobj);
	}
}

/*
 * The session is listed at once, so that whatever would close it finds it. The caller
 * must therefore finish initializing it before it unlocks srpt_mutex.
 */
struct srpt_session *srpt_alloc_session(struct srpt_port *port, struct srpt_target *target)
{
	struct srpt_session *sess = kvzalloc(sizeof(*sess), GFP_KERNEL);
	int id;

	lockdep_assert_held(&srpt_mutex);
	if (!sess)
		return NULL;
	id = idr_alloc_cyclic(&srpt_channel_ids, sess, 1, 0, GFP_KERNEL);
	if (id < 0) {
		kvfree(sess);
		return NULL;
	}

	srpt_init_channel(&sess->ch, port);
	sess->ch.id = id;
	sess->login_time = ktime_get_seconds();
	sess->serial = ++srpt_session_serial;
	sess->target = target;
	init_completion(&sess->released);
	srpt_get_device(port->sdev);
	list_add_tail(&sess->node, &srpt_sessions);
	srpt_nr_sessions++;
	return sess;
}

/* The last step of a release. Puts the caller's reference. */
void srpt_unlist_session(struct srpt_session *sess)
{
	if (sess->kobj.state_in_sysfs)
		kobject_del(&sess->kobj);
	scoped_guard(mutex, &srpt_mutex) {
		list_del(&sess->node);
		srpt_nr_sessions--;
		idr_remove(&srpt_channel_ids, sess->ch.id);
	}
	srpt_put_device(sess->ch.port->sdev);
	complete_all(&sess->released);
	kobject_put(&sess->kobj);
}

void srpt_sessions_exit(void)
{
	idr_destroy(&srpt_channel_ids);
}
