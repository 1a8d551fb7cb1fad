/* SPDX-License-Identifier: GPL-2.0 */
/* The ICM and the host memory that a queue needs. */
#ifndef HCASIM_CONNECTX_MEMORY_H
#define HCASIM_CONNECTX_MEMORY_H

#include "chips/common/object.h"
#include "chips/common/ring.h"

/* Counters in doorbells and their records have 24 bits.  This is the one nearest to another. */
static inline u32 cx_widen_counter(u32 counter, u32 near)
{
	return near + ((int32_t)((counter - near) << 8) >> 8);
}

enum status cx_check_mtt(struct hcasim *hca, const struct command *cmd, u64 offset, u64 *address);
enum status cx_ring_attach(struct hcasim *hca, const struct command *cmd, struct object *object,
			   struct ring_memory *ring, const u8 *pointer, u32 offset, u64 length);
enum status cx_require_cmpt(struct hcasim *hca, const struct command *cmd, struct object *object);
bool cx_ring_read(struct hcasim *hca, const struct ring_memory *ring, u64 at, u8 *data, u32 length);
bool cx_ring_clear(struct hcasim *hca, const struct ring_memory *ring, u32 entries, u32 entry_size,
		   u32 first);
bool cx_ring_put(struct hcasim *hca, const struct ring_memory *ring, u32 entries, u32 entry_size,
		 u32 counter, const u8 *entry);
u32 cx_record_read(struct hcasim *hca, const struct db_record *record, u32 if_lost);

#endif
