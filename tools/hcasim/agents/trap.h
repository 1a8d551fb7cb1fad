/* SPDX-License-Identifier: GPL-2.0 */
/* The traps of an adapter's port. */
#ifndef HCASIM_AGENTS_TRAP_H
#define HCASIM_AGENTS_TRAP_H

#include "transport/port.h"

struct trap {
	u8 mad[MAD_SIZE];
	u64 due;
};

enum trap_kind {
	TRAP_CAPABILITIES,
	TRAP_BAD_MKEY,
	TRAP_KINDS
};

struct traps {
	struct trap pending[TRAP_KINDS];
	u64 tid;
};

void trap_capabilities_changed(struct traps *traps, struct port *port);
void trap_bad_mkey(struct traps *traps, struct port *port, const u8 *request, u16 source_lid);
void trap_repress(struct traps *traps, const u8 *mad);
void trap_cancel_all(struct traps *traps);
u64 trap_run(struct traps *traps, struct port *port, u64 now);

#endif
