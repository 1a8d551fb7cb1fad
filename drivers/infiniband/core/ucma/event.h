/* SPDX-License-Identifier: GPL-2.0 */
/* The events that wait for a process. Each is on its file's list and on its ID's. */
#ifndef RDMA_UCM_EVENT_H
#define RDMA_UCM_EVENT_H

#include "ucma.h"

struct ucma_event {
	struct list_head file_node;
	struct list_head id_node;
	struct ucma_id *id;		/* for a request, the listener */
	struct ucma_id *new_id;		/* of a request; the event owns it */
	struct ucma_group *group;
	struct rdma_ucm_event_resp response;
};

struct ucma_event *rdma_ucm_alloc_event(const struct rdma_cm_id *cm_id,
					const struct rdma_cm_event *cm_event, gfp_t gfp);
int rdma_ucm_get_event(struct ucma_call *call);

/* The caller of these holds rdma_ucm_lock. */
void rdma_ucm_queue_event(struct ucma_id *id, struct ucma_event *event);
void rdma_ucm_unqueue_event(struct ucma_event *event);

#endif
