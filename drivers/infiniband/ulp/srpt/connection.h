/* SPDX-License-Identifier: GPL-2.0 */
/* A connection through the IB CM or the RDMA CM */
#ifndef SRPT_CONNECTION_H
#define SRPT_CONNECTION_H

#include <rdma/ib_verbs.h>
#include <scsi/srp.h>

#include "names.h"

#define SRPT_RNR_RETRY_FOREVER	7

/**
 * struct srpt_rep_param - what the target puts in its REP
 * @rsp: the private data, an SRP_LOGIN_RSP
 * @qp_num: the target's QP
 * @starting_psn: the first PSN that this QP expects
 * @initiator_depth: how many RDMA READs it may have outstanding
 * @srq: whether it uses an SRQ
 */
struct srpt_rep_param {
	struct srp_login_rsp rsp;
	u32 qp_num;
	u32 starting_psn;
	u8 initiator_depth;
	bool srq;
};

/**
 * struct srpt_transport - a connection manager, as the target sees it
 * @name: one word for targetcli
 * @init_qp_attr: fills in what the CM knows for a transition to attr->qp_state. It
 *	keeps attr->rq_psn, unless it chooses the PSN itself.
 * @accept: sends the REP. From here on, whatever it returns, events of the CM ID
 *	go to @context, which must destroy the ID.
 * @reject: sends a REJ
 * @notify: reports COMM_EST: the first request has arrived, perhaps before the RTU
 * @disconnect: sends a REJ, DREQ or DREP. Returns 1 if a DREP is due, 0 if none
 *	is, or an error.
 * @destroy: frees the CM ID, and waits for its callbacks
 */
struct srpt_transport {
	const char *name;
	int (*init_qp_attr)(void *cm_id, struct ib_qp_attr *attr, int *mask);
	int (*accept)(void *cm_id, const struct srpt_rep_param *rep, void *context);
	void (*reject)(void *cm_id, const struct srp_login_rej *rej);
	void (*notify)(void *cm_id);
	int (*disconnect)(void *cm_id);
	void (*destroy)(void *cm_id);
};

/**
 * struct srpt_connection - one CM ID
 * @transport: its connection manager
 * @cm_id: a struct ib_cm_id or a struct rdma_cm_id
 * @peer_address: the initiator's GID or IP address
 * @node: listed for as long as the initiator may take the connection for open
 * @is_established: the RTU, or COMM_EST, has arrived
 * @disconnect_sent: srpt_transport.disconnect has been called
 */
struct srpt_connection {
	const struct srpt_transport *transport;
	void *cm_id;
	char peer_address[SRPT_NAME_SIZE];
	struct list_head node;
	bool is_established;
	bool disconnect_sent;
};

#endif
