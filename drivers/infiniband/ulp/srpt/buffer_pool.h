/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Data buffers that stay mapped between commands, in sizes that are powers of two.
 * The caller serializes all calls that take a pool.
 */
#ifndef SRPT_BUFFER_POOL_H
#define SRPT_BUFFER_POOL_H

#include "buffer.h"
#include "iu.h"

#define SRPT_BUFFER_ORDERS	(const_ilog2(SRPT_MAX_TRANSFER) - PAGE_SHIFT + 1)

struct srpt_buffer_pool {
	struct list_head free[SRPT_BUFFER_ORDERS];
	struct list_head evicted;	/* to be freed in process context */
};

void srpt_pool_init(struct srpt_buffer_pool *pool);
bool srpt_pool_age(struct srpt_buffer_pool *pool);
void srpt_pool_take_evicted(struct srpt_buffer_pool *pool, bool evict_all, struct list_head *to);
struct srpt_buffer *srpt_alloc_pool_buffer(struct ib_device *ibdev, u32 len);

/* Returns NULL if no buffer of that order is free. */
static inline struct srpt_buffer *srpt_pool_get(struct srpt_buffer_pool *pool, unsigned int order)
{
	struct srpt_buffer *buffer;

	buffer = list_first_entry_or_null(&pool->free[order], struct srpt_buffer, node);
	if (buffer)
		list_del(&buffer->node);
	return buffer;
}

/* For a buffer with is_pooled set */
static inline void srpt_pool_put(struct srpt_buffer_pool *pool, struct srpt_buffer *buffer)
{
	buffer->is_idle = false;
	list_add(&buffer->node, &pool->free[ilog2(buffer->nr_pages)]);
}

static inline void srpt_pool_evict(struct srpt_buffer_pool *pool, struct srpt_buffer *buffer)
{
	list_add(&buffer->node, &pool->evicted);
}

#endif
