/* SPDX-License-Identifier: GPL-2.0 */
/* /sys/kernel/debug/ib_core */
#ifndef IB_CORE_DEBUGFS_H
#define IB_CORE_DEBUGFS_H

#include <rdma/ib_verbs.h>

int ib_add_to_debugfs(struct ib_device *device);
void ib_rename_in_debugfs(struct ib_device *device);
void ib_remove_from_debugfs(struct ib_device *device);
void ib_init_debugfs(void);
void ib_exit_debugfs(void);

#endif
