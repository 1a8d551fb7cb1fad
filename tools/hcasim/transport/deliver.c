// SPDX-License-Identifier: GPL-2.0
/* Delivery of received packets to their QPs. */
#include "wire/packet.h"

#include "datagram.h"
#include "deliver.h"
#include "ops.h"
#include "port.h"
#include "qp.h"
#include "requester.h"
#include "responder.h"

static void receive_connected(struct qp *qp, const struct packet *packet)
{
	if (!pkeys_match(packet->pkey, qp_pkey(qp))) {
		port_count_violation(qp->attr.port, PORTINFO_PKEY_VIOLATIONS);
		return;
	}
	if (packet->slid != qp->attr.av.dlid)
		return;

	if (packet_traits(packet->opcode) & (IS_ACK | IS_ATOMIC_ACK | IS_READ_DATA))
		requester_receive(qp, packet);
	else
		responder_receive(qp, packet);
	qp_schedule(qp);
}

static void deliver_to_qp(struct port *port, u32 qpn, const struct packet *packet)
{
	struct qp *qp = port->hca->ops->find_qp(port, qpn);

	if (!qp || !qp_receives(qp) || qp->attr.port != port ||
	    (qpn < SPECIAL_QPS) != (qp->attr.service == SERVICE_MLX))
		return;
	if (!qp_is_connected(qp)) {
		if (packet_traits(packet->opcode) & HAS_DETH)
			datagram_receive(qp, packet);
	} else if (qp_is_reliable(qp) ? packet->opcode < UC_OPCODES :
					opcode_is_uc(packet->opcode)) {
		receive_connected(qp, packet);
	}
}

static void deliver_multicast(struct port *port, const struct packet *packet)
{
	u32 sender = packet->slid == port_lid(port, packet->slid) ? packet->source_qp : 0;
	u32 qpns[MAX_MULTICAST_QPS];
	size_t count = port->hca->ops->find_multicast_qps(port->hca, packet->grh + GRH_DGID,
							  sender, qpns);

	if (!(packet_traits(packet->opcode) & HAS_DETH))
		return;
	for (size_t i = 0; i < count; i++)
		deliver_to_qp(port, qpns[i], packet);
}

void deliver_packet(struct port *port, const struct packet *packet)
{
	if (lid_is_multicast(packet->dlid))
		deliver_multicast(port, packet);
	else
		deliver_to_qp(port, packet->dest_qp, packet);
}
