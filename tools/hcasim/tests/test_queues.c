// SPDX-License-Identifier: GPL-2.0
/* CQs, SRQs, doorbells and QP states. */
#include "main.h"

enum { ARM_SOLICITED = 1, ARM_ANY };

#define SRQN 0x330040

static struct qp a, b;

static void connect(void)
{
	activate_both();
	connect_pair(&a, &b, (struct connection) { .rnr_retries = 7 });
}

static void deliver(bool solicited)
{
	post_receive(&b, HEAP, 1);
	post_send(&a, (struct send) { SEND, .solicited = solicited, .unsignaled = true });
}

TEST(one_arming_gives_one_event)
{
	connect();
	arm_cq(&b.cq, ARM_ANY, 1);
	CHECK(!next_event(&bob));
	deliver(false);
	deliver(false);
	CHECK(took_event(&bob, 0x00, b.cq.number));
	CHECK(!next_event(&bob));
}

TEST(arming_covers_entries_already_written_unless_it_repeats)
{
	connect();
	deliver(false);
	arm_cq(&b.cq, ARM_ANY, 1);
	CHECK(took_event(&bob, 0x00, b.cq.number));
	arm_cq(&b.cq, ARM_ANY, 1);
	CHECK(!next_event(&bob));
	arm_cq(&b.cq, ARM_ANY, 2);
	CHECK(took_event(&bob, 0x00, b.cq.number));
	CHECK(poll_cq(&b.cq));
	arm_cq(&b.cq, ARM_ANY, 3);
	CHECK(!next_event(&bob));
}

TEST(solicited_arming_ignores_other_entries)
{
	connect();
	deliver(false);
	arm_cq(&b.cq, ARM_SOLICITED, 1);
	deliver(false);
	CHECK(!next_event(&bob));
	deliver(true);
	CHECK(took_event(&bob, 0x00, b.cq.number));
}

TEST(cq_overflow_raises_events_and_stops_the_qp)
{
	connect();
	for (int i = 0; i < CQ_ENTRIES - 1; i++)
		deliver(false);
	CHECK(!next_event(&bob));
	deliver(false);
	CHECK(took_event(&bob, 0x04, b.cq.number));
	CHECK(took_event(&bob, 0x05, b.number));
	EQUAL(qp_state(&b), 6);
}

TEST(a_free_cq_entry_needs_the_owner_bit)
{
	connect();
	bob.memory[b.cq.ring + 31] = 0;
	deliver(false);
	CHECK(took_violation(&bob, "owner bit"));
}

TEST(resizing_moves_later_entries_to_the_new_ring)
{
	u32 ring = allocate(&bob, 4096);
	u8 *in;

	connect();
	deliver(false);
	deliver(false);
	memset(bob.memory + ring, 0x80, 4096);
	in = inbox(&bob);
	put64(in, 0x04, ring);
	put32(in, 0x0c, 1 << 24);
	put32(in, 0x1c, KEY);
	EQUAL(command_with(&bob, 0x2c, 1, b.cq.number, INBOX), 0x40);
	put32(in, 0x0c, 7 << 24);
	EQUAL(command_with(&bob, 0x2c, 1, b.cq.number, INBOX), 0);
	deliver(false);
	EQUAL(get32(bob.memory, ring + 2 * 32), b.number);
}

TEST(a_cq_in_use_cannot_be_destroyed)
{
	connect();
	EQUAL(command(&alice, 0x17, a.cq.number), 0x06);
	CHECK(took_violation(&alice, "still uses"));
	EQUAL(command_with(&alice, 0x21, 3, a.number, 0), 0);
	EQUAL(command(&alice, 0x17, a.cq.number), 0);
	EQUAL(counter(&alice, "live_cqs") + counter(&alice, "live_qps"), 0);
}

TEST(work_posted_in_the_error_state_is_flushed)
{
	connect();
	EQUAL(command(&alice, 0x1e, a.number), 0);
	post_send(&a, (struct send) { SEND, .unsignaled = true });
	EQUAL(poll_cq(&a.cq)[0x1c], 0xff);
	post_receive(&a, HEAP, 1);
	pass_time(2 * MS);
	EQUAL(poll_cq(&a.cq)[0x1c], 0xfe);
	EQUAL(next_syndrome(&a), NO_CQE);
}

TEST(reset_flushes_nothing_and_ends_doorbells)
{
	connect();
	post_receive(&a, HEAP, 1);
	post_send(&a, (struct send) { .opcode = SEND });
	EQUAL(command_with(&alice, 0x21, 3, a.number, 0), 0);
	pass_time(100 * MS);
	EQUAL(next_syndrome(&a), NO_CQE);
	EQUAL(qp_state(&a), 0);
	post_send(&a, (struct send) { .opcode = SEND });
	CHECK(took_violation(&alice, "in RESET"));
}

TEST(a_transition_from_the_wrong_state_fails)
{
	connect();
	EQUAL(command(&alice, 0x1b, a.number), 0x10);
	CHECK(took_violation(&alice, "RTR2RTS"));
	EQUAL(command(&alice, 0x1e, a.number), 0);
	EQUAL(command(&alice, 0x1c, a.number), 0x10);
	EQUAL(counter(&alice, "violations"), 1);
}

TEST(only_fields_in_the_mask_change)
{
	const u8 *context = alice.memory + OUTBOX + 8;
	u8 *in;

	connect();
	in = memset(inbox(&alice), 0xff, 0x200);
	put32(in, 0, BIT(5));
	EQUAL(command(&alice, 0x1c, a.number), 0);
	EQUAL(qp_state(&a), 3);
	EQUAL(get32(context, 0xa8), UINT32_MAX);
	EQUAL(get32(context, 0x14), b.number);
	EQUAL(get32(context, 0x64), PD);
}

TEST(draining_finishes_what_has_started_and_holds_the_rest)
{
	connect();
	post_send(&a, (struct send) { .opcode = SEND });
	EQUAL(command(&alice, 0x1f, BIT(31) | a.number), 0);
	post_send(&a, (struct send) { .opcode = WRITE });
	EQUAL(qp_state(&a), 7);
	post_receive(&b, HEAP, 1);
	pass_time(10 * MS);
	CHECK(took_event(&alice, 0x03, a.number));
	EQUAL(next_syndrome(&a), SUCCESS);
	EQUAL(next_syndrome(&a), NO_CQE);

	inbox(&alice);
	EQUAL(command(&alice, 0x20, a.number), 0);
	EQUAL(next_syndrome(&a), SUCCESS);
}

TEST(bad_send_doorbells_are_violations)
{
	const u64 one_write = (u64)(1 << 24 | WRITE) << 32;

	connect();
	queue_send(&a, (struct send) { .opcode = WRITE });
	hcasim_write(alice.hca, HCASIM_BAR_UAR, 0x1010, 8, one_write | (u64)a.number << 8 | 2);
	CHECK(took_violation(&alice, "before the doorbell record"));
	hcasim_write(alice.hca, HCASIM_BAR_UAR, 0x2010, 8, one_write | (u64)a.number << 8 | 2);
	CHECK(took_violation(&alice, "not on UAR 2"));

	ring(&a);
	alice.memory[a.sq + (RING_SLOTS - 1) * STRIDE + 7]++;
	settle();
	CHECK(took_violation(&alice, "does not describe"));

	for (int i = 0; i <= RING_SLOTS; i++)
		queue_send(&a, (struct send) { .opcode = WRITE });
	ring(&a);
	CHECK(took_violation(&alice, "overruns"));
}

/* Offers three WQEs, linked in the order 0, 5, 2; returns their buffer. */
static u32 connect_on_srq(void)
{
	static const size_t order[] = { 0, 5, 2, 7 };
	u32 buffer = allocate(&bob, 8 * 64), index = create_db_record(&bob, 5, SRQN);
	u8 *in;

	activate_both();
	for (size_t i = 0; i < 3; i++) {
		u8 *wqe = bob.memory + buffer + 64 * order[i];

		put32(wqe, 0, (buffer + 64 * order[i + 1]) | 1);
		put_pointer(wqe + 16, allocate(&bob, 4096), 4096, KEY);
		put_pointer(wqe + 32, 0, 0, 0x100);
	}
	in = inbox(&bob);
	put32(in, 0x00, 3 << 24);
	put32(in, 0x04, KEY);
	put32(in, 0x08, index);
	put32(in, 0x0c, 2 << 29 | UAR);
	put32(in, 0x14, buffer);
	put32(in, 0x18, PD);
	EQUAL(command(&bob, 0x35, SRQN), 0);
	put32(db_record(&bob, index), 0, 3);

	create_qp(&alice, &a, RC);
	in = describe_qp(&bob, &b, RC, 0);
	put32(in, 0x90, 0x18);
	put32(in, 0xac, BIT(24) | SRQN);
	EQUAL(command(&bob, 0x19, b.number), 0);
	start_qp(&a, &b, (struct connection) {});
	start_qp(&b, &a, (struct connection) {});
	return buffer;
}

TEST(an_srq_follows_its_links_and_reports_its_limit)
{
	u32 buffer = connect_on_srq();

	EQUAL(command_with(&bob, 0x40, 0, SRQN, 2), 0);
	post_send(&a, (struct send) { .opcode = SEND });
	CHECK(!next_event(&bob));
	EQUAL(command(&bob, 0x37, SRQN), 0);
	EQUAL(get32(bob.memory, OUTBOX + 0x1c), 2 << 16 | 2);

	for (int i = 0; i < 3; i++)
		post_send(&a, (struct send) { .opcode = SEND });
	CHECK(took_event(&bob, 0x14, SRQN));
	CHECK(!next_event(&bob));
	EQUAL(get32(poll_cq(&b.cq), 0x18), buffer);
	EQUAL(get32(poll_cq(&b.cq), 0x18), buffer + 5 * 64);
	EQUAL(get32(poll_cq(&b.cq), 0x18), buffer + 2 * 64);
	EQUAL(counter(&bob, "rnr_naks"), 1);
}

TEST(a_qp_in_error_returns_only_the_srq_wqe_it_holds)
{
	connect_on_srq();
	alice.drop = BIT(1);
	post_send(&a, (struct send) { SEND, HEAP, .length = 2000 });
	EQUAL(command(&bob, 0x1e, b.number), 0);
	EQUAL(command(&bob, 0x1e, b.number), 0);
	EQUAL(next_syndrome(&b), 0x05);
	EQUAL(next_syndrome(&b), NO_CQE);
	CHECK(took_event(&bob, 0x13, b.number));
	CHECK(!next_event(&bob));
	EQUAL(command(&bob, 0x36, SRQN), 0x06);
	CHECK(took_violation(&bob, "still uses"));
}

TEST(the_last_wqe_event_waits_for_held_completions)
{
	connect_on_srq();
	inject(&bob, "hold-completions");
	post_send(&a, (struct send) { .opcode = SEND });
	EQUAL(command(&bob, 0x1e, b.number), 0);
	CHECK(!next_event(&bob));
	inject(&bob, "release-completions");
	EQUAL(next_syndrome(&b), SUCCESS);
	CHECK(took_event(&bob, 0x13, b.number));
}

TEST(an_rdb_position_may_leave_out_the_tables_base)
{
	static const u32 cases[][2] = { { 0xa8020, 0 }, { 0x20, 0 }, { 0x58000, 0x03 } };

	init_card(&alice);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct qp qp;

		create_qp(&alice, &qp, RC);
		put32(inbox(&alice), 8 + 0x08, 3 << 29);
		put32(alice.memory + INBOX, 8 + 0x98, cases[i][0]);
		EQUAL(command(&alice, 0x1a, qp.number), cases[i][1]);	/* INIT2RTR */
	}
	CHECK(took_violation(&alice, "RDB entries"));
}
