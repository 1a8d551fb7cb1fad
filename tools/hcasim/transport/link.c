// SPDX-License-Identifier: GPL-2.0
/* The link layer: what leaves a port, what it accepts, and loopback. */
#include <string.h>

#include "wire/packet.h"

#include "link.h"
#include "port.h"

#define GUID_SIZE 8

void link_address(const struct port *port, const struct address_vector *av, struct packet *packet)
{
	size_t gid_index = av->sgid_index % PORT_GUIDS;

	packet->sl = av->sl;
	packet->vl = port->sl_to_vl[packet->sl / 2] >> (packet->sl % 2 ? 0 : 4) & 0xf;
	packet->dlid = av->dlid;
	packet->slid = port_lid(port, av->src_path_bits);
	packet->has_grh = av->has_grh;
	if (!packet->has_grh)
		return;

	put(packet->grh, GRH_CLASS_FLOW, av->class_flow);
	put(packet->grh, GRH_HOP_LIMIT, av->hop_limit);
	put64(packet->grh, GRH_SGID, get64(port->info, PORTINFO_GID_PREFIX));
	put64(packet->grh, GRH_SGID + GUID_SIZE, get64(port->guids, gid_index * GUID_SIZE));
	memcpy(packet->grh + GRH_DGID, av->dgid, GID_SIZE);
}

static bool owns_lid(const struct port *port, u16 lid)
{
	return lid && lid == port_lid(port, lid);
}

static bool owns_guid(const struct port *port, u64 guid)
{
	for (size_t at = 0; at < sizeof(port->guids); at += GUID_SIZE)
		if (guid && get64(port->guids, at) == guid)
			return true;
	return false;
}

/* Sun's diagnostics loop packets back on a port that is down, to its LID even if that is 0. */
static bool is_self_addressed(const struct port *port, const u8 *frame)
{
	return port->enabled && get(frame, LRH_DLID) == port_lid(port, get(frame, LRH_DLID));
}

static bool link_accepts(const struct port *port, const struct packet *packet, bool looped)
{
	if (packet->vl == MANAGEMENT_VL)
		return !packet->dest_qp &&
		       (packet->dlid == PERMISSIVE_LID || owns_lid(port, packet->dlid));

	if (port_state(port) < PORT_ARMED && !looped)
		return false;
	if (lid_is_multicast(packet->dlid))
		return packet->has_grh && packet->dest_qp == MULTICAST_QP;
	return packet->dest_qp && (looped || owns_lid(port, packet->dlid)) &&
	       (!packet->has_grh || owns_guid(port, get64(packet->grh, GRH_DGID + GUID_SIZE)));
}

static void link_receive_packet(struct port *port, const u8 *frame, size_t length, bool looped)
{
	struct packet packet;

	if (!packet_parse(&packet, frame, length) ||
	    packet.length > mtu_bytes(port->hca->chip->mtu_code))
		port->counters[PORT_RCV_ERRORS]++;
	else if (link_accepts(port, &packet, looped))
		port->client->receive(port, &packet);
}

void link_receive(struct port *port, const u8 *frame, size_t length)
{
	struct hcasim *hca = port->hca;

	if (length == 1) {
		port->link.peer_wants_up = *frame == HCASIM_LINK_UP;
		port_update_link(port);
	} else if (port_state(port) != PORT_DOWN && !hca->reset_requested && !hca->faults.frozen) {
		hca->counters.packets_received++;
		port->counters[PORT_RCV_PKTS]++;
		port->counters[PORT_RCV_DATA] += length / 4;
		link_receive_packet(port, frame, length, false);
	}
}

static void link_queue_frame(struct port *port, size_t length)
{
	bool management = get(port->frame, LRH_VL) == MANAGEMENT_VL;

	port->frame_is_duplicate = false;
	if (port_state(port) >= (management ? PORT_INIT : PORT_ACTIVE) ||
	    is_self_addressed(port, port->frame))
		port->frame_length = length;
	else
		port->counters[PORT_XMIT_DISCARDS]++;

	/* A multicast packet is also looped back to the port's own QPs. */
	if (port_is_busy(port) && lid_is_multicast(get(port->frame, LRH_DLID)))
		link_receive_packet(port, port->frame, length, true);
}

/* Both need a port that is not busy, and leave the packet for link_flush(). */
void link_send(struct port *port, const struct packet *packet)
{
	struct faults *faults = &port->hca->faults;
	struct packet sent = *packet;
	u8 damaged[MAX_MTU];

	if (faults->payloads_to_corrupt && packet->length) {
		faults->payloads_to_corrupt--;
		sent.payload = memcpy(damaged, packet->payload, packet->length);
		damaged[packet->length - 1] ^= 1;
	}
	link_queue_frame(port, packet_build(&sent, port->frame));
}

void link_send_frame(struct port *port, const u8 *frame, size_t length)
{
	memcpy(port->frame, frame, length);
	link_queue_frame(port, length);
}

static bool link_transmit(const struct port *port, const u8 *frame, size_t length)
{
	return port->hca->host->transmit(port->hca->opaque, port->number, frame, length);
}

/* Sends pending link state frames.  Returns false if the cable is full. */
bool link_announce(struct port *port)
{
	static const u8 down = HCASIM_LINK_DOWN, up = HCASIM_LINK_UP;
	struct link *link = &port->link;

	if (link->down_pending && !link_transmit(port, &down, 1))
		return false;
	link->down_pending = false;

	if (port_wants_link(port) && !link->announced_up) {
		link->announced_up = link_transmit(port, &up, 1);
		return link->announced_up;
	}
	return true;
}

/* Returns false if the cable is full. */
static bool link_transmit_packet(struct port *port)
{
	struct faults *faults = &port->hca->faults;
	bool lost = faults->packets_to_drop;

	if (lost)
		faults->packets_to_drop--;
	else if (!link_transmit(port, port->frame, port->frame_length))
		return false;
	port->hca->counters.packets_sent++;
	port->counters[PORT_XMIT_PKTS]++;
	port->counters[PORT_XMIT_DATA] += port->frame_length / 4;

	if (!lost && faults->packets_to_duplicate && !port->frame_is_duplicate) {
		faults->packets_to_duplicate--;
		port->frame_is_duplicate = true;
	} else {
		port->frame_length = 0;
	}
	return true;
}

void link_flush(struct port *port)
{
	if (!link_announce(port))
		return;

	if (port_is_busy(port) && is_self_addressed(port, port->frame)) {
		link_receive_packet(port, port->frame, port->frame_length, true);
		port->frame_length = 0;
	}
	while (port_is_busy(port))
		if (!link_transmit_packet(port))
			break;
}
