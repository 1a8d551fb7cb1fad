// SPDX-License-Identifier: GPL-2.0
/*
 * A session ends in two steps. The release work waits for no backstore: it gives up the
 * queues, the DMA mappings, the connection and the place in the list of sessions. What
 * is left holds the commands that are still running. The cleanup work frees it after
 * the last of them.
 */

#include "abort.h"
#include "disconnect.h"
#include "lio.h"
#include "lun_table.h"
#include "qp.h"
#include "release.h"
#include "request.h"
#include "send.h"
#include "srq.h"

#define SRPT_REPLENISH_RETRY	(HZ / 10)

static void srpt_run_deferred_puts(struct srpt_channel *ch)
{
	struct srpt_cmd *cmd, *next;
	struct llist_node *first;

	/* Whoever has added a command may use it for as long as it holds the lock. */
	scoped_guard(spinlock_irq, &ch->lock)
		first = llist_del_all(&ch->deferred_puts);
	llist_for_each_entry_safe(cmd, next, first, put_node)
		srpt_lio_put_command(cmd);
}

/* A closing channel gives up its whole pool. */
static void srpt_free_evicted_buffers(struct srpt_channel *ch)
{
	struct srpt_buffer *buffer, *next;
	LIST_HEAD(evicted);

	scoped_guard(spinlock_irq, &ch->lock)
		srpt_pool_take_evicted(&ch->buffers, ch->state == SRPT_CHANNEL_CLOSING, &evicted);
	list_for_each_entry_safe(buffer, next, &evicted, node)
		srpt_free_buffer(ch->ibdev, buffer);
}

static void srpt_remove_session(struct srpt_session *sess)
{
	struct se_session *se_sess = sess->ch.se_sess;

	disable_delayed_work(&sess->ch.cleanup_work);
	scoped_guard(mutex, &srpt_mutex)
		sess->ch.se_sess = NULL;
	if (se_sess)
		srpt_lio_remove_session(se_sess);
	kobject_put(&sess->kobj);
}

/* Adds receive buffers, and replaces the commands that a backstore keeps. */
static int srpt_replenish(struct srpt_channel *ch)
{
	int err = READ_ONCE(ch->credits.nr_spare) <= 0 ? srpt_replenish_commands(ch, SRPT_GFP) : 0;

	return err ?: srpt_grow_recv_queue(ch);
}

/* Also serves an open channel. */
static void srpt_cleanup_work(struct work_struct *work)
{
	struct srpt_channel *ch = container_of(work, struct srpt_channel, cleanup_work.work);
	struct srpt_session *sess = to_srpt_session(ch);
	HLIST_HEAD(unused);
	bool is_over;

	srpt_run_deferred_puts(ch);
	if (READ_ONCE(ch->state) == SRPT_CHANNEL_CLOSING && READ_ONCE(ch->has_reserved))
		srpt_lio_end_reservations(ch->se_sess);
	if (READ_ONCE(ch->state) == SRPT_CHANNEL_LIVE && srpt_replenish(ch))
		queue_delayed_work(srpt_wq, &ch->cleanup_work, SRPT_REPLENISH_RETRY);
	is_over = sess->is_detached && srpt_free_commands(ch);
	srpt_free_evicted_buffers(ch);

	scoped_guard(spinlock_irq, &ch->lock) {
		if (is_over)
			srpt_unhash_unused_lun_queues(ch);
		hlist_move_list(&ch->unused_lun_queues, &unused);
	}
	srpt_free_lun_queues(&unused);
	if (is_over)
		srpt_remove_session(sess);
}

/* The queues are destroyed first, and whatever was in them is then finished in software. */
static void srpt_detach_session(struct srpt_session *sess)
{
	struct srpt_channel *ch = &sess->ch;

	srpt_destroy_queues(sess);
	srpt_yield_to_logins(&sess->turn);
	timer_shutdown_sync(&ch->stall_timer);
	timer_shutdown_sync(&ch->watchdog);
	srpt_flush_send_queue(ch);

	disable_delayed_work_sync(&ch->cleanup_work);
	srpt_unmap_commands(ch);
	srpt_free_evicted_buffers(ch);
	/* Commands that are still running have detached their receive buffers from the pools. */
	srpt_recv_pool_free(&ch->rq.pool);
	srpt_leave_srq(ch->port->sdev, &ch->rq);
	sess->is_detached = true;
	srpt_yield_to_logins(&sess->turn);
	srpt_free_commands(ch);
	/* Removing LIO's session waits for an RCU grace period. */
	srpt_end_turn(&sess->turn);

	/* For the caller, until srpt_unlist_session(). The cleanup work puts the first one. */
	kobject_get(&sess->kobj);
	enable_delayed_work(&ch->cleanup_work);
	srpt_schedule_cleanup(ch);
	flush_delayed_work(&ch->cleanup_work);
}

/* Each line has a rate limit of its own, so that logouts cannot hide faults. */
static void srpt_log_close(struct srpt_channel *ch)
{
	if (ch->failed)
		srpt_log(pr_warn_ratelimited, ch, "closed a channel of ib.%16phN: %s\n",
			 ch->initiator_id, ch->close_reason);
	else
		srpt_log(pr_info_ratelimited, ch, "closed a channel of ib.%16phN: %s\n",
			 ch->initiator_id, ch->close_reason);
}

static void srpt_release_work(struct work_struct *work)
{
	struct srpt_session *sess = container_of(work, struct srpt_session, turn.release_work);
	struct srpt_turn *turn = &sess->turn;
	struct srpt_channel *ch = &sess->ch;

	wait_for_completion(&sess->login_done);
	srpt_lio_stop_session(ch->se_sess);
	srpt_yield_to_logins(turn);
	srpt_stop_qp(sess);
	srpt_log_close(ch);
	if (!READ_ONCE(ch->conn.is_established))
		srpt_end_turn(turn);
	srpt_disconnect(ch);
	srpt_yield_to_logins(turn);
	srpt_detach_session(sess);
	srpt_destroy_connection(&ch->conn);
	srpt_yield_to_logins(turn);
	srpt_unlist_session(sess);
}

/* A channel that was never opened is released by its login. */
static void srpt_handle_close(struct srpt_channel *ch, enum srpt_channel_state was)
{
	if (was != SRPT_CHANNEL_PREPARING)
		srpt_queue_for_turn(&to_srpt_session(ch)->turn);
	srpt_abort_all(ch);
	/* Other initiators must not wait for its turn, which can be long in coming. */
	if (READ_ONCE(ch->has_reserved))
		srpt_schedule_cleanup(ch);
}

/* For a session whose login has failed at any step before srpt_open_channel() succeeded */
void srpt_release_rejected_session(struct srpt_session *sess)
{
	srpt_close_channel(&sess->ch, "its login was rejected");
	srpt_detach_session(sess);
	srpt_unlist_session(sess);
}

void srpt_init_release(struct srpt_session *sess)
{
	init_completion(&sess->login_done);
	srpt_init_turn(&sess->turn, &sess->ch.port->sdev->throttle, srpt_release_work);
	INIT_DELAYED_WORK(&sess->ch.cleanup_work, srpt_cleanup_work);
	sess->ch.close_handler = srpt_handle_close;
}
