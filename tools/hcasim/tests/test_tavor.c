// SPDX-License-Identifier: GPL-2.0
/* What differs in Tavor mode. */
#include "main.h"

#define FLUSHED 0x05

static void use_tavor(void)
{
	rig_use(hcasim_find_chip("tavor"));
}

static void connect_tavors(struct qp *a, struct qp *b)
{
	use_tavor();
	activate_both();
	connect_pair(a, b, (struct connection) { .retries = 1 });
}

TEST(each_mode_refuses_the_commands_of_the_other)
{
	EQUAL(command(&alice, 0x01, 0), 0x02);			/* SYS_EN */
	CHECK(took_violation(&alice, "other mode"));
	use_tavor();
	EQUAL(command(&alice, 0xff6, 0), 0x02);			/* RUN_FW */
	CHECK(took_violation(&alice, "other mode"));
	EQUAL(command(&alice, 0x04, 0), 0x04);			/* QUERY_FW */
	CHECK(took_violation(&alice, "before SYS_EN"));
}

TEST(tavor_mode_reports_its_limits_and_its_memory)
{
	static const u32 words[][2] = {
		{ 0x10, 0x10100a18 }, { 0x1c, 0x00180006 }, { 0x20, 0x40400418 }, { 0x24, 0x18 },
		{ 0x34, 0x000f4382 }, { 0x3c, 0x00030006 }, { 0x50, 0x003c03f0 }, { 0x54, 0 },
		{ 0x64, 0x00180000 }, { 0x84, 0x00200020 }, { 0x90, 0 }, { 0xa4, 0 },
	};
	const u8 *out;

	use_tavor();
	out = alice.memory + OUTBOX;
	start_firmware(&alice);
	EQUAL(command(&alice, 0x03, 0), 0);			/* QUERY_DEV_LIM */
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		EQUAL(get32(out, words[i][0]), words[i][1]);
	EQUAL(command(&alice, 0x05, 0), 0);			/* QUERY_DDR */
	EQUAL(get64(out, 0), DDR);
	EQUAL(command(&alice, 0x04, 0), 0);			/* QUERY_FW */
	EQUAL(get64(out, 0x20), DDR + (122 << 20));
}

TEST(tables_and_the_bar_keep_off_the_firmwares_memory)
{
	use_tavor();
	start_firmware(&alice);
	put64(describe_hca(&alice), 0x100, DDR + (122 << 20));
	EQUAL(command(&alice, 0x07, 0), 0x03);			/* INIT_HCA */
	CHECK(took_violation(&alice, "outside the driver's part"));

	hcasim_write(alice.hca, HCASIM_BAR_DDR, 0x1000, 8, 0x0102030405060708);
	EQUAL(hcasim_read(alice.hca, HCASIM_BAR_DDR, 0x1002, 2), 0x0304);
	hcasim_write(alice.hca, HCASIM_BAR_DDR, 122 << 20, 4, 0);
	CHECK(took_violation(&alice, "the firmware's"));
}

TEST(one_doorbell_runs_a_chain_into_posted_receives)
{
	struct qp a, b;
	u32 from, to;

	connect_tavors(&a, &b);
	from = patterned(&alice, 300);
	to = allocate(&bob, 300);
	for (u32 lap = 0; lap < RING_SLOTS; lap++) {
		for (u32 i = 0; i < 3; i++) {
			post_receive(&b, to + 100 * i, 100);
			queue_send(&a, (struct send) {
				.opcode = SEND, .address = from + 100 * i, .length = 100
			});
		}
		ring(&a);
		settle();
		for (u32 i = 0; i < 3; i++) {
			EQUAL(next_syndrome(&a), SUCCESS);
			EQUAL(next_syndrome(&b), SUCCESS);
		}
	}
	EQUAL(next_syndrome(&a), NO_CQE);
	CHECK(same_bytes(&alice, from, &bob, to, 300));
}

TEST(a_flush_reports_each_send_doorbell_and_each_receive)
{
	struct qp a, b;

	connect_tavors(&a, &b);
	EQUAL(command(&alice, 0x1e, a.number), 0);		/* 2ERR */
	for (u32 chain = 0; chain < 2; chain++) {
		queue_send(&a, (struct send) { .opcode = SEND });
		queue_send(&a, (struct send) { .opcode = SEND });
		ring(&a);
	}
	settle();
	EQUAL(get32(poll_cq(&a.cq), 0x18), a.sq | 1);
	EQUAL(get32(poll_cq(&a.cq), 0x18), (a.sq + 2 * STRIDE) | 1);
	EQUAL(next_syndrome(&a), NO_CQE);

	post_receive(&a, HEAP, 16);
	post_receive(&a, HEAP, 16);
	settle();
	EQUAL(next_syndrome(&a), FLUSHED);
	EQUAL(next_syndrome(&a), FLUSHED);
	EQUAL(next_syndrome(&a), NO_CQE);
}

TEST(a_chain_that_loops_is_a_violation)
{
	struct qp a, b;
	u8 *wqe;

	connect_tavors(&a, &b);
	wqe = queue_send(&a, (struct send) { .opcode = SEND });
	put32(wqe, 0, a.sq | SEND);
	put32(wqe, 4, 1);
	ring(&a);
	CHECK(took_violation(&alice, "more send WQEs"));
}

TEST(a_fired_cq_must_be_disarmed_before_it_is_armed)
{
	struct qp a, b;

	connect_tavors(&a, &b);
	arm_cq(&a.cq, 2, 0);
	post_send(&a, (struct send) { .opcode = WRITE });
	CHECK(took_event(&alice, 0x00, a.cq.number));
	arm_cq(&a.cq, 2, 0);
	CHECK(!next_event(&alice));

	doorbell(&alice, 0x28, 3 << 24 | EQN, a.cq.number);
	arm_cq(&a.cq, 2, 0);
	CHECK(took_event(&alice, 0x00, a.cq.number));
}

TEST(the_cause_register_names_the_eq_until_it_is_cleared)
{
	use_tavor();
	activate_both();
	EQUAL(read_register(&alice, 0x80704), BIT(EQN));
	write_register(&alice, 0x8070c, BIT(EQN));
	EQUAL(read_register(&alice, 0x80704), 0);
	doorbell(&alice, 0x28, 4 << 24 | EQN, EQ_ENTRIES + 1);
	CHECK(took_violation(&alice, "doorbell command 4"));
}

TEST(a_datagrams_vector_is_fetched_with_its_key)
{
	struct qp a, b;
	struct send send;

	use_tavor();
	activate_both();
	create_qp(&alice, &a, UD);
	create_qp(&bob, &b, UD);
	start_qp(&a, &b, (struct connection) {});
	start_qp(&b, &a, (struct connection) {});
	send = (struct send) {
		.opcode = SEND, .dlid = bob.lid, .dest_qp = b.number, .qkey = QKEY
	};

	post_receive(&b, allocate(&bob, 64), 64);
	post_send(&a, send);
	EQUAL(next_syndrome(&a), SUCCESS);
	EQUAL(next_syndrome(&b), SUCCESS);

	put32(queue_send(&a, send), 0x14, KEY + 1);
	ring(&a);
	settle();
	EQUAL(next_syndrome(&a), 0x04);
}
