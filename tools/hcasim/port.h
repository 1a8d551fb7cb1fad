/* SPDX-License-Identifier: GPL-2.0 */
/* Ports, and the firmware's management agents that describe them. */
#ifndef HCASIM_PORT_H
#define HCASIM_PORT_H

#include "hcasim.h"
#include "mad.h"
#include "packet.h"

#define LOG_GUIDS	5
#define LOG_PKEYS	6
#define PORT_GUIDS	(1 << LOG_GUIDS)
#define PORT_PKEYS	(1 << LOG_PKEYS)

/* What the two ends of a cable have told each other; a reset does not undo that. */
struct link {
	bool peer_wants_up;
	bool announced_up;
	bool owes_down;
};

struct trap {
	u8 mad[MAD_SIZE];
	u64 due;
};

enum trap_kind {
	TRAP_CAPABILITIES,
	TRAP_BAD_MKEY,
	TRAP_KINDS
};

struct port {
	struct hcasim *hca;
	struct link *link;
	unsigned int number;
	bool opened;			/* by INIT_IB */
	bool disabled;			/* by the subnet manager */

	u8 info[SMP_DATA_SIZE];
	u8 guids[PORT_GUIDS * 8];
	u8 pkeys[PORT_PKEYS * 2];
	u8 sl_to_vl[8];
	u8 arbitration[2][SMP_DATA_SIZE];
	bool led;
	u64 mkey_lease_end;
	u64 counters[PORT_COUNTERS];
	struct trap traps[TRAP_KINDS];
	u64 trap_tid;

	/* The one packet that is on its way out. */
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

/* port.c */
void port_init(struct hcasim *hca, unsigned int number);
struct port *port_find(struct hcasim *hca, unsigned int number);
void port_set_state(struct port *port, enum port_state state);
bool port_wants_link(const struct port *port);
void port_update_link(struct port *port);
void port_retrain(struct port *port);
void port_count_violation(struct port *port, u32 counter);

/* link.c */
void link_address(const struct port *port, const u8 *path, struct packet *packet);
void link_send(struct port *port, const struct packet *packet);
void link_send_frame(struct port *port, const u8 *frame, size_t length);
bool link_announce(struct port *port);
void link_flush(struct port *port);

/* sma.c: turns the data of a request into that of its response. */
bool sma_check_mkey(struct port *port, const u8 *mad, u16 source_lid);
enum mad_status sma_answer(struct port *port, u8 *mad);

/* trap.c */
void trap_capabilities_changed(struct port *port);
void trap_bad_mkey(struct port *port, const u8 *request, u16 source_lid);
void trap_repress(struct port *port, const u8 *mad);
void trap_cancel_all(struct port *port);
u64 trap_run(struct port *port, u64 now);

#endif
