/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A register-level model of Mellanox InfiniBand adapters.
 *
 * The model has no thread and no lock.  Its host makes one call at a time, and
 * none from inside a callback.  Register writes only record work, which is
 * done in hcasim_run().
 */
#ifndef HCASIM_H
#define HCASIM_H

#include "core/chip.h"
#include "core/host.h"

#define HCASIM_MAX_TEXT 1024

struct hcasim;

/* Returns NULL for an unknown name. */
const struct hcasim_chip *hcasim_find_chip(const char *name);
/* The chip, which may be an altered copy of a known one, must outlast the adapter. */
struct hcasim *hcasim_create(const struct hcasim_chip *chip, uint64_t node_guid,
			     const struct hcasim_host *host, void *opaque);
void hcasim_destroy(struct hcasim *hca);

/* A bus reset.  Injected faults and cumulative counters outlast it. */
void hcasim_reset(struct hcasim *hca);

/* Values are big-endian: the word at the lower address is the high half. */
uint64_t hcasim_read(struct hcasim *hca, enum hcasim_bar bar, uint32_t offset, unsigned int size);
void hcasim_write(struct hcasim *hca, enum hcasim_bar bar, uint32_t offset, unsigned int size,
		  uint64_t value);

/* Whether the chip takes part in a configuration cycle: not while it reboots or is gone. */
bool hcasim_accepts_config(struct hcasim *hca, uint32_t offset, bool write);

/* Says that a configuration write has taken the function from D3hot to D0. */
void hcasim_wake_from_d3(struct hcasim *hca);

/* Says that the cable has a new far end, which has yet to hear of this one. */
void hcasim_plug(struct hcasim *hca, unsigned int port);
/* Takes a frame from a cable, always.  Call hcasim_run() after a batch. */
void hcasim_receive(struct hcasim *hca, unsigned int port, const void *frame, size_t length);

/* Does a bounded amount of work, and returns the time at which to call again. */
uint64_t hcasim_run(struct hcasim *hca);

/*
 * Takes "NAME" or "NAME ARGUMENT".  Returns NULL, or what is wrong with the
 * request, in a string that lasts until the next one.
 */
const char *hcasim_inject_fault(struct hcasim *hca, const char *request);

/* False while the card has vanished. */
bool hcasim_is_present(const struct hcasim *hca);

/* Each writes one JSON object, which fits in HCASIM_MAX_TEXT. */
void hcasim_format_counters(const struct hcasim *hca, char *text, size_t size);
/* The ports, and the faults that are armed or in force */
void hcasim_format_status(const struct hcasim *hca, char *text, size_t size);

#endif
