/* SPDX-License-Identifier: GPL-2.0 */
/* The security modules' say in which partitions a process's QPs are */
#ifndef IB_UVERBS_PARTITION_H
#define IB_UVERBS_PARTITION_H

#include "object.h"

int ib_uverbs_modify_checked(struct uverbs_file *file, struct uverbs_object *qp,
			     struct ib_qp_attr *attr, int mask);
void ib_uverbs_stop_watching(struct uverbs_file *file);
void ib_uverbs_free_watch(struct uverbs_file *file);

#endif
