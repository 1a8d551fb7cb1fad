/* SPDX-License-Identifier: GPL-2.0 */
/* The model as a PCI function of libvfio-user. */
#ifndef HCASIM_VFIO_USER_FUNCTION_H
#define HCASIM_VFIO_USER_FUNCTION_H

#include <libvfio-user.h>

#include "wire/jack.h"

#include "config_space.h"
#include "options.h"

struct function {
	const struct hcasim_chip *chip;
	struct hcasim *hca;
	vfu_ctx_t *context;
	dma_sg_t *segment;
	struct config_space config;
	struct hcasim_jack jacks[HCASIM_MAX_PORTS];	/* no path if the port has no cable */
	bool intx;
	bool has_work;
	bool said_unshared;
};

/* Makes its sockets too.  Ends the program if it cannot. */
void function_init(struct function *function, const struct options *options);

/* The model's clock, in nanoseconds */
uint64_t monotonic_time(void);

#endif
