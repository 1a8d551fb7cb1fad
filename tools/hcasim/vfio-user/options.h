/* SPDX-License-Identifier: GPL-2.0 */
/* The server's command line. */
#ifndef HCASIM_VFIO_USER_OPTIONS_H
#define HCASIM_VFIO_USER_OPTIONS_H

#include "hcasim.h"

struct options {
	struct hcasim_chip chip;
	uint64_t guid;
	const char *socket, *control;
	unsigned int cables;
	struct {
		const char *path;
		bool listens;
	} cable[HCASIM_MAX_PORTS];
};

/* Ends the program if they are wrong. */
struct options parse_options(int argc, char **argv);

#endif
