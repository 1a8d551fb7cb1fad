/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The translation and protection tables (TPT). A memory region is an MPT entry,
 * and unless it is physical a run of MTT segments that list its pages.
 */
#ifndef MTHCA_MEM_TPT_H
#define MTHCA_MEM_TPT_H

#include <linux/atomic.h>
#include <linux/types.h>

struct gen_pool;
struct mthca_hcr;
struct mthca_mpt_entry;
struct mthca_table;
struct mthca_tpt;

/* Yields the bus address of each page of a region in turn. */
typedef dma_addr_t mthca_next_page(void *cursor);

/* Writes the MTT entries of @pages pages, from the address @addr on. */
typedef int mthca_mtt_writer(struct mthca_tpt *tpt, u64 addr, size_t pages, mthca_next_page *next,
			     void *cursor);

struct mthca_tpt {
	/* Set before mthca_tpt_init() */
	struct mthca_hcr *hcr;
	struct mthca_table *mpt;
	struct mthca_table *mtt;	/* an entry of it is a segment */
	mthca_mtt_writer *write_mtt;
	u32 segment_pages;
	u8 key_rotation;		/* bits from the key in the MPT to the L_Key or R_Key */
	bool sinai_keys;		/* Sinai's memory key optimization is on */

	struct gen_pool *free_segments;
	atomic_t key_tag;
};

u32 mthca_mpt_flags(int access);
int mthca_alloc_mpt(struct mthca_tpt *tpt, struct mthca_mpt_entry *entry, void *user_mr, u32 *key);
u32 mthca_mpt_index(const struct mthca_tpt *tpt, u32 key);
void mthca_free_mpt(struct mthca_tpt *tpt, u32 key);
int mthca_write_mtt_in_icm(struct mthca_tpt *tpt, u64 addr, size_t pages, mthca_next_page *next,
			   void *cursor);
int mthca_write_mtt_by_command(struct mthca_tpt *tpt, u64 addr, size_t pages, mthca_next_page *next,
			       void *cursor);
int mthca_alloc_mtt(struct mthca_tpt *tpt, bool user, size_t pages, mthca_next_page *next,
		    void *cursor, unsigned long *first);
void mthca_free_mtt(struct mthca_tpt *tpt, size_t pages, unsigned long first);
int mthca_tpt_init(struct mthca_tpt *tpt);
void mthca_tpt_exit(struct mthca_tpt *tpt);

#endif
