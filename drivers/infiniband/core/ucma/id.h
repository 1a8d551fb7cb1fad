/* SPDX-License-Identifier: GPL-2.0 */
/* A process's IDs, by handle */
#ifndef RDMA_UCM_ID_H
#define RDMA_UCM_ID_H

#include "ucma.h"

struct ucma_id *rdma_ucm_lock_id(struct ucma_file *file, u32 handle);
void rdma_ucm_unlock_id(struct ucma_id *id);
struct ucma_group *rdma_ucm_alloc_group(struct ucma_id *id);
struct ucma_id *rdma_ucm_lock_id_of_group(struct ucma_file *file, u32 handle,
					  struct ucma_group **group);
u32 rdma_ucm_free_group(struct ucma_group *group);

int rdma_ucm_create_id(struct ucma_call *call);
int rdma_ucm_destroy_id(struct ucma_call *call);
int rdma_ucm_migrate_id(struct ucma_call *call);
void rdma_ucm_destroy_ids(struct ucma_file *file);

#endif
