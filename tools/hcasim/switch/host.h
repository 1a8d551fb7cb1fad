/* SPDX-License-Identifier: GPL-2.0 */
/* What the switch needs from the program that it runs in. */
#ifndef HCASIM_SWITCH_HOST_H
#define HCASIM_SWITCH_HOST_H

#include <stdbool.h>
#include <stddef.h>

#define SWITCH_MAX_PORTS 24

/* Ports are counted from 1, and times are in nanoseconds. */
struct switch_host {
	/* Returns false if the cable is full; call switch_run() once it has room. */
	bool (*transmit)(void *opaque, unsigned int port, const void *frame, size_t length);
	void (*log)(void *opaque, unsigned int port, const char *event);
};

#endif
