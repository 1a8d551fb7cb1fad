// SPDX-License-Identifier: GPL-2.0
/* ConnectX: what it has beyond InfiniHost, and where it is strict. */
#include "connectx_driver.h"
#include "main.h"

enum { LOCAL_QP_ERROR = 0x02, LOCAL_PROTECTION = 0x04, REMOTE_ACCESS = 0x13 };

static struct cx_qp a, b;

static void connect(bool large_entries, bool privileged)
{
	cx_activate_both(large_entries);
	cx_connect(&a, &b, privileged);
}

static void write_send(u32 address, u32 length, u32 key)
{
	cx_put_pointer(cx_next_wqe(&a) + 16, address, length, key);
	cx_finish_wqe(&a, SEND, 2);
}

static void send_for_laps(void)
{
	u32 from = patterned(&alice, 4096), to = allocate(&bob, 4096);

	for (u32 count = 0; count < 3 * CX_SQ_SLOTS; count++) {
		cx_post_receive(&b, to, 4096);
		write_send(from + count, 100, CX_KEY);
		cx_ring(&a);
		EQUAL(cx_next_syndrome(&a), 0);
		EQUAL(get32(a.cqe, 0x18) >> 16, count);
		EQUAL(cx_next_syndrome(&b), 0);
		EQUAL(get32(b.cqe, 0x14), 100);
		CHECK(same_bytes(&alice, from + count, &bob, to, 100));
		EQUAL(cx_next_syndrome(&a), CX_NO_CQE);
	}
}

TEST(connectx_owner_bits_turn_with_each_lap)
{
	connect(false, false);
	send_for_laps();
}

TEST(connectx_large_entries_have_their_contents_last)
{
	connect(true, false);
	send_for_laps();
}

TEST(connectx2_has_no_large_entries)
{
	rig_use(hcasim_find_chip("connectx2"));
	cx_start_firmware(&alice);
	cx_describe_hca(&alice, true);
	EQUAL(command(&alice, 0x07, 0), 3);
	CHECK(took_violation(&alice, "no entries of 64 bytes"));
}

static u32 write_mtt(struct card *card, u64 offset)
{
	u8 *in = inbox(card);

	put64(in, 0x00, offset);
	put64(in, 0x10, 0x5001);
	put64(in, 0x18, 0x7001);
	return command(card, 0x11, 2);
}

TEST(connectx_write_mtt_takes_an_offset_past_the_reserved_entries)
{
	rig_use(hcasim_find_chip("connectx3"));
	cx_init_card(&alice, false);
	EQUAL(write_mtt(&alice, 0x800), 0);
	EQUAL(get64(alice.memory + ICM + CX_MTT, 0x800), 0x5001);
	EQUAL(get64(alice.memory + ICM + CX_MTT, 0x808), 0x7001);
	CHECK(write_mtt(&alice, 0x804));
	CHECK(took_violation(&alice, "misaligned"));
	CHECK(write_mtt(&alice, 0));
	CHECK(took_violation(&alice, "reserved"));
	CHECK(write_mtt(&alice, 1 << 30));
	CHECK(took_violation(&alice, "ICM"));
}

TEST(connectx_packets_carry_4096_bytes)
{
	u64 packets;

	connect(false, false);
	packets = counter(&alice, "packets_sent");
	cx_post_receive(&b, allocate(&bob, 8192), 8192);
	write_send(patterned(&alice, 8192), 8192, CX_KEY);
	cx_ring(&a);
	EQUAL(cx_next_syndrome(&b), 0);
	EQUAL(counter(&alice, "packets_sent") - packets, 2);
}

TEST(connectx_command_must_turn_the_toggle)
{
	cx_activate_both(false);
	alice.toggle = !alice.toggle;
	command(&alice, 0x31, 0);
	CHECK(took_violation(&alice, "toggle"));
}

TEST(connectx_semaphores_go_to_the_first_reader)
{
	rig_use(hcasim_find_chip("connectx3"));
	EQUAL(read_register(&alice, 0x8069c), 0);
	CHECK(read_register(&alice, 0x8069c));
	write_register(&alice, 0x8069c, 0);
	EQUAL(read_register(&alice, 0x8069c), 0);

	EQUAL(read_register(&alice, 0xf03fc), 0);
	CHECK(read_register(&alice, 0xf03fc));
	write_register(&alice, 0xf0010, 1);
	pass_time(1000 * MS);
	EQUAL(read_register(&alice, 0xf03fc), 0);
}

static void fill_send_queue(u32 count)
{
	connect(false, false);
	while (count--)
		write_send(HEAP, 1, CX_KEY);
	cx_ring(&a);
}

TEST(connectx_send_queue_needs_headroom)
{
	fill_send_queue(CX_SQ_SLOTS - CX_HEADROOM);
	fill_send_queue(CX_SQ_SLOTS - CX_HEADROOM + 1);
	CHECK(took_violation(&alice, "lacks headroom"));
}

TEST(connectx_slots_ahead_must_be_stamped)
{
	connect(false, false);
	put32(alice.memory, a.sq + 2 * STRIDE + 64, 0);
	write_send(HEAP, 1, CX_KEY);
	cx_ring(&a);
	CHECK(took_violation(&alice, "is not stamped"));
}

static void send_inline(u32 length)
{
	cx_post_receive(&b, allocate(&bob, 64), 64);
	put32(cx_next_wqe(&a), 16, 1U << 31 | length);
	cx_finish_wqe(&a, SEND, (16 + 4 + length + 15) / 16);
	cx_ring(&a);
	EQUAL(cx_next_syndrome(&b), 0);
}

TEST(connectx_inline_segment_must_not_cross_64_bytes)
{
	connect(false, false);
	send_inline(44);
	CHECK(!alice.violation[0]);
	send_inline(45);
	CHECK(took_violation(&alice, "crosses a 64-byte boundary"));
}

TEST(connectx_blueflame_is_a_doorbell)
{
	connect(false, false);
	cx_post_receive(&b, allocate(&bob, 64), 64);
	write_send(HEAP, 8, CX_KEY);
	hcasim_write(alice.hca, HCASIM_BAR_UAR, (4 << 20) + CX_UAR * 4096 + 256, 8,
		     (u64)SEND << 32 | a.number << 8 | 2);
	settle();
	EQUAL(cx_next_syndrome(&b), 0);
}

static u32 send_with_reserved_key(bool privileged)
{
	connect(false, privileged);
	cx_post_receive(&b, allocate(&bob, 64), 64);
	write_send(HEAP, 8, CX_RESERVED_KEY);
	cx_ring(&a);
	return cx_next_syndrome(&a);
}

TEST(connectx_reserved_key_needs_a_privileged_qp)
{
	EQUAL(send_with_reserved_key(true), 0);
	EQUAL(send_with_reserved_key(false), LOCAL_PROTECTION);
}

static u32 register_on_bob(u32 key, u32 buffer, u32 pages)
{
	cx_describe_registration(&b, key, buffer, pages);
	cx_finish_wqe(&b, FAST_REGISTER, 4);
	cx_ring(&b);
	return cx_next_syndrome(&b);
}

static u32 write_to_bob(u32 from, u32 length, u32 key)
{
	u8 *wqe = cx_next_wqe(&a);

	put64(wqe, 16, 0);
	put32(wqe, 24, key);
	cx_put_pointer(wqe + 32, from, length, CX_KEY);
	cx_finish_wqe(&a, WRITE, 3);
	cx_ring(&a);
	return cx_next_syndrome(&a);
}

TEST(connectx_free_region_refuses_access)
{
	connect(false, true);
	EQUAL(write_to_bob(HEAP, 8, CX_FAST_KEY), REMOTE_ACCESS);
}

TEST(connectx_fast_registration_lasts_until_local_invalidation)
{
	u32 from, to;

	connect(false, true);
	from = patterned(&alice, 8192);
	to = allocate(&bob, 8192);
	EQUAL(register_on_bob(CX_FAST_KEY + 5, to, 2), 0);
	EQUAL(write_to_bob(from, 8192, CX_FAST_KEY + 5), 0);
	CHECK(same_bytes(&alice, from, &bob, to + 4096, 4096));
	CHECK(same_bytes(&alice, from + 4096, &bob, to, 4096));

	put32(cx_next_wqe(&b), 24, CX_FAST_KEY + 5);
	cx_finish_wqe(&b, LOCAL_INVALIDATE, 3);
	cx_ring(&b);
	EQUAL(cx_next_syndrome(&b), 0);
	EQUAL(write_to_bob(from, 8, CX_FAST_KEY + 5), REMOTE_ACCESS);
}

TEST(connectx_send_with_invalidate_frees_the_region)
{
	connect(false, true);
	EQUAL(register_on_bob(CX_FAST_KEY + 1, allocate(&bob, 4096), 1), 0);
	cx_post_receive(&b, allocate(&bob, 64), 64);
	put32(cx_next_wqe(&a), 12, CX_FAST_KEY + 1);
	cx_finish_wqe(&a, SEND_INVALIDATE, 1);
	cx_ring(&a);
	EQUAL(cx_next_syndrome(&a), 0);
	EQUAL(cx_next_syndrome(&b), 0);
	EQUAL(b.cqe[31] & 0x1f, 3);
	EQUAL(get32(b.cqe, 4), CX_FAST_KEY + 1);

	EQUAL(register_on_bob(CX_FAST_KEY + 2, HEAP, 1), 0);
	EQUAL(write_to_bob(HEAP, 8, CX_FAST_KEY + 1), REMOTE_ACCESS);
}

TEST(connectx_refuses_a_bad_fast_registration)
{
	connect(false, false);
	EQUAL(register_on_bob(CX_FAST_KEY, HEAP, 1), LOCAL_QP_ERROR);
	connect(false, true);
	EQUAL(register_on_bob(CX_FAST_KEY, HEAP, 17), LOCAL_PROTECTION);
	connect(false, true);
	EQUAL(register_on_bob(CX_KEY, HEAP, 1), LOCAL_PROTECTION);
	connect(false, true);
	EQUAL(register_on_bob(CX_FAST_KEY, HEAP, 16), 0);
	EQUAL(register_on_bob(CX_FAST_KEY + 1, HEAP, 1), LOCAL_PROTECTION);
}

TEST(connectx_resized_cq_ends_its_old_ring)
{
	u8 *in;
	u32 ring;

	connect(false, false);
	in = inbox(&alice);
	put32(in, 0x0c, __builtin_ctz(CQ_ENTRIES) << 24);
	ring = cx_map_ring(&alice, CQ_ENTRIES * 32, in + 0x18);
	EQUAL(command(&alice, 0x2c, a.cqn), 0);
	EQUAL(cx_next_syndrome(&a), 0);
	EQUAL(a.cqe[31] & 0x1f, 0x16);

	a.cq = ring;
	EQUAL(cx_next_syndrome(&a), CX_NO_CQE);
	send_for_laps();
}

TEST(connectx3_reports_a_new_lid)
{
	const u8 *event;

	cx_activate_both(true);
	while (cx_next_event(&bob))
		continue;
	bob.lid = 9;
	EQUAL(set_port(&bob, 0), 0);
	event = cx_next_event(&bob);
	CHECK(event && get32(event, 0) == 0x1d0015 && event[7] == 1 && get32(event, 0x0c) == 4);
	EQUAL(set_port(&bob, 0), 0);
	CHECK(!cx_next_event(&bob));
}

TEST(connectx_port_can_be_ethernet)
{
	CHECK(hcasim_inject_fault(alice.hca, "ethernet-port 1"));
	rig_use(hcasim_find_chip("connectx3"));
	CHECK(hcasim_inject_fault(alice.hca, "ethernet-port 3"));
	inject(&alice, "ethernet-port 2");
	cx_init_card(&alice, false);
	for (u32 port = 1; port <= 2; port++) {
		EQUAL(command(&alice, 0x43, port), 0);		/* QUERY_PORT */
		EQUAL(alice.memory[OUTBOX] & 3, port);
	}
	command(&alice, 0x09, 2);
	CHECK(took_violation(&alice, "Ethernet"));
}
