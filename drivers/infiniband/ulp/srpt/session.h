/* SPDX-License-Identifier: GPL-2.0 */
/* A channel together with its place in the configuration. Each has a LIO session of its own. */
#ifndef SRPT_SESSION_H
#define SRPT_SESSION_H

#include <linux/kobject.h>

#include "channel.h"
#include "target.h"

struct srpt_session {
	struct kobject kobj;		/* its directory in sysfs, and its reference count */
	struct list_head node;
	struct srpt_target *target;
	struct srpt_tpg *tpg;
	u16 partition;			/* its P_Key, without the membership bit */
	u64 serial;			/* order of creation */
	time64_t login_time;

	/* qp.c */
	struct ib_qp *qp;
	struct srpt_cq *cq;
	u32 nr_cqes;
	struct completion last_wqe;
	struct ib_cqe drain_cqe;
	struct completion drained;

	/* release.c */
	struct completion login_done;
	struct srpt_turn turn;
	bool is_detached;		/* from its adapter */
	struct completion released;

	struct srpt_channel ch;
};

/* Selects the sessions that match every member that is set */
struct srpt_selector {
	const struct srpt_device *sdev;
	const struct srpt_target *target;
	const struct srpt_tpg *tpg;
	const struct srpt_port *port;
	const u8 *initiator_id;
	const u16 *partition;
	const struct srpt_session *except;
};

struct srpt_channel_count {
	unsigned int open;
	unsigned int closing;
};

extern struct list_head srpt_sessions;	/* under srpt_mutex */

static inline struct srpt_session *to_srpt_session(struct srpt_channel *ch)
{
	return container_of(ch, struct srpt_session, ch);
}

struct srpt_session *srpt_alloc_session(struct srpt_port *port, struct srpt_target *target);
void srpt_unlist_session(struct srpt_session *sess);
void srpt_sessions_exit(void);

unsigned int srpt_count_sessions(void);
struct srpt_channel_count srpt_count_channels(const struct srpt_selector *which);
bool srpt_close_channels(const struct srpt_selector *which, const char *reason);
void srpt_wait_for_closed_channels(const struct srpt_selector *which);

/* A fabric operation */
void srpt_close_session(struct se_session *se_sess);

#endif
