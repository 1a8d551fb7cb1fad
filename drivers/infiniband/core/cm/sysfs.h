/* SPDX-License-Identifier: GPL-2.0 */
/* A port's counters of CM messages */
#ifndef IB_CM_SYSFS_H
#define IB_CM_SYSFS_H

#include <linux/sysfs.h>

extern const struct attribute_group *ib_cm_counter_groups[];

void ib_cm_init_counter_groups(void);

#endif
