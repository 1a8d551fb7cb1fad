// SPDX-License-Identifier: GPL-2.0
/* Reliable connections, and the regions that they reach. */
#include "main.h"

#define QP_ERROR 6

static struct qp a, b;

/* PSNs wrap during most tests. */
static const struct connection patient = {
	.psn = 0xfffffd, .retries = 7, .rnr_retries = 7, .log_reads = 1,
};

static void connect(struct connection connection)
{
	activate_both();
	connect_pair(&a, &b, connection);
}

TEST(send_is_split_and_joined_at_every_size)
{
	static const u32 sizes[] = { 0, 1, 1023, 1024, 1025, 2048, 70001 };

	connect(patient);
	for (u32 i = 0; i < ARRAY_SIZE(sizes); i++) {
		u32 from = patterned(&alice, sizes[i]), to = allocate(&bob, sizes[i] + 1);
		const u8 *cqe;

		post_receive(&b, to, sizes[i] + 1);
		post_send(&a, (struct send) { SEND_IMM, from, sizes[i], .immediate = 0xfeed });
		EQUAL(next_syndrome(&a), SUCCESS);
		cqe = poll_cq(&b.cq);
		EQUAL(get32(cqe, 0x10), 0xfeed);
		EQUAL(get32(cqe, 0x14), sizes[i]);
		EQUAL(get32(cqe, 0x18), b.rq + i * STRIDE);
		EQUAL(cqe[0x1c], sizes[i] > 1024 ? 0x03 : 0x05);
		CHECK(same_bytes(&alice, from, &bob, to, sizes[i]));
		EQUAL(bob.memory[to + sizes[i]], 0);
	}
}

TEST(a_list_under_one_doorbell_completes_only_where_signalled)
{
	u32 from = patterned(&alice, 8192), to = allocate(&bob, 8192);

	connect(patient);
	post_receive(&b, to + 8000, 100);
	queue_send(&a, (struct send) { WRITE, from, 8000, .remote = to, .unsignaled = true });
	queue_send(&a, (struct send) { .opcode = 0, .unsignaled = true });
	queue_send(&a, (struct send) { SEND, from + 8000, 100, .is_inline = true });
	ring(&a);
	EQUAL(counter(&alice, "packets_sent"), 0);

	settle();
	EQUAL(get32(poll_cq(&a.cq), 0x18), a.sq + 2 * STRIDE);
	EQUAL(next_syndrome(&a), NO_CQE);
	CHECK(same_bytes(&alice, from, &bob, to, 8100));
}

TEST(wqe_counters_wrap)
{
	connect(patient);
	for (u32 sent = 0; sent < 0x10100; sent += RING_SLOTS) {
		for (u32 i = 0; i < RING_SLOTS; i++) {
			post_receive(&b, HEAP, 1);
			queue_send(&a, (struct send) { SEND, .unsignaled = i < RING_SLOTS - 1 });
		}
		ring(&a);
		settle();
		EQUAL(next_syndrome(&a), SUCCESS);
		for (u32 i = 0; i < RING_SLOTS; i++)
			EQUAL(next_syndrome(&b), SUCCESS);
	}
}

TEST(reads_keep_to_their_limit)
{
	u32 from = patterned(&bob, 40000), to = allocate(&alice, 40000);

	connect(patient);
	for (u32 at = 0; at < 40000; at += 5000)
		queue_send(&a, (struct send) { READ, to + at, 5000, .remote = from + at });
	ring(&a);
	settle();
	for (int i = 0; i < 8; i++)
		EQUAL(get32(poll_cq(&a.cq), 0x14), 5000);
	CHECK(same_bytes(&alice, to, &bob, from, 40000));
}

TEST(too_many_reads_are_an_invalid_request)
{
	activate_both();
	create_qp(&alice, &a, RC);
	create_qp(&bob, &b, RC);
	start_qp(&a, &b, (struct connection) { .log_reads = 2 });
	start_qp(&b, &a, (struct connection) { .log_reads = 0 });
	queue_send(&a, (struct send) { READ, allocate(&alice, 8), 8, .remote = HEAP });
	post_send(&a, (struct send) { READ, allocate(&alice, 8), 8, .remote = HEAP });
	EQUAL(next_syndrome(&a), SUCCESS);
	EQUAL(next_syndrome(&a), 0x12);
	CHECK(took_event(&bob, 0x10, b.number));
}

TEST(fence_waits_for_a_read)
{
	u32 from = patterned(&bob, 3000), via = allocate(&alice, 3000), to = allocate(&bob, 3000);

	connect(patient);
	queue_send(&a, (struct send) { READ, via, 3000, .remote = from });
	post_send(&a, (struct send) { WRITE, via, 3000, .remote = to, .fence = true });
	CHECK(same_bytes(&bob, from, &bob, to, 3000));
}

TEST(full_cables_in_both_directions_do_not_deadlock)
{
	const u32 size = 200000;
	u32 ours = patterned(&alice, size), theirs = patterned(&bob, size);
	u32 to_alice = allocate(&alice, size), to_bob = allocate(&bob, size);

	connect(patient);
	queue_send(&a, (struct send) { READ, to_alice, size, .remote = theirs });
	queue_send(&b, (struct send) { READ, to_bob, size, .remote = ours });
	ring(&a);
	ring(&b);
	settle();
	EQUAL(next_syndrome(&a), SUCCESS);
	EQUAL(next_syndrome(&b), SUCCESS);
	CHECK(same_bytes(&alice, to_alice, &bob, theirs, size));
	CHECK(same_bytes(&bob, to_bob, &alice, ours, size));
}

static void transfer_through_losses(u64 requests, u64 responses)
{
	u32 ours = patterned(&alice, 6000), theirs = patterned(&bob, 5000);
	u32 to_alice = allocate(&alice, 5000), to_bob = allocate(&bob, 6000);

	alice.drop = requests;
	bob.drop = responses;
	post_receive(&b, to_bob + 3000, 3000);
	queue_send(&a, (struct send) { WRITE, ours, 3000, .remote = to_bob });
	queue_send(&a, (struct send) { READ, to_alice, 2500, .remote = theirs });
	queue_send(&a, (struct send) { READ, to_alice + 2500, 2500, .remote = theirs + 2500 });
	post_send(&a, (struct send) { SEND, ours + 3000, .length = 3000 });
	pass_time(500 * MS);

	for (int i = 0; i < 4; i++)
		EQUAL(next_syndrome(&a), SUCCESS);
	EQUAL(next_syndrome(&a), NO_CQE);
	EQUAL(next_syndrome(&b), SUCCESS);
	EQUAL(next_syndrome(&b), NO_CQE);
	CHECK(same_bytes(&alice, ours, &bob, to_bob, 6000));
	CHECK(same_bytes(&alice, to_alice, &bob, theirs, 5000));
}

TEST(any_two_lost_packets_are_recovered)
{
	const int window = 12;

	connect(patient);
	for (int first = 0; first < 2 * window; first++) {
		for (int second = first; second < 2 * window; second++) {
			u64 lost = BIT(first) | BIT(second);

			alice.heap = HEAP + (1 << 20);
			bob.heap = HEAP + (1 << 20);
			memset(alice.memory + alice.heap, 0, 1 << 16);
			memset(bob.memory + bob.heap, 0, 1 << 16);
			transfer_through_losses(lost % BIT(window), lost >> window);
		}
	}
	CHECK(counter(&alice, "retransmissions") > 200);
}

TEST(retries_run_out_and_the_rest_is_flushed)
{
	connect((struct connection) { .retries = 2 });
	alice.drop = UINT64_MAX;
	post_receive(&a, HEAP, 1);
	queue_send(&a, (struct send) { WRITE, .unsignaled = true });
	post_send(&a, (struct send) { WRITE, .unsignaled = true });
	pass_time(12 * MS);
	EQUAL(next_syndrome(&a), NO_CQE);

	pass_time(40 * MS);
	EQUAL(counter(&alice, "packets_sent"), 6);
	EQUAL(next_syndrome(&a), 0x15);
	EQUAL(next_syndrome(&a), 0x05);
	EQUAL(next_syndrome(&a), 0x05);
	EQUAL(qp_state(&a), QP_ERROR);
}

TEST(a_frozen_peer_does_not_stop_the_clock)
{
	connect((struct connection) { .retries = 1 });
	bob.frozen = true;
	post_send(&a, (struct send) { WRITE, HEAP, 100000, .remote = HEAP });
	pass_time(100 * MS);
	EQUAL(next_syndrome(&a), 0x15);
}

TEST(a_read_repeated_in_vain_does_not_count_against_the_limit)
{
	u32 from = patterned(&bob, 20000), to = allocate(&alice, 20000);

	connect((struct connection) { .retries = 7 });
	queue_send(&a, (struct send) { READ, to, 8, .remote = from });
	queue_send(&a, (struct send) { READ, to, 20000, .remote = from });
	ring(&a);

	/* The request is answered, but the time-out comes before the answer is seen. */
	hcasim_run(alice.hca);
	alice.frozen = true;
	pass_time(20 * MS);
	hcasim_run(alice.hca);
	alice.frozen = false;
	settle();

	EQUAL(counter(&alice, "retransmissions"), 1);
	EQUAL(next_syndrome(&a), SUCCESS);
	EQUAL(next_syndrome(&a), SUCCESS);
	CHECK(same_bytes(&alice, to, &bob, from, 20000));
}

TEST(rnr_waits_for_a_receive)
{
	u32 from = patterned(&alice, 3000), to = allocate(&bob, 3000);

	connect(patient);
	post_send(&a, (struct send) { WRITE_IMM, from, 3000, .remote = to });
	pass_time(128 * MS);
	EQUAL(counter(&bob, "rnr_naks"), 101);
	EQUAL(next_syndrome(&a), NO_CQE);

	post_receive(&b, HEAP, 1);
	pass_time(2 * MS);
	EQUAL(next_syndrome(&a), SUCCESS);
	EQUAL(get32(poll_cq(&b.cq), 0x14), 3000);
	CHECK(same_bytes(&alice, from, &bob, to, 3000));
}

TEST(rnr_retries_run_out)
{
	connect((struct connection) { .rnr_retries = 3 });
	post_send(&a, (struct send) { .opcode = SEND });
	pass_time(100 * MS);
	EQUAL(counter(&bob, "rnr_naks"), 4);
	EQUAL(next_syndrome(&a), 0x16);
}

TEST(a_send_that_is_too_long_fails_at_both_ends)
{
	connect(patient);
	post_receive(&b, allocate(&bob, 100), 100);
	post_send(&a, (struct send) { SEND, HEAP, .length = 101 });
	EQUAL(next_syndrome(&a), 0x12);
	EQUAL(next_syndrome(&b), 0x01);
	EQUAL(qp_state(&b), QP_ERROR);
}

TEST(a_local_error_completes_in_order)
{
	connect(patient);
	queue_send(&a, (struct send) { WRITE, HEAP, 5000, .remote = allocate(&bob, 5000) });
	queue_send(&a, (struct send) { WRITE, HEAP, 8, .key = KEY + 1, .unsignaled = true });
	post_send(&a, (struct send) { .opcode = WRITE });
	EQUAL(next_syndrome(&a), SUCCESS);
	EQUAL(next_syndrome(&a), 0x04);
	EQUAL(next_syndrome(&a), 0x05);
}

TEST(an_unknown_opcode_is_a_local_error)
{
	connect(patient);
	post_send(&a, (struct send) { .opcode = 0x1f });
	EQUAL(next_syndrome(&a), 0x02);
}

static u32 remote_syndrome(u32 opcode, u32 rkey, u32 address, u32 length)
{
	u32 syndrome;

	connect_pair(&a, &b, patient);
	post_send(&a, (struct send) { opcode, allocate(&alice, length), length, .rkey = rkey,
				      .remote = address });
	syndrome = next_syndrome(&a);
	EQUAL(took_event(&bob, 0x11, b.number), syndrome == 0x13);
	return syndrome;
}

TEST(remote_access_checks_key_range_right_and_pd)
{
	u32 start = allocate(&bob, 4096);

	activate_both();
	put32(describe_region(&bob, 17, start, 100), 0x00, 0x1f00);
	EQUAL(command(&bob, 0x0d, 17), 0);
	put32(describe_region(&bob, 18, start, 100), 0x0c, PD + 1);
	EQUAL(command(&bob, 0x0d, 18), 0);

	EQUAL(remote_syndrome(READ, 0x1100, start, 100), SUCCESS);
	EQUAL(remote_syndrome(READ, 0x1100, start + 1, 100), 0x13);
	EQUAL(remote_syndrome(READ, 0x1100, start - 1, 1), 0x13);
	EQUAL(remote_syndrome(READ, 0x1101, start, 1), 0x13);
	EQUAL(remote_syndrome(WRITE, 0x1100, start, 1), 0x13);
	EQUAL(remote_syndrome(READ, 0x1200, start, 1), 0x13);
	EQUAL(remote_syndrome(WRITE, 0xdead, 0, 0), SUCCESS);
	EQUAL(command_with(&bob, 0x0f, 1, 17, 0), 0);
	EQUAL(remote_syndrome(READ, 0x1100, start, 100), 0x13);
}

TEST(translation_follows_large_pages_in_host_memory)
{
	const u32 page = 16384, mtt = ICM_MTT + 0x200, high = 0x500000, low = 0x400000;
	u32 from = patterned(&alice, 200);
	u8 *entry;

	connect(patient);
	entry = describe_region(&bob, 17, 11 * page - 100, 2UL * page);
	put32(entry, 0x00, 0x3d00);
	put32(entry, 0x04, 2);
	put32(entry, 0x30, mtt);
	EQUAL(command(&bob, 0x0d, 17), 0);
	put64(bob.memory + ICM, mtt, high | 1);
	put64(bob.memory + ICM, mtt + 8, low | 1);

	post_send(&a, (struct send) { WRITE, from, 200, .rkey = 0x1100, .remote = 11 * page - 100 });
	EQUAL(next_syndrome(&a), SUCCESS);
	CHECK(same_bytes(&alice, from, &bob, high + page - 100, 100));
	CHECK(same_bytes(&alice, from + 100, &bob, low, 100));
	EQUAL(remote_syndrome(WRITE, 0x1100, 12 * page, 1), 0x13);
}

TEST(data_in_rtr_establishes_the_connection_once)
{
	u8 *context;

	activate_both();
	create_qp(&alice, &a, RC);
	create_qp(&bob, &b, RC);
	start_qp(&a, &b, (struct connection) {});
	context = inbox(&bob) + 8;
	put32(context, 0x08, 3 << 29 | 31 << 24);
	put32(context, 0x14, a.number);
	put32(context, 0x24, alice.lid);
	put32(context, 0x98, 0xa8000);
	EQUAL(command(&bob, 0x1a, b.number), 0);

	post_send(&a, (struct send) { .opcode = WRITE });
	post_send(&a, (struct send) { .opcode = WRITE });
	EQUAL(next_syndrome(&a), SUCCESS);
	CHECK(took_event(&bob, 0x02, b.number));
	CHECK(!next_event(&bob));
}

TEST(a_connection_within_one_port_loops_back)
{
	u32 from = patterned(&alice, 9000), to = allocate(&alice, 9000);

	activate_both();
	create_qp(&alice, &a, RC);
	create_qp(&alice, &b, RC);
	start_qp(&a, &b, patient);
	start_qp(&b, &a, patient);
	post_send(&a, (struct send) { READ, to, 9000, .remote = from });
	EQUAL(next_syndrome(&a), SUCCESS);
	CHECK(same_bytes(&alice, from, &alice, to, 9000));
	EQUAL(counter(&alice, "packets_sent"), 0);
}
