/* SPDX-License-Identifier: GPL-2.0 */
/* What tells one InfiniHost from another */
#ifndef MTHCA_GENERATION_H
#define MTHCA_GENERATION_H

#include "hw_queues.h"

struct mthca_cq;
struct mthca_dev;
struct mthca_eq;
struct mthca_qp;
struct mthca_record;
struct mthca_srq;
struct mthca_wq;

/* Yields the bus address of each page of a region in turn. */
typedef dma_addr_t mthca_next_page(void *cursor);

/* Entries that one doorbell announces: how many, and what the adapter must know of the first */
struct mthca_batch {
	u32 count;
	u32 offset;
	u8 units;		/* 0 for an SRQ */
	u8 opcode;		/* this and the fence only for a send */
	bool fence;
};

/*
 * An adapter runs in one of two modes. Mem-free, it borrows host memory for its
 * contexts, knows its rings, and reads counters from doorbell records. In Tavor
 * mode it has memory of its own, follows links, and is told all by doorbells.
 * An operation is NULL in a mode that has nothing to do at that point.
 */
struct mthca_generation {
	bool has_records;
	bool rounds_rings;	/* a process makes its rings a power of two long */
	u8 key_rotation;	/* from a region's stored key to its visible one */
	u8 vector_room;		/* at the end of a datagram's slot */
	u8 recv_link_flags;
	u8 min_log_segment;

	/* Control. The first three complete what both modes read and write alike. */
	void (*read_firmware)(struct mthca_dev *dev, const struct mthca_query_fw *fw);
	void (*read_limits)(struct mthca_dev *dev, const u8 *box);
	void (*describe_tables)(struct mthca_dev *dev, struct mthca_init_hca *init);
	int (*back)(struct mthca_dev *dev, u64 addr, u64 len);
	void (*unback)(struct mthca_dev *dev, u64 addr, u64 len);
	int (*translate)(struct mthca_dev *dev, u64 addr, size_t pages, mthca_next_page *next,
			 void *cursor);

	/* Contexts. Rates are multiples of 2.5 Gb/s. */
	void (*describe_eq)(struct mthca_dev *dev, struct mthca_eq_context *context);
	void (*describe_rings)(const struct mthca_qp *qp, struct mthca_qp_context *context);
	void (*describe_srq)(const struct mthca_srq *srq, union mthca_srq_context *context);
	u16 (*srq_limit)(const union mthca_srq_context *context);
	u8 (*encode_rate)(unsigned int port_rate, unsigned int path_rate);
	unsigned int (*decode_rate)(unsigned int port_rate, u8 code);

	/* Events. A set of EQs has a bit for each number. */
	u32 (*take_causes)(struct mthca_dev *dev);
	void (*eq_consumed)(struct mthca_eq *eq);
	void (*arm_eqs)(struct mthca_dev *dev, u32 eqs);

	/* Completions */
	void (*cq_fired)(struct mthca_eq *eq, struct mthca_cq *cq);
	void (*cq_consumed)(struct mthca_cq *cq, u32 count);
	void (*arm_cq)(struct mthca_cq *cq, bool solicited);
	/* Whether an error also stands for the next entry; if so it is made to name that one. */
	bool (*extend_error)(const struct mthca_wq *wq, struct mthca_cqe *cqe);

	/* Posting. The first returns the flags of the link to a new entry, if not the usual. */
	u32 (*prepare_send)(struct mthca_wqe_header *wqe, bool first);
	void (*write_vector)(const struct mthca_qp *qp, struct mthca_wqe_datagram *datagram,
			     const struct mthca_path *av);
	void (*announce_sends)(struct mthca_qp *qp, const struct mthca_batch *batch);
	void (*link_recv)(struct mthca_wqe_header *previous, struct mthca_wqe_header *wqe,
			  u8 units);
	void (*announce_recvs)(struct mthca_dev *dev, u32 number, struct mthca_record *record,
			       u32 total, const struct mthca_batch *batch);
};

struct mthca_chip {
	const char *name;
	const struct mthca_generation *generation;
	u64 current_firmware;
	u16 rates;		/* if firmware names none */
	bool has_fast_keys;
	bool has_bridge;
};

#define MTHCA_FIRMWARE(major, minor, subminor) \
	((u64)(major) << 32 | (u64)(minor) << 16 | (subminor))
#define MTHCA_VERSION_SIZE	sizeof("65535.65535.65535")

extern const struct mthca_generation mthca_mem_free, mthca_tavor;

#endif
