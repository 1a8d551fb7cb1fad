// SPDX-License-Identifier: GPL-2.0
/* Event queues, and the events that are written to them. */
#include <string.h>

#include "core/interrupt.h"

#include "eq.h"
#include "ops.h"

enum {
	EQ_ARMED		= 1,
	EQ_FIRED		= 2,
	MEM_FREE_MARK		= 2,
	EQ_OVERFLOWED		= 0x9,
	EQ_WRITE_FAILED		= 0xa,
	LOG_MIN_EQES		= 2,
};

#define MAP_EQ_UNMAP BIT(31)

struct eq *eq_find(struct hcasim *hca, u32 eqn)
{
	return (struct eq *)object_find(hca, OBJECT_EQ, eqn);
}

static u32 eq_unconsumed(const struct eq *eq)
{
	return get(eq->context, EQC_PRODUCER) - get(eq->context, EQC_CONSUMER);
}

static void eq_fire(struct hcasim *hca, struct eq *eq)
{
	if (get(eq->context, EQC_STATE) == EQ_FIRED)
		return;
	if (get(eq->context, EQC_STATE) == EQ_ARMED)
		put(eq->context, EQC_STATE, EQ_FIRED);
	firmware_ops(hca)->interrupt(hca, eq);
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
	} else if (!firmware_ops(hca)->write_eqe(hca, eq, entry)) {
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

void event_post(struct hcasim *hca, enum event_type type, u8 *entry)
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
	if (eqn != NO_EQN)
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

void eq_clear_interrupt(struct hcasim *hca, u64 pins)
{
	if (pins & BIT(INTA_PIN))
		intx_deassert(hca);
}

void eq_request_arming(struct hcasim *hca, u32 eqn)
{
	struct eq *eq = eq_find(hca, eqn);

	if (!eq)
		return;
	eq->arming_requested = true;
	init_state(hca)->has_eqs_to_arm = true;
	hca_wake(hca);
}

void eq_run(struct hcasim *hca)
{
	struct init_hca_state *init = init_state(hca);
	struct object *object;

	if (!init->has_eqs_to_arm)
		return;
	init->has_eqs_to_arm = false;
	LIST_FOREACH(object, &init->tables[OBJECT_EQ].objects, link) {
		struct eq *eq = (struct eq *)object;
		bool arms = eq->arming_requested && get(eq->context, EQC_STATE) == EQ_FIRED;

		eq->arming_requested = false;
		if (arms)
			put(eq->context, EQC_STATE, EQ_ARMED);
		if (arms && eq_unconsumed(eq))
			eq_fire(hca, eq);
	}
}

const char *eq_context_problem(const struct hcasim *hca, const u8 *context, u32 log_max_size)
{
	if (get(context, EQC_LOG_SIZE) < LOG_MIN_EQES || get(context, EQC_LOG_SIZE) > log_max_size)
		return "the size is out of range";
	if (!get(context, EQC_STATE) ||
	    get(context, EQC_MEM_FREE) != (is_tavor(hca) ? 0 : MEM_FREE_MARK))
		return "the state is not armed, fired or always armed";
	if (get(context, EQC_CONSUMER) || get(context, EQC_PRODUCER))
		return "the indices are not zero";
	return NULL;
}

/* The EQ of an SW2HW_EQ, to be added or freed */
struct eq *eq_new(const struct hcasim *hca, const struct command *cmd)
{
	struct eq *eq = zalloc(1, sizeof(*eq));

	eq->object = (struct object) { .kind = OBJECT_EQ, .number = cmd->modifier };
	memcpy(eq->context, cmd->in, QUEUE_CONTEXT_SIZE);
	put(eq->context, EQC_STATUS, 0);
	put(eq->context, EQC_OWNER, 1);
	if (has_quirk(hca, QUIRK_EQS_START_FIRED) && get(eq->context, EQC_STATE) == EQ_ARMED)
		put(eq->context, EQC_STATE, EQ_FIRED);
	return eq;
}

enum status cmd_query_eq(struct hcasim *hca, struct command *cmd)
{
	struct object *object;
	enum status status = object_of_command(hca, cmd, OBJECT_EQ, &object);

	if (!status)
		memcpy(cmd->out, ((struct eq *)object)->context, QUEUE_CONTEXT_SIZE);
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
