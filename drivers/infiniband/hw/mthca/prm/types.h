/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the adapter's layouts share. All of them are big-endian.
 *
 * "PRM: name" cites the vendor's field definitions for the MT25218, which iPXE
 * publishes as MT25218_PRM.h; the structure there is arbelprm_name_st. They
 * cover mem-free mode only.
 */
#ifndef MTHCA_PRM_TYPES_H
#define MTHCA_PRM_TYPES_H

#include <linux/bitfield.h>
#include <linux/bits.h>
#include <linux/build_bug.h>
#include <linux/sizes.h>
#include <linux/stddef.h>
#include <linux/types.h>

/* Several structures put a 64-bit field at an odd word. */
typedef __be64 __aligned(4) mthca_be64;

#define MTHCA_PAGE_SHIFT	12
#define MTHCA_PAGE_SIZE		BIT(MTHCA_PAGE_SHIFT)
#define MTHCA_MAX_PORTS		2

/* In the last byte of an EQE or a CQE */
#define MTHCA_OWNER_HARDWARE	BIT(7)

/* A QPN, CQN, SRQN or PSN */
#define MTHCA_NUMBER		GENMASK(23, 0)

#endif
