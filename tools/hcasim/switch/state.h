/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the switch share. */
#ifndef HCASIM_SWITCH_STATE_H
#define HCASIM_SWITCH_STATE_H

#include "wire/frame.h"
#include "wire/mad.h"
#include "wire/port_counters.h"
#include "wire/smp.h"

#include "host.h"

#define FORWARDING_LIDS	0xc000
#define NO_PORT		0xff

/* The multicast table has a mask of 16 ports for each position and MLID. */
#define MULTICAST_LIDS		1024
#define PORTS_PER_POSITION	16
#define MULTICAST_POSITIONS	(SWITCH_MAX_PORTS / PORTS_PER_POSITION + 1)

/* Beyond the limit, each port can add the one packet after which it has to wait. */
#define QUEUE_LIMIT	64
#define QUEUE_SLOTS	(QUEUE_LIMIT + SWITCH_MAX_PORTS)

enum {
	SWITCHINFO_LINEAR_FDB_CAP	= FIELD(0x00, 31, 16),
	SWITCHINFO_MULTICAST_FDB_CAP	= FIELD(0x04, 31, 16),
	SWITCHINFO_LINEAR_FDB_TOP	= FIELD(0x04, 15, 0),
	SWITCHINFO_LIFETIME		= FIELD(0x08, 7, 3),
	SWITCHINFO_PORT_STATE_CHANGE	= FLAG(0x08, 2),
	SWITCHINFO_ENFORCEMENT_CAP	= FIELD(0x0c, 15, 0),
	SWITCHINFO_INBOUND_ENFORCEMENT	= FLAG(0x10, 31),
	SWITCHINFO_OUTBOUND_ENFORCEMENT	= FLAG(0x10, 30),
};

struct queued_frame {
	size_t length;
	u8 bytes[HCASIM_MAX_FRAME];
};

struct queue {
	struct queued_frame slots[QUEUE_SLOTS];
	unsigned int head, length;
};

struct switch_port {
	struct ibswitch *sw;
	unsigned int number;
	u8 info[SMP_DATA_SIZE];
	u8 pkeys[SMP_DATA_SIZE];
	u64 counters[PORT_COUNTERS];

	bool disabled;			/* by the subnet manager */
	bool peer_wants_up, announced_up, down_pending;

	/* On their way out. */
	struct queue management, data;
	u64 head_expires;
	unsigned int expired_in_a_row;

	/* A bit for each port whose full queue holds the last packet that came in here. */
	u32 waits_for;
};

struct ibswitch {
	const struct switch_host *host;
	void *opaque;
	u64 guid;
	u8 info[SMP_DATA_SIZE];
	u8 forwarding[FORWARDING_LIDS];
	u8 multicast[MULTICAST_POSITIONS][MULTICAST_LIDS * sizeof(u16)];
	u64 trap_tid, trap_due;

	/* Port 0 is the switch itself, and has no cable. */
	unsigned int last_port;
	struct switch_port ports[];
};

static inline enum port_state switch_port_state(const struct switch_port *port)
{
	return get(port->info, PORTINFO_STATE);
}

static inline u16 switch_lid(const struct ibswitch *sw)
{
	return get(sw->ports[0].info, PORTINFO_LID);
}

static inline struct switch_port *switch_find_port(struct ibswitch *sw, unsigned int number)
{
	return number <= sw->last_port ? &sw->ports[number] : NULL;
}

#endif
