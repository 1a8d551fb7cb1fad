/* SPDX-License-Identifier: GPL-2.0 */
/* Doorbell records. */
#ifndef HCASIM_INFINIHOST_DB_RECORD_H
#define HCASIM_INFINIHOST_DB_RECORD_H

#include "object.h"

/* record.c */
enum record_type {
	RECORD_CQ_CONSUMER = 1,
	RECORD_CQ_ARM,
	RECORD_SEND,
	RECORD_RECEIVE,
	RECORD_SRQ,
};

struct record {
	enum record_type type;
	u32 owner;
	u64 address;
};

enum status record_attach(struct hcasim *hca, const struct command *cmd, struct object *object,
			  struct record *record, enum record_type type, u32 uar, u32 index);
u32 record_read(struct hcasim *hca, const struct record *record);

#endif
