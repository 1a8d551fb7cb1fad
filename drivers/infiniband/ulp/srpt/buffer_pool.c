// SPDX-License-Identifier: GPL-2.0
/* A pool grows on demand, and evicts the buffers that it has stopped using. */

#include "buffer_pool.h"
#include "quota.h"

void srpt_pool_init(struct srpt_buffer_pool *pool)
{
	INIT_LIST_HEAD(&pool->evicted);
	for (unsigned int order = 0; order < SRPT_BUFFER_ORDERS; order++)
		INIT_LIST_HEAD(&pool->free[order]);
}

/*
 * Allocates a buffer that can be put into a pool. While the pools are at their limit,
 * it allocates one for a single use instead, so the caller must have charged @len.
 */
struct srpt_buffer *srpt_alloc_pool_buffer(struct ib_device *ibdev, u32 len)
{
	unsigned int order = get_order(len);

	if (order < SRPT_BUFFER_ORDERS && srpt_charge_pool(PAGE_SIZE << order)) {
		struct srpt_buffer *buffer = srpt_alloc_buffer(ibdev, 1U << order);

		if (buffer) {
			buffer->is_pooled = true;
			return buffer;
		}
		srpt_uncharge_pool(PAGE_SIZE << order);
	}
	return srpt_alloc_buffer(ibdev, DIV_ROUND_UP(len, PAGE_SIZE));
}

/* Evicts the buffers that have not been used since the last call. Returns whether any is left. */
bool srpt_pool_age(struct srpt_buffer_pool *pool)
{
	struct srpt_buffer *buffer, *next;
	bool left = false;

	for (unsigned int order = 0; order < SRPT_BUFFER_ORDERS; order++) {
		list_for_each_entry_safe(buffer, next, &pool->free[order], node) {
			if (buffer->is_idle)
				list_move(&buffer->node, &pool->evicted);
			buffer->is_idle = true;
		}
		left |= !list_empty(&pool->free[order]);
	}
	return left;
}

/* Moves the evicted buffers to the list @to, for the caller to free. */
void srpt_pool_take_evicted(struct srpt_buffer_pool *pool, bool evict_all, struct list_head *to)
{
	list_splice_init(&pool->evicted, to);
	if (evict_all)
		for (unsigned int order = 0; order < SRPT_BUFFER_ORDERS; order++)
			list_splice_init(&pool->free[order], to);
}
