/* SPDX-License-Identifier: GPL-2.0 */
/*
 * SRP flow control. Each request takes one credit from the initiator's request limit,
 * and each SRP_RSP gives credits back in its REQUEST LIMIT DELTA field.
 *
 * Every credit is backed by a free command. The next request can arrive while the
 * command that returned its credit is still in use, so a spare one must stand in.
 */
#ifndef SRPT_CREDITS_H
#define SRPT_CREDITS_H

#include <linux/types.h>

/* The request limit that a login grants */
#define SRPT_REQ_LIM		128
#define SRPT_SPARE_COMMANDS	64

/**
 * struct srpt_credits - flow control of one channel
 * @req_lim: how many more requests the initiator may send
 * @req_lim_delta: credits of commands that ended without a response. The next
 *	response returns them.
 * @nr_spare: free commands that back no credit. Negative while aborted commands
 *	that are still in their backstores have yet to be replaced.
 */
struct srpt_credits {
	u32 req_lim;
	u32 req_lim_delta;
	int nr_spare;
};

static inline bool srpt_credits_have_spare(const struct srpt_credits *credits)
{
	return credits->nr_spare > 0;
}

/* Takes a spare command for a response. Returns its REQUEST LIMIT DELTA. */
static inline u32 srpt_credits_reserve(struct srpt_credits *credits)
{
	u32 delta = 1 + credits->req_lim_delta;

	credits->nr_spare--;
	credits->req_lim_delta = 0;
	return delta;
}

/* Takes a spare command for one that gets no response. */
static inline void srpt_credits_defer(struct srpt_credits *credits)
{
	credits->nr_spare--;
	credits->req_lim_delta++;
}

#endif
