/* SPDX-License-Identifier: GPL-2.0 */
/* Doorbells, which are written to a user access region (UAR), and doorbell records */
#ifndef MTHCA_PRM_DOORBELL_H
#define MTHCA_PRM_DOORBELL_H

#include <linux/bits.h>
#include <linux/sizes.h>
#include <linux/types.h>

#define MTHCA_UARC_SIZE		SZ_256K		/* of a UAR context; the driver's choice */

#define DB_QUEUE		GENMASK(31, 8)
#define DB_MAX_COUNT		255

/* PRM: send_doorbell */
#define UAR_SEND		0x10
#define SEND_DB_COUNT		GENMASK(31, 24)
#define SEND_DB_COUNTER		GENMASK(23, 8)
#define SEND_DB_FENCE		BIT(5)

#define UAR_CQ			0x20
#define CQ_DB_CMD_SN		GENMASK(29, 28)
#define CQ_DB_COMMAND		GENMASK(26, 24)
#define CQ_ARM_SOLICITED	1
#define CQ_ARM_ANY		2

/* Tavor mode also has a receive and an EQ doorbell, and its own CQ commands. */
#define UAR_RECV		0x18
#define UAR_EQ			0x28
#define TAVOR_DB_COMMAND	GENMASK(31, 24)
#define TAVOR_CQ_INC_CI		1
#define TAVOR_CQ_ARM_ANY	2
#define TAVOR_CQ_ARM_SOLICITED	3
#define TAVOR_EQ_ARM		2
#define TAVOR_EQ_DISARM_CQ	3
#define TAVOR_EQ_SET_CI		4

/* In host memory. PRM: qp_db_record, cq_ci_db_record, cq_arm_db_record */
struct mthca_db_record {
	__be32 counter;
#define DB_RECORD_WQE_COUNTER	GENMASK(15, 0)
	__be32 resource;
#define DB_RECORD_NUMBER	GENMASK(31, 8)
#define DB_RECORD_TYPE		GENMASK(7, 5)
#define DB_RECORD_CMD_SN	GENMASK(4, 3)
};

enum mthca_db_type {
	DB_TYPE_CQ_CI = 1,
	DB_TYPE_CQ_ARM,
	DB_TYPE_SQ,
	DB_TYPE_RQ,
	DB_TYPE_SRQ,
};

#endif
