// SPDX-License-Identifier: GPL-2.0
/* Path queries */

#include <linux/slab.h>
#include <rdma/ib_cache.h>

#include "../port.h"
#include "query.h"

struct sa_path_query {
	struct ib_sa_query query;
	void (*callback)(int status, struct sa_path_rec *resp, unsigned int num_prs, void *context);
	void *context;
};

static void ib_sa_path_done(struct ib_sa_query *query, int status)
{
	struct sa_path_query *path = container_of(query, struct sa_path_query, query);
	struct sa_path_rec rec;

	if (!status)
		ib_sa_unpack_path(query->mad.data, &rec);
	path->callback(status, status ? NULL : &rec, !status, path->context);
}

/**
 * ib_sa_path_rec_get() - ask the SA for a path
 * @client: the caller
 * @device: the adapter
 * @port_num: where the path starts
 * @rec: what the path must be like
 * @comp_mask: the members of @rec that count
 * @timeout_ms: the time for all tries together, up to 10 minutes
 * @gfp_mask: how to allocate
 * @callback: called exactly once, in turn with the port's MAD handlers, so it should not wait.
 *	Its status is 0, -ETIMEDOUT, -EINTR after a cancellation, -EBUSY if the SA is busy,
 *	-EINVAL if it has no such path, -EPROTO for a faulty record, or -EIO.
 * @context: passed to @callback
 * @query: gets what ib_sa_cancel_query() needs
 *
 * Context: Sleeps.
 * Return: the query's ID, which is not negative; or an error, and then there is no callback.
 * That is -ENETDOWN if the port is not active.
 */
int ib_sa_path_rec_get(struct ib_sa_client *client, struct ib_device *device, u32 port_num,
		       struct sa_path_rec *rec, ib_sa_comp_mask comp_mask,
		       unsigned long timeout_ms, gfp_t gfp_mask,
		       void (*callback)(int status, struct sa_path_rec *resp, unsigned int num_prs,
					void *context),
		       void *context, struct ib_sa_query **query)
{
	struct ib_core_port *port = ib_port(device, port_num);
	struct sa_path_query *path;

	if (!port || !port->sa)
		return -EINVAL;
	path = kzalloc(sizeof(*path), gfp_mask);
	if (!path)
		return -ENOMEM;

	path->callback = callback;
	path->context = context;
	path->query.port = port->sa;
	path->query.client = client;
	path->query.done = ib_sa_path_done;
	path->query.mad.mad_hdr.method = IB_MGMT_METHOD_GET;
	path->query.mad.mad_hdr.attr_id = cpu_to_be16(IB_SA_ATTR_PATH_REC);
	path->query.mad.comp_mask = comp_mask;
	ib_sa_pack_path(rec, path->query.mad.data);
	*query = &path->query;
	return ib_sa_start_query(&path->query, timeout_ms, gfp_mask);
}
EXPORT_SYMBOL_GPL(ib_sa_path_rec_get);

/**
 * ib_init_ah_attr_from_path() - work out the address vector of a path
 * @device: the adapter
 * @port_num: where the path starts
 * @rec: the path
 * @ah_attr: filled in
 * @sgid_attr: must be NULL
 *
 * Return: 0, or an error, which is -ENOENT if the path starts at another port.
 */
int ib_init_ah_attr_from_path(struct ib_device *device, u32 port_num, struct sa_path_rec *rec,
			      struct rdma_ah_attr *ah_attr, const struct ib_gid_attr *sgid_attr)
{
	int sgid_index = ib_find_cached_gid_index(device, port_num, &rec->sgid);
	struct ib_port_attr port;

	if (sgid_index < 0)
		return sgid_index;
	ib_get_cached_port_attr(device, port_num, &port);

	*ah_attr = (struct rdma_ah_attr){
		.type = RDMA_AH_ATTR_TYPE_IB,
		.port_num = port_num,
		.ib.dlid = be16_to_cpu(rec->ib.dlid),
		.ib.src_path_bits = be16_to_cpu(rec->ib.slid) & (BIT(port.lmc) - 1),
		.sl = rec->sl,
		.static_rate = rec->rate,
		.ah_flags = rec->hop_limit ? IB_AH_GRH : 0,
		.grh = {
			.dgid = rec->dgid,
			.sgid_index = sgid_index,
			.flow_label = be32_to_cpu(rec->flow_label),
			.hop_limit = rec->hop_limit,
			.traffic_class = rec->traffic_class,
		},
	};
	return 0;
}
EXPORT_SYMBOL_GPL(ib_init_ah_attr_from_path);
