/* SPDX-License-Identifier: GPL-2.0 */
/* Doorbell records. */
#ifndef HCASIM_INFINIHOST_DB_RECORD_H
#define HCASIM_INFINIHOST_DB_RECORD_H

#include "chips/common/object.h"
#include "chips/common/ring.h"

enum db_record_type {
	DB_RECORD_CQ_SET_CI = 1,
	DB_RECORD_CQ_ARM,
	DB_RECORD_SQ,
	DB_RECORD_RQ,
	DB_RECORD_SRQ,
};

enum status db_record_attach(struct hcasim *hca, const struct command *cmd, struct object *object,
			     struct db_record *record, enum db_record_type type, u32 uar,
			     u32 index);
u32 db_record_read(struct hcasim *hca, const struct db_record *record);

#endif
