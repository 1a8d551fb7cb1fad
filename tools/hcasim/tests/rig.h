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
	unsigned int config_resets, messages[MSIX_VECTORS];
	bool aer_enabled;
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
	void (*watch_command)(struct card *card, u32 control, u32 modifier, u64 in_param);
};

struct cq {
	struct card *card;
	u32 number, ring, consumed, record, arm_record;
};

struct qp {
	struct card *card;
	u32 number, service;
	u32 sq, rq, sq_record, rq_record;
	u32 sent, rung, received;
	struct cq cq;
};

struct send {
	u32 opcode, address, length;
	u32 key, rkey;			/* 0 stands for KEY */
	u32 remote, immediate;
	bool unsignaled, solicited, fence, is_inline;
	u32 dlid, dest_qp, qkey;
	u64 operand, compare;
};

struct connection {
	u32 psn, retries, rnr_retries, log_reads;
};

extern struct card alice, bob;
extern u64 max_rounds;			/* after which settle() returns, busy or not */

void register_test(const char *name, void (*run)(void));
void check_equal(u64 actual, u64 expected, const char *text, const char *file, int line);

#define TEST(name)							\
	static void name(void);						\
	static void __attribute__((constructor)) register_##name(void)	\
	{								\
		register_test(#name, name);				\
	}								\
	static void name(void)

#define EQUAL(actual, expected)	check_equal(actual, expected, #actual, __FILE__, __LINE__)
#define CHECK(condition)	EQUAL(!!(condition), true)

/* host.c */
void rig_start(void);
void rig_use(const struct hcasim_chip *chip);
void rig_finish(void);
void settle(void);
void pass_time(u64 nanoseconds);
void skip_time(u64 nanoseconds);
u64 counter(const struct card *card, const char *name);
bool took_violation(struct card *card, const char *words);
bool took_log(struct card *card, const char *lines);
void inject(struct card *card, const char *fault);
u32 allocate(struct card *card, u32 size);
u32 patterned(struct card *card, u32 size);
bool same_bytes(const struct card *a, u32 at_a, const struct card *b, u32 at_b, u32 size);

/* driver.c */
void write_register(struct card *card, u32 offset, u32 value);
u32 read_register(struct card *card, u32 offset);
u8 *inbox(struct card *card);
void post_command(struct card *card, u32 control, u32 modifier, u64 in_param);
u8 command(struct card *card, u32 opcode, u32 modifier);
u8 command_with(struct card *card, u32 opcode, u32 opcode_modifier, u32 modifier, u64 in_param);
void start_firmware(struct card *card);
u8 *describe_hca(struct card *card);
u8 *describe_region(struct card *card, u32 index, u64 start, u64 length);
u32 region_index(const struct card *card, u32 key);
u32 create_eq(struct card *card, u32 eqn, u32 interrupt);
void open_card(struct card *card);
const u8 *next_event(struct card *card);
bool took_event(struct card *card, u32 type, u32 number);
u8 *describe_smp(struct card *card, u32 method, u32 attribute);
const u8 *run_mad(struct card *card);
u32 set_port(struct card *card, u32 state);
u32 port_state(struct card *card);
void open_port(struct card *card);
void activate_both(void);

/* verbs.c */
void doorbell(struct card *card, u32 offset, u32 first, u32 second);
u32 create_record(struct card *card, u32 type, u32 owner);
u8 *record(struct card *card, u32 index);
void create_cq(struct card *card, struct cq *cq, u32 log_entries);
void arm_cq(struct cq *cq, u32 command, u32 sequence);
const u8 *poll_cq(struct cq *cq);
u32 next_syndrome(struct qp *qp);
u8 *describe_qp(struct card *card, struct qp *qp, u32 service, u32 number);
void create_qp(struct card *card, struct qp *qp, u32 service);
void start_qp(struct qp *qp, const struct qp *peer, struct connection connection);
void connect_pair(struct qp *a, struct qp *b, struct connection connection);
u32 qp_state(struct qp *qp);
void put_pointer(u8 *segment, u32 address, u32 length, u32 key);
void post_receive(struct qp *qp, u32 address, u32 length);
u8 *queue_send(struct qp *qp, struct send send);
void ring(struct qp *qp);
void post_send(struct qp *qp, struct send send);

/* What next_syndrome() returns for a good completion, and for none. */
#define SUCCESS		0
#define NO_CQE		0x100

#endif
