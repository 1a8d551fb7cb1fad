// SPDX-License-Identifier: GPL-2.0
/* Reset, commands, ICM, interrupts and faults. */
#include "main.h"

#define EVENT_NOP	(BIT(22) | 0x31)
#define EQ_ARM		0x6174c

TEST(limits_are_those_of_a_sinai)
{
	static const u32 words[][2] = {
		{ 0x10, 0x0e0e0a18 }, { 0x14, 0x600a0000 }, { 0x18, 0x00110718 },
		{ 0x1c, 0x11180006 }, { 0x20, 0x4040041e }, { 0x28, 0x00070007 },
		{ 0x34, 0x000f4341 }, { 0x3c, 0x000f0006 }, { 0x44, 0x00370347 },
		{ 0x48, 0x1003000c }, { 0x50, 0x001c01f0 }, { 0x64, 0x40170000 },
		{ 0x84, 0x00200040 }, { 0x90, 0x00080040 }, { 0xa4, 0xc0000000 },
	};

	start_firmware(&alice);
	alice.memory[OUTBOX + 0x100] = 0x5a;
	EQUAL(command(&alice, 0x03, 0), 0);
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		EQUAL(get32(alice.memory + OUTBOX, words[i][0]), words[i][1]);
	EQUAL(alice.memory[OUTBOX + 0x100], 0x5a);
}

TEST(command_runs_after_the_write_returns)
{
	post_command(&alice, 0x04, 0, 0);
	CHECK(read_register(&alice, 0x80698) & BIT(23));
	EQUAL(get32(alice.memory, OUTBOX), 0);
	write_register(&alice, 0x80680, 0);
	CHECK(took_violation(&alice, "while go is set"));

	settle();
	EQUAL(get32(alice.memory, OUTBOX), 0x05040001);
	EQUAL(get64(alice.memory, OUTBOX + 0x20), 0xfe0f00d8);
}

TEST(commands_out_of_order_are_refused)
{
	EQUAL(command(&alice, 0x03, 0), 0x04);
	CHECK(took_violation(&alice, "QUERY_DEV_LIM"));
	EQUAL(command(&alice, 0xff6, 0), 0x04);
	CHECK(took_violation(&alice, "0 of 1284 pages"));
	EQUAL(command(&alice, 0x777, 0), 0x02);
	CHECK(took_violation(&alice, "opcode 0x777"));
	EQUAL(command(&alice, 0xff8, 0), 0x22);
	EQUAL(counter(&alice, "violations"), 3);
}

TEST(init_hca_checks_the_layout)
{
	start_firmware(&alice);
	put64(describe_hca(&alice), 0x50, 0xa1000 | 8);
	EQUAL(command(&alice, 0x07, 0), 0x03);
	CHECK(took_violation(&alice, "misaligned"));
	put64(describe_hca(&alice), 0xf0, 0xa0000);
	EQUAL(command(&alice, 0x07, 0), 0x03);
	CHECK(took_violation(&alice, "overlap"));
	put64(describe_hca(&alice), 0xf0, 0x100000);
	EQUAL(command(&alice, 0x07, 0), 0x03);
	CHECK(took_violation(&alice, "not mapped"));
}

TEST(icm_must_be_mapped_while_an_object_lives)
{
	const u32 records = ICM_UARC + UAR * 4096;
	struct qp qp;

	init_card(&alice);
	describe_qp(&alice, &qp, RC, 0);
	EQUAL(command_with(&alice, 0xff9, 0, 1, records), 0x06);
	CHECK(took_violation(&alice, "a live object uses"));

	EQUAL(command_with(&alice, 0xff9, 0, 1, 0x41000), 0);
	EQUAL(command(&alice, 0x19, qp.number), 0x05);
	CHECK(took_violation(&alice, "not mapped for the context"));

	EQUAL(command(&alice, 0x17, qp.cq.number), 0);
	EQUAL(command_with(&alice, 0xff9, 0, 1, records), 0);
}

TEST(mappings_must_be_aligned_and_new)
{
	start_firmware(&alice);
	put64(inbox(&alice), 8, 0x3000 | 1);
	EQUAL(command(&alice, 0xffa, 1), 0x03);
	CHECK(took_violation(&alice, "not aligned"));
	put64(inbox(&alice), 8, 0x3000);
	EQUAL(command(&alice, 0xffa, 1), 0x03);
	CHECK(took_violation(&alice, "mapped already"));
	put64(inbox(&alice), 8, ICM);
	EQUAL(command(&alice, 0xffa, 1), 0);
}

static u8 map_icm_page(u64 address)
{
	put64(inbox(&alice), 0, address);
	return command(&alice, 0xffa, 1);
}

TEST(scattered_icm_is_limited_until_it_is_unmapped)
{
	start_firmware(&alice);
	for (u64 block = 1; block < 512; block++)
		EQUAL(map_icm_page(block << 29), 0);
	EQUAL(map_icm_page(1 << 28), 0x08);
	CHECK(took_violation(&alice, "more than 512 blocks"));

	EQUAL(command_with(&alice, 0xff9, 0, UINT32_MAX, 4096), 0);
	EQUAL(counter(&alice, "mapped_pages"), 2048 + 4 + 1);
	EQUAL(map_icm_page(1 << 28), 0);
}

TEST(close_hca_does_not_hide_a_leak)
{
	init_card(&alice);
	EQUAL(command(&alice, 0x14, EQN), 0);
	EQUAL(command(&alice, 0x08, 0), 0);
	EQUAL(counter(&alice, "live_objects"), 1);
	EQUAL(counter(&alice, "live_regions"), 1);
}

TEST(reset_forgets_everything_and_takes_time)
{
	init_card(&alice);
	write_register(&alice, 0xf0010, 1);
	settle();
	EQUAL(alice.config_resets, 1);
	CHECK(!hcasim_accepts_config(alice.hca, 0, false));
	EQUAL(read_register(&alice, 0x80698), UINT32_MAX);
	CHECK(took_violation(&alice, "reboots"));

	pass_time(1000 * MS);
	CHECK(hcasim_accepts_config(alice.hca, 0, false));
	EQUAL(counter(&alice, "live_objects") + counter(&alice, "mapped_pages"), 0);
	init_card(&alice);
}

TEST(bad_register_accesses_are_violations)
{
	hcasim_write(alice.hca, HCASIM_BAR_CONTROL, 0x80680, 2, 0);
	CHECK(took_violation(&alice, "2-byte access"));
	write_register(&alice, 0x40, 0);
	CHECK(took_violation(&alice, "no meaning"));
	init_card(&alice);
	hcasim_write(alice.hca, HCASIM_BAR_UAR, 0x1010, 4, 0);
	hcasim_write(alice.hca, HCASIM_BAR_UAR, 0x1020, 4, 0);
	CHECK(took_violation(&alice, "splits one"));
}

TEST(dma_needs_bus_mastering)
{
	alice.bus_master = false;
	EQUAL(command(&alice, 0x04, 0), 0x01);
	CHECK(took_violation(&alice, "bus mastering off"));
	EQUAL(get32(alice.memory, OUTBOX), 0);
}

static void event_nop(struct card *card)
{
	post_command(card, EVENT_NOP, 0x1f, 0);
	settle();
}

static void arm_eq(struct card *card, u32 eqn)
{
	write_register(card, EQ_ARM, BIT(eqn));
	settle();
}

TEST(arming_an_eq_with_entries_interrupts_again)
{
	init_card(&alice);
	event_nop(&alice);
	event_nop(&alice);
	EQUAL(alice.messages[0], 1);
	CHECK(took_event(&alice, 0x0a, 0xbeef));
	arm_eq(&alice, EQN);
	EQUAL(alice.messages[0], 2);
	CHECK(took_event(&alice, 0x0a, 0xbeef));
	arm_eq(&alice, EQN);
	EQUAL(alice.messages[0], 2);
	event_nop(&alice);
	EQUAL(alice.messages[0], 3);
}

TEST(each_eq_has_its_own_vector)
{
	init_card(&alice);
	create_eq(&alice, 40, 0x80 + 31);
	EQUAL(command_with(&alice, 0x12, 0, 40, BIT(0x0a)), 0);
	event_nop(&alice);
	EQUAL(alice.messages[31], 1);
	write_register(&alice, EQ_ARM - 4, BIT(40 - 32));
	settle();
	EQUAL(alice.messages[31], 2);
	EQUAL(alice.messages[0], 0);
}

TEST(intx_is_a_latch)
{
	u32 pin;

	init_card(&alice);
	EQUAL(command(&alice, 0x06, 0), 0);
	pin = alice.memory[OUTBOX + 0x10];
	create_eq(&alice, 2, pin);
	EQUAL(command_with(&alice, 0x12, 0, 2, BIT(0x0a)), 0);

	event_nop(&alice);
	hcasim_write(alice.hca, HCASIM_BAR_CONTROL, 0xf00d8, 8, ~BIT(pin));
	CHECK(alice.intx);
	hcasim_write(alice.hca, HCASIM_BAR_CONTROL, 0xf00d8, 8, BIT(pin));
	CHECK(!alice.intx);
	arm_eq(&alice, 2);
	CHECK(alice.intx);

	hcasim_write(alice.hca, HCASIM_BAR_CONTROL, 0xf00d8, 8, BIT(pin));
	CHECK(!hcasim_inject_fault(alice.hca, "no-intx"));
	arm_eq(&alice, 2);
	CHECK(!alice.intx);
}

TEST(eq_overflow_is_a_violation)
{
	init_card(&alice);
	for (int i = 0; i < EQ_ENTRIES; i++)
		event_nop(&alice);
	EQUAL(counter(&alice, "violations"), 0);
	event_nop(&alice);
	CHECK(took_violation(&alice, "overflows"));
}

TEST(commands_can_be_posted_through_the_doorbell_page)
{
	init_card(&alice);
	for (u32 token = 0; token < 17; token++) {
		const u32 words[] = { 0, 0, 0, 0, 0, token << 16, BIT(23) | EVENT_NOP, 0 };

		for (u32 i = 0; i < ARRAY_SIZE(words); i++)
			hcasim_write(alice.hca, HCASIM_BAR_UAR, 4 * i, 4, words[i]);
	}
	CHECK(took_violation(&alice, "more than 16"));
	settle();
	for (u32 token = 0; token < 16; token++)
		CHECK(took_event(&alice, 0x0a, token));
	CHECK(!next_event(&alice));
}

TEST(the_nth_command_can_be_failed)
{
	CHECK(!hcasim_inject_fault(alice.hca, "fail-command 2"));
	EQUAL(command(&alice, 0x04, 0), 0);
	EQUAL(command(&alice, 0x04, 0), 0x01);
	EQUAL(command(&alice, 0x04, 0), 0);
}

TEST(bad_fault_requests_are_refused)
{
	static const char *const requests[] = {
		"", "fail-command", "fail-command 0", "fail-command -1", "fail-command 1x",
		"clear 1", "no-such",
	};

	for (size_t i = 0; i < ARRAY_SIZE(requests); i++)
		CHECK(hcasim_inject_fault(alice.hca, requests[i]));
	EQUAL(command(&alice, 0x04, 0), 0);
}

TEST(no_msix_loses_the_message_but_not_the_event)
{
	init_card(&alice);
	CHECK(!hcasim_inject_fault(alice.hca, "no-msix"));
	event_nop(&alice);
	EQUAL(alice.messages[0], 0);
	CHECK(!hcasim_inject_fault(alice.hca, "clear"));
	arm_eq(&alice, EQN);
	EQUAL(alice.messages[0], 1);
	CHECK(took_event(&alice, 0x0a, 0xbeef));
}

TEST(no_srq_hides_the_feature)
{
	CHECK(!hcasim_inject_fault(alice.hca, "no-srq"));
	init_card(&alice);
	EQUAL(command(&alice, 0x03, 0), 0);
	EQUAL(get32(alice.memory, OUTBOX + 0x44), 0x00370307);
	EQUAL(command(&alice, 0x35, 64), 0x02);
	CHECK(took_violation(&alice, "no SRQs"));
}

TEST(only_a_reset_ends_a_catastrophic_error)
{
	activate_both();
	arm_eq(&alice, EQN);
	EQUAL(read_register(&alice, 0x82a54), 0);
	CHECK(!hcasim_inject_fault(alice.hca, "catastrophic"));
	CHECK(!hcasim_inject_fault(alice.hca, "clear"));
	CHECK(read_register(&alice, 0x82a54));
	EQUAL(command(&alice, 0x31, 0), 0x01);
	EQUAL(alice.messages[0], 2);
	CHECK(!next_event(&alice));
	EQUAL(port_state(&bob), 1);

	write_register(&alice, 0xf0010, 1);
	pass_time(1000 * MS);
	EQUAL(read_register(&alice, 0x82a54), 0);
	init_card(&alice);
}
