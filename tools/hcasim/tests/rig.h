/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Two cabled adapters in a simulated host, and a small driver for them.
 *
 * The tests see only the model's public interface, and spell out offsets and
 * codes for themselves, so that a wrong constant cannot cancel itself out.
 */
#ifndef HCASIM_RIG_H
#define HCASIM_RIG_H

#include <string.h>

#include "hcasim.h"
#include "wire/field.h"
#include "wire/frame.h"

#define MS		1000000ULL
#define MEMORY_SIZE	(8 << 20)
#define WIRE_FRAMES	4
#define MSIX_VECTORS	32

/* Bus addresses. */
#define INBOX		0x1000
#define OUTBOX		0x2000
#define ICM		0x100000
#define HEAP		0x200000
#define DDR		0x3f0000000ULL

/* ICM addresses. */
#define ICM_MTT		0xb0000
#define ICM_UARC	0xc0000

#define PD		7
#define UAR		1
#define EQN		1
#define KEY		0x1000		/* of all memory, with all rights */
#define QKEY		0x1234
#define RING_SLOTS	16
#define STRIDE		128
#define CQ_ENTRIES	64
#define EQ_ENTRIES	64

enum { RC, UC, UD = 3, MLX = 7 };
enum { WRITE = 0x08, WRITE_IMM, SEND, SEND_IMM, READ = 0x10, COMPARE_SWAP, FETCH_ADD };

struct frame {
	u8 bytes[HCASIM_MAX_FRAME];
	size_t length;
};

struct card {
	struct hcasim *hca;
	u8 *memory;
	u32 heap;
	u16 lid;
	bool tavor, bus_master, intx, awake, frozen;
	unsigned int config_resets, messages[128];
	bool aer_enabled, uses_intx;
	unsigned int pci_errors[3];
	u64 deadline;

	/* Frames on their way to the peer.  Bit n of drop loses the nth packet from now. */
	struct frame wire[WIRE_FRAMES];
	unsigned int wire_frames;
	u64 drop;

	char violation[320];		/* the first that no test has expected yet */
	char log[1024];			/* the lines since took_log(), but for notes */
	u32 eq_ring, eq_consumed;
	u32 records, cqs, qps;
	bool toggles, toggle;		/* this and the next line are for ConnectX */
	u32 entry_size, mtts;
	void (*watch_command)(struct card *card, u32 control, u32 modifier, u64 in_param);
};

#endif
