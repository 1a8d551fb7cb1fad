// SPDX-License-Identifier: GPL-2.0
/* A channel's state. Every cause of its end reaches srpt_begin_closing(). */

#include "channel.h"
#include "trace.h"

#define SRPT_WATCHDOG_PERIOD	(30 * HZ)

/* The layers above set the handlers of the timers, the work item and the completions. */
void srpt_init_channel(struct srpt_channel *ch, struct srpt_port *port)
{
	spin_lock_init(&ch->lock);
	ch->port = port;
	ch->ibdev = port->sdev->ibdev;
	INIT_LIST_HEAD(&ch->commands);
	srpt_pool_init(&ch->buffers);
}

void srpt_set_channel_state(struct srpt_channel *ch, enum srpt_channel_state state)
{
	lockdep_assert_held(&ch->lock);
	WARN_ONCE(!(srpt_next_channel_states[ch->state] & BIT(state)),
		  "channel goes from state %d to %d\n", ch->state, state);
	/* A channel that never opens shows only in the srpt_login event. */
	if (ch->state != SRPT_CHANNEL_PREPARING || state != SRPT_CHANNEL_CLOSING)
		trace_srpt_channel_state(ch->id, ch->state, state, ch->close_reason ?: "");
	WRITE_ONCE(ch->state, state);
}

/* Returns false if the channel has been closed during its login, which must then release it. */
bool srpt_open_channel(struct srpt_channel *ch)
{
	unsigned long flags;
	bool is_open;

	spin_lock_irqsave(&ch->lock, flags);
	is_open = ch->state != SRPT_CHANNEL_CLOSING;
	if (is_open) {
		srpt_set_channel_state(ch, SRPT_CHANNEL_CONNECTING);
		ch->credits.req_lim = SRPT_REQ_LIM;
	}
	spin_unlock_irqrestore(&ch->lock, flags);
	return is_open;
}

static void srpt_begin_closing(struct srpt_channel *ch, const char *reason, bool failed)
{
	enum srpt_channel_state was = ch->state;

	lockdep_assert_held(&ch->lock);
	if (was == SRPT_CHANNEL_CLOSING) {
		/* A flush only follows from a fault, whose event some drivers deliver later. */
		if (failed && ch->close_reason == ib_wc_status_msg(IB_WC_WR_FLUSH_ERR))
			ch->close_reason = reason;
		return;
	}
	ch->close_reason = reason;
	ch->failed = failed;
	srpt_set_channel_state(ch, SRPT_CHANNEL_CLOSING);
	ch->close_handler(ch, was);
}

/* For an ordinary end. Any context; @reason must outlive the channel. */
void srpt_close_channel(struct srpt_channel *ch, const char *reason)
{
	unsigned long flags;

	spin_lock_irqsave(&ch->lock, flags);
	srpt_begin_closing(ch, reason, false);
	spin_unlock_irqrestore(&ch->lock, flags);
}

/* A DREQ with requests outstanding is the initiator's error recovery, and not a logout. */
void srpt_close_disconnected_channel(struct srpt_channel *ch, const char *reason_if_idle)
{
	scoped_guard(spinlock_irqsave, &ch->lock)
		srpt_begin_closing(ch, hash_empty(ch->tags) ? reason_if_idle :
				   "the initiator disconnected with requests outstanding", false);
}

/* Like srpt_close_channel(), for a fault of the initiator, the network or the adapter */
void srpt_fail_channel(struct srpt_channel *ch, const char *reason)
{
	unsigned long flags;

	spin_lock_irqsave(&ch->lock, flags);
	srpt_begin_closing(ch, reason, true);
	spin_unlock_irqrestore(&ch->lock, flags);
}

void srpt_fail_channel_locked(struct srpt_channel *ch, const char *reason)
{
	srpt_begin_closing(ch, reason, true);
}

/* Logs a step that has failed. */
void srpt_channel_error(const struct srpt_channel *ch, const char *step, int err)
{
	srpt_log(pr_warn_ratelimited, ch, "cannot %s for ib.%16phN: %pe\n", step, ch->initiator_id,
		 ERR_PTR(err));
}

/* Any context */
void srpt_schedule_cleanup(struct srpt_channel *ch)
{
	queue_delayed_work(srpt_wq, &ch->cleanup_work, 0);
}

/* Rounded to whole seconds, so that many channels wake the machine together */
void __srpt_arm_watchdog(struct srpt_channel *ch)
{
	ch->watchdog_armed = true;
	mod_timer(&ch->watchdog, round_jiffies_up(jiffies + SRPT_WATCHDOG_PERIOD));
}

/* Gives a busy channel a buffer for each credit. Only the cleanup work calls this. */
int srpt_grow_recv_queue(struct srpt_channel *ch)
{
	while (READ_ONCE(ch->rq.is_growing) && ch->rq.pool.count < SRPT_RQ_SIZE) {
		struct srpt_recv *recv = srpt_recv_alloc(&ch->rq.pool, SRPT_GFP);

		if (!recv)
			return -ENOMEM;
		scoped_guard(spinlock_irq, &ch->lock)
			srpt_repost_recv(ch, recv);
	}
	return 0;
}

/* An SRQ gets its buffers back even from a closing channel. */
void srpt_post_returned_recvs(struct srpt_channel *ch)
{
	struct srpt_recv_queue *rq = &ch->rq;

	lockdep_assert_held(&ch->lock);
	if ((rq->srq || ch->state != SRPT_CHANNEL_CLOSING) && srpt_rq_post(rq, rq->returned))
		srpt_fail_channel_locked(ch, "a receive buffer could not be posted");
	rq->returned = NULL;
	rq->nr_returned = 0;
}

/* Frees the buffer instead, if it has outlived its pool. */
void srpt_repost_recv(struct srpt_channel *ch, struct srpt_recv *recv)
{
	if (!recv->pool) {
		srpt_recv_free(recv);
		return;
	}
	srpt_rq_return(&ch->rq, recv);
	srpt_post_returned_recvs(ch);
}
