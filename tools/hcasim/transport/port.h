/* SPDX-License-Identifier: GPL-2.0 */
/* A port of an adapter: its state, and the tables that packets are built from and checked by. */
#ifndef HCASIM_TRANSPORT_PORT_H
#define HCASIM_TRANSPORT_PORT_H

#include "core/hca.h"
#include "wire/frame.h"
#include "wire/mad.h"
#include "wire/packet.h"
#include "wire/port_counters.h"
#include "wire/smp.h"

#define LOG_GUIDS	5
#define LOG_PKEYS	6
#define PORT_GUIDS	(1 << LOG_GUIDS)
#define PORT_PKEYS	(1 << LOG_PKEYS)

struct port;

/* How a port reports to the layers above it. */
struct port_client {
	void (*receive)(struct port *port, const struct packet *packet);
	void (*link_down)(struct port *port);
};

/* The link state frames that have been exchanged.  This outlasts a reset. */
struct link {
	bool peer_wants_up;
	bool announced_up;
	bool down_pending;
};

struct port {
	struct hcasim *hca;
	const struct port_client *client;
	unsigned int number;
	struct link link;
	bool enabled;			/* by the driver */
	bool disabled;			/* by the subnet manager */

	/* As they appear in SMPs */
	u8 info[SMP_DATA_SIZE];
	u8 guids[PORT_GUIDS * 8];
	u8 pkeys[PORT_PKEYS * 2];
	u8 sl_to_vl[8];

	u64 counters[PORT_COUNTERS];

	/* The one packet that waits to be transmitted */
	u8 frame[HCASIM_MAX_FRAME];
	size_t frame_length;
	bool frame_is_duplicate;
};

static inline enum port_state port_state(const struct port *port)
{
	return get(port->info, PORTINFO_STATE);
}

static inline bool port_is_busy(const struct port *port)
{
	return port->frame_length;
}

static inline u16 port_path_mask(const struct port *port)
{
	return BIT(get(port->info, PORTINFO_LMC)) - 1;
}

static inline u16 port_lid(const struct port *port, u16 path_bits)
{
	return get(port->info, PORTINFO_LID) | (path_bits & port_path_mask(port));
}

static inline u16 port_pkey(const struct port *port, size_t index)
{
	const u8 *key = &port->pkeys[index % PORT_PKEYS * 2];

	return key[0] << 8 | key[1];
}

static inline bool pkeys_match(u16 a, u16 b)
{
	return (a & 0x7fff) && !((a ^ b) & 0x7fff) && ((a | b) & 0x8000);
}

/* Leaves PortInfo zero, for the SMA to fill in. */
void port_init(struct hcasim *hca, unsigned int number, const struct port_client *client);
struct port *port_find(struct hcasim *hca, unsigned int number);
void port_set_state(struct port *port, enum port_state state);
bool port_wants_link(const struct port *port);
void port_update_link(struct port *port);
void port_retrain(struct port *port);
void port_count_violation(struct port *port, u32 counter);

#endif
