// SPDX-License-Identifier: GPL-2.0
/*
 * The context of a process. The adapter accepts a doorbell only from the UAR in
 * the queue's context, so a UAR for each process keeps processes apart.
 */

#include <linux/mm.h>
#include <uapi/rdma/mlx4-abi.h>

#include "ucontext.h"

/* The pages of the command file */
enum { MLX4_IB_UAR_PAGE, MLX4_IB_BLUEFLAME_PAGE };

int mlx4_ib_capacity(const struct mlx4_ib_dev *dev, enum mlx4_ib_resource resource)
{
	const struct mlx4_caps *caps = &dev->core->caps;
	const struct mlx4_quotas *quotas = &dev->core->quotas;
	const int capacities[MLX4_IB_RESOURCES] = {
		[MLX4_IB_PDS] = caps->num_pds - caps->reserved_pds,
		[MLX4_IB_MPTS] = quotas->mpt,
		[MLX4_IB_MTTS] = quotas->mtt,
		[MLX4_IB_CQS] = quotas->cq,
		[MLX4_IB_SRQS] = quotas->srq,
		[MLX4_IB_QPS] = quotas->qp,
		/* With an unlucky hash, all but one group need an entry from this part. */
		[MLX4_IB_GROUPS] = caps->num_amgms ?: caps->num_mgms,
	};

	return capacities[resource];
}

/* A quarter is kept from processes, so that none can prevent a login. */
void mlx4_ib_init_user_share(struct mlx4_ib_dev *dev)
{
	for (int resource = 0; resource < MLX4_IB_RESOURCES; resource++) {
		int capacity = mlx4_ib_capacity(dev, resource);

		atomic_set(&dev->user_share[resource], capacity - capacity / 4);
	}
}

int mlx4_ib_charge(struct mlx4_ib_dev *dev, bool is_user, enum mlx4_ib_resource resource, u64 count)
{
	static const char *const names[MLX4_IB_RESOURCES] = {
		"protection domains", "memory regions", "MTT entries", "completion queues",
		"shared receive queues", "queue pairs", "multicast groups",
	};
	int left = atomic_read(&dev->user_share[resource]);

	while (is_user) {
		if (count > left) {
			mlx4_ib_warn(dev, "processes have used up their share of its %d %s\n",
				     mlx4_ib_capacity(dev, resource), names[resource]);
			return -ENOMEM;
		}
		if (atomic_try_cmpxchg(&dev->user_share[resource], &left, left - count))
			break;
	}
	return 0;
}

void mlx4_ib_uncharge(struct mlx4_ib_dev *dev, bool is_user, enum mlx4_ib_resource resource,
		      u64 count)
{
	if (is_user)
		atomic_add(count, &dev->user_share[resource]);
}

static struct mlx4_ib_ucontext *to_mlx4_ucontext(struct ib_ucontext *ibctx)
{
	return container_of(ibctx, struct mlx4_ib_ucontext, ib);
}

int mlx4_ib_alloc_ucontext(struct ib_ucontext *ibctx, struct ib_udata *udata)
{
	struct mlx4_dev *core = to_mlx4_dev(ibctx->device)->core;
	struct mlx4_ib_alloc_ucontext_resp response = {
		.dev_caps = core->caps.userspace_caps,
		.qp_tab_size = core->caps.num_qps,
		.bf_reg_size = core->caps.bf_reg_size,
		.bf_regs_per_page = core->caps.bf_regs_per_page,
		.cqe_size = core->caps.cqe_size,
	};

	return ib_copy_to_udata(udata, &response, sizeof(response)) ?:
	       mlx4_uar_alloc(core, &to_mlx4_ucontext(ibctx)->uar);
}

void mlx4_ib_dealloc_ucontext(struct ib_ucontext *ibctx)
{
	mlx4_uar_free(to_mlx4_dev(ibctx->device)->core, &to_mlx4_ucontext(ibctx)->uar);
}

/* The BlueFlame pages follow the UARs, in the same order. */
int mlx4_ib_mmap(struct ib_ucontext *ibctx, struct vm_area_struct *vma)
{
	struct mlx4_ib_dev *dev = to_mlx4_dev(ibctx->device);
	unsigned long pfn = to_mlx4_ucontext(ibctx)->uar.pfn;
	pgprot_t prot = pgprot_noncached(vma->vm_page_prot);

	if (vma->vm_pgoff == MLX4_IB_BLUEFLAME_PAGE && dev->core->caps.bf_reg_size) {
		pfn += dev->core->caps.num_uars;
		prot = pgprot_writecombine(vma->vm_page_prot);
	} else if (vma->vm_pgoff != MLX4_IB_UAR_PAGE) {
		return -EINVAL;
	}
	return mlx4_ib_has_failed(dev) ? -EIO :
					 rdma_user_mmap_io(ibctx, vma, pfn, PAGE_SIZE, prot, NULL);
}
