/* SPDX-License-Identifier: GPL-2.0 */
/* Subnet administration (SA): path queries and multicast membership */
#ifndef _RDMA_IB_SA_H
#define _RDMA_IB_SA_H

#include <linux/completion.h>
#include <rdma/ib_sa_records.h>
#include <rdma/ib_verbs.h>

struct ib_gid_attr;
struct ib_sa_query;
struct net_device;

/**
 * struct ib_sa_client - a user of the SA, whose queries and memberships are counted
 */
struct ib_sa_client {
	/* private: the core's */
	refcount_t users;
	struct completion comp;
};

void ib_sa_register_client(struct ib_sa_client *client);
void ib_sa_unregister_client(struct ib_sa_client *client);

int ib_sa_path_rec_get(struct ib_sa_client *client, struct ib_device *device, u32 port_num,
		       struct sa_path_rec *rec, ib_sa_comp_mask comp_mask,
		       unsigned long timeout_ms, gfp_t gfp_mask,
		       void (*callback)(int status, struct sa_path_rec *resp, unsigned int num_prs,
					void *context),
		       void *context, struct ib_sa_query **query);
void ib_sa_cancel_query(int id, struct ib_sa_query *query);
int ib_init_ah_attr_from_path(struct ib_device *device, u32 port_num, struct sa_path_rec *rec,
			      struct rdma_ah_attr *ah_attr, const struct ib_gid_attr *sgid_attr);

/**
 * struct ib_sa_multicast - one user's membership of a multicast group
 * @rec: the request; once the group is joined, the SA's record
 * @comp_mask: the components of the request
 * @callback: see ib_sa_join_multicast()
 * @context: the user's own
 */
struct ib_sa_multicast {
	struct ib_sa_mcmember_rec rec;
	ib_sa_comp_mask comp_mask;
	int (*callback)(int status, struct ib_sa_multicast *multicast);
	void *context;
};

struct ib_sa_multicast *ib_sa_join_multicast(struct ib_sa_client *client, struct ib_device *device,
					     u32 port_num, struct ib_sa_mcmember_rec *rec,
					     ib_sa_comp_mask comp_mask, gfp_t gfp_mask,
					     int (*callback)(int status,
							     struct ib_sa_multicast *multicast),
					     void *context);
void ib_sa_free_multicast(struct ib_sa_multicast *multicast);
int ib_sa_get_mcmember_rec(struct ib_device *device, u32 port_num, union ib_gid *mgid,
			   struct ib_sa_mcmember_rec *rec);

/**
 * enum ib_gid_type - the link layer that a GID is for
 * @IB_GID_TYPE_IB: InfiniBand
 */
enum ib_gid_type {
	IB_GID_TYPE_IB,
};

int ib_init_ah_from_mcmember(struct ib_device *device, u32 port_num,
			     struct ib_sa_mcmember_rec *rec, struct net_device *ndev,
			     enum ib_gid_type gid_type, struct rdma_ah_attr *ah_attr);

#endif
