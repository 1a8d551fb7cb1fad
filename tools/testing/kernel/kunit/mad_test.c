// SPDX-License-Identifier: GPL-2.0
/* The MAD layer: a send's states, floods, and adapters that fail */

#include <rdma/ib_smi.h>

#include "core/mad/send.h"
#include "core/retry.h"
#include "fake_hca.h"

#define TEST_CLASS	0x0f
#define FOREVER_MS	(600 * MSEC_PER_SEC)
#define MANY		5000

/* What became of one request */
struct request {
	struct ib_mad_send_buf *buf;
	int callbacks;
	int responses;
	enum ib_wc_status status;
};

struct rig {
	struct kunit *test;
	struct fake_hca *hca;
	struct ib_mad_agent *agent;
	struct ib_ah *ah;
	struct request requests[MANY];
	int nr_requests;
	int callbacks;
	int callbacks_under_lock;
	int callbacks_before_set;
	bool interrupt_first_callback;
};

static struct ib_mad mad_of(u8 method, __be64 tid)
{
	return (struct ib_mad){
		.mad_hdr = { IB_MGMT_BASE_VERSION, TEST_CLASS, 1, method, .tid = tid },
	};
}

static void receive(struct rig *rig, u8 method, __be64 tid)
{
	struct ib_mad mad = mad_of(method, tid);

	fake_receive(rig->hca, IB_QPT_GSI, &mad);
}

static void on_send(struct ib_mad_agent *agent, struct ib_mad_send_wc *wc)
{
	struct request *request = wc->send_buf->context[0];
	struct rig *rig = agent->context;

	request->status = wc->status;
	request->callbacks++;
	rig->callbacks_under_lock += irqs_disabled();
	if (rig->interrupt_first_callback && !rig->callbacks)
		receive(rig, IB_MGMT_METHOD_SET, 0);
	/* The request, then the count that a test waits on */
	smp_store_release(&rig->callbacks, rig->callbacks + 1);
}

static void on_receive(struct ib_mad_agent *agent, struct ib_mad_send_buf *answered,
		       struct ib_mad_recv_wc *wc)
{
	struct request *request = answered ? answered->context[0] : NULL;
	struct rig *rig = agent->context;

	if (request) {
		KUNIT_EXPECT_EQ(rig->test, request->callbacks, 0);
		request->responses++;
	} else {
		rig->callbacks_before_set = rig->callbacks;
	}
	ib_free_recv_mad(wc);
}

static void wait_for_callbacks(struct rig *rig, int count)
{
	/* Pairs with on_send() */
	KUNIT_ASSERT_TRUE(rig->test, eventually(smp_load_acquire(&rig->callbacks) >= count));
	fake_settle(rig->hca);
}

static void unregister_agent(struct rig *rig)
{
	if (rig->agent)
		ib_unregister_mad_agent(rig->agent);
	rig->agent = NULL;
}

/* Whatever else a test is about, each of its requests must have had one callback. */
static void close_rig(void *context)
{
	struct rig *rig = context;
	int wrong = 0;

	unregister_agent(rig);
	for (int i = 0; i < rig->nr_requests; i++) {
		wrong += rig->requests[i].callbacks != 1;
		ib_free_send_mad(rig->requests[i].buf);
	}
	KUNIT_EXPECT_EQ(rig->test, wrong, 0);
	KUNIT_EXPECT_EQ(rig->test, rig->callbacks_under_lock, 0);
	if (!IS_ERR_OR_NULL(rig->ah))
		rdma_destroy_ah(rig->ah, RDMA_DESTROY_AH_SLEEPABLE);
}

static int open_rig(struct kunit *test)
{
	struct ib_mad_reg_req reg_req = {
		.mgmt_class = TEST_CLASS,
		.mgmt_class_version = 1,
		.method_mask = { BIT(IB_MGMT_METHOD_SET) },
	};
	struct rdma_ah_attr peer = { .port_num = FAKE_PORT, .ib.dlid = FAKE_PEER_LID };
	struct rig *rig = test_alloc(test, sizeof(*rig));
	struct ib_mad_agent *agent;

	rig->test = test;
	rig->hca = fake_create(test);
	agent = ib_register_mad_agent(&rig->hca->ib, FAKE_PORT, IB_QPT_GSI, &reg_req, 0, on_send,
				      on_receive, rig, 0);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, agent);
	rig->agent = agent;
	test_defer(test, close_rig, rig);
	rig->ah = rdma_create_ah(agent->qp->pd, &peer, RDMA_CREATE_AH_SLEEPABLE);
	test->priv = rig;
	return PTR_ERR_OR_ZERO(rig->ah);
}

static __be64 tid_of(struct rig *rig, struct request *request)
{
	return cpu_to_be64((u64)rig->agent->hi_tid << 32 | (request - rig->requests));
}

static int try_to_post(struct rig *rig, int timeout_ms, int retries)
{
	struct request *request = &rig->requests[rig->nr_requests];
	struct ib_mad_send_buf *buf;
	int err;

	buf = ib_create_send_mad(rig->agent, 1, 0, 0, IB_MGMT_MAD_HDR, IB_MGMT_MAD_DATA, GFP_KERNEL,
				 IB_MGMT_BASE_VERSION);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(rig->test, buf);
	*(struct ib_mad *)buf->mad = mad_of(IB_MGMT_METHOD_GET, tid_of(rig, request));
	buf->ah = rig->ah;
	buf->timeout_ms = timeout_ms;
	buf->retries = retries;
	buf->context[0] = request;
	request->buf = buf;

	err = ib_post_send_mad(buf, NULL);
	if (err)
		ib_free_send_mad(buf);
	else
		rig->nr_requests++;
	return err;
}

static struct request *post(struct rig *rig, int timeout_ms, int retries)
{
	KUNIT_ASSERT_EQ(rig->test, try_to_post(rig, timeout_ms, retries), 0);
	return &rig->requests[rig->nr_requests - 1];
}

static void complete_send(struct rig *rig, enum ib_wc_status status)
{
	fake_complete_send(rig->hca, IB_QPT_GSI, status, NULL);
	fake_settle(rig->hca);
}

static void answer(struct rig *rig, struct request *request)
{
	receive(rig, IB_MGMT_METHOD_GET_RESP, tid_of(rig, request));
	fake_settle(rig->hca);
}

/* Returns when the shortest timeout has passed, and the timer has had its turn. */
static void let_a_millisecond_pass(struct rig *rig)
{
	unsigned long passed = jiffies + msecs_to_jiffies(1);

	KUNIT_ASSERT_TRUE(rig->test, eventually(time_after_eq(jiffies, passed)));
	flush_delayed_work(&fake_mad_port(rig->hca)->timeout_work);
	fake_settle(rig->hca);
}

enum event { COMPLETION, RESPONSE, CANCEL, TIMEOUT, EVENTS };

#define ORDERS	(4 * 3 * 2)

static const char *const event_names[] = { "completion", "response", "cancel", "timeout" };

struct order {
	enum event events[EVENTS];
	bool repeat;	/* it is the request's second transmission that the adapter holds */
};

static struct order orders[2 * ORDERS];

/* Fills in the permutation that has this index, and names it. */
static void make_order(struct order *order, char *name)
{
	int index = order - orders;
	unsigned long left = BIT(EVENTS) - 1;
	int digits = index, len;

	order->repeat = index >= ORDERS;
	len = scnprintf(name, KUNIT_PARAM_DESC_SIZE, order->repeat ? "repeated:" : "first:");

	for (int i = 0; i < EVENTS; digits /= EVENTS - i++) {
		enum event event = find_nth_bit(&left, EVENTS, digits % (EVENTS - i));

		__clear_bit(event, &left);
		order->events[i] = event;
		len += scnprintf(name + len, KUNIT_PARAM_DESC_SIZE - len, " %s",
				 event_names[event]);
	}
}

KUNIT_ARRAY_PARAM(orders, orders, make_order);

static void happen(struct rig *rig, struct request *request, enum event event)
{
	if (event == COMPLETION)
		complete_send(rig, IB_WC_SUCCESS);
	else if (event == RESPONSE)
		answer(rig, request);
	else
		ib_modify_mad(request->buf, event == TIMEOUT);
	let_a_millisecond_pass(rig);
}

/*
 * A timeout counts only after the send has completed. The first event that counts sets
 * the status.
 */
static void send_completion_unlinks_finished_request(struct kunit *test)
{
	static const enum ib_wc_status statuses[] = {
		[RESPONSE] = IB_WC_SUCCESS,
		[CANCEL] = IB_WC_WR_FLUSH_ERR,
		[TIMEOUT] = IB_WC_RESP_TIMEOUT_ERR,
	};
	const struct order *order = test->param_value;
	struct rig *rig = test->priv;
	struct request *request = post(rig, order->repeat ? 1 : FOREVER_MS, order->repeat);
	bool seen[EVENTS] = {};
	enum event winner = EVENTS;

	if (order->repeat) {
		happen(rig, request, COMPLETION);
		KUNIT_ASSERT_EQ(test, ib_modify_mad(request->buf, FOREVER_MS), 0);
	}
	KUNIT_ASSERT_EQ(test, fake_sends_held(rig->hca, IB_QPT_GSI), 1);

	for (int i = 0; i < EVENTS; i++) {
		enum event event = order->events[i];

		happen(rig, request, event);
		seen[event] = true;
		if (winner == EVENTS && (event == RESPONSE || event == CANCEL))
			winner = event;
		if (winner == EVENTS && seen[TIMEOUT] && seen[COMPLETION])
			winner = TIMEOUT;
		KUNIT_ASSERT_EQ_MSG(test, request->callbacks, winner != EVENTS && seen[COMPLETION],
				    "after the %s", event_names[event]);
	}
	KUNIT_EXPECT_EQ(test, request->status, statuses[winner]);
	KUNIT_EXPECT_EQ(test, request->responses, winner == RESPONSE);
	KUNIT_EXPECT_EQ(test, fake_sends_held(rig->hca, IB_QPT_GSI), 0);
}

static void enable_timer(void *port)
{
	enable_delayed_work(&((struct mad_port *)port)->timeout_work);
}

static void mass_timeout_stalls_the_port(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct mad_port *port = fake_mad_port(rig->hca);
	int timed_out = 0;

	disable_delayed_work_sync(&port->timeout_work);
	test_defer(test, enable_timer, port);
	for (int i = 0; i < MANY; i++)
		post(rig, 1, 0);
	for (int i = 0; i < MANY; i++)
		fake_complete_send(rig->hca, IB_QPT_GSI, IB_WC_SUCCESS, NULL);
	fake_settle(rig->hca);
	let_a_millisecond_pass(rig);
	KUNIT_ASSERT_EQ(test, rig->callbacks, 0);

	/* All are overdue now. A request that arrives meanwhile must not wait for them all. */
	rig->interrupt_first_callback = true;
	kunit_release_action(test, enable_timer, port);
	mod_delayed_work(port->wq, &port->timeout_work, 0);
	wait_for_callbacks(rig, MANY);

	KUNIT_EXPECT_GT(test, rig->callbacks_before_set, 0);
	KUNIT_EXPECT_LE(test, rig->callbacks_before_set, 2 * MAD_BATCH);
	for (int i = 0; i < MANY; i++)
		timed_out += rig->requests[i].status == IB_WC_RESP_TIMEOUT_ERR;
	KUNIT_EXPECT_EQ(test, timed_out, MANY);
}

static void request_is_repeated_as_often_as_asked(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct request *request = post(rig, 1, 3);

	for (int i = 0; i < 4; i++) {
		KUNIT_EXPECT_EQ(test, request->callbacks, 0);
		complete_send(rig, IB_WC_SUCCESS);
	}
	wait_for_callbacks(rig, 1);
	KUNIT_EXPECT_EQ(test, request->status, IB_WC_RESP_TIMEOUT_ERR);
	KUNIT_EXPECT_EQ(test, fake_sends_held(rig->hca, IB_QPT_GSI), 0);
}

/* Returns the first request for which the send queue has no room. */
static struct request *overfill_send_queue(struct rig *rig, int timeout_ms)
{
	for (;;) {
		unsigned int held = fake_sends_held(rig->hca, IB_QPT_GSI);
		struct request *request = post(rig, timeout_ms, 0);

		if (fake_sends_held(rig->hca, IB_QPT_GSI) == held)
			return request;
	}
}

static void queued_send_ends_without_the_adapter(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct request *cancelled = overfill_send_queue(rig, FOREVER_MS);
	unsigned int held = fake_sends_held(rig->hca, IB_QPT_GSI);

	ib_cancel_mad(cancelled->buf);
	wait_for_callbacks(rig, 1);
	KUNIT_EXPECT_EQ(test, cancelled->status, IB_WC_WR_FLUSH_ERR);

	while (held--)
		fake_complete_send(rig->hca, IB_QPT_GSI, IB_WC_SUCCESS, NULL);
	fake_settle(rig->hca);
	KUNIT_EXPECT_EQ(test, fake_sends_held(rig->hca, IB_QPT_GSI), 0);
	KUNIT_EXPECT_EQ(test, rig->callbacks, 1);
}

static void expect_service(struct rig *rig)
{
	struct request *request = post(rig, FOREVER_MS, 0);

	complete_send(rig, IB_WC_SUCCESS);
	answer(rig, request);
	KUNIT_EXPECT_EQ(rig->test, request->responses, 1);
	KUNIT_EXPECT_EQ(rig->test, request->callbacks, 1);
}

static void failed_send_stops_the_queue(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct request *request = post(rig, FOREVER_MS, 5);

	complete_send(rig, IB_WC_LOC_PROT_ERR);
	KUNIT_EXPECT_EQ(test, request->callbacks, 1);
	KUNIT_EXPECT_EQ(test, request->status, IB_WC_LOC_PROT_ERR);
	expect_service(rig);
}

static void failed_send_takes_those_behind_it_along(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct request *bad = post(rig, FOREVER_MS, 0), *request = post(rig, FOREVER_MS, 0);
	struct request *one_way = post(rig, 0, 0), *cancelled = post(rig, FOREVER_MS, 0);

	ib_cancel_mad(cancelled->buf);
	complete_send(rig, IB_WC_LOC_PROT_ERR);
	for (int i = 0; i < 3; i++)
		complete_send(rig, IB_WC_WR_FLUSH_ERR);
	KUNIT_EXPECT_EQ(test, bad->status, IB_WC_LOC_PROT_ERR);
	KUNIT_EXPECT_EQ(test, cancelled->status, IB_WC_WR_FLUSH_ERR);
	KUNIT_ASSERT_EQ(test, rig->callbacks, 2);
	KUNIT_ASSERT_EQ(test, fake_sends_held(rig->hca, IB_QPT_GSI), 2);

	complete_send(rig, IB_WC_SUCCESS);
	answer(rig, request);
	KUNIT_EXPECT_EQ(test, request->responses, 1);

	/* No failure explains a second flush, so repeating it might never end. */
	complete_send(rig, IB_WC_WR_FLUSH_ERR);
	KUNIT_EXPECT_EQ(test, one_way->callbacks, 1);
}

/* The QP refuses to resume after the failure, and is reset. */
static void restart_costs_a_request_its_retries(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct request *request;

	post(rig, FOREVER_MS, 0);
	request = post(rig, FOREVER_MS, 1);
	atomic_set(&rig->hca->fail_in, 1);
	complete_send(rig, IB_WC_LOC_PROT_ERR);
	KUNIT_ASSERT_EQ(test, atomic_read(&rig->hca->resets), 1);
	KUNIT_ASSERT_EQ(test, request->callbacks, 0);

	KUNIT_ASSERT_EQ(test, ib_modify_mad(request->buf, 1), 0);
	let_a_millisecond_pass(rig);
	KUNIT_ASSERT_EQ(test, ib_modify_mad(request->buf, FOREVER_MS), 0);
	complete_send(rig, IB_WC_SUCCESS);
	answer(rig, request);
	KUNIT_EXPECT_EQ(test, request->responses, 1);
}

static void failed_restart_leaves_qp1_out_of_service(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct request *held = post(rig, FOREVER_MS, 0);
	u64 mark = log_mark();

	atomic_set(&rig->hca->fail_in, 2);
	fake_flush_receive(rig->hca, IB_QPT_GSI);
	wait_for_callbacks(rig, 1);
	KUNIT_EXPECT_EQ(test, held->status, IB_WC_GENERAL_ERR);
	KUNIT_EXPECT_EQ(test, log_count(mark, "fake: port 1: QP1 is out of service: -EIO"), 1);

	KUNIT_ASSERT_TRUE(test, eventually(READ_ONCE(to_mad_agent(rig->agent)->qp->running)));
	expect_service(rig);
}

/* One request waits for its response, a queue full is posted, and one waits for room. */
static void strand_requests(struct rig *rig)
{
	post(rig, FOREVER_MS, 0);
	complete_send(rig, IB_WC_SUCCESS);
	post(rig, FOREVER_MS, 1);
	overfill_send_queue(rig, FOREVER_MS);
	WRITE_ONCE(rig->hca->dead, true);
}

static void fatal_error_strands_requests(struct kunit *test)
{
	struct rig *rig = test->priv;

	strand_requests(rig);
	fake_event(rig->hca, IB_EVENT_DEVICE_FATAL);
	wait_for_callbacks(rig, rig->nr_requests);
	for (int i = 0; i < rig->nr_requests; i++)
		KUNIT_ASSERT_EQ(test, rig->requests[i].status, IB_WC_GENERAL_ERR);
	KUNIT_EXPECT_EQ(test, try_to_post(rig, 0, 0), -ENODEV);
}

static void unnoticed_death_delays_unregistering(struct kunit *test)
{
	struct rig *rig = test->priv;
	unsigned long start;

	strand_requests(rig);
	start = jiffies;
	unregister_agent(rig);
	KUNIT_EXPECT_EQ(test, rig->callbacks, rig->nr_requests);
	KUNIT_EXPECT_LT(test, jiffies - start, MAD_SQ_STALL_TIMEOUT);
}

static void withheld_completion_blocks_unregistering(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct request *request = post(rig, FOREVER_MS, 0);

	unregister_agent(rig);
	KUNIT_EXPECT_EQ(test, request->callbacks, 1);
	KUNIT_EXPECT_EQ(test, request->status, IB_WC_WR_FLUSH_ERR);
	KUNIT_EXPECT_EQ(test, fake_sends_held(rig->hca, IB_QPT_GSI), 0);
}

/* Keeps the port's workqueue for longer than an adapter may keep a send. */
static void hog_the_port(struct work_struct *work)
{
	schedule_timeout_idle(MAD_SQ_STALL_TIMEOUT + HZ);
}

static void busy_host_gets_the_qp_reset(struct kunit *test)
{
	struct work_struct *hog = test_alloc(test, sizeof(*hog));
	struct rig *rig = test->priv;

	post(rig, FOREVER_MS, 0);
	INIT_WORK(hog, hog_the_port);
	queue_work(fake_mad_port(rig->hca)->wq, hog);
	fake_complete_send(rig->hca, IB_QPT_GSI, IB_WC_SUCCESS, NULL);
	unregister_agent(rig);
	KUNIT_EXPECT_EQ(test, atomic_read(&rig->hca->resets), 0);
}

static void unregister_in_job(void *rig)
{
	unregister_agent(rig);
}

static void one_failed_query_gets_the_qp_reset(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct job *closing;

	post(rig, FOREVER_MS, 0);
	atomic_set(&rig->hca->fail_in, 1);
	closing = job_start(test, unregister_in_job, rig);
	KUNIT_ASSERT_TRUE(test, eventually(!atomic_read(&rig->hca->fail_in)));
	complete_send(rig, IB_WC_SUCCESS);
	KUNIT_ASSERT_TRUE(test, job_ends(closing));
	KUNIT_EXPECT_EQ(test, atomic_read(&rig->hca->resets), 0);
}

/* No agent takes a Get, so the port responds to each itself, and no response completes. */
static void flood_of_requests_fills_memory(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct mad_qp *qp = to_mad_agent(rig->agent)->qp;
	unsigned int limit = fake_receive_queue_size(rig->hca), kept;
	struct ib_mad sent;

	for (int i = 0; i < 3 * limit + 256; i++)
		receive(rig, IB_MGMT_METHOD_GET, 0);
	fake_settle(rig->hca);
	KUNIT_EXPECT_EQ(test, qp->nr_queued, limit);
	KUNIT_EXPECT_EQ(test, try_to_post(rig, 0, 0), -ENOBUFS);

	for (kept = qp->nr_posted + qp->nr_queued; kept; kept--)
		fake_complete_send(rig->hca, IB_QPT_GSI, IB_WC_SUCCESS, &sent);
	KUNIT_EXPECT_EQ(test, be16_to_cpu(sent.mad_hdr.status),
			IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB);
	expect_service(rig);
}

static void flood_of_garbage_fills_the_log(struct kunit *test)
{
	struct ib_mad garbage = mad_of(IB_MGMT_METHOD_GET, 0);
	struct rig *rig = test->priv;
	u64 mark = log_mark();
	int lines;

	garbage.mad_hdr.base_version++;
	for (int i = 0; i < 500; i++)
		fake_receive(rig->hca, IB_QPT_GSI, &garbage);
	fake_settle(rig->hca);

	lines = log_count(mark, "dropped a MAD from LID 1: its base version is unknown");
	KUNIT_EXPECT_GT(test, lines, 0);
	KUNIT_EXPECT_LT(test, lines, 50);
	KUNIT_EXPECT_EQ(test, fake_sends_held(rig->hca, IB_QPT_GSI), 0);
	expect_service(rig);
}

static struct kunit_case mad_cases[] = {
	KUNIT_CASE_PARAM(send_completion_unlinks_finished_request, orders_gen_params),
	KUNIT_CASE_SLOW(mass_timeout_stalls_the_port),
	KUNIT_CASE(request_is_repeated_as_often_as_asked),
	KUNIT_CASE(queued_send_ends_without_the_adapter),
	KUNIT_CASE(failed_send_stops_the_queue),
	KUNIT_CASE(failed_send_takes_those_behind_it_along),
	KUNIT_CASE(restart_costs_a_request_its_retries),
	KUNIT_CASE_SLOW(failed_restart_leaves_qp1_out_of_service),
	KUNIT_CASE(fatal_error_strands_requests),
	KUNIT_CASE(unnoticed_death_delays_unregistering),
	KUNIT_CASE_ATTR(withheld_completion_blocks_unregistering, VERY_SLOW),
	KUNIT_CASE_SLOW(busy_host_gets_the_qp_reset),
	KUNIT_CASE(one_failed_query_gets_the_qp_reset),
	KUNIT_CASE(flood_of_requests_fills_memory),
	KUNIT_CASE(flood_of_garbage_fills_the_log),
	{ }
};

static struct kunit_suite mad_suite = {
	.name = "ib_mad",
	.init = open_rig,
	.test_cases = mad_cases,
};

kunit_test_suite(mad_suite);
