// SPDX-License-Identifier: GPL-2.0
/* A device's live objects, as "rdma resource" lists them */

#include <linux/pid_namespace.h>

#include "../object.h"
#include "../qp.h"
#include "../shared/cm_id.h"
#include "attr.h"
#include "resources.h"

struct listing {
	struct sk_buff *skb;
	const struct resource_kind *kind;
	u64 last_id;
	bool is_full;
	struct ib_qp *held_qp;		/* held until it has been queried, which sleeps */
};

static int ib_nl_put_pd(struct sk_buff *skb, const struct ib_object *object)
{
	const struct ib_pd *pd = container_of(object, struct ib_pd, object);

	return ib_nl_put(skb, u32, RES_PDN, object->id) ?:
	       ib_nl_put_u64(skb, RES_USECNT, atomic_read(&pd->usecnt));
}

static int ib_nl_put_mr(struct sk_buff *skb, const struct ib_object *object)
{
	const struct ib_mr *mr = container_of(object, struct ib_mr, object);

	return ib_nl_put(skb, u32, RES_MRN, object->id) ?:
	       ib_nl_put_u64(skb, RES_MRLEN, mr->length) ?:
	       ib_nl_put(skb, u32, RES_PDN, mr->pd->object.id);
}

static int ib_nl_put_cq(struct sk_buff *skb, const struct ib_object *object)
{
	const struct ib_cq *cq = container_of(object, struct ib_cq, object);

	return ib_nl_put(skb, u32, RES_CQN, object->id) ?: ib_nl_put(skb, u32, RES_CQE, cq->cqe) ?:
	       ib_nl_put_u64(skb, RES_USECNT, atomic_read(&cq->usecnt));
}

/* "rdma resource" skips an SRQ that has no list of QPs, but accepts an empty list. */
static int ib_nl_put_srq(struct sk_buff *skb, const struct ib_object *object)
{
	const struct ib_srq *srq = container_of(object, struct ib_srq, object);

	return ib_nl_put(skb, u32, RES_SRQN, object->id) ?:
	       ib_nl_put(skb, u8, RES_TYPE, IB_SRQT_BASIC) ?:
	       nla_put(skb, RDMA_NLDEV_ATTR_RES_QP, 0, NULL) ?:
	       ib_nl_put(skb, u32, RES_PDN, srq->pd->object.id);
}

static int ib_nl_put_context(struct sk_buff *skb, const struct ib_object *object)
{
	return ib_nl_put(skb, u32, RES_CTXN, object->id);
}

static int ib_nl_put_address(struct sk_buff *skb, int type, const struct sockaddr_storage *address)
{
	return address->ss_family ? nla_put(skb, type, sizeof(*address), address) : 0;
}

static int ib_nl_put_cm_id(struct sk_buff *skb, const struct ib_object *object)
{
	const struct rdma_cm_id *id = container_of(object, struct ib_cm_id_object, object)->id;
	const struct rdma_addr *addr = &id->route.addr;
	u8 state = READ_ONCE(id->state);

	return (id->port_num ? ib_nl_put(skb, u32, PORT_INDEX, id->port_num) : 0) ?:
	       ib_nl_put(skb, u32, RES_PS, id->ps) ?:
	       ib_nl_put(skb, u8, RES_STATE, state) ?:
	       ib_nl_put_address(skb, RDMA_NLDEV_ATTR_RES_SRC_ADDR, &addr->src_addr) ?:
	       (state == RDMA_CM_LISTEN ? 0 :
		ib_nl_put_address(skb, RDMA_NLDEV_ATTR_RES_DST_ADDR, &addr->dst_addr)) ?:
	       ib_nl_put(skb, u32, RES_CM_IDN, object->id);
}

static int ib_nl_put_remote_qp(struct sk_buff *skb, const struct ib_qp_attr *attr)
{
	return ib_nl_put(skb, u32, RES_RQPN, attr->dest_qp_num) ?:
	       ib_nl_put(skb, u32, RES_RQ_PSN, attr->rq_psn) ?:
	       ib_nl_put(skb, u8, RES_PATH_MIG_STATE, attr->path_mig_state);
}

static int ib_nl_put_qp(struct sk_buff *skb, const struct ib_object *object)
{
	struct ib_qp *qp = container_of(object, struct ib_qp, object);
	bool connected = qp->qp_type == IB_QPT_RC || qp->qp_type == IB_QPT_UC;
	struct ib_qp_init_attr init = {};
	struct ib_qp_attr attr = {};

	if (!qp->device->ops.query_qp)
		return -EOPNOTSUPP;
	return qp->device->ops.query_qp(qp, &attr, 0, &init) ?:
	       (attr.port_num ? ib_nl_put(skb, u32, PORT_INDEX, attr.port_num) : 0) ?:
	       ib_nl_put(skb, u32, RES_LQPN, qp->qp_num) ?:
	       (connected ? ib_nl_put_remote_qp(skb, &attr) : 0) ?:
	       ib_nl_put(skb, u32, RES_SQ_PSN, attr.sq_psn) ?:
	       ib_nl_put(skb, u8, RES_TYPE, qp->qp_type) ?:
	       ib_nl_put(skb, u8, RES_STATE, attr.qp_state) ?:
	       (object->pid ? ib_nl_put(skb, u32, RES_PDN, qp->pd->object.id) : 0);
}

#define KIND(text, command, object, put)						\
	{ text, RDMA_NLDEV_CMD_RES_##command##_GET, IB_OBJECT_##object,			\
	  RDMA_NLDEV_ATTR_RES_##command, RDMA_NLDEV_ATTR_RES_##command##_ENTRY, put }

static const struct resource_kind {
	const char *name;
	unsigned int command;
	enum ib_object_kind object;
	int table;
	int entry;
	int (*put)(struct sk_buff *skb, const struct ib_object *object);
} resource_kinds[] = {
	KIND("pd", PD, PD, ib_nl_put_pd),
	KIND("cq", CQ, CQ, ib_nl_put_cq),
	KIND("qp", QP, QP, ib_nl_put_qp),
	KIND("cm_id", CM_ID, CM_ID, ib_nl_put_cm_id),
	KIND("mr", MR, MR, ib_nl_put_mr),
	KIND("ctx", CTX, UCONTEXT, ib_nl_put_context),
	KIND("srq", SRQ, SRQ, ib_nl_put_srq),
};

static pid_t ib_nl_visible_pid(const struct ib_object *object)
{
	guard(rcu)();
	return pid_vnr(find_pid_ns(object->pid, &init_pid_ns));
}

/*
 * A PID namespace sees only the objects of its own processes. The DMA MR of a kernel PD
 * is not listed.
 */
static bool ib_nl_is_visible(const struct ib_object *object, const struct resource_kind *kind)
{
	if (object->kind != kind->object || (object->kind == IB_OBJECT_MR && !object->pid))
		return false;
	return task_active_pid_ns(current) == &init_pid_ns || ib_nl_visible_pid(object);
}

static void ib_nl_count_object(const struct ib_object *object, void *context)
{
	u64 *counts = context;

	for (int i = 0; i < ARRAY_SIZE(resource_kinds); i++)
		counts[i] += ib_nl_is_visible(object, &resource_kinds[i]);
}

int ib_nl_put_summary(struct sk_buff *skb, struct ib_device *device)
{
	struct nlattr *table = nla_nest_start_noflag(skb, RDMA_NLDEV_ATTR_RES_SUMMARY);
	u64 counts[ARRAY_SIZE(resource_kinds)] = {};

	if (!table)
		return -EMSGSIZE;
	ib_walk_objects(device, ib_nl_count_object, NULL, counts);

	for (int i = 0; i < ARRAY_SIZE(resource_kinds); i++) {
		struct nlattr *entry;

		entry = nla_nest_start_noflag(skb, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY);
		if (!entry ||
		    ib_nl_put(skb, string, RES_SUMMARY_ENTRY_NAME, resource_kinds[i].name) ||
		    ib_nl_put_u64(skb, RES_SUMMARY_ENTRY_CURR, counts[i]))
			return -EMSGSIZE;
		nla_nest_end(skb, entry);
	}
	nla_nest_end(skb, table);
	return 0;
}

static int ib_nl_put_owner(struct sk_buff *skb, const struct ib_object *object)
{
	if (object->pid)
		return ib_nl_put(skb, u32, RES_PID, ib_nl_visible_pid(object));
	return ib_nl_put(skb, string, RES_KERN_NAME, object->owner);
}

/* An object whose query fails is left out. */
static void ib_nl_put_entry(struct listing *listing, const struct ib_object *object)
{
	struct sk_buff *skb = listing->skb;
	struct nlattr *entry = nla_nest_start_noflag(skb, listing->kind->entry);
	int err = -EMSGSIZE;

	if (entry)
		err = listing->kind->put(skb, object) ?: ib_nl_put_owner(skb, object);
	if (err)
		nla_nest_cancel(skb, entry);
	else
		nla_nest_end(skb, entry);

	if (err == -EMSGSIZE)
		listing->is_full = true;
	else
		listing->last_id = object->id;
}

static void ib_nl_list_object(const struct ib_object *object, void *context)
{
	struct listing *listing = context;

	if (listing->is_full || object->id <= listing->last_id ||
	    !ib_nl_is_visible(object, listing->kind))
		return;
	if (object->kind != IB_OBJECT_QP)
		ib_nl_put_entry(listing, object);
	else if (ib_try_get_qp(container_of(object, struct ib_qp, object)))
		listing->held_qp = container_of(object, struct ib_qp, object);
}

static void ib_nl_list_held_qp(void *context)
{
	struct listing *listing = context;

	if (!listing->held_qp)
		return;
	ib_nl_put_entry(listing, &listing->held_qp->object);
	ib_put_qp(listing->held_qp);
	listing->held_qp = NULL;
}

static const struct resource_kind *ib_nl_resource_kind(unsigned int command)
{
	for (int i = 0; i < ARRAY_SIZE(resource_kinds); i++)
		if (resource_kinds[i].command == command)
			return &resource_kinds[i];
	return NULL;
}

bool ib_nl_lists_resources(unsigned int command)
{
	return ib_nl_resource_kind(command);
}

/* Lists some of the objects after *@last_id, and advances that. */
int ib_nl_put_resources(struct sk_buff *skb, struct ib_device *device, unsigned int command,
			u64 *last_id)
{
	struct listing listing = {
		.skb = skb,
		.kind = ib_nl_resource_kind(command),
		.last_id = *last_id,
	};
	struct nlattr *table = nla_nest_start_noflag(skb, listing.kind->table);

	if (!table)
		return -EMSGSIZE;
	ib_walk_objects(device, ib_nl_list_object, ib_nl_list_held_qp, &listing);
	nla_nest_end(skb, table);
	*last_id = listing.last_id;
	return 0;
}
