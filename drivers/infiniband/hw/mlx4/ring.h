/* SPDX-License-Identifier: GPL-2.0 */
/* The memory of a queue: its ring and its doorbell record, the kernel's or a process's */
#ifndef MLX4_IB_RING_H
#define MLX4_IB_RING_H

#include <rdma/ib_umem.h>

#include "dev.h"

struct mlx4_ib_ring {
	struct mlx4_buf buf;		/* the kernel's pages */
	struct ib_umem *umem;		/* or a process's */
	struct mlx4_mtt mtt;
	u32 size;			/* 0 until it exists */
};

struct mlx4_ib_record {
	struct mlx4_db db;		/* of a process's record, only dma is set */
	struct ib_umem *umem;
};

static inline void *mlx4_ib_ring_at(struct mlx4_ib_ring *ring, u32 offset)
{
	return mlx4_buf_offset(&ring->buf, offset);
}

/* mlx4_core hands MTT entries out in powers of two. */
static inline u64 mlx4_ib_mtts_for(struct ib_umem *umem)
{
	return roundup_pow_of_two(ib_umem_num_pages(umem));
}

int mlx4_ib_write_user_mtt(struct mlx4_ib_dev *dev, struct mlx4_mtt *mtt, struct ib_umem *umem);

int mlx4_ib_alloc_ring(struct mlx4_ib_dev *dev, struct mlx4_ib_ring *ring, u32 size);
int mlx4_ib_pin_ring(struct mlx4_ib_dev *dev, struct mlx4_ib_ring *ring, u32 size, u64 address);
void mlx4_ib_free_ring(struct mlx4_ib_dev *dev, struct mlx4_ib_ring *ring);

int mlx4_ib_alloc_record(struct mlx4_ib_dev *dev, struct mlx4_ib_record *record, u32 words);
int mlx4_ib_pin_record(struct mlx4_ib_dev *dev, struct mlx4_ib_record *record, u32 words,
		       u64 address);
void mlx4_ib_free_record(struct mlx4_ib_dev *dev, struct mlx4_ib_record *record);

#endif
