/* SPDX-License-Identifier: GPL-2.0 */
/* Backstores that have stopped completing commands */
#ifndef SRPT_STALL_H
#define SRPT_STALL_H

#include "lun_queue.h"

#define SRPT_STALLED_CAUSE	"the backstore is stalled, and holds most of the channel's credits"

void srpt_init_stall_timer(struct srpt_channel *ch);
void srpt_stuck_work(struct work_struct *work);

/* Whether one more command would take a reserved credit, only to wait for a stalled backstore */
static inline bool srpt_would_starve_channel(const struct srpt_lun_queue *queue)
{
	return unlikely(READ_ONCE(queue->state) == SRPT_QUEUE_STALLED) &&
	       READ_ONCE(queue->ch->credits.req_lim) < SRPT_RESERVED_CREDITS &&
	       (READ_ONCE(queue->nr_running) || !list_empty(&queue->commands));
}

#endif
