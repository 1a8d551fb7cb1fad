// SPDX-License-Identifier: GPL-2.0
/* The verbs, between two queue pairs of one port */

#include <linux/iopoll.h>
#include <linux/random.h>
#include <linux/slab.h>
#include <rdma/ib_cache.h>

#include "selftest.h"

#define DEPTH		512
#define QKEY		0x1234
#define GRH_SIZE	sizeof(struct ib_grh)
#define MESSAGE		"over the loopback"
#define BUFFER_SIZE	128

/* Two queue pairs on one CQ, and a log of their completions */
struct rig {
	struct ib_device *device;
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_srq *srq;
	struct ib_qp *qp[2];
	char *buffer;
	dma_addr_t dma;
	u32 max_inline;
	u32 send_slots;

	struct ib_cqe cqe;
	struct ib_wc log[4 * DEPTH];
	atomic_t logged;
	wait_queue_head_t progress;
};

static void log_completion(struct ib_cq *cq, struct ib_wc *wc)
{
	struct rig *rig = cq->cq_context;

	rig->log[atomic_read(&rig->logged) % ARRAY_SIZE(rig->log)] = *wc;
	atomic_inc_return(&rig->logged);
	wake_up(&rig->progress);
}

static bool await(struct rig *rig, int completions)
{
	return wait_event_timeout(rig->progress, atomic_read_acquire(&rig->logged) >= completions,
				  SELFTEST_TIMEOUT);
}

static int count_logged(struct rig *rig, struct ib_qp *qp, enum ib_wc_status status)
{
	int count = 0;

	for (int i = 0; i < atomic_read(&rig->logged); i++)
		count += rig->log[i].qp == qp && rig->log[i].status == status;
	return count;
}

static int move(struct ib_qp *qp, struct ib_qp_attr *attr, enum ib_qp_state state, int mask)
{
	attr->qp_state = state;
	return ib_modify_qp(qp, attr, IB_QP_STATE | mask);
}

static int start(struct ib_qp *qp, struct ib_qp *peer)
{
	bool rc = qp->qp_type == IB_QPT_RC;
	struct ib_qp_attr attr = {
		.port_num = SELFTEST_PORT,
		.qkey = QKEY,
		.qp_access_flags = IB_ACCESS_REMOTE_WRITE,
		.ah_attr = selftest_own_address(qp->device),
		.path_mtu = IB_MTU_1024,
		.dest_qp_num = peer->qp_num,
		.timeout = 18,
		.retry_cnt = 7,
		.rnr_retry = 7,
	};

	return move(qp, &attr, IB_QPS_INIT,
		    IB_QP_PORT | IB_QP_PKEY_INDEX | (rc ? IB_QP_ACCESS_FLAGS : IB_QP_QKEY)) ?:
	       move(qp, &attr, IB_QPS_RTR,
		    rc ? IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN |
			 IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER : 0) ?:
	       move(qp, &attr, IB_QPS_RTS,
		    IB_QP_SQ_PSN | (rc ? IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY |
					 IB_QP_MAX_QP_RD_ATOMIC : 0));
}

static bool build(struct rig *rig, enum ib_qp_type type, bool shared)
{
	struct ib_srq_init_attr srq = { .attr = { .max_wr = DEPTH - 1, .max_sge = 1 } };
	struct ib_qp_init_attr qp = {
		.qp_type = type,
		.sq_sig_type = IB_SIGNAL_REQ_WR,
		.cap = { DEPTH, DEPTH, rig->device->attrs.max_send_sge, 1, rig->max_inline },
	};

	rig->pd = ib_alloc_pd(rig->device, 0);
	rig->cq = ib_alloc_cq(rig->device, rig, 4 * DEPTH, 0, IB_POLL_UNBOUND_WORKQUEUE);
	if (IS_ERR(rig->pd) || IS_ERR(rig->cq))
		return false;
	rig->srq = shared ? ib_create_srq(rig->pd, &srq) : NULL;
	if (IS_ERR(rig->srq))
		return false;

	qp.send_cq = rig->cq;
	qp.recv_cq = rig->cq;
	qp.srq = rig->srq;
	rig->qp[0] = ib_create_qp(rig->pd, &qp);
	rig->send_slots = qp.cap.max_send_wr;
	rig->qp[1] = ib_create_qp(rig->pd, &qp);
	return !IS_ERR(rig->qp[0]) && !IS_ERR(rig->qp[1]) && !start(rig->qp[0], rig->qp[1]) &&
	       !start(rig->qp[1], rig->qp[0]);
}

static void with_rig(struct ib_device *device, enum ib_qp_type type, bool shared,
		     void (*test)(struct rig *rig))
{
	struct rig *rig __free(kvfree) = kvzalloc(sizeof(*rig), GFP_KERNEL);

	if (!expect(rig))
		return;
	rig->device = device;
	/* The adapter that has fast registration has inline sends too. */
	rig->max_inline = device->attrs.max_fast_reg_page_list_len ? BUFFER_SIZE : 0;
	rig->cqe.done = log_completion;
	init_waitqueue_head(&rig->progress);
	rig->buffer = dma_alloc_coherent(device->dma_device, 2 * BUFFER_SIZE, &rig->dma,
					 GFP_KERNEL);
	if (!expect(rig->buffer))
		return;

	strscpy(rig->buffer, MESSAGE, BUFFER_SIZE);
	if (expect(build(rig, type, shared)))
		test(rig);

	for (int i = 0; i < ARRAY_SIZE(rig->qp); i++)
		if (!IS_ERR_OR_NULL(rig->qp[i]))
			expect(!ib_destroy_qp(rig->qp[i]));
	if (!IS_ERR_OR_NULL(rig->srq))
		expect(!ib_destroy_srq_user(rig->srq, NULL));
	if (!IS_ERR(rig->cq))
		ib_free_cq(rig->cq);
	if (!IS_ERR(rig->pd))
		expect(!ib_dealloc_pd_user(rig->pd, NULL));
	dma_free_coherent(device->dma_device, 2 * BUFFER_SIZE, rig->buffer, rig->dma);
}

/* Messages go from the buffer's first half to its second. Returns how many were posted. */
static int post_receives(struct rig *rig, int count)
{
	struct ib_sge sge = { rig->dma + BUFFER_SIZE, BUFFER_SIZE, rig->pd->local_dma_lkey };
	struct ib_recv_wr wr = { .wr_cqe = &rig->cqe, .sg_list = &sge, .num_sge = 1 };
	int posted = 0;

	while (posted < count && !(rig->srq ? ib_post_srq_recv(rig->srq, &wr, NULL) :
					      ib_post_recv(rig->qp[1], &wr, NULL)))
		posted++;
	return posted;
}

/* Posts copies of a request as one list, of which the last is signalled. */
static int post_sends(struct rig *rig, struct ib_ud_wr model, int count)
{
	struct ib_ud_wr *wrs __free(kvfree) = kvcalloc(count, sizeof(*wrs), GFP_KERNEL);
	struct ib_sge whole = { rig->dma, sizeof(MESSAGE), rig->pd->local_dma_lkey };

	if (!wrs)
		return -ENOMEM;
	if (!model.wr.sg_list) {
		model.wr.sg_list = &whole;
		model.wr.num_sge = 1;
	}
	model.wr.wr_cqe = &rig->cqe;
	for (int i = 0; i < count; i++) {
		wrs[i] = model;
		wrs[i].wr.next = i + 1 < count ? &wrs[i + 1].wr : NULL;
	}
	wrs[count - 1].wr.send_flags |= IB_SEND_SIGNALED;
	return ib_post_send(rig->qp[0], &wrs->wr, NULL);
}

static const struct ib_ud_wr plain_send = { .wr.opcode = IB_WR_SEND };

/* Sends one message, and returns the completion of its receive. */
static struct ib_wc exchange(struct rig *rig, struct ib_ud_wr wr)
{
	memset(rig->buffer + BUFFER_SIZE, 0, BUFFER_SIZE);
	atomic_set(&rig->logged, 0);
	expect(post_receives(rig, 1) && !post_sends(rig, wr, 1) && await(rig, 2));
	expect(count_logged(rig, rig->qp[0], IB_WC_SUCCESS) == 1);
	expect(count_logged(rig, rig->qp[1], IB_WC_SUCCESS) == 1);
	return rig->log[rig->log[1].qp == rig->qp[1]];
}

static void datagram_to(struct rig *rig, struct rdma_ah_attr *address)
{
	struct ib_ud_wr wr = {
		.wr = { .opcode = IB_WR_SEND_WITH_IMM, .ex.imm_data = cpu_to_be32(0x01020304) },
		.ah = rdma_create_ah(rig->pd, address, RDMA_CREATE_AH_SLEEPABLE),
		.remote_qpn = rig->qp[1]->qp_num,
		.remote_qkey = QKEY,
	};
	struct rdma_ah_attr back;
	struct ib_wc wc;

	if (!expect(!IS_ERR(wr.ah)))
		return;
	wc = exchange(rig, wr);
	expect(wc.opcode == IB_WC_RECV && wc.byte_len == GRH_SIZE + sizeof(MESSAGE));
	expect(wc.wc_flags & IB_WC_WITH_IMM && wc.ex.imm_data == wr.wr.ex.imm_data);
	expect(wc.src_qp == rig->qp[0]->qp_num);
	expect(!strcmp(rig->buffer + BUFFER_SIZE + GRH_SIZE, MESSAGE));

	expect(!ib_init_ah_attr_from_wc(rig->device, SELFTEST_PORT, &wc,
					(void *)rig->buffer + BUFFER_SIZE, &back));
	expect(back.ib.dlid == address->ib.dlid && back.sl == address->sl);
	expect(back.ah_flags == address->ah_flags);
	expect(back.grh.flow_label == address->grh.flow_label);
	expect(!memcmp(&back.grh.dgid, &address->grh.dgid, sizeof(back.grh.dgid)));
	rdma_destroy_ah(wr.ah, RDMA_DESTROY_AH_SLEEPABLE);
}

static void datagrams(struct rig *rig)
{
	struct rdma_ah_attr address = selftest_own_address(rig->device);

	address.sl = 3;
	datagram_to(rig, &address);

	address.ah_flags = IB_AH_GRH;
	address.grh.flow_label = 0x12345;
	expect(!rdma_query_gid(rig->device, SELFTEST_PORT, 0, &address.grh.dgid));
	datagram_to(rig, &address);
}

static void longest_gather_list(struct rig *rig)
{
	int count = rig->device->attrs.max_send_sge;
	struct ib_sge *bytes __free(kfree) = kcalloc(count + 1, sizeof(*bytes), GFP_KERNEL);
	struct ib_ud_wr wr = { .wr = { .opcode = IB_WR_SEND, .sg_list = bytes, .num_sge = count } };

	if (!expect(bytes))
		return;
	for (int i = 0; i < count; i++)
		bytes[i] = (struct ib_sge){ rig->dma + i, 1, rig->pd->local_dma_lkey };
	expect(exchange(rig, wr).byte_len == count);
	expect(!strcmp(rig->buffer + BUFFER_SIZE, MESSAGE));

	bytes[count - 1].length = 0;
	expect(exchange(rig, wr).byte_len == count - 1);
	wr.wr.num_sge++;
	expect(post_sends(rig, wr, 1) == -EINVAL);
}

/* Lists longer than one doorbell can announce, for several laps of the rings */
static void long_lists(struct rig *rig)
{
	for (int lap = 0; lap < 4; lap++) {
		atomic_set(&rig->logged, 0);
		expect(post_receives(rig, 300) == 300 && !post_sends(rig, plain_send, 300));
		expect(await(rig, 301));
		expect(count_logged(rig, rig->qp[0], IB_WC_SUCCESS) == 1);
		expect(count_logged(rig, rig->qp[1], IB_WC_SUCCESS) == 300);
	}
	longest_gather_list(rig);
}

static void illegal_moves(struct rig *rig)
{
	struct ib_qp_attr attr = { .port_num = SELFTEST_PORT };
	int init = IB_QP_PORT | IB_QP_PKEY_INDEX | IB_QP_ACCESS_FLAGS;
	struct ib_qp *qp = rig->qp[0];

	expect(move(qp, &attr, IB_QPS_INIT, init) == -EINVAL);
	expect(!move(qp, &attr, IB_QPS_RESET, 0));
	expect(move(qp, &attr, IB_QPS_RTS, 0) == -EINVAL);
	expect(move(qp, &attr, IB_QPS_ERR, 0) == -EINVAL);
	expect(move(qp, &attr, IB_QPS_INIT, init & ~IB_QP_PORT) == -EINVAL);
	expect(move(qp, &attr, IB_QPS_INIT, init | IB_QP_QKEY) == -EINVAL);
	attr.port_num = rig->device->phys_port_cnt + 1;
	expect(move(qp, &attr, IB_QPS_INIT, init) == -EINVAL);

	/* None of that has done any harm. */
	expect(!start(qp, rig->qp[1]));
	expect(exchange(rig, plain_send).byte_len == sizeof(MESSAGE));
}

static void destroy_in_use(struct rig *rig)
{
	expect(ib_dealloc_pd_user(rig->pd, NULL) == -EBUSY);
	expect(ib_destroy_srq_user(rig->srq, NULL) == -EBUSY);
	ib_free_cq(rig->cq);
	expect(exchange(rig, plain_send).byte_len == sizeof(MESSAGE));
}

static void drain_receiver(struct rig *rig)
{
	expect(post_receives(rig, 10) == 10);
	ib_drain_qp(rig->qp[1]);
	/* What a QP has not taken from a shared queue stays there. */
	expect(count_logged(rig, rig->qp[1], IB_WC_WR_FLUSH_ERR) == (rig->srq ? 0 : 10));
}

/* With no receive posted, the sends stay in their queue. */
static void drain_sender(struct rig *rig)
{
	expect(!post_sends(rig, plain_send, 10));
	ib_drain_qp(rig->qp[0]);
	expect(count_logged(rig, rig->qp[0], IB_WC_WR_FLUSH_ERR) == 10);
}

/* Drivers have a fast path for unsignaled sends, which must notice a full queue too. */
static void overfill(struct rig *rig)
{
	struct ib_sge sge = { rig->dma, sizeof(MESSAGE), rig->pd->local_dma_lkey };
	struct ib_send_wr wr = {
		.wr_cqe = &rig->cqe, .sg_list = &sge, .num_sge = 1, .opcode = IB_WR_SEND,
	};
	const struct ib_send_wr *refused = NULL;
	struct ib_qp_attr attr = {};

	expect(!post_sends(rig, plain_send, rig->send_slots - 1));
	expect(!ib_post_send(rig->qp[0], &wr, NULL));
	expect(ib_post_send(rig->qp[0], &wr, &refused) == -ENOMEM && refused == &wr);
	expect(post_sends(rig, plain_send, 1) == -ENOMEM);

	expect(!move(rig->qp[0], &attr, IB_QPS_ERR, 0) && await(rig, rig->send_slots));
	expect(count_logged(rig, rig->qp[0], IB_WC_WR_FLUSH_ERR) == rig->send_slots);
}

/* A QP goes while its completions lie between another's; none of its buffers is lost. */
static void purge(struct rig *rig)
{
	struct ib_sge none = {};
	struct ib_ud_wr empty_send = { .wr = { .opcode = IB_WR_SEND, .sg_list = &none } };
	char arrived;

	disable_work_sync(&rig->cq->work);
	expect(post_receives(rig, DEPTH) == DEPTH - 1);
	for (int i = 0; i < 20; i++)
		expect(!post_sends(rig, empty_send, 1));
	expect(!post_sends(rig, plain_send, 1));
	expect(!read_poll_timeout(READ_ONCE, arrived, arrived, USEC_PER_MSEC,
				  jiffies_to_usecs(SELFTEST_TIMEOUT), false,
				  rig->buffer[BUFFER_SIZE]));

	expect(!ib_destroy_qp(rig->qp[1]));
	rig->qp[1] = NULL;
	enable_and_queue_work(rig->cq->wq, &rig->cq->work);
	ib_drain_qp(rig->qp[0]);

	expect(atomic_read(&rig->logged) == 21);
	expect(count_logged(rig, rig->qp[0], IB_WC_SUCCESS) +
	       count_logged(rig, rig->qp[0], IB_WC_WR_FLUSH_ERR) == 21);
	expect(post_receives(rig, DEPTH) == 21);
}

/* Every length, in two pieces, so that every way of meeting a 64-byte boundary occurs */
static void inline_sends(struct rig *rig)
{
	struct ib_sge pieces[2];
	struct ib_ud_wr wr = {
		.wr = { .opcode = IB_WR_SEND, .send_flags = IB_SEND_INLINE, .sg_list = pieces,
			.num_sge = ARRAY_SIZE(pieces) },
	};

	for (u32 length = 0; length <= BUFFER_SIZE + 1; length++) {
		u32 first = length / 3;

		get_random_bytes(rig->buffer, BUFFER_SIZE);
		pieces[0] = (struct ib_sge){ (unsigned long)rig->buffer, first };
		pieces[1] = (struct ib_sge){ (unsigned long)rig->buffer + first, length - first };
		if (length > BUFFER_SIZE) {
			expect(post_sends(rig, wr, 1) == -EINVAL);
		} else {
			expect(exchange(rig, wr).byte_len == length);
			expect(!memcmp(rig->buffer, rig->buffer + BUFFER_SIZE, length));
		}
	}
}

/* Returns the request's completion. */
static struct ib_wc execute(struct rig *rig, struct ib_qp *qp, struct ib_send_wr *wr)
{
	wr->wr_cqe = &rig->cqe;
	wr->send_flags = IB_SEND_SIGNALED;
	atomic_set(&rig->logged, 0);
	if (!expect(!ib_post_send(qp, wr, NULL) && await(rig, 1)))
		return (struct ib_wc){ .status = IB_WC_GENERAL_ERR };
	return rig->log[0];
}

/* Opens the buffer's second half to the peer, under a new key. */
static void register_half(struct rig *rig, struct ib_mr *mr)
{
	struct ib_reg_wr wr = {
		.wr.opcode = IB_WR_REG_MR,
		.mr = mr,
		.access = IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_WRITE,
	};
	unsigned int offset = BUFFER_SIZE;
	struct scatterlist whole;
	struct ib_wc wc;

	sg_init_table(&whole, 1);
	sg_dma_address(&whole) = rig->dma;
	sg_dma_len(&whole) = 2 * BUFFER_SIZE;
	expect(ib_map_mr_sg(mr, &whole, 1, &offset, PAGE_SIZE) == 1);
	expect(mr->iova == rig->dma + BUFFER_SIZE && mr->length == BUFFER_SIZE);
	ib_update_fast_reg_key(mr, ib_inc_rkey(mr->rkey));
	wr.key = mr->rkey;
	wc = execute(rig, rig->qp[1], &wr.wr);
	expect(wc.status == IB_WC_SUCCESS && wc.opcode == IB_WC_REG_MR);
}

static enum ib_wc_status write_to(struct rig *rig, struct ib_mr *mr)
{
	struct ib_sge message = { rig->dma, sizeof(MESSAGE), rig->pd->local_dma_lkey };
	struct ib_rdma_wr wr = {
		.wr = { .opcode = IB_WR_RDMA_WRITE, .sg_list = &message, .num_sge = 1 },
		.remote_addr = mr->iova,
		.rkey = mr->rkey,
	};
	enum ib_wc_status status;

	memset(rig->buffer + BUFFER_SIZE, 0, BUFFER_SIZE);
	status = execute(rig, rig->qp[0], &wr.wr).status;
	expect(!strcmp(rig->buffer + BUFFER_SIZE, status == IB_WC_SUCCESS ? MESSAGE : ""));
	return status;
}

/* An MR can be registered again only once it is invalid, so each step proves the last. */
static void fast_registration(struct rig *rig)
{
	struct ib_ud_wr remote = { .wr.opcode = IB_WR_SEND_WITH_INV };
	struct ib_send_wr local = { .opcode = IB_WR_LOCAL_INV };
	struct ib_mr *mr = ib_alloc_mr(rig->pd, IB_MR_TYPE_MEM_REG, 1);
	struct ib_wc wc;

	if (!expect(!IS_ERR(mr)))
		return;
	register_half(rig, mr);
	expect(write_to(rig, mr) == IB_WC_SUCCESS);
	remote.wr.ex.invalidate_rkey = mr->rkey;
	wc = exchange(rig, remote);
	expect(wc.wc_flags == IB_WC_WITH_INVALIDATE && wc.ex.invalidate_rkey == mr->rkey);

	register_half(rig, mr);
	expect(write_to(rig, mr) == IB_WC_SUCCESS);
	local.ex.invalidate_rkey = mr->rkey;
	wc = execute(rig, rig->qp[1], &local);
	expect(wc.status == IB_WC_SUCCESS && wc.opcode == IB_WC_LOCAL_INV);
	expect(write_to(rig, mr) == IB_WC_REM_ACCESS_ERR);
	expect(!ib_dereg_mr(mr));
}

static void no_fast_registration(struct rig *rig)
{
	struct ib_ud_wr wr = { .wr.opcode = IB_WR_LOCAL_INV };

	expect(PTR_ERR(ib_alloc_mr(rig->pd, IB_MR_TYPE_MEM_REG, 1)) == -EOPNOTSUPP);
	expect(post_sends(rig, wr, 1) == -EINVAL);
}

static void test_inline(struct ib_device *device)
{
	with_rig(device, IB_QPT_RC, false, inline_sends);
}

static void test_fast_registration(struct ib_device *device)
{
	bool has_it = device->attrs.max_fast_reg_page_list_len;

	with_rig(device, IB_QPT_RC, false, has_it ? fast_registration : no_fast_registration);
}

static void test_datagrams(struct ib_device *device)
{
	with_rig(device, IB_QPT_UD, false, datagrams);
}

static void test_long_lists(struct ib_device *device)
{
	with_rig(device, IB_QPT_RC, false, long_lists);
	with_rig(device, IB_QPT_RC, true, long_lists);
	with_rig(device, IB_QPT_RC, false, overfill);
}

static void test_qp_states(struct ib_device *device)
{
	with_rig(device, IB_QPT_RC, false, illegal_moves);
}

static void test_references(struct ib_device *device)
{
	with_rig(device, IB_QPT_RC, true, destroy_in_use);
}

static void test_drain(struct ib_device *device)
{
	with_rig(device, IB_QPT_RC, false, drain_sender);
	with_rig(device, IB_QPT_RC, false, drain_receiver);
	with_rig(device, IB_QPT_RC, true, drain_receiver);
	with_rig(device, IB_QPT_UD, false, drain_receiver);
}

static void test_purge(struct ib_device *device)
{
	with_rig(device, IB_QPT_RC, true, purge);
}

const struct selftest selftest_verbs[] = {
	{ "datagrams", test_datagrams },
	{ "long_lists", test_long_lists },
	{ "qp_states", test_qp_states },
	{ "references", test_references },
	{ "drain", test_drain },
	{ "purge", test_purge },
	{ "inline", test_inline },
	{ "fast_registration", test_fast_registration },
	{ }
};
