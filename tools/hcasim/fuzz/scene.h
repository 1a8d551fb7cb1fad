/* SPDX-License-Identifier: GPL-2.0 */
/* The states from which inputs start, and the good commands that they vary. */
#ifndef HCASIM_FUZZ_SCENE_H
#define HCASIM_FUZZ_SCENE_H

#include "tests/verbs.h"

#define SRQN		0x330040
#define SRQ_SLOTS	8
#define PAGED_KEY	0x1100		/* of the first pages of the heap, through the MTT */
#define FIRST_PSN	0xfffffc
#define EXAMPLE_SIZE	0x200

enum scene { COLD, FIRMWARE_RUNS, INITIALIZED, CONNECTED };
enum { PLAIN_RC, SHARED_RC, DATAGRAM, QP0, QP1, QPS };

struct node {
	struct card *card;
	struct qp qps[QPS];
	u32 srq_ring, srq_record;
	u32 buffer;		/* starts with a packet that QP1 could send to the peer */
};

/* A good command, for an input to spoil. */
struct example {
	u32 control, modifier;
	u64 in_param;
	u8 mailbox[EXAMPLE_SIZE];
};

extern struct node nodes[2];
extern struct example examples[];
extern size_t example_count;
extern size_t bring_up_examples;	/* the first, which lead to CONNECTED */

void collect_examples(void);
void set_scene(enum scene scene);

#endif
