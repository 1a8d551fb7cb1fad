/* SPDX-License-Identifier: GPL-2.0 */
/* Requests to the SA. Each that is started gets exactly one callback. */
#ifndef IB_CORE_SA_QUERY_H
#define IB_CORE_SA_QUERY_H

#include <rdma/ib_sa.h>

#include "port.h"
#include "records.h"

/* The start of a structure from kmalloc(), which is freed after its callback */
struct ib_sa_query {
	struct sa_port *port;
	struct ib_sa_client *client;	/* or NULL */
	void (*done)(struct ib_sa_query *query, int status);
	struct ib_sa_mad mad;		/* the request, and on success the response */

	u32 id;
	int status;
	refcount_t refcount;		/* the send, and the callback */
	struct ib_mad_send_buf *send;
	struct work_struct cancel_work;
};

void ib_sa_get_client(struct ib_sa_client *client);
void ib_sa_put_client(struct ib_sa_client *client);
int ib_sa_start_query(struct ib_sa_query *query, unsigned long timeout_ms, gfp_t gfp);
void ib_sa_stop_queries(struct sa_port *port);
void ib_sa_send_handler(struct ib_mad_agent *agent, struct ib_mad_send_wc *sent);
void ib_sa_recv_handler(struct ib_mad_agent *agent, struct ib_mad_send_buf *send,
			struct ib_mad_recv_wc *received);

#endif
