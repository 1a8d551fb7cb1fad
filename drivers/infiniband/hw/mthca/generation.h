/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between InfiniHost chips, and between their two modes */
#ifndef MTHCA_GENERATION_H
#define MTHCA_GENERATION_H

#include "mem/tpt.h"

struct mthca_cq;
struct mthca_cqe;
struct mthca_ctrl_seg;
struct mthca_db;
struct mthca_dev;
struct mthca_eq;
struct mthca_eq_context;
struct mthca_init_hca;
struct mthca_path;
struct mthca_qp;
struct mthca_qp_context;
struct mthca_query_dev_lim;
struct mthca_query_fw;
struct mthca_ring;
struct mthca_srq;
struct mthca_ud_seg;
struct mthca_wq;
union mthca_srq_context;

/* The WQEs that one doorbell covers: how many, and the first one's place and size */
struct mthca_batch {
	u32 count;
	u32 offset;		/* only Tavor mode needs it */
	u8 units;		/* 0 for an SRQ */
	u8 opcode;		/* this and the fence only for a send */
	bool fence;
};

/*
 * In mem-free mode the contexts are in ICM, and the adapter knows the size of
 * each ring and reads its counters from doorbell records. In Tavor mode the
 * contexts are in on-board memory, the adapter follows the links between WQEs,
 * and counters go through doorbells. An operation is NULL in a mode that has
 * nothing to do for it.
 */
struct mthca_generation {
	bool has_icm;		/* and so UAR contexts and doorbell records */
	bool rounds_rings;	/* libmthca rounds its rings up to a power of two */
	u8 key_rotation;	/* see struct mthca_tpt */
	u8 av_room;		/* bytes for the address vector at the end of a UD WQE's slot */
	u8 recv_link_flags;	/* set in the first word of each receive WQE */
	u8 min_log_segment;	/* of the pages in an MTT segment */

	/* Bring-up. These handle the fields that the modes do not share. */
	void (*read_query_fw)(struct mthca_dev *dev, const struct mthca_query_fw *fw);
	void (*read_dev_lim)(struct mthca_dev *dev, const struct mthca_query_dev_lim *lim);
	void (*fill_init_hca)(struct mthca_dev *dev, struct mthca_init_hca *init);

	/* Contexts. Rates are multiples of 2.5 Gb/s. */
	mthca_mtt_writer *write_mtt;
	void (*fill_eqc)(struct mthca_dev *dev, struct mthca_eq_context *context);
	void (*fill_qpc)(const struct mthca_qp *qp, struct mthca_qp_context *context);
	void (*set_schedule_queue)(struct mthca_qp_context *context, u32 queue);
	void (*fill_srqc)(const struct mthca_srq *srq, union mthca_srq_context *context);
	u16 (*srq_limit)(const union mthca_srq_context *context);
	u8 (*encode_rate)(unsigned int port_rate, unsigned int path_rate);
	unsigned int (*decode_rate)(unsigned int port_rate, u8 code);

	/* Events. A set of EQs has a bit for each EQN; "ci" is the consumer index. */
	u32 (*read_clear_ecr)(struct mthca_dev *dev);
	void (*set_eq_ci)(struct mthca_eq *eq);
	void (*arm_eqs)(struct mthca_dev *dev, u32 eqs);

	/* Completions */
	void (*cq_fired)(struct mthca_eq *eq, struct mthca_cq *cq);
	void (*update_cq_ci)(struct mthca_cq *cq, u32 count);
	void (*arm_cq)(struct mthca_cq *cq, bool solicited);
	/* If an error CQE also covers the next WQE, rewrites it for that one and returns true. */
	bool (*extend_error_cqe)(const struct mthca_ring *ring, const struct mthca_wq *wq,
				 struct mthca_cqe *cqe);

	/* Posting. prepare_send_wqe() returns the flags of the link to @wqe; without it, DBD. */
	u32 (*prepare_send_wqe)(struct mthca_ctrl_seg *wqe, bool first);
	void (*write_av)(const struct mthca_qp *qp, struct mthca_ud_seg *ud,
			 const struct mthca_path *av);
	void (*ring_sq_doorbell)(struct mthca_qp *qp, const struct mthca_batch *batch);
	void (*link_recv_wqe)(struct mthca_ctrl_seg *previous, struct mthca_ctrl_seg *wqe,
			      u8 units);
	/* Also for an SRQ. @number is the QPN or SRQN, and @total counts every WQE posted. */
	void (*ring_rq_doorbell)(struct mthca_dev *dev, u32 number, struct mthca_db *db, u32 total,
				 const struct mthca_batch *batch);
};

struct mthca_chip {
	const char *name;
	const struct mthca_generation *generation;
	u64 current_firmware;
	u16 rates;		/* static rate codes, if QUERY_DEV_LIM gives none */
	bool has_fast_keys;	/* Sinai's memory key optimization */
	bool has_bridge;
};

#define MTHCA_FIRMWARE(major, minor, subminor) \
	((u64)(major) << 32 | (u64)(minor) << 16 | (subminor))

#endif
