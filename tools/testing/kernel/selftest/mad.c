// SPDX-License-Identifier: GPL-2.0
/* The MAD layer, between two agents of one port, and to the neighbour's firmware */

#include <linux/slab.h>
#include <linux/unaligned.h>
#include <rdma/ib_cache.h>
#include <rdma/ib_smi.h>

#include "selftest.h"

#define TEST_CLASS		0x0f
#define NODE_INFO_NODE_GUID	12
#define FOREVER_MS		(60 * MSEC_PER_SEC)

/* What became of one request */
struct outcome {
	struct ib_mad_send_buf *buf;
	int callbacks;
	int responses;
	enum ib_wc_status status;
	struct ib_mad response;
};

struct rig {
	struct ib_mad_agent *client;
	struct ib_mad_agent *server;
	struct ib_ah *ah;
	bool global;			/* MADs have a global route header */
	int ignore;			/* requests that the server will not answer */
	int answers;			/* to each of the others */
	atomic_t served;
	atomic_t finished;
	wait_queue_head_t progress;
	u32 next_tid;
};

static void step(struct rig *rig, atomic_t *counter)
{
	atomic_inc_return(counter);
	wake_up(&rig->progress);
}

static bool await(struct rig *rig, atomic_t *counter, int count)
{
	return wait_event_timeout(rig->progress, atomic_read_acquire(counter) >= count,
				  SELFTEST_TIMEOUT);
}

static struct ib_mad_send_buf *create_mad(struct rig *rig, struct ib_mad_agent *agent)
{
	struct ib_mad_send_buf *buf;

	buf = ib_create_send_mad(agent, agent->qp->qp_num, 0, 0, IB_MGMT_MAD_HDR, IB_MGMT_MAD_DATA,
				 GFP_KERNEL | __GFP_NOFAIL, IB_MGMT_BASE_VERSION);
	buf->ah = rig->ah;
	return buf;
}

static void server_received(struct ib_mad_agent *agent, struct ib_mad_send_buf *unused,
			    struct ib_mad_recv_wc *request)
{
	struct rig *rig = agent->context;

	for (int i = 0; atomic_read(&rig->served) >= rig->ignore && i < rig->answers; i++) {
		struct ib_mad_send_buf *answer = create_mad(rig, agent);
		struct ib_mad *mad = answer->mad;

		*mad = *request->recv_buf.mad;
		mad->mad_hdr.method = IB_MGMT_METHOD_GET_RESP;
		if (ib_post_send_mad(answer, NULL))
			ib_free_send_mad(answer);
	}
	ib_free_recv_mad(request);
	step(rig, &rig->served);
}

static void server_sent(struct ib_mad_agent *agent, struct ib_mad_send_wc *sent)
{
	ib_free_send_mad(sent->send_buf);
}

static void client_received(struct ib_mad_agent *agent, struct ib_mad_send_buf *request,
			    struct ib_mad_recv_wc *response)
{
	struct outcome *outcome = request->context[0];
	struct rig *rig = agent->context;

	expect(!outcome->callbacks);
	expect(!!(response->wc->wc_flags & IB_WC_GRH) == rig->global);
	outcome->responses++;
	outcome->response = *response->recv_buf.mad;
	ib_free_recv_mad(response);
}

static void client_sent(struct ib_mad_agent *agent, struct ib_mad_send_wc *sent)
{
	struct outcome *outcome = sent->send_buf->context[0];
	struct rig *rig = agent->context;

	outcome->callbacks++;
	outcome->status = sent->status;
	step(rig, &rig->finished);
}

/* Returns the MAD, a Get of the test class, for the caller to alter and post. */
static void *prepare(struct rig *rig, struct outcome *outcome, int timeout_ms, int retries)
{
	struct ib_mad_send_buf *buf = create_mad(rig, rig->client);

	*outcome = (struct outcome){ .buf = buf };
	buf->context[0] = outcome;
	buf->timeout_ms = timeout_ms;
	buf->retries = retries;
	*(struct ib_mad_hdr *)buf->mad = (struct ib_mad_hdr){
		.base_version = IB_MGMT_BASE_VERSION,
		.mgmt_class = TEST_CLASS,
		.class_version = 1,
		.method = IB_MGMT_METHOD_GET,
		.tid = cpu_to_be64((u64)rig->client->hi_tid << 32 | rig->next_tid++),
	};
	return buf->mad;
}

static void post(struct outcome *outcome)
{
	expect(!ib_post_send_mad(outcome->buf, NULL));
}

/* After the agent has gone, so that a late second callback would have shown */
static void check(struct outcome *outcome, enum ib_wc_status status, int responses)
{
	expect(outcome->callbacks == 1);
	expect(outcome->status == status);
	expect(outcome->responses == responses);
	ib_free_send_mad(outcome->buf);
}

static struct ib_mad_agent *register_test_class(struct ib_device *device, struct rig *rig)
{
	struct ib_mad_reg_req reg_req = {
		.mgmt_class = TEST_CLASS,
		.mgmt_class_version = 1,
		.method_mask = { BIT(IB_MGMT_METHOD_GET) },
	};

	return ib_register_mad_agent(device, SELFTEST_PORT, IB_QPT_GSI, &reg_req, 0, server_sent,
				     server_received, rig, 0);
}

static bool open_rig(struct rig *rig, struct ib_device *device, enum ib_qp_type type)
{
	struct rdma_ah_attr address = selftest_own_address(device);

	if (type == IB_QPT_SMI)
		address.ib.dlid = be16_to_cpu(IB_LID_PERMISSIVE);
	if (rig->global) {
		address.ah_flags = IB_AH_GRH;
		expect(!rdma_query_gid(device, SELFTEST_PORT, 0, &address.grh.dgid));
	}
	init_waitqueue_head(&rig->progress);
	rig->server = register_test_class(device, rig);
	if (!expect(!IS_ERR(rig->server)))
		return false;

	rig->ah = rdma_create_ah(rig->server->qp->pd, &address, RDMA_CREATE_AH_SLEEPABLE);
	rig->client = ib_register_mad_agent(device, SELFTEST_PORT, type, NULL, 0, client_sent,
					    client_received, rig, 0);
	if (expect(!IS_ERR(rig->ah) && !IS_ERR(rig->client)))
		return true;
	ib_unregister_mad_agent(rig->server);
	return false;
}

static void close_rig(struct rig *rig)
{
	ib_unregister_mad_agent(rig->client);
	ib_unregister_mad_agent(rig->server);
	rdma_destroy_ah(rig->ah, RDMA_DESTROY_AH_SLEEPABLE);
}

static void match_responses(struct ib_device *device, bool global)
{
	struct rig rig = { .global = global, .answers = 2 };
	struct outcome answered, unclaimed;
	struct ib_mad_hdr *hdr;

	if (!open_rig(&rig, device, IB_QPT_GSI))
		return;
	expect(register_test_class(device, &rig) == ERR_PTR(-EINVAL));

	prepare(&rig, &answered, FOREVER_MS, 0);
	post(&answered);
	expect(await(&rig, &rig.finished, 1));

	/* Its answer follows the duplicate of the first, which must have been dropped. */
	hdr = prepare(&rig, &unclaimed, FOREVER_MS, 0);
	hdr->method = IB_MGMT_METHOD_SET;
	post(&unclaimed);
	expect(await(&rig, &rig.finished, 2));

	close_rig(&rig);
	check(&answered, IB_WC_SUCCESS, 1);
	check(&unclaimed, IB_WC_SUCCESS, 1);
	expect(be16_to_cpu(unclaimed.response.mad_hdr.status) ==
	       IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB);
}

static void test_matching(struct ib_device *device)
{
	match_responses(device, false);
	match_responses(device, true);
}

static void test_retries(struct ib_device *device)
{
	struct rig rig = { .ignore = 5, .answers = 1 };
	struct outcome lost, late;

	if (!open_rig(&rig, device, IB_QPT_GSI))
		return;
	prepare(&rig, &lost, 20, 2);
	post(&lost);
	expect(await(&rig, &rig.finished, 1) && await(&rig, &rig.served, 3));
	expect(atomic_read(&rig.served) == 3);

	prepare(&rig, &late, 20, 1000);
	post(&late);
	expect(await(&rig, &rig.finished, 2) && atomic_read(&rig.served) >= 6);

	close_rig(&rig);
	check(&lost, IB_WC_RESP_TIMEOUT_ERR, 0);
	check(&late, IB_WC_SUCCESS, 1);
}

static void test_cancel(struct ib_device *device)
{
	struct outcome *outcome __free(kfree) = kcalloc(4, sizeof(*outcome), GFP_KERNEL);
	struct rig rig = {};

	if (!expect(outcome) || !open_rig(&rig, device, IB_QPT_GSI))
		return;
	for (int i = 0; i < 4; i++) {
		prepare(&rig, &outcome[i], FOREVER_MS, 0);
		post(&outcome[i]);
	}

	/* One at once, one when it waits, one by a shorter timeout, one with its agent */
	ib_cancel_mad(outcome[3].buf);
	expect(await(&rig, &rig.served, 4));
	ib_cancel_mad(outcome[2].buf);
	expect(ib_modify_mad(outcome[2].buf, 0) == -EINVAL);
	expect(!ib_modify_mad(outcome[1].buf, 1));
	expect(await(&rig, &rig.finished, 3) && !outcome[0].callbacks);

	close_rig(&rig);
	for (int i = 0; i < 4; i++)
		check(&outcome[i], i == 1 ? IB_WC_RESP_TIMEOUT_ERR : IB_WC_WR_FLUSH_ERR, 0);
}

/* Far more than the send queue holds; none is answered, and every third is cancelled. */
static void test_overflow(struct ib_device *device)
{
	const int count = 5000;
	struct outcome *outcome __free(kvfree) = kvcalloc(count, sizeof(*outcome), GFP_KERNEL);
	struct rig rig = {};

	if (!expect(outcome) || !open_rig(&rig, device, IB_QPT_GSI))
		return;
	for (int i = 0; i < count; i++) {
		prepare(&rig, &outcome[i], i % 3 ? 50 : FOREVER_MS, 0);
		post(&outcome[i]);
	}
	for (int i = 0; i < count; i += 3)
		ib_cancel_mad(outcome[i].buf);
	expect(await(&rig, &rig.finished, count));

	close_rig(&rig);
	for (int i = 0; i < count; i++)
		check(&outcome[i], i % 3 ? IB_WC_RESP_TIMEOUT_ERR : IB_WC_WR_FLUSH_ERR, 0);
}

static struct ib_smp *prepare_directed(struct rig *rig, struct outcome *outcome, u8 hops)
{
	struct ib_smp *smp = prepare(rig, outcome, FOREVER_MS, 0);

	smp->mgmt_class = IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE;
	smp->attr_id = IB_SMP_ATTR_NODE_INFO;
	smp->dr_slid = IB_LID_PERMISSIVE;
	smp->dr_dlid = IB_LID_PERMISSIVE;
	smp->hop_cnt = hops;
	smp->initial_path[1] = SELFTEST_PORT;
	return smp;
}

static __be64 answering_node(struct outcome *outcome)
{
	struct ib_smp *smp = (struct ib_smp *)&outcome->response;

	check(outcome, IB_WC_SUCCESS, 1);
	expect(smp->status == IB_SMP_DIRECTION && !smp->hop_ptr);
	return get_unaligned((__be64 *)(smp->data + NODE_INFO_NODE_GUID));
}

static void test_directed_routes(struct ib_device *device)
{
	struct outcome local, neighbour, astray;
	struct rig rig = {};
	__be64 guid;

	if (!open_rig(&rig, device, IB_QPT_SMI))
		return;
	prepare_directed(&rig, &local, 0);
	post(&local);
	prepare_directed(&rig, &neighbour, 1);
	post(&neighbour);
	expect(await(&rig, &rig.finished, 2));

	prepare_directed(&rig, &astray, 1)->initial_path[1] = SELFTEST_PORT + 1;
	expect(ib_post_send_mad(astray.buf, NULL) == -EINVAL);
	ib_free_send_mad(astray.buf);

	close_rig(&rig);
	expect(answering_node(&local) == device->node_guid);
	guid = answering_node(&neighbour);
	expect(guid && guid != device->node_guid);
}

const struct selftest selftest_mad[] = {
	{ "mad_matching", test_matching },
	{ "mad_retries", test_retries },
	{ "mad_cancel", test_cancel },
	{ "mad_overflow", test_overflow },
	{ "directed_routes", test_directed_routes },
	{ }
};
