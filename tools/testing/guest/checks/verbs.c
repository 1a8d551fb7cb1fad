// SPDX-License-Identifier: GPL-2.0
/* What the verbs do for a program that keeps to the rules. */
#include <pthread.h>
#include <stdatomic.h>

#include "checks.h"

#define GROUP_LID	0xc001
#define CROSSINGS	20

static struct rig rig;

static struct ibv_qp *loop(enum ibv_qp_type type, struct ibv_srq *srq)
{
	struct ibv_qp *qp = make_qp(&rig, type, rig.cq, rig.cq, srq);

	start_qp(&rig, qp, qp);
	return qp;
}

static void send_to_self(struct ibv_qp *qp)
{
	post_receive(&rig, qp);
	post_send(&rig, qp, (struct ibv_send_wr) { .opcode = IBV_WR_SEND });
}

static void do_atomic(struct ibv_qp *qp, enum ibv_wr_opcode opcode, uint64_t first, uint64_t swap)
{
	post_send(&rig, qp, (struct ibv_send_wr) {
		.opcode = opcode, .send_flags = IBV_SEND_SIGNALED,
		.wr.atomic = { (uintptr_t)&rig.words[1], first, swap, rig.mr->rkey },
	});
	next_completion(rig.cq);
}

static void try_atomics_and_draining(void)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_SQD, .en_sqd_async_notify = 1 };
	struct ibv_qp *qp = loop(IBV_QPT_RC, NULL);
	struct ibv_qp_init_attr init;

	rig.words[1] = 40;
	do_atomic(qp, IBV_WR_ATOMIC_FETCH_AND_ADD, 2, 0);
	MUST(rig.words[0] == 40 && rig.words[1] == 42);
	do_atomic(qp, IBV_WR_ATOMIC_CMP_AND_SWP, 42, 7);
	MUST(rig.words[0] == 42 && rig.words[1] == 7);

	MUST(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_EN_SQD_ASYNC_NOTIFY));
	MUST(next_event(&rig) == IBV_EVENT_SQ_DRAINED);
	MUST(!ibv_query_qp(qp, &attr, IBV_QP_STATE | IBV_QP_AV, &init));
	MUST(attr.qp_state == IBV_QPS_SQD && attr.ah_attr.dlid == rig.lid && attr.sq_psn == 2);
	MUST(!ibv_destroy_qp(qp));
}

/* The event stays unread, and destroying the CQ later must not wait for it. */
static void try_resizing_with_an_entry_waiting(void)
{
	struct ibv_qp *qp = loop(IBV_QPT_UC, NULL);

	MUST(!ibv_req_notify_cq(rig.cq, 0));
	send_to_self(qp);
	await_input(rig.channel->fd);
	MUST(!ibv_resize_cq(rig.cq, 100) && rig.cq->cqe == 127);
	MUST(next_completion(rig.cq).byte_len == sizeof(*rig.words));
	send_to_self(qp);
	next_completion(rig.cq);
	MUST(!ibv_destroy_qp(qp));
}

static void try_srq_limit(void)
{
	struct ibv_srq_init_attr init = { .attr = { .max_wr = 7, .max_sge = 1 } };
	struct ibv_srq *srq = ibv_create_srq(rig.pd, &init);
	struct ibv_srq_attr attr = { .srq_limit = 2 };
	struct ibv_qp *qp;

	MUST(srq);
	qp = loop(IBV_QPT_RC, srq);
	post_receive(&rig, qp);
	MUST(!ibv_modify_srq(srq, &attr, IBV_SRQ_LIMIT));
	MUST(!ibv_query_srq(srq, &attr) && attr.srq_limit == 2 && attr.max_wr == 7);
	send_to_self(qp);
	MUST(next_event(&rig) == IBV_EVENT_SRQ_LIMIT_REACHED);
	next_completion(rig.cq);
	MUST(ibv_destroy_srq(srq) == EBUSY);
	MUST(!ibv_destroy_qp(qp) && !ibv_destroy_srq(srq));
}

/* The model puts all of these into one chain. */
static union ibv_gid group(unsigned int number)
{
	return (union ibv_gid) { .raw = { 0xff, [14] = number, [15] = 100 - number } };
}

/* The handle must last until the adapter has sent the datagram. */
static struct ibv_ah *send_to_group(struct ibv_qp *qp, unsigned int number)
{
	struct ibv_ah *ah = ibv_create_ah(rig.pd, &(struct ibv_ah_attr) {
		.grh.dgid = group(number), .dlid = GROUP_LID, .is_global = 1, .port_num = 1,
	});

	MUST(ah);
	post_send(&rig, qp, (struct ibv_send_wr) {
		.opcode = IBV_WR_SEND_WITH_IMM, .imm_data = number, .wr.ud = { ah, 0xffffff, QKEY },
	});
	return ah;
}

static void try_multicast(void)
{
	union ibv_gid groups[] = { group(0), group(1), group(2), group(3) };
	struct ibv_qp *qp = loop(IBV_QPT_UD, NULL);
	struct ibv_ah *handles[ARRAY_SIZE(groups)];

	for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
		MUST(!ibv_attach_mcast(qp, &groups[i], GROUP_LID));
	MUST(!ibv_detach_mcast(qp, &groups[0], GROUP_LID));
	MUST(!ibv_detach_mcast(qp, &groups[2], GROUP_LID));
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++) {
		post_receive(&rig, qp);
		handles[i] = send_to_group(qp, i);
	}
	MUST(next_completion(rig.cq).imm_data == 1);
	MUST(next_completion(rig.cq).imm_data == 3);
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
		MUST(!ibv_destroy_ah(handles[i]));

	MUST(ibv_destroy_qp(qp) == EBUSY);
	MUST(!ibv_detach_mcast(qp, &groups[1], GROUP_LID));
	MUST(!ibv_detach_mcast(qp, &groups[3], GROUP_LID));
	MUST(!ibv_destroy_qp(qp));
}

CHECK(every_verb)
{
	open_rig(&rig);
	try_atomics_and_draining();
	try_resizing_with_an_entry_waiting();
	try_srq_limit();
	try_multicast();
	close_rig(&rig);
}

/* For a test that kills it */
CHECK(every_verb_for_ever)
{
	for (puts("ready");;)
		every_verb();
}

static struct ibv_cq *crossed[2];
static pthread_barrier_t together;
static atomic_bool is_over;

static void *poll_both(void *unused)
{
	struct ibv_wc wc;

	for (unsigned int turn = 0; !is_over; turn++) {
		MUST(ibv_poll_cq(crossed[turn % 2], 1, &wc) >= 0);
		sched_yield();
	}
	return unused;
}

static void *make_and_destroy(void *mine)
{
	struct ibv_cq *other = crossed[mine == crossed[0]];

	for (int round = 0; round < CROSSINGS; round++) {
		struct ibv_qp *qp = make_qp(&rig, IBV_QPT_RC, mine, other, NULL);

		start_qp(&rig, qp, qp);
		send_to_self(qp);
		pthread_barrier_wait(&together);
		MUST(!ibv_destroy_qp(qp));
	}
	return NULL;
}

CHECK(crossed_cqs)
{
	pthread_t poller, other;

	open_rig(&rig);
	crossed[0] = rig.cq;
	MUST(crossed[1] = ibv_create_cq(rig.context, 15, NULL, NULL, 0));
	pthread_barrier_init(&together, NULL, 2);
	MUST(!pthread_create(&poller, NULL, poll_both, NULL));
	MUST(!pthread_create(&other, NULL, make_and_destroy, crossed[1]));
	make_and_destroy(crossed[0]);
	pthread_join(other, NULL);
	is_over = true;
	pthread_join(poller, NULL);
	MUST(!ibv_destroy_cq(crossed[1]));
	close_rig(&rig);
}

/* Rings a doorbell until the test takes the adapter away, and then stays until its input ends. */
CHECK(removal)
{
	struct pollfd events = { .events = POLLIN };
	int agent = open_agent(CLIENT);
	struct ibv_async_event event;
	static struct mad mad;
	uint64_t completion;

	open_rig(&rig);
	loop(IBV_QPT_RC, NULL);
	address_request(&mad, 1, 10 * PATIENCE_MS);
	mad.to.lid = htobe16(rig.lid + 1);
	MUST(write_mad(agent, &mad, MAD_SIZE) > 0);
	puts("ready");

	for (events.fd = rig.context->async_fd; !poll(&events, 1, 1);)
		ibv_req_notify_cq(rig.cq, 0);
	while (next_event(&rig) != IBV_EVENT_DEVICE_FATAL)
		continue;
	REFUSED(ibv_get_async_event(rig.context, &event), EIO);
	REFUSED(read(rig.channel->fd, &completion, sizeof(completion)), EIO);
	MUST(!ibv_alloc_pd(rig.context) && errno == EIO);
	MUST(!ibv_req_notify_cq(rig.cq, 0));

	MUST(poll(&(struct pollfd) { .fd = agent }, 1, PATIENCE_MS) == 1);
	REFUSED(read(agent, &mad, sizeof(mad)), EIO);
	REFUSED(write_mad(agent, &mad, MAD_SIZE), EIO);
	REFUSED(ioctl(agent, IB_USER_MAD_REGISTER_AGENT, &(struct ib_user_mad_reg_req) {}), EPIPE);
	puts("evicted");
	while (getchar() != EOF)
		continue;
}
