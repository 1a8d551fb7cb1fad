/* SPDX-License-Identifier: GPL-2.0 */
/* Memory regions */
#ifndef MLX4_IB_MR_H
#define MLX4_IB_MR_H

#include "dev.h"

struct mlx4_ib_mr {
	struct ib_mr ib;
	struct mlx4_mr hw;
	struct ib_umem *umem;		/* of a process's MR */

	/* For fast registration, the MTT entries that the adapter copies */
	__be64 *pages;
	dma_addr_t pages_dma;
	u32 max_pages;
	u32 nr_pages;
};

static inline struct mlx4_ib_mr *to_mlx4_mr(struct ib_mr *ibmr)
{
	return container_of(ibmr, struct mlx4_ib_mr, ib);
}

struct ib_mr *mlx4_ib_get_dma_mr(struct ib_pd *ibpd, int access);
struct ib_mr *mlx4_ib_reg_user_mr(struct ib_pd *ibpd, u64 start, u64 length, u64 iova, int access,
				  struct ib_dmah *dmah, struct ib_udata *udata);
struct ib_mr *mlx4_ib_alloc_mr(struct ib_pd *ibpd, enum ib_mr_type type, u32 max_pages);
int mlx4_ib_map_mr_sg(struct ib_mr *ibmr, struct scatterlist *sg, int sg_nents,
		      unsigned int *sg_offset);
int mlx4_ib_dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata);

#endif
