// SPDX-License-Identifier: GPL-2.0
/*
 * Sending a request to the SA, and ending it. Whoever takes a query out of ib_sa_queries
 * owes its callback, which always runs on the port's MAD workqueue.
 */

#include <linux/random.h>
#include <linux/slab.h>
#include <rdma/ib_cache.h>

#include "../log.h"
#include "../mad/queues.h"
#include "../port.h"
#include "query.h"
#include "trace.h"

/* A request is sent this often within its time, but never faster than the interval. */
#define SA_MAX_SENDS		10
#define SA_MIN_INTERVAL_MS	100
#define SA_MAX_TIMEOUT_MS	(600 * MSEC_PER_SEC)

#define SA_STATUS_BUSY		0x0001
#define SA_STATUS_NO_RESOURCES	0x0100

static DEFINE_XARRAY_FLAGS(ib_sa_queries, XA_FLAGS_ALLOC | XA_FLAGS_LOCK_IRQ);

/**
 * ib_sa_register_client() - start using the SA
 * @client: stays in use until ib_sa_unregister_client()
 */
void ib_sa_register_client(struct ib_sa_client *client)
{
	refcount_set(&client->users, 1);
	init_completion(&client->comp);
}
EXPORT_SYMBOL_GPL(ib_sa_register_client);

/**
 * ib_sa_unregister_client() - wait until a client's callbacks have all returned
 * @client: one that has cancelled its queries and freed its memberships
 */
void ib_sa_unregister_client(struct ib_sa_client *client)
{
	ib_sa_put_client(client);
	wait_for_completion(&client->comp);
}
EXPORT_SYMBOL_GPL(ib_sa_unregister_client);

void ib_sa_get_client(struct ib_sa_client *client)
{
	if (client)
		refcount_inc(&client->users);
}

void ib_sa_put_client(struct ib_sa_client *client)
{
	if (client && refcount_dec_and_test(&client->users))
		complete(&client->comp);
}

static void ib_sa_put_query(struct ib_sa_query *query)
{
	if (refcount_dec_and_test(&query->refcount))
		kfree(query);
}

static void ib_sa_call_back(struct ib_sa_query *query, int status)
{
	trace_ib_sa_done(query->port, &query->mad, status);
	query->done(query, status);
	ib_sa_put_client(query->client);
	ib_sa_put_query(query);
}

static void ib_sa_cancel_work(struct work_struct *work)
{
	ib_sa_call_back(container_of(work, struct ib_sa_query, cancel_work), -EINTR);
}

/**
 * ib_sa_cancel_query() - end a query early
 * @id: as ib_sa_path_rec_get() returned it
 * @query: as that stored it; it may have ended already
 *
 * Unless the callback is under way it follows soon, with -EINTR, even if the link is stalled.
 *
 * Context: Any.
 */
void ib_sa_cancel_query(int id, struct ib_sa_query *query)
{
	unsigned long flags;

	xa_lock_irqsave(&ib_sa_queries, flags);
	if (query && __xa_cmpxchg(&ib_sa_queries, id, query, NULL, 0) == query) {
		ib_cancel_mad(query->send);
		queue_work(ib_port(query->port->device, query->port->num)->mad->wq,
			   &query->cancel_work);
	}
	xa_unlock_irqrestore(&ib_sa_queries, flags);
}
EXPORT_SYMBOL_GPL(ib_sa_cancel_query);

static int ib_sa_status_of(struct ib_sa_query *query, const struct ib_sa_mad *response, u32 slid)
{
	u16 status = be16_to_cpu(response->mad_hdr.status);
	const char *fault;

	if (status & SA_STATUS_BUSY || status == SA_STATUS_NO_RESOURCES)
		return -EBUSY;
	if (status)
		return -EINVAL;
	fault = ib_sa_check_response(&query->mad, response);
	if (!fault)
		return 0;
	ib_notice(query->port->device, "port %u: dropped an SA response from LID %u: %s\n",
		  query->port->num, slid, fault);
	return -EPROTO;
}

void ib_sa_recv_handler(struct ib_mad_agent *agent, struct ib_mad_send_buf *send,
			struct ib_mad_recv_wc *received)
{
	const struct ib_sa_mad *response = (const void *)received->recv_buf.mad;
	struct ib_sa_query *query = send->context[0];

	query->status = ib_sa_status_of(query, response, received->wc->slid);
	query->mad.mad_hdr.status = response->mad_hdr.status;
	if (!query->status)
		memcpy(query->mad.data, response->data, sizeof(response->data));
	ib_free_recv_mad(received);
}

static void ib_sa_free_send(struct ib_mad_send_buf *send)
{
	if (!IS_ERR(send->ah))
		rdma_destroy_ah(send->ah, RDMA_DESTROY_AH_SLEEPABLE);
	ib_free_send_mad(send);
}

void ib_sa_send_handler(struct ib_mad_agent *agent, struct ib_mad_send_wc *sent)
{
	struct ib_sa_query *query = sent->send_buf->context[0];
	bool is_due = xa_cmpxchg_irq(&ib_sa_queries, query->id, query, NULL, 0) == query;

	if (sent->status == IB_WC_RESP_TIMEOUT_ERR)
		query->status = -ETIMEDOUT;
	else if (sent->status != IB_WC_SUCCESS)
		query->status = sent->status == IB_WC_WR_FLUSH_ERR ? -EINTR : -EIO;

	ib_sa_free_send(sent->send_buf);
	if (is_due)
		ib_sa_call_back(query, query->status);
	ib_sa_put_query(query);
}

/* The SM's address is read for each request, so that none goes to a manager that has moved. */
static struct ib_mad_send_buf *ib_sa_create_send(struct sa_port *port, gfp_t gfp)
{
	struct rdma_ah_attr sm = { .type = RDMA_AH_ATTR_TYPE_IB, .port_num = port->num };
	struct ib_mad_send_buf *send;
	struct ib_port_attr attr;
	u16 pkey_index = 0;

	ib_get_cached_port_attr(port->device, port->num, &attr);
	if (attr.state != IB_PORT_ACTIVE || !attr.sm_lid)
		return ERR_PTR(-ENETDOWN);
	sm.ib.dlid = attr.sm_lid;
	sm.sl = attr.sm_sl;
	ib_find_cached_pkey(port->device, port->num, IB_DEFAULT_PKEY_FULL, &pkey_index);

	send = ib_create_send_mad(port->agent, 1, pkey_index, 0, IB_MGMT_MAD_HDR, IB_MGMT_MAD_DATA,
				  gfp, IB_MGMT_BASE_VERSION);
	if (!IS_ERR(send))
		send->ah = rdma_create_ah(port->agent->qp->pd, &sm, RDMA_CREATE_AH_SLEEPABLE);
	return send;
}

/* A query's ID is valid only while its MAD is posted, so both begin under one lock. */
static int ib_sa_post_query(struct ib_sa_query *query, gfp_t gfp)
{
	static u32 next_id;
	int err, id;

	xa_lock_irq(&ib_sa_queries);
	err = __xa_alloc_cyclic(&ib_sa_queries, &query->id, query, xa_limit_31b, &next_id, gfp);
	id = query->id;
	if (err >= 0) {
		err = ib_post_send_mad(query->send, NULL);
		if (err)
			__xa_erase(&ib_sa_queries, id);
	}
	xa_unlock_irq(&ib_sa_queries);
	return err ?: id;
}

static int ib_sa_send_query(struct ib_sa_query *query, unsigned long timeout_ms, gfp_t gfp)
{
	unsigned int sends = clamp(timeout_ms / SA_MIN_INTERVAL_MS, 1, SA_MAX_SENDS);
	struct ib_mad_send_buf *send = ib_sa_create_send(query->port, gfp);
	struct ib_mad_hdr *hdr = &query->mad.mad_hdr;
	int id;

	if (IS_ERR(send))
		return PTR_ERR(send);
	hdr->base_version = IB_MGMT_BASE_VERSION;
	hdr->mgmt_class = IB_MGMT_CLASS_SUBN_ADM;
	hdr->class_version = IB_SA_CLASS_VERSION;
	/* A random TID keeps other nodes from answering in the SA's place. */
	hdr->tid = cpu_to_be64((u64)send->mad_agent->hi_tid << 32 | get_random_u32());
	memcpy(send->mad, &query->mad, sizeof(query->mad));
	send->timeout_ms = clamp(timeout_ms, sends, SA_MAX_TIMEOUT_MS) / sends;
	send->retries = sends - 1;
	send->context[0] = query;
	query->send = send;

	id = PTR_ERR_OR_ZERO(send->ah) ?: ib_sa_post_query(query, gfp);
	if (id < 0)
		ib_sa_free_send(send);
	return id;
}

/*
 * The caller has set the port, the client, the callback, and the MAD's method, attribute,
 * component mask and record. Returns the query's ID, or frees it and returns an error.
 */
int ib_sa_start_query(struct ib_sa_query *query, unsigned long timeout_ms, gfp_t gfp)
{
	struct sa_port *port = query->port;
	int id;

	refcount_set(&query->refcount, 2);
	INIT_WORK(&query->cancel_work, ib_sa_cancel_work);
	ib_sa_get_client(query->client);

	down_read(&port->agent_rwsem);
	id = port->agent ? ib_sa_send_query(query, timeout_ms, gfp) : -ENODEV;
	up_read(&port->agent_rwsem);
	if (id < 0) {
		ib_sa_put_client(query->client);
		kfree(query);
	}
	return id;
}

/* Ends the port's queries with -EINTR, and refuses new ones. */
void ib_sa_stop_queries(struct sa_port *port)
{
	struct ib_mad_agent *agent = NULL;

	scoped_guard(rwsem_write, &port->agent_rwsem)
		swap(agent, port->agent);
	ib_unregister_mad_agent(agent);
}
