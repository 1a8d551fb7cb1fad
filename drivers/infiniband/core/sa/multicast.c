// SPDX-License-Identifier: GPL-2.0
/*
 * Multicast membership. The SA keeps one JoinState for each port and group, without a
 * count, so the port's users of a group share it here. Each group has a work item that
 * makes the SA's JoinState match what the members want, one request at a time. Only that
 * work item calls the members back, and it frees the group.
 */

#include <linux/jhash.h>
#include <linux/slab.h>
#include <rdma/ib_cache.h>

#include "../port.h"
#include "../retry.h"
#include "multicast.h"
#include "query.h"

#define SA_GROUP_TIMEOUT_MS	3000

enum sa_member_state {
	SA_JOINING,
	SA_JOINED,
	SA_LEFT,			/* it has failed or is being freed, and gets no callback */
};

struct sa_member {
	struct ib_sa_multicast pub;
	struct ib_sa_mcmember_rec request;
	struct ib_sa_client *client;
	struct sa_group *group;
	struct list_head node;
	enum sa_member_state state;
	unsigned int rec_epoch;	/* the group's, when it joined */
	int err;			/* of its own request, until it has been told */
};

struct sa_group {
	struct sa_port *port;
	struct hlist_node node;
	struct list_head members;
	struct ib_sa_mcmember_rec rec;	/* the SA's last; until then only the MGID is set */
	unsigned int rec_epoch;	/* counts changes of the record; 0 if there is none */
	unsigned int port_epoch;	/* counts events after which the SA may have forgotten us */
	u8 held;			/* the bits of the JoinState that the SA has confirmed */
	u8 claimed;			/* and those that it may have set, which must be left */
	struct sa_member *requester;	/* whose join is outstanding; NULL once it is freed */
	struct mutex callback_mutex;	/* see port.h */
	struct delayed_work work;
};

struct sa_group_query {
	struct ib_sa_query query;
	struct sa_group_answer *answer;
};

struct sa_group_answer {
	struct completion done;
	struct ib_sa_mcmember_rec *rec;
	int status;
};

static u32 ib_sa_hash_mgid(const union ib_gid *mgid)
{
	return jhash(mgid, sizeof(*mgid), 0);
}

/* A group whose MGID the SA has yet to choose is never found. */
static struct sa_group *ib_sa_find_group(struct sa_port *port, const union ib_gid *mgid)
{
	struct sa_group *group;

	lockdep_assert_held(&port->groups_lock);
	hash_for_each_possible(port->groups, group, node, ib_sa_hash_mgid(mgid))
		if (mgid->raw[0] && !memcmp(&group->rec.mgid, mgid, sizeof(*mgid)))
			return group;
	return NULL;
}

static void ib_sa_group_query_done(struct ib_sa_query *query, int status)
{
	struct sa_group_answer *answer = container_of(query, struct sa_group_query, query)->answer;

	answer->status = status;
	if (!status)
		ib_sa_unpack_mcmember(query->mad.data, answer->rec);
	complete(&answer->done);
}

/* Sends a join or a leave, and waits. On success @rec is the SA's. */
static int ib_sa_request_membership(struct sa_port *port, u8 method, ib_sa_comp_mask comp_mask,
				    struct ib_sa_mcmember_rec *rec)
{
	struct sa_group_query *request = kzalloc(sizeof(*request), GFP_KERNEL);
	struct sa_group_answer answer = { .rec = rec };
	struct ib_port_attr attr;
	int id;

	if (!request)
		return -ENOMEM;
	/* A new subnet manager may have given the port another prefix. */
	ib_get_cached_port_attr(port->device, port->num, &attr);
	rec->port_gid.global.subnet_prefix = cpu_to_be64(attr.subnet_prefix);

	init_completion(&answer.done);
	request->answer = &answer;
	request->query.port = port;
	request->query.done = ib_sa_group_query_done;
	request->query.mad.mad_hdr.method = method;
	request->query.mad.mad_hdr.attr_id = cpu_to_be16(IB_SA_ATTR_MC_MEMBER_REC);
	request->query.mad.comp_mask = comp_mask;
	ib_sa_pack_mcmember(rec, request->query.mad.data);
	id = ib_sa_start_query(&request->query, SA_GROUP_TIMEOUT_MS, GFP_KERNEL);
	if (id < 0)
		return id;
	wait_for_completion(&answer.done);
	return answer.status;
}

static bool ib_sa_is_selected(u8 selector, int wanted, int actual)
{
	if (selector == IB_SA_GT)
		return actual > wanted;
	if (selector == IB_SA_LT)
		return actual < wanted;
	return selector == IB_SA_BEST || actual == wanted;
}

/* Whether the SA would have accepted a request that is served from the group's record */
static bool ib_sa_group_suits(const struct ib_sa_mcmember_rec *group,
			      const struct sa_member *member)
{
	const struct ib_sa_mcmember_rec *asked = &member->request;
	ib_sa_comp_mask differing = 0;

	if (asked->qkey != group->qkey)
		differing |= IB_SA_MCMEMBER_REC_QKEY;
	if (be16_to_cpu(asked->pkey ^ group->pkey) & IB_PKEY_PARTITION)
		differing |= IB_SA_MCMEMBER_REC_PKEY;
	if (asked->sl != group->sl)
		differing |= IB_SA_MCMEMBER_REC_SL;
	if (asked->traffic_class != group->traffic_class)
		differing |= IB_SA_MCMEMBER_REC_TRAFFIC_CLASS;
	if (asked->flow_label != group->flow_label)
		differing |= IB_SA_MCMEMBER_REC_FLOW_LABEL;
	if (asked->hop_limit != group->hop_limit)
		differing |= IB_SA_MCMEMBER_REC_HOP_LIMIT;
	if (!ib_sa_is_selected(asked->mtu_selector, asked->mtu, group->mtu))
		differing |= IB_SA_MCMEMBER_REC_MTU;
	if (!ib_sa_is_selected(asked->rate_selector, ib_rate_to_mult(asked->rate),
			       ib_rate_to_mult(group->rate)))
		differing |= IB_SA_MCMEMBER_REC_RATE;
	return !(differing & member->pub.comp_mask);
}

static bool ib_sa_is_held(const struct sa_member *member)
{
	return !(member->request.join_state & ~member->group->held);
}

/* Returns whether the member has news, and then changes its state and sets @status. */
static bool ib_sa_take_news(struct sa_member *member, int *status)
{
	struct sa_group *group = member->group;

	if (member->state == SA_JOINED && (member->err || member->rec_epoch != group->rec_epoch))
		*status = -ENETRESET;
	else if (member->state == SA_JOINING && (member->err || ib_sa_is_held(member)))
		*status = member->err ?: ib_sa_group_suits(&group->rec, member) ? 0 : -EINVAL;
	else
		return false;

	member->state = *status ? SA_LEFT : SA_JOINED;
	member->rec_epoch = group->rec_epoch;
	if (!*status)
		member->pub.rec = group->rec;
	return true;
}

static void ib_sa_free_member(struct sa_member *member)
{
	struct ib_sa_client *client = member->client;
	struct sa_group *group = member->group;
	struct sa_port *port = group->port;

	scoped_guard(spinlock_bh, &port->groups_lock) {
		list_del(&member->node);
		if (group->requester == member)
			group->requester = NULL;
		mod_delayed_work(port->groups_wq, &group->work, 0);
	}
	kfree(member);
	ib_sa_put_client(client);
}

/* Calls back one member that has news. Returns false if none has. */
static bool ib_sa_notify_member(struct sa_group *group)
{
	struct sa_member *member, *found = NULL;
	int status;

	guard(mutex)(&group->callback_mutex);
	spin_lock_bh(&group->port->groups_lock);
	list_for_each_entry(member, &group->members, node) {
		if (ib_sa_take_news(member, &status)) {
			found = member;
			break;
		}
	}
	spin_unlock_bh(&group->port->groups_lock);

	if (found && found->pub.callback(status, &found->pub))
		ib_sa_free_member(found);
	return found;
}

/* New members come first, so that they hear of a failure while the others wait for the SA. */
static struct sa_member *ib_sa_next_requester(struct sa_group *group, bool rejoin)
{
	struct sa_member *member, *joined = NULL;

	list_for_each_entry(member, &group->members, node) {
		if (member->state == SA_LEFT || ib_sa_is_held(member))
			continue;
		if (member->state == SA_JOINING)
			return member;
		joined = joined ?: member;
	}
	return rejoin ? joined : NULL;
}

/* A member's QP and address handle depend on these. */
static bool ib_sa_group_has_changed(const struct ib_sa_mcmember_rec *old,
				    const struct ib_sa_mcmember_rec *new)
{
	return old->mlid != new->mlid || old->qkey != new->qkey || old->mtu != new->mtu ||
	       old->rate != new->rate || old->sl != new->sl;
}

static void ib_sa_store_record(struct sa_group *group, const struct ib_sa_mcmember_rec *rec)
{
	group->rec_epoch += ib_sa_group_has_changed(&group->rec, rec);
	group->rec = *rec;
	hash_del(&group->node);
	hash_add(group->port->groups, &group->node, ib_sa_hash_mgid(&rec->mgid));
}

/*
 * Sends one join, if a member lacks a bit. Returns false if none does. A member that has
 * joined before fails only if the SA refuses; after other errors @rejoin is cleared.
 */
static bool ib_sa_join_group(struct sa_group *group, bool *rejoin)
{
	struct sa_port *port = group->port;
	struct ib_sa_mcmember_rec rec;
	ib_sa_comp_mask comp_mask;
	unsigned int port_epoch;
	u8 join_state;
	int err;

	scoped_guard(spinlock_bh, &port->groups_lock) {
		group->requester = ib_sa_next_requester(group, *rejoin);
		if (!group->requester)
			return false;
		comp_mask = group->requester->pub.comp_mask;
		rec = group->requester->request;
		rec.mgid = group->rec.mgid;
		port_epoch = group->port_epoch;
	}
	join_state = rec.join_state;
	err = ib_sa_request_membership(port, IB_MGMT_METHOD_SET, comp_mask, &rec);

	guard(spinlock_bh)(&port->groups_lock);
	if (!err)
		ib_sa_store_record(group, &rec);
	if (!err || (err == -ETIMEDOUT && group->rec.mgid.raw[0]))
		group->claimed |= join_state;
	/* The answer may be that of the manager before. */
	if (port_epoch != group->port_epoch || !group->requester)
		return true;

	if (!err)
		group->held |= join_state;
	else if (group->requester->state == SA_JOINING || err == -EINVAL)
		group->requester->err = err;
	else
		*rejoin = false;
	return true;
}

/* Leaves one bit that no member wants, since the SA refuses all if one is not set. */
static bool ib_sa_leave_group(struct sa_group *group)
{
	struct ib_sa_mcmember_rec rec;
	struct sa_member *member;

	scoped_guard(spinlock_bh, &group->port->groups_lock) {
		u8 unwanted = group->claimed;

		list_for_each_entry(member, &group->members, node)
			if (member->state != SA_LEFT)
				unwanted &= ~member->request.join_state;
		if (!unwanted)
			return false;
		rec = group->rec;
		rec.join_state = BIT(__ffs(unwanted));
		group->claimed &= ~rec.join_state;
		group->held &= ~rec.join_state;
	}
	ib_sa_request_membership(group->port, IB_SA_METHOD_DELETE, IB_SA_MCMEMBER_REC_JOIN, &rec);
	return true;
}

/* Nothing can queue the work of a group that is unhashed and has no member. */
static bool ib_sa_unhash_unused_group(struct sa_group *group)
{
	guard(spinlock_bh)(&group->port->groups_lock);
	if (!list_empty(&group->members) || group->claimed)
		return false;
	hash_del(&group->node);
	group->port->nr_groups--;
	cancel_delayed_work(&group->work);
	return true;
}

static void ib_sa_group_work(struct work_struct *work)
{
	struct sa_group *group = container_of(work, struct sa_group, work.work);
	bool rejoin = true;

	while (ib_sa_notify_member(group) || ib_sa_join_group(group, &rejoin) ||
	       ib_sa_leave_group(group))
		cond_resched();

	if (ib_sa_unhash_unused_group(group))
		kfree(group);
	else if (!rejoin)
		queue_delayed_work(group->port->groups_wq, &group->work, IB_RETRY_DELAY);
}

void ib_sa_rejoin_groups(struct sa_port *port)
{
	struct sa_group *group;
	unsigned int bucket;

	guard(spinlock_bh)(&port->groups_lock);
	hash_for_each(port->groups, bucket, group, node) {
		group->port_epoch++;
		group->held = 0;
		mod_delayed_work(port->groups_wq, &group->work, 0);
	}
}

static struct sa_group *ib_sa_add_group(struct sa_port *port, struct sa_group *group,
					const struct ib_sa_mcmember_rec *request)
{
	group->port = port;
	group->rec.mgid = request->mgid;
	group->rec.port_gid = request->port_gid;
	INIT_LIST_HEAD(&group->members);
	mutex_init(&group->callback_mutex);
	INIT_DELAYED_WORK(&group->work, ib_sa_group_work);
	hash_add(port->groups, &group->node, ib_sa_hash_mgid(&request->mgid));
	port->nr_groups++;
	return group;
}

/**
 * ib_sa_join_multicast() - join a multicast group
 * @client: the caller
 * @device: the adapter
 * @port_num: the port that joins
 * @rec: the group, the port's GID and the JoinState, and what the group must be like
 * @comp_mask: the members of @rec that count
 * @gfp_mask: how to allocate
 * @callback: gets 0 when the group is joined, or an error as from a path query. It may sleep,
 *	and may run before this returns. A non-zero result frees the membership, which the
 *	callback must not do otherwise.
 * @context: the caller's own
 *
 * The core joins again after a new subnet manager or a change of the port. If the SA then
 * refuses, or the group has changed, @callback gets -ENETRESET and the caller must join
 * anew. After any error the membership is good only for freeing.
 *
 * Return: the membership, or an ERR_PTR(), which is -ENOSPC if the port has too many groups.
 */
struct ib_sa_multicast *ib_sa_join_multicast(struct ib_sa_client *client, struct ib_device *device,
					     u32 port_num, struct ib_sa_mcmember_rec *rec,
					     ib_sa_comp_mask comp_mask, gfp_t gfp_mask,
					     int (*callback)(int status,
							     struct ib_sa_multicast *multicast),
					     void *context)
{
	struct sa_member *member __free(kfree) = kzalloc(sizeof(*member), gfp_mask);
	struct sa_group *spare __free(kfree) = kzalloc(sizeof(*spare), gfp_mask);
	struct sa_group *group;
	struct sa_port *port;

	if (!rdma_protocol_ib(device, port_num) || !rec->join_state ||
	    rec->join_state >> NUM_JOIN_MEMBERSHIP_TYPES)
		return ERR_PTR(-EINVAL);
	if (!member || !spare)
		return ERR_PTR(-ENOMEM);
	port = ib_port(device, port_num)->sa;
	member->pub = (struct ib_sa_multicast){ *rec, comp_mask, callback, context };
	member->request = *rec;
	member->client = client;

	guard(spinlock_bh)(&port->groups_lock);
	group = ib_sa_find_group(port, &rec->mgid);
	if (!group && port->nr_groups == SA_MAX_GROUPS)
		return ERR_PTR(-ENOSPC);
	member->group = group ?: ib_sa_add_group(port, no_free_ptr(spare), rec);
	ib_sa_get_client(client);
	list_add_tail(&member->node, &member->group->members);
	mod_delayed_work(port->groups_wq, &member->group->work, 0);
	return &no_free_ptr(member)->pub;
}
EXPORT_SYMBOL_GPL(ib_sa_join_multicast);

/**
 * ib_sa_free_multicast() - give up a membership, joined or not
 * @multicast: from ib_sa_join_multicast()
 *
 * It waits for a running callback, but not for the SA. The port leaves the group with its
 * last user.
 */
void ib_sa_free_multicast(struct ib_sa_multicast *multicast)
{
	struct sa_member *member = container_of(multicast, struct sa_member, pub);

	/* The member keeps the group, and so its mutex, until that is unlocked. */
	scoped_guard(mutex, &member->group->callback_mutex) {
		guard(spinlock_bh)(&member->group->port->groups_lock);
		member->state = SA_LEFT;
	}
	ib_sa_free_member(member);
}
EXPORT_SYMBOL_GPL(ib_sa_free_multicast);

/**
 * ib_sa_get_mcmember_rec() - read the record of a group that a port has joined
 * @device: the adapter
 * @port_num: the port
 * @mgid: the group
 * @rec: filled in
 *
 * Return: 0, or -EADDRNOTAVAIL.
 */
int ib_sa_get_mcmember_rec(struct ib_device *device, u32 port_num, union ib_gid *mgid,
			   struct ib_sa_mcmember_rec *rec)
{
	struct sa_port *port = ib_port(device, port_num)->sa;
	struct sa_group *group;

	guard(spinlock_bh)(&port->groups_lock);
	group = ib_sa_find_group(port, mgid);
	if (!group || !group->rec_epoch || !group->claimed)
		return -EADDRNOTAVAIL;
	*rec = group->rec;
	return 0;
}
EXPORT_SYMBOL_GPL(ib_sa_get_mcmember_rec);

/**
 * ib_init_ah_from_mcmember() - work out the address vector of a multicast group
 * @device: the adapter
 * @port_num: the port that has joined
 * @rec: the SA's record
 * @ndev: unused
 * @gid_type: IB_GID_TYPE_IB
 * @ah_attr: filled in
 *
 * Return: 0, or -ENOENT if the record is another port's.
 */
int ib_init_ah_from_mcmember(struct ib_device *device, u32 port_num,
			     struct ib_sa_mcmember_rec *rec, struct net_device *ndev,
			     enum ib_gid_type gid_type, struct rdma_ah_attr *ah_attr)
{
	struct sa_path_rec path = {
		.dgid = rec->mgid,
		.sgid = rec->port_gid,
		.ib.dlid = rec->mlid,
		.flow_label = rec->flow_label,
		.hop_limit = rec->hop_limit,
		.traffic_class = rec->traffic_class,
		.sl = rec->sl,
		.rate = rec->rate,
	};
	int err = ib_init_ah_attr_from_path(device, port_num, &path, ah_attr, NULL);

	ah_attr->ah_flags = IB_AH_GRH;
	return err;
}
EXPORT_SYMBOL_GPL(ib_init_ah_from_mcmember);
