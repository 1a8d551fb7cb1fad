/* SPDX-License-Identifier: GPL-2.0 */
/* A port's connector: a named socket through which cables come and go. */
#ifndef HCASIM_WIRE_JACK_H
#define HCASIM_WIRE_JACK_H

#include "cable.h"

struct hcasim_jack {
	const char *path;
	int listener;		/* -1 if the far end is the one that listens */
	int error;		/* of the last attempt to connect, so that it is logged once */
	struct hcasim_cable cable;
};

void hcasim_jack_init(struct hcasim_jack *jack, const char *path, bool listens);

/* Accepts a cable, or tries to connect one.  Returns whether a new one is in. */
bool hcasim_jack_plug(struct hcasim_jack *jack);

/* As hcasim_cable_receive(), and a cable that is cut makes room for the next. */
size_t hcasim_jack_receive(struct hcasim_jack *jack, uint8_t frame[HCASIM_MAX_FRAME]);

#endif
