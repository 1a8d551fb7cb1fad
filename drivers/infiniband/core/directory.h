/* SPDX-License-Identifier: GPL-2.0 */
/* Finding registered devices by index and by name */
#ifndef IB_CORE_DIRECTORY_H
#define IB_CORE_DIRECTORY_H

#include <rdma/ib_verbs.h>

extern struct rw_semaphore ib_directory_rwsem;

int ib_list_device(struct ib_device *device);
void ib_unlist_device(struct ib_device *device);
struct ib_device *ib_get_listed_device(unsigned long first, unsigned long last);
void ib_put_listed_device(struct ib_device *device);
bool ib_name_is_taken(const char *name);
int ib_set_device_name(struct ib_device *device, const char *name);

#endif
