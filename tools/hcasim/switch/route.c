// SPDX-License-Identifier: GPL-2.0
/* Where a packet goes: by its DLID, along a directed route, or to the agents. */
#include <string.h>

#include "wire/mad.h"
#include "wire/packet.h"

#include "agent.h"
#include "output.h"
#include "route.h"
#include "state.h"

/* A directed-route SMP */
enum {
	DR_DIRECTION	= FLAG(0x04, 31),
	DR_HOP_POINTER	= FIELD(0x04, 15, 8),
	DR_HOP_COUNT	= FIELD(0x04, 7, 0),
	DR_SLID		= FIELD(0x20, 31, 16),
	DR_DLID		= FIELD(0x20, 15, 0),
	DR_INITIAL_PATH	= 0x80,
	DR_RETURN_PATH	= 0xc0,
	MAX_HOPS	= 63,
};

#define DEFAULT_PKEY	0xffff
#define PKEY_PARTITION	0x7fff
#define PKEY_FULL	0x8000
#define GSI_QKEY	0x80010000

static unsigned int lft_lookup(const struct ibswitch *sw, u16 lid)
{
	return lid && lid <= get(sw->info,
				 SWITCHINFO_LINEAR_FDB_TOP) ? sw->forwarding[lid] : NO_PORT;
}

static u16 table_entry(const u8 *table, size_t index)
{
	return table[2 * index] << 8 | table[2 * index + 1];
}

static bool mft_has_port(const struct ibswitch *sw, u16 mlid, unsigned int number)
{
	const u8 *masks = sw->multicast[number / PORTS_PER_POSITION];

	return mlid - MULTICAST_LID < MULTICAST_LIDS &&
	       table_entry(masks, mlid - MULTICAST_LID) >> number % PORTS_PER_POSITION & 1;
}

/*
 * A port's table is a copy of that of the node on its cable.  A limited member cannot
 * send as a full one, nor be reached by another limited member.
 */
static bool partition_allows(const struct switch_port *port, u32 direction,
			     const struct packet *packet)
{
	u16 needs_full = direction == PORTINFO_ENFORCE_INBOUND ? packet->pkey : ~packet->pkey;

	if (packet->vl == MANAGEMENT_VL || !get(port->info, direction))
		return true;
	for (size_t i = 0; i < sizeof(port->pkeys) / sizeof(u16); i++) {
		u16 entry = table_entry(port->pkeys, i);

		if (entry & PKEY_PARTITION && !((entry ^ packet->pkey) & PKEY_PARTITION) &&
		    !(needs_full & ~entry & PKEY_FULL))
			return true;
	}
	return false;
}

static void send_frame(struct switch_port *in, unsigned int number, const struct packet *packet,
		       const u8 *frame, size_t length)
{
	struct switch_port *out = number ? switch_find_port(in->sw, number) : NULL;

	if (!out)
		in->counters[PORT_RCV_SWITCH_RELAY_ERRORS]++;
	else if (!partition_allows(out, PORTINFO_ENFORCE_OUTBOUND, packet))
		out->counters[PORT_XMIT_CONSTRAINT_ERRORS]++;
	else
		output_add(in, out, frame, length);
}

static void send_multicast(struct switch_port *in, const struct packet *packet, const u8 *frame,
			   size_t length)
{
	for (unsigned int number = 1; number <= in->sw->last_port; number++)
		if (number != in->number && mft_has_port(in->sw, packet->dlid, number))
			send_frame(in, number, packet, frame, length);
}

static void send_packet(struct switch_port *in, unsigned int number, const struct packet *packet)
{
	u8 frame[HCASIM_MAX_FRAME];

	send_frame(in, number, packet, frame, packet_build(packet, frame));
}

static void send_smp(struct switch_port *in, unsigned int number, u16 slid, u16 dlid, const u8 *mad)
{
	send_packet(in, number, &(struct packet) {
		.vl = MANAGEMENT_VL,
		.dlid = dlid,
		.slid = slid,
		.opcode = UD_SEND,
		.pkey = DEFAULT_PKEY,
		.payload = mad,
		.length = MAD_SIZE,
	});
}

static void send_by_lid(struct switch_port *in, u16 dlid, const u8 *mad)
{
	send_smp(in, lft_lookup(in->sw, dlid), switch_lid(in->sw), dlid, mad);
}

static void send_directed(struct switch_port *in, unsigned int number, const u8 *mad)
{
	send_smp(in, number, PERMISSIVE_LID, PERMISSIVE_LID, mad);
}

void route_trap(struct ibswitch *sw, const u8 *mad)
{
	send_by_lid(&sw->ports[0], get(sw->ports[0].info, PORTINFO_MASTER_SM_LID), mad);
}

static void dr_route_returning(struct switch_port *in, u8 *mad)
{
	u32 pointer = get(mad, DR_HOP_POINTER);

	if (!pointer)
		return;
	put(mad, DR_HOP_POINTER, --pointer);
	if (pointer)
		send_directed(in, mad[DR_RETURN_PATH + pointer], mad);
	else
		send_by_lid(in, get(mad, DR_SLID), mad);
}

/* A route may begin and end with a LID-routed part. */
static void dr_route_outgoing(struct switch_port *in, u16 slid, u8 *mad)
{
	u32 pointer = get(mad, DR_HOP_POINTER), hops = get(mad, DR_HOP_COUNT);
	bool came_by_lid = pointer > hops;

	if (!came_by_lid) {
		if (pointer)
			mad[DR_RETURN_PATH + pointer] = in->number;
		put(mad, DR_HOP_POINTER, ++pointer);
	}

	if (pointer <= hops) {
		send_directed(in, mad[DR_INITIAL_PATH + pointer], mad);
	} else if (!came_by_lid && get(mad, DR_DLID) != PERMISSIVE_LID) {
		send_by_lid(in, get(mad, DR_DLID), mad);
	} else if (agent_answer(in, mad)) {
		put(mad, DR_DIRECTION, 1);
		if (came_by_lid)
			send_by_lid(in, slid, mad);
		else
			dr_route_returning(in, mad);
	}
}

static void receive_smp(struct switch_port *in, const struct packet *packet, u8 *mad)
{
	u32 hops = get(mad, DR_HOP_COUNT);

	if (get(mad, MAD_CLASS) == CLASS_SUBNET) {
		if (agent_answer(in, mad))
			send_by_lid(in, packet->slid, mad);
	} else if (hops > MAX_HOPS || get(mad, DR_HOP_POINTER) > hops + 1) {
		in->counters[PORT_RCV_SWITCH_RELAY_ERRORS]++;
	} else if (get(mad, DR_DIRECTION)) {
		dr_route_returning(in, mad);
	} else {
		dr_route_outgoing(in, packet->slid, mad);
	}
}

static void receive_gmp(struct switch_port *in, struct packet packet, u8 *mad)
{
	if (packet.qkey != GSI_QKEY || !agent_answer(in, mad))
		return;

	packet.dlid = packet.slid;
	packet.slid = switch_lid(in->sw);
	packet.has_grh = false;
	packet.dest_qp = packet.source_qp;
	packet.source_qp = 1;
	packet.payload = mad;
	send_packet(in, lft_lookup(in->sw, packet.dlid), &packet);
}

static void receive_mad(struct switch_port *in, const struct packet *packet)
{
	bool management = packet->vl == MANAGEMENT_VL;
	u8 mad[MAD_SIZE];

	if (packet->opcode != UD_SEND || packet->length != MAD_SIZE)
		return;
	memcpy(mad, packet->payload, MAD_SIZE);
	if (management && packet->dest_qp == 0 && mad_is_smp(mad))
		receive_smp(in, packet, mad);
	else if (!management && packet->dest_qp == 1 && !mad_is_smp(mad))
		receive_gmp(in, *packet, mad);
}

void route_frame(struct switch_port *in, const u8 *frame, size_t length)
{
	struct packet packet;
	unsigned int out;

	if (!packet_parse(&packet, frame, length)) {
		in->counters[PORT_RCV_ERRORS]++;
		return;
	}
	if (packet.vl != MANAGEMENT_VL && switch_port_state(in) < PORT_ARMED)
		return;
	if (!partition_allows(in, PORTINFO_ENFORCE_INBOUND, &packet)) {
		in->counters[PORT_RCV_CONSTRAINT_ERRORS]++;
		return;
	}

	out = lft_lookup(in->sw, packet.dlid);
	if (lid_is_multicast(packet.dlid) && packet.vl != MANAGEMENT_VL)
		send_multicast(in, &packet, frame, length);
	else if (!out || (packet.dlid == PERMISSIVE_LID && packet.vl == MANAGEMENT_VL))
		receive_mad(in, &packet);
	else
		send_frame(in, out == in->number ? NO_PORT : out, &packet, frame, length);
}
