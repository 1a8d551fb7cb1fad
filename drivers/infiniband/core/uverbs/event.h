/* SPDX-License-Identifier: GPL-2.0 */
/* Asynchronous events and completion channels */
#ifndef IB_UVERBS_EVENT_H
#define IB_UVERBS_EVENT_H

#include <linux/kref.h>

#include "uverbs.h"

/* No object has more kinds of event. */
#define UVERBS_EVENT_KINDS	8

/*
 * Something that events come from. It holds them itself until they are read, so
 * reporting one cannot fail and a flood needs no memory. Completions are counted.
 * Of other events, a repeat moves behind those that came in between.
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
	struct list_head channels;	/* of that one */
	struct list_head sources;
	wait_queue_head_t wait;

	/* Only the asynchronous queue's count. */
	spinlock_t lock;		/* for it, its channels and all their sources */
	bool closed;
	bool has_failed;
	struct ib_event_handler handler;
	struct uverbs_source ports[];	/* by number; 0 is the adapter */
};

void report(struct uverbs_source *source, u8 type);
struct uverbs_queue *uverbs_open_async(struct uverbs_call *call);
void uverbs_close_async(struct uverbs_queue *async, bool adapter_is_lost);
int uverbs_create_comp_channel(struct uverbs_call *call);
void uverbs_listen(struct uverbs_source *source, struct uverbs_queue *queue, u64 element);
int uverbs_listen_on_channel(struct uverbs_source *source, struct uverbs_file *file, int fd,
			     u64 element);
void uverbs_forget(struct uverbs_source *source);

#endif
