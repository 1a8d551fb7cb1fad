/* SPDX-License-Identifier: GPL-2.0 */
/* The tables of QPs, SRQs, CQs, EQs and MPT entries. */
#ifndef HCASIM_COMMON_OBJECT_H
#define HCASIM_COMMON_OBJECT_H

#include <sys/queue.h>

#include "icm.h"
#include "state.h"

#define MAX_PINS 8

/* The first member of everything that the hardware can own. */
struct object {
	enum object_kind kind;
	u32 number;
	unsigned int users;
	struct icm_range pins[MAX_PINS];
	unsigned int pin_count;
	void (*release)(struct object *object);	/* if set, called before it is freed */
	LIST_ENTRY(object) link;
};

struct object *object_at(struct hcasim *hca, enum object_kind kind, u32 number);
struct object *object_find(struct hcasim *hca, enum object_kind kind, u32 number);
enum status object_check_number(struct hcasim *hca, const struct command *cmd,
				enum object_kind kind, u32 number);
enum status object_of_command(struct hcasim *hca, const struct command *cmd,
			      enum object_kind kind, struct object **object);
enum status object_require_icm(struct hcasim *hca, const struct command *cmd, struct object *object,
			       const char *what, struct icm_range range);
void object_pin_more(struct hcasim *hca, struct object *object, struct icm_range range);
enum status object_add(struct hcasim *hca, const struct command *cmd, struct object *object);
enum status object_remove(struct hcasim *hca, const struct command *cmd, struct object *object);
void object_drop_all(struct hcasim *hca);

#endif
