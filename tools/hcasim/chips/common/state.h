/* SPDX-License-Identifier: GPL-2.0 */
/* The chip's state, grouped by lifetime. */
#ifndef HCASIM_COMMON_STATE_H
#define HCASIM_COMMON_STATE_H

#include <sys/queue.h>

#include "core/hca.h"
#include "wire/packet.h"

#include "events.h"
#include "sizes.h"

#define COMMAND_DOORBELL_WORDS	8
#define MAX_COMMANDS		(1 << LOG_MAX_COMMANDS)
#define ICM_LEAF_SHIFT		12
#define ICM_LEAVES		(MAX_ICM_SIZE >> (PAGE_SHIFT + ICM_LEAF_SHIFT))

struct cq;
struct firmware_ops;
struct icm_leaf;
struct multicast_entry;
struct object;

enum stage {
	STAGE_BOOTED,
	STAGE_FIRMWARE,		/* after RUN_FW or SYS_EN */
	STAGE_INITIALIZED,	/* after INIT_HCA */
};

enum object_kind {
	OBJECT_QP,
	OBJECT_SRQ,
	OBJECT_CQ,
	OBJECT_EQ,
	OBJECT_MPT,
	OBJECT_KINDS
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
struct init_hca_state {
	struct table tables[OBJECT_KINDS];
	u64 rdb_base, mtt_base;
	u32 uars, uar_shift;
	u32 mtt_unit;		/* where a region's entries can start, and how they are reserved */
	bool check_av_port;
	struct multicast_table multicast;
	u32 special_qpn[SPECIAL_QPS];

	u64 mapped_events;
	u16 event_eq[EVENT_TYPES];
	bool has_eqs_to_arm;
	LIST_HEAD(, cq) cqs_to_fire;

	/* InfiniHost only */
	u64 eqpc_base, uarc_base, event_causes;
	u32 uarc_size;
	bool sinai_keys;
};

struct icm {
	struct icm_leaf *leaves[ICM_LEAVES];
	LIST_HEAD(, icm_leaf) leaves_in_use;
	unsigned int leaf_count;
	u64 pages, firmware_pages, aux_pages, aux_pages_needed;
	u32 firmware_pieces;
};

struct command_interface {
	u8 hcr[HCR_SIZE];
	u8 doorbell[COMMAND_DOORBELL_WORDS * 4];
	unsigned int doorbell_words;
	u8 queue[MAX_COMMANDS][HCR_SIZE];
	unsigned int posted, finished;
	bool hung;		/* a command never finishes, and blocks all later ones */
};

/* The first word of a doorbell that is written in two. */
struct half_doorbell {
	u32 offset;		/* 0 if none is held */
	u32 word;
};

/* All that a reset discards. */
struct chip_state {
	enum stage stage;
	u32 live[OBJECT_KINDS];
	struct command_interface commands;
	struct half_doorbell half_doorbells[UAR_PAGES];
	struct icm icm;
	u64 ddr_start;
	bool lam_enabled;
	bool error_reported;	/* in the error buffer */
	struct init_hca_state init;
};

/* What hca->family_state points to.  A family with more state starts its own with it. */
struct firmware {
	const struct firmware_ops *ops;
	u8 *ddr;		/* NULL without on-board memory */
	struct chip_state state;
};

static inline struct firmware *firmware_of(const struct hcasim *hca)
{
	return hca->family_state;
}

static inline struct chip_state *chip_state(const struct hcasim *hca)
{
	return &firmware_of(hca)->state;
}

static inline const struct firmware_ops *firmware_ops(const struct hcasim *hca)
{
	return firmware_of(hca)->ops;
}

/* Tavor mode keeps its contexts in on-board memory, and all other chips in ICM. */
static inline bool is_tavor(const struct hcasim *hca)
{
	return hca->chip->has_ddr;
}

static inline struct init_hca_state *init_state(const struct hcasim *hca)
{
	return &chip_state(hca)->init;
}

#endif
