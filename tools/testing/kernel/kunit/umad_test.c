// SPDX-License-Identifier: GPL-2.0
/* A umad file on the fake adapter, with a small budget and a clock that a case sets */

#include "core/umad/umad.h"
#include "fake_hca.h"

#define MADS	8

static unsigned long transfer_time;

#undef UMAD_BUDGET
#define UMAD_BUDGET		(MADS * IB_MGMT_MAD_SIZE)
#undef RMPP_TRANSFER_TIME
#define RMPP_TRANSFER_TIME	transfer_time

#include "core/umad/agent.c"
#include "core/umad/file.c"
#include "core/umad/message.c"
#include "core/umad/rmpp.c"
#include "core/umad/send.c"
#include "core/umad/write.c"

struct rig {
	struct fake_hca *hca;
	struct ib_chardev chardev;
	struct inode inode;
	struct file filp;
	struct umad_file *file;
	u64 tid;
};

static void close_rig(void *context)
{
	struct rig *rig = context;

	ib_umad_release(&rig->inode, &rig->filp);
}

static int open_rig(struct kunit *test)
{
	struct registration server = {
		.reg_req = { IB_MGMT_CLASS_SUBN_ADM, 2,
			     .method_mask = { BIT(IB_MGMT_METHOD_GET) } },
		.qpn = 1,
		.rmpp_version = RMPP_VERSION,
	};
	struct rig *rig = test_alloc(test, sizeof(*rig));

	test->priv = rig;
	transfer_time = 600 * HZ;
	rig->hca = fake_create(test);
	rig->chardev.device = &rig->hca->ib;
	rig->chardev.port_num = FAKE_PORT;
	mutex_init(&rig->chardev.mutex);
	INIT_LIST_HEAD(&rig->chardev.files);
	rig->inode.i_cdev = &rig->chardev.cdev;
	rig->filp.f_flags = O_NONBLOCK;

	KUNIT_ASSERT_EQ(test, ib_umad_open(&rig->inode, &rig->filp), 0);
	test_defer(test, close_rig, rig);
	rig->file = rig->filp.private_data;
	return ib_umad_add_agent(rig->file, &server);
}

/* Sends the first segment of a new transfer, and returns the type of the answer. */
static u8 peer_begins(struct rig *rig, u8 flags)
{
	struct ib_mad mad = {
		.mad_hdr = { IB_MGMT_BASE_VERSION, IB_MGMT_CLASS_SUBN_ADM, 2, IB_MGMT_METHOD_GET,
			     .tid = cpu_to_be64(++rig->tid) },
	};
	struct rmpp_mad *segment = (struct rmpp_mad *)&mad;

	ib_rmpp_set_header(segment, RMPP_DATA, RMPP_FIRST | flags, 1,
			   IB_MGMT_SA_HDR - IB_MGMT_RMPP_HDR);
	fake_receive(rig->hca, IB_QPT_GSI, &mad);
	fake_complete_send(rig->hca, IB_QPT_GSI, IB_WC_SUCCESS, &mad);
	fake_settle(rig->hca);
	return segment->rmpp_type;
}

static void abandoned_transfers_crowd_out_single_mads(struct kunit *test)
{
	const struct ib_mad query = {
		.mad_hdr = { IB_MGMT_BASE_VERSION, IB_MGMT_CLASS_SUBN_ADM, 2, IB_MGMT_METHOD_GET },
	};
	struct rig *rig = test->priv;

	for (int i = 0; i < MADS; i++)
		KUNIT_ASSERT_EQ(test, peer_begins(rig, 0), RMPP_ACK);
	KUNIT_EXPECT_EQ(test, peer_begins(rig, 0), RMPP_STOP);

	fake_receive(rig->hca, IB_QPT_GSI, &query);
	fake_settle(rig->hca);
	KUNIT_EXPECT_EQ(test, list_count_nodes(&rig->file->recv_list), 1);
}

static void abandoned_transfers_never_expire(struct kunit *test)
{
	struct rig *rig = test->priv;

	transfer_time = HZ;
	for (int i = 0; i < MADS; i++)
		KUNIT_ASSERT_EQ(test, peer_begins(rig, 0), RMPP_ACK);
	KUNIT_ASSERT_TRUE(test, eventually(list_empty(&rig->file->agents[0]->transfers)));
	KUNIT_EXPECT_EQ(test, peer_begins(rig, RMPP_LAST), RMPP_ACK);
}

static void unread_transfers_exceed_the_budget(struct kunit *test)
{
	struct rig *rig = test->priv;

	for (int i = 0; i < MADS; i++)
		KUNIT_ASSERT_EQ(test, peer_begins(rig, RMPP_LAST), RMPP_ACK);
	KUNIT_EXPECT_EQ(test, peer_begins(rig, RMPP_LAST), RMPP_STOP);
	KUNIT_EXPECT_EQ(test, list_count_nodes(&rig->file->recv_list), MADS);
}

static void remove_adapter(struct rig *rig)
{
	guard(mutex)(&rig->chardev.mutex);
	ib_umad_disassociate_files(&rig->chardev);
}

/* Two reads can end in each pause, and a slow host only makes them fewer. */
static void program_spins_reading_a_dead_file(struct kunit *test)
{
	struct rig *rig = test->priv;
	unsigned long start = jiffies;

	remove_adapter(rig);
	for (int i = 0; i < UMAD_PROMPT_ERRORS + 4; i++)
		KUNIT_ASSERT_EQ(test, ib_umad_read(&rig->filp, NULL, PAGE_SIZE, NULL), -EIO);
	KUNIT_EXPECT_GE(test, jiffies - start, UMAD_ERROR_PAUSE);
}

static void program_spins_polling_a_dead_file(struct kunit *test)
{
	DEFINE_WAIT_FUNC(sleeper, woken_wake_function);
	struct rig *rig = test->priv;
	unsigned long start = jiffies;

	remove_adapter(rig);
	add_wait_queue(&rig->file->wait, &sleeper);
	for (int i = 0; i <= UMAD_PROMPT_ERRORS; i++)
		KUNIT_EXPECT_TRUE(test, ib_umad_poll(&rig->filp, NULL) == EPOLLERR);
	if (!ib_umad_poll(&rig->filp, NULL)) {
		KUNIT_EXPECT_GT(test, wait_woken(&sleeper, TASK_INTERRUPTIBLE,
						 usecs_to_jiffies(PATIENCE_US)), 0);
		KUNIT_EXPECT_TRUE(test, ib_umad_poll(&rig->filp, NULL) == EPOLLERR);
	}
	remove_wait_queue(&rig->file->wait, &sleeper);
	KUNIT_EXPECT_GE(test, jiffies - start, UMAD_ERROR_PAUSE);
}

static struct kunit_case umad_cases[] = {
	KUNIT_CASE(abandoned_transfers_crowd_out_single_mads),
	KUNIT_CASE_SLOW(abandoned_transfers_never_expire),
	KUNIT_CASE(unread_transfers_exceed_the_budget),
	KUNIT_CASE_SLOW(program_spins_reading_a_dead_file),
	KUNIT_CASE_SLOW(program_spins_polling_a_dead_file),
	{ }
};

static struct kunit_suite umad_suite = {
	.name = "ib_umad",
	.init = open_rig,
	.test_cases = umad_cases,
};

kunit_test_suite(umad_suite);
