/* SPDX-License-Identifier: GPL-2.0 */
/* The segments of WQEs. */
#ifndef HCASIM_COMMON_WQE_H
#define HCASIM_COMMON_WQE_H

#include "transport/qp_attr.h"
#include "transport/work_queue.h"

#define WQE_UNIT	16
#define WQE_BUFFER_SIZE	1024
#define MIN_STRIDE_CODE	2

struct qp;

enum {
	WQE_SIGNALED	= FLAG(0x08, 3),
	UD_AV		= 0x10,

	/* A data segment */
	SEGMENT_INLINE	= FLAG(0x00, 31),
	SEGMENT_LENGTH	= FIELD(0x00, 30, 0),
	SEGMENT_LKEY	= WORD(0x04),
	SEGMENT_ADDRESS	= 0x08,
	TERMINATOR_LKEY	= 0x100,
};

enum wr_opcode wqe_decode_opcode(u8 opcode);
u8 wqe_encode_opcode(enum wr_opcode opcode);
size_t wqe_gather_offset(const struct qp *qp, enum wr_opcode opcode);
void wqe_decode_segments(struct send_wqe *wqe, const u8 *raw);
void wqe_append_pointer(struct sg_list *list, u32 pd, bool is_privileged, const u8 *raw);
/* Inline segments in the list point into the WQE. */
enum wc_status wqe_parse_gather(struct sg_list *list, const struct qp_attr *attr, const u8 *wqe,
				size_t start, size_t end);

#endif
