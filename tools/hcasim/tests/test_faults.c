// SPDX-License-Identifier: GPL-2.0
/* Faults in commands, completions, packets and the bus, and the counters that show them. */
#include "main.h"

#define HCR_CONTROL	0x80698
#define GO		BIT(23)
#define EVENT_NOP	(BIT(22) | 0x31)
#define FLUSHED		0x05

static struct qp a, b;

static void connect(void)
{
	activate_both();
	connect_pair(&a, &b, (struct connection) { .retries = 7, .rnr_retries = 7 });
}

static void reset(struct card *card)
{
	write_register(card, 0xf0010, 1);
	pass_time(1000 * MS);
}

static void send_one(void)
{
	post_receive(&b, HEAP, 1);
	post_send(&a, (struct send) { .opcode = SEND });
}

static bool refused(const char *request, const char *words)
{
	const char *complaint = hcasim_inject_fault(alice.hca, request);

	return complaint && strstr(complaint, words);
}

TEST(a_refusal_names_the_cause_and_what_is_valid)
{
	CHECK(refused("melt", "no such fault; the faults are fail-command N|NAME, hang-command"));
	CHECK(refused("fail", "pci-error correctable|nonfatal|fatal, clear"));
	CHECK(refused("hang-command NOPE", "or one of QUERY_FW, "));
	CHECK(refused("hang-command", "2RST_QP, CONF_SPECIAL_QP"));
	CHECK(refused("vanish 1", "vanish takes no argument"));
	CHECK(refused("pci-error mild", "one of correctable, nonfatal and fatal"));
	CHECK(refused("lose-flushes", "needs a number from 1"));
	CHECK(refused("drop-packets 4294967296", "needs a number from 1 to 4294967295"));
	CHECK(refused("duplicate-packets -18446744073709551615", "needs a number"));
	EQUAL(command(&alice, 0x04, 0), 0);
}

TEST(a_named_command_fails_once_and_without_effect)
{
	connect();
	inject(&alice, "fail-command 2err_qp");
	EQUAL(command(&alice, 0x31, 0), 0);
	EQUAL(command(&alice, 0x31, 0), 0);
	EQUAL(command(&alice, 0x1e, a.number), 0x01);
	CHECK(took_log(&alice, "fault: failed command 2ERR_QP\n"));
	EQUAL(qp_state(&a), 3);
	EQUAL(command(&alice, 0x1e, a.number), 0);
}

TEST(a_hung_command_lasts_until_a_reset)
{
	init_card(&alice);
	inject(&alice, "hang-command 2");
	EQUAL(command(&alice, 0x31, 0), 0);
	post_command(&alice, EVENT_NOP, 0, 0);
	pass_time(100000 * MS);
	inject(&alice, "clear");
	CHECK(took_log(&alice, "fault: hung command NOP\n"));
	CHECK(read_register(&alice, HCR_CONTROL) & GO);
	CHECK(!next_event(&alice));

	reset(&alice);
	init_card(&alice);
}

TEST(doorbell_commands_wait_behind_a_hung_one)
{
	init_card(&alice);
	inject(&alice, "hang-command NOP");
	for (u32 token = 0; token < 20; token++) {
		const u32 words[] = { 0, 0, 0, 0, 0, token << 16, GO | EVENT_NOP, 0 };

		for (u32 i = 0; i < ARRAY_SIZE(words); i++)
			hcasim_write(alice.hca, HCASIM_BAR_UAR, 4 * i, 4, words[i]);
		settle();
	}
	CHECK(!next_event(&alice));
	CHECK(took_log(&alice, "fault: hung command NOP\n"));
}

TEST(armed_command_faults_outlast_a_reset)
{
	inject(&alice, "fail-command QUERY_FW");
	inject(&alice, "hang-command 2");
	reset(&alice);
	hcasim_reset(alice.hca);
	EQUAL(command(&alice, 0x04, 0), 0x01);
	post_command(&alice, 0xff8, 0, 0);
	settle();
	CHECK(took_log(&alice, "fault: failed command QUERY_FW\nfault: hung command ENABLE_LAM\n"));
}

TEST(commands_are_logged_as_they_are_counted)
{
	inject(&alice, "log-commands");
	inject(&alice, "fail-command 2");
	command(&alice, 0xff8, 0);
	command(&alice, 0x04, 0);
	inject(&alice, "clear");
	command(&alice, 0x04, 0);
	CHECK(took_log(&alice,
		       "command: ENABLE_LAM\ncommand: QUERY_FW\nfault: failed command QUERY_FW\n"));
}

TEST(held_completions_come_late_and_in_order)
{
	connect();
	arm_cq(&a.cq, 2, 0);
	inject(&alice, "hold-completions");
	send_one();
	send_one();
	pass_time(1000 * MS);
	EQUAL(next_syndrome(&b), SUCCESS);
	EQUAL(next_syndrome(&a), NO_CQE);
	CHECK(!next_event(&alice));

	/* This one ends before the others are written, yet must not overtake them. */
	post_receive(&b, HEAP, 1);
	alice.drop = 1;
	post_send(&a, (struct send) { .opcode = SEND });
	post_command(&alice, 0x1e, a.number, 0);
	inject(&alice, "release-completions");
	for (u32 i = 0; i < 3; i++)
		EQUAL(get32(poll_cq(&a.cq), 0x18), a.sq + i * STRIDE);
	EQUAL(next_syndrome(&a), NO_CQE);
	CHECK(took_event(&alice, 0x00, a.cq.number));
}

TEST(resetting_a_qp_writes_only_its_own_held_completions)
{
	struct qp other;

	connect();
	create_qp(&alice, &other, RC);
	inject(&alice, "hold-completions");
	post_receive(&other, HEAP, 1);
	EQUAL(command(&alice, 0x1e, other.number), 0);
	send_one();

	EQUAL(command_with(&alice, 0x21, 3, a.number, 0), 0);
	EQUAL(next_syndrome(&a), SUCCESS);
	EQUAL(command(&alice, 0x17, a.cq.number), 0);
	EQUAL(next_syndrome(&other), NO_CQE);
	inject(&alice, "clear");
	EQUAL(next_syndrome(&other), FLUSHED);
}

TEST(a_chip_reset_discards_held_completions)
{
	connect();
	inject(&alice, "hold-completions");
	send_one();
	reset(&alice);
	init_card(&alice);
	inject(&alice, "release-completions");
	EQUAL(next_syndrome(&a), NO_CQE);
}

TEST(no_more_completions_are_held_than_the_cq_holds)
{
	connect();
	inject(&bob, "hold-completions");
	for (int i = 0; i < CQ_ENTRIES; i++) {
		send_one();
		EQUAL(next_syndrome(&a), SUCCESS);
	}
	CHECK(!next_event(&bob));
	send_one();
	CHECK(took_event(&bob, 0x04, b.cq.number));
}

TEST(a_failed_cq_raises_its_event_and_takes_no_entry)
{
	connect();
	inject(&bob, "fail-cqs 1");
	send_one();
	CHECK(took_event(&bob, 0x04, b.cq.number));
	EQUAL(next_syndrome(&b), NO_CQE);
}

TEST(only_flushes_are_lost_and_only_so_many)
{
	connect();
	inject(&bob, "lose-flushes 2");
	send_one();
	EQUAL(next_syndrome(&b), SUCCESS);
	for (int i = 0; i < 3; i++)
		post_receive(&b, HEAP, 1);
	EQUAL(command(&bob, 0x1e, b.number), 0);
	inject(&bob, "clear");
	pass_time(1000 * MS);
	EQUAL(get32(poll_cq(&b.cq), 0x18), b.rq + 3 * STRIDE);
	EQUAL(next_syndrome(&b), NO_CQE);
}

TEST(dropped_packets_are_sent_again)
{
	connect();
	inject(&alice, "drop-packets 2");
	send_one();
	EQUAL(counter(&bob, "packets_received"), 0);
	pass_time(1000 * MS);
	EQUAL(next_syndrome(&a), SUCCESS);
	EQUAL(counter(&alice, "packets_sent"), 3);
	EQUAL(counter(&bob, "packets_received"), 1);
}

TEST(duplicated_packets_arrive_twice_even_on_a_full_cable)
{
	u32 from = patterned(&alice, 8192), to = allocate(&bob, 8192);

	connect();
	bob.frozen = true;
	post_send(&a, (struct send) { WRITE, .unsignaled = true });
	inject(&alice, "duplicate-packets 5");
	post_send(&a, (struct send) { WRITE, from, 8192, .remote = to });
	bob.frozen = false;
	settle();
	EQUAL(next_syndrome(&a), SUCCESS);
	EQUAL(counter(&bob, "packets_received"), 1 + 8 + 5);
	CHECK(same_bytes(&alice, from, &bob, to, 8192));
}

TEST(a_frozen_adapter_is_silent_and_does_not_fill_the_cable)
{
	u32 from = patterned(&alice, 16384), to = allocate(&bob, 16384);

	connect();
	inject(&bob, "freeze");
	post_command(&bob, 0x31, 0, 0);
	post_send(&a, (struct send) { WRITE, from, 16384, .remote = to });
	EQUAL(counter(&alice, "packets_sent"), 16);
	EQUAL(port_state(&alice), 4);
	EQUAL(bob.memory[to], 0);
	CHECK(read_register(&bob, HCR_CONTROL) & GO);

	inject(&bob, "thaw");
	CHECK(!(read_register(&bob, HCR_CONTROL) & GO));
	pass_time(1000 * MS);
	EQUAL(next_syndrome(&a), SUCCESS);
	CHECK(same_bytes(&alice, from, &bob, to, 16384));
}

TEST(a_vanished_card_reads_as_ones_and_returns_new)
{
	connect();
	post_receive(&a, HEAP, 1);
	inject(&alice, "vanish");
	CHECK(!hcasim_is_present(alice.hca));
	EQUAL(port_state(&bob), 1);
	EQUAL(read_register(&alice, HCR_CONTROL), UINT32_MAX);
	CHECK(!hcasim_accepts_config(alice.hca, 0, false));
	CHECK(!hcasim_accepts_config(alice.hca, 0x58, true));

	put32(alice.memory, OUTBOX, 0);
	post_command(&alice, 0x04, 0, 0);
	post_send(&a, (struct send) { .opcode = SEND });
	reset(&alice);
	hcasim_reset(alice.hca);
	inject(&alice, "catastrophic");
	EQUAL(get32(alice.memory, OUTBOX), 0);
	EQUAL(next_syndrome(&a), NO_CQE);
	CHECK(!next_event(&alice));
	EQUAL(counter(&alice, "resets") + counter(&alice, "dma_possible"), 0);

	inject(&alice, "clear");
	CHECK(hcasim_is_present(alice.hca) && hcasim_accepts_config(alice.hca, 0, false));
	init_card(&alice);
	open_port(&alice);
	EQUAL(port_state(&bob), 2);
}

TEST(pci_errors_go_to_the_root_port)
{
	CHECK(refused("pci-error fatal", "has not enabled AER"));
	alice.aer_enabled = true;
	inject(&alice, "pci-error correctable");
	EQUAL(alice.pci_errors[HCASIM_PCI_CORRECTABLE], 1);
	inject(&alice, "pci-error nonfatal");
	EQUAL(alice.pci_errors[HCASIM_PCI_NONFATAL], 1);
	inject(&alice, "pci-error fatal");
	EQUAL(alice.pci_errors[HCASIM_PCI_FATAL], 1);
}

TEST(chip_and_bus_resets_count_once_each)
{
	reset(&alice);
	EQUAL(counter(&alice, "resets"), 1);
	init_card(&alice);
	hcasim_reset(alice.hca);
	EQUAL(counter(&alice, "resets"), 2);
	EQUAL(counter(&alice, "live_objects"), 0);
}

TEST(dma_is_possible_with_firmware_and_bus_mastering)
{
	EQUAL(counter(&alice, "dma_possible"), 0);
	start_firmware(&alice);
	EQUAL(counter(&alice, "dma_possible"), 1);
	alice.bus_master = false;
	EQUAL(counter(&alice, "dma_possible"), 0);
	alice.bus_master = true;
	EQUAL(command(&alice, 0xffe, 0), 0);
	EQUAL(counter(&alice, "dma_possible"), 0);

	start_firmware(&bob);
	write_register(&bob, 0xf0010, 1);
	EQUAL(counter(&bob, "dma_possible"), 0);
}

TEST(corrupt_data_flips_one_bit_of_a_payload)
{
	u32 from = patterned(&alice, 8), to = allocate(&bob, 8);

	activate_both();
	connect_pair(&a, &b, (struct connection) {});
	inject(&alice, "corrupt-data 1");
	for (int i = 0; i < 2; i++) {
		post_send(&a, (struct send) { .opcode = WRITE, from, 8, .remote = to });
		EQUAL(next_syndrome(&a), SUCCESS);
		EQUAL(get64(alice.memory, from) ^ get64(bob.memory, to), !i);
	}
}
