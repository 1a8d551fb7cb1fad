/* SPDX-License-Identifier: GPL-2.0 */
/* A file's objects, by handle */
#ifndef IB_UVERBS_OBJECT_H
#define IB_UVERBS_OBJECT_H

#include "event.h"

/* In an order in which they can all be destroyed */
enum uverbs_kind { UVERBS_QP, UVERBS_SRQ, UVERBS_CQ, UVERBS_MR, UVERBS_PD, UVERBS_KINDS };

struct uverbs_object {
	enum uverbs_kind kind;
	u32 handle;
	union {
		void *any;
		struct ib_qp *qp;
		struct ib_srq *srq;
		struct ib_cq *cq;
		struct ib_mr *mr;
		struct ib_pd *pd;
	};
	struct uverbs_source events;
	struct uverbs_source completions;	/* of a CQ */
	struct ib_charge charge;

	/* Of a QP */
	struct list_head groups;
	void *security;			/* the LSM's, once the QP is in a partition */
	struct uverbs_partition {
		u8 port_num;		/* 0 if it is not set */
		u16 pkey_index;
	} primary, alternate;
};

struct uverbs_object *ib_uverbs_alloc_object(struct uverbs_file *file, enum uverbs_kind kind,
					     u64 user_handle);
int ib_uverbs_commit_object(struct uverbs_file *file, struct uverbs_object *object,
			    void *hw_object);
struct uverbs_object *ib_uverbs_find(struct uverbs_file *file, enum uverbs_kind kind, u32 handle);
int ib_uverbs_destroy(struct uverbs_file *file, enum uverbs_kind kind, u32 handle, u32 *events_read,
		      u32 *completions_read);
void ib_uverbs_destroy_all(struct uverbs_file *file);
void ib_uverbs_object_event(struct ib_event *event, void *context);
void ib_uverbs_comp_handler(struct ib_cq *cq, void *context);

#endif
