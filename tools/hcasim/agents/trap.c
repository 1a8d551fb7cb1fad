// SPDX-License-Identifier: GPL-2.0
/*
 * The SMA's traps.  Each reaches the host as a receive on QP0 from LID 0, and
 * is repeated until the subnet manager sends a TrapRepress.
 */
#include "core/hca.h"
#include "transport/deliver.h"
#include "transport/port.h"

#include "attribute.h"
#include "trap.h"

#define TRAP_INTERVAL SECOND

enum {
	TYPE_SECURITY		= 2,
	TYPE_INFORMATIONAL	= 4,

	CAPABILITIES_NUMBER	= 144,
	CAPABILITIES_LID	= FIELD(0x4c, 31, 16),
	CAPABILITIES_MASK	= WORD(0x50),

	BAD_MKEY_NUMBER		= 256,
	BAD_MKEY_LID		= FIELD(0x4c, 31, 16),
	BAD_MKEY_METHOD		= FIELD(0x50, 31, 24),
	BAD_MKEY_ATTRIBUTE	= FIELD(0x50, 15, 0),
	BAD_MKEY_MODIFIER	= WORD(0x54),
	BAD_MKEY_MKEY		= 0x58,
};

/* Returns the MAD, for its details to be filled in. */
static u8 *raise_trap(struct traps *traps, struct port *port, enum trap_kind kind, u32 type,
		      u32 number)
{
	struct trap *trap = &traps->pending[kind];
	u8 *mad = trap->mad;

	trap_start(mad, port->info, ++traps->tid, NODE_TYPE_CA, type, number);

	/* Without a MasterSMLID there is nowhere to send a trap. */
	if (port_state(port) != PORT_DOWN && get(port->info, PORTINFO_MASTER_SM_LID))
		trap->due = hca_now(port->hca);
	hca_wake(port->hca);
	return mad;
}

void trap_capabilities_changed(struct traps *traps, struct port *port)
{
	u8 *mad = raise_trap(traps, port, TRAP_CAPABILITIES, TYPE_INFORMATIONAL,
			     CAPABILITIES_NUMBER);

	put(mad, CAPABILITIES_LID, port_lid(port, 0));
	put(mad, CAPABILITIES_MASK, get(port->info, PORTINFO_CAPABILITY_MASK));
}

void trap_bad_mkey(struct traps *traps, struct port *port, const u8 *request, u16 source_lid)
{
	u8 *mad = raise_trap(traps, port, TRAP_BAD_MKEY, TYPE_SECURITY, BAD_MKEY_NUMBER);

	put(mad, BAD_MKEY_LID, source_lid);
	put(mad, BAD_MKEY_METHOD, get(request, MAD_METHOD));
	put(mad, BAD_MKEY_ATTRIBUTE, get(request, MAD_ATTRIBUTE));
	put(mad, BAD_MKEY_MODIFIER, get(request, MAD_MODIFIER));
	put64(mad, BAD_MKEY_MKEY, get64(request, MAD_MKEY));
}

void trap_repress(struct traps *traps, const u8 *mad)
{
	for (unsigned int kind = 0; kind < TRAP_KINDS; kind++)
		if (get64(traps->pending[kind].mad, MAD_TID) == get64(mad, MAD_TID))
			traps->pending[kind].due = HCASIM_NEVER;
}

void trap_cancel_all(struct traps *traps)
{
	for (unsigned int kind = 0; kind < TRAP_KINDS; kind++)
		traps->pending[kind].due = HCASIM_NEVER;
}

/* Returns when the next trap is due. */
u64 trap_run(struct traps *traps, struct port *port, u64 now)
{
	u64 next = HCASIM_NEVER;

	for (unsigned int kind = 0; kind < TRAP_KINDS; kind++) {
		struct trap *trap = &traps->pending[kind];

		if (trap->due <= now) {
			trap->due = has_quirk(port->hca, QUIRK_SINGLE_TRAPS) ? HCASIM_NEVER :
				    now + TRAP_INTERVAL;
			deliver_packet(port, &(struct packet) {
				.vl = MANAGEMENT_VL,
				.dlid = port_lid(port, 0),
				.opcode = UD_SEND,
				.payload = trap->mad,
				.length = MAD_SIZE,
			});
		}
		next = min(next, trap->due);
	}
	return next;
}
