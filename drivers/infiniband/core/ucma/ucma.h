/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The RDMA CM for user space, through write(). A command's request is copied in before it
 * runs and its response out afterwards.
 *
 * Locks, outermost first:
 *   ucma_id.mutex	held while a command runs on the ID, and while it is destroyed
 *   (the RDMA CM's)
 *   rdma_ucm_lock	which file an ID is in, the handles, all events, and the quotas.
 *			IDs move between files, so they share it; it is held only briefly.
 */
#ifndef RDMA_UCM_UCMA_H
#define RDMA_UCM_UCMA_H

#include <linux/kref.h>
#include <rdma/rdma_cm.h>

/* For each user, in all files together */
#define UCMA_MAX_IDS		65536
#define UCMA_MAX_GROUPS		4096
/* An ID with so many unread events, besides requests, starts no more resolutions. */
#define UCMA_MAX_UNREAD		64

/* What librdmacm expects for an option that does not exist */
#define UCMA_NO_SUCH_OPTION	(-ENOSYS)

struct ucma_file {
	struct list_head ids;
	struct list_head events;
	wait_queue_head_t wait;
};

struct ucma_id {
	struct kref kref;
	u32 handle;
	struct ucma_user *user;
	struct mutex mutex;		/* the next two members */
	struct rdma_cm_id *cm_id;	/* NULL once it is destroyed */
	struct list_head groups;

	/* Under rdma_ucm_lock */
	struct ucma_file *file;		/* NULL until its request is read, and when it is dying */
	struct list_head node;
	u64 uid;
	bool has_uid;			/* a request's ID has none, and no events, until ACCEPT */
	struct list_head events;
	unsigned int unread;
	unsigned int unread_requests;
	unsigned int backlog;
	u32 events_read;
};

struct ucma_group {
	struct ucma_id *id;
	struct list_head node;
	u32 handle;
	u64 uid;
	u32 events_read;
	struct sockaddr_storage address;
};

/* A command in progress */
struct ucma_call {
	struct file *filp;
	struct ucma_file *file;
	struct ucma_id *id;		/* locked, if the command names one */
	size_t response_len;
	union {
		struct rdma_ucm_create_id create_id;
		struct rdma_ucm_destroy_id destroy_id;
		struct rdma_ucm_bind_ip bind_ip;
		struct rdma_ucm_bind bind;
		struct rdma_ucm_resolve_ip resolve_ip;
		struct rdma_ucm_resolve_addr resolve_addr;
		struct rdma_ucm_resolve_route resolve_route;
		struct rdma_ucm_query query;
		struct rdma_ucm_connect connect;
		struct rdma_ucm_listen listen;
		struct rdma_ucm_accept accept;
		struct rdma_ucm_reject reject;
		struct rdma_ucm_init_qp_attr init_qp_attr;
		struct rdma_ucm_notify notify;
		struct rdma_ucm_set_option set_option;
		struct rdma_ucm_join_ip_mcast join_ip_mcast;
		struct rdma_ucm_join_mcast join_mcast;
		struct rdma_ucm_migrate_id migrate_id;
	} request;
	union {
		u32 number;		/* a handle, or a count of events */
		struct rdma_ucm_event_resp event;
		struct rdma_ucm_query_route_resp route;
		struct rdma_ucm_query_addr_resp addr;
		struct ib_uverbs_qp_attr qp_attr;
		struct {
			u32 count;
			u32 reserved;
			struct ib_path_rec_data primary;
		} paths;
	} response;
};

extern spinlock_t rdma_ucm_lock;

/* The older commands have room for an IP address only. */
static inline bool rdma_ucm_is_ip(const struct sockaddr_in6 *address)
{
	return address->sin6_family != AF_IB && rdma_addr_size((const struct sockaddr *)address);
}

static inline bool rdma_ucm_has_size(const struct __kernel_sockaddr_storage *address, u16 size)
{
	return size && size == rdma_addr_size((const struct sockaddr *)address);
}

static inline void rdma_ucm_export_ah_attr(struct ib_uverbs_ah_attr *to,
					   const struct rdma_ah_attr *from)
{
	to->dlid = from->ib.dlid;
	to->sl = from->sl;
	to->src_path_bits = from->ib.src_path_bits;
	to->static_rate = from->static_rate;
	to->port_num = from->port_num;
	to->is_global = !!(from->ah_flags & IB_AH_GRH);
	if (!to->is_global)
		return;
	memcpy(to->grh.dgid, &from->grh.dgid, sizeof(to->grh.dgid));
	to->grh.flow_label = from->grh.flow_label;
	to->grh.sgid_index = from->grh.sgid_index;
	to->grh.hop_limit = from->grh.hop_limit;
	to->grh.traffic_class = from->grh.traffic_class;
}

#endif
