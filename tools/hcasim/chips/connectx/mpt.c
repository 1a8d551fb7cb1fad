// SPDX-License-Identifier: GPL-2.0
/* The dMPT, fast registration and invalidation. */
#include <string.h>

#include "core/dma.h"

#include "memory.h"
#include "mpt.h"
#include "state.h"

enum {
	MPT_MAY_BE_REMOTE	= FLAG(0x0c, 28),
	MPT_MAY_FAST_REGISTER	= FLAG(0x0c, 27),
	MPT_MAY_INVALIDATE	= FLAG(0x0c, 25),
	MPT_PEER_MAY_INVALIDATE	= FLAG(0x0c, 24),
	MPT_LENGTH_BIT_64	= FLAG(0x28, 22),
	MPT_MTT_HIGH		= FIELD(0x2c, 7, 0),
	MPT_MTT_LOW		= WORD(0x30),
	MPT_MTT_ENTRIES		= WORD(0x34),
	MPT_LOG_PAGE_SIZE	= FIELD(0x38, 20, 0),

	/* The rights are in the order of MPT_ACCESS. */
	REGISTER_ACCESS		= FIELD(0x00, 31, 27),
	REGISTER_REMOTE_ACCESS	= FIELD(0x00, 31, 29),
	REGISTER_KEY		= WORD(0x04),
	REGISTER_PAGE_LIST	= 0x08,
	REGISTER_START		= 0x10,
	REGISTER_LENGTH		= 0x18,
	REGISTER_LOG_PAGE_SIZE	= WORD(0x24),

	INVALIDATE_KEY		= WORD(0x08),
};

enum {
	LOG_MAX_PAGE_SIZE	= 31,
	PAGE_LIST_ALIGNMENT	= 64,
	MAX_LIST_ENTRIES	= 511,
	KEY_TAG_BITS		= 8,
};

static bool is_page_size(u32 log)
{
	return log >= PAGE_SHIFT && log <= LOG_MAX_PAGE_SIZE;
}

enum status cx_mpt_attach(struct hcasim *hca, const struct command *cmd, struct region *region)
{
	u64 offset = (u64)get(cmd->in, MPT_MTT_HIGH) << 32 | get(cmd->in, MPT_MTT_LOW);
	bool is_free = get(cmd->in, MPT_STATUS) == MPT_FREE;
	u32 log_page_size = get(cmd->in, MPT_LOG_PAGE_SIZE);
	struct icm_range entries;
	enum status status;

	if (get(cmd->in, MPT_LENGTH_BIT_64))
		region->length = UINT64_MAX - region->start;
	if (is_free)
		put(region->entry, MPT_STATUS, MPT_FREE);
	if (get(cmd->in, MPT_PHYSICAL) || (!is_free && !region->length))
		return STATUS_OK;
	status = cx_check_mtt(hca, cmd, offset, &region->mtt);
	if (status)
		return status;

	entries = (struct icm_range) { region->mtt, (u64)get(cmd->in, MPT_MTT_ENTRIES) * MTT_SIZE };
	if (!is_free) {
		if (!is_page_size(log_page_size))
			return command_reject(hca, cmd, STATUS_BAD_PARAM,
					      "the page size is out of range");
		region->page_size = BIT(log_page_size);
		entries = region_entries(region);
	}
	return object_require_icm(hca, cmd, &region->object, "MTT entries", entries);
}

static bool refuse(const struct qp *qp, const char *what, u32 key, const char *problem)
{
	if (problem)
		note(qp->hca, "QP %#x cannot %s key %#x: %s", qp->qpn, what, key, problem);
	return problem;
}

static const char *region_problem(const struct qp *qp, const struct region *region, u32 key)
{
	/* The tag is in the high byte of a stored key. */
	if (!region || (get(region->entry, MPT_KEY) ^ stored_key(qp->hca, key)) << KEY_TAG_BITS)
		return "there is no such region";
	return get(region->entry, MPT_PD) == qp->attr.pd ? NULL : "the region is in another PD";
}

static const char *registration_problem(const struct region *wanted, const u8 *segment)
{
	u64 list = get64(segment, REGISTER_PAGE_LIST), entries;

	if (!get(wanted->entry, MPT_MAY_FAST_REGISTER) || !wanted->mtt)
		return "the region does not allow it";
	if (get(wanted->entry, MPT_STATUS) != MPT_FREE)
		return "the region is not free";
	if (get(segment, REGISTER_REMOTE_ACCESS) && !get(wanted->entry, MPT_MAY_BE_REMOTE))
		return "the region may not get remote rights";
	if (!wanted->page_size || !wanted->length || wanted->length - 1 > UINT64_MAX - wanted->start)
		return "the page size or the length is out of range";
	entries = region_entries(wanted).length / MTT_SIZE;
	if (entries > min(get(wanted->entry, MPT_MTT_ENTRIES), MAX_LIST_ENTRIES) ||
	    entries * MTT_SIZE > wanted->object.pins[0].length)
		return "it has too many pages";
	if (list % PAGE_LIST_ALIGNMENT || list % PAGE_BYTES + entries * MTT_SIZE > PAGE_BYTES)
		return "the page list is misaligned or crosses a page";
	return NULL;
}

static bool copy_page_list(struct hcasim *hca, const struct region *region, u64 list)
{
	struct icm_range entries = region_entries(region);
	u8 pages[MAX_LIST_ENTRIES * MTT_SIZE];
	bool copied = dma_read(hca, list, pages, entries.length);

	for (u64 at = 0; copied && at < entries.length; at += MTT_SIZE)
		copied = icm_write(hca, entries.address + at, pages + at, MTT_SIZE);
	return copied;
}

bool cx_fast_register(struct qp *qp, const u8 *segment)
{
	u32 key = get(segment, REGISTER_KEY), log_page_size = get(segment, REGISTER_LOG_PAGE_SIZE);
	struct region *region = region_at(qp->hca, key), wanted;

	if (refuse(qp, "register", key, region_problem(qp, region, key)))
		return false;
	wanted = *region;
	wanted.start = get64(segment, REGISTER_START);
	wanted.length = get64(segment, REGISTER_LENGTH);
	wanted.page_size = is_page_size(log_page_size) ? BIT(log_page_size) : 0;
	if (refuse(qp, "register", key, registration_problem(&wanted, segment)) ||
	    !copy_page_list(qp->hca, &wanted, get64(segment, REGISTER_PAGE_LIST)))
		return false;

	*region = wanted;
	put(region->entry, MPT_STATUS, 0);
	put(region->entry, MPT_ACCESS, get(segment, REGISTER_ACCESS));
	put(region->entry, MPT_KEY, stored_key(qp->hca, key));
	put64(region->entry, MPT_START, region->start);
	put64(region->entry, MPT_LENGTH, region->length);
	put(region->entry, MPT_LOG_PAGE_SIZE, log_page_size);
	return true;
}

/* A region that is free already may be invalidated with any tag. */
static bool invalidate(struct qp *qp, u32 key, u32 permission)
{
	struct region *region = region_at(qp->hca, key);
	const char *problem = region_problem(qp, region, key);

	if (!problem && !get(region->entry, permission))
		problem = "the region does not allow it";
	if (!problem && get(region->entry, MPT_STATUS) != MPT_FREE &&
	    get(region->entry, MPT_KEY) != stored_key(qp->hca, key))
		problem = "the region has another tag";
	if (refuse(qp, "invalidate", key, problem))
		return false;
	put(region->entry, MPT_STATUS, MPT_FREE);
	return true;
}

bool cx_invalidate_locally(struct qp *qp, const u8 *segment)
{
	return invalidate(qp, get(segment, INVALIDATE_KEY), MPT_MAY_INVALIDATE);
}

bool cx_invalidate_remotely(struct qp *qp, u32 rkey)
{
	return invalidate(qp, rkey, MPT_PEER_MAY_INVALIDATE);
}

/* Linux writes the MTT in ICM itself; iPXE sends this. */
enum status cx_write_mtt(struct hcasim *hca, struct command *cmd)
{
	u64 first;
	enum status status = cx_check_mtt(hca, cmd, get64(cmd->in, 0), &first);

	return status ? status : mtt_write(hca, cmd, first);
}

static u64 entry_address(const struct hcasim *hca, u64 index)
{
	return init_state(hca)->tables[OBJECT_MPT].base + index * MPT_SIZE;
}

/* Software may edit the entry in ICM, and give it back with SYNC_TPT. */
enum status cx_hw2sw_mpt(struct hcasim *hca, struct command *cmd)
{
	enum status status = cmd_hw2sw_mpt(hca, cmd);

	if (!status && !icm_write(hca, entry_address(hca, cmd->modifier), cmd->out, MPT_SIZE))
		return STATUS_INTERNAL_ERR;
	return status;
}

static enum status take_back_entry(struct hcasim *hca, const struct command *cmd, u32 index)
{
	struct command sw2hw = { .name = cmd->name, .modifier = index };

	if (!icm_read(hca, entry_address(hca, index), sw2hw.in, MPT_SIZE))
		return STATUS_INTERNAL_ERR;
	if (get(sw2hw.in, MPT_STATUS) || !get(sw2hw.in, MPT_IS_REGION))
		return STATUS_OK;
	return cmd_sw2hw_mpt(hca, &sw2hw);
}

enum status cx_sync_tpt(struct hcasim *hca, struct command *cmd)
{
	const struct table *table = &init_state(hca)->tables[OBJECT_MPT];
	enum status status = STATUS_OK;

	for (u32 index = table->reserved; !status && index < table->entries; index++) {
		if (!icm_is_mapped(hca, (struct icm_range) { entry_address(hca, index), MPT_SIZE }))
			index |= PAGE_BYTES / MPT_SIZE - 1;
		else if (!table->slots[index])
			status = take_back_entry(hca, cmd, index);
	}
	return status;
}
