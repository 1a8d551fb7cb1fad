/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A destination: a neighbour or a multicast group, by its link-layer address. The transmit
 * lock protects the table. A destination is freed only under the interface's mutex.
 */
#ifndef IPOIB_DEST_H
#define IPOIB_DEST_H

#include "interface.h"

/* The status of a request that has had no answer */
#define IPOIB_PENDING	1

/* The connection on which an interface sends to a neighbour. It receives on another. */
struct ipoib_outbound {
	struct ipoib_send_ring ring;
	struct ipoib_dest *dest;
	struct ib_cm_id *id;
	unsigned int mtu;		/* 0 until it is established */
};

struct ipoib_dest {
	struct hlist_node node;		/* unhashed once it is forgotten */
	struct ipoib_address address;
	struct ipoib_interface *iface;
	struct list_head changed_node;
	struct sk_buff_head queue;
	struct ib_ah *ah;		/* NULL until the SA has answered */
	bool is_used;			/* since the last look for idle ones */
	int status;			/* of the last request to the SA */

	/* A neighbour */
	bool uses_rc;
	bool needs_query;
	bool is_querying;
	int query_id;
	struct ib_sa_query *query;
	struct completion query_done;
	struct sa_path_rec path, answer;
	struct ipoib_outbound *outbound;

	/* A group */
	bool is_wanted;			/* the interface receives its packets */
	bool is_listed;			/* for ipoib_sync_groups() */
	bool is_attached;
	struct ib_sa_multicast *membership;
};

void ipoib_normalize_group(const struct ipoib_interface *iface, struct ipoib_address *address);
struct ipoib_dest *ipoib_find_dest(struct ipoib_interface *iface,
				   const struct ipoib_address *address);
struct ipoib_dest *ipoib_add_dest(struct ipoib_interface *iface,
				  const struct ipoib_address *address);
void ipoib_dest_changed(struct ipoib_dest *dest);
void ipoib_forget_dest(struct ipoib_dest *dest);
void ipoib_forget_dests(struct ipoib_interface *iface, bool (*pick)(struct ipoib_dest *dest));

static inline bool ipoib_is_forgotten(const struct ipoib_dest *dest)
{
	return hlist_unhashed(&dest->node);
}

#endif
