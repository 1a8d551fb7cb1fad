// SPDX-License-Identifier: GPL-2.0
/*
 * Thousands of channels can close at once. If all their releases ran, a login would queue
 * behind them for a worker, for the CPU and for each firmware command. So only a few
 * run, and the others wait in an ordered workqueue, where they need no thread.
 */

#include "turn.h"

/* While one release waits for the firmware, the other has the CPU. */
#define SRPT_TURNS		2
/* After this a release runs without a turn, so that one that is stuck stops no other. */
#define SRPT_TURN_TIMEOUT	(HZ / 2)
/* How long one release waits for logins, in all */
#define SRPT_LOGIN_PRECEDENCE	(HZ / 4)
/* An initiator opens its channels one after another, so another login may follow this soon. */
#define SRPT_LOGIN_GAP		msecs_to_jiffies(4)

int srpt_throttle_init(struct srpt_throttle *throttle, struct workqueue_struct *release_wq,
		       const char *device)
{
	sema_init(&throttle->turns, SRPT_TURNS);
	throttle->release_wq = release_wq;
	throttle->waiting_wq = alloc_ordered_workqueue("srpt_closing_%s", 0, device);
	return throttle->waiting_wq ? 0 : -ENOMEM;
}

void srpt_throttle_exit(struct srpt_throttle *throttle)
{
	destroy_workqueue(throttle->waiting_wq);
}

void srpt_begin_login(struct srpt_throttle *throttle)
{
	atomic_inc(&throttle->nr_logins);
}

void srpt_end_login(struct srpt_throttle *throttle)
{
	WRITE_ONCE(throttle->last_login, jiffies);
	atomic_dec(&throttle->nr_logins);
}

static bool srpt_has_logins(const struct srpt_throttle *throttle)
{
	return atomic_read(&throttle->nr_logins) ||
	       jiffies - READ_ONCE(throttle->last_login) <= SRPT_LOGIN_GAP;
}

/* A release calls this before each of its longer steps. */
void srpt_yield_to_logins(struct srpt_turn *turn)
{
	for (; turn->yield_left && srpt_has_logins(turn->throttle); turn->yield_left--)
		schedule_timeout_idle(1);
}

static void srpt_wait_work(struct work_struct *work)
{
	struct srpt_turn *turn = container_of(work, struct srpt_turn, wait_work);

	turn->is_held = !down_timeout(&turn->throttle->turns, SRPT_TURN_TIMEOUT);
	turn->yield_left = SRPT_LOGIN_PRECEDENCE;
	queue_work(turn->throttle->release_wq, &turn->release_work);
}

/* Any context. The release work then runs, and must end the turn. */
void srpt_queue_for_turn(struct srpt_turn *turn)
{
	queue_work(turn->throttle->waiting_wq, &turn->wait_work);
}

/* Precedes any wait that is not for the firmware. It may be repeated. */
void srpt_end_turn(struct srpt_turn *turn)
{
	if (turn->is_held)
		up(&turn->throttle->turns);
	turn->is_held = false;
}

void srpt_init_turn(struct srpt_turn *turn, struct srpt_throttle *throttle, work_func_t release)
{
	turn->throttle = throttle;
	INIT_WORK(&turn->wait_work, srpt_wait_work);
	INIT_WORK(&turn->release_work, release);
}
