/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An unmanaged InfiniBand switch with one data VL, for the adapter model's
 * cables.  It has no thread and no clock; its host makes one call at a time.
 */
#ifndef HCASIM_SWITCH_SWITCH_H
#define HCASIM_SWITCH_SWITCH_H

#include "core/host.h"

#include "host.h"

struct ibswitch;

/* Returns NULL for a bad number of ports, or without memory. */
struct ibswitch *switch_create(uint64_t guid, unsigned int ports, const struct switch_host *host,
			       void *opaque);
void switch_destroy(struct ibswitch *sw);

/* False while the port's last packet waits in a full queue.  Only switch_run() ends that. */
bool switch_has_room(const struct ibswitch *sw, unsigned int port);

/* Says that the port has a new cable, whose far end has yet to hear of this one. */
void switch_plug(struct ibswitch *sw, unsigned int port);

/* Takes a frame from a port that has room.  Call switch_run() after a batch. */
void switch_receive(struct ibswitch *sw, unsigned int port, const void *frame, size_t length);

/* Sends what the cables take, and returns the time at which to call again. */
uint64_t switch_run(struct ibswitch *sw, uint64_t now);

#endif
