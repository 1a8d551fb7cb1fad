/* SPDX-License-Identifier: GPL-2.0 */
/* The context of a process, and the share of the adapter that processes may use */
#ifndef MLX4_IB_UCONTEXT_H
#define MLX4_IB_UCONTEXT_H

#include <rdma/uverbs_ioctl.h>

#include "dev.h"

struct mlx4_ib_ucontext {
	struct ib_ucontext ib;
	struct mlx4_uar uar;
};

/* Returns NULL for a call from the kernel. */
static inline struct mlx4_ib_ucontext *mlx4_ib_caller(struct ib_udata *udata)
{
	return rdma_udata_to_drv_context(udata, struct mlx4_ib_ucontext, ib);
}

int mlx4_ib_capacity(const struct mlx4_ib_dev *dev, enum mlx4_ib_resource resource);
void mlx4_ib_init_user_share(struct mlx4_ib_dev *dev);
int mlx4_ib_charge(struct mlx4_ib_dev *dev, bool is_user, enum mlx4_ib_resource resource,
		   u64 count);
void mlx4_ib_uncharge(struct mlx4_ib_dev *dev, bool is_user, enum mlx4_ib_resource resource,
		      u64 count);

int mlx4_ib_alloc_ucontext(struct ib_ucontext *ibctx, struct ib_udata *udata);
int mlx4_ib_mmap(struct ib_ucontext *ibctx, struct vm_area_struct *vma);
void mlx4_ib_dealloc_ucontext(struct ib_ucontext *ibctx);

#endif
