// SPDX-License-Identifier: GPL-2.0
/* "modprobe ib_selftest test=NAME" runs one test, and fails if it does. */

#include <linux/module.h>

#include "selftest.h"

static char *test_name = "";
module_param_named(test, test_name, charp, 0444);
MODULE_PARM_DESC(test, "The test to run");

static atomic_t checks, failures;
static const struct selftest *chosen;

bool selftest_expect(bool ok, const char *text, const char *function, int line)
{
	atomic_inc(&checks);
	if (!ok && atomic_inc_return(&failures) <= 10)
		pr_err("%s:%d: expected %s\n", function, line, text);
	return ok;
}

struct rdma_ah_attr selftest_own_address(struct ib_device *device)
{
	struct ib_port_attr port = {};

	expect(!ib_query_port(device, SELFTEST_PORT, &port) && port.state == IB_PORT_ACTIVE);
	return (struct rdma_ah_attr){ .port_num = SELFTEST_PORT, .ib.dlid = port.lid };
}

static int failing_add(struct ib_device *device)
{
	return -EIO;
}

static void failing_remove(struct ib_device *device, void *data)
{
	expect(!"remove() after a failed add()");
}

static int testing_add(struct ib_device *device)
{
	chosen->run(device);
	return 0;
}

/* Every test shows that a client which fails to attach does not affect the next. */
static struct ib_client failing = { "failing", failing_add, failing_remove };
static struct ib_client testing = { KBUILD_MODNAME, testing_add };

static const struct selftest *find_test(const struct selftest *test)
{
	while (test->name && strcmp(test->name, test_name))
		test++;
	return test->name ? test : NULL;
}

static int __init selftest_init(void)
{
	chosen = find_test(selftest_verbs) ?: find_test(selftest_mad);
	if (chosen) {
		ib_register_client(&failing);
		ib_register_client(&testing);
		ib_unregister_client(&testing);
		ib_unregister_client(&failing);
	} else if (!strcmp(test_name, "connections")) {
		/* It outlasts the adapter, and so cannot run in add(). */
		selftest_connections();
	} else {
		pr_err("there is no test \"%s\"\n", test_name);
		return -EINVAL;
	}

	pr_info("%s: %d checks, %d failed\n", test_name, atomic_read(&checks),
		atomic_read(&failures));
	if (!atomic_read(&checks))
		return -ENODEV;
	return atomic_read(&failures) ? -EDOM : 0;
}
module_init(selftest_init);

static void __exit selftest_exit(void)
{
}
module_exit(selftest_exit);

MODULE_DESCRIPTION("ibstack self-tests");
MODULE_LICENSE("GPL");
