/* SPDX-License-Identifier: GPL-2.0 */
/* The states of a channel and of a command. state.c has the legal transitions. */
#ifndef SRPT_STATE_H
#define SRPT_STATE_H

#include <linux/types.h>

enum srpt_channel_state {
	SRPT_CHANNEL_PREPARING,		/* only its login uses it */
	SRPT_CHANNEL_CONNECTING,	/* nothing has been received yet */
	SRPT_CHANNEL_LIVE,
	SRPT_CHANNEL_CLOSING,		/* nothing more is posted */
};

enum srpt_cmd_state {
	SRPT_CMD_FREE,
	SRPT_CMD_PREPARING,	/* a completion handler is working on it */
	SRPT_CMD_NEED_TABLE,	/* waiting for the RDMA READ of its indirect descriptor table */
	SRPT_CMD_NEED_DATA,	/* waiting for the RDMA READ of its data-out */
	SRPT_CMD_QUEUED,	/* ready, and in its LUN queue */
	SRPT_CMD_EXECUTING,	/* submitted to LIO */
	SRPT_CMD_TMF_PENDING,	/* a task management function that waits for the tasks it aborts */
	SRPT_CMD_RESPONDING,	/* its data-in and SRP_RSP are waiting or posted */
	SRPT_CMD_DONE,		/* waiting for LIO to put its reference */
};

/* For each state, a bit for each state that may follow it */
extern const u8 srpt_next_channel_states[];
extern const u16 srpt_next_cmd_states[];

__cold void srpt_warn_cmd_state(enum srpt_cmd_state from, enum srpt_cmd_state to);

#endif
