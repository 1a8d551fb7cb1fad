/* SPDX-License-Identifier: GPL-2.0 */
/* The list of a device's live objects */
#ifndef IB_CORE_OBJECT_H
#define IB_CORE_OBJECT_H

#include <rdma/ib_verbs.h>

void ib_init_objects(struct ib_device *device);
void ib_add_object(struct ib_device *device, struct ib_object *object, enum ib_object_kind kind,
		   const char *owner);
void ib_remove_object(struct ib_device *device, struct ib_object *object);
void ib_walk_objects(struct ib_device *device,
		     void (*visit)(const struct ib_object *object, void *context),
		     void (*pause)(void *context), void *context);
bool ib_warn_if_in_use(struct ib_device *device, const char *what, const atomic_t *usecnt);

#endif
