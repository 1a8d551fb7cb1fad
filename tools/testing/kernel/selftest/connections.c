// SPDX-License-Identifier: GPL-2.0
/*
 * A kernel client of the SA and the RDMA CM. Its threads resolve, connect to this machine,
 * transfer and close, and give up at random points. Meanwhile the lab may lose packets and
 * restart the adapter. Any step may fail, but each request gets exactly one callback.
 */

#include <linux/delay.h>
#include <linux/inet.h>
#include <linux/kfifo.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/random.h>
#include <net/net_namespace.h>
#include <rdma/ib_cache.h>
#include <rdma/rdma_cm.h>

#include "selftest.h"

#define THREADS		8
/* The CM gives up after 16 tries, about 6 s apart. */
#define EVENT_TIMEOUT	(150 * HZ)

static char *own_address = "";
module_param_named(address, own_address, charp, 0444);
MODULE_PARM_DESC(address, "For \"connections\": the IPv4 address of an IPoIB interface");

static unsigned int goal = 100;
module_param(goal, uint, 0444);
MODULE_PARM_DESC(goal, "For \"connections\": how many must carry data");

static struct ib_sa_client sa_client;
static DECLARE_WAIT_QUEUE_HEAD(news);
static DECLARE_RWSEM(adapter_rwsem);	/* read-held during a round */
static struct ib_device *adapter;
static atomic_t transfers, queries, cancelled, timed_out, abandoned, removals;

struct end {
	struct rdma_cm_id *id;
	DECLARE_KFIFO(events, enum rdma_cm_event_type, 8);
	unsigned long seen;
	struct end *accepted;		/* of a listener */
	struct ib_qp *qp;
};

struct round {
	struct ib_device *device;
	struct end listener, client, server;
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_cqe cqe;
	atomic_t completions, failures;
	u64 *words;			/* the first is sent to the second */
	u64 dma;
};

struct path_answer {
	struct completion done;
	atomic_t count;
	int status;
};

static void path_done(int status, struct sa_path_rec *path, unsigned int count, void *context)
{
	struct path_answer *answer = context;

	expect(atomic_inc_return(&answer->count) == 1 && !status == !!path);
	answer->status = status;
	complete(&answer->done);
}

static void query_path(struct ib_device *device)
{
	struct path_answer *answer __free(kfree) = kzalloc(sizeof(*answer), GFP_KERNEL);
	ib_sa_comp_mask mask = IB_SA_PATH_REC_DGID | IB_SA_PATH_REC_SGID | IB_SA_PATH_REC_NUMB_PATH;
	struct sa_path_rec path = { .numb_path = 1 };
	struct ib_sa_query *query;
	int id;

	if (!answer)
		return;
	init_completion(&answer->done);
	rdma_query_gid(device, SELFTEST_PORT, 0, &path.sgid);
	path.dgid = path.sgid;
	path.dgid.raw[12] ^= !get_random_u32_below(4);
	id = ib_sa_path_rec_get(&sa_client, device, SELFTEST_PORT, &path, mask,
				BIT(get_random_u32_below(10)), GFP_KERNEL, path_done, answer,
				&query);
	if (id < 0)
		return;
	if (!get_random_u32_below(3)) {
		fsleep(get_random_u32_below(3000));
		ib_sa_cancel_query(id, query);
	}
	wait_for_completion(&answer->done);
	/* This one comes too late, and must do nothing. */
	ib_sa_cancel_query(id, query);

	atomic_inc(&queries);
	atomic_add(answer->status == -EINTR, &cancelled);
	atomic_add(answer->status == -ETIMEDOUT, &timed_out);
}

/* No ID repeats a step, so none may get an event twice. */
static int handle_event(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	struct end *end = id->context;

	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST) {
		end = end->accepted;
		if (end->id)
			return -EBUSY;
		end->id = id;
		id->context = end;
	}
	expect(end->id == id && !test_and_set_bit(event->event, &end->seen));
	expect(kfifo_put(&end->events, event->event));
	wake_up_all(&news);
	return 0;
}

/*
 * Returns whether the round goes on. Now and then it does not even wait.
 * An event of @quitter, unless that is NULL, ends the wait too.
 */
static bool await(struct end *end, enum rdma_cm_event_type wanted, struct end *quitter)
{
	enum rdma_cm_event_type event;

	if (!get_random_u32_below(16)) {
		fsleep(get_random_u32_below(3000));
		atomic_inc(&abandoned);
		return false;
	}
	expect(wait_event_timeout(news, !kfifo_is_empty(&end->events) || !READ_ONCE(adapter) ||
				  (quitter && !kfifo_is_empty(&quitter->events)), EVENT_TIMEOUT));
	return kfifo_get(&end->events, &event) && event == wanted;
}

static bool create_id(struct end *end)
{
	struct rdma_cm_id *id = rdma_create_id(&init_net, handle_event, end, RDMA_PS_TCP,
					       IB_QPT_RC);

	end->id = IS_ERR(id) ? NULL : id;
	return end->id;
}

static bool start_qp(struct end *end)
{
	for (enum ib_qp_state state = IB_QPS_INIT; state <= IB_QPS_RTS; state++) {
		struct ib_qp_attr attr = { .qp_state = state };
		int mask;

		if (rdma_init_qp_attr(end->id, &attr, &mask) || ib_modify_qp(end->qp, &attr, mask))
			return false;
	}
	return true;
}

static bool create_qp(struct round *round, struct end *end)
{
	struct ib_qp_init_attr attr = {
		.qp_type = IB_QPT_RC, .send_cq = round->cq, .recv_cq = round->cq,
		.cap = { 1, 1, 1, 1 },
	};
	struct ib_qp *qp = ib_create_qp(round->pd, &attr);

	end->qp = IS_ERR(qp) ? NULL : qp;
	return end->qp;
}

static bool connect(struct round *round)
{
	struct end *listener = &round->listener, *client = &round->client, *server = &round->server;
	struct sockaddr_in address = { AF_INET, .sin_addr.s_addr = in_aton(own_address) };
	struct rdma_conn_param param = { .retry_count = 7, .rnr_retry_count = 7 };
	struct sockaddr *bound;

	listener->accepted = server;
	if (!create_id(listener) || !create_id(client) ||
	    rdma_bind_addr(listener->id, (struct sockaddr *)&address) ||
	    rdma_listen(listener->id, 1))
		return false;
	bound = (struct sockaddr *)&listener->id->route.addr.src_addr;
	if (rdma_resolve_addr(client->id, NULL, bound, 1000) ||
	    !await(client, RDMA_CM_EVENT_ADDR_RESOLVED, NULL) ||
	    rdma_resolve_route(client->id, get_random_u32_below(8) ? 2000 : 1) ||
	    !await(client, RDMA_CM_EVENT_ROUTE_RESOLVED, NULL) ||
	    !create_qp(round, client) || !create_qp(round, server))
		return false;

	param.qp_num = client->qp->qp_num;
	if (rdma_connect(client->id, &param) ||
	    !await(server, RDMA_CM_EVENT_CONNECT_REQUEST, client))
		return false;
	param.qp_num = server->qp->qp_num;
	return start_qp(server) && !rdma_accept(server->id, &param) &&
	       await(client, RDMA_CM_EVENT_CONNECT_RESPONSE, NULL) && start_qp(client) &&
	       !rdma_accept(client->id, NULL) && await(server, RDMA_CM_EVENT_ESTABLISHED, NULL);
}

static void work_done(struct ib_cq *cq, struct ib_wc *wc)
{
	struct round *round = cq->cq_context;

	atomic_add(wc->status != IB_WC_SUCCESS, &round->failures);
	expect(atomic_inc_return(&round->completions) <= 2);
	wake_up_all(&news);
}

static bool transfer(struct round *round)
{
	struct ib_sge from = { round->dma, sizeof(u64), round->pd->local_dma_lkey }, to = from;
	struct ib_recv_wr recv = { .wr_cqe = &round->cqe, .sg_list = &to, .num_sge = 1 };
	struct ib_send_wr send = {
		.wr_cqe = &round->cqe, .sg_list = &from, .num_sge = 1, .opcode = IB_WR_SEND,
	};

	to.addr += sizeof(u64);
	round->cqe.done = work_done;
	if (ib_post_recv(round->server.qp, &recv, NULL) ||
	    ib_post_send(round->client.qp, &send, NULL))
		return false;
	expect(wait_event_timeout(news, atomic_read(&round->completions) == 2 ||
				  atomic_read(&round->failures) || !READ_ONCE(adapter),
				  EVENT_TIMEOUT));
	if (atomic_read(&round->completions) < 2 || atomic_read(&round->failures))
		return false;
	ib_dma_sync_single_for_cpu(round->device, round->dma, 2 * sizeof(u64), DMA_BIDIRECTIONAL);
	return expect(round->words[1] == round->words[0]);
}

/* A later event would find no ID, and fail the test. */
static void close_end(struct end *end)
{
	if (end->id)
		rdma_destroy_id(end->id);
	end->id = NULL;
	if (end->qp)
		ib_destroy_qp(end->qp);
}

static void converse(struct round *round)
{
	INIT_KFIFO(round->listener.events);
	INIT_KFIFO(round->client.events);
	INIT_KFIFO(round->server.events);
	if (connect(round) && transfer(round)) {
		atomic_inc(&transfers);
		wake_up_all(&news);
		if (!rdma_disconnect(round->client.id) &&
		    await(&round->server, RDMA_CM_EVENT_DISCONNECTED, &round->client) &&
		    !rdma_disconnect(round->server.id))
			await(&round->client, RDMA_CM_EVENT_DISCONNECTED, NULL);
	}
	close_end(&round->listener);
	close_end(&round->client);
	close_end(&round->server);
}

static void run_round(struct ib_device *device)
{
	struct round *round __free(kfree) = kzalloc(sizeof(*round), GFP_KERNEL);
	/* Two mappings must not share a cache line. */
	u64 *words __free(kfree) = kzalloc(L1_CACHE_ALIGN(2 * sizeof(*words)), GFP_KERNEL);

	if (!round || !words)
		return;
	round->device = device;
	round->words = words;
	words[0] = get_random_u64() | 1;
	round->dma = ib_dma_map_single(device, words, 2 * sizeof(*words), DMA_BIDIRECTIONAL);
	if (ib_dma_mapping_error(device, round->dma))
		return;
	round->pd = ib_alloc_pd(device, 0);
	round->cq = ib_alloc_cq_any(device, round, 2, IB_POLL_WORKQUEUE);
	if (!IS_ERR(round->pd) && !IS_ERR(round->cq))
		converse(round);

	if (!IS_ERR(round->cq))
		ib_free_cq(round->cq);
	if (!IS_ERR(round->pd))
		ib_dealloc_pd(round->pd);
	ib_dma_unmap_single(device, round->dma, 2 * sizeof(*words), DMA_BIDIRECTIONAL);
}

static int run_rounds(void *unused)
{
	while (!kthread_should_stop()) {
		scoped_guard(rwsem_read, &adapter_rwsem) {
			struct ib_device *device = READ_ONCE(adapter);

			if (device) {
				query_path(device);
				run_round(device);
			}
		}
		msleep(20);
	}
	return 0;
}

static int take_adapter(struct ib_device *device)
{
	return cmpxchg(&adapter, NULL, device) ? -EOPNOTSUPP : 0;
}

static void release_adapter(struct ib_device *device, void *unused)
{
	WRITE_ONCE(adapter, NULL);
	wake_up_all(&news);
	down_write(&adapter_rwsem);
	up_write(&adapter_rwsem);
	atomic_inc(&removals);
}

static struct ib_client client = { KBUILD_MODNAME, take_adapter, release_adapter };

void selftest_connections(void)
{
	struct task_struct *threads[THREADS];
	unsigned int last;

	ib_sa_register_client(&sa_client);
	ib_register_client(&client);
	for (int i = 0; i < THREADS; i++)
		threads[i] = kthread_run(run_rounds, NULL, "ib_selftest/%d", i);

	while ((last = atomic_read(&transfers)) < goal)
		if (!expect(wait_event_idle_timeout(news, atomic_read(&transfers) > last,
						    EVENT_TIMEOUT)))
			break;
	pr_info("%d transfers, %d abandoned; %d queries, %d cancelled, %d timed out; %d removals\n",
		atomic_read(&transfers), atomic_read(&abandoned), atomic_read(&queries),
		atomic_read(&cancelled), atomic_read(&timed_out), atomic_read(&removals));

	ib_unregister_client(&client);
	for (int i = 0; i < THREADS; i++)
		if (expect(!IS_ERR(threads[i])))
			kthread_stop(threads[i]);
	ib_sa_unregister_client(&sa_client);
}
