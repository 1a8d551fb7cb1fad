// SPDX-License-Identifier: GPL-2.0
/* The tests' driver for ConnectX: bring-up, and RC QPs. */
#include "connectx_driver.h"

#define TABLES		(1ULL << 32)	/* their ICM address, above the cMPT */
#define TABLE_PAGES_LOG	7
#define CMPT		(ICM + 0x80000)	/* the bus address of its four parts */
#define FIRST_MTT	32

void (*cx_watch_command)(struct card *card, u32 control, u32 modifier, u64 in_param);

static void map_pages(struct card *card, u32 opcode, u64 icm_address, u64 bus_address, u32 log_pages)
{
	u8 *in = inbox(card);

	put64(in, 0, icm_address);
	put64(in, 8, bus_address | log_pages);
	EQUAL(command(card, opcode, 1), 0);
}

void cx_start_firmware(struct card *card)
{
	card->toggles = true;
	card->toggle = false;
	map_pages(card, 0xfff, 0, 0x1000000, 11);			/* MAP_FA */
	EQUAL(command(card, 0xff6, 0), 0);				/* RUN_FW */
	EQUAL(command_with(card, 0xffd, 0, 0, TABLES + (1 << 20)), 0);	/* SET_ICM_SIZE */
	map_pages(card, 0xffc, 0, 0x2000000, 12);			/* MAP_ICM_AUX */
	for (u64 part = 0; part < 4; part++)
		map_pages(card, 0xffa, part << 30, CMPT + part * 0x4000, 2);
	map_pages(card, 0xffa, TABLES, ICM, TABLE_PAGES_LOG);		/* MAP_ICM */
}

u8 *cx_describe_hca(struct card *card, bool large_entries)
{
	u8 *in = inbox(card);

	put32(in, 0x00, 2 << 24);
	put32(in, 0x14, 1);
	put64(in, 0x30, TABLES | 0x00000 | 8);		/* QPC */
	put32(in, 0x58, large_entries ? 3 << 29 : 0);
	put64(in, 0x60, TABLES | 0x10000);		/* ALTC */
	put64(in, 0x70, TABLES | 0x14000);		/* AUXC */
	put64(in, 0x90, TABLES | 0x18000 | 2);		/* RDMARC */
	put64(in, 0x48, TABLES | 0x20000 | 7);		/* SRQC */
	put64(in, 0x50, TABLES | 0x28000 | 8);		/* CQC */
	put64(in, 0x80, TABLES | 0x30000 | 4);		/* EQC */
	put64(in, 0xc0, TABLES | 0x38000);		/* multicast */
	put32(in, 0xd0, 6);
	put32(in, 0xd4, 2);
	put32(in, 0xd8, 3);
	put64(in, 0xf0, TABLES | 0x40000);		/* dMPT */
	put32(in, 0xf8, 9);
	put64(in, 0x100, TABLES | CX_MTT);
	put32(in, 0x128, 8 << 8);			/* UARs */
	return in;
}

/* Returns the offset of so many unused MTT entries. */
static u32 take_mtt(struct card *card, u32 count)
{
	card->mtts += count;
	return (FIRST_MTT + card->mtts - count) * 8;
}

/* Allocates a ring, and fills in a context's pointer to it. */
u32 cx_map_ring(struct card *card, u32 size, u8 *pointer)
{
	u32 ring = allocate(card, size), pages = (size + 4095) / 4096, mtt = take_mtt(card, pages);

	for (u32 page = 0; page < pages; page++)
		put64(card->memory + ICM + CX_MTT, mtt + 8 * page, (ring + page * 4096) | 1);
	put64(pointer, 0, mtt);
	return ring;
}

static void create_regions(struct card *card)
{
	u8 *in = describe_region(card, CX_KEY >> 8, 0, UINT64_MAX);

	EQUAL(command(card, 0x0d, CX_KEY >> 8), 0);		/* SW2HW_MPT */
	describe_region(card, CX_FAST_KEY >> 8, 0, 0);
	put32(in, 0x00, 3U << 28 | 0x100);
	put32(in, 0x0c, 0x1b << 24 | PD);
	put32(in, 0x30, take_mtt(card, 16));
	put32(in, 0x34, 16);
	EQUAL(command(card, 0x0d, CX_FAST_KEY >> 8), 0);
}

void cx_init_card(struct card *card, bool large_entries)
{
	u8 *in;

	cx_start_firmware(card);
	cx_describe_hca(card, large_entries);
	EQUAL(command(card, 0x07, 0), 0);			/* INIT_HCA */
	card->entry_size = large_entries ? 64 : 32;
	create_regions(card);

	in = inbox(card);
	put32(in, 0x00, 0x900);
	put32(in, 0x0c, __builtin_ctz(EQ_ENTRIES) << 24);
	card->eq_ring = cx_map_ring(card, EQ_ENTRIES * card->entry_size, in + 0x18);
	card->eq_consumed = 0;
	EQUAL(command(card, 0x13, 8), 0);			/* SW2HW_EQ */
	EQUAL(command_with(card, 0x12, 0, 8, UINT64_MAX), 0);	/* MAP_EQ */
}

/* Returns the contents of entry number @count, unless it is unwritten. */
static const u8 *written_entry(const struct card *card, u32 ring, u32 entries, u32 count)
{
	const u8 *entry = card->memory + ring + (count % entries + 1UL) * card->entry_size - 32;

	return !(entry[31] & 0x80) == !(count & entries) ? entry : NULL;
}

const u8 *cx_next_event(struct card *card)
{
	const u8 *entry = written_entry(card, card->eq_ring, EQ_ENTRIES, card->eq_consumed);

	if (entry)
		hcasim_write(card->hca, HCASIM_BAR_UAR, 2 * 4096 + 0x800, 4, ++card->eq_consumed);
	return entry;
}

void cx_activate_both(bool large_entries)
{
	struct card *const cards[] = { &alice, &bob };

	rig_use(hcasim_find_chip("connectx3"));
	for (size_t i = 0; i < ARRAY_SIZE(cards); i++) {
		cards[i]->watch_command = cx_watch_command;
		cx_init_card(cards[i], large_entries);
		EQUAL(command(cards[i], 0x09, 1), 0);		/* INIT_PORT */
	}
	for (size_t i = 0; i < ARRAY_SIZE(cards); i++) {
		EQUAL(set_port(cards[i], 3), 0);
		EQUAL(set_port(cards[i], 4), 0);
	}
}

static void create_rc_qp(struct card *card, struct cx_qp *qp, bool privileged)
{
	u8 *in = inbox(card), *context = in + 8;

	*qp = (struct cx_qp) {
		.card = card, .number = 0x550080 + card->qps++, .cqn = 0x80 + card->cqs++,
		.record = allocate(card, 16),
	};
	qp->cq = cx_map_ring(card, CQ_ENTRIES * card->entry_size, in + 0x18);
	put32(in, 0x0c, __builtin_ctz(CQ_ENTRIES) << 24 | CX_UAR);
	put32(in, 0x14, 8);
	put64(in, 0x38, qp->record + 8);
	EQUAL(command(card, 0x16, qp->cqn), 0);			/* SW2HW_CQ */

	inbox(card);
	qp->sq = cx_map_ring(card, CX_SQ_SLOTS * STRIDE + RING_SLOTS * CX_RQ_STRIDE, context + 0xc8);
	qp->rq = qp->sq + CX_SQ_SLOTS * STRIDE;
	memset(card->memory + qp->sq, 0xff, (size_t)CX_SQ_SLOTS * STRIDE);
	put32(context, 0x04, PD);
	put32(context, 0x08, 4 << 19 | 1 << 16 | 6 << 11 | 3 << 8 | privileged << 4);
	put32(context, 0x0c, CX_UAR);
	put32(context, 0x70, privileged << 11);
	put32(context, 0x7c, qp->cqn);
	put32(context, 0x90, 0xe000);
	put32(context, 0x9c, qp->cqn);
	put64(context, 0xa0, qp->record);
	EQUAL(command(card, 0x19, qp->number), 0);		/* RST2INIT */
}

static void start_rc_qp(struct cx_qp *qp, const struct cx_qp *peer)
{
	u8 *context = inbox(qp->card) + 8;

	put32(context, 0x08, 5U << 29 | 30 << 24);		/* MTU 4096 */
	put32(context, 0x14, peer->number);
	put32(context, 0x1c, peer->card->lid);
	put32(context, 0x20, 14 << 27);
	put32(context, 0x38, 0x83U << 24);
	put32(context, 0x70, 7 << 16 | 7 << 13);
	put32(context, 0x90, 0xe000);
	EQUAL(command(qp->card, 0x1a, qp->number), 0);		/* INIT2RTR */
	EQUAL(command(qp->card, 0x1b, qp->number), 0);		/* RTR2RTS */
}

void cx_connect(struct cx_qp *a, struct cx_qp *b, bool privileged)
{
	create_rc_qp(&alice, a, privileged);
	create_rc_qp(&bob, b, privileged);
	start_rc_qp(a, b);
	start_rc_qp(b, a);
}

static u8 *wqe_at(const struct cx_qp *qp, u32 count)
{
	return qp->card->memory + qp->sq + count % CX_SQ_SLOTS * (size_t)STRIDE;
}

/* The WQE asks for a completion. Its segments start at byte 16. */
u8 *cx_next_wqe(struct cx_qp *qp)
{
	u8 *wqe = wqe_at(qp, qp->sends);

	put64(wqe, 0x08, 0xcULL << 32);
	return wqe;
}

void cx_finish_wqe(struct cx_qp *qp, u32 opcode, u32 units)
{
	put32(wqe_at(qp, qp->sends + CX_HEADROOM), 64, UINT32_MAX);
	put32(wqe_at(qp, qp->sends), 0x04, units);
	put32(wqe_at(qp, qp->sends), 0x00, (qp->sends & CX_SQ_SLOTS ? 1U << 31 : 0) | opcode);
	qp->sends++;
}

void cx_ring(struct cx_qp *qp)
{
	hcasim_write(qp->card->hca, HCASIM_BAR_UAR, CX_UAR * 4096 + 0x14, 4, qp->number << 8);
	settle();
}

void cx_put_pointer(u8 *segment, u32 address, u32 length, u32 key)
{
	put32(segment, 0, length);
	put32(segment, 4, key);
	put64(segment, 8, address);
}

/* Writes the segment of a WQE of 4 units. The region starts at 0, with its pages reversed. */
void cx_describe_registration(struct cx_qp *qp, u32 key, u32 buffer, u32 pages)
{
	u8 *segment = memset(cx_next_wqe(qp) + 16, 0, 48);
	u32 list = qp->record + 64;

	for (u32 page = 0; page < pages; page++)
		put64(qp->card->memory, list + 8 * page, (buffer + (pages - 1 - page) * 4096) | 1);
	put32(segment, 0x00, 0x78000000);
	put32(segment, 0x04, key);
	put64(segment, 0x08, list);
	put64(segment, 0x18, pages * 4096UL);
	put32(segment, 0x24, 12);
}

void cx_post_receive(struct cx_qp *qp, u32 address, u32 length)
{
	u8 *wqe = qp->card->memory + qp->rq + qp->receives % RING_SLOTS * (size_t)CX_RQ_STRIDE;

	cx_put_pointer(wqe, address, length, CX_KEY);
	cx_put_pointer(wqe + 16, 0, 0, 0x100);
	put32(qp->card->memory, qp->record, ++qp->receives & 0xffff);
}

/* Returns 0 for a success. */
u32 cx_next_syndrome(struct cx_qp *qp)
{
	qp->cqe = written_entry(qp->card, qp->cq, CQ_ENTRIES, qp->polled);
	if (!qp->cqe)
		return CX_NO_CQE;
	put32(qp->card->memory, qp->record + 8, ++qp->polled);
	return (qp->cqe[31] & 0x1f) == 0x1e ? qp->cqe[0x1b] : 0;
}
