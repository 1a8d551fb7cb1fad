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

int srpt_turnstile_init(struct srpt_turnstile *turnstile, struct workqueue_struct *release_wq,
			const char *device)
{
	sema_init(&turnstile->turns, SRPT_TURNS);
	turnstile->release_wq = release_wq;
	turnstile->waiting_wq = alloc_ordered_workqueue("srpt_closing_%s", 0, device);
	return turnstile->waiting_wq ? 0 : -ENOMEM;
}

void srpt_turnstile_exit(struct srpt_turnstile *turnstile)
{
	destroy_workqueue(turnstile->waiting_wq);
}

void srpt_begin_login(struct srpt_turnstile *turnstile)
{
	atomic_inc(&turnstile->nr_logins);
}

void srpt_end_login(struct srpt_turnstile *turnstile)
{
	WRITE_ONCE(turnstile->last_login, jiffies);
	atomic_dec(&turnstile->nr_logins);
}

static bool srpt_has_logins(const struct srpt_turnstile *turnstile)
{
	return atomic_read(&turnstile->nr_logins) ||
	       jiffies - READ_ONCE(turnstile->last_login) <= SRPT_LOGIN_GAP;
}

/* A release calls this before each of its longer steps. */
void srpt_yield_to_logins(struct srpt_turn *turn)
{
	for (; turn->patience && srpt_has_logins(turn->turnstile); turn->patience--)
		schedule_timeout_idle(1);
}

static void srpt_wait_work(struct work_struct *work)
{
	struct srpt_turn *turn = container_of(work, struct srpt_turn, wait_work);

	turn->is_held = !down_timeout(&turn->turnstile->turns, SRPT_TURN_TIMEOUT);
	turn->patience = SRPT_LOGIN_PRECEDENCE;
	queue_work(turn->turnstile->release_wq, &turn->release_work);
}

/* Any context. The release work then runs, and must end the turn. */
void srpt_queue_for_turn(struct srpt_turn *turn)
{
	queue_work(turn->turnstile->waiting_wq, &turn->wait_work);
}

/* Precedes any wait that is not for the firmware. It may be repeated. */
void srpt_end_turn(struct srpt_turn *turn)
{
	if (turn->is_held)
		up(&turn->turnstile->turns);
	turn->is_held = false;
}

void srpt_init_turn(struct srpt_turn *turn, struct srpt_turnstile *turnstile, work_func_t release)
{
	turn->turnstile = turnstile;
	INIT_WORK(&turn->wait_work, srpt_wait_work);
	INIT_WORK(&turn->release_work, release);
}
