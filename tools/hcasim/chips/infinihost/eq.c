// SPDX-License-Identifier: GPL-2.0
/* An EQ's ring, its interrupt and Tavor mode's doorbell. */
#include <stdlib.h>

#include "chips/common/command.h"
#include "chips/common/object.h"
#include "chips/common/state.h"
#include "core/hca.h"
#include "core/interrupt.h"

#include "eq.h"
#include "mpt.h"
#include "variant.h"

enum {
	EQC_TRANSLATED		= FLAG(0x00, 18),
	EQC_START		= 0x04,
	EQC_TAVOR_UAR		= FIELD(0x0c, 23, 0),
	EQC_TAVOR_PD		= FIELD(0x10, 23, 0),
	EQC_INTERRUPT		= FIELD(0x14, 7, 0),
	EQC_PD			= FIELD(0x18, 23, 0),
	EQC_LKEY		= WORD(0x1c),

	DOORBELL_COMMAND	= FIELD(0x00, 31, 24),
	DOORBELL_EQN		= FIELD(0x00, 5, 0),
	DOORBELL_PARAMETER	= WORD(0x04),
};

enum {
	COMMAND_ARM		= 2,
	COMMAND_DISARM_CQ	= 3,
	COMMAND_SET_CONSUMER	= 4,

	FIRST_MSIX_INTERRUPT	= 0x80,
	LINUX_VECTORS		= 3,
};

void eq_interrupt(struct hcasim *hca, const struct eq *eq)
{
	u32 interrupt = get(eq->context, EQC_INTERRUPT);

	init_state(hca)->event_causes |= BIT(eq->object.number);
	if (interrupt == INTA_PIN)
		intx_assert(hca);
	else if (interrupt - FIRST_MSIX_INTERRUPT < MSIX_VECTORS)
		msix_send(hca, interrupt - FIRST_MSIX_INTERRUPT);
	else
		violation(hca, "EQ %u fires interrupt %#x, which does not exist",
			  eq->object.number, interrupt);
}

bool eq_write_entry(struct hcasim *hca, const struct eq *eq, const u8 *entry)
{
	u64 slot = get(eq->context, EQC_PRODUCER) % BIT(get(eq->context, EQC_LOG_SIZE));
	struct mr_range range = {
		.pd = get(eq->context, is_tavor(hca) ? EQC_TAVOR_PD : EQC_PD),
		.key = get(eq->context, EQC_LKEY),
		.address = get64(eq->context, EQC_START) + slot * ENTRY_SIZE,
		.length = ENTRY_SIZE,
	};

	if (get(eq->context, EQC_TRANSLATED))
		return mr_write_entry(hca, range, entry);
	return dma_write_entry(hca, range.address, entry);
}

/* Only Tavor mode has this doorbell.  Its consumer index counts modulo the queue's size. */
u32 eq_doorbell(struct hcasim *hca, u32 uar, const u8 *doorbell)
{
	u32 eqn = get(doorbell, DOORBELL_EQN), command = get(doorbell, DOORBELL_COMMAND);
	u32 parameter = get(doorbell, DOORBELL_PARAMETER), consumer, size;
	const struct eq *eq = eq_find(hca, eqn);

	if (!eq || get(eq->context, EQC_TAVOR_UAR) != uar) {
		violation(hca, "doorbell for EQ %u, which UAR %u does not own", eqn, uar);
		return NO_CQN;
	}
	consumer = get(eq->context, EQC_CONSUMER);
	size = BIT(get(eq->context, EQC_LOG_SIZE));

	if (command == COMMAND_ARM) {
		eq_request_arming(hca, eqn);
	} else if (command == COMMAND_DISARM_CQ) {
		return parameter;
	} else if (command == COMMAND_SET_CONSUMER && parameter < size) {
		eq_set_consumer(hca, eqn, consumer + (parameter - consumer) % size);
	} else {
		violation(hca, "doorbell command %u with %#x for EQ %u is wrong or not modelled",
			  command, parameter, eqn);
	}
	return NO_CQN;
}

enum status cmd_sw2hw_eq(struct hcasim *hca, struct command *cmd)
{
	const char *problem = eq_context_problem(hca, cmd->in, LOG_MAX_EQES);
	enum status status;
	struct eq *eq;

	if (!problem && get64(cmd->in, EQC_START) % ENTRY_SIZE)
		problem = "the ring is misaligned";
	if (problem)
		return command_reject(hca, cmd, STATUS_BAD_PARAM, "%s", problem);
	/* The chip advertises more, so a driver may try them. */
	if (has_quirk(hca, QUIRK_THREE_VECTORS) &&
	    get(cmd->in, EQC_INTERRUPT) >= FIRST_MSIX_INTERRUPT + LINUX_VECTORS) {
		note(hca, "EQ %u is refused, since there are only three vectors", cmd->modifier);
		return STATUS_BAD_PARAM;
	}

	eq = eq_new(hca, cmd);
	status = object_add(hca, cmd, &eq->object);
	if (status)
		free(eq);
	return status;
}
