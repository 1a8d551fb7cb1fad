/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Verbs for programs, through write(). A command's request is copied in before
 * it runs and its response out afterwards, so no handler touches user memory.
 *
 * Locks, outermost first:
 *   ib_chardev.mutex		an adapter's files
 *   uverbs_file.mutex		held while a command runs, but not while memory is pinned
 *   mm_struct.mmap_lock
 *   uverbs_file.map_mutex
 *   uverbs_queue.lock		taken from interrupts
 */
#ifndef IB_UVERBS_H
#define IB_UVERBS_H

#include <linux/kref.h>
#include <uapi/rdma/ib_user_verbs.h>

#include "../chardev.h"
#include "../verbs.h"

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
	struct list_head groups;		/* of a QP */
};

struct uverbs_file {
	struct ib_chardev *chardev;
	struct list_head node;
	struct address_space *mapping;
	struct page *stand_in;		/* for the doorbell page, once that is taken away */

	struct mutex mutex;		/* the following three */
	struct ib_device *device;	/* NULL once that is being removed */
	struct xarray objects;
	struct uverbs_queue *async;

	struct mutex map_mutex;		/* the rest; the context is changed under both */
	struct ib_ucontext *context;
	struct mm_struct *mapper;
};

/* A command in progress. The driver's part follows the core's in both buffers. */
struct uverbs_call {
	struct uverbs_attr_bundle attrs;
	struct uverbs_file *file;
	struct ib_device *device;
	/* An event descriptor, which is installed once the response has been delivered */
	struct file *event_file;
	int event_fd;
	size_t response_len;
	u64 request[24];
	u64 response[48];
};

static inline struct ib_udata *uverbs_udata(struct uverbs_call *call)
{
	return &call->attrs.driver_udata;
}

#define UVERBS_REQUEST(call)	((const void *)(call)->request)
#define UVERBS_RESPONSE(call)	((void *)(call)->response)

/* command.c */
ssize_t uverbs_write(struct file *filp, const char __user *from, size_t count, loff_t *pos);

/* device.c */
int uverbs_get_context(struct uverbs_call *call);

/* event.c */
struct uverbs_queue *uverbs_open_async(struct uverbs_call *call);
void uverbs_close_async(struct uverbs_queue *async, bool adapter_is_lost);
int uverbs_create_comp_channel(struct uverbs_call *call);
void uverbs_listen(struct uverbs_source *source, struct uverbs_queue *queue, u64 element);
int uverbs_listen_on_channel(struct uverbs_source *source, struct uverbs_file *file, int fd,
			     u64 element);
void uverbs_forget(struct uverbs_source *source);
void uverbs_object_event(struct ib_event *event, void *context);
void uverbs_completion(struct ib_cq *cq, void *context);

/* object.c */
struct uverbs_object *uverbs_begin_object(struct uverbs_file *file, enum uverbs_kind kind,
					  u64 user_handle);
int uverbs_complete_object(struct uverbs_file *file, struct uverbs_object *object, void *made);
struct uverbs_object *uverbs_find(struct uverbs_file *file, enum uverbs_kind kind, u32 handle);
int uverbs_destroy(struct uverbs_file *file, enum uverbs_kind kind, u32 handle, u32 *events_read,
		   u32 *completions_read);
void uverbs_destroy_all(struct uverbs_file *file);

/* query.c */
int uverbs_query_device(struct uverbs_call *call);
int uverbs_query_device_ex(struct uverbs_call *call);
int uverbs_query_port(struct uverbs_call *call);

/* memory.c */
int uverbs_alloc_pd(struct uverbs_call *call);
int uverbs_dealloc_pd(struct uverbs_call *call);
int uverbs_reg_mr(struct uverbs_call *call);
int uverbs_dereg_mr(struct uverbs_call *call);

/* queues.c */
int uverbs_create_cq(struct uverbs_call *call);
int uverbs_resize_cq(struct uverbs_call *call);
int uverbs_destroy_cq(struct uverbs_call *call);
int uverbs_create_srq(struct uverbs_call *call);
int uverbs_modify_srq(struct uverbs_call *call);
int uverbs_query_srq(struct uverbs_call *call);
int uverbs_destroy_srq(struct uverbs_call *call);

/* qp.c */
int uverbs_create_qp(struct uverbs_call *call);
int uverbs_modify_qp(struct uverbs_call *call);
int uverbs_query_qp(struct uverbs_call *call);
int uverbs_destroy_qp(struct uverbs_call *call);

/* multicast.c */
int uverbs_attach_mcast(struct uverbs_call *call);
int uverbs_detach_mcast(struct uverbs_call *call);
void uverbs_leave_groups(struct uverbs_object *object);

#endif
