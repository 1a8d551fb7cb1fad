// SPDX-License-Identifier: GPL-2.0
/* Memory regions: the kernel's physical ones, those for fast registration, and processes' */

#include <linux/dma-mapping.h>
#include <linux/slab.h>

#include "mr.h"
#include "pd.h"
#include "ring.h"
#include "ucontext.h"

/* mlx4_core takes an MR with MTT entries and this page size to be for fast registration. */
#define MLX4_IB_NO_PAGE_SIZE	0

static u32 mlx4_ib_mpt_access(int access)
{
	u32 rights = MLX4_PERM_LOCAL_READ;

	if (access & IB_ACCESS_LOCAL_WRITE)
		rights |= MLX4_PERM_LOCAL_WRITE;
	if (access & IB_ACCESS_REMOTE_READ)
		rights |= MLX4_PERM_REMOTE_READ;
	if (access & IB_ACCESS_REMOTE_WRITE)
		rights |= MLX4_PERM_REMOTE_WRITE;
	if (access & IB_ACCESS_REMOTE_ATOMIC)
		rights |= MLX4_PERM_ATOMIC;
	return rights;
}

/* Gives the adapter an MR whose memory, if it has any, is pinned or allocated. */
static int mlx4_ib_enable_mr(struct ib_pd *ibpd, struct mlx4_ib_mr *mr, u64 iova, u64 length,
			     int access)
{
	struct mlx4_ib_dev *dev = to_mlx4_dev(ibpd->device);
	int err;

	err = mlx4_mr_alloc(dev->core, to_mlx4_pd(ibpd)->pdn, iova, length,
			    mlx4_ib_mpt_access(access),
			    mr->umem ? ib_umem_num_pages(mr->umem) : mr->max_pages,
			    mr->umem ? PAGE_SHIFT : MLX4_IB_NO_PAGE_SIZE, &mr->hw);
	if (err)
		return err;
	err = mr->umem ? mlx4_ib_write_user_mtt(dev, &mr->hw.mtt, mr->umem) : 0;
	err = err ?: mlx4_mr_enable(dev->core, &mr->hw);
	if (err) {
		mlx4_mr_free(dev->core, &mr->hw);
		return err;
	}
	mr->ib.lkey = mr->hw.key;
	mr->ib.rkey = mr->hw.key;
	return 0;
}

struct ib_mr *mlx4_ib_get_dma_mr(struct ib_pd *ibpd, int access)
{
	struct mlx4_ib_mr *mr __free(kfree) = kzalloc(sizeof(*mr), GFP_KERNEL);
	int err = mr ? mlx4_ib_enable_mr(ibpd, mr, 0, U64_MAX, access) : -ENOMEM;

	return err ? ERR_PTR(err) : &no_free_ptr(mr)->ib;
}

struct ib_mr *mlx4_ib_reg_user_mr(struct ib_pd *ibpd, u64 start, u64 length, u64 iova, int access,
				  struct ib_dmah *dmah, struct ib_udata *udata)
{
	struct mlx4_ib_mr *mr __free(kfree) = kzalloc(sizeof(*mr), GFP_KERNEL);
	struct mlx4_ib_dev *dev = to_mlx4_dev(ibpd->device);
	int err;

	if (!mr)
		return ERR_PTR(-ENOMEM);
	mr->umem = ib_umem_get_va(&dev->ib, start, length, access);
	if (IS_ERR(mr->umem))
		return ERR_CAST(mr->umem);

	err = mlx4_ib_charge(dev, true, MLX4_IB_MPTS, 1);
	if (err)
		goto unpin;
	err = mlx4_ib_charge(dev, true, MLX4_IB_MTTS, mlx4_ib_mtts_for(mr->umem));
	if (err)
		goto uncharge_mpt;
	err = mlx4_ib_enable_mr(ibpd, mr, iova, length, access);
	if (!err)
		return &no_free_ptr(mr)->ib;

	mlx4_ib_uncharge(dev, true, MLX4_IB_MTTS, mlx4_ib_mtts_for(mr->umem));
uncharge_mpt:
	mlx4_ib_uncharge(dev, true, MLX4_IB_MPTS, 1);
unpin:
	ib_umem_release(mr->umem);
	return ERR_PTR(err);
}

static void mlx4_ib_free_page_list(struct mlx4_ib_dev *dev, struct mlx4_ib_mr *mr)
{
	if (mr->pages)
		dma_free_coherent(mlx4_ib_pci_device(dev), PAGE_SIZE, mr->pages, mr->pages_dma);
}

/* The page list must not cross a page, and the longest fills one. */
struct ib_mr *mlx4_ib_alloc_mr(struct ib_pd *ibpd, enum ib_mr_type type, u32 max_pages)
{
	struct mlx4_ib_mr *mr __free(kfree) = kzalloc(sizeof(*mr), GFP_KERNEL);
	struct mlx4_ib_dev *dev = to_mlx4_dev(ibpd->device);
	int err;

	if (!mr)
		return ERR_PTR(-ENOMEM);
	mr->max_pages = max_pages;
	mr->pages = dma_alloc_coherent(mlx4_ib_pci_device(dev), PAGE_SIZE, &mr->pages_dma,
				       GFP_KERNEL);
	err = mr->pages ? mlx4_ib_enable_mr(ibpd, mr, 0, 0, 0) : -ENOMEM;
	if (!err)
		return &no_free_ptr(mr)->ib;
	mlx4_ib_free_page_list(dev, mr);
	return ERR_PTR(err);
}

static int mlx4_ib_append_page(struct ib_mr *ibmr, u64 address)
{
	struct mlx4_ib_mr *mr = to_mlx4_mr(ibmr);

	if (mr->nr_pages >= mr->max_pages)
		return -ENOMEM;
	mr->pages[mr->nr_pages++] = cpu_to_be64(address | MLX4_MTT_FLAG_PRESENT);
	return 0;
}

int mlx4_ib_map_mr_sg(struct ib_mr *ibmr, struct scatterlist *sg, int sg_nents,
		      unsigned int *sg_offset)
{
	to_mlx4_mr(ibmr)->nr_pages = 0;
	return ib_sg_to_pages(ibmr, sg, sg_nents, sg_offset, mlx4_ib_append_page);
}

/* mlx4_core resets the chip after nearly every failure here, and then reports success. */
int mlx4_ib_dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata)
{
	struct mlx4_ib_mr *mr __free(kfree) = to_mlx4_mr(ibmr);
	struct mlx4_ib_dev *dev = to_mlx4_dev(ibmr->device);
	int err = mlx4_mr_free(dev->core, &mr->hw);

	mlx4_ib_free_page_list(dev, mr);
	if (err) {
		mlx4_ib_warn(dev, "the adapter keeps MR 0x%x, so its memory stays pinned: %pe\n",
			     mr->hw.key, ERR_PTR(err));
	} else if (mr->umem) {
		mlx4_ib_uncharge(dev, true, MLX4_IB_MTTS, mlx4_ib_mtts_for(mr->umem));
		mlx4_ib_uncharge(dev, true, MLX4_IB_MPTS, 1);
		ib_umem_release(mr->umem);
	}
	return 0;
}
