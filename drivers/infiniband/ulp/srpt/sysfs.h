/* SPDX-License-Identifier: GPL-2.0 */
/* /sys/kernel/ib_srpt */
#ifndef SRPT_SYSFS_H
#define SRPT_SYSFS_H

#include "session.h"

int srpt_sysfs_init(void);
void srpt_sysfs_exit(void);
void srpt_sysfs_init_session(struct srpt_session *sess);
int srpt_sysfs_add_session(struct srpt_session *sess);

#endif
