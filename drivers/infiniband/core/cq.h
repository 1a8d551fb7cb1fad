/* SPDX-License-Identifier: GPL-2.0 */
/* Completion queues for the rest of the core */
#ifndef IB_CORE_CQ_H
#define IB_CORE_CQ_H

#include <rdma/ib_verbs.h>

void ib_flush_cq(struct ib_cq *cq);
void ib_sync_cq(struct ib_cq *cq);
struct ib_cq *ib_alloc_cq_on(struct ib_device *device, void *context, int nr_cqe, int comp_vector,
			     struct workqueue_struct *wq, const char *owner);
int ib_create_cq_workqueues(void);
void ib_destroy_cq_workqueues(void);

#endif
