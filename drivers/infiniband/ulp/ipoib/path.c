// SPDX-License-Identifier: GPL-2.0
/* A link-layer address has no LID, so each neighbour needs a path from the SA. */

#include "outbound.h"
#include "path.h"
#include "transmit.h"

#define IPOIB_PATH_TIMEOUT_MS	3000

static void ipoib_path_done(int status, struct sa_path_rec *path, unsigned int count, void *context)
{
	struct ipoib_dest *dest = context;

	scoped_guard(ipoib_tx, dest->iface->dev) {
		if (!status)
			dest->answer = *path;
		dest->status = status;
		ipoib_dest_changed(dest);
	}
	complete(&dest->query_done);
}

static int ipoib_query_path(struct ipoib_dest *dest)
{
	struct ipoib_interface *iface = dest->iface;
	struct sa_path_rec path = {
		.dgid = dest->address.gid,
		.sgid = iface->port.gid,
		.numb_path = 1,
		.pkey = cpu_to_be16(iface->port.pkey),
		.traffic_class = iface->group.traffic_class,
	};

	dest->status = IPOIB_PENDING;
	dest->query_id = ib_sa_path_rec_get(&iface->sa_client, iface->ca, iface->port_num, &path,
					    IB_SA_PATH_REC_DGID | IB_SA_PATH_REC_SGID |
					    IB_SA_PATH_REC_NUMB_PATH | IB_SA_PATH_REC_PKEY |
					    IB_SA_PATH_REC_TRAFFIC_CLASS, IPOIB_PATH_TIMEOUT_MS,
					    GFP_KERNEL, ipoib_path_done, dest, &dest->query);
	dest->is_querying = dest->query_id >= 0;
	return min(dest->query_id, 0);
}

static bool ipoib_path_has_changed(const struct sa_path_rec *old, const struct sa_path_rec *new)
{
	return old->ib.dlid != new->ib.dlid || old->ib.slid != new->ib.slid || old->sl != new->sl ||
	       old->mtu != new->mtu || old->rate != new->rate;
}

/* A path that is being checked stays in use unless the SA names another, or says there is none. */
static int ipoib_take_path(struct ipoib_dest *dest)
{
	struct ipoib_interface *iface = dest->iface;
	struct rdma_ah_attr attr;

	wait_for_completion(&dest->query_done);
	dest->is_querying = false;
	if (dest->ah && dest->status)
		return dest->status == -EINVAL ? -ESTALE : 0;
	if (dest->ah)
		return ipoib_path_has_changed(&dest->path, &dest->answer) ? -ESTALE : 0;
	if (dest->status)
		return dest->status;

	dest->path = dest->answer;
	return ib_init_ah_attr_from_path(iface->ca, iface->port_num, &dest->path, &attr, NULL) ?:
	       ipoib_set_dest_ah(dest, &attr);
}

/* Takes the next step. After an error the neighbour is to be forgotten. */
int ipoib_serve_neighbour(struct ipoib_dest *dest)
{
	bool needs_query, needs_connection;
	int err = 0;

	if (dest->is_querying && READ_ONCE(dest->status) != IPOIB_PENDING)
		err = ipoib_take_path(dest);

	scoped_guard(ipoib_tx, dest->iface->dev) {
		needs_query = dest->needs_query && !dest->is_querying;
		dest->needs_query &= !needs_query;
		needs_connection = dest->ah && !dest->outbound && !skb_queue_empty(&dest->queue);
	}
	if (!err && needs_query)
		err = ipoib_query_path(dest);
	if (!err && needs_connection)
		err = ipoib_connect(dest);
	if (err && err != -ESTALE)
		ipoib_notice(dest->iface, "cannot reach %pI6c: %pe\n", dest->address.gid.raw,
			     ERR_PTR(err));
	return err;
}

void ipoib_release_neighbour(struct ipoib_dest *dest)
{
	if (dest->is_querying) {
		ib_sa_cancel_query(dest->query_id, dest->query);
		wait_for_completion(&dest->query_done);
	}
	ipoib_disconnect(dest);
}
