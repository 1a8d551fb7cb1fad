/* SPDX-License-Identifier: GPL-2.0 */
/* What a driver sees of a process's command */
#ifndef _RDMA_UVERBS_IOCTL_H
#define _RDMA_UVERBS_IOCTL_H

#include <linux/mm_types.h>
#include <rdma/ib_verbs.h>

/* The driver's part of the request and of the response. Both are copies in the kernel. */
struct ib_udata {
	const void *inbuf;
	void *outbuf;
	size_t inlen;
	size_t outlen;
};

struct uverbs_attr_bundle {
	struct ib_udata driver_udata;
	struct ib_ucontext *context;
};

/* Both fail only if the process has left too little room. */
static inline int ib_copy_from_udata(void *to, struct ib_udata *udata, size_t len)
{
	if (len > udata->inlen)
		return -ENOSPC;
	memcpy(to, udata->inbuf, len);
	return 0;
}

static inline int ib_copy_to_udata(struct ib_udata *udata, void *from, size_t len)
{
	if (len > udata->outlen)
		return -ENOSPC;
	memcpy(udata->outbuf, from, len);
	return 0;
}

static inline struct ib_ucontext *ib_udata_context(struct ib_udata *udata)
{
	return udata ? container_of(udata, struct uverbs_attr_bundle, driver_udata)->context : NULL;
}

/* The driver's structure begins with the core's, so no udata gives NULL. */
#define rdma_udata_to_drv_context(udata, type, member) \
	container_of(ib_udata_context(udata), type, member)

struct rdma_user_mmap_entry;

int rdma_user_mmap_io(struct ib_ucontext *context, struct vm_area_struct *vma, unsigned long pfn,
		      unsigned long size, pgprot_t prot, struct rdma_user_mmap_entry *entry);

#endif
