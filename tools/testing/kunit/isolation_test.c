// SPDX-License-Identifier: GPL-2.0
/* While one adapter's firmware is silent, what has no need of it goes on. */

#include <net/netlink.h>
#include <net/sock.h>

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

static struct kunit_case isolation_cases[] = {
	KUNIT_CASE(listing_qps_holds_up_destroying_one),
	KUNIT_CASE(listing_qps_holds_up_another_adapter),
	KUNIT_CASE(asking_for_a_port_holds_up_another_adapter),
	{ }
};

static struct kunit_suite isolation_suite = {
	.name = "ib_isolation",
	.init = open_rig,
	.exit = end_silence,
	.test_cases = isolation_cases,
};

kunit_test_suite(isolation_suite);
