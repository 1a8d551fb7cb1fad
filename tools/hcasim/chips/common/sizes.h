/* SPDX-License-Identifier: GPL-2.0 */
/* Sizes that every chip has. */
#ifndef HCASIM_COMMON_SIZES_H
#define HCASIM_COMMON_SIZES_H

#define PAGE_SHIFT	12
#define PAGE_BYTES	(1U << PAGE_SHIFT)
#define ENTRY_SIZE	32	/* of a CQE or an EQE */
#define UAR_BAR_SIZE	(8 << 20)
#define DDR_SIZE	(128 << 20)
#define DDR_FOR_DRIVER	(DDR_SIZE - (6 << 20))	/* firmware has the rest */
#define MAX_ICM_SIZE	0x7fc0000000ULL
#define HCR_SIZE		0x1c

enum {
	INTA_PIN		= 37,
	LOG_MAX_COMMANDS	= 4,
	MPT_SIZE		= 64,
	MTT_SIZE		= 8,
	RDB_SIZE		= 32,
	UAR_PAGES		= UAR_BAR_SIZE / PAGE_BYTES,
	QUEUE_CONTEXT_SIZE	= 64,	/* of a CQ or an EQ, in a mailbox */
	ERROR_BUFFER_WORDS	= 16,
};

#endif
