/* SPDX-License-Identifier: GPL-2.0 */
/* The UD address vector (AV), and a QP's address path */
#ifndef MTHCA_PRM_AV_H
#define MTHCA_PRM_AV_H

#include <linux/bits.h>
#include <linux/types.h>

/* PRM: ud_address_vector. A QP's address path differs where marked. */
struct mthca_path {
	__be32 port;
#define PATH_PORT		GENMASK(25, 24)
#define PATH_PKEY_INDEX		GENMASK(6, 0)	/* QP; an AV has its PD here */
	__be32 lid;
#define PATH_RNR_RETRY		GENMASK(31, 29)	/* QP */
#define PATH_GRH		BIT(23)
#define PATH_SOURCE_BITS	GENMASK(22, 16)
#define PATH_DLID		GENMASK(15, 0)
	__be32 route;
#define PATH_ACK_TIMEOUT	GENMASK(31, 27)	/* QP */
#define PATH_GID_INDEX		GENMASK(21, 16)
#define PATH_MESSAGE_2K		GENMASK(13, 12)	/* AV */
#define PATH_RATE		GENMASK(10, 8)
#define PATH_HOP_LIMIT		GENMASK(7, 0)
	__be32 flow;
#define PATH_SL			GENMASK(31, 28)
#define PATH_TRAFFIC_CLASS	GENMASK(27, 20)
#define PATH_FLOW_LABEL		GENMASK(19, 0)
	u8 dgid[16];
};

/* Static rate codes */
enum mthca_rate {
	MTHCA_RATE_FULL,
	MTHCA_RATE_QUARTER,
	MTHCA_RATE_EIGHTH,
	MTHCA_RATE_HALF,

	TAVOR_RATE_2_5 = 1,
	TAVOR_RATE_10,
	TAVOR_RATE_5,
};

#endif
