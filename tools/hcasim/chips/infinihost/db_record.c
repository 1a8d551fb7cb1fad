// SPDX-License-Identifier: GPL-2.0
/* Doorbell records: counters in host memory that software updates without an MMIO write. */
#include "chips/common/command.h"
#include "chips/common/icm.h"
#include "chips/common/object.h"
#include "chips/common/state.h"
#include "core/hca.h"

#include "db_record.h"
#include "variant.h"

enum {
	DB_RECORD_COUNTER	= WORD(0x00),
	DB_RECORD_QUEUE		= FIELD(0x04, 31, 8),
	DB_RECORD_TYPE		= FIELD(0x04, 7, 5),
	DB_RECORD_SIZE		= 8,
};

/* Tavor mode has no records, so there only the UAR is checked. */
enum status db_record_attach(struct hcasim *hca, const struct command *cmd, struct object *object,
			     struct db_record *record, enum db_record_type type, u32 uar, u32 index)
{
	const struct init_hca_state *init = init_state(hca);

	if (uar < RESERVED_UARS || uar >= init->uars)
		return command_reject(hca, cmd, STATUS_BAD_PARAM, "UAR %u is reserved or absent",
				      uar);
	if (is_tavor(hca))
		return STATUS_OK;
	if (index >= init->uarc_size / DB_RECORD_SIZE)
		return command_reject(hca, cmd, STATUS_BAD_PARAM,
				      "doorbell record %u is outside the UAR context", index);

	*record = (struct db_record) {
		.type = type,
		.owner = object->number,
		.address = init->uarc_base + (u64)uar * init->uarc_size +
			   (u64)index * DB_RECORD_SIZE,
	};
	return object_require_icm(hca, cmd, object, "doorbell record",
				  (struct icm_range) { record->address, DB_RECORD_SIZE });
}

u32 db_record_read(struct hcasim *hca, const struct db_record *record)
{
	u8 raw[DB_RECORD_SIZE];

	if (!icm_read(hca, record->address, raw, sizeof(raw)))
		return 0;

	/* User space labels a record only after the object exists, but before its first use. */
	if (get(raw, DB_RECORD_COUNTER) &&
	    (get(raw, DB_RECORD_QUEUE) != record->owner ||
	     get(raw, DB_RECORD_TYPE) != record->type))
		violation(hca,
			  "the type %d doorbell record of queue %#x is labelled type %u, queue %#x",
			  record->type, record->owner, get(raw, DB_RECORD_TYPE),
			  get(raw, DB_RECORD_QUEUE));
	return get(raw, DB_RECORD_COUNTER);
}
