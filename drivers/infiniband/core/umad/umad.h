/* SPDX-License-Identifier: GPL-2.0 */
/*
 * MADs for user space.
 *
 * Mutexes, outermost first:
 *   ib_chardev.mutex		a port's files, and their sets of agents
 *   umad_file.mutex		taken by the agents' handlers, so never held while
 *				an agent is unregistered or user memory is touched
 */
#ifndef IB_UMAD_H
#define IB_UMAD_H

#include <uapi/rdma/ib_user_mad.h>

#include "../shared/chardev.h"
#include "../shared/mad_format.h"
#include "../shared/security.h"

/* OpenSM refuses higher numbers. */
#define UMAD_AGENTS		32

/* The most that a file may hold of each: received messages, partial ones and those being sent */
#define UMAD_BUDGET		SZ_64M
#define UMAD_MAX_MESSAGE	SZ_16M

/* How long a message may take to arrive, and how long its duplicates are acknowledged */
#define RMPP_TRANSFER_TIME	(40 * HZ)
#define RMPP_LINGER_TIME	(10 * HZ)

/*
 * After its adapter's removal a file reports this many errors at once, and then one for
 * each pause.
 */
#define UMAD_PROMPT_ERRORS	8
#define UMAD_ERROR_PAUSE	HZ

struct umad_file {
	struct ib_chardev *chardev;
	struct list_head node;
	bool had_agent;
	size_t header_size;		/* fixed once it has had an agent */

	struct mutex mutex;		/* protects the members below, and all agents */
	struct umad_agent *agents[UMAD_AGENTS];
	struct list_head recv_list;
	wait_queue_head_t wait;
	size_t receiving;
	size_t assembling;		/* separate, so that single MADs always have room */
	size_t sending;
	bool disassociated;
	unsigned int errors;		/* reported since the adapter's removal */
	struct timer_list pause;
};

struct umad_agent {
	struct umad_file *file;
	struct ib_mad_agent *mad;
	u32 id;
	void *security;			/* the LSM's */
	bool is_smi;
	bool kernel_rmpp;
	struct list_head sends;		/* in progress */
	struct list_head transfers;	/* incoming, oldest first */
	struct delayed_work expiry_work;
};

/* Each MAD is put to the security modules, so a new policy holds at once. */
static inline int ib_umad_check_access(const struct umad_agent *agent, u16 pkey_index)
{
	const struct ib_chardev *node = agent->file->chardev;

	if (!agent->is_smi)
		return ib_check_pkey_access(agent->security, node->device, node->port_num,
					    pkey_index);
	return ib_check_smi_access(agent->security, node->device, node->port_num);
}

#endif
