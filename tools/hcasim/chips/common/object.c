// SPDX-License-Identifier: GPL-2.0
/* Numbering and ownership, which are the same for every kind of object. */
#include <inttypes.h>
#include <stdlib.h>

#include "command.h"
#include "icm.h"
#include "object.h"
#include "state.h"

#define MAX_NUMBER 0xffffff

static const char *const kind_names[] = {
	[OBJECT_QP] = "QP",
	[OBJECT_SRQ] = "SRQ",
	[OBJECT_CQ] = "CQ",
	[OBJECT_EQ] = "EQ",
	[OBJECT_MPT] = "MPT entry",
};

static struct table *table_of(struct hcasim *hca, enum object_kind kind)
{
	return &init_state(hca)->tables[kind];
}

/* The object in the slot that the low bits of number select. */
struct object *object_at(struct hcasim *hca, enum object_kind kind, u32 number)
{
	const struct table *table = table_of(hca, kind);

	return table->entries ? table->slots[number & (table->entries - 1)] : NULL;
}

struct object *object_find(struct hcasim *hca, enum object_kind kind, u32 number)
{
	struct object *object = object_at(hca, kind, number);

	return object && object->number == number ? object : NULL;
}

enum status object_check_number(struct hcasim *hca, const struct command *cmd,
				enum object_kind kind, u32 number)
{
	const struct table *table = table_of(hca, kind);
	bool has_free_bits = kind != OBJECT_EQ && kind != OBJECT_MPT;

	if (number > (has_free_bits ? MAX_NUMBER : table->entries - 1))
		return command_reject(hca, cmd, STATUS_BAD_INDEX, "%s %#x is outside the table",
				      kind_names[kind], number);
	if (number % table->entries < table->reserved)
		return command_reject(hca, cmd, STATUS_BAD_RESOURCE, "%s %#x is reserved",
				      kind_names[kind], number);
	return STATUS_OK;
}

/* Finds the object that the command's modifier names. */
enum status object_of_command(struct hcasim *hca, const struct command *cmd,
			      enum object_kind kind, struct object **object)
{
	*object = object_find(hca, kind, cmd->modifier);
	if (!*object)
		return command_reject(hca, cmd, STATUS_BAD_RES_STATE,
				      "the hardware owns no such %s", kind_names[kind]);
	return STATUS_OK;
}

/* Checks that the ICM is mapped.  object_add() then pins it. */
enum status object_require_icm(struct hcasim *hca, const struct command *cmd, struct object *object,
			       const char *what, struct icm_range range)
{
	if (!icm_is_mapped(hca, range))
		return command_reject(hca, cmd, STATUS_BAD_RESOURCE,
				      "ICM at %#" PRIx64 " is not mapped for the %s", range.address,
				      what);
	object->pins[object->pin_count++] = range;
	return STATUS_OK;
}

/* For an object that has been added.  The range must be mapped. */
void object_pin_more(struct hcasim *hca, struct object *object, struct icm_range range)
{
	object->pins[object->pin_count++] = range;
	icm_pin(hca, range, 1);
}

static void object_pin_icm(struct hcasim *hca, const struct object *object, int change)
{
	for (unsigned int i = 0; i < object->pin_count; i++)
		icm_pin(hca, object->pins[i], change);
}

enum status object_add(struct hcasim *hca, const struct command *cmd, struct object *object)
{
	struct table *table = table_of(hca, object->kind);
	u64 index = object->number % table->entries;
	struct icm_range context = { table->base + index * table->entry_size, table->entry_size };
	enum status status = object_check_number(hca, cmd, object->kind, object->number);

	if (status)
		return status;
	if (table->slots[index])
		return command_reject(hca, cmd, STATUS_BAD_RES_STATE,
				      "the hardware already owns %s %#x",
				      kind_names[object->kind], table->slots[index]->number);
	context = icm_footprint(hca, context, (u64)table->entries * table->entry_size);
	status = object_require_icm(hca, cmd, object, "context", context);
	if (status)
		return status;

	object_pin_icm(hca, object, 1);
	table->slots[index] = object;
	LIST_INSERT_HEAD(&table->objects, object, link);
	chip_state(hca)->live[object->kind]++;
	return STATUS_OK;
}

static void object_destroy(struct hcasim *hca, struct object *object)
{
	struct table *table = table_of(hca, object->kind);

	object_pin_icm(hca, object, -1);
	table->slots[object->number % table->entries] = NULL;
	LIST_REMOVE(object, link);
	if (object->release)
		object->release(object);
	free(object);
}

enum status object_remove(struct hcasim *hca, const struct command *cmd, struct object *object)
{
	if (object->users)
		return command_reject(hca, cmd, STATUS_RESOURCE_BUSY, "a QP still uses this %s",
				      kind_names[object->kind]);
	chip_state(hca)->live[object->kind]--;
	object_destroy(hca, object);
	return STATUS_OK;
}

/* The objects still count as live, so that CLOSE_HCA does not hide a driver's leak. */
void object_drop_all(struct hcasim *hca)
{
	for (unsigned int kind = 0; kind < OBJECT_KINDS; kind++) {
		struct object *next = LIST_FIRST(&table_of(hca, kind)->objects);

		while (next) {
			struct object *object = next;

			next = LIST_NEXT(object, link);
			object_destroy(hca, object);
		}
	}
}
