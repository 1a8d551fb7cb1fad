/* SPDX-License-Identifier: GPL-2.0 */
/* The lifetime of an ID, and calls to its consumer's handler */
#ifndef RDMA_CM_ID_H
#define RDMA_CM_ID_H

#include "state.h"

/* A multicast group that an ID has joined */
struct cma_group {
	struct list_head node;
	struct cma_id *id;
	struct ib_sa_multicast *membership;
	union cma_address address;
	void *context;
};

struct cma_id *rdma_cm_alloc_id(const struct rdma_cm_id *model, struct net *net);
void rdma_cm_put_id(struct cma_id *id);
void rdma_cm_destroy_later(struct cma_id *id);
void rdma_cm_call_handler(struct cma_id *id, struct rdma_cm_event *event);
void rdma_cm_report_removal(struct cma_id *id);
void rdma_cm_free_group(struct cma_group *group);
void rdma_cm_set_waiting(struct cma_id *id, bool is_waiting);
void rdma_cm_wake_waiting(void);

#endif
