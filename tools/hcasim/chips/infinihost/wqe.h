/* SPDX-License-Identifier: GPL-2.0 */
/* What send and receive WQEs have in common: the next segment and the data segments. */
#ifndef HCASIM_INFINIHOST_WQE_H
#define HCASIM_INFINIHOST_WQE_H

#include "transport/work_queue.h"

#define WQE_UNIT	16
#define WQE_BUFFER_SIZE	1024
#define MIN_STRIDE_CODE	2

/* The next segment, at the start of every WQE, links it to its successor. */
enum {
	WQE_NEXT_ADDRESS	= FIELD(0x00, 31, 6),
	WQE_NEXT_OPCODE		= FIELD(0x00, 4, 0),
	WQE_NEXT_UNITS		= FIELD(0x04, 5, 0),
};

/* In a data segment */
enum { SEGMENT_INLINE = FLAG(0x00, 31) };

enum wr_opcode wqe_decode_opcode(u8 opcode);
u8 wqe_encode_opcode(enum wr_opcode opcode);
/* Inline segments in the list point into the WQE. */
enum wc_status wqe_parse_gather(struct hcasim *hca, struct sg_list *list, u32 pd, const u8 *wqe,
				size_t start, size_t end);
/* The receive's id must be set. */
void wqe_parse_scatter(struct hcasim *hca, struct receive_wqe *receive, u32 pd, const u8 *wqe,
		       size_t end);

#endif
