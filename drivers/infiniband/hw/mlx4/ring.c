// SPDX-License-Identifier: GPL-2.0
/*
 * Rings and doorbell records. Freeing one that was zeroed and never made does nothing,
 * so a queue has one way out of all its failures.
 */

#include "ring.h"
#include "ucontext.h"

/* A larger ring is made of single pages, which a fragmented machine still has. */
#define MLX4_IB_MAX_CONTIGUOUS	(2 * PAGE_SIZE)
#define MLX4_IB_MTT_BATCH	32

int mlx4_ib_write_user_mtt(struct mlx4_ib_dev *dev, struct mlx4_mtt *mtt, struct ib_umem *umem)
{
	size_t total = ib_umem_num_pages(umem), written = 0;
	u64 pages[MLX4_IB_MTT_BATCH];
	struct sg_dma_page_iter at;
	int count = 0;

	for_each_sgtable_dma_page(&umem->sgt_append.sgt, &at, 0) {
		int err;

		pages[count++] = sg_page_iter_dma_address(&at);
		if (count < ARRAY_SIZE(pages) && written + count < total)
			continue;
		err = mlx4_write_mtt(dev->core, mtt, written, count, pages);
		if (err)
			return err;
		written += count;
		count = 0;
		cond_resched();
	}
	return 0;
}

int mlx4_ib_alloc_ring(struct mlx4_ib_dev *dev, struct mlx4_ib_ring *ring, u32 size)
{
	struct mlx4_buf *buf = &ring->buf;
	int err;

	err = mlx4_buf_alloc(dev->core, size, MLX4_IB_MAX_CONTIGUOUS, buf);
	if (err)
		return err;
	err = mlx4_mtt_init(dev->core, buf->npages, buf->page_shift, &ring->mtt);
	if (err) {
		mlx4_buf_free(dev->core, size, buf);
		return err;
	}
	ring->size = size;
	return mlx4_buf_write_mtt(dev->core, &ring->mtt, buf);
}

/* Memory is pinned for writing, so that copy-on-write cannot replace it. */
static struct ib_umem *mlx4_ib_pin(struct mlx4_ib_dev *dev, u64 address, u32 size, u32 alignment)
{
	if (address > ULONG_MAX || !IS_ALIGNED(address, alignment))
		return ERR_PTR(-EINVAL);
	return ib_umem_get_va(&dev->ib, address, size, IB_ACCESS_LOCAL_WRITE);
}

int mlx4_ib_pin_ring(struct mlx4_ib_dev *dev, struct mlx4_ib_ring *ring, u32 size, u64 address)
{
	struct ib_umem *umem = mlx4_ib_pin(dev, address, size, PAGE_SIZE);
	int err;

	if (IS_ERR(umem))
		return PTR_ERR(umem);
	err = mlx4_ib_charge(dev, true, MLX4_IB_MTTS, mlx4_ib_mtts_for(umem));
	if (err)
		goto unpin;
	err = mlx4_mtt_init(dev->core, ib_umem_num_pages(umem), PAGE_SHIFT, &ring->mtt);
	if (err)
		goto uncharge;
	ring->umem = umem;
	ring->size = size;
	return mlx4_ib_write_user_mtt(dev, &ring->mtt, umem);

uncharge:
	mlx4_ib_uncharge(dev, true, MLX4_IB_MTTS, mlx4_ib_mtts_for(umem));
unpin:
	ib_umem_release(umem);
	return err;
}

void mlx4_ib_free_ring(struct mlx4_ib_dev *dev, struct mlx4_ib_ring *ring)
{
	if (!ring->size)
		return;
	mlx4_mtt_cleanup(dev->core, &ring->mtt);
	if (ring->umem) {
		mlx4_ib_uncharge(dev, true, MLX4_IB_MTTS, mlx4_ib_mtts_for(ring->umem));
		ib_umem_release(ring->umem);
	} else {
		mlx4_buf_free(dev->core, ring->size, &ring->buf);
	}
}

int mlx4_ib_alloc_record(struct mlx4_ib_dev *dev, struct mlx4_ib_record *record, u32 words)
{
	int err = mlx4_db_alloc(dev->core, &record->db, ilog2(words));

	if (!err)
		memset(record->db.db, 0, words * sizeof(*record->db.db));
	return err;
}

/* Records share pages, and each pins its page anew. */
int mlx4_ib_pin_record(struct mlx4_ib_dev *dev, struct mlx4_ib_record *record, u32 words,
		       u64 address)
{
	u32 size = words * sizeof(*record->db.db);
	struct ib_umem *umem = mlx4_ib_pin(dev, address, size, size);

	if (IS_ERR(umem))
		return PTR_ERR(umem);
	record->umem = umem;
	record->db.dma = sg_dma_address(umem->sgt_append.sgt.sgl) + offset_in_page(address);
	return 0;
}

void mlx4_ib_free_record(struct mlx4_ib_dev *dev, struct mlx4_ib_record *record)
{
	if (record->db.db)
		mlx4_db_free(dev->core, &record->db);
	ib_umem_release(record->umem);
}
