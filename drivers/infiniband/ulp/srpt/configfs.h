/* SPDX-License-Identifier: GPL-2.0 */
/* The target as a fabric of LIO */
#ifndef SRPT_CONFIGFS_H
#define SRPT_CONFIGFS_H

#include <target/target_core_base.h>
#include <target/target_core_fabric.h>

extern const struct target_core_fabric_ops srpt_fabric_ops;

#endif
