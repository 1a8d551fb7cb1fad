// SPDX-License-Identifier: GPL-2.0
/* Atomics, unreliable connections and multicast. */
#include "main.h"

#define QP_RTS		3
#define QP_SQ_ERROR	4
#define GROUP_LID	0xc001

static struct qp a, b;

static void connect(u32 service)
{
	const struct connection connection = { .psn = 0xfffffe, .retries = 7, .log_reads = 1 };

	activate_both();
	create_qp(&alice, &a, service);
	create_qp(&bob, &b, service);
	start_qp(&a, &b, connection);
	start_qp(&b, &a, connection);
}

static u64 little_endian(const struct card *card, u32 address)
{
	return __builtin_bswap64(get64(card->memory, address));
}

TEST(atomics_work_on_the_hosts_integers)
{
	u32 old = allocate(&alice, 8), word = allocate(&bob, 8);

	connect(RC);
	post_send(&a, (struct send) { FETCH_ADD, old, 8, .remote = word, .operand = 0x1ff });
	post_send(&a, (struct send) { FETCH_ADD, old, 8, .remote = word, .operand = 1 });
	EQUAL(little_endian(&alice, old), 0x1ff);
	post_send(&a, (struct send) { COMPARE_SWAP, old, 8, .remote = word, .operand = 7 });
	EQUAL(little_endian(&bob, word), 0x200);
	post_send(&a, (struct send) { COMPARE_SWAP, old, 8, .remote = word, .operand = 7,
				      .compare = 0x200 });
	EQUAL(little_endian(&bob, word), 7);
	for (int i = 0; i < 4; i++)
		EQUAL(get32(poll_cq(&a.cq), 0x14), 8);
}

TEST(an_atomic_whose_answer_is_lost_is_done_once)
{
	u32 old = allocate(&alice, 16), word = allocate(&bob, 8);

	connect(RC);
	bob.drop = 1;
	queue_send(&a, (struct send) { FETCH_ADD, old, 8, .remote = word, .operand = 5 });
	post_send(&a, (struct send) { FETCH_ADD, old + 8, 8, .remote = word, .operand = 5 });
	pass_time(100 * MS);
	EQUAL(next_syndrome(&a), SUCCESS);
	EQUAL(next_syndrome(&a), SUCCESS);
	EQUAL(little_endian(&alice, old), 0);
	EQUAL(little_endian(&alice, old + 8), 5);
	EQUAL(little_endian(&bob, word), 10);
}

TEST(a_misaligned_atomic_is_an_invalid_request)
{
	connect(RC);
	post_send(&a, (struct send) { FETCH_ADD, allocate(&alice, 8), 8, .remote = HEAP + 4 });
	EQUAL(next_syndrome(&a), 0x12);
	CHECK(took_event(&bob, 0x10, b.number));
}

TEST(uc_sends_and_writes_without_acknowledgements)
{
	u32 from = patterned(&alice, 6000), to = allocate(&bob, 6000);

	connect(UC);
	post_receive(&b, to + 3000, 3000);
	post_send(&a, (struct send) { WRITE, from, 3000, .remote = to });
	post_send(&a, (struct send) { SEND, from + 3000, .length = 3000 });
	EQUAL(next_syndrome(&a), SUCCESS);
	EQUAL(next_syndrome(&a), SUCCESS);
	EQUAL(poll_cq(&b.cq)[0x1c], 0x22);
	CHECK(same_bytes(&alice, from, &bob, to, 6000));
	EQUAL(counter(&bob, "packets_sent"), 0);
}

TEST(a_uc_message_with_a_gap_leaves_its_buffer_to_the_next)
{
	u32 from = patterned(&alice, 3000), to = allocate(&bob, 3000);

	connect(UC);
	post_send(&a, (struct send) { SEND, from, .length = 10 });
	post_receive(&b, to, 3000);
	alice.drop = 2;
	post_send(&a, (struct send) { SEND, from, .length = 3000 });
	EQUAL(next_syndrome(&b), NO_CQE);
	post_send(&a, (struct send) { SEND, from + 1, .length = 2000 });
	EQUAL(get32(poll_cq(&b.cq), 0x14), 2000);
	CHECK(same_bytes(&alice, from + 1, &bob, to, 2000));
}

TEST(a_bad_uc_request_stops_only_the_send_queue)
{
	connect(UC);
	post_send(&a, (struct send) { READ, HEAP, 8, .remote = HEAP });
	EQUAL(next_syndrome(&a), 0x02);
	EQUAL(qp_state(&a), QP_SQ_ERROR);

	inbox(&alice);
	EQUAL(command(&alice, 0x1d, a.number), 0);		/* SQERR2RTS */
	post_send(&a, (struct send) { WRITE, HEAP, 8, .remote = HEAP, .rkey = 0xbad });
	post_receive(&b, allocate(&bob, 8), 8);
	post_send(&a, (struct send) { SEND, HEAP, .length = 8 });
	EQUAL(next_syndrome(&b), SUCCESS);
	EQUAL(qp_state(&b), QP_RTS);
}

static void put_group(u8 *gid, u8 group)
{
	gid[0] = 0xff;
	gid[15] = group;
}

static u32 bucket_of(struct card *card, u8 group)
{
	put_group(inbox(card), group);
	EQUAL(command(card, 0x27, 0), 0);			/* MGID_HASH */
	return read_register(card, 0x80690);
}

static u8 write_group(struct qp *member, u32 index, u8 group, u32 next)
{
	u8 *entry = inbox(member->card);

	put32(entry, 0, next << 6);
	put_group(entry + 0x10, group);
	put32(entry, 0x20, BIT(31) | member->number);
	return command(member->card, 0x26, index);		/* WRITE_MGM */
}

static void send_to_group(u8 group)
{
	u8 *wqe = queue_send(&a, (struct send) {
		SEND, HEAP, 8, .dlid = BIT(23) | GROUP_LID, .dest_qp = 0xffffff, .qkey = QKEY,
		.unsignaled = true,
	});

	put_group(wqe + 0x20, group);
	ring(&a);
	settle();
}

TEST(multicast_follows_a_chain_and_reaches_the_sender_too)
{
	connect(UD);
	EQUAL(write_group(&a, bucket_of(&alice, 1), 1, 0), 0);
	EQUAL(write_group(&b, 5, 1, 0), 0);
	EQUAL(write_group(&b, bucket_of(&bob, 1), 9, 5), 0);
	post_receive(&a, allocate(&alice, 48), 48);
	post_receive(&b, allocate(&bob, 48), 48);

	send_to_group(5);
	EQUAL(next_syndrome(&b), NO_CQE);
	send_to_group(1);
	EQUAL(next_syndrome(&a), SUCCESS);
	EQUAL(next_syndrome(&b), SUCCESS);
}

TEST(a_multicast_entry_must_be_written_before_it_is_linked)
{
	connect(UD);
	EQUAL(write_group(&a, 0, 1, 5), 0x03);
	CHECK(took_violation(&alice, "has not been written"));
}
