/* SPDX-License-Identifier: GPL-2.0 */
/* The control socket: a caller sends one request, and gets one reply. */
#ifndef HCASIM_VFIO_USER_CONTROL_H
#define HCASIM_VFIO_USER_CONTROL_H

#include <poll.h>

#include "hcasim.h"

#define CONTROL_CALLERS		8
#define CONTROL_ERROR		"error: "
#define CONTROL_MAX_MESSAGE	(2 * HCASIM_MAX_TEXT)

/* As poll() takes them */
struct control {
	struct pollfd listener;
	struct pollfd callers[CONTROL_CALLERS];
};

/* With no path, there is no socket. */
void control_init(struct control *control, const char *path);
/* Acts on what poll() has found. */
void control_serve(struct control *control, struct hcasim *hca);

#endif
