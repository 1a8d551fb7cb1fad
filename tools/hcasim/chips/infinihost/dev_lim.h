/* SPDX-License-Identifier: GPL-2.0 */
/* What QUERY_FW and QUERY_DEV_LIM report, and the other commands enforce. */
#ifndef HCASIM_INFINIHOST_DEV_LIM_H
#define HCASIM_INFINIHOST_DEV_LIM_H

#include "chips/common/sizes.h"

#define MSIX_VECTORS	32

enum {
	FIRMWARE_PAGES		= 1284,
	LOG_MAX_QPS		= 24,
	LOG_MAX_CQS		= 24,
	LOG_MAX_SRQS		= 10,
	LOG_MAX_EQS		= 6,
	LOG_MAX_MPTS		= 24,
	LOG_RESERVED_QPS	= 10,
	LOG_RESERVED_CQS	= 7,
	LOG_RESERVED_SRQS	= 6,
	LOG_RESERVED_MPTS	= 4,
	LOG_RESERVED_MTTS	= 4,
	RESERVED_UARS		= 1,
	LOG_MAX_CQES		= 17,
	LOG_MAX_EQES		= 17,
	QPC_SIZE		= 256,
	CQC_SIZE		= 64,
	EQC_SIZE		= 64,
	SRQC_SIZE		= 32,
	MAX_MGM_SIZE		= 512,
};

#endif
