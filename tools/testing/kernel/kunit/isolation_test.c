// SPDX-License-Identifier: GPL-2.0
/* While one adapter's firmware is silent, what has no need of it goes on. */

#include <net/netlink.h>
#include <net/sock.h>

#include "core/shared/chardev.h"
#include "fake_hca.h"

struct rig {
	struct kunit *test;
	struct fake_hca *silent;
	struct fake_hca *other;		/* not registered at first */
	unsigned int command;
	int flags;
};

static int open_rig(struct kunit *test)
{
	struct rig *rig = test_alloc(test, sizeof(*rig));

	test->priv = rig;
	rig->test = test;
	rig->silent = fake_create(test);
	rig->other = fake_alloc_beside(rig->silent);
	return 0;
}

/* Runs before the clean-up, which waits for the jobs. */
static void end_silence(struct kunit *test)
{
	struct rig *rig = test->priv;

	if (rig && rig->silent)
		fake_resume(rig->silent);
}

static struct job *get_stuck(struct rig *rig, kunit_action_t *run)
{
	struct job *job;

	fake_stall(rig->silent);
	job = job_start(rig->test, run, rig);
	KUNIT_ASSERT_TRUE(rig->test, eventually(atomic_read(&rig->silent->stalled)));
	return job;
}

static void add_and_remove_other(void *context)
{
	struct rig *rig = context;

	KUNIT_EXPECT_EQ(rig->test, fake_register(rig->other), 0);
	KUNIT_EXPECT_TRUE(rig->test, rig->other->port.port_cap_flags & IB_PORT_CM_SUP);
	ib_unregister_device(&rig->other->ib);
}

static void expect_other_to_come_and_go(struct rig *rig)
{
	KUNIT_EXPECT_TRUE(rig->test, job_ends(job_start(rig->test, add_and_remove_other, rig)));
}

/* The core answers in the sender's thread. */
static void ask_netlink(void *context)
{
	struct rig *rig = context;
	struct {
		struct nlmsghdr header;
		struct nlattr device;
		u32 index;
		struct nlattr port;
		u32 number;
	} request = {
		{ sizeof(request), RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, rig->command),
		  NLM_F_REQUEST | rig->flags },
		{ nla_attr_size(sizeof(u32)), RDMA_NLDEV_ATTR_DEV_INDEX }, rig->silent->ib.index,
		{ nla_attr_size(sizeof(u32)), RDMA_NLDEV_ATTR_PORT_INDEX }, FAKE_PORT,
	};
	struct kvec data = { &request, sizeof(request) };
	struct msghdr message = {};
	struct socket *socket;

	if (sock_create_kern(&init_net, AF_NETLINK, SOCK_RAW, NETLINK_RDMA, &socket))
		return;
	kernel_sendmsg(socket, &message, &data, 1, sizeof(request));
	sock_release(socket);
}

static void list_qps(struct rig *rig)
{
	rig->command = RDMA_NLDEV_CMD_RES_QP_GET;
	rig->flags = NLM_F_DUMP;
	get_stuck(rig, ask_netlink);
}

static void destroy_qp(void *qp)
{
	ib_destroy_qp(qp);
}

/* The listing is stuck at QP1, which is the oldest. */
static void listing_qps_holds_up_destroying_one(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct ib_qp *qp = fake_create_qp_with_srq(rig->silent, 1);

	list_qps(rig);
	KUNIT_EXPECT_TRUE(test, job_ends(job_start(test, destroy_qp, qp)));
}

static void listing_qps_holds_up_another_adapter(struct kunit *test)
{
	list_qps(test->priv);
	expect_other_to_come_and_go(test->priv);
}

static void asking_for_a_port_holds_up_another_adapter(struct kunit *test)
{
	struct rig *rig = test->priv;

	rig->command = RDMA_NLDEV_CMD_PORT_GET;
	get_stuck(rig, ask_netlink);
	expect_other_to_come_and_go(rig);
}

static void remove_silent(void *context)
{
	struct rig *rig = context;

	ib_unregister_device(&rig->silent->ib);
}

/* The connection manager is stuck in clearing the port's CM capability bit. */
static void slow_removal_holds_up_another_adapter(struct kunit *test)
{
	get_stuck(test->priv, remove_silent);
	expect_other_to_come_and_go(test->priv);
}

static struct ib_client asking;

static int add_and_ask(struct ib_device *device)
{
	struct ib_port_attr attr;
	int err = ib_query_port(device, FAKE_PORT, &attr);

	ib_set_client_data(device, &asking, device);
	return err;
}

static void register_asking(void *unused)
{
	asking = (struct ib_client){ "asking", add_and_ask };
	ib_register_client(&asking);
}

static void unregister_asking(void *unused)
{
	ib_unregister_client(&asking);
}

static void slow_attaching_holds_up_another_adapter(struct kunit *test)
{
	test_defer(test, unregister_asking, NULL);
	get_stuck(test->priv, register_asking);
	expect_other_to_come_and_go(test->priv);
}

static void new_client_never_gets_past_a_silent_adapter(struct kunit *test)
{
	struct rig *rig = test->priv;

	KUNIT_ASSERT_EQ(test, fake_register(rig->other), 0);
	test_defer(test, unregister_asking, NULL);
	get_stuck(rig, register_asking);
	KUNIT_EXPECT_TRUE(test, eventually(ib_get_client_data(&rig->other->ib, &asking)));
}

static int number_of(struct fake_hca *hca, const struct ib_chardev_kind *kind)
{
	struct ib_chardev *chardev;

	list_for_each_entry(chardev, &hca->ib.chardevs, node)
		if (chardev->kind == kind)
			return chardev->dev.devt - kind->first;
	return -ENOENT;
}

/* As umad and issm do when one adapter overtakes another */
static void paired_nodes_get_different_numbers(struct kunit *test)
{
	static const struct class class = { .name = KBUILD_MODNAME, .devnode = ib_chardev_path };
	static const struct file_operations fops = { .owner = THIS_MODULE };
	static struct ib_chardev_kind kinds[] = {
		{ .name = "leader", .class = &class, .fops = &fops },
		{ .name = "follower", .class = &class, .fops = &fops, .leader = &kinds[0] },
	};
	struct rig *rig = test->priv;

	KUNIT_ASSERT_EQ(test, fake_register(rig->other), 0);
	KUNIT_ASSERT_EQ(test, class_register(&class), 0);
	for (int i = 0; i < ARRAY_SIZE(kinds); i++)
		KUNIT_EXPECT_EQ(test, ib_register_chardev_kind(&kinds[i]), 0);

	KUNIT_EXPECT_EQ(test, ib_add_chardev(&kinds[0], &rig->silent->ib, FAKE_PORT, 0), 0);
	for (int i = 0; i < ARRAY_SIZE(kinds); i++) {
		KUNIT_EXPECT_EQ(test, ib_add_chardev(&kinds[i], &rig->other->ib, FAKE_PORT, 0), 0);
		KUNIT_EXPECT_EQ(test, number_of(rig->other, &kinds[i]), 1);
	}

	for (int i = ARRAY_SIZE(kinds) - 1; i >= 0; i--) {
		ib_remove_chardevs(&kinds[i], &rig->silent->ib, NULL);
		ib_remove_chardevs(&kinds[i], &rig->other->ib, NULL);
		ib_unregister_chardev_kind(&kinds[i]);
	}
	class_unregister(&class);
}

static struct kunit_case isolation_cases[] = {
	KUNIT_CASE(listing_qps_holds_up_destroying_one),
	KUNIT_CASE(listing_qps_holds_up_another_adapter),
	KUNIT_CASE(asking_for_a_port_holds_up_another_adapter),
	KUNIT_CASE(slow_removal_holds_up_another_adapter),
	KUNIT_CASE(slow_attaching_holds_up_another_adapter),
	KUNIT_CASE_SLOW(new_client_never_gets_past_a_silent_adapter),
	KUNIT_CASE(paired_nodes_get_different_numbers),
	{ }
};

static struct kunit_suite isolation_suite = {
	.name = "ib_isolation",
	.init = open_rig,
	.exit = end_silence,
	.test_cases = isolation_cases,
};

kunit_test_suite(isolation_suite);

MODULE_IMPORT_NS("IB_CORE_INTERNAL");
