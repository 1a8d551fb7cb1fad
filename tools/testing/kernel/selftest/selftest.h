/* SPDX-License-Identifier: GPL-2.0 */
/* Tests of the core's interface, for what the SRP target does not reach */
#ifndef IB_SELFTEST_H
#define IB_SELFTEST_H

#include <rdma/ib_verbs.h>

#define SELFTEST_PORT		1
#define SELFTEST_TIMEOUT	(20 * HZ)

struct selftest {
	const char *name;
	void (*run)(struct ib_device *device);
};

extern const struct selftest selftest_verbs[];
extern const struct selftest selftest_mad[];

void selftest_connections(void);

bool selftest_expect(bool ok, const char *text, const char *function, int line);

/* Records a failure and goes on, so that the test still cleans up. Returns @ok. */
#define expect(ok)	selftest_expect(ok, #ok, __func__, __LINE__)

/* The address of the port under test */
struct rdma_ah_attr selftest_own_address(struct ib_device *device);

#endif
