// SPDX-License-Identifier: GPL-2.0
/* The multicast group table, whose hash chains software maintains. */
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "core/hca.h"
#include "transport/ops.h"

#include "command.h"
#include "mgm.h"
#include "ops.h"
#include "state.h"

enum {
	MGM_NEXT	= FIELD(0x00, 31, 6),
	MGM_COUNT	= FIELD(0x04, 23, 0),
	MGM_GID		= 0x10,
	MGM_MEMBERS	= 0x20,

	MEMBER_VALID	= FLAG(0x00, 31),
	MEMBER_NO_ECHO	= FLAG(0x00, 30),
	MEMBER_QPN	= FIELD(0x00, 23, 0),
	MEMBER_SIZE	= 4,

	LARGEST_MGM	= 1024,
};

/* The hash has 16 bits. */
#define HASH_JUNK (UINT64_MAX << 16)

_Static_assert(LARGEST_MGM / MEMBER_SIZE <= MAX_MULTICAST_QPS, "a whole group can be listed");

struct multicast_entry {
	u32 index;
	u8 bytes[LARGEST_MGM];
	LIST_ENTRY(multicast_entry) link;
};

static struct multicast_entry *mgm_find(const struct multicast_table *table, u32 index)
{
	struct multicast_entry *entry;

	LIST_FOREACH(entry, &table->written, link)
		if (entry->index == index)
			break;
	return entry;
}

/* Silicon's hash is not published.  This one collides often, so that chains get used. */
static u32 mgid_hash(const struct hcasim *hca, const u8 *gid)
{
	const struct multicast_table *table = &init_state(hca)->multicast;
	u32 sum = 0;

	if (has_quirk(hca, QUIRK_ONE_MGID_HASH))
		return table->buckets - 1;
	for (unsigned int i = 0; i < GID_SIZE; i++)
		sum += gid[i];
	return sum % table->buckets;
}

static bool mgm_table_is_usable(const struct hcasim *hca)
{
	const struct multicast_table *table = &init_state(hca)->multicast;

	return table->buckets && table->buckets <= table->entries &&
	       table->entry_size > MGM_MEMBERS &&
	       table->entry_size <= firmware_ops(hca)->max_mgm_size;
}

static enum status mgm_check_index(struct hcasim *hca, const struct command *cmd, u32 index)
{
	const struct multicast_table *table = &init_state(hca)->multicast;

	if (!mgm_table_is_usable(hca))
		return command_reject(hca, cmd, STATUS_BAD_SYS_STATE,
				      "INIT_HCA gave no usable table");
	if (index >= table->entries)
		return command_reject(hca, cmd, STATUS_BAD_INDEX, "entry %u is outside the table",
				      index);
	return STATUS_OK;
}

enum status cmd_mgid_hash(struct hcasim *hca, struct command *cmd)
{
	enum status status = mgm_check_index(hca, cmd, 0);

	if (!status)
		cmd->out_param = mgid_hash(hca, cmd->in) |
				 (has_quirk(hca, QUIRK_ONE_MGID_HASH) ? HASH_JUNK : 0);
	return status;
}

enum status cmd_read_mgm(struct hcasim *hca, struct command *cmd)
{
	const struct multicast_entry *entry = mgm_find(&init_state(hca)->multicast, cmd->modifier);

	if (entry)
		memcpy(cmd->out, entry->bytes, sizeof(entry->bytes));
	return mgm_check_index(hca, cmd, cmd->modifier);
}

enum status cmd_write_mgm(struct hcasim *hca, struct command *cmd)
{
	struct multicast_table *table = &init_state(hca)->multicast;
	struct multicast_entry *entry = mgm_find(table, cmd->modifier);
	u32 next = get(cmd->in, MGM_NEXT);
	enum status status = mgm_check_index(hca, cmd, cmd->modifier);

	if (status)
		return status;
	if (next && (next < table->buckets || !mgm_find(table, next)))
		return command_reject(hca, cmd, STATUS_BAD_PARAM,
				      "it links to a bucket, or to an entry that has not been written");

	if (!entry) {
		entry = zalloc(1, sizeof(*entry));
		entry->index = cmd->modifier;
		LIST_INSERT_HEAD(&table->written, entry, link);
	}
	memcpy(entry->bytes, cmd->in, table->entry_size);
	return STATUS_OK;
}

static const u8 *mgm_find_group(struct hcasim *hca, const u8 *gid)
{
	const struct multicast_table *table = &init_state(hca)->multicast;
	const struct multicast_entry *entry = NULL;

	if (mgm_table_is_usable(hca))
		entry = mgm_find(table, mgid_hash(hca, gid));

	for (u32 steps = 0; entry; steps++) {
		u32 next = get(entry->bytes, MGM_NEXT);

		if (memcmp(entry->bytes + MGM_GID, gid, GID_SIZE) == 0)
			return entry->bytes;
		if (steps == table->entries) {
			violation(hca, "a chain of the multicast table is a loop");
			break;
		}
		entry = next ? mgm_find(table, next) : NULL;
	}
	return NULL;
}

static bool member_receives(const struct hcasim *hca, const u8 *group, u32 at, u32 sender)
{
	if (!firmware_ops(hca)->mgm_counts_members)
		return get(group + at, MEMBER_VALID);
	return (at - MGM_MEMBERS) / MEMBER_SIZE < get(group, MGM_COUNT) &&
	       !(get(group + at, MEMBER_NO_ECHO) && get(group + at, MEMBER_QPN) == sender);
}

size_t multicast_find_qps(struct hcasim *hca, const u8 *mgid, u32 sender, u32 *qpns)
{
	const u8 *group = mgm_find_group(hca, mgid);
	u32 size = init_state(hca)->multicast.entry_size;
	size_t count = 0;

	for (u32 at = MGM_MEMBERS; group && at < size; at += MEMBER_SIZE)
		if (member_receives(hca, group, at, sender))
			qpns[count++] = get(group + at, MEMBER_QPN);
	return count;
}

void multicast_free(struct hcasim *hca)
{
	struct multicast_entry *next = LIST_FIRST(&init_state(hca)->multicast.written);

	while (next) {
		struct multicast_entry *entry = next;

		next = LIST_NEXT(entry, link);
		free(entry);
	}
}
