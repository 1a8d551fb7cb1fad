// SPDX-License-Identifier: GPL-2.0
/* Links, datagrams, the special QPs and the agents. */
#include "main.h"

#define MAD_PACKET_SIZE (8 + 12 + 8 + 256 + 4)

static struct qp a, b;

TEST(the_link_needs_both_ends_and_the_cable)
{
	init_card(&alice);
	init_card(&bob);
	open_port(&alice);
	EQUAL(port_state(&alice), 1);
	open_port(&bob);
	EQUAL(port_state(&alice), 2);
	CHECK(!next_event(&alice));
	EQUAL(set_port(&alice, 4), 0x1c);

	CHECK(!hcasim_inject_fault(bob.hca, "link-down"));
	settle();
	CHECK(took_event(&alice, 0x09, 0));
	EQUAL(port_state(&alice), 1);
	CHECK(!hcasim_inject_fault(bob.hca, "link-up"));
	settle();
	EQUAL(port_state(&alice), 2);
}

TEST(setting_a_port_down_retrains_both_ends)
{
	activate_both();
	EQUAL(set_port(&alice, 1), 0);
	EQUAL(port_state(&alice), 2);
	EQUAL(port_state(&bob), 2);
}

TEST(answers_leave_the_directed_route_alone)
{
	const u8 *answer;
	u8 *mad;

	init_card(&alice);
	mad = describe_smp(&alice, 1, 0x11);
	put64(mad, 0, 0x0181010100000201);
	mad[129] = 1;
	answer = run_mad(&alice);
	EQUAL(get64(answer, 0), 0x0181018100000201);
	EQUAL(answer[129], 1);
	EQUAL(get64(answer, 0x54), 0x0002c90200000011);

	describe_smp(&alice, 1, 0x19);
	EQUAL(get32(run_mad(&alice), 4), 0x000c0000);
}

TEST(a_wrong_mkey_is_dropped_and_counted)
{
	init_card(&alice);
	put64(describe_smp(&alice, 2, 0x15), 0x40, 0x77);
	run_mad(&alice);
	describe_smp(&alice, 2, 0x31);
	EQUAL(command(&alice, 0x24, 1), 0x30);
	put64(describe_smp(&alice, 1, 0x15), 0x18, 0x77);
	EQUAL(command(&alice, 0x24, 1), 0);
	EQUAL(get32(alice.memory, OUTBOX + 0x6c), 1 << 16);
}

static void start_datagrams(void)
{
	activate_both();
	create_qp(&alice, &a, UD);
	create_qp(&bob, &b, UD);
	start_qp(&a, &b, (struct connection) {});
	start_qp(&b, &a, (struct connection) {});
}

static struct send datagram(u32 address, u32 length, u32 qkey)
{
	return (struct send) { SEND, address, length, .dlid = bob.lid, .dest_qp = b.number,
			       .qkey = qkey };
}

TEST(a_datagram_lands_after_the_place_of_its_grh)
{
	u32 from = patterned(&alice, 99), to = allocate(&bob, 4096);
	const u8 *cqe;
	u8 *wqe;

	start_datagrams();
	post_receive(&b, to, 139);
	wqe = queue_send(&a, datagram(from, 99, BIT(31)));
	put32(wqe, 0x14, BIT(23) | bob.lid);
	put32(wqe, 0x1c, 5 << 28);
	put64(wqe, 0x28, 0x0002c90200000021);
	ring(&a);
	settle();

	cqe = poll_cq(&b.cq);
	EQUAL(get32(cqe, 0x08), a.number);
	EQUAL(get32(cqe, 0x0c), 5 << 28 | BIT(23) | alice.lid);
	EQUAL(get32(cqe, 0x14), 139);
	EQUAL(get64(bob.memory, to + 16), 0x0002c90200000011);
	CHECK(same_bytes(&alice, from, &bob, to + 40, 99));
}

TEST(a_wrong_qkey_is_dropped_and_counted)
{
	start_datagrams();
	post_receive(&b, allocate(&bob, 100), 100);
	post_send(&a, datagram(HEAP, 8, QKEY + 1));
	EQUAL(next_syndrome(&a), SUCCESS);
	EQUAL(next_syndrome(&b), NO_CQE);
	describe_smp(&bob, 1, 0x15);
	EQUAL(get32(run_mad(&bob), 0x70) >> 16, 1);
}

TEST(a_bad_datagram_stops_only_the_send_queue)
{
	start_datagrams();
	post_receive(&a, HEAP, 100);
	queue_send(&a, datagram(HEAP, 1025, QKEY));
	post_send(&a, datagram(HEAP, 8, QKEY));
	EQUAL(next_syndrome(&a), 0x01);
	EQUAL(next_syndrome(&a), 0x05);
	EQUAL(next_syndrome(&a), NO_CQE);
	inbox(&alice);
	EQUAL(command(&alice, 0x1d, a.number), 0);
	post_send(&a, datagram(HEAP, 8, QKEY));
	EQUAL(next_syndrome(&a), SUCCESS);
}

static void start_special(struct card *card, struct qp *qp, u32 type)
{
	EQUAL(command_with(card, 0x23, type, 0x400 + 2 * type, 0), 0);
	describe_qp(card, qp, MLX, 0x400 + 2 * type);
	EQUAL(command(card, 0x19, qp->number), 0);
	start_qp(qp, qp, (struct connection) {});
}

static void send_to_qp1(u32 length)
{
	u32 packet = patterned(&alice, MAD_PACKET_SIZE);
	u8 *headers = alice.memory + packet;

	put32(headers, 0x00, 2 << 16 | bob.lid);
	put32(headers, 0x04, MAD_PACKET_SIZE / 4 << 16);
	put32(headers, 0x08, 0x64008001);
	put32(headers, 0x0c, 1);
	put32(headers, 0x14, QKEY);
	put32(headers, 0x18, 1);
	post_send(&a, (struct send) { SEND, packet, length, .immediate = bob.lid << 16 });
}

TEST(qp1_reports_the_pkey_index_and_gets_its_source_lid)
{
	const u8 *cqe;

	activate_both();
	start_special(&alice, &a, 1);
	start_special(&bob, &b, 1);
	put64(describe_smp(&bob, 2, 0x16), 0x40, 0xffff000000000001);
	run_mad(&bob);
	post_receive(&b, allocate(&bob, 296), 296);

	send_to_qp1(MAD_PACKET_SIZE);
	cqe = poll_cq(&b.cq);
	EQUAL(get32(cqe, 0x00), 0x402);
	EQUAL(get32(cqe, 0x0c), alice.lid);
	EQUAL(get32(cqe, 0x10), 3 << 16);
	EQUAL(cqe[0x1c], 0x65);

	send_to_qp1(MAD_PACKET_SIZE - 4);
	CHECK(took_violation(&alice, "ICRC"));
}

TEST(trap_144_repeats_until_it_is_repressed)
{
	u32 buffer = allocate(&bob, 296);
	const u8 *trap = bob.memory + buffer + 40;

	activate_both();
	start_special(&bob, &b, 0);
	for (int i = 0; i < 3; i++)
		post_receive(&b, buffer, 296);
	put32(inbox(&bob), 4, 0x02580a68);
	EQUAL(command(&bob, 0x0c, 1), 0);

	EQUAL(get32(poll_cq(&b.cq), 0x0c), 0);
	EQUAL(get32(trap, 0x00), 0x01010105);
	EQUAL(get32(trap, 0x44), 144 << 16 | bob.lid);
	EQUAL(get32(trap, 0x50), 0x02580a68);
	pass_time(1000 * MS);
	EQUAL(next_syndrome(&b), SUCCESS);

	put64(describe_smp(&bob, 7, 0x02), 0x08, get64(trap, 0x08));
	run_mad(&bob);
	pass_time(5000 * MS);
	EQUAL(next_syndrome(&b), NO_CQE);
}

TEST(malformed_frames_are_counted_as_receive_errors)
{
	u8 frame[28] = { 0x00, 0x03, 0x00, 0x02 };
	u8 *mad;

	start_datagrams();
	for (size_t length = 2; length <= sizeof(frame); length++) {
		frame[5] = length / 4;
		hcasim_receive(bob.hca, 1, frame, length);
	}
	mad = describe_smp(&bob, 1, 0x12);
	mad[1] = 0x04;
	mad[0x41] = 1;
	EQUAL(get32(run_mad(&bob), 0x48) >> 16, sizeof(frame) - 1);
}

TEST(a_port_that_is_down_and_has_no_lid_loops_back)
{
	u32 from = patterned(&alice, 3000), to = allocate(&alice, 3000);

	alice.lid = 0;
	init_card(&alice);
	open_port(&alice);
	create_qp(&alice, &a, RC);
	create_qp(&alice, &b, RC);
	start_qp(&a, &b, (struct connection) {});
	start_qp(&b, &a, (struct connection) {});
	post_send(&a, (struct send) { .opcode = WRITE, from, 3000, .remote = to });
	EQUAL(next_syndrome(&a), SUCCESS);
	CHECK(same_bytes(&alice, from, &alice, to, 3000));
	EQUAL(port_state(&alice), 1);
	EQUAL(counter(&alice, "packets_sent"), 0);
}

TEST(a_query_of_a_second_port_only_fails)
{
	init_card(&alice);
	describe_smp(&alice, 1, 0x15);
	EQUAL(command_with(&alice, 0x24, 3, 2, INBOX), 0x03);
	EQUAL(command_with(&alice, 0x24, 3, 3, INBOX), 0x03);
	CHECK(took_violation(&alice, "modifier 0x3"));
}
