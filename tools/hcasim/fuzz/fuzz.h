/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fuzzer runs on the unit tests' rig.  An input chooses how far both
 * adapters are brought up, and is then read as a list of actions on them.
 */
#ifndef HCASIM_FUZZ_H
#define HCASIM_FUZZ_H

#include "tests/rig.h"

#define SRQN		0x330040
#define SRQ_SLOTS	8
#define PAGED_KEY	0x1100		/* of the first pages of the heap, through the MTT */
#define FIRST_PSN	0xfffffc
#define EXAMPLE_SIZE	0x200

enum scene { COLD, FIRMWARE_RUNS, OPENED, CONNECTED };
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

struct input {
	const u8 *next, *end;
};

extern struct node nodes[2];
extern struct example examples[];
extern size_t example_count;
extern size_t bring_up_examples;	/* the first, which lead to CONNECTED */

/* Reads so many bytes as a number.  An input ends in zeros. */
static inline u64 take(struct input *input, unsigned int bytes)
{
	u64 value = 0;

	while (bytes--)
		value = value << 8 | (input->next < input->end ? *input->next++ : 0);
	return value;
}

#define CHOOSE(input, array) ((array)[take(input, 1) % ARRAY_SIZE(array)])

/* scene.c */
void collect_examples(void);
void set_scene(enum scene scene);

/* actions.c */
void act(struct input *input);

/* main.c */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

#endif
