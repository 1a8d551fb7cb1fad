// SPDX-License-Identifier: GPL-2.0
/* The adapters, and the IDs and listeners on each */

#include <linux/slab.h>
#include <rdma/ib_cache.h>

#include "device.h"

DEFINE_MUTEX(rdma_cm_mutex);	/* see state.h */
LIST_HEAD(rdma_cm_devices);

/* The port that has @link's source GID, or NULL */
struct cma_device *rdma_cm_find_adapter(const struct rdma_dev_addr *link, u32 *port_num)
{
	struct cma_device *adapter;

	lockdep_assert_held(&rdma_cm_mutex);
	list_for_each_entry(adapter, &rdma_cm_devices, node) {
		if (!rdma_dev_access_netns(adapter->ib, link->net))
			continue;
		for (*port_num = 1; *port_num <= adapter->ib->phys_port_cnt; ++*port_num)
			if (ib_find_cached_gid_index(adapter->ib, *port_num, &link->sgid) >= 0)
				return adapter;
	}
	return NULL;
}

/* 0 if the port is of no use, and more the better it suits a peer that no interface leads to */
static int rdma_cm_rate_port(struct ib_device *device, u32 port_num,
			     const struct rdma_dev_addr *link, bool any_pkey)
{
	struct ib_port_attr attr;
	u16 index;

	if (!rdma_protocol_ib(device, port_num) || !rdma_dev_access_netns(device, link->net) ||
	    (!any_pkey && ib_find_cached_pkey(device, port_num, link->pkey, &index)))
		return 0;
	ib_get_cached_port_attr(device, port_num, &attr);
	if (attr.state != IB_PORT_ACTIVE)
		return 1;
	if (ib_find_cached_gid_index(device, port_num, &link->dgid) >= 0)
		return 4;
	return cpu_to_be64(attr.subnet_prefix) == link->dgid.global.subnet_prefix ? 3 : 2;
}

/* For a loopback or an AF_IB peer. Fills in @link's source GID, and with @any_pkey its P_Key. */
struct cma_device *rdma_cm_choose_adapter(struct rdma_dev_addr *link, bool any_pkey, u32 *port_num)
{
	struct cma_device *adapter, *chosen = NULL;
	int best = 0;

	lockdep_assert_held(&rdma_cm_mutex);
	list_for_each_entry(adapter, &rdma_cm_devices, node) {
		for (u32 port = 1; port <= adapter->ib->phys_port_cnt; port++) {
			int rating = rdma_cm_rate_port(adapter->ib, port, link, any_pkey);

			if (rating <= best)
				continue;
			best = rating;
			chosen = adapter;
			*port_num = port;
		}
	}
	if (chosen)
		rdma_query_gid(chosen->ib, *port_num, 0, &link->sgid);
	if (chosen && any_pkey)
		ib_get_cached_pkey(chosen->ib, *port_num, 0, &link->pkey);
	return chosen;
}

/* An ID is attached once at most. It keeps the device's memory until it is freed. */
void rdma_cm_attach(struct cma_id *id, struct cma_device *adapter, u32 port_num)
{
	lockdep_assert_held(&rdma_cm_mutex);
	refcount_inc(&adapter->refcount);
	get_device(&adapter->ib->dev);
	id->adapter = adapter;
	id->pub.port_num = port_num;
	WRITE_ONCE(id->pub.device, adapter->ib);
	list_add_tail(&id->adapter_node, &adapter->ids);
	ib_list_cm_id(adapter->ib, &id->object);
}

void rdma_cm_put_adapter(struct cma_device *adapter)
{
	if (refcount_dec_and_test(&adapter->refcount))
		complete(&adapter->released);
}

void rdma_cm_detach(struct cma_id *id)
{
	guard(mutex)(&rdma_cm_mutex);
	if (!id->adapter)
		return;
	ib_unlist_cm_id(id->adapter->ib, &id->object);
	list_del_init(&id->adapter_node);
	rdma_cm_put_adapter(id->adapter);
	id->adapter = NULL;
}

static struct cma_listen *rdma_cm_take_listen(struct list_head *listens, bool of_adapter)
{
	struct cma_listen *listen;

	guard(mutex)(&rdma_cm_mutex);
	if (list_empty(listens))
		return NULL;
	listen = of_adapter ? list_first_entry(listens, struct cma_listen, adapter_node) :
			      list_first_entry(listens, struct cma_listen, id_node);
	list_del(&listen->adapter_node);
	list_del(&listen->id_node);
	if (listen->object.id)
		ib_unlist_cm_id(listen->adapter->ib, &listen->object);
	return listen;
}

/* Empties an adapter's list or an ID's. Each entry is on both, and goes to whoever is first. */
void rdma_cm_stop_listens(struct list_head *listens, bool of_adapter)
{
	struct cma_listen *listen;

	while ((listen = rdma_cm_take_listen(listens, of_adapter))) {
		ib_destroy_cm_id(listen->cm_id);
		rdma_cm_put_adapter(listen->adapter);
		kfree(listen);
	}
}
