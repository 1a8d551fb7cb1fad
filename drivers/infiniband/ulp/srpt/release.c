// SPDX-License-Identifier: GPL-2.0
/*
 * A channel's end, in two steps. It is released without waiting for a backstore: it
 * gives up its queues, its mappings, its connection and its place among the channels.
 * What is left holds the commands that are still running, and goes with the last.
 */

#include "srpt.h"

#define SRPT_DRAIN_TIMEOUT	(2 * HZ)
#define SRPT_UPKEEP_RETRY	(HZ / 10)

/* Any context */
void srpt_request_upkeep(struct srpt_channel *ch)
{
	queue_delayed_work(srpt_wq, &ch->upkeep, 0);
}

static void discard_commands(struct srpt_channel *ch)
{
	struct llist_node *discarded;
	struct srpt_cmd *cmd, *next;

	/* Whoever has added a command may use it for as long as it holds the lock. */
	scoped_guard(spinlock_irq, &ch->lock)
		discarded = llist_del_all(&ch->discarded);
	llist_for_each_entry_safe(cmd, next, discarded, discard_node)
		srpt_lio_discard(cmd);
}

static void free_remains(struct srpt_channel *ch)
{
	struct se_session *session = ch->session;

	disable_delayed_work(&ch->upkeep);
	scoped_guard(mutex, &srpt_mutex)
		ch->session = NULL;
	if (session)
		srpt_lio_remove_session(session);
	kobject_put(&ch->kobj);
}

static void srpt_do_upkeep(struct work_struct *work)
{
	struct srpt_channel *ch = container_of(work, struct srpt_channel, upkeep.work);
	HLIST_HEAD(retired);
	bool is_over;

	discard_commands(ch);
	if (READ_ONCE(ch->state) == SRPT_CHANNEL_LIVE && READ_ONCE(ch->spare) <= 0 &&
	    srpt_alloc_commands(ch, SRPT_GFP))
		queue_delayed_work(srpt_wq, &ch->upkeep, SRPT_UPKEEP_RETRY);
	is_over = ch->has_left_adapter && srpt_free_commands(ch);
	srpt_free_unused_buffers(ch);

	scoped_guard(spinlock_irq, &ch->lock) {
		if (is_over)
			srpt_retire_lun_queues(ch);
		hlist_move_list(&ch->retired_queues, &retired);
	}
	srpt_free_lun_queues(&retired);
	if (is_over)
		free_remains(ch);
}

/* The queues are destroyed first, and whatever was in them is then finished in software. */
static void leave_adapter(struct srpt_channel *ch)
{
	if (ch->qp)
		ib_destroy_qp(ch->qp);
	if (ch->cq)
		ib_free_cq(ch->cq);
	timer_shutdown_sync(&ch->credit_timer);
	srpt_abandon_sends(ch);

	disable_delayed_work_sync(&ch->upkeep);
	srpt_unmap_commands(ch);
	srpt_free_unused_buffers(ch);
	srpt_release_receives(ch);
	ch->has_left_adapter = true;

	/* For the caller, until srpt_unlist_channel(). Upkeep now owns the first reference. */
	kobject_get(&ch->kobj);
	enable_delayed_work(&ch->upkeep);
	srpt_request_upkeep(ch);
	flush_delayed_work(&ch->upkeep);
}

static void srpt_drained(struct ib_cq *cq, struct ib_wc *wc)
{
	struct srpt_channel *ch = cq->cq_context;

	complete(&ch->drained);
}

/*
 * Buffers that the QP has taken from a shared queue come back only through
 * their completions. The last of those precedes the event, and the completion
 * of a request posted after the event follows them all.
 */
static int srpt_recover_shared_buffers(struct srpt_channel *ch)
{
	struct ib_rdma_wr marker = {
		.wr = {
			.wr_cqe = &ch->drain_cqe,
			.opcode = IB_WR_RDMA_WRITE,
			.send_flags = IB_SEND_SIGNALED,
		},
	};
	int err;

	if (!wait_for_completion_timeout(&ch->last_wqe, SRPT_DRAIN_TIMEOUT))
		return -ETIMEDOUT;
	err = ib_post_send(ch->qp, &marker.wr, NULL);
	if (err)
		return err;
	return wait_for_completion_timeout(&ch->drained, SRPT_DRAIN_TIMEOUT) ? 0 : -ETIMEDOUT;
}

static void srpt_stop_qp(struct srpt_channel *ch)
{
	struct ib_qp_attr error = { .qp_state = IB_QPS_ERR };
	struct srpt_device *sdev = ch->port->sdev;
	const char *step = "stop the queue pair";
	int err;

	err = ib_modify_qp(ch->qp, &error, IB_QP_STATE);
	if (!err && ch->srq) {
		step = "get the shared receive buffers back from the adapter";
		err = srpt_recover_shared_buffers(ch);
	}
	if (!err)
		return;
	srpt_step_failed(ch, step, err);

	/* A shared queue may have lost buffers, so the next login gets a new one. */
	guard(mutex)(&sdev->mutex);
	if (ch->srq == sdev->srq)
		srpt_drop_srq(sdev);
}

/* Each line has a rate limit of its own, so that logouts cannot hide faults. */
static void srpt_log_end(struct srpt_channel *ch)
{
	if (ch->failed)
		srpt_log(pr_warn_ratelimited, ch, "closed a channel of ib.%16phN: %s\n",
			 ch->initiator_id, ch->close_reason);
	else
		srpt_log(pr_info_ratelimited, ch, "closed a channel of ib.%16phN: %s\n",
			 ch->initiator_id, ch->close_reason);
}

static void srpt_release_channel(struct work_struct *work)
{
	struct srpt_channel *ch = container_of(work, struct srpt_channel, release_work);

	wait_for_completion(&ch->login_done);
	srpt_lio_stop_session(ch->session);
	srpt_stop_qp(ch);
	srpt_log_end(ch);
	srpt_disconnect(ch);
	leave_adapter(ch);
	srpt_destroy_connection(ch);
	srpt_unlist_channel(ch);
}

/* For a channel that its login has not published, however far that came */
void srpt_release_refused_channel(struct srpt_channel *ch)
{
	srpt_close_channel(ch, "its login was refused");
	leave_adapter(ch);
	srpt_unlist_channel(ch);
}

void srpt_init_release(struct srpt_channel *ch)
{
	ch->drain_cqe.done = srpt_drained;
	init_completion(&ch->drained);
	init_completion(&ch->last_wqe);
	init_completion(&ch->login_done);
	init_completion(&ch->released);
	INIT_WORK(&ch->release_work, srpt_release_channel);
	INIT_DELAYED_WORK(&ch->upkeep, srpt_do_upkeep);
}
