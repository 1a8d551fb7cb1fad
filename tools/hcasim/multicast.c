// SPDX-License-Identifier: GPL-2.0
/* The multicast table, whose hash chains software maintains, and delivery by it. */
#include <stdlib.h>
#include <string.h>

#include "queue.h"

enum {
	MGM_NEXT	= FIELD(0x00, 31, 6),
	MGM_GID		= 0x10,
	MGM_MEMBERS	= 0x20,

	MEMBER_VALID	= FLAG(0x00, 31),
	MEMBER_QPN	= FIELD(0x00, 23, 0),
	MEMBER_SIZE	= 4,
};

struct multicast_entry {
	u32 index;
	u8 bytes[MAX_MGM_SIZE];
	LIST_ENTRY(multicast_entry) link;
};

static struct multicast_entry *find(const struct multicast_table *table, u32 index)
{
	struct multicast_entry *entry;

	LIST_FOREACH(entry, &table->written, link)
		if (entry->index == index)
			break;
	return entry;
}

/* Silicon's function is not published.  This one is poor, so that chains get used. */
static u32 hash(const struct multicast_table *table, const u8 *gid)
{
	u32 sum = 0;

	for (unsigned int i = 0; i < GID_SIZE; i++)
		sum += gid[i];
	return sum % table->buckets;
}

static bool is_usable(const struct multicast_table *table)
{
	return table->buckets && table->buckets <= table->entries &&
	       table->entry_size > MGM_MEMBERS && table->entry_size <= MAX_MGM_SIZE;
}

static enum status check(struct hcasim *hca, const struct command *cmd, u32 index)
{
	const struct multicast_table *table = &hca->state.open.multicast;

	if (!is_usable(table))
		return refuse(hca, cmd, STATUS_BAD_SYS_STATE, "INIT_HCA gave no usable table");
	if (index >= table->entries)
		return refuse(hca, cmd, STATUS_BAD_INDEX, "entry %u is outside the table", index);
	return STATUS_OK;
}

enum status cmd_mgid_hash(struct hcasim *hca, struct command *cmd)
{
	enum status status = check(hca, cmd, 0);

	if (!status)
		cmd->out_param = hash(&hca->state.open.multicast, cmd->in);
	return status;
}

enum status cmd_read_mgm(struct hcasim *hca, struct command *cmd)
{
	const struct multicast_entry *entry = find(&hca->state.open.multicast, cmd->modifier);

	if (entry)
		memcpy(cmd->out, entry->bytes, sizeof(entry->bytes));
	return check(hca, cmd, cmd->modifier);
}

enum status cmd_write_mgm(struct hcasim *hca, struct command *cmd)
{
	struct multicast_table *table = &hca->state.open.multicast;
	struct multicast_entry *entry = find(table, cmd->modifier);
	u32 next = get(cmd->in, MGM_NEXT);
	enum status status = check(hca, cmd, cmd->modifier);

	if (status)
		return status;
	if (next && (next < table->buckets || !find(table, next)))
		return refuse(hca, cmd, STATUS_BAD_PARAM,
			      "it links to a bucket, or to an entry that has not been written");

	if (!entry) {
		entry = zalloc(1, sizeof(*entry));
		entry->index = cmd->modifier;
		LIST_INSERT_HEAD(&table->written, entry, link);
	}
	memcpy(entry->bytes, cmd->in, table->entry_size);
	return STATUS_OK;
}

static const u8 *find_group(struct hcasim *hca, const u8 *gid)
{
	const struct multicast_table *table = &hca->state.open.multicast;
	const struct multicast_entry *entry = is_usable(table) ? find(table, hash(table, gid)) : NULL;

	for (u32 steps = 0; entry; steps++) {
		u32 next = get(entry->bytes, MGM_NEXT);

		if (memcmp(entry->bytes + MGM_GID, gid, GID_SIZE) == 0)
			return entry->bytes;
		if (steps == table->entries) {
			violation(hca, "a chain of the multicast table is a loop");
			break;
		}
		entry = next ? find(table, next) : NULL;
	}
	return NULL;
}

void multicast_deliver(struct port *port, const struct packet *packet)
{
	const u8 *group = find_group(port->hca, packet->grh + GRH_DGID);
	u32 size = port->hca->state.open.multicast.entry_size;

	if (!group || !(packet_traits(packet->opcode) & HAS_DETH))
		return;
	for (const u8 *member = group + MGM_MEMBERS; member < group + size; member += MEMBER_SIZE)
		if (get(member, MEMBER_VALID))
			qp_deliver(port, get(member, MEMBER_QPN), packet);
}

void multicast_forget(struct hcasim *hca)
{
	struct multicast_entry *next = LIST_FIRST(&hca->state.open.multicast.written);

	while (next) {
		struct multicast_entry *entry = next;

		next = LIST_NEXT(entry, link);
		free(entry);
	}
}
