// SPDX-License-Identifier: GPL-2.0
/* Event queues, and the events that are written to them. */
#include <stdlib.h>
#include <string.h>

#include "core/hca.h"
#include "core/interrupt.h"

#include "command.h"
#include "eq.h"
#include "mpt.h"
#include "object.h"
#include "state.h"
#include "variant.h"

enum {
	EQC_STATUS		= FIELD(0x00, 31, 28),
	EQC_OWNER		= FIELD(0x00, 27, 24),
	EQC_TRANSLATED		= FLAG(0x00, 18),
	EQC_OVERRUN_IGNORE	= FLAG(0x00, 17),
	EQC_MEM_FREE		= FIELD(0x00, 11, 10),
	EQC_STATE		= FIELD(0x00, 9, 8),
	EQC_START		= 0x04,
	EQC_LOG_SIZE		= FIELD(0x0c, 28, 24),
	EQC_TAVOR_UAR		= FIELD(0x0c, 23, 0),
	EQC_TAVOR_PD		= FIELD(0x10, 23, 0),
	EQC_INTERRUPT		= FIELD(0x14, 7, 0),
	EQC_PD			= FIELD(0x18, 23, 0),
	EQC_LKEY		= WORD(0x1c),
	EQC_CONSUMER		= WORD(0x28),
	EQC_PRODUCER		= WORD(0x2c),

	EQE_TYPE		= FIELD(0x00, 23, 16),
	EQE_SUBTYPE		= FIELD(0x00, 7, 0),
	EQE_NUMBER		= FIELD(0x04, 23, 0),
	EQE_TOKEN		= FIELD(0x04, 15, 0),
	EQE_PORT		= FIELD(0x0c, 29, 28),
	EQE_SYNDROME		= FIELD(0x0c, 7, 0),
	EQE_OUT_PARAM		= 0x10,

	DOORBELL_COMMAND	= FIELD(0x00, 31, 24),
	DOORBELL_EQN		= FIELD(0x00, 5, 0),
	DOORBELL_PARAMETER	= WORD(0x04),
};

enum {
	EQ_ARMED		= 1,
	EQ_FIRED		= 2,
	MEM_FREE_MARK		= 2,

	COMMAND_ARM		= 2,
	COMMAND_DISARM_CQ	= 3,
	COMMAND_SET_CONSUMER	= 4,

	EQ_OVERFLOWED		= 0x9,
	EQ_WRITE_FAILED		= 0xa,

	FIRST_MSIX_INTERRUPT	= 0x80,
	LINUX_VECTORS		= 3,
	LOG_MIN_EQES		= 2,
};

#define MAP_EQ_UNMAP BIT(31)

struct eq {
	struct object object;
	u8 context[EQC_SIZE];
};

static struct eq *eq_find(struct hcasim *hca, u32 eqn)
{
	return (struct eq *)object_find(hca, OBJECT_EQ, eqn);
}

static u32 eq_unconsumed(const struct eq *eq)
{
	return get(eq->context, EQC_PRODUCER) - get(eq->context, EQC_CONSUMER);
}

static void eq_fire(struct hcasim *hca, struct eq *eq)
{
	u32 interrupt = get(eq->context, EQC_INTERRUPT);

	if (get(eq->context, EQC_STATE) == EQ_FIRED)
		return;
	if (get(eq->context, EQC_STATE) == EQ_ARMED)
		put(eq->context, EQC_STATE, EQ_FIRED);
	init_state(hca)->event_causes |= BIT(eq->object.number);

	if (interrupt == INTA_PIN)
		intx_assert(hca);
	else if (interrupt - FIRST_MSIX_INTERRUPT < MSIX_VECTORS)
		msix_send(hca, interrupt - FIRST_MSIX_INTERRUPT);
	else
		violation(hca, "EQ %u fires interrupt %#x, which does not exist",
			  eq->object.number, interrupt);
}

static bool eq_write_entry(struct hcasim *hca, const struct eq *eq, const u8 *entry)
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

static void eq_post(struct hcasim *hca, u32 eqn, const u8 *entry)
{
	struct eq *eq = eq_find(hca, eqn);

	if (!eq) {
		violation(hca, "event %#x goes to EQ %u, which the hardware does not own",
			  get(entry, EQE_TYPE), eqn);
	} else if (!get(eq->context, EQC_OVERRUN_IGNORE) &&
		   eq_unconsumed(eq) >= BIT(get(eq->context, EQC_LOG_SIZE))) {
		put(eq->context, EQC_STATUS, EQ_OVERFLOWED);
		violation(hca, "EQ %u overflows", eqn);
	} else if (!eq_write_entry(hca, eq, entry)) {
		put(eq->context, EQC_STATUS, EQ_WRITE_FAILED);
		violation(hca, "the ring of EQ %u cannot be written", eqn);
	} else {
		put(eq->context, EQC_PRODUCER, get(eq->context, EQC_PRODUCER) + 1);
		eq_fire(hca, eq);
	}
}

static bool event_is_mapped(const struct hcasim *hca, enum event_type type)
{
	return init_state(hca)->mapped_events & BIT(type);
}

static void event_post(struct hcasim *hca, enum event_type type, u8 *entry)
{
	put(entry, EQE_TYPE, type);
	if (event_is_mapped(hca, type))
		eq_post(hca, init_state(hca)->event_eq[type], entry);
}

void event_completion(struct hcasim *hca, u32 eqn, u32 cqn)
{
	u8 entry[ENTRY_SIZE] = {};

	put(entry, EQE_TYPE, EVENT_COMPLETION);
	put(entry, EQE_NUMBER, cqn);
	if (eqn < BIT(LOG_MAX_EQS))
		eq_post(hca, eqn, entry);
}

void event_object(struct hcasim *hca, enum event_type type, u32 number, u8 syndrome)
{
	u8 entry[ENTRY_SIZE] = {};

	put(entry, EQE_NUMBER, number);
	put(entry, EQE_SYNDROME, syndrome);
	event_post(hca, type, entry);
}

void event_port(struct port *port, bool active)
{
	struct hcasim *hca = port->hca;
	u8 entry[ENTRY_SIZE] = {};

	put(entry, EQE_SUBTYPE, active ? PORT_ACTIVE : PORT_DOWN);
	put(entry, EQE_PORT, port->number);
	if (!hca->catastrophic_error)
		event_post(hca, EVENT_PORT_CHANGE, entry);
}

void event_command(struct hcasim *hca, u16 token, enum status status, u64 out_param)
{
	u8 entry[ENTRY_SIZE] = {};

	if (!event_is_mapped(hca, EVENT_COMMAND))
		violation(hca,
			  "a command asks for an event, but MAP_EQ has mapped no command events");
	put(entry, EQE_TOKEN, token);
	put(entry, EQE_SYNDROME, status);
	put64(entry, EQE_OUT_PARAM, out_param);
	event_post(hca, EVENT_COMMAND, entry);
}

/* A catastrophic error interrupts, but writes no EQE. */
void event_catastrophic(struct hcasim *hca)
{
	struct eq *eq = eq_find(hca, init_state(hca)->event_eq[EVENT_CATASTROPHIC]);
	bool is_mapped = eq && event_is_mapped(hca, EVENT_CATASTROPHIC);

	chip_state(hca)->error_reported |= is_mapped || !has_quirk(hca, QUIRK_ERRORS_NEED_EQ);
	if (is_mapped)
		eq_fire(hca, eq);
}

void eq_set_consumer(struct hcasim *hca, u32 eqn, u32 index)
{
	struct eq *eq = eq_find(hca, eqn);

	if (!eq)
		violation(hca, "consumer index for EQ %u, which the hardware does not own", eqn);
	else if (index - get(eq->context, EQC_CONSUMER) > eq_unconsumed(eq))
		violation(hca, "consumer index %u of EQ %u is outside %u to %u", index, eqn,
			  get(eq->context, EQC_CONSUMER), get(eq->context, EQC_PRODUCER));
	else
		put(eq->context, EQC_CONSUMER, index);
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
		init_state(hca)->eq_arm_requests |= BIT(eqn);
		hca_wake(hca);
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

void eq_clear_interrupt(struct hcasim *hca, u64 pins)
{
	if (pins & BIT(INTA_PIN))
		intx_deassert(hca);
}

void eq_run(struct hcasim *hca)
{
	u64 requests = init_state(hca)->eq_arm_requests;

	init_state(hca)->eq_arm_requests = 0;
	for (u32 eqn = 0; requests; eqn++, requests >>= 1) {
		struct eq *eq = requests & 1 ? eq_find(hca, eqn) : NULL;

		if (!eq || get(eq->context, EQC_STATE) != EQ_FIRED)
			continue;
		put(eq->context, EQC_STATE, EQ_ARMED);
		if (eq_unconsumed(eq))
			eq_fire(hca, eq);
	}
}

static const char *eq_context_problem(const struct hcasim *hca, const u8 *context)
{
	if (get(context, EQC_LOG_SIZE) < LOG_MIN_EQES || get(context, EQC_LOG_SIZE) > LOG_MAX_EQES)
		return "the size is out of range";
	if (!get(context, EQC_STATE) ||
	    get(context, EQC_MEM_FREE) != (is_tavor(hca) ? 0 : MEM_FREE_MARK))
		return "the state is not armed, fired or always armed";
	if (get64(context, EQC_START) % ENTRY_SIZE)
		return "the ring is misaligned";
	if (get(context, EQC_CONSUMER) || get(context, EQC_PRODUCER))
		return "the indices are not zero";
	return NULL;
}

enum status cmd_sw2hw_eq(struct hcasim *hca, struct command *cmd)
{
	const char *problem = eq_context_problem(hca, cmd->in);
	enum status status;
	struct eq *eq;

	if (problem)
		return command_reject(hca, cmd, STATUS_BAD_PARAM, "%s", problem);
	/* The chip advertises more, so a driver may try them. */
	if (has_quirk(hca, QUIRK_THREE_VECTORS) &&
	    get(cmd->in, EQC_INTERRUPT) >= FIRST_MSIX_INTERRUPT + LINUX_VECTORS) {
		note(hca, "EQ %u is refused, since there are only three vectors", cmd->modifier);
		return STATUS_BAD_PARAM;
	}

	eq = zalloc(1, sizeof(*eq));
	eq->object = (struct object) { .kind = OBJECT_EQ, .number = cmd->modifier };
	memcpy(eq->context, cmd->in, EQC_SIZE);
	put(eq->context, EQC_STATUS, 0);
	put(eq->context, EQC_OWNER, 1);
	if (has_quirk(hca, QUIRK_EQS_START_FIRED) && get(eq->context, EQC_STATE) == EQ_ARMED)
		put(eq->context, EQC_STATE, EQ_FIRED);
	status = object_add(hca, cmd, &eq->object);
	if (status)
		free(eq);
	return status;
}

enum status cmd_query_eq(struct hcasim *hca, struct command *cmd)
{
	struct object *object;
	enum status status = object_of_command(hca, cmd, OBJECT_EQ, &object);

	if (!status)
		memcpy(cmd->out, ((struct eq *)object)->context, EQC_SIZE);
	return status;
}

enum status cmd_hw2sw_eq(struct hcasim *hca, struct command *cmd)
{
	enum status status = cmd_query_eq(hca, cmd);

	if (status)
		return status;
	put(cmd->out, EQC_OWNER, 0);
	return object_remove(hca, cmd, object_find(hca, OBJECT_EQ, cmd->modifier));
}

/* Whether the command maps an event that has an EQ, or unmaps it from another one. */
static bool moves_events(const struct init_hca_state *init, const struct command *cmd)
{
	for (unsigned int type = 0; type < EVENT_TYPES; type++)
		if (cmd->in_param & init->mapped_events & BIT(type) &&
		    cmd->modifier != (MAP_EQ_UNMAP | init->event_eq[type]))
			return true;
	return false;
}

enum status cmd_map_eq(struct hcasim *hca, struct command *cmd)
{
	struct init_hca_state *init = init_state(hca);
	struct object *object;
	enum status status;

	if (has_quirk(hca, QUIRK_MAP_EVENTS_ONCE) && moves_events(init, cmd))
		return command_reject(hca, cmd, STATUS_BAD_RES_STATE, "an event has its EQ already");
	if (cmd->modifier & MAP_EQ_UNMAP) {
		init->mapped_events &= ~cmd->in_param;
		return command_teardown_status(hca);
	}

	status = object_of_command(hca, cmd, OBJECT_EQ, &object);
	if (status)
		return status;
	init->mapped_events |= cmd->in_param;
	for (unsigned int type = 0; type < EVENT_TYPES; type++)
		if (cmd->in_param & BIT(type))
			init->event_eq[type] = object->number;
	return STATUS_OK;
}
