/* SPDX-License-Identifier: GPL-2.0 */
/* The adapters, and the IDs and listeners on each. The caller holds rdma_cm_mutex. */
#ifndef RDMA_CM_DEVICE_H
#define RDMA_CM_DEVICE_H

#include "state.h"

struct cma_device {
	struct ib_device *ib;
	struct list_head node;
	struct list_head ids;
	struct list_head listens;
	refcount_t refcount;		/* the list, and each of those */
	struct completion released;
};

/* A listener's share in one adapter's CM ID for its service */
struct cma_listen {
	struct cma_device *adapter;
	struct list_head adapter_node;
	struct list_head id_node;
	struct ib_cm_id *cm_id;
	struct ib_cm_id_object object;	/* of a wildcard listener; else its id is NULL */
};

extern struct list_head rdma_cm_devices;

struct cma_device *rdma_cm_find_adapter(const struct rdma_dev_addr *link, u32 *port_num);
struct cma_device *rdma_cm_choose_adapter(struct rdma_dev_addr *link, bool any_pkey, u32 *port_num);
void rdma_cm_attach(struct cma_id *id, struct cma_device *adapter, u32 port_num);

/* These three are called without the mutex. */
void rdma_cm_put_adapter(struct cma_device *adapter);
void rdma_cm_detach(struct cma_id *id);
void rdma_cm_stop_listens(struct list_head *listens, bool of_adapter);

#endif
