/* SPDX-License-Identifier: GPL-2.0 */
/* What a driver sees of a process's command */
#ifndef _RDMA_UVERBS_IOCTL_H
#define _RDMA_UVERBS_IOCTL_H

#include <linux/mm_types.h>
#include <rdma/ib_verbs.h>

/**
 * struct ib_udata - the driver's part of a command, copied into the kernel
 * @inbuf: of the request
 * @outbuf: of the response
 * @inlen: the size of @inbuf
 * @outlen: the size of @outbuf
 */
struct ib_udata {
	const void *inbuf;
	void *outbuf;
	size_t inlen;
	size_t outlen;
};

/**
 * struct uverbs_attr_bundle - what a driver can find of a command
 * @driver_udata: its part of the request and of the response
 * @context: the calling process's
 */
struct uverbs_attr_bundle {
	struct ib_udata driver_udata;
	struct ib_ucontext *context;
};

/**
 * ib_copy_from_udata() - read the driver's part of a request
 * @to: the destination
 * @udata: the command
 * @len: in bytes
 *
 * Return: 0, or -ENOSPC if the process has sent less.
 */
static inline int ib_copy_from_udata(void *to, struct ib_udata *udata, size_t len)
{
	if (len > udata->inlen)
		return -ENOSPC;
	memcpy(to, udata->inbuf, len);
	return 0;
}

/**
 * ib_copy_to_udata() - write the driver's part of a response
 * @udata: the command
 * @from: the source
 * @len: in bytes
 *
 * Return: 0, or -ENOSPC if the process has left too little room.
 */
static inline int ib_copy_to_udata(struct ib_udata *udata, void *from, size_t len)
{
	if (len > udata->outlen)
		return -ENOSPC;
	memcpy(udata->outbuf, from, len);
	return 0;
}

/**
 * ib_udata_context() - find the user context of a command
 * @udata: the command, or NULL for a call from the kernel
 *
 * Return: the context, or NULL.
 */
static inline struct ib_ucontext *ib_udata_context(struct ib_udata *udata)
{
	return udata ? container_of(udata, struct uverbs_attr_bundle, driver_udata)->context : NULL;
}

/**
 * rdma_udata_to_drv_context() - find the driver's user context of a command
 * @udata: the command, or NULL for a call from the kernel
 * @type: the type of the driver's structure
 * @member: its &struct ib_ucontext, which must come first
 *
 * Return: a pointer to the structure, or NULL if @udata is NULL.
 */
#define rdma_udata_to_drv_context(udata, type, member) \
	container_of(ib_udata_context(udata), type, member)

struct rdma_user_mmap_entry;

int rdma_user_mmap_io(struct ib_ucontext *context, struct vm_area_struct *vma, unsigned long pfn,
		      unsigned long size, pgprot_t prot, struct rdma_user_mmap_entry *entry);

#endif
