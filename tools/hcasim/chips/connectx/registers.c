// SPDX-License-Identifier: GPL-2.0
/* Decoding of accesses to the control registers, the UARs and the BlueFlame pages. */
#include "adapter/reset.h"
#include "chips/common/hcr.h"
#include "chips/common/mmio.h"

#include "cq.h"
#include "eq.h"
#include "registers.h"
#include "send.h"
#include "state.h"

enum {
	REG_HCR			= 0x80680,
	REG_OWNERSHIP		= 0x8069c,
	REG_RESET		= 0xf0010,
	REG_FLASH_SEMAPHORE	= 0xf03fc,

	UAR_SEND		= 0x14,
	UAR_CQ			= 0x20,
	UAR_EQS			= 0x800,
	EQS_PER_UAR		= 4,
	EQ_DOORBELL_STRIDE	= 8,

	BLUEFLAME_START		= PAGE_BYTES << LOG_UARS,
	BLUEFLAME_HALF		= 1 << (LOG_BLUEFLAME_SIZE - 1),
	BLUEFLAME_QPN_WORD	= 0x04,
	QPN_SHIFT		= 8,
};

/* Any word but 0 at the start of the error buffer reports an error. */
#define ERROR_DUMP 0xdead0001

/* Whoever reads 0 has taken it. */
static u32 take_semaphore(bool *is_taken)
{
	bool was_taken = *is_taken;

	*is_taken = true;
	return was_taken;
}

static u32 read_word(struct hcasim *hca, enum hcasim_bar bar, u32 offset)
{
	if (bar == HCASIM_BAR_CONTROL) {
		if (within(offset, REG_HCR, HCR_SIZE))
			return get32(chip_state(hca)->commands.hcr, offset - REG_HCR);
		if (within(offset, REG_ERROR_BUFFER, ERROR_BUFFER_WORDS * 4))
			return chip_state(hca)->error_reported && offset == REG_ERROR_BUFFER ?
			       ERROR_DUMP : 0;
		if (offset == REG_OWNERSHIP)
			return take_semaphore(&to_connectx(hca)->is_owned);
		if (offset == REG_FLASH_SEMAPHORE)
			return take_semaphore(&to_connectx(hca)->is_flash_locked);
	}
	violation(hca, "read of BAR%d + %#x, which is not a readable register", bar, offset);
	return 0;
}

u64 cx_read(struct hcasim *hca, enum hcasim_bar bar, u32 offset, unsigned int size)
{
	u64 value = 0;

	if (!access_is_legal(hca, bar, offset, size))
		return UINT64_MAX;
	for (u32 at = offset; at - offset < size; at += 4)
		value = value << 32 | read_word(hca, bar, at);
	return value;
}

static void write_control(struct hcasim *hca, u32 offset, u32 value)
{
	if (within(offset, REG_HCR, HCR_SIZE))
		command_write_hcr(hca, offset - REG_HCR, value);
	else if (offset == REG_OWNERSHIP && !value)
		to_connectx(hca)->is_owned = false;
	else if (offset == REG_FLASH_SEMAPHORE && !value)
		to_connectx(hca)->is_flash_locked = false;
	else if (offset == REG_RESET && value & 1)
		reset_request(hca, REBOOT_TIME);
	else
		violation(hca, "write of %#x to BAR0 + %#x has no meaning", value, offset);
}

static void write_uar(struct hcasim *hca, u32 uar, u32 offset, u32 value)
{
	u8 doorbell[DOORBELL_SIZE];

	if (within(offset, UAR_EQS, EQS_PER_UAR * EQ_DOORBELL_STRIDE) &&
	    !(offset % EQ_DOORBELL_STRIDE))
		cx_eq_doorbell(hca, uar * EQS_PER_UAR + (offset - UAR_EQS) / EQ_DOORBELL_STRIDE, value);
	else if (hca->catastrophic_error)
		return;
	else if (offset == UAR_SEND)
		cx_sq_doorbell(hca, uar, value >> QPN_SHIFT);
	else if (doorbell_collect(hca, uar, offset, value, offset == UAR_CQ, doorbell))
		cx_cq_doorbell(hca, uar, doorbell);
}

static void write_bar2(struct hcasim *hca, u32 offset, u32 value)
{
	u32 shift = init_state(hca)->uar_shift;

	/* Linux resets a chip that has failed before it tells the chip's users. */
	if (chip_state(hca)->stage != STAGE_INITIALIZED)
		note(hca, "doorbell at BAR2 + %#x before INIT_HCA", offset);
	else if (offset < BLUEFLAME_START)
		write_uar(hca, offset >> shift, offset % BIT(shift), value);
	/* The WQE is in the ring too, so only the word with the QP's number matters. */
	else if (offset % BLUEFLAME_HALF == BLUEFLAME_QPN_WORD && !hca->catastrophic_error)
		cx_sq_doorbell(hca, (offset - BLUEFLAME_START) >> shift, value >> QPN_SHIFT);
}

static void write_word(struct hcasim *hca, enum hcasim_bar bar, u32 offset, u32 value)
{
	bool clears = has_quirk(hca, QUIRK_CLEAR_IN_BAR2) ?
		      bar == HCASIM_BAR_UAR && within(offset, UAR_INTERRUPT_CLEAR, 8) :
		      bar == HCASIM_BAR_CONTROL && within(offset, REG_INTERRUPT_CLEAR, 8);

	if (clears)
		eq_clear_interrupt(hca, word_of_u64(offset, value));
	else if (bar == HCASIM_BAR_CONTROL)
		write_control(hca, offset, value);
	else
		write_bar2(hca, offset % UAR_BAR_SIZE, value);
}

void cx_write(struct hcasim *hca, enum hcasim_bar bar, u32 offset, unsigned int size, u64 value)
{
	if (bar == HCASIM_BAR_DDR || !access_is_legal(hca, bar, offset, size))
		return;
	if (size == 8)
		write_word(hca, bar, offset, value >> 32);
	write_word(hca, bar, offset + size - 4, value);
}
