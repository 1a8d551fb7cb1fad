/* SPDX-License-Identifier: GPL-2.0 */
/* How many IDs and groups each user has */
#ifndef RDMA_UCM_QUOTA_H
#define RDMA_UCM_QUOTA_H

#include <linux/uidgid.h>

#include "ucma.h"

struct ucma_user *rdma_ucm_charge_id(kuid_t uid);
struct ucma_user *rdma_ucm_charge_id_like(struct ucma_user *user);
void rdma_ucm_uncharge_id(struct ucma_user *user);
bool rdma_ucm_charge_group(struct ucma_user *user);
void rdma_ucm_uncharge_group(struct ucma_user *user);

#endif
