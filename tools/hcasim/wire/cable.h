/* SPDX-License-Identifier: GPL-2.0 */
/* One end of a cable: a SOCK_SEQPACKET socket that carries a frame per message. */
#ifndef HCASIM_WIRE_CABLE_H
#define HCASIM_WIRE_CABLE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "frame.h"

struct hcasim_cable {
	int socket;		/* -1 if nothing is plugged in */
	bool full;		/* the last frame did not fit; wait until the socket is writable */
	bool cut;		/* the other end has gone */
	FILE *capture;
};

/* Records both directions in a pcap file.  Returns false with errno set. */
bool hcasim_cable_capture(struct hcasim_cable *cable, const char *path);
void hcasim_cable_close(struct hcasim_cable *cable);

/* Neither blocks. */
bool hcasim_cable_send(struct hcasim_cable *cable, const void *frame, size_t length);
/* Returns the length, or 0 if no frame waits.  An end that has gone says HCASIM_LINK_DOWN once. */
size_t hcasim_cable_receive(struct hcasim_cable *cable, uint8_t frame[HCASIM_MAX_FRAME]);

#endif
