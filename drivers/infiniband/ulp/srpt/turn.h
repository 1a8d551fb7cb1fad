/* SPDX-License-Identifier: GPL-2.0 */
/* Closing channels take turns at their adapter, and logins go first. */
#ifndef SRPT_TURN_H
#define SRPT_TURN_H

#include <linux/semaphore.h>

#include "common.h"

/* One for each adapter */
struct srpt_throttle {
	struct workqueue_struct *waiting_wq;
	struct workqueue_struct *release_wq;
	struct semaphore turns;
	atomic_t nr_logins;		/* in progress */
	unsigned long last_login;	/* when it ended, in jiffies */
};

/* One for each channel */
struct srpt_turn {
	struct srpt_throttle *throttle;
	struct work_struct wait_work;
	struct work_struct release_work;
	unsigned long yield_left;	/* jiffies that it may yet wait for logins */
	bool is_held;
};

int srpt_throttle_init(struct srpt_throttle *throttle, struct workqueue_struct *release_wq,
		       const char *device);
void srpt_throttle_exit(struct srpt_throttle *throttle);
void srpt_begin_login(struct srpt_throttle *throttle);
void srpt_end_login(struct srpt_throttle *throttle);

void srpt_init_turn(struct srpt_turn *turn, struct srpt_throttle *throttle, work_func_t release);
void srpt_queue_for_turn(struct srpt_turn *turn);
void srpt_yield_to_logins(struct srpt_turn *turn);
void srpt_end_turn(struct srpt_turn *turn);

#endif
