/* SPDX-License-Identifier: GPL-2.0 */
/* The segments of a work queue entry (WQE) */
#ifndef MTHCA_PRM_WQE_H
#define MTHCA_PRM_WQE_H

#include <linux/bits.h>

#include "av.h"

/* The size of a WQE is counted in 16-byte units. */
#define MTHCA_UNIT_SHIFT	4
#define MTHCA_UNIT		BIT(MTHCA_UNIT_SHIFT)
#define MTHCA_MIN_STRIDE	64
#define MTHCA_MAX_LOG_WQES	15

/*
 * The next and control segments. The first two words describe the next WQE, the
 * others this one. PRM: wqe_segment_next, wqe_segment_ctrl_send, wqe_segment_ctrl_mlx
 */
struct mthca_ctrl_seg {
	__be32 next;		/* its address and opcode */
#define WQE_RECV_LINK		BIT(0)
	__be32 next_size;
#define WQE_NEXT_DBD		BIT(7)	/* it has its own doorbell; mem-free, always set */
#define WQE_NEXT_FENCE		BIT(6)
#define WQE_NEXT_NDS		GENMASK(5, 0)
	__be32 flags;
#define WQE_SIGNAL		BIT(3)
#define WQE_SOLICIT		BIT(1)
#define WQE_ALWAYS		BIT(0)
#define WQE_MLX_VL15		BIT(17)
#define WQE_MLX_KEEP_SLID	BIT(16)
#define WQE_MLX_RATE		GENMASK(15, 12)
#define WQE_MLX_SL		GENMASK(11, 8)
	__be32 immediate;
#define WQE_MLX_DLID		GENMASK(31, 16)
};

enum mthca_wqe_opcode {
	WQE_RDMA_WRITE = 0x08,
	WQE_RDMA_WRITE_IMM = 0x09,
	WQE_SEND = 0x0a,
	WQE_SEND_IMM = 0x0b,
	WQE_RDMA_READ = 0x10,
};

struct mthca_raddr_seg {
	__be64 addr;
	__be32 rkey;
	__be32 reserved;
};

/* PRM: wqe_segment_data_ptr */
struct mthca_data_seg {
	__be32 length;
#define WQE_INLINE		BIT(31)		/* the bytes follow in place of a pointer */
	__be32 lkey;
#define WQE_END_OF_LIST		0x100
	__be64 addr;
};

/* PRM: wqe_segment_ud */
struct mthca_ud_seg {
	union {
		struct mthca_path av;
		struct mthca_data_seg av_pointer;	/* in Tavor mode */
	};
	__be32 qpn;
	__be32 qkey;
	__be32 reserved[2];
};

#endif
