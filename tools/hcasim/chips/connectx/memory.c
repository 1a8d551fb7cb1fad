// SPDX-License-Identifier: GPL-2.0
/* Rings, which point straight at MTT entries, doorbell records and the cMPT. */
#include <inttypes.h>
#include <string.h>

#include "chips/common/mr.h"
#include "core/dma.h"

#include "memory.h"
#include "state.h"

enum {
	POINTER_PAGE_ORDER	= FIELD(0x00, 29, 24),
	POINTER_MTT_HIGH	= FIELD(0x00, 7, 0),
	POINTER_MTT_LOW		= WORD(0x04),

	MAX_PAGE_ORDER		= 19,
	OWNER			= 0x80,		/* in the last byte of a CQE or an EQE */
};

/* Turns an offset from the MTT's base into an ICM address. */
enum status cx_check_mtt(struct hcasim *hca, const struct command *cmd, u64 offset, u64 *address)
{
	if (offset % MTT_SIZE)
		return command_reject(hca, cmd, STATUS_BAD_PARAM, "the MTT offset is misaligned");
	if (offset < (u64)MTT_SIZE << variant_of(hca)->log_reserved_mtts)
		return command_reject(hca, cmd, STATUS_BAD_RESOURCE,
				      "the MTT entries are reserved");
	*address = init_state(hca)->mtt_base + offset;
	return STATUS_OK;
}

/* Decodes a context's ring pointer, and requires the ring's MTT entries for the object. */
enum status cx_ring_attach(struct hcasim *hca, const struct command *cmd, struct object *object,
			   struct ring_memory *ring, const u8 *pointer, u32 offset, u64 length)
{
	u64 mtt = (u64)get(pointer, POINTER_MTT_HIGH) << 32 | get(pointer, POINTER_MTT_LOW);
	enum status status = cx_check_mtt(hca, cmd, mtt, &ring->mtt);
	u64 pages;

	if (status)
		return status;
	if (get(pointer, POINTER_PAGE_ORDER) > MAX_PAGE_ORDER)
		return command_reject(hca, cmd, STATUS_BAD_PARAM, "the page size is too large");
	ring->page_size = (u64)PAGE_BYTES << get(pointer, POINTER_PAGE_ORDER);
	ring->offset = offset;
	pages = (offset + length - 1) / ring->page_size + 1;
	return object_require_icm(hca, cmd, object, "ring's MTT entries",
				  (struct icm_range) { ring->mtt, pages * MTT_SIZE });
}

enum status cx_require_cmpt(struct hcasim *hca, const struct command *cmd, struct object *object)
{
	/* The table has a part for each kind, in the order of enum object_kind. */
	u64 index = (u64)object->kind << LOG_MAX_OBJECTS |
		    object->number % init_state(hca)->tables[object->kind].entries;

	return object_require_icm(hca, cmd, object, "cMPT entry", (struct icm_range) {
		to_connectx(hca)->cmpt_base + index * CMPT_SIZE, CMPT_SIZE
	});
}

/* Returns how many bytes follow on the bus, up to a 4 KiB boundary; or 0 on failure. */
static u32 ring_translate(struct hcasim *hca, const struct ring_memory *ring, u64 at, u64 *address)
{
	u64 offset = ring->offset + at;
	u8 entry[MTT_SIZE];

	if (!icm_read(hca, ring->mtt + offset / ring->page_size * MTT_SIZE, entry, sizeof(entry)))
		return 0;
	if (!(get64(entry, 0) & MTT_PRESENT)) {
		violation(hca, "the MTT entry for byte %" PRIu64 " of a ring is not present", at);
		return 0;
	}
	*address = (get64(entry, 0) & -(u64)PAGE_BYTES) + offset % ring->page_size;
	return PAGE_BYTES - offset % PAGE_BYTES;
}

bool cx_ring_read(struct hcasim *hca, const struct ring_memory *ring, u64 at, u8 *data, u32 length)
{
	for (u32 done = 0, piece; done < length; done += piece) {
		u64 address;

		piece = min(ring_translate(hca, ring, at + done, &address), length - done);
		if (!piece || !dma_read(hca, address, data + done, piece))
			return false;
	}
	return true;
}

static u8 owner_of(u32 counter, u32 entries)
{
	return counter & entries ? OWNER : 0;
}

/* Makes a CQ or an EQ look unwritten for a lap, from a value of its producer counter. */
bool cx_ring_clear(struct hcasim *hca, const struct ring_memory *ring, u32 entries, u32 entry_size,
		   u32 first)
{
	u64 length = (u64)entries * entry_size;

	for (u64 done = 0, piece; done < length; done += piece) {
		u8 page[PAGE_BYTES] = {};
		u64 address;

		piece = min(ring_translate(hca, ring, done, &address), length - done);
		for (u32 at = 0; at < piece; at++) {
			u32 slot = (done + at) / entry_size;

			at += entry_size - 1 - (done + at) % entry_size;
			if (at < piece)
				page[at] = owner_of(first + (slot - first) % entries, entries) ^ OWNER;
		}
		if (!piece || !dma_write(hca, address, page, piece))
			return false;
	}
	return true;
}

/* Writes a CQE or an EQE, into the second half of a large one.  The owner bit goes last. */
bool cx_ring_put(struct hcasim *hca, const struct ring_memory *ring, u32 entries, u32 entry_size,
		 u32 counter, const u8 *entry)
{
	const size_t last = ENTRY_SIZE - 1;
	u8 owner = entry[last] | owner_of(counter, entries);
	u64 address;

	return ring_translate(hca, ring, (counter % entries + 1ULL) * entry_size - ENTRY_SIZE,
			      &address) &&
	       dma_write(hca, address, entry, last) && dma_write(hca, address + last, &owner, 1);
}

/* A read that fails is a violation already, and gives @if_lost so as to cause no second one. */
u32 cx_record_read(struct hcasim *hca, const struct db_record *record, u32 if_lost)
{
	u8 word[4];

	return dma_read(hca, record->address, word, sizeof(word)) ? get32(word, 0) : if_lost;
}
