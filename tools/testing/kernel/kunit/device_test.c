// SPDX-License-Identifier: GPL-2.0
/* Registering a device, its clients, and the copy of its port */

#include <rdma/ib_cache.h>
#include <rdma/ib_smi.h>
#include <rdma/ib_cm.h>

#include "core/client.h"
#include "core/retry.h"
#include "fake_hca.h"

/* A failure either stops the registration or keeps one client off, and says which, once. */
static void expect_explained(struct kunit *test, struct fake_hca *hca, u64 mark, int err)
{
	bool manages_connections = hca->port.port_cap_flags & IB_PORT_CM_SUP;

	KUNIT_EXPECT_EQ(test, log_count(mark, "registration failed while "), !!err);
	if (err) {
		KUNIT_EXPECT_EQ(test, atomic_read(&hca->objects), 0);
		KUNIT_EXPECT_FALSE(test, device_is_registered(&hca->ib.dev));
	} else if (!manages_connections) {
		KUNIT_EXPECT_EQ(test, log_count(mark, "fake: connection management failed while ") +
				log_count(mark, "fake: client ib_cm could not attach while "), 1);
	}
}

/* The device's name is fixed, so each round also shows that the one before released it. */
static void each_firmware_call_of_registration_fails(struct kunit *test)
{
	struct device *dma_device = test_dma_device(test);
	bool reached = true;
	int n;

	for (n = 1; reached; n++) {
		struct fake_hca *hca = fake_alloc(test, dma_device);
		u64 mark = log_mark();
		int err;

		atomic_set(&hca->fail_in, n);
		err = fake_register(hca);
		reached = !atomic_xchg(&hca->fail_in, 0);
		KUNIT_EXPECT_TRUE(test, !err || (reached && err == -EIO));
		KUNIT_EXPECT_EQ(test, log_count(mark, ": -EIO") > 0, reached);
		expect_explained(test, hca, mark, err);
		fake_free(hca);
	}
	KUNIT_EXPECT_GT(test, n, 10);
}

/* Many of the failures are got over, such as those of uevents and of the sanitizers' records. */
static void each_allocation_of_registration_fails(struct kunit *test)
{
	struct device *dma_device = test_dma_device(test);
	int tried = 0, refused = 0, in_a_row = 0;
	bool reached = true;

	for (int n = 1; reached; tried++) {
		struct fake_hca *hca = fake_alloc(test, dma_device);
		u64 mark = log_mark();
		int err;

		fail_nth_allocation(test, n);
		err = fake_register(hca);
		reached = allocation_failed();
		KUNIT_EXPECT_TRUE(test, !err || reached);
		expect_explained(test, hca, mark, err);
		fake_free(hca);

		/* Most of this step's allocations are receive buffers, which are all alike. */
		in_a_row = log_count(mark, "opening QP0 and QP1") ? in_a_row + 1 : 0;
		n += in_a_row > 24 ? 8 : 1;
		refused += !!err;
	}
	kunit_info(test, "failed %d allocations; %d stopped the registration\n", tried, refused);
	KUNIT_EXPECT_GT(test, refused, 20);
}

static void driver_lacks_an_operation(struct kunit *test)
{
	struct fake_hca *hca = fake_alloc(test, test_dma_device(test));
	u64 mark = log_mark();

	hca->ib.ops.poll_cq = NULL;
	KUNIT_EXPECT_EQ(test, fake_register(hca), -EINVAL);
	KUNIT_EXPECT_EQ(test, log_count(mark, "checking the driver's operations: -EINVAL"), 1);
}

/* Each add() and remove() for the fake appends a letter. */
static char history[16];

static int note(struct ib_device *device, const char *letter, int result)
{
	if (strcmp(dev_name(&device->dev), "fake"))
		return -EOPNOTSUPP;
	/* A client that keeps failing is called as often as the clock allows. */
	if (!result || !strstr(history, letter))
		strlcat(history, letter, sizeof(history));
	return result;
}

static int add_a(struct ib_device *device)
{
	return note(device, "A", 0);
}

static void remove_a(struct ib_device *device, void *data)
{
	note(device, "a", 0);
}

static int add_b(struct ib_device *device)
{
	return note(device, "B", -EIO);
}

static void remove_b(struct ib_device *device, void *data)
{
	note(device, "b", 0);
}

static int add_c(struct ib_device *device)
{
	return note(device, "C", 0);
}

static void remove_c(struct ib_device *device, void *data)
{
	note(device, "c", 0);
}

static void device_is_unregistered_twice(struct kunit *test)
{
	static struct ib_client clients[] = {
		{ "a", add_a, remove_a }, { "b", add_b, remove_b }, { "c", add_c, remove_c },
	};
	struct fake_hca *hca = fake_create(test);
	u64 mark = log_mark();

	history[0] = '\0';
	for (int i = 0; i < ARRAY_SIZE(clients); i++)
		ib_register_client(&clients[i]);
	ib_unregister_device(&hca->ib);
	ib_unregister_device(&hca->ib);
	for (int i = 0; i < ARRAY_SIZE(clients); i++)
		ib_unregister_client(&clients[i]);

	KUNIT_EXPECT_STREQ(test, history, "ABCca");
	KUNIT_EXPECT_EQ(test, log_count(mark, "fake: client b could not attach: -EIO"), 1);
}

static struct ib_client base, dependent;
static unsigned long tried_at[4];
static int tries;

static int add_base(struct ib_device *device)
{
	if (strcmp(dev_name(&device->dev), "fake"))
		return -EOPNOTSUPP;
	tried_at[tries] = jiffies;
	if (++tries < ARRAY_SIZE(tried_at))
		return -EIO;
	ib_set_client_data(device, &base, device);
	return note(device, "A", 0);
}

static int add_dependent(struct ib_device *device)
{
	int err = note(device, "", 0);

	if (err || !ib_get_client_data(device, &base))
		return err ?: -ENODEV;
	ib_set_client_data(device, &dependent, device);
	return note(device, "B", 0);
}

static void passing_failure_keeps_clients_off(struct kunit *test)
{
	struct fake_hca *hca = fake_alloc(test, test_dma_device(test));
	u64 mark;

	history[0] = '\0';
	tries = 0;
	base = (struct ib_client){ "base", add_base, remove_a };
	dependent = (struct ib_client){ "dependent", add_dependent, remove_b };
	ib_register_client(&base);
	ib_register_client(&dependent);
	mark = log_mark();
	KUNIT_EXPECT_EQ(test, fake_register(hca), 0);
	KUNIT_EXPECT_TRUE(test, eventually(ib_get_client_data(&hca->ib, &dependent)));
	ib_unregister_device(&hca->ib);
	ib_unregister_client(&dependent);
	ib_unregister_client(&base);

	KUNIT_ASSERT_STREQ(test, history, "ABba");
	for (int i = 1; i < ARRAY_SIZE(tried_at); i++)
		KUNIT_EXPECT_GE(test, tried_at[i] - tried_at[i - 1], IB_RETRY_DELAY << (i - 1));
	KUNIT_EXPECT_EQ(test, log_count(mark, "fake: client base could not attach: -EIO"), 1);
	KUNIT_EXPECT_EQ(test, log_count(mark, "fake: client dependent could not attach"), 1);
	KUNIT_EXPECT_EQ(test, log_count(mark, "has attached now"), 2);
}

static struct ib_client declining;

static int add_and_decline(struct ib_device *device)
{
	ib_set_client_data(device, &declining, device);
	return -EOPNOTSUPP;
}

static void client_declines_quietly(struct kunit *test)
{
	struct fake_hca *hca = fake_create(test);
	struct ib_attachment *attachment;
	u64 mark = log_mark();

	history[0] = '\0';
	declining = (struct ib_client){ "declining", add_and_decline, remove_a };
	ib_register_client(&declining);
	attachment = xa_load(&hca->ib.attachments, declining.id);
	KUNIT_EXPECT_TRUE(test, attachment && attachment->state == IB_DECLINED);
	KUNIT_EXPECT_NULL(test, ib_get_client_data(&hca->ib, &declining));
	ib_unregister_client(&declining);

	KUNIT_EXPECT_NULL(test, xa_load(&hca->ib.attachments, declining.id));
	KUNIT_EXPECT_STREQ(test, history, "");
	KUNIT_EXPECT_EQ(test, log_count(mark, "client declining"), 0);
}

/* Records the core's copy of the port as a handler sees it */
struct watcher {
	struct ib_event_handler handler;
	unsigned long events;
	struct ib_port_attr attr;
	union ib_gid gid;
	u16 pkey;
};

static void watch_event(struct ib_event_handler *handler, struct ib_event *event)
{
	struct watcher *watcher = container_of(handler, struct watcher, handler);

	ib_get_cached_port_attr(event->device, FAKE_PORT, &watcher->attr);
	rdma_query_gid(event->device, FAKE_PORT, 0, &watcher->gid);
	ib_get_cached_pkey(event->device, FAKE_PORT, 1, &watcher->pkey);
	/* The copy, then the bit that a test waits on */
	smp_mb__before_atomic();
	set_bit(event->event, &watcher->events);
}

static void stop_watching(void *handler)
{
	ib_unregister_event_handler(handler);
}

static struct watcher *watch(struct fake_hca *hca)
{
	struct watcher *watcher = test_alloc(hca->test, sizeof(*watcher));

	INIT_IB_EVENT_HANDLER(&watcher->handler, &hca->ib, watch_event);
	ib_register_event_handler(&watcher->handler);
	test_defer(hca->test, stop_watching, &watcher->handler);
	return watcher;
}

static void subnet_manager_moves(struct kunit *test)
{
	struct fake_hca *hca = fake_create(test);
	struct watcher *seen = watch(hca);

	hca->port.sm_lid = 7;
	fake_event(hca, IB_EVENT_SM_CHANGE);
	KUNIT_EXPECT_EQ(test, seen->attr.sm_lid, 7);

	hca->port.lid = 9;
	fake_event(hca, IB_EVENT_LID_CHANGE);
	KUNIT_EXPECT_EQ(test, seen->attr.lid, 9);

	hca->gid.raw[7] = 1;
	fake_event(hca, IB_EVENT_GID_CHANGE);
	KUNIT_EXPECT_MEMEQ(test, &seen->gid, &hca->gid, sizeof(hca->gid));

	hca->pkeys[1] = 0x8123;
	fake_event(hca, IB_EVENT_PKEY_CHANGE);
	KUNIT_EXPECT_EQ(test, seen->pkey, 0x8123);
}

static void lmc_and_subnet_timeout_change_without_an_event(struct kunit *test)
{
	const struct ib_mad set = {
		.mad_hdr = { IB_MGMT_BASE_VERSION, IB_MGMT_CLASS_SUBN_LID_ROUTED, 1,
			     IB_MGMT_METHOD_SET, .attr_id = IB_SMP_ATTR_PORT_INFO },
	};
	struct fake_hca *hca = fake_create(test);
	struct watcher *seen = watch(hca);
	struct ib_port_attr cached;

	hca->port.lmc = 1;
	hca->port.subnet_timeout = 20;
	fake_receive(hca, IB_QPT_SMI, &set);
	fake_complete_send(hca, IB_QPT_SMI, IB_WC_SUCCESS, NULL);
	flush_delayed_work(&hca->ib.events_work);

	KUNIT_ASSERT_EQ(test, ib_get_cached_port_attr(&hca->ib, FAKE_PORT, &cached), 0);
	KUNIT_EXPECT_EQ(test, cached.lmc, 1);
	KUNIT_EXPECT_EQ(test, cached.subnet_timeout, 20);
	KUNIT_EXPECT_EQ(test, seen->events, 0);
}

static void failed_refresh_leaves_the_cache_stale(struct kunit *test)
{
	struct fake_hca *hca = fake_create(test);
	struct watcher *seen = watch(hca);
	u64 mark = log_mark();

	hca->pkeys[1] = 0x8123;
	atomic_set(&hca->fail_in, 2);
	fake_event(hca, IB_EVENT_PKEY_CHANGE);
	KUNIT_ASSERT_TRUE(test, eventually(test_bit_acquire(IB_EVENT_PKEY_CHANGE, &seen->events)));
	KUNIT_EXPECT_EQ(test, seen->pkey, 0x8123);
	KUNIT_EXPECT_EQ(test, log_count(mark, "port 1 has changed, but cannot be read: -EIO"), 1);
}

/* The retry of the first event is pending, and KASAN would see it touch the freed port. */
static void port_event_outlives_the_device(struct kunit *test)
{
	struct fake_hca *hca = fake_create(test);

	WRITE_ONCE(hca->dead, true);
	fake_event(hca, IB_EVENT_PORT_ERR);
	ib_unregister_device(&hca->ib);
	fake_event(hca, IB_EVENT_PORT_ACTIVE);
	KUNIT_EXPECT_FALSE(test, delayed_work_pending(&hca->ib.events_work));
}

#define BACKLOG	1024

struct slow_consumer {
	struct ib_cqe cqe;
	atomic_t handled;
};

static void consume_slowly(struct ib_cq *cq, struct ib_wc *wc)
{
	usleep_range(100, 200);
	atomic_inc(&container_of(wc->wr_cqe, struct slow_consumer, cqe)->handled);
}

static void drain_leaves_shared_receives_unhandled(struct kunit *test)
{
	struct slow_consumer *consumer = test_alloc(test, sizeof(*consumer));
	struct ib_qp *qp = fake_create_qp_with_srq(fake_create(test), BACKLOG);
	struct ib_sge none = {};
	struct ib_recv_wr wr = { .wr_cqe = &consumer->cqe, .sg_list = &none };

	consumer->cqe.done = consume_slowly;
	for (int i = 0; i < BACKLOG; i++)
		KUNIT_EXPECT_EQ(test, ib_post_recv(qp, &wr, NULL), 0);
	ib_drain_qp(qp);
	KUNIT_EXPECT_EQ(test, atomic_read(&consumer->handled), BACKLOG);

	KUNIT_EXPECT_TRUE(test, eventually(atomic_read(&consumer->handled) == BACKLOG));
	ib_destroy_qp(qp);
}

static struct kunit_case device_cases[] = {
	KUNIT_CASE_SLOW(each_firmware_call_of_registration_fails),
	KUNIT_CASE_ATTR(each_allocation_of_registration_fails, VERY_SLOW),
	KUNIT_CASE(driver_lacks_an_operation),
	KUNIT_CASE(device_is_unregistered_twice),
	KUNIT_CASE_SLOW(passing_failure_keeps_clients_off),
	KUNIT_CASE(client_declines_quietly),
	KUNIT_CASE(subnet_manager_moves),
	KUNIT_CASE(lmc_and_subnet_timeout_change_without_an_event),
	KUNIT_CASE_SLOW(failed_refresh_leaves_the_cache_stale),
	KUNIT_CASE(port_event_outlives_the_device),
	KUNIT_CASE_SLOW(drain_leaves_shared_receives_unhandled),
	{ }
};

static struct kunit_suite device_suite = {
	.name = "ib_device",
	.test_cases = device_cases,
};

kunit_test_suite(device_suite);
