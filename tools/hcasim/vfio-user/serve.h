/* SPDX-License-Identifier: GPL-2.0 */
/* The main loop. */
#ifndef HCASIM_VFIO_USER_SERVE_H
#define HCASIM_VFIO_USER_SERVE_H

#include "control.h"
#include "function.h"

/* The library blocks in mid-message, so SIGALRM ends the process after this long. */
#define STALL_SECONDS 5

/* Waits for a client, and returns when it has gone. */
void serve_one_client(struct function *function, const struct control *control);

#endif
