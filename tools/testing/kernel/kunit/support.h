/* SPDX-License-Identifier: GPL-2.0 */
/* What all the suites need: waiting, memory, and a look at the log */
#ifndef IB_KUNIT_SUPPORT_H
#define IB_KUNIT_SUPPORT_H

#include <kunit/test.h>
#include <linux/iopoll.h>

#define PATIENCE_US	(20 * USEC_PER_SEC)

/* For KUNIT_CASE_ATTR(): "make test" leaves the case out. */
#define VERY_SLOW	{ .speed = KUNIT_SPEED_VERY_SLOW }

/* Whether a condition comes true in time */
#define eventually(condition) ({					\
	bool __held;							\
	!read_poll_timeout((bool), __held, __held, USEC_PER_MSEC,	\
			   PATIENCE_US, false, condition);		\
})

/* Clean-up runs after a test's stack has gone, so what it touches must come from here. */
void *test_alloc(struct kunit *test, size_t size);
void test_defer(struct kunit *test, kunit_action_t *action, void *context);
struct device *test_dma_device(struct kunit *test);

/* A call that may block, in another thread. The end of the test waits for it. */
struct job {
	struct work_struct work;
	kunit_action_t *run;
	void *context;
	struct completion done;
};

struct job *job_start(struct kunit *test, kunit_action_t *run, void *context);
bool job_ends(struct job *job);

u64 log_mark(void);
int log_count(u64 mark, const char *text);

void fail_nth_allocation(struct kunit *test, unsigned int n);
bool allocation_failed(void);

#endif
