// SPDX-License-Identifier: GPL-2.0
/* The driver's queues, on the first adapter that ib_mthca drives. Its link may be down. */

#include <linux/kthread.h>

#include "hw/mthca/dev.h"
#include "hw/mthca/verbs/cq.h"
#include "support.h"

#define DEPTH		16
#define CQ_DEPTH	(2 * DB_MAX_COUNT)
#define ROUNDS		20

struct destroyer {
	struct work_struct work;
	struct ib_qp *qp;
	struct completion *start;
	bool resets_first;
};

/* QP 0 sends on CQ 0 and receives on CQ 1; QP 1 does the reverse. */
struct rig {
	struct kunit *test;
	struct ib_client client;
	struct ib_device *device;
	struct ib_pd *pd;
	struct ib_cq *cqs[2];
	struct destroyer owners[2];
	struct completion start;
	struct task_struct *poller;
	atomic_t polls;
};

static struct rig *attaching;

static int take_adapter(struct ib_device *device)
{
	if (attaching->device || device->ops.driver_id != RDMA_DRIVER_MTHCA)
		return -EOPNOTSUPP;
	attaching->device = device;
	return 0;
}

static void destroy_qp(struct work_struct *work)
{
	struct destroyer *owner = container_of(work, struct destroyer, work);
	struct ib_qp_attr reset = { .qp_state = IB_QPS_RESET };

	wait_for_completion(owner->start);
	if (owner->resets_first)
		ib_modify_qp(owner->qp, &reset, IB_QP_STATE);
	ib_destroy_qp(owner->qp);
	owner->qp = NULL;
}

static void close_rig(void *context)
{
	struct rig *rig = context;

	if (!IS_ERR_OR_NULL(rig->poller))
		kthread_stop(rig->poller);
	complete_all(&rig->start);
	for (int i = 0; i < 2; i++) {
		flush_work(&rig->owners[i].work);
		if (rig->owners[i].qp)
			ib_destroy_qp(rig->owners[i].qp);
	}
	for (int i = 0; i < 2; i++)
		if (!IS_ERR_OR_NULL(rig->cqs[i]))
			ib_free_cq(rig->cqs[i]);
	if (!IS_ERR_OR_NULL(rig->pd))
		KUNIT_EXPECT_EQ(rig->test, ib_dealloc_pd_user(rig->pd, NULL), 0);
	ib_unregister_client(&rig->client);
}

static int open_rig(struct kunit *test)
{
	struct rig *rig = test_alloc(test, sizeof(*rig));

	test->priv = rig;
	rig->test = test;
	rig->client = (struct ib_client){ KBUILD_MODNAME, take_adapter };
	init_completion(&rig->start);
	for (int i = 0; i < 2; i++) {
		INIT_WORK(&rig->owners[i].work, destroy_qp);
		rig->owners[i].start = &rig->start;
	}
	attaching = rig;
	ib_register_client(&rig->client);
	test_defer(test, close_rig, rig);
	if (!rig->device)
		kunit_skip(test, "needs an adapter that ib_mthca drives");

	rig->pd = ib_alloc_pd(rig->device, 0);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, rig->pd);
	for (int i = 0; i < 2; i++) {
		rig->cqs[i] = ib_alloc_cq(rig->device, rig, CQ_DEPTH, 0, IB_POLL_WORKQUEUE);
		KUNIT_ASSERT_NOT_ERR_OR_NULL(test, rig->cqs[i]);
		/* The tests poll for themselves. */
		disable_work_sync(&rig->cqs[i]->work);
	}
	return 0;
}

static struct ib_qp *create_deep_qp(struct rig *rig, int which, u32 sends)
{
	struct ib_qp_init_attr attr = {
		.qp_type = IB_QPT_RC,
		.send_cq = rig->cqs[which],
		.recv_cq = rig->cqs[!which],
		.cap = { sends, DEPTH, 1, 1 },
	};
	struct ib_qp *qp = ib_create_qp(rig->pd, &attr);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(rig->test, qp);
	rig->owners[which].qp = qp;
	return qp;
}

static struct ib_qp *create_qp(struct rig *rig, int which)
{
	return create_deep_qp(rig, which, DEPTH);
}

static void post_receives(struct rig *rig, struct ib_qp *qp, int count)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_INIT, .port_num = 1 };
	int mask = IB_QP_STATE | IB_QP_PORT | IB_QP_PKEY_INDEX | IB_QP_ACCESS_FLAGS;
	struct ib_recv_wr wr = {};

	KUNIT_ASSERT_EQ(rig->test, ib_modify_qp(qp, &attr, mask), 0);
	while (count--)
		KUNIT_ASSERT_EQ(rig->test, ib_post_recv(qp, &wr, NULL), 0);
}

/* In the error state every request completes, with no need for a link. */
static void flush(struct rig *rig, struct ib_qp *qp, int sends)
{
	struct ib_send_wr wr = { .opcode = IB_WR_SEND, .send_flags = IB_SEND_SIGNALED };
	struct ib_qp_attr attr = { .qp_state = IB_QPS_ERR };

	KUNIT_ASSERT_EQ(rig->test, ib_modify_qp(qp, &attr, IB_QP_STATE), 0);
	while (sends--)
		KUNIT_ASSERT_EQ(rig->test, ib_post_send(qp, &wr, NULL), 0);
}

static int poll_one(struct ib_cq *cq)
{
	struct ib_wc wc;

	return cq->device->ops.poll_cq(cq, 1, &wc);
}

static int poll_both(void *context)
{
	struct rig *rig = context;

	while (!kthread_should_stop()) {
		poll_one(rig->cqs[0]);
		poll_one(rig->cqs[1]);
		atomic_inc(&rig->polls);
		usleep_range(100, 200);
	}
	return 0;
}

/*
 * Stops a QP's destruction at the lock of one of its CQs, as the other QP's would.
 * It must not be holding the other CQ's lock then: that is one half of the deadlock.
 * Only the first use of a lock can be stopped so; a reset goes straight to the purge.
 */
static void stall_destroyer(struct rig *rig, int which, int stalled, bool in_purge)
{
	struct mthca_cq *held = to_mthca_cq(rig->cqs[stalled]);
	struct mthca_cq *other = to_mthca_cq(rig->cqs[!stalled]);
	struct destroyer *owner = &rig->owners[which];
	bool waits, other_is_free;

	create_qp(rig, which);
	owner->resets_first = in_purge;
	complete_all(&rig->start);
	spin_lock(&held->lock);
	schedule_work_on(cpumask_any_but(cpu_online_mask, smp_processor_id()), &owner->work);
	read_poll_timeout_atomic(spin_is_contended, waits, waits, 100, PATIENCE_US / 4, false,
				 &held->lock);
	other_is_free = spin_trylock(&other->lock);
	if (other_is_free)
		spin_unlock(&other->lock);
	spin_unlock(&held->lock);
	flush_work(&owner->work);
	owner->resets_first = false;

	KUNIT_ASSERT_TRUE(rig->test, waits);
	KUNIT_ASSERT_TRUE_MSG(rig->test, other_is_free, "QP %d waits for CQ %d and holds the other",
			      which, stalled);
}

static void destroy_both_at_once(struct rig *rig)
{
	int cpu = -1, polls;

	reinit_completion(&rig->start);
	for (int i = 0; i < 2; i++) {
		struct ib_qp *qp = create_qp(rig, i);

		post_receives(rig, qp, DEPTH);
		cpu = cpumask_next(cpu, cpu_online_mask);
		schedule_work_on(cpu, &rig->owners[i].work);
	}
	for (int i = 0; i < 2; i++)
		flush(rig, rig->owners[i].qp, DEPTH);
	complete_all(&rig->start);
	for (int i = 0; i < 2; i++)
		flush_work(&rig->owners[i].work);

	polls = atomic_read(&rig->polls);
	KUNIT_ASSERT_TRUE(rig->test, eventually(atomic_read(&rig->polls) != polls));
	KUNIT_EXPECT_EQ(rig->test, poll_one(rig->cqs[0]) + poll_one(rig->cqs[1]), 0);
}

static void polling_blocks_on_crossed_cqs(struct kunit *test)
{
	struct rig *rig = test->priv;
	u64 mark = log_mark();

	if (num_online_cpus() < 2)
		kunit_skip(test, "needs two CPUs");
	for (int which = 0; which < 2; which++) {
		for (int stalled = 0; stalled < 2; stalled++) {
			stall_destroyer(rig, which, stalled, false);
			stall_destroyer(rig, which, stalled, true);
		}
	}

	rig->poller = kthread_run(poll_both, rig, "ib_kunit_poll");
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, rig->poller);
	for (int round = 0; round < ROUNDS; round++)
		destroy_both_at_once(rig);
	KUNIT_EXPECT_EQ(test, log_count(mark, "unknown QP"), 0);
}

static void cq_in_use_is_destroyed(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct ib_qp *qp = create_qp(rig, 0);
	u64 mark = log_mark();

	ib_free_cq(rig->cqs[0]);
	ib_free_cq(rig->cqs[1]);
	KUNIT_ASSERT_EQ(test, log_count(mark, "refused to destroy a completion queue"), 2);

	post_receives(rig, qp, 1);
	flush(rig, qp, 1);
	KUNIT_EXPECT_TRUE(test, eventually(poll_one(rig->cqs[0])));
	KUNIT_EXPECT_TRUE(test, eventually(poll_one(rig->cqs[1])));
}

static bool takes_completion(struct ib_cq *cq, struct ib_wc *wc)
{
	return cq->device->ops.poll_cq(cq, 1, wc);
}

/* SENDs and RDMAs in turn, numbered from 0. The QP is in the error state, and reads no memory. */
static struct ib_rdma_wr *make_chain(struct kunit *test, int length, int sges)
{
	static const u8 opcodes[] = { IB_WR_SEND, IB_WR_RDMA_WRITE, IB_WR_RDMA_READ };
	struct ib_rdma_wr *wrs = test_alloc(test, length * sizeof(*wrs));
	static struct ib_sge sge = { .length = 1 };

	for (int i = 0; i < length; i++)
		wrs[i].wr = (struct ib_send_wr){
			.next = i + 1 < length ? &wrs[i + 1].wr : NULL,
			.wr_id = i,
			.sg_list = &sge,
			.num_sge = sges,
			.opcode = opcodes[i % ARRAY_SIZE(opcodes)],
		};
	return wrs;
}

static void expect_refusal(struct rig *rig, struct ib_qp *qp, struct ib_rdma_wr *wrs, int good,
			   int err)
{
	const struct ib_send_wr *bad = NULL;
	struct kunit *test = rig->test;
	struct ib_wc wc;

	KUNIT_ASSERT_EQ(test, ib_post_send(qp, &wrs->wr, &bad), err);
	KUNIT_EXPECT_PTR_EQ(test, bad, &wrs[good].wr);
	for (int i = 0; i < good; i++) {
		KUNIT_ASSERT_TRUE(test, eventually(takes_completion(rig->cqs[0], &wc)));
		KUNIT_ASSERT_EQ(test, wc.wr_id, i);
	}
	KUNIT_EXPECT_FALSE(test, poll_one(rig->cqs[0]));
}

/* Its good part takes two doorbells. With one SGE the driver takes a shorter way. */
static void long_chain_ends_in_a_bad_request(struct kunit *test)
{
	const int good = DB_MAX_COUNT + 2;
	struct rig *rig = test->priv;
	struct ib_qp *qp = create_deep_qp(rig, 0, good + 1);

	post_receives(rig, qp, 0);
	flush(rig, qp, 0);
	/* The second and the fourth pass the end of the ring. */
	for (int chain = 0; chain < 4; chain++) {
		struct ib_rdma_wr *wrs = make_chain(test, good + 1, chain > 0);

		if (chain == 3)
			wrs[good / 2].wr.send_flags = IB_SEND_SIGNALED;
		wrs[good].wr.send_flags = IB_SEND_INLINE;
		expect_refusal(rig, qp, wrs, good, -EINVAL);
	}
}

static void chain_overfills_the_send_queue(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct ib_qp *qp = create_qp(rig, 0);

	post_receives(rig, qp, 0);
	flush(rig, qp, 0);
	for (int sges = 0; sges <= 1; sges++)
		expect_refusal(rig, qp, make_chain(test, DEPTH + 1, sges), DEPTH, -ENOMEM);
}

static void mtt_segments_run_out(struct kunit *test)
{
	const int most = 64;
	struct ib_cq **cqs = test_alloc(test, most * sizeof(*cqs));
	struct rig *rig = test->priv;
	u32 segments = to_mthca_dev(rig->device)->tables[MTHCA_MTT].count;
	int made[2] = {};
	char line[80];

	if (segments > SZ_1K)
		kunit_skip(test, "needs ib_mthca loaded with num_mtt=1024 or less");
	snprintf(line, sizeof(line), "its %u MTT segments; raise num_mtt", segments);

	for (int round = 0; round < 2; round++) {
		u64 mark = log_mark();
		int count;

		for (count = 0; count < most; count++) {
			cqs[count] = ib_alloc_cq(rig->device, NULL, SZ_16K - 1, 0,
						 IB_POLL_WORKQUEUE);
			if (IS_ERR(cqs[count]))
				break;
		}
		made[round] = count;
		KUNIT_EXPECT_TRUE(test, count < most && PTR_ERR(cqs[count]) == -ENOMEM);
		KUNIT_EXPECT_EQ(test, log_count(mark, line), 1);
		while (count--)
			ib_free_cq(cqs[count]);
	}
	KUNIT_EXPECT_GT(test, made[0], 0);
	KUNIT_EXPECT_EQ(test, made[1], made[0]);
}

static struct kunit_case mthca_queues_cases[] = {
	KUNIT_CASE_SLOW(polling_blocks_on_crossed_cqs),
	KUNIT_CASE(cq_in_use_is_destroyed),
	KUNIT_CASE(long_chain_ends_in_a_bad_request),
	KUNIT_CASE(chain_overfills_the_send_queue),
	KUNIT_CASE_SLOW(mtt_segments_run_out),
	{ }
};

static struct kunit_suite mthca_queues_suite = {
	.name = "ib_mthca_queues",
	.init = open_rig,
	.test_cases = mthca_queues_cases,
};

kunit_test_suite(mthca_queues_suite);
