// SPDX-License-Identifier: GPL-2.0
/* Doorbell records: counters in host memory that software changes unannounced. */
#include "core/hca.h"

#include "command.h"
#include "db_record.h"
#include "icm.h"
#include "object.h"
#include "state.h"
#include "variant.h"

enum {
	RECORD_COUNTER	= WORD(0x00),
	RECORD_OWNER	= FIELD(0x04, 31, 8),
	RECORD_TYPE	= FIELD(0x04, 7, 5),
	RECORD_SIZE	= 8,
};

/* Tavor mode has no records, so there only the UAR is checked. */
enum status record_attach(struct hcasim *hca, const struct command *cmd, struct object *object,
			  struct record *record, enum record_type type, u32 uar, u32 index)
{
	const struct open_state *open = init_state(hca);

	if (uar < RESERVED_UARS || uar >= open->uars)
		return refuse(hca, cmd, STATUS_BAD_PARAM, "UAR %u is reserved or absent", uar);
	if (is_tavor(hca))
		return STATUS_OK;
	if (index >= open->uarc_size / RECORD_SIZE)
		return refuse(hca, cmd, STATUS_BAD_PARAM,
			      "doorbell record %u is outside the UAR context", index);

	*record = (struct record) {
		.type = type,
		.owner = object->number,
		.address = open->uarc_base + (u64)uar * open->uarc_size + (u64)index * RECORD_SIZE,
	};
	return object_need(hca, cmd, object, "doorbell record",
			   (struct icm_range) { record->address, RECORD_SIZE });
}

u32 record_read(struct hcasim *hca, const struct record *record)
{
	u8 raw[RECORD_SIZE];

	if (!icm_read(hca, record->address, raw, sizeof(raw)))
		return 0;

	/* User space labels a record only after the object exists, but before its first use. */
	if (get(raw, RECORD_COUNTER) &&
	    (get(raw, RECORD_OWNER) != record->owner || get(raw, RECORD_TYPE) != record->type))
		violation(hca,
			  "the type %d doorbell record of queue %#x is labelled type %u, queue %#x",
			  record->type, record->owner, get(raw, RECORD_TYPE),
			  get(raw, RECORD_OWNER));
	return get(raw, RECORD_COUNTER);
}
