// SPDX-License-Identifier: GPL-2.0
/* Decoding of accesses to the control registers and the doorbell pages. */
#include "adapter/reset.h"
#include "chips/common/mmio.h"
#include "chips/common/state.h"

#include "bar0.h"
#include "commands.h"
#include "cq.h"
#include "ddr.h"
#include "eq.h"
#include "receive.h"
#include "registers.h"
#include "send.h"
#include "variant.h"

#define EQ_CONSUMER_STRIDE 8

enum uar_register {
	UAR_SEND	= 0x10,
	UAR_RECEIVE	= 0x18,
	UAR_CQ		= 0x20,
	UAR_EQ		= 0x28,
};

/* Word 0 is the type, of which "internal" is 0; so another word has to show the error. */
#define ERROR_DUMP_OFFSET	4
#define ERROR_DUMP		0xdead0001
#define ERROR_JUNK		0x5a5a5a00

static u32 read_error_buffer(const struct hcasim *hca, u32 offset)
{
	if (has_quirk(hca, QUIRK_JUNK_ERROR_BUFFER) && chip_state(hca)->stage != STAGE_INITIALIZED)
		return ERROR_JUNK + offset;
	return chip_state(hca)->error_reported && offset == ERROR_DUMP_OFFSET ? ERROR_DUMP : 0;
}

static u32 read_word(struct hcasim *hca, enum hcasim_bar bar, u32 offset)
{
	if (bar == HCASIM_BAR_CONTROL && within(offset, REG_HCR, HCR_SIZE))
		return get32(chip_state(hca)->commands.hcr, offset - REG_HCR);
	if (bar == HCASIM_BAR_CONTROL && within(offset, REG_ERROR_BUFFER, ERROR_BUFFER_WORDS * 4))
		return read_error_buffer(hca, offset - REG_ERROR_BUFFER);
	if (bar == HCASIM_BAR_CONTROL && within(offset, REG_EVENT_CAUSE, 8) && is_tavor(hca))
		return init_state(hca)->event_causes >> (offset % 8 ? 0 : 32);

	violation(hca, "read of BAR%d + %#x, which is not a readable register", bar, offset);
	return 0;
}

u64 registers_read(struct hcasim *hca, enum hcasim_bar bar, u32 offset, unsigned int size)
{
	u64 value;

	if (!access_is_legal(hca, bar, offset, size))
		return UINT64_MAX;
	if (bar == HCASIM_BAR_DDR)
		return ddr_read(hca, offset, size);
	value = read_word(hca, bar, offset);
	return size == 8 ? value << 32 | read_word(hca, bar, offset + 4) : value;
}

static void write_control(struct hcasim *hca, u32 offset, u32 value)
{
	if (within(offset, REG_HCR, HCR_SIZE)) {
		command_write_hcr(hca, offset - REG_HCR, value);
	} else if (within(offset, REG_CAUSE_CLEAR, 8) && is_tavor(hca)) {
		init_state(hca)->event_causes &= ~word_of_u64(offset, value);
	} else if (within(offset, REG_EQ_ARM, 8) && !is_tavor(hca)) {
		for (u64 eqs = word_of_u64(offset, value); eqs; eqs &= eqs - 1)
			eq_request_arming(hca, __builtin_ctzll(eqs));
	} else if (within(offset, REG_EQ_CONSUMER, EQ_CONSUMER_STRIDE << LOG_MAX_EQS) &&
		   !(offset % EQ_CONSUMER_STRIDE) && !is_tavor(hca)) {
		eq_set_consumer(hca, (offset - REG_EQ_CONSUMER) / EQ_CONSUMER_STRIDE, value);
	} else if (within(offset, REG_INTERRUPT_CLEAR, 8)) {
		eq_clear_interrupt(hca, word_of_u64(offset, value));
	} else if (offset == REG_RESET && value == 1) {
		reset_request(hca,
			      has_quirk(hca, QUIRK_SLOW_RESET) ? SLOW_REBOOT_TIME : REBOOT_TIME);
	} else {
		violation(hca, "write of %#x to BAR0 + %#x has no meaning", value, offset);
	}
}

static void eq_or_disarm_doorbell(struct hcasim *hca, u32 uar, const u8 *doorbell)
{
	u32 cqn = eq_doorbell(hca, uar, doorbell);

	if (cqn != NO_CQN)
		cq_disarm(hca, cqn);
}

typedef void doorbell_handler(struct hcasim *hca, u32 uar, const u8 *doorbell);

static doorbell_handler *doorbell_handler_at(const struct hcasim *hca, u32 offset)
{
	switch (offset) {
	case UAR_SEND:
		return sq_doorbell;
	case UAR_RECEIVE:
		return is_tavor(hca) ? rq_doorbell : NULL;
	case UAR_CQ:
		return cq_doorbell;
	case UAR_EQ:
		return is_tavor(hca) ? eq_or_disarm_doorbell : NULL;
	default:
		return NULL;
	}
}

static void write_doorbell_half(struct hcasim *hca, u32 uar, u32 offset, u32 value)
{
	u8 doorbell[DOORBELL_SIZE];

	if (doorbell_collect(hca, uar, offset, value, doorbell_handler_at(hca, offset), doorbell) &&
	    (!hca->catastrophic_error || offset - 4 == UAR_EQ))
		doorbell_handler_at(hca, offset - 4)(hca, uar, doorbell);
}

static void write_uar(struct hcasim *hca, u32 offset, u32 value)
{
	u32 shift = init_state(hca)->uar_shift;

	if (offset < COMMAND_DOORBELL_WORDS * 4 && variant_of(hca)->has_command_doorbell)
		command_write_doorbell(hca, offset, value);
	else if (chip_state(hca)->stage == STAGE_INITIALIZED)
		write_doorbell_half(hca, offset >> shift, offset % BIT(shift), value);
	else if (!hca->catastrophic_error)
		violation(hca, "doorbell at BAR2 + %#x before INIT_HCA", offset);
}

static void write_word(struct hcasim *hca, enum hcasim_bar bar, u32 offset, u32 value)
{
	if (bar == HCASIM_BAR_CONTROL)
		write_control(hca, offset, value);
	else
		write_uar(hca, offset % UAR_BAR_SIZE, value);
}

void registers_write(struct hcasim *hca, enum hcasim_bar bar, u32 offset, unsigned int size,
		     u64 value)
{
	if (!access_is_legal(hca, bar, offset, size))
		return;
	if (bar == HCASIM_BAR_DDR) {
		ddr_write(hca, offset, size, value);
		return;
	}
	if (size == 8)
		write_word(hca, bar, offset, value >> 32);
	write_word(hca, bar, offset + size - 4, value);
}
