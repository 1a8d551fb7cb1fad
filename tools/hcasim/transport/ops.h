/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the transport needs from a chip.
 *
 * The chip owns every layout: contexts, WQEs, CQEs, EQEs and translation tables.
 * The transport sees them only as these operations decode and encode them.
 */
#ifndef HCASIM_TRANSPORT_OPS_H
#define HCASIM_TRANSPORT_OPS_H

#include "verbs.h"

#define MAX_MULTICAST_QPS 256

struct hcasim;
struct port;
struct qp;
struct receive_wqe;
struct send_wqe;

struct transport_ops {
	/* The QP that a DestQP names, or NULL.  0 and 1 stand for the port's QP0 and QP1. */
	struct qp *(*find_qp)(struct port *port, u32 dest_qp);
	/*
	 * Lists the QPs that get a packet to a multicast group, and returns their number.
	 * The sender is the QP that has sent it through this port, or 0.
	 */
	size_t (*find_multicast_qps)(struct hcasim *hca, const u8 *mgid, u32 sender, u32 *qpns);

	/* Reads a posted send WQE, and fills in its slot's opcode, fence and signaled. */
	enum wc_status (*fetch_send)(struct qp *qp, u32 index, struct send_wqe *wqe);
	/* Reads the address vector of the UD WQE that was fetched last. */
	enum wc_status (*fetch_av)(struct qp *qp, struct address_vector *av);
	/* Consumes a WQE of the receive queue or the SRQ.  Returns false if there is none. */
	bool (*fetch_receive)(struct qp *qp, struct receive_wqe *wqe);
	/* Calls rq_flush_wqe() for each WQE in the receive queue of a QP without an SRQ. */
	void (*flush_receives)(struct qp *qp);

	/* These check key, PD, access rights and bounds, and return false on a failure. */
	bool (*mr_check)(struct hcasim *hca, struct mr_range range, enum access access);
	bool (*mr_read)(struct hcasim *hca, struct mr_range range, enum access access, u8 *data);
	bool (*mr_write)(struct hcasim *hca, struct mr_range range, enum access access,
			 const u8 *data);

	/* Only on a chip with fast registration.  The first takes the WQE that was fetched last. */
	enum wc_status (*execute_local)(struct qp *qp, enum wr_opcode opcode);
	bool (*invalidate_remotely)(struct qp *qp, u32 rkey);

	/* Both return false if the CQ is, or now becomes, unusable. */
	bool (*reserve_cqe)(struct qp *qp, const struct completion *completion);
	bool (*write_cqe)(struct qp *qp, const struct completion *completion, bool reserved);

	void (*qp_event)(struct qp *qp, enum qp_event event);
	void (*port_event)(struct port *port, bool active);
};

#endif
