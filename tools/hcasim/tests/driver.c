// SPDX-License-Identifier: GPL-2.0
/* The tests' driver: commands, bring-up, events and ports. */
#include "driver.h"

#define HCR	0x80680
#define GO	BIT(23)
#define TOGGLE	BIT(21)

void write_register(struct card *card, u32 offset, u32 value)
{
	hcasim_write(card->hca, HCASIM_BAR_CONTROL, offset, 4, value);
}

void doorbell(struct card *card, u32 offset, u32 first, u32 second)
{
	hcasim_write(card->hca, HCASIM_BAR_UAR, UAR * 4096 + offset, 8, (u64)first << 32 | second);
}

u32 read_register(struct card *card, u32 offset)
{
	return hcasim_read(card->hca, HCASIM_BAR_CONTROL, offset, 4);
}

u8 *inbox(struct card *card)
{
	return memset(card->memory + INBOX, 0, 4096);
}

void post_command(struct card *card, u32 control, u32 modifier, u64 in_param)
{
	const u32 words[] = { in_param >> 32, in_param, modifier, 0, OUTBOX, 0xbeef0000,
			      GO | control | (card->toggles && !card->toggle ? TOGGLE : 0) };

	card->toggle = !card->toggle;
	if (card->watch_command)
		card->watch_command(card, control, modifier, in_param);
	for (u32 i = 0; i < ARRAY_SIZE(words); i++)
		write_register(card, HCR + 4 * i, words[i]);
}

u8 command_with(struct card *card, u32 opcode, u32 opcode_modifier, u32 modifier, u64 in_param)
{
	post_command(card, opcode_modifier << 12 | opcode, modifier, in_param);
	settle();
	EQUAL(read_register(card, HCR + 0x18) & GO, 0);
	return read_register(card, HCR + 0x18) >> 24;
}

u8 command(struct card *card, u32 opcode, u32 modifier)
{
	return command_with(card, opcode, 0, modifier, INBOX);
}

static void map(struct card *card, u32 opcode, u64 bus_address, u32 log_pages)
{
	put64(inbox(card), 8, bus_address | log_pages);
	EQUAL(command(card, opcode, 1), 0);
}

void start_firmware(struct card *card)
{
	if (card->tavor) {
		EQUAL(command(card, 0x01, 0), 0);		/* SYS_EN */
		return;
	}
	map(card, 0xfff, 0x1000000, 11);			/* MAP_FA */
	EQUAL(command(card, 0xff6, 0), 0);			/* RUN_FW */
	EQUAL(command_with(card, 0xffd, 0, 0, 1 << 20), 0);	/* SET_ICM_SIZE */
	map(card, 0xffc, 0x2000000, 2);				/* MAP_ICM_AUX */
	map(card, 0xffa, ICM, 8);				/* MAP_ICM */
}

u8 *describe_hca(struct card *card)
{
	u64 start = card->tavor ? DDR : 0;
	u8 *in = inbox(card);

	put32(in, 0x14, 1);
	put64(in, 0x30, start | 0x00000 | 11);		/* QPC */
	put64(in, 0x60, start | 0x80000);		/* EQPC */
	put64(in, 0x50, start | 0xa0000 | 8);		/* CQC */
	put64(in, 0x48, start | 0xa4000 | 7);		/* SRQC */
	put64(in, 0x80, start | 0xa5000 | 6);		/* EQC */
	put64(in, 0xc0, start | 0xa7000);		/* multicast */
	put32(in, 0xd0, 6);
	put32(in, 0xd4, 4);
	put32(in, 0xd8, 3);
	put64(in, 0x90, start | 0xa8000);		/* RDB */
	put64(in, 0x100, start | ICM_MTT);
	if (card->tavor) {
		put64(in, 0xf0, start | 0x100000);	/* MPT */
		put32(in, 0xf8, 13);
		return in;
	}
	put64(in, 0xf0, 0xa6000);			/* MPT */
	put32(in, 0xf8, 6);
	put32(in, 0x128, 2 << 8);			/* four UARs with one page each */
	put64(in, 0x138, ICM_UARC);
	return in;
}

u32 region_index(const struct card *card, u32 key)
{
	return card->tavor ? key : key >> 8;
}

/* A physical region with all rights, whose key has no tag. */
u8 *describe_region(struct card *card, u32 index, u64 start, u64 length)
{
	u8 *in = inbox(card);

	put32(in, 0x00, 0x7f00);
	put32(in, 0x08, index);
	put32(in, 0x0c, PD);
	put64(in, 0x10, start);
	put64(in, 0x18, length);
	return in;
}

u32 create_eq(struct card *card, u32 eqn, u32 interrupt)
{
	u32 ring = allocate(card, EQ_ENTRIES * 32);
	u8 *in = inbox(card);

	memset(card->memory + ring, 0x80, EQ_ENTRIES * 32UL);
	put32(in, 0x00, 1 << 18 | (card->tavor ? 0x100 : 0x900));
	put64(in, 0x04, ring);
	put32(in, 0x0c, __builtin_ctz(EQ_ENTRIES) << 24 | (card->tavor ? UAR : 0));
	put32(in, 0x14, interrupt);
	put32(in, card->tavor ? 0x10 : 0x18, PD);
	put32(in, 0x1c, KEY);
	EQUAL(command(card, 0x13, eqn), 0);			/* SW2HW_EQ */
	return ring;
}

void init_card(struct card *card)
{
	start_firmware(card);
	describe_hca(card);
	EQUAL(command(card, 0x07, 0), 0);			/* INIT_HCA */
	describe_region(card, region_index(card, KEY), 0, UINT64_MAX);
	EQUAL(command(card, 0x0d, region_index(card, KEY)), 0);	/* SW2HW_MPT */
	card->eq_ring = create_eq(card, EQN, 0x80);
	card->eq_consumed = 0;
	EQUAL(command_with(card, 0x12, 0, EQN, UINT64_MAX), 0);	/* MAP_EQ */
}

const u8 *next_event(struct card *card)
{
	u8 *entry = card->memory + card->eq_ring + card->eq_consumed % EQ_ENTRIES * 32UL;

	if (entry[31] & 0x80)
		return NULL;
	entry[31] = 0x80;
	card->eq_consumed++;
	if (card->tavor)
		doorbell(card, 0x28, 4 << 24 | EQN, card->eq_consumed % EQ_ENTRIES);
	else
		write_register(card, 0x72000 + 8 * EQN, card->eq_consumed);
	return entry;
}

bool took_event(struct card *card, u32 type, u32 number)
{
	const u8 *entry = next_event(card);

	return entry && entry[1] == type && get32(entry, 4) == number;
}

u8 *describe_smp(struct card *card, u32 method, u32 attribute)
{
	u8 *mad = inbox(card);

	put32(mad, 0x00, 0x01010100 | method);
	put32(mad, 0x10, attribute << 16);
	return mad;
}

const u8 *run_mad(struct card *card)
{
	EQUAL(command_with(card, 0x24, 3, 1, INBOX), 0);	/* MAD_IFC */
	return card->memory + OUTBOX;
}

/* Returns the MAD's status. */
u32 set_port(struct card *card, u32 state)
{
	u8 *mad = describe_smp(card, 2, 0x15);

	put32(mad, 0x50, card->lid << 16 | alice.lid);
	put32(mad, 0x60, state << 24);
	return get32(run_mad(card), 4) >> 16;
}

u32 port_state(struct card *card)
{
	describe_smp(card, 1, 0x15);
	return run_mad(card)[0x60] & 0xf;
}

void open_port(struct card *card)
{
	put32(inbox(card), 0, 0x4340);
	EQUAL(command(card, 0x09, 1), 0);			/* INIT_IB */
}

static void activate(struct card *card)
{
	EQUAL(set_port(card, 3), 0);
	EQUAL(set_port(card, 4), 0);
	CHECK(took_event(card, 0x09, 0));
}

void activate_both(void)
{
	init_card(&alice);
	init_card(&bob);
	open_port(&alice);
	open_port(&bob);
	activate(&alice);
	activate(&bob);
}
