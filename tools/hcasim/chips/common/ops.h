/* SPDX-License-Identifier: GPL-2.0 */
/* What the shared firmware needs from a family: its commands and its layouts. */
#ifndef HCASIM_COMMON_OPS_H
#define HCASIM_COMMON_OPS_H

#include "transport/verbs.h"

#include "command.h"

struct chip_qp;
struct context_field;
struct cq;
struct eq;
struct handler;
struct region;

struct firmware_ops {
	const struct handler *handlers;
	size_t handler_count;
	/* Optional: the command that an opcode stands for now */
	enum opcode (*resolve_opcode)(const struct hcasim *hca, enum opcode opcode);
	bool hcr_toggles;
	u32 firmware_pages;

	/* An entry of the multicast table has either a count or a valid bit for each member. */
	u32 max_mgm_size;
	bool mgm_counts_members;

	/* Checks the rest of a new region's entry, and finds its MTT entries. */
	enum status (*attach_region)(struct hcasim *hca, const struct command *cmd,
				     struct region *region);

	/* Both write at the producer counter, and return false if the ring cannot be written. */
	bool (*write_eqe)(struct hcasim *hca, const struct eq *eq, const u8 *entry);
	bool (*write_cqe)(struct hcasim *hca, const struct cq *cq, u32 qpn,
			  const struct completion *completion);
	void (*interrupt)(struct hcasim *hca, const struct eq *eq);
	u32 (*read_cq_consumer)(struct hcasim *hca, const struct cq *cq);
	/* Optional: adds to QUERY_CQ's output */
	void (*describe_cq)(const struct hcasim *hca, const struct cq *cq, u8 *out);

	/* The fields of a QP context that are not the same on every chip */
	const struct context_field *qp_fields;
	size_t qp_field_count;
	/* At RST2INIT: checks the context, describes the rings and requires the QP's ICM. */
	enum status (*attach_qp)(struct hcasim *hca, const struct command *cmd, struct chip_qp *qp);
	/* At each transition: NULL or why it fails, and then the attributes of those fields */
	const char *(*qp_problem)(struct hcasim *hca, const u8 *context, bool to_rtr);
	void (*update_qp)(struct chip_qp *qp, bool to_rtr);
};

#endif
