/* SPDX-License-Identifier: GPL-2.0 */
/* The tests' driver for ConnectX. */
#ifndef HCASIM_TESTS_CONNECTX_DRIVER_H
#define HCASIM_TESTS_CONNECTX_DRIVER_H

#include "driver.h"

#define CX_UAR		128
#define CX_SQ_SLOTS	64
#define CX_HEADROOM	(2048 / STRIDE + 1)
#define CX_RQ_STRIDE	32
#define CX_KEY		0x10000		/* of all memory, with all rights */
#define CX_FAST_KEY	0x10100		/* of a free region with room for 16 pages */
#define CX_RESERVED_KEY	0x8000
#define CX_MTT		0x50000		/* in the tables' memory */
#define CX_NO_CQE	0x100

enum { SEND_INVALIDATE = 0x01, FAST_REGISTER = 0x19, LOCAL_INVALIDATE = 0x1b };

/* An RC QP with a CQ of its own */
struct cx_qp {
	struct card *card;
	u32 number, cqn;
	u32 sq, rq, cq, record;		/* bus addresses; the CQ's record follows the QP's */
	u32 sends, receives, polled;
	const u8 *cqe;			/* the last that was polled */
};

/* If set, it sees the commands of cx_activate_both() and all later ones. */
extern void (*cx_watch_command)(struct card *card, u32 control, u32 modifier, u64 in_param);

u8 *cx_describe_hca(struct card *card, bool large_entries);
void cx_start_firmware(struct card *card);
void cx_init_card(struct card *card, bool large_entries);
void cx_activate_both(bool large_entries);
const u8 *cx_next_event(struct card *card);
u32 cx_map_ring(struct card *card, u32 size, u8 *pointer);
void cx_connect(struct cx_qp *a, struct cx_qp *b, bool privileged);

u8 *cx_next_wqe(struct cx_qp *qp);
void cx_finish_wqe(struct cx_qp *qp, u32 opcode, u32 units);
void cx_ring(struct cx_qp *qp);
void cx_put_pointer(u8 *segment, u32 address, u32 length, u32 key);
void cx_describe_registration(struct cx_qp *qp, u32 key, u32 buffer, u32 pages);
void cx_post_receive(struct cx_qp *qp, u32 address, u32 length);
u32 cx_next_syndrome(struct cx_qp *qp);

#endif
