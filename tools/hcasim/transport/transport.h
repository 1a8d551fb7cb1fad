/* SPDX-License-Identifier: GPL-2.0 */
/* The QPs of one adapter, taken together. */
#ifndef HCASIM_TRANSPORT_TRANSPORT_H
#define HCASIM_TRANSPORT_TRANSPORT_H

#include <sys/queue.h>

#include "wire/field.h"

struct held_completion;
struct qp;

struct transport {
	bool running;
	bool big_endian_host;		/* the byte order of atomics in host memory */
	LIST_HEAD(, qp) qps;
	TAILQ_HEAD(, qp) runnable;
	TAILQ_HEAD(, held_completion) held;
	u64 next_qp_timer;
};

#endif
