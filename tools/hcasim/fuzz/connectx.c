// SPDX-License-Identifier: GPL-2.0
/* What an input can do to two connected ConnectX adapters. */
#include "tests/connectx_driver.h"

#include "connectx.h"
#include "scene.h"

#define BUFFER_PAGES 4

static struct example commands[96];
static size_t command_count;
static struct cx_qp qps[2];
static u32 buffer;		/* at the same address in both hosts */

static void record_command(struct card *card, u32 control, u32 modifier, u64 in_param)
{
	if (card != &alice)
		return;
	CHECK(command_count < ARRAY_SIZE(commands));
	commands[command_count] = (struct example) { control, modifier, in_param, {} };
	memcpy(commands[command_count++].mailbox, card->memory + INBOX, EXAMPLE_SIZE);
}

static void connect_both(bool large_entries)
{
	cx_activate_both(large_entries);
	cx_connect(&qps[0], &qps[1], true);
	buffer = patterned(&alice, BUFFER_PAGES * 4096);
	EQUAL(allocate(&bob, BUFFER_PAGES * 4096), buffer);
}

/* Those of the bring-up, and one of each of the other kinds */
void cx_collect_examples(void)
{
	u8 *in;

	rig_start();
	cx_watch_command = record_command;
	connect_both(false);
	cx_watch_command = NULL;

	in = inbox(&alice);
	put32(in, 0x00, 3 << 24);
	put32(in, 0x04, 1 << 24);
	put32(in, 0x0c, 5 << 24);
	put64(in, 0x10, 32UL * 8);
	put64(in, 0x18, 32UL * 8);
	put64(in, 0x28, buffer);
	{
		/* Opcodes with their modifiers */
		const u32 others[][2] = {
			{ 0x35, 0x40 }, { 0x37, 0x40 }, { 0x36, 0x40 }, { 0x2c, qps[0].cqn },
			{ 0x18, qps[0].cqn }, { 0x17, qps[0].cqn }, { 0x22, qps[0].number },
			{ 0x1e, qps[0].number }, { 0x1f, qps[0].number }, { 0x2021, qps[0].number },
			{ 0x0f, CX_FAST_KEY >> 8 }, { 0x2f, 0 }, { 0x0c, 1 }, { 0x0a, 1 }, { 0x43, 1 },
			{ 0x2034, 0x100 }, { 0x23, 0x40 }, { 0x25, 1 }, { 0x26, 1 }, { 0x14, 8 },
			{ 0x03, 0 }, { 0x0b, 0 }, { 0x08, 0 },
		};

		for (size_t i = 0; i < ARRAY_SIZE(others); i++)
			record_command(&alice, others[i][0], others[i][1], INBOX);
	}
	rig_finish();
}

static void issue_command(struct input *input, struct cx_qp *qp)
{
	const struct example *example = &commands[take(input, 1) % command_count];
	u8 *mailbox = memcpy(inbox(qp->card), example->mailbox, EXAMPLE_SIZE);
	u32 control = usually(input, example->control);

	for (u32 count = take(input, 1) % 3; count; count--)
		spoil_word(input, mailbox, EXAMPLE_SIZE);
	post_command(qp->card, control, usually(input, example->modifier), example->in_param);
}

static void access_register(struct input *input, struct cx_qp *qp)
{
	static const u32 control[] = { 0x1f020, 0x80680, 0x80698, 0x8069c, 0xf0010, 0xf0058, 0xf03fc };
	static const u32 uar[] = {
		0x2800, CX_UAR * 4096 + 0x14, CX_UAR * 4096 + 0x20, CX_UAR * 4096 + 0x24,
		(4 << 20) + CX_UAR * 4096 + 4,
	};
	const u32 values[] = { qp->number << 8, 0x12000000 | qp->cqn, qp->polled, 1U << 31, 0 };
	enum hcasim_bar bar = rarely(input) ? HCASIM_BAR_CONTROL : HCASIM_BAR_UAR;
	u32 offset = bar == HCASIM_BAR_UAR ? usually(input, CHOOSE(input, uar)) % (8 << 20) :
					     usually(input, CHOOSE(input, control)) % (1 << 20);

	if (rarely(input))
		hcasim_read(qp->card->hca, bar, offset, 4);
	else
		hcasim_write(qp->card->hca, bar, offset, 4, usually(input, CHOOSE(input, values)));
}

static void send_something(struct input *input, struct cx_qp *qp)
{
	static const u32 opcodes[] = {
		SEND, SEND_INVALIDATE, WRITE, WRITE_IMM, READ, FAST_REGISTER, LOCAL_INVALIDATE,
	};
	static const u32 lengths[] = { 1, 100, 4096, 4097, BUFFER_PAGES * 4096 };
	u32 opcode = CHOOSE(input, opcodes), key = CX_FAST_KEY + take(input, 1) % 2, units = 3;
	u8 *wqe = cx_next_wqe(qp);

	put32(wqe, 12, key);
	put64(wqe, 16, take(input, 1) % 2 ? buffer : 0);
	put32(wqe, 24, get64(wqe, 16) ? CX_KEY : key);
	cx_put_pointer(wqe + 32, buffer, CHOOSE(input, lengths), CX_KEY);
	if (opcode == SEND || opcode == SEND_INVALIDATE) {
		memcpy(wqe + 16, wqe + 32, 16);
		units = 2;
	} else if (opcode == FAST_REGISTER) {
		cx_describe_registration(qp, key, buffer, BUFFER_PAGES);
		units = 4;
	}
	cx_finish_wqe(qp, opcode, units);
	if (rarely(input))
		spoil_word(input, wqe, 64);
	cx_ring(qp);
}

static void receive_something(struct input *input, struct cx_qp *qp)
{
	cx_post_receive(qp, usually(input, buffer), usually(input, BUFFER_PAGES * 4096));
	cx_next_syndrome(qp);
}

static void spoil_memory(struct input *input, struct cx_qp *qp)
{
	const u32 places[] = { qp->record, qp->sq, qp->rq, ICM + CX_MTT + 32 * 8 };

	spoil_word(input, qp->card->memory + CHOOSE(input, places), 256);
}

static void wait_a_while(struct input *input, struct cx_qp *qp)
{
	qp->card->drop = rarely(input) ? take(input, 1) : 0;
	skip_time(take(input, 1) * MS);
}

void cx_play(struct input *input)
{
	static void (*const actions[])(struct input *input, struct cx_qp *qp) = {
		send_something, send_something, send_something, receive_something,
		receive_something, issue_command, access_register, spoil_memory, wait_a_while,
	};

	connect_both(take(input, 1) % 2);
	while (input->next < input->end) {
		struct cx_qp *qp = &qps[take(input, 1) % 2];

		CHOOSE(input, actions)(input, qp);
		settle();
	}
}
