/* SPDX-License-Identifier: GPL-2.0 */
/* What the core lists of the RDMA CM: its IDs, and its node in /dev */
#ifndef IB_CORE_SHARED_CM_ID_H
#define IB_CORE_SHARED_CM_ID_H

#include <rdma/rdma_cm.h>

/* An ID on one adapter. A wildcard listener is on them all. */
struct ib_cm_id_object {
	struct ib_object object;	/* its owner is set before it is listed */
	const struct rdma_cm_id *id;
};

void ib_set_object_owner(struct ib_object *object, const char *owner);
void ib_list_cm_id(struct ib_device *device, struct ib_cm_id_object *entry);
void ib_unlist_cm_id(struct ib_device *device, struct ib_cm_id_object *entry);
void ib_set_rdma_cm_devt(dev_t devt);

#endif
