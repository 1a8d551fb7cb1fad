// SPDX-License-Identifier: GPL-2.0
/*
 * What an input can do to an adapter.  Most actions start from something good
 * and change a little of it, since random bytes rarely pass the first check.
 */
#include <stdio.h>

#include "wire/packet.h"

#include "actions.h"
#include "scene.h"

#define GO		BIT(23)
#define WANTS_EVENT	BIT(22)

static struct qp *choose_qp(struct input *input, struct node *node)
{
	static const u8 weighted[] = { PLAIN_RC, PLAIN_RC, PLAIN_RC, SHARED_RC, DATAGRAM, QP0, QP1 };

	return &node->qps[CHOOSE(input, weighted)];
}

static u32 choose_length(struct input *input)
{
	static const u32 lengths[] = { 0, 1, 256, 288, 1024, 1025, 2048, 3000, 9000 };

	return usually(input, CHOOSE(input, lengths));
}

static u32 choose_key(struct input *input)
{
	return usually(input, take(input, 1) % 2 ? PAGED_KEY : KEY);
}

static const struct card *peer_of(const struct node *node)
{
	return node->card == &alice ? &bob : &alice;
}

static void access_register(struct input *input, struct node *node)
{
	static const struct place {
		enum hcasim_bar bar;
		u32 offset, words;
	} places[] = {
		{ HCASIM_BAR_CONTROL, 0x61748, 2 }, { HCASIM_BAR_CONTROL, 0x72000, 8 },
		{ HCASIM_BAR_CONTROL, 0x80680, 7 }, { HCASIM_BAR_CONTROL, 0x82a50, 16 },
		{ HCASIM_BAR_CONTROL, 0xf0010, 1 }, { HCASIM_BAR_CONTROL, 0xf00d8, 2 },
		{ HCASIM_BAR_UAR, 0, 8 }, { HCASIM_BAR_UAR, UAR * 4096 + 0x10, 2 },
		{ HCASIM_BAR_UAR, UAR * 4096 + 0x18, 2 }, { HCASIM_BAR_UAR, UAR * 4096 + 0x20, 2 },
		{ HCASIM_BAR_UAR, UAR * 4096 + 0x28, 2 }, { HCASIM_BAR_CONTROL, 0x80700, 4 },
		{ HCASIM_BAR_DDR, ICM_MTT + 0x400, 64 },
	};
	const struct place *place = &CHOOSE(input, places);
	u32 offset = usually(input, place->offset + take(input, 1) % place->words * 4);
	unsigned int size = rarely(input) ? BIT(take(input, 1) % 4) : 4;

	offset %= place->bar == HCASIM_BAR_CONTROL ? 1 << 20 : 8 << 20;
	if (rarely(input))
		hcasim_read(node->card->hca, place->bar, offset, size);
	else
		hcasim_write(node->card->hca, place->bar, offset, size,
			     size == 8 ? take(input, 8) : spoil(input, 0));
}

static void ring_doorbell(struct input *input, struct node *node)
{
	const struct qp *qp = choose_qp(input, node);
	bool for_cq = take(input, 1) % 2;
	u32 first = for_cq ? 2 << 24 | qp->cq.number : 1 << 24 | qp->rung << 8 | SEND;
	u32 second = for_cq ? qp->cq.consumed : qp->number << 8 | 2;

	first = spoil(input, first);
	hcasim_write(node->card->hca, HCASIM_BAR_UAR, UAR * 4096 + (for_cq ? 0x20 : 0x10), 8,
		     (u64)first << 32 | usually(input, second));
}

static u8 *fill_mailbox(struct card *card, const struct example *example)
{
	return memcpy(inbox(card), example->mailbox, EXAMPLE_SIZE);
}

/* Most of a mailbox is reserved, so this prefers words that are in use. */
static void spoil_mailbox(struct input *input, u8 *mailbox)
{
	size_t at = take(input, 1) * 4 % EXAMPLE_SIZE;

	if (take(input, 1) % 2)
		for (size_t left = EXAMPLE_SIZE / 4; left && !get32(mailbox, at); left--)
			at = (at + 4) % EXAMPLE_SIZE;
	else if (!rarely(input))
		at %= 0x80;
	spoil_word(input, mailbox + at, 4);
}

static void issue_command(struct input *input, struct node *node)
{
	const struct example *example = &examples[take(input, 1) % example_count];
	u32 control = usually(input, example->control | (take(input, 1) % 2 ? WANTS_EVENT : 0));
	u32 modifier = usually(input, example->modifier);
	u32 high = usually(input, example->in_param >> 32), low = usually(input, example->in_param);
	u8 *mailbox = fill_mailbox(node->card, example);

	for (u32 count = take(input, 1) % 4; count; count--)
		spoil_mailbox(input, mailbox);

	if (rarely(input)) {
		const u32 words[] = { high, low, modifier, 0, OUTBOX, 0, GO | control, 0 };

		for (u32 i = 0; i < ARRAY_SIZE(words); i++)
			hcasim_write(node->card->hca, HCASIM_BAR_UAR, 4 * i, 4, words[i]);
	} else {
		post_command(node->card, control, modifier, (u64)high << 32 | low);
	}
	settle();
}

static void forget_work(struct qp *qp)
{
	qp->sent = qp->rung = qp->received = 0;
	put32(db_record(qp->card, qp->rq_record), 0, 0);
}

/* Resets the first adapter and brings it up again, with some commands changed. */
static void rebuild_adapter(struct input *input, struct node *node)
{
	u8 victims[3];

	for (size_t i = 0; i < ARRAY_SIZE(victims); i++)
		victims[i] = take(input, 1) % bring_up_examples;
	for (size_t i = 0; i < QPS; i++)
		forget_work(&nodes[0].qps[i]);
	hcasim_reset(alice.hca);

	for (size_t i = 0; i < bring_up_examples; i++) {
		u8 *mailbox = fill_mailbox(&alice, &examples[i]);

		if (memchr(victims, (int)i, sizeof(victims)))
			spoil_mailbox(input, mailbox);
		post_command(&alice, examples[i].control, examples[i].modifier,
			     examples[i].in_param);
		settle();
	}
}

/* Takes a QP back to RESET and up again, with other attributes. */
static void rebuild_qp(struct input *input, struct node *node)
{
	struct qp *qp = choose_qp(input, node);

	post_command(node->card, 0x3021, qp->number, 0);
	settle();
	forget_work(qp);

	for (size_t i = 0; i < example_count; i++) {
		const struct example *example = &examples[i];

		if (example->modifier != qp->number || example->control < 0x19 ||
		    example->control > 0x1b)
			continue;
		fill_mailbox(node->card, example);
		if (example->control == 0x1a)
			put32(node->card->memory + INBOX, 8 + 0x24, peer_of(node)->lid);
		for (u32 count = take(input, 1) % 3; count; count--)
			spoil_word(input, node->card->memory + INBOX, 0xc0);
		post_command(node->card, example->control, qp->number, INBOX);
		settle();
	}
}

static void send_work(struct input *input, struct node *node)
{
	static const u32 opcodes[] = { SEND, SEND_IMM, WRITE, WRITE_IMM, READ, READ, 0 };
	struct qp *qp = choose_qp(input, node);
	u32 flags = take(input, 1);
	struct send send = {
		.address = node->buffer,
		.remote = node->buffer + 4096,
		.immediate = peer_of(node)->lid << 16,
		.unsignaled = flags & 1,
		.solicited = flags & 2,
		.fence = flags & 4,
		.is_inline = (flags & 0x18) == 0x18,
		.dlid = flags & 0x20 ? node->card->lid : peer_of(node)->lid,
		.dest_qp = qp->number,
		.qkey = QKEY,
	};
	u8 *wqe;

	send.opcode = qp->service == RC ? CHOOSE(input, opcodes) : SEND;
	send.length = send.is_inline ? take(input, 1) % 60 : choose_length(input);
	send.key = choose_key(input);
	send.rkey = choose_key(input);
	wqe = queue_send(qp, send);
	while (rarely(input))
		spoil_word(input, wqe, 0x50);
	if ((flags & 0xc0) != 0xc0)
		ring(qp);
}

static void receive_work(struct input *input, struct node *node)
{
	struct qp *qp = choose_qp(input, node);
	u8 *srq_record = db_record(node->card, node->srq_record);

	if (qp == &node->qps[SHARED_RC])
		put32(srq_record, 0, get32(srq_record, 0) + 1);
	else
		post_receive(qp, node->buffer + 4096, choose_length(input));
}

static void poll_and_arm(struct input *input, struct node *node)
{
	struct cq *cq = &choose_qp(input, node)->cq;
	u32 choice = take(input, 1);

	for (u32 i = 0; i < choice % 8; i++) {
		poll_cq(cq);
		next_event(node->card);
	}
	write_register(node->card, 0x6174c, BIT(EQN));
	arm_cq(cq, 1 + choice / 8 % 2, choice / 16 % 4);
}

static void spoil_memory(struct input *input, struct node *node)
{
	const struct qp *qp = choose_qp(input, node);
	const u32 areas[] = {
		qp->sq, qp->rq, qp->cq.ring, node->card->eq_ring, node->srq_ring, node->buffer,
		ICM + ICM_MTT + 0x80, ICM + ICM_UARC + UAR * 4096,
	};
	u8 *area = node->card->memory + CHOOSE(input, areas);

	spoil_word(input, area, rarely(input) ? 1024 : 192);
}

static void receive_packet(struct input *input, struct node *node)
{
	static const u8 syndromes[] = { 0x1f, 0x1f, 0x21, 0x60, 0x61, 0x62, 0x63, 0x64 };
	static const u8 payload[MAX_MTU];
	const struct qp *qp = choose_qp(input, node);
	u8 frame[HCASIM_MAX_FRAME] = {};
	struct packet packet = {
		.vl = qp == &node->qps[QP0] ? MANAGEMENT_VL : 0,
		.dlid = node->card->lid,
		.slid = peer_of(node)->lid,
		.pkey = 0xffff,
		.dest_qp = qp->service == MLX ? qp == &node->qps[QP1] : qp->number,
		.qkey = QKEY,
		.address = node->buffer,
		.payload = payload,
	};
	size_t length;

	packet.opcode = qp->service == RC ? take(input, 1) % 0x13 : UD_SEND + take(input, 1) % 2;
	packet.psn = FIRST_PSN + (rarely(input) ? spoil(input, 0) : take(input, 1) % 4);
	packet.ack_request = take(input, 1) % 2;
	packet.has_grh = rarely(input);
	put64(packet.grh, GRH_DGID + 8, 0x0002c90200000001 + 0x10UL * node->card->lid);
	packet.rkey = choose_key(input);
	packet.dma_length = choose_length(input);
	packet.syndrome = CHOOSE(input, syndromes);
	packet.length = min(choose_length(input), MAX_MTU);

	length = packet_build(&packet, frame);
	while (rarely(input))
		spoil_word(input, frame, 96);
	hcasim_receive(node->card->hca, 1, frame, usually(input, length) % (sizeof(frame) + 1));
	node->card->awake = true;
}

/* From the end of the input, where ASan sees a read that goes too far. */
static void receive_bytes(struct input *input, struct node *node)
{
	size_t length = min(take(input, 1), input->end - input->next);

	hcasim_receive(node->card->hca, 1, input->end - length, length);
	node->card->awake = true;
}

static void disturb_cable(struct input *input, struct node *node)
{
	node->card->drop = take(input, 1);
	node->card->frozen = rarely(input);
}

static void inject_fault(struct input *input, struct node *node)
{
	static const char *const names[] = {
		"log-commands", "catastrophic", "hold-completions", "hold-completions",
		"release-completions", "link-down", "link-up", "no-msix", "no-intx", "no-srq",
		"freeze", "thaw", "vanish", "pci-error fatal", "clear", "clear",
		"fail-command 2", "hang-command 2", "fail-command 2RST_QP", "lose-flushes 2",
		"drop-packets 2", "duplicate-packets 9", "fail-cqs 1",
	};
	char request[32] = {};

	snprintf(request, sizeof(request), "%s", CHOOSE(input, names));
	if (rarely(input))
		spoil_word(input, (u8 *)request, sizeof(request) - 4);
	hcasim_inject_fault(node->card->hca, request);
}

static void disturb_bus(struct input *input, struct node *node)
{
	hcasim_accepts_config(node->card->hca, take(input, 1), true);
	node->card->bus_master = !rarely(input);
	if (rarely(input))
		hcasim_reset(node->card->hca);
}

static void let_time_pass(struct input *input, struct node *node)
{
	skip_time(MS << take(input, 1) % 12);
}

void act(struct input *input)
{
	static void (*const actions[])(struct input *input, struct node *node) = {
		send_work, send_work, send_work, send_work, receive_work, poll_and_arm,
		issue_command, issue_command, issue_command, issue_command, rebuild_qp,
		access_register, ring_doorbell, spoil_memory, receive_packet, receive_packet,
		receive_bytes, disturb_cable, inject_fault, disturb_bus, let_time_pass,
		let_time_pass, rebuild_adapter,
	};
	u32 choice = take(input, 1);

	CHOOSE(input, actions)(input, &nodes[choice % 4 == 3]);
	if (choice / 4 % 4 != 3)
		settle();
}
