/* SPDX-License-Identifier: GPL-2.0 */
/* What QUERY_FW and QUERY_DEV_CAP report, and the rest of the chip enforces. */
#ifndef HCASIM_CONNECTX_DEV_CAP_H
#define HCASIM_CONNECTX_DEV_CAP_H

#include "chips/common/sizes.h"

enum {
	FIRMWARE_PAGES		= 1542,
	MSIX_VECTORS		= 128,

	REG_ERROR_BUFFER	= 0x1f020,
	REG_INTERRUPT_CLEAR	= 0xf0058,
	UAR_INTERRUPT_CLEAR	= 0x1000,	/* where some firmware has it, in BAR2 */

	/* The other half of BAR2 has a BlueFlame page for each UAR. */
	LOG_UARS		= 10,
	RESERVED_UARS		= 2,
	LOG_BLUEFLAME_SIZE	= 9,

	LOG_MAX_OBJECTS		= 24,	/* QPs, SRQs, CQs and MPT entries */
	LOG_MAX_EQS		= 9,
	LOG_RESERVED_QPS	= 6,
	LOG_RESERVED_SRQS	= 6,
	LOG_RESERVED_CQS	= 7,
	LOG_RESERVED_EQS	= 3,
	LOG_MAX_WQES		= 14,
	LOG_MAX_CQES		= 22,
	LOG_MAX_EQES		= 22,
	MAX_SEND_WQE		= 1008,
	MAX_SEND_SEGMENTS	= 62,
	MAX_RECEIVE_WQE		= 512,

	QPC_SIZE		= 256,
	AUXC_SIZE		= 1,
	ALTC_SIZE		= 64,
	CQC_SIZE		= 128,
	EQC_SIZE		= 128,
	SRQC_SIZE		= 128,
	CMPT_SIZE		= 64,
	MAX_MGM_SIZE		= 1024,
};

#endif
