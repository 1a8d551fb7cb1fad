/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Verbs for user space, through write() or ioctl(). A command's request is copied in
 * before it runs and its response out afterwards, so no handler touches user memory.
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

#include <uapi/rdma/ib_user_verbs.h>

#include "../shared/chardev.h"
#include "../shared/charge.h"
#include "../shared/user_verbs.h"

struct uverbs_file {
	struct ib_chardev *chardev;
	struct list_head node;
	struct address_space *mapping;
	struct page *dummy_page;		/* replaces a revoked doorbell page */

	struct mutex mutex;		/* protects the next five members */
	struct ib_device *device;	/* NULL once the adapter is being removed */
	struct xarray objects;
	struct uverbs_queue *async;
	struct ib_charge charge;	/* for the context */
	struct uverbs_watch *watch;	/* NULL until a QP is in a partition */

	struct mutex map_mutex;		/* protects the rest; setting context takes both */
	struct ib_ucontext *context;
	struct mm_struct *mapper;
};

/* A command in progress. */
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
	u64 driver_request[8];
	u64 driver_response[8];
};

static inline struct ib_udata *ib_uverbs_udata(struct uverbs_call *call)
{
	return &call->attrs.driver_udata;
}

#define UVERBS_REQUEST(call)	((const void *)(call)->request)
#define UVERBS_RESPONSE(call)	((void *)(call)->response)

#endif
