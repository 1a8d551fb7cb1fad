/* SPDX-License-Identifier: GPL-2.0 */
/* The attributes of an interface */
#ifndef IPOIB_SYSFS_H
#define IPOIB_SYSFS_H

#include <linux/sysfs.h>

extern const struct attribute_group ipoib_attribute_group;

#endif
