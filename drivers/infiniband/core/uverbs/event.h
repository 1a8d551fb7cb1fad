/* SPDX-License-Identifier: GPL-2.0 */
/* Asynchronous events and completion channels */
#ifndef IB_UVERBS_EVENT_H
#define IB_UVERBS_EVENT_H

#include <linux/kref.h>

#include "uverbs.h"

/* No object has more kinds of event. */
#define UVERBS_EVENT_KINDS	8

/*
 * An object or a port as a source of events. It stores them until they are read, so
 * reporting one cannot fail and a flood needs no memory. Completion events are counted.
 * An asynchronous event that repeats is stored once, in the place of its last occurrence.
 */
struct uverbs_source {
	struct uverbs_queue *queue;	/* NULL if nobody listens */
	struct list_head node;		/* in the queue, while any is unread */
	u64 element;
	u32 unread;
	u32 read;
	u8 types[UVERBS_EVENT_KINDS];
};

/* What an event descriptor reads: a context's asynchronous events, or a completion channel */
struct uverbs_queue {
	struct kref ref;
	struct uverbs_queue *async;	/* its context's, which may be itself */
	struct list_head channels;	/* links that queue and its channels */
	struct list_head sources;
	wait_queue_head_t wait;

	/* These are used only in the asynchronous queue. */
	spinlock_t lock;		/* for it, its channels and all their sources */
	bool closed;
	bool has_failed;
	struct ib_event_handler handler;
	struct uverbs_source ports[];	/* by number; 0 is the adapter */
};

void ib_uverbs_queue_event(struct uverbs_source *source, u8 type);
struct uverbs_queue *ib_uverbs_open_async(struct uverbs_call *call);
void ib_uverbs_close_async(struct uverbs_queue *async, bool disassociate);
int ib_uverbs_create_comp_channel(struct uverbs_call *call);
void ib_uverbs_attach_source(struct uverbs_source *source, struct uverbs_queue *queue, u64 element);
int ib_uverbs_attach_to_channel(struct uverbs_source *source, struct uverbs_file *file, int fd,
				u64 element);
void ib_uverbs_detach_source(struct uverbs_source *source);

#endif
