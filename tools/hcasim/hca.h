/* SPDX-License-Identifier: GPL-2.0 */
/* The adapter's state, and the services that all its parts use. */
#ifndef HCASIM_HCA_H
#define HCASIM_HCA_H

#include <sys/queue.h>

#include "command.h"
#include "hcasim.h"
#include "port.h"

#define PAGE_SHIFT	12
#define PAGE_BYTES	(1U << PAGE_SHIFT)
#define ENTRY_SIZE	32	/* of a CQ or an EQ */
#define MILLISECOND	1000000ULL
#define SECOND		(1000 * MILLISECOND)

/* What QUERY_FW and QUERY_DEV_LIM report, and the other commands enforce. */
enum {
	FIRMWARE_PAGES		= 1284,
	INTA_PIN		= 37,
	LOG_MAX_QPS		= 24,
	LOG_MAX_CQS		= 24,
	LOG_MAX_SRQS		= 10,
	LOG_MAX_EQS		= 6,
	LOG_MAX_MPTS		= 24,
	LOG_RESERVED_QPS	= 10,
	LOG_RESERVED_CQS	= 7,
	LOG_RESERVED_SRQS	= 6,
	LOG_RESERVED_MPTS	= 4,
	LOG_RESERVED_MTTS	= 4,
	RESERVED_UARS		= 1,
	LOG_MAX_CQES		= 17,
	LOG_MAX_EQES		= 17,
	LOG_MAX_READS		= 7,
	QPC_SIZE		= 256,
	CQC_SIZE		= 64,
	EQC_SIZE		= 64,
	SRQC_SIZE		= 32,
	MPT_SIZE		= 64,
	MTT_SIZE		= 8,
	RDB_SIZE		= 32,
	MAX_MGM_SIZE		= 512,
	UAR_PAGES		= HCASIM_UAR_SIZE / PAGE_BYTES,
};

/* The limits in which the two modes differ. */
struct mode {
	u32 log_max_wqes, max_segments, max_wqe_size, reserved_pds;
};

#define MAX_ICM_SIZE	0x7fc0000000ULL
#define DDR_FOR_DRIVER	(HCASIM_DDR_SIZE - (6 << 20))	/* firmware has the rest */

enum control_register {
	REG_EQ_ARM		= 0x61748,
	REG_EQ_CONSUMER		= 0x72000,
	REG_HCR			= 0x80680,
	REG_EVENT_CAUSE		= 0x80700,
	REG_CAUSE_CLEAR		= 0x80708,
	REG_ERROR_BUFFER	= 0x82a50,
	REG_RESET		= 0xf0010,
	REG_INTERRUPT_CLEAR	= 0xf00d8,
};

#define ERROR_BUFFER_WORDS	16
#define SPECIAL_QPS		2

enum stage {
	STAGE_BOOTED,
	STAGE_FIRMWARE,		/* after RUN_FW or SYS_EN */
	STAGE_OPEN,		/* after INIT_HCA */
};

enum event_type {
	EVENT_COMPLETION	= 0x00,
	EVENT_ESTABLISHED	= 0x02,
	EVENT_SQ_DRAINED	= 0x03,
	EVENT_CQ_ERROR		= 0x04,
	EVENT_QP_FATAL		= 0x05,
	EVENT_CATASTROPHIC	= 0x08,
	EVENT_PORT_CHANGE	= 0x09,
	EVENT_COMMAND		= 0x0a,
	EVENT_INVALID_REQUEST	= 0x10,
	EVENT_ACCESS_VIOLATION	= 0x11,
	EVENT_SRQ_FATAL		= 0x12,
	EVENT_LAST_WQE		= 0x13,
	EVENT_SRQ_LIMIT		= 0x14,
	EVENT_TYPES		= 64
};

enum object_kind {
	OBJECT_QP,
	OBJECT_SRQ,
	OBJECT_CQ,
	OBJECT_EQ,
	OBJECT_REGION,
	OBJECT_KINDS
};

struct icm_range {
	u64 address, length;
};

#define MAX_PINS 5

/* The head of everything that the hardware can own. */
struct object {
	enum object_kind kind;
	u32 number;
	unsigned int users;
	struct icm_range pins[MAX_PINS];
	unsigned int pin_count;
	LIST_ENTRY(object) link;
};

struct table {
	u64 base;
	u32 entry_size, entries, reserved;
	struct object **slots;
	LIST_HEAD(, object) objects;
};

/* Only entries that have been written take memory. */
struct multicast_table {
	u32 entry_size, entries, buckets;
	LIST_HEAD(, multicast_entry) written;
};

/* All that INIT_HCA sets up and CLOSE_HCA discards. */
struct open_state {
	struct table tables[OBJECT_KINDS];
	u64 eqpc_base, rdb_base, mtt_base, uarc_base;
	u32 uarc_size, uars, uar_shift;
	u32 mtt_unit;		/* where a region's entries can start, and how they are reserved */
	bool sinai_keys, check_av_port, big_endian_host;
	struct multicast_table multicast;
	u32 special_qpn[SPECIAL_QPS];

	u64 mapped_events;
	u8 event_eq[EVENT_TYPES];
	u64 eq_arm_requests, event_causes;
	LIST_HEAD(, cq) cqs_to_fire;
	TAILQ_HEAD(, qp) runnable;
	TAILQ_HEAD(, held_completion) held;
	u64 next_qp_timer;
};

#define ICM_LEAF_SHIFT	12
#define ICM_LEAVES	(MAX_ICM_SIZE >> (PAGE_SHIFT + ICM_LEAF_SHIFT))

struct icm {
	struct icm_leaf *leaves[ICM_LEAVES];
	LIST_HEAD(, icm_leaf) leaves_in_use;
	unsigned int leaf_count;
	u64 pages, firmware_pages, aux_pages, aux_pages_needed;
};

struct half_doorbell {
	u32 offset;		/* 0 if none is held */
	u32 word;
};

/* All that a reset discards. */
struct chip_state {
	enum stage stage;
	bool dead;
	bool intx;
	u64 node_guid, system_guid;
	u32 live[OBJECT_KINDS];
	struct command_interface commands;
	struct half_doorbell half_doorbells[UAR_PAGES];
	struct icm icm;
	u64 ddr_start;
	struct open_state open;
	struct port ports[HCASIM_MAX_PORTS];
};

/* Waits for a firmware command. */
struct trigger {
	u32 countdown;		/* 0 if it is not armed */
	const char *name;	/* of the commands that count, or NULL for all */
};

struct faults {
	struct trigger fail, hang;
	u32 flushes_to_lose, packets_to_drop, packets_to_duplicate, working_vectors;
	bool log_commands, hold_completions, frozen, vanished;
	bool unplugged, no_msix, no_intx, no_srq;
};

struct counters {
	u64 firmware_commands, mmio_reads, mmio_writes;
	u64 msix_interrupts, intx_interrupts;
	u64 packets_sent, packets_received, retransmissions, rnr_naks;
	u64 resets, violations;
};

struct hcasim {
	const struct hcasim_chip *chip;
	const struct mode *mode;
	const struct hcasim_host *host;
	void *opaque;
	u64 flash_guid;
	u8 *ddr;			/* NULL on a mem-free chip */
	struct faults faults;
	char complaint[1024];		/* about the last request for a fault */
	struct counters counters;
	struct link links[HCASIM_MAX_PORTS];
	bool reset_requested;
	u64 reboot_end;
	struct chip_state state;
};

static inline u64 hca_now(const struct hcasim *hca)
{
	return hca->host->now(hca->opaque);
}

static inline void hca_wake(const struct hcasim *hca)
{
	hca->host->wake(hca->opaque);
}

static inline bool is_tavor(const struct hcasim *hca)
{
	return hca->chip->tavor_mode;
}

/* chip.c */
const struct mode *mode_of(const struct hcasim_chip *chip);

/* ddr.c */
u8 *ddr_at(const struct hcasim *hca, u64 address, u64 length);
u64 ddr_read(struct hcasim *hca, u32 offset, unsigned int size);
void ddr_write(struct hcasim *hca, u32 offset, unsigned int size, u64 value);

/* hca.c */
void log_as(struct hcasim *hca, const char *kind, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
void violation(struct hcasim *hca, const char *format, ...) __attribute__((format(printf, 2, 3)));
void note(struct hcasim *hca, const char *format, ...) __attribute__((format(printf, 2, 3)));
void *zalloc(size_t count, size_t size);
bool dma_read(struct hcasim *hca, u64 address, void *data, size_t length);
bool dma_write(struct hcasim *hca, u64 address, const void *data, size_t length);
bool publish_entry(struct hcasim *hca, u64 address, const u8 *entry);
void restart_chip(struct hcasim *hca);

/* fault.c */
bool trigger_strikes(struct trigger *trigger, const char *command);

/* firmware.c */
void firmware_close(struct hcasim *hca);

/* icm.c: in Tavor mode these reach the on-board memory instead. */
bool icm_is_mapped(struct hcasim *hca, struct icm_range range);
void icm_pin(struct hcasim *hca, struct icm_range range, int change);
bool icm_read(struct hcasim *hca, u64 address, void *data, size_t length);
bool icm_write(struct hcasim *hca, u64 address, const void *data, size_t length);
void icm_free(struct hcasim *hca);

/* multicast.c */
void multicast_forget(struct hcasim *hca);

/* object.c */
struct object *object_at(struct hcasim *hca, enum object_kind kind, u32 number);
struct object *object_find(struct hcasim *hca, enum object_kind kind, u32 number);
enum status object_check_number(struct hcasim *hca, const struct command *cmd,
				enum object_kind kind, u32 number);
enum status object_of_command(struct hcasim *hca, const struct command *cmd,
			      enum object_kind kind, struct object **object);
enum status object_need(struct hcasim *hca, const struct command *cmd, struct object *object,
			const char *what, struct icm_range range);
enum status object_add(struct hcasim *hca, const struct command *cmd, struct object *object);
enum status object_remove(struct hcasim *hca, const struct command *cmd, struct object *object);
void object_drop_all(struct hcasim *hca);

/* record.c */
enum record_type {
	RECORD_CQ_CONSUMER = 1,
	RECORD_CQ_ARM,
	RECORD_SEND,
	RECORD_RECEIVE,
	RECORD_SRQ,
};

struct record {
	enum record_type type;
	u32 owner;
	u64 address;
};

enum status record_attach(struct hcasim *hca, const struct command *cmd, struct object *object,
			  struct record *record, enum record_type type, u32 uar, u32 index);
u32 record_read(struct hcasim *hca, const struct record *record);

/* region.c: rights are numbered as in an MPT entry. */
enum right {
	LOCAL_READ	= 1 << 10,
	LOCAL_WRITE	= 1 << 11,
	REMOTE_READ	= 1 << 12,
	REMOTE_WRITE	= 1 << 13,
	REMOTE_ATOMIC	= 1 << 14,
};

struct span {
	u32 pd, key;
	u64 address, length;
};

bool region_allows(struct hcasim *hca, struct span span, enum right right);
bool region_read(struct hcasim *hca, struct span span, enum right right, u8 *data);
bool region_write(struct hcasim *hca, struct span span, enum right right, const u8 *data);
bool region_publish(struct hcasim *hca, struct span span, const u8 *entry);

/* eq.c */
void event_completion(struct hcasim *hca, u32 eqn, u32 cqn);
void event_object(struct hcasim *hca, enum event_type type, u32 number, u8 syndrome);
void event_port(struct hcasim *hca, unsigned int port, bool active);
void event_command(struct hcasim *hca, u16 token, enum status status, u64 out_param);
void event_catastrophic(struct hcasim *hca);
void eq_set_consumer(struct hcasim *hca, u32 eqn, u32 index);
void eq_doorbell(struct hcasim *hca, u32 uar, const u8 *doorbell);
void eq_clear_interrupt(struct hcasim *hca, u64 pins);
void eq_run(struct hcasim *hca);

#endif
