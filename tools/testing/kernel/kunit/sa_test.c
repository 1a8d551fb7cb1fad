// SPDX-License-Identifier: GPL-2.0
/* Path queries and multicast membership, against an SA that each test plays itself */

#include <linux/unaligned.h>
#include <rdma/ib_sa.h>

#include "core/sa/records.h"
#include "fake_hca.h"

#define LONG_MS		60000
#define MLID		0xc001
#define NO_RECORDS	0x0300
#define DENIED		0x0700

struct outcome {
	int status;
	int calls;
};

struct rig {
	struct kunit *test;
	struct fake_hca *hca;
	struct ib_sa_client client;
	struct ib_sa_query *query;
	struct outcome outcomes[3];
	struct ib_sa_multicast *members[3];
	struct ib_sa_mad request;	/* the last that was sent */
};

static void close_rig(void *context)
{
	struct rig *rig = context;

	fake_event(rig->hca, IB_EVENT_DEVICE_FATAL);
	for (int i = 0; i < ARRAY_SIZE(rig->members); i++)
		if (!IS_ERR_OR_NULL(rig->members[i]))
			ib_sa_free_multicast(rig->members[i]);
	ib_unregister_device(&rig->hca->ib);
	ib_sa_unregister_client(&rig->client);
}

static int open_rig(struct kunit *test)
{
	struct rig *rig = test_alloc(test, sizeof(*rig));

	rig->test = test;
	rig->hca = fake_create(test);
	ib_sa_register_client(&rig->client);
	test_defer(test, close_rig, rig);
	test->priv = rig;
	return 0;
}

static void note(struct outcome *outcome, int status)
{
	outcome->status = status;
	smp_wmb();	/* told() reads the status once it has seen the count. */
	WRITE_ONCE(outcome->calls, outcome->calls + 1);
}

static int told(struct rig *rig, int user, int calls)
{
	KUNIT_ASSERT_TRUE(rig->test, eventually(READ_ONCE(rig->outcomes[user].calls) >= calls));
	smp_rmb();	/* Pairs with note(). */
	KUNIT_EXPECT_EQ(rig->test, rig->outcomes[user].calls, calls);
	return rig->outcomes[user].status;
}

static void take_request(struct rig *rig, u8 method)
{
	fake_complete_send(rig->hca, IB_QPT_GSI, IB_WC_SUCCESS, (struct ib_mad *)&rig->request);
	KUNIT_ASSERT_EQ(rig->test, rig->request.mad_hdr.method, method);
}

/* The record is the request's, with a LID and an MTU. */
static void answer(struct rig *rig, u16 status, u16 lid)
{
	struct ib_sa_mad response = rig->request;
	bool is_path = response.mad_hdr.attr_id == cpu_to_be16(IB_SA_ATTR_PATH_REC);

	response.mad_hdr.method |= IB_MGMT_METHOD_RESP;
	response.mad_hdr.status = cpu_to_be16(status);
	put_unaligned_be16(lid, response.data + (is_path ? 40 : 36));
	response.data[is_path ? 54 : 38] = IB_MTU_2048;
	fake_receive(rig->hca, IB_QPT_GSI, (struct ib_mad *)&response);
	fake_settle(rig->hca);
}

static void path_done(int status, struct sa_path_rec *path, unsigned int count, void *context)
{
	note(context, status ?: be16_to_cpu(path->ib.dlid));
}

static int ask_for_path(struct rig *rig, int user, unsigned long timeout_ms)
{
	return ib_sa_path_rec_get(&rig->client, &rig->hca->ib, FAKE_PORT, &(struct sa_path_rec){},
				  IB_SA_PATH_REC_DGID, timeout_ms, GFP_KERNEL, path_done,
				  &rig->outcomes[user], &rig->query);
}

static void path_is_granted_refused_or_faulty(struct kunit *test)
{
	static const struct { u16 status, lid; int told; } cases[] = {
		{ 0, 7, 7 }, { NO_RECORDS, 7, -EINVAL }, { 0, MLID, -EPROTO },
	};
	struct rig *rig = test->priv;

	for (int i = 0; i < ARRAY_SIZE(cases); i++) {
		KUNIT_ASSERT_GE(test, ask_for_path(rig, i, LONG_MS), 0);
		take_request(rig, IB_MGMT_METHOD_GET);
		answer(rig, cases[i].status, cases[i].lid);
		answer(rig, cases[i].status, cases[i].lid);
		KUNIT_EXPECT_EQ(test, told(rig, i, 1), cases[i].told);
	}
}

static void query_is_repeated_and_times_out(struct kunit *test)
{
	struct rig *rig = test->priv;

	KUNIT_ASSERT_GE(test, ask_for_path(rig, 0, 300), 0);
	for (int i = 0; i < 3; i++)
		take_request(rig, IB_MGMT_METHOD_GET);
	KUNIT_EXPECT_EQ(test, told(rig, 0, 1), -ETIMEDOUT);
}

/* The adapter still has the request when the callback comes, and the answer comes later still. */
static void cancelled_query_ends_at_once_and_only_once(struct kunit *test)
{
	struct rig *rig = test->priv;
	int id = ask_for_path(rig, 0, LONG_MS);

	ib_sa_cancel_query(id, rig->query);
	KUNIT_EXPECT_EQ(test, told(rig, 0, 1), -EINTR);
	take_request(rig, IB_MGMT_METHOD_GET);
	answer(rig, 0, 7);
	ib_sa_cancel_query(id, rig->query);
	fake_settle(rig->hca);
	KUNIT_EXPECT_EQ(test, told(rig, 0, 1), -EINTR);
}

static void port_without_a_manager_takes_no_query(struct kunit *test)
{
	struct rig *rig = test->priv;

	rig->hca->port.state = IB_PORT_INIT;
	fake_event(rig->hca, IB_EVENT_PORT_ERR);
	KUNIT_EXPECT_EQ(test, ask_for_path(rig, 0, LONG_MS), -ENETDOWN);
}

static int member_told(int status, struct ib_sa_multicast *membership)
{
	note(membership->context, status);
	return 0;
}

static void join(struct rig *rig, int user, enum ib_sa_mc_join_states state, u8 sl)
{
	struct ib_sa_mcmember_rec rec = {
		.mgid.raw = { IB_MGID_PREFIX, 1 }, .join_state = BIT(state), .sl = sl,
	};

	rig->members[user] = ib_sa_join_multicast(&rig->client, &rig->hca->ib, FAKE_PORT, &rec,
						  IB_SA_MCMEMBER_REC_CREATE, GFP_KERNEL,
						  member_told, &rig->outcomes[user]);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(rig->test, rig->members[user]);
}

static void leave(struct rig *rig, int user)
{
	ib_sa_free_multicast(rig->members[user]);
	rig->members[user] = NULL;
}

static void grant(struct rig *rig, u8 method, enum ib_sa_mc_join_states state, u16 mlid)
{
	take_request(rig, method);
	KUNIT_EXPECT_EQ(rig->test, rig->request.data[48] & 0xf, BIT(state));
	answer(rig, 0, mlid);
}

/* Any request that was not due would be taken for the next that is. */
static void users_of_a_group_are_counted(struct kunit *test)
{
	struct rig *rig = test->priv;

	join(rig, 0, FULLMEMBER_JOIN, 0);
	join(rig, 1, FULLMEMBER_JOIN, 0);
	grant(rig, IB_MGMT_METHOD_SET, FULLMEMBER_JOIN, MLID);
	KUNIT_EXPECT_EQ(test, told(rig, 0, 1) | told(rig, 1, 1), 0);
	KUNIT_EXPECT_EQ(test, be16_to_cpu(rig->members[1]->rec.mlid), MLID);

	join(rig, 2, FULLMEMBER_JOIN, 5);
	KUNIT_EXPECT_EQ(test, told(rig, 2, 1), -EINVAL);
	leave(rig, 2);
	leave(rig, 0);
	join(rig, 2, SENDONLY_FULLMEMBER_JOIN, 0);
	grant(rig, IB_MGMT_METHOD_SET, SENDONLY_FULLMEMBER_JOIN, MLID);
	leave(rig, 1);
	grant(rig, IB_SA_METHOD_DELETE, FULLMEMBER_JOIN, MLID);
	leave(rig, 2);
	grant(rig, IB_SA_METHOD_DELETE, SENDONLY_FULLMEMBER_JOIN, MLID);
}

static void member_leaves_while_its_join_is_out(struct kunit *test)
{
	struct rig *rig = test->priv;

	join(rig, 0, FULLMEMBER_JOIN, 0);
	take_request(rig, IB_MGMT_METHOD_SET);
	leave(rig, 0);
	answer(rig, 0, MLID);
	grant(rig, IB_SA_METHOD_DELETE, FULLMEMBER_JOIN, MLID);
	KUNIT_EXPECT_EQ(test, rig->outcomes[0].calls, 0);
}

/* The member hears of it only when the group has another MLID. */
static void new_manager_is_told_of_the_group(struct kunit *test)
{
	struct rig *rig = test->priv;

	join(rig, 0, FULLMEMBER_JOIN, 0);
	grant(rig, IB_MGMT_METHOD_SET, FULLMEMBER_JOIN, MLID);
	KUNIT_EXPECT_EQ(test, told(rig, 0, 1), 0);

	fake_event(rig->hca, IB_EVENT_SM_CHANGE);
	grant(rig, IB_MGMT_METHOD_SET, FULLMEMBER_JOIN, MLID);
	fake_event(rig->hca, IB_EVENT_CLIENT_REREGISTER);
	grant(rig, IB_MGMT_METHOD_SET, FULLMEMBER_JOIN, MLID + 1);
	KUNIT_EXPECT_EQ(test, told(rig, 0, 2), -ENETRESET);
}

static void new_manager_refuses_the_member(struct kunit *test)
{
	struct rig *rig = test->priv;

	join(rig, 0, FULLMEMBER_JOIN, 0);
	grant(rig, IB_MGMT_METHOD_SET, FULLMEMBER_JOIN, MLID);
	KUNIT_EXPECT_EQ(test, told(rig, 0, 1), 0);
	fake_event(rig->hca, IB_EVENT_CLIENT_REREGISTER);
	take_request(rig, IB_MGMT_METHOD_SET);
	answer(rig, DENIED, 0);
	KUNIT_EXPECT_EQ(test, told(rig, 0, 2), -ENETRESET);
}

static struct kunit_case sa_cases[] = {
	KUNIT_CASE(path_is_granted_refused_or_faulty),
	KUNIT_CASE(query_is_repeated_and_times_out),
	KUNIT_CASE(cancelled_query_ends_at_once_and_only_once),
	KUNIT_CASE(port_without_a_manager_takes_no_query),
	KUNIT_CASE(users_of_a_group_are_counted),
	KUNIT_CASE(member_leaves_while_its_join_is_out),
	KUNIT_CASE(new_manager_is_told_of_the_group),
	KUNIT_CASE(new_manager_refuses_the_member),
	{ }
};

static struct kunit_suite sa_suite = {
	.name = "ib_sa",
	.init = open_rig,
	.test_cases = sa_cases,
};

kunit_test_suite(sa_suite);
