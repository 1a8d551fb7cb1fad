/* SPDX-License-Identifier: GPL-2.0 */
/* The subnet management agent of an adapter's port. */
#ifndef HCASIM_AGENTS_SMA_H
#define HCASIM_AGENTS_SMA_H

#include "trap.h"

/* What only SMPs concern.  The rest is in struct port. */
struct sma {
	u8 arbitration[2][SMP_DATA_SIZE];
	bool led;
	u64 mkey_lease_end;
	struct traps traps;
};

static inline struct sma *sma_of(const struct port *port)
{
	return &port->hca->smas[port->number - 1];
}

void sma_init(struct port *port);
void sma_set_capability_mask(struct port *port, u32 mask);
bool sma_check_mkey(struct port *port, const u8 *mad, u16 source_lid);
/* Turns the data of a request into that of its response. */
enum mad_status sma_answer(struct port *port, u8 *mad);

#endif
