// SPDX-License-Identifier: GPL-2.0
/* Each quirk, and that what Linux does still works under it. */
#include "main.h"

#define INTERNAL_ERR	0x01
#define FLUSHED		0x05
#define ERROR_WORD	0x82a54
#define UNMAP		BIT(31)

static void use(const char *name, const char *quirks)
{
	static struct hcasim_chip chip;
	char error[HCASIM_MAX_QUIRK_ERROR];

	chip = *hcasim_find_chip(name);
	CHECK(hcasim_parse_quirks(quirks, &chip, error));
	rig_use(&chip);
}

static void connect_with(const char *name, const char *quirks, struct qp *a, struct qp *b)
{
	use(name, quirks);
	activate_both();
	connect_pair(a, b, (struct connection) { .retries = 1, .rnr_retries = 7 });
}

TEST(a_wrong_quirk_lists_them_all)
{
	struct hcasim_chip chip = *hcasim_find_chip("sinai");
	char error[HCASIM_MAX_QUIRK_ERROR];

	CHECK(hcasim_parse_quirks("has-lam, slow-wake,", &chip, error));
	EQUAL(chip.quirks, BIT(QUIRK_HAS_LAM) | BIT(QUIRK_SLOW_WAKE));
	CHECK(!hcasim_parse_quirks("has-lam,slow", &chip, error));
	CHECK(strstr(error, "no quirk 'slow'") && strstr(error, "single-traps"));
	CHECK(!hcasim_parse_quirks("early-sends", &chip, error));
	CHECK(hcasim_parse_quirks("all", &chip, error));
	EQUAL(__builtin_popcount(chip.quirks), 22);
}

/* Starts QP1, and posts a NOP on it. */
static void post_on_qp1(struct qp *special)
{
	EQUAL(command_with(&alice, 0x23, 1, 0x402, 0), 0);		/* CONF_SPECIAL_QP */
	describe_qp(&alice, special, MLX, 0x402);
	EQUAL(command(&alice, 0x19, special->number), 0);
	start_qp(special, special, (struct connection) {});
	post_send(special, (struct send) {});
}

TEST(a_busy_rc_qp_starves_qp1_until_it_has_its_own_schedule_queue)
{
	struct qp a, b, special;

	connect_with("sinai", "starve-special-qps", &a, &b);
	post_send(&a, (struct send) { .opcode = SEND });
	post_on_qp1(&special);
	EQUAL(next_syndrome(&special), NO_CQE);

	put32(inbox(&alice), 0, BIT(16));
	put32(alice.memory + INBOX, 8 + 0x08, 1);
	EQUAL(command(&alice, 0x1c, a.number), 0);			/* RTS2RTS */
	EQUAL(next_syndrome(&special), SUCCESS);
}

TEST(a_live_entry_pins_its_whole_chunk)
{
	struct qp qp;

	use("sinai", "whole-icm-chunks");
	init_card(&alice);
	create_qp(&alice, &qp, RC);
	EQUAL(command_with(&alice, 0xff9, 0, 1, 0x7f000), 0x06);	/* UNMAP_ICM */
	CHECK(took_violation(&alice, "a live object uses"));
}

TEST(the_firmware_area_takes_256_pieces)
{
	use("sinai", "few-fa-pieces");
	inbox(&alice);
	EQUAL(command(&alice, 0xfff, 256), 0);
	EQUAL(command(&alice, 0xfff, 1), 0x08);
	CHECK(took_violation(&alice, "more than 256 pieces"));
}

TEST(an_event_must_leave_its_eq_before_it_gets_another)
{
	use("sinai", "map-events-once");
	init_card(&alice);
	create_eq(&alice, 2, 0x81);
	EQUAL(command_with(&alice, 0x12, 0, 2, 0x400), 0x09);
	CHECK(took_violation(&alice, "has its EQ already"));
	EQUAL(command_with(&alice, 0x12, 0, UNMAP | 2, 0x400), 0x09);
	CHECK(took_violation(&alice, "has its EQ already"));
	EQUAL(command_with(&alice, 0x12, 0, UNMAP | EQN, 0x400), 0);
	EQUAL(command_with(&alice, 0x12, 0, 2, 0x400), 0);
}

TEST(a_fourth_vector_is_refused)
{
	use("sinai", "three-vectors");
	init_card(&alice);
	create_eq(&alice, 2, 0x82);
	put32(alice.memory + INBOX, 0x14, 0x83);
	EQUAL(command(&alice, 0x13, 3), 0x03);
}

TEST(a_new_eq_interrupts_only_once_it_is_armed)
{
	use("sinai", "eqs-start-fired");
	init_card(&alice);
	post_command(&alice, BIT(22) | 0x31, 0, 0);			/* NOP */
	settle();
	EQUAL(alice.messages[0], 0);
	write_register(&alice, 0x6174c, BIT(EQN));
	settle();
	EQUAL(alice.messages[0], 1);
}

TEST(teardown_commands_act_and_fail)
{
	struct qp a, b;

	connect_with("sinai", "teardown-errors", &a, &b);
	EQUAL(command_with(&alice, 0x21, 2, a.number, 0), INTERNAL_ERR);	/* 2RST */
	EQUAL(qp_state(&a), 0);
	EQUAL(command_with(&bob, 0x21, 3, b.number, 0), 0);
	EQUAL(command(&alice, 0x0a, 1), INTERNAL_ERR);				/* CLOSE_IB */
	EQUAL(port_state(&alice), 1);
	EQUAL(command(&alice, 0x23, 0), INTERNAL_ERR);				/* CONF_SPECIAL_QP */
	EQUAL(command_with(&alice, 0x12, 0, UNMAP | EQN, 0x400), INTERNAL_ERR);
	EQUAL(command_with(&alice, 0xff9, 0, 1, 0xff000), INTERNAL_ERR);	/* UNMAP_ICM */
	EQUAL(counter(&alice, "mapped_pages"), counter(&bob, "mapped_pages") - 1);
}

TEST(a_zero_entry_after_the_last_fails_the_receive)
{
	struct qp a, b;

	connect_with("sinai", "no-zero-scatter", &a, &b);
	for (size_t at = 16; at < STRIDE; at += 16)
		put_pointer(bob.memory + b.rq + at, 0, 0, 0x100);
	for (int i = 0; i < 2; i++) {
		post_receive(&b, allocate(&bob, 8), 8);
		post_send(&a, (struct send) { SEND, patterned(&alice, 8), 8, .key = KEY });
		EQUAL(next_syndrome(&b), i ? 0x04 : SUCCESS);
	}
}

TEST(the_error_buffer_is_junk_at_first_and_then_needs_an_eq)
{
	use("sinai", "junk-error-buffer,errors-need-eq");
	CHECK(read_register(&alice, ERROR_WORD));
	activate_both();
	EQUAL(read_register(&alice, ERROR_WORD), 0);
	EQUAL(command_with(&bob, 0x12, 0, UNMAP | EQN, BIT(0x08)), 0);
	inject(&alice, "catastrophic");
	inject(&bob, "catastrophic");
	CHECK(read_register(&alice, ERROR_WORD));
	EQUAL(read_register(&bob, ERROR_WORD), 0);
}

static u32 status_of_block(u32 attribute, u32 block)
{
	put32(describe_smp(&alice, 1, attribute), 0x14, block);
	return get32(run_mad(&alice), 4) >> 16;
}

TEST(later_table_blocks_wait_for_init_ib)
{
	use("sinai", "late-table-blocks");
	init_card(&alice);
	EQUAL(status_of_block(0x14, 0), 0);
	CHECK(status_of_block(0x14, 1) && status_of_block(0x16, 1));
	open_port(&alice);
	EQUAL(status_of_block(0x14, 1) | status_of_block(0x16, 1), 0);
}

TEST(unused_maxima_are_zero)
{
	use("sinai", "zero-maxima");
	start_firmware(&alice);
	EQUAL(command(&alice, 0x03, 0), 0);
	EQUAL(get32(alice.memory + OUTBOX, 0x1c), 0x00000006);
	EQUAL(get32(alice.memory + OUTBOX, 0x20), 0x40400400);
	EQUAL(get32(alice.memory + OUTBOX, 0x28), 0x00070000);
	EQUAL(get32(alice.memory + OUTBOX, 0x60), 0);
}

TEST(inline_headers_fail_a_special_qps_send)
{
	struct qp special;

	use("sinai", "no-inline-headers");
	activate_both();
	post_on_qp1(&special);
	EQUAL(next_syndrome(&special), SUCCESS);
	post_send(&special, (struct send) { .opcode = SEND, HEAP, 28, .is_inline = true });
	EQUAL(next_syndrome(&special), 0x02);
	CHECK(took_violation(&alice, "are inline"));
}

static void expect_slow_reboot(void)
{
	pass_time(1400 * MS);
	CHECK(!hcasim_accepts_config(alice.hca, 0, false));
	pass_time(100 * MS);
	CHECK(hcasim_accepts_config(alice.hca, 0, false));
}

TEST(a_wake_and_a_reset_are_slow_reboots)
{
	hcasim_wake_from_d3(alice.hca);
	CHECK(hcasim_accepts_config(alice.hca, 0, false));
	use("sinai", "slow-wake,slow-reset");
	hcasim_wake_from_d3(alice.hca);
	expect_slow_reboot();
	write_register(&alice, 0xf0010, 1);
	expect_slow_reboot();
}

TEST(lam_stays_enabled_until_either_opcode_disables_it)
{
	static const u32 opcodes[] = { 0xff7, 0x002 };

	use("sinai", "has-lam");
	for (size_t i = 0; i < ARRAY_SIZE(opcodes); i++) {
		EQUAL(command(&alice, 0xff8, 0), 0);
		EQUAL(counter(&alice, "live_objects"), 1);
		EQUAL(command(&alice, opcodes[i], 0), 0);
		EQUAL(counter(&alice, "live_objects"), 0);
	}
}

TEST(an_ack_times_out_at_its_nominal_time)
{
	struct qp a, b;

	connect_with("sinai", "early-ack-timeout", &a, &b);
	inject(&alice, "drop-packets 1");
	post_send(&a, (struct send) { .opcode = WRITE });
	pass_time(5 * MS);
	EQUAL(next_syndrome(&a), SUCCESS);
}

TEST(a_receive_posted_in_error_is_flushed_late)
{
	struct qp a, b;

	connect_with("sinai", "late-flush", &a, &b);
	EQUAL(command(&alice, 0x1e, a.number), 0);			/* 2ERR */
	post_receive(&a, HEAP, 8);
	pass_time(499 * MS);
	EQUAL(next_syndrome(&a), NO_CQE);
	pass_time(MS);
	EQUAL(next_syndrome(&a), FLUSHED);
}

TEST(every_mgid_has_the_last_bucket_and_junk_above_it)
{
	use("sinai", "one-mgid-hash");
	init_card(&alice);
	inbox(&alice);
	EQUAL(command(&alice, 0x27, 0), 0);
	EQUAL(read_register(&alice, 0x80690), 0xffff0003);
}

TEST(one_error_cqe_counts_the_doorbells_of_its_queue)
{
	struct qp a, b;

	connect_with("tavor", "merged-error-cqes", &a, &b);
	for (int i = 0; i < 3; i++) {
		post_receive(&a, HEAP, 8);
		queue_send(&a, (struct send) { .opcode = SEND });
		post_send(&a, (struct send) { .opcode = SEND });
	}
	EQUAL(command(&alice, 0x1e, a.number), 0);			/* 2ERR */
	EQUAL(get32(poll_cq(&a.cq), 0x10), FLUSHED << 24 | 2);
	EQUAL(get32(poll_cq(&a.cq), 0x10), FLUSHED << 24 | 2);
	EQUAL(next_syndrome(&a), NO_CQE);
}

TEST(a_trap_comes_once)
{
	struct qp qp0;

	use("sinai", "single-traps");
	activate_both();
	EQUAL(command(&alice, 0x23, 0x400), 0);				/* CONF_SPECIAL_QP */
	describe_qp(&alice, &qp0, MLX, 0x400);
	EQUAL(command(&alice, 0x19, qp0.number), 0);
	start_qp(&qp0, &qp0, (struct connection) {});
	post_receive(&qp0, allocate(&alice, 296), 296);
	post_receive(&qp0, allocate(&alice, 296), 296);
	inbox(&alice);
	EQUAL(command(&alice, 0x0c, 1), 0);				/* SET_IB */
	pass_time(3000 * MS);
	EQUAL(next_syndrome(&qp0), SUCCESS);
	EQUAL(next_syndrome(&qp0), NO_CQE);
}
