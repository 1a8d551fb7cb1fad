// SPDX-License-Identifier: GPL-2.0
/* A connection's references, and its queue of events */

#include <linux/slab.h>

#include "queue.h"

void ib_cm_put_conn(struct cm_conn *conn)
{
	struct completion *freed;

	if (!refcount_dec_and_test(&conn->refcount))
		return;
	freed = conn->freed;
	kfree(conn->last_ack_data);
	kfree(conn);
	if (freed)
		complete(freed);
}

/* In any context. The work item has one reference for each time that it is queued. */
void ib_cm_schedule_events(struct cm_conn *conn)
{
	if (refcount_inc_not_zero(&conn->refcount) && !queue_work(conn->cm->wq, &conn->event_work))
		ib_cm_put_conn(conn);
}

void ib_cm_queue_event(struct cm_conn *conn, struct cm_event *event, enum ib_cm_event_type type)
{
	lockdep_assert_held(&conn->cm->mutex);
	event->type = type;
	list_add_tail(&event->node, &conn->events);
	ib_cm_schedule_events(conn);
}
