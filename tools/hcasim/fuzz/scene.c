// SPDX-License-Identifier: GPL-2.0
/* The states from which inputs start, and the good commands that they vary. */
#include "scene.h"

#define MAX_EXAMPLES	128
#define MAD_PACKET_SIZE	288

struct node nodes[2];
struct example examples[MAX_EXAMPLES];
size_t example_count, bring_up_examples;

static void create_paged_region(struct card *card)
{
	const u64 first = card->tavor ? DDR + ICM_MTT + 0x400 : 0x80;
	const u32 pages = 32, index = region_index(card, PAGED_KEY);
	u8 *in = inbox(card);

	put64(in, 0, first);
	for (u32 i = 0; i < pages; i++)
		put64(in, 0x10 + 8 * i, (HEAP + 4096 * i) | 1);
	EQUAL(command(card, 0x11, pages), 0);			/* WRITE_MTT */

	in = describe_region(card, index, HEAP, pages * 4096UL);
	put32(in, 0x00, 0x3d00);
	put64(in, 0x2c, first);
	EQUAL(command(card, 0x0d, index), 0);			/* SW2HW_MPT */
}

static void create_srq(struct node *node)
{
	struct card *card = node->card;
	u8 *in = inbox(card);

	node->srq_ring = allocate(card, SRQ_SLOTS * 64);
	node->srq_record = create_db_record(card, 5, SRQN);
	for (u32 i = 0; i < SRQ_SLOTS; i++) {
		u8 *wqe = card->memory + node->srq_ring + 64UL * i;

		put32(wqe, 0, node->srq_ring + 64 * ((i + 1) % SRQ_SLOTS));
		put_pointer(wqe + 16, node->buffer + 4096, 4096, KEY);
		put_pointer(wqe + 32, 0, 0, 0x100);
	}
	if (card->tavor) {
		put32(in, 0x04, 4);
		put32(in, 0x08, PD);
		put32(in, 0x0c, KEY);
		put32(in, 0x10, UAR);
	} else {
		put32(in, 0x00, 3 << 24);
		put32(in, 0x04, KEY);
		put32(in, 0x08, node->srq_record);
		put32(in, 0x0c, 2 << 29 | UAR);
		put32(in, 0x14, node->srq_ring);
		put32(in, 0x18, PD);
	}
	EQUAL(command(card, 0x35, SRQN), 0);			/* SW2HW_SRQ */
	put32(db_record(card, node->srq_record), 0, SRQ_SLOTS / 2);
	if (card->tavor)
		doorbell(card, 0x18, node->srq_ring, SRQN << 8 | SRQ_SLOTS / 2);
}

static void create_qps(struct node *node)
{
	struct card *card = node->card;
	u8 *context;

	create_qp(card, &node->qps[PLAIN_RC], RC);
	create_qp(card, &node->qps[DATAGRAM], UD);

	context = describe_qp(card, &node->qps[SHARED_RC], RC, 0);
	put32(context, 0x90, 0xc018);
	put32(context, 0xac, BIT(24) | SRQN);
	EQUAL(command(card, 0x19, node->qps[SHARED_RC].number), 0);

	for (u32 type = 0; type < 2; type++) {
		u32 number = 0x400 + 2 * type;

		EQUAL(command_with(card, 0x23, type, number, 0), 0);	/* CONF_SPECIAL_QP */
		describe_qp(card, &node->qps[QP0 + type], MLX, number);
		EQUAL(command(card, 0x19, number), 0);
	}
}

static void start_qps(struct node *node, const struct node *peer)
{
	const struct connection connection = {
		.psn = FIRST_PSN, .retries = 2, .rnr_retries = 2, .log_reads = 1,
	};
	u8 *headers = node->card->memory + node->buffer;

	for (size_t i = 0; i < QPS; i++) {
		start_qp(&node->qps[i], &peer->qps[i], connection);
		post_receive(&node->qps[i], node->buffer + 4096, 4096);
	}

	put32(headers, 0x00, 2 << 16 | peer->card->lid);
	put32(headers, 0x04, MAD_PACKET_SIZE / 4 << 16);
	put32(headers, 0x08, 0x6400ffff);
	put32(headers, 0x0c, 1);
	put32(headers, 0x14, QKEY);
}

static void connect_nodes(void)
{
	activate_both();
	for (size_t i = 0; i < 2; i++) {
		nodes[i].buffer = allocate(nodes[i].card, 16384);
		create_paged_region(nodes[i].card);
		create_srq(&nodes[i]);
		create_qps(&nodes[i]);
	}
	start_qps(&nodes[0], &nodes[1]);
	start_qps(&nodes[1], &nodes[0]);
}

void set_scene(enum scene scene)
{
	for (size_t i = 0; i < 2; i++) {
		struct card *card = i ? &bob : &alice;

		/* Actions on queues that were never made go to low memory. */
		nodes[i] = (struct node) { .card = card, .buffer = HEAP };
		for (size_t j = 0; j < QPS; j++)
			nodes[i].qps[j] = (struct qp) { .card = card, .cq.card = card };

		if (scene == FIRMWARE_RUNS)
			start_firmware(card);
		else if (scene == INITIALIZED)
			init_card(card);
	}
	if (scene == CONNECTED)
		connect_nodes();
}

static void keep_example(struct card *card, u32 control, u32 modifier, u64 in_param)
{
	struct example *example = &examples[example_count];

	CHECK(++example_count <= MAX_EXAMPLES);
	*example = (struct example) { control, modifier, in_param, {} };
	memcpy(example->mailbox, card->memory + INBOX, EXAMPLE_SIZE);
}

static void keep_mad_examples(void)
{
	static const u16 attributes[] = { 0x10, 0x11, 0x14, 0x15, 0x16, 0x17, 0x18, 0x31 };

	for (size_t i = 0; i < ARRAY_SIZE(attributes); i++) {
		put32(describe_smp(&alice, i < 2 ? 1 : 2, attributes[i]), 0x14,
		      attributes[i] == 0x18 ? 1 << 16 : 0);
		keep_example(&alice, 0x24, 1, INBOX);
	}
	/* An M_Key, the repression of a trap, and the performance agent. */
	put64(describe_smp(&alice, 2, 0x15), 0x40, 1);
	put64(alice.memory + INBOX, 0x50, (u64)(alice.lid << 16 | bob.lid) << 32);
	keep_example(&alice, 0x24, 1, INBOX);
	put64(describe_smp(&alice, 7, 0x02), 0x08, 1);
	keep_example(&alice, 0x24, 1, INBOX);
	put32(describe_smp(&alice, 2, 0x12), 0x40, 1 << 16);
	alice.memory[INBOX + 1] = 4;
	keep_example(&alice, 0x24, 1, INBOX);
	put32(alice.memory + INBOX, 0x00, 0x01040101);
	put32(alice.memory + INBOX, 0x10, 1 << 16);
	keep_example(&alice, 0x24, 1, INBOX);
}

/* The commands that bringing up does not use. */
static void keep_other_examples(void)
{
	const struct qp *qp = &nodes[0].qps[PLAIN_RC];
	const u32 qpn = qp->number, cqn = qp->cq.number, udn = nodes[0].qps[DATAGRAM].number;
	const u32 others[][3] = {
		{ 0x003 }, { 0x004 }, { 0x006 }, { 0x008 }, { 0x02f }, { 0x031 },
		{ 0xff8 }, { 0xff9, 1, 0x41000 }, { 0xffb }, { 0xffe },
		{ 0x00a, 1 }, { 0x00c, 1, INBOX },
		{ 0x00e, KEY >> 8 }, { 0x00f, PAGED_KEY >> 8 }, { 0x014, EQN }, { 0x015, EQN },
		{ 0x017, cqn }, { 0x018, cqn }, { 0x036, SRQN }, { 0x037, SRQN }, { 0x040, SRQN, 4 },
		{ 0x01c, qpn, INBOX }, { 0x01d, udn, INBOX }, { 0x01e, qpn },
		{ 0x01e, nodes[0].qps[SHARED_RC].number }, { 0x01f, BIT(31) | qpn },
		{ 0x020, qpn, INBOX }, { 0x3021, qpn }, { 0x3021, nodes[0].qps[SHARED_RC].number },
		{ 0x022, qpn }, { 0x02d, qpn, INBOX }, { 0x038, qpn, INBOX },
	};
	u8 *in = inbox(&alice);

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		keep_example(&alice, others[i][0], others[i][1], others[i][2]);

	put64(in, 0x04, qp->cq.ring);
	put32(in, 0x0c, 2 << 24);
	put32(in, 0x1c, KEY);
	keep_example(&alice, 0x102c, cqn, INBOX);		/* RESIZE_CQ */

	/* A small EQ on the interrupt line, and all events for it. */
	in = inbox(&alice);
	put32(in, 0x00, 0x900);
	put64(in, 0x04, alice.eq_ring);
	put32(in, 0x0c, 2 << 24);
	put32(in, 0x14, 37);
	keep_example(&alice, 0x13, EQN + 1, INBOX);		/* SW2HW_EQ */
	keep_example(&alice, 0x12, EQN + 1, UINT64_MAX);	/* MAP_EQ */
}

void collect_examples(void)
{
	rig_start();
	alice.watch_command = keep_example;
	set_scene(CONNECTED);
	bring_up_examples = example_count;
	keep_mad_examples();
	keep_other_examples();
	rig_finish();
}
