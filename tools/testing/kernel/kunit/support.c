// SPDX-License-Identifier: GPL-2.0
/* The module, whose suites run when it is loaded, and their common tools */

#include <linux/dma-mapping.h>
#include <linux/kmsg_dump.h>
#include <linux/module.h>

#include "support.h"

void *test_alloc(struct kunit *test, size_t size)
{
	void *memory = kunit_kzalloc(test, size, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, memory);
	return memory;
}

void test_defer(struct kunit *test, kunit_action_t *action, void *context)
{
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, action, context), 0);
}

static void unregister_root(void *dev)
{
	root_device_unregister(dev);
}

/* It has no IOMMU, so its DMA addresses are physical ones. */
struct device *test_dma_device(struct kunit *test)
{
	struct device *dev = root_device_register(KBUILD_MODNAME);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, dev);
	test_defer(test, unregister_root, dev);
	KUNIT_ASSERT_EQ(test, dma_coerce_mask_and_coherent(dev, DMA_BIT_MASK(64)), 0);
	return dev;
}

static void run_job(struct work_struct *work)
{
	struct job *job = container_of(work, struct job, work);

	job->run(job->context);
	complete_all(&job->done);
}

static void wait_for_job(void *work)
{
	flush_work(work);
}

struct job *job_start(struct kunit *test, kunit_action_t *run, void *context)
{
	struct job *job = test_alloc(test, sizeof(*job));

	job->run = run;
	job->context = context;
	init_completion(&job->done);
	INIT_WORK(&job->work, run_job);
	test_defer(test, wait_for_job, &job->work);
	queue_work(system_dfl_wq, &job->work);
	return job;
}

/* Whether it does in time */
bool job_ends(struct job *job)
{
	return wait_for_completion_timeout(&job->done, usecs_to_jiffies(PATIENCE_US));
}

u64 log_mark(void)
{
	struct kmsg_dump_iter iter;

	kmsg_dump_rewind(&iter);
	return iter.next_seq;
}

/* How many lines since log_mark() contain @text */
int log_count(u64 mark, const char *text)
{
	struct kmsg_dump_iter iter = { .cur_seq = mark };
	char line[256];
	int count = 0;
	size_t len;

	while (kmsg_dump_get_line(&iter, false, line, sizeof(line), &len))
		count += !!strnstr(line, text, len);
	return count;
}

static unsigned int swap_fail_nth(unsigned int n)
{
#ifdef CONFIG_FAILSLAB
	return xchg(&current->fail_nth, n);
#else
	static unsigned int never_counts_down;

	return xchg(&never_counts_down, n);
#endif
}

/* Counts the calling thread's allocations, from 1. */
void fail_nth_allocation(struct kunit *test, unsigned int n)
{
	swap_fail_nth(1);
	kfree(kmalloc(1, GFP_KERNEL | __GFP_NOWARN));
	if (!allocation_failed())
		kunit_skip(test, "needs CONFIG_FAILSLAB, with failslab/ignore-gfp-wait off");
	swap_fail_nth(n);
}

/* Ends fail_nth_allocation(), and returns whether that many were made. */
bool allocation_failed(void)
{
	return !swap_fail_nth(0);
}

MODULE_DESCRIPTION("ibstack unit tests");
MODULE_LICENSE("GPL");
