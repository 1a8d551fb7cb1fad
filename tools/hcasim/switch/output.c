// SPDX-License-Identifier: GPL-2.0
/*
 * What leaves a port.  A full data queue holds up the ports that feed it, so
 * nothing is lost while the receiver keeps reading; the HOQLife limit
 * frees them from one that does not.  Management packets go first, and are
 * dropped rather than hold anyone up.
 */
#include <string.h>

#include "core/host.h"
#include "wire/packet.h"

#include "output.h"
#include "state.h"

#define TIME_CODE_UNIT		4096ULL
#define LONGEST_LIFETIME	19

static void queue_push(struct queue *queue, const u8 *frame, size_t length)
{
	struct queued_frame *slot = &queue->slots[(queue->head + queue->length++) % QUEUE_SLOTS];

	memcpy(slot->bytes, frame, length);
	slot->length = length;
}

static void queue_pop(struct queue *queue)
{
	queue->head = (queue->head + 1) % QUEUE_SLOTS;
	queue->length--;
}

void output_add(struct switch_port *in, struct switch_port *out, const u8 *frame, size_t length)
{
	bool management = get(frame, LRH_VL) == MANAGEMENT_VL;
	struct queue *queue = management ? &out->management : &out->data;

	if (switch_port_state(out) < (management ? PORT_INIT : PORT_ACTIVE)) {
		out->counters[PORT_XMIT_DISCARDS]++;
		return;
	}
	if (queue->length == QUEUE_SLOTS) {
		out->counters[management ? VL15_DROPPED : PORT_XMIT_DISCARDS]++;
		return;
	}
	queue_push(queue, frame, length);
	if (!management && queue->length >= QUEUE_LIMIT)
		in->waits_for |= 1U << out->number;
}

void output_discard(struct switch_port *port)
{
	port->counters[PORT_XMIT_DISCARDS] += port->management.length + port->data.length;
	port->management.length = 0;
	port->data.length = 0;
	port->head_expires = HCASIM_NEVER;
	port->expired_in_a_row = 0;
}

static bool output_transmit(const struct switch_port *port, const u8 *frame, size_t length)
{
	return port->sw->host->transmit(port->sw->opaque, port->number, frame, length);
}

/* These three return false if the cable is full. */
static bool output_announce_link(struct switch_port *port)
{
	static const u8 down = HCASIM_LINK_DOWN, up = HCASIM_LINK_UP;

	if (port->down_pending && !output_transmit(port, &down, 1))
		return false;
	port->down_pending = false;

	if (!port->disabled && !port->announced_up)
		port->announced_up = output_transmit(port, &up, 1);
	return port->disabled || port->announced_up;
}

static bool send_head(struct switch_port *port, struct queue *queue)
{
	const struct queued_frame *head = &queue->slots[queue->head];

	if (!output_transmit(port, head->bytes, head->length))
		return false;
	port->counters[PORT_XMIT_PKTS]++;
	port->counters[PORT_XMIT_DATA] += head->length / 4;
	queue_pop(queue);

	port->head_expires = HCASIM_NEVER;
	port->expired_in_a_row = 0;
	return true;
}

static bool send_all(struct switch_port *port, struct queue *queue)
{
	while (queue->length)
		if (!send_head(port, queue))
			return false;
	return true;
}

/* A stalled port discards its data packets at once, until the cable accepts one again. */
static bool is_stalled(const struct switch_port *port)
{
	return port->expired_in_a_row &&
	       port->expired_in_a_row >= get(port->info, PORTINFO_VL_STALL_COUNT);
}

static void output_expire(struct switch_port *port, u64 now)
{
	u32 lifetime = get(port->info, PORTINFO_HOQ_LIFE);

	if (now >= port->head_expires) {
		queue_pop(&port->data);
		port->counters[PORT_XMIT_DISCARDS]++;
		port->head_expires = HCASIM_NEVER;
		port->expired_in_a_row++;
		if (is_stalled(port))
			port->sw->host->log(port->sw->opaque, port->number,
					    "stalled; its packets are discarded until it reads again");
	}
	if (is_stalled(port)) {
		port->counters[PORT_XMIT_DISCARDS] += port->data.length;
		port->data.length = 0;
	}
	if (port->data.length && port->head_expires == HCASIM_NEVER && lifetime <= LONGEST_LIFETIME)
		port->head_expires = now + (TIME_CODE_UNIT << lifetime);
}

/* Returns when the first data packet expires. */
u64 output_run(struct switch_port *port, u64 now)
{
	if (!output_announce_link(port) || !send_all(port, &port->management) ||
	    !send_all(port, &port->data))
		output_expire(port, now);
	return port->head_expires;
}
