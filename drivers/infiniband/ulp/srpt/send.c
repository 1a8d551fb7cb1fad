// SPDX-License-Identifier: GPL-2.0
/*
 * Commands on the send queue. They are posted in order, and one that needs more
 * slots than are free is posted in pieces, so any transfer fits any queue.
 *
 * At most a command's last work request (WR) is signaled, and most responses are not:
 * a later completion shows that they have arrived. A full queue always holds a
 * signaled WR: a command's last, or the queue's own.
 */

#include <linux/sched/clock.h>

#include "send.h"

/* What may wait for a later completion. Spare commands must be left, or none would come. */
#define SRPT_MAX_UNSIGNALED		(SRPT_SPARE_COMMANDS / 2)
#define SRPT_MAX_UNSIGNALED_BYTES	SZ_1M

/*
 * The RDMA WRs are built, so the request's descriptors are no longer needed, and its
 * buffer can be posted again for the credit that this response returns.
 */
static struct srpt_wr *srpt_add_response(struct srpt_channel *ch, struct srpt_wr *wr,
					 struct srpt_cmd *cmd, u64 now)
{
	srpt_rq_return(&ch->rq, cmd->recv);
	cmd->recv = NULL;
	hash_del(&cmd->tag_node);
	ch->credits.req_lim += be32_to_cpu(cmd->rsp->req_lim_delta);
	srpt_account_command(cmd, cmd->rsp->status, now);

	ib_dma_sync_single_for_device(ch->ibdev, cmd->rsp_dma, SRPT_RESPONSE_SIZE, DMA_TO_DEVICE);
	return srpt_chain_add_send(&ch->sq, wr, cmd->rsp_dma, cmd->rsp_len);
}

/* Returns false if the response must wait for a spare command; see credits.h. */
static bool srpt_set_req_lim_delta(struct srpt_channel *ch, struct srpt_cmd *cmd)
{
	if (unlikely(cmd->uses_spare))
		return true;
	if (unlikely(!srpt_credits_have_spare(&ch->credits))) {
		if (srpt_lacks_commands(ch))
			srpt_schedule_cleanup(ch);
		return false;
	}
	cmd->uses_spare = true;
	cmd->rsp->req_lim_delta = cpu_to_be32(srpt_credits_reserve(&ch->credits));
	return true;
}

static bool srpt_may_go_unsignaled(struct srpt_channel *ch, const struct srpt_cmd *cmd)
{
	struct srpt_send_queue *sq = &ch->sq;

	if (unlikely(cmd->tmf_serial || !srpt_uses_only_pool(cmd) ||
		     !srpt_credits_have_spare(&ch->credits) || sq->head - sq->tail >= sq->size / 2))
		return false;
	sq->unsignaled_bytes += cmd->buffer ? cmd->buffer_len : 0;
	return ++sq->nr_unsignaled < SRPT_MAX_UNSIGNALED &&
	       sq->unsignaled_bytes < SRPT_MAX_UNSIGNALED_BYTES;
}

/* Returns the end of the chain. A command keeps waiting until its last WR is in one. */
static struct srpt_wr *srpt_fill_chain(struct srpt_channel *ch)
{
	struct srpt_send_queue *sq = &ch->sq;
	struct srpt_wr *wr = srpt_chain_begin(sq);
	u64 now = local_clock();
	struct srpt_cmd *cmd;

	for (cmd = sq->waiting; cmd && srpt_chain_has_room(sq); cmd = cmd->next_in_sq) {
		struct srpt_cursor *at = &cmd->cursor;

		if (likely(cmd->state == SRPT_CMD_RESPONDING)) {
			if (!srpt_set_req_lim_delta(ch, cmd))
				break;
			if (at->left)
				wr = srpt_chain_add_rdma(sq, wr, at, IB_WR_RDMA_WRITE);
			if (unlikely(!srpt_chain_has_room(sq)))
				break;
			wr = srpt_add_response(ch, wr, cmd, now);
			cmd->sq_end = sq->head;
			if (srpt_may_go_unsignaled(ch, cmd))
				continue;
		} else {
			if (unlikely(cmd->state == SRPT_CMD_NEED_TABLE))
				at = &cmd->table_cursor;
			wr = srpt_chain_add_rdma(sq, wr, at, IB_WR_RDMA_READ);
			if (unlikely(at->left))
				break;
			cmd->sq_end = sq->head;
		}
		srpt_sq_signal(sq, &wr[-1].rdma.wr, &cmd->cqe);
	}
	sq->waiting = cmd;
	return wr;
}

static inline void srpt_check_post(struct srpt_channel *ch, int err)
{
	if (unlikely(err))
		srpt_fail_channel_locked(ch, "the adapter refused a work request");
	srpt_arm_watchdog(ch);
}

/* Posts as much of the waiting commands as slots and spare commands allow. */
void srpt_post_waiting(struct srpt_channel *ch)
{
	struct srpt_send_queue *sq = &ch->sq;

	lockdep_assert_held(&ch->lock);
	sq->nr_deferred = 0;
	while (sq->waiting && ch->state != SRPT_CHANNEL_CLOSING) {
		struct srpt_wr *end = srpt_fill_chain(ch);

		if (unlikely(end == sq->wrs))
			return;
		/* The queue can fill up in the middle of a command. */
		if (unlikely(!srpt_sq_free_slots(sq)) && !end[-1].rdma.wr.send_flags &&
		    !sq->reclaim_posted)
			srpt_sq_signal_reclaim(sq, &end[-1].rdma.wr);
		if (srpt_rq_must_post(&ch->rq))
			srpt_post_returned_recvs(ch);
		srpt_check_post(ch, srpt_chain_post(sq, end));
	}
}

/*
 * Brings about a completion for the unsignaled responses so far, by means of an RDMA
 * WRITE of no bytes, which needs no R_Key.
 */
void srpt_request_completion(struct srpt_channel *ch)
{
	struct ib_rdma_wr empty = { .wr.opcode = IB_WR_RDMA_WRITE };
	struct srpt_send_queue *sq = &ch->sq;

	lockdep_assert_held(&ch->lock);
	sq->reclaim_wanted = sq->nr_unsignaled && ch->state != SRPT_CHANNEL_CLOSING;
	if (!sq->reclaim_wanted || sq->reclaim_posted || !srpt_sq_free_slots(sq))
		return;
	sq->reclaim_wanted = false;
	sq->head++;
	srpt_sq_signal_reclaim(sq, &empty.wr);
	srpt_check_post(ch, ib_post_send(sq->qp, &empty.wr, NULL));
}

/* WRs complete in order, so @wc also ends the unsignaled responses before slot @end. */
void srpt_complete_sends(struct srpt_channel *ch, const struct ib_wc *wc, u32 end)
{
	struct srpt_send_queue *sq = &ch->sq;

	lockdep_assert_held(&ch->lock);
	for (struct srpt_cmd *cmd = sq->oldest; cmd != sq->waiting; cmd = sq->oldest) {
		/* An RDMA READ is signaled, and its own handler dequeues its command. */
		if ((s32)(cmd->sq_end - end) > 0 || cmd->state != SRPT_CMD_RESPONDING)
			break;
		srpt_dequeue_send(sq, cmd);
		srpt_finish_command(cmd);
	}
	sq->tail = end;
	if (unlikely(wc->status != IB_WC_SUCCESS))
		srpt_fail_channel_locked(ch, ib_wc_status_msg(wc->status));
	srpt_post_waiting(ch);
	if (unlikely(sq->reclaim_wanted))
		srpt_request_completion(ch);
}

/* The completion of a signaled response */
void srpt_send_done(struct ib_cq *cq, struct ib_wc *wc)
{
	struct srpt_cmd *cmd = container_of(wc->wr_cqe, struct srpt_cmd, cqe);
	struct srpt_channel *ch = cmd->ch;

	spin_lock_irq(&ch->lock);
	srpt_complete_sends(ch, wc, cmd->sq_end);
	spin_unlock_irq(&ch->lock);
}

static void srpt_reclaim_done(struct ib_cq *cq, struct ib_wc *wc)
{
	struct srpt_channel *ch = container_of(wc->wr_cqe, struct srpt_channel, sq.reclaim_cqe);

	spin_lock_irq(&ch->lock);
	ch->sq.reclaim_posted = false;
	srpt_complete_sends(ch, wc, ch->sq.reclaim_end);
	spin_unlock_irq(&ch->lock);
}

static void srpt_unsignaled_error(struct ib_cq *cq, struct ib_wc *wc)
{
	srpt_fail_channel(container_of(wc->wr_cqe, struct srpt_channel, sq.unsignaled_cqe),
			  ib_wc_status_msg(wc->status));
}

/* Brings the commands up to their number, and posts the responses that waited for a spare. */
int srpt_replenish_commands(struct srpt_channel *ch, gfp_t gfp)
{
	while (srpt_lacks_commands(ch)) {
		struct srpt_cmd *cmd = srpt_alloc_command(ch, gfp);

		if (!cmd)
			return -ENOMEM;
		spin_lock_irq(&ch->lock);
		srpt_add_command(cmd);
		srpt_post_waiting(ch);
		spin_unlock_irq(&ch->lock);
	}
	return 0;
}

/*
 * The initiator chooses the ACK timeout and the RNR retry count, and either can be
 * infinite. Its commands would then keep their memory and their LUNs for ever. Only
 * posted WRs are timed, and those never wait for a backstore.
 */
static void srpt_watchdog_timeout(struct timer_list *timer)
{
	struct srpt_channel *ch = timer_container_of(ch, timer, watchdog);
	unsigned long flags;
	bool has_buffers;

	spin_lock_irqsave(&ch->lock, flags);
	if (srpt_sq_is_stalled(&ch->sq))
		srpt_fail_channel_locked(ch, "no work request has completed for 30 s");
	srpt_request_completion(ch);
	srpt_sq_record_progress(&ch->sq);

	ch->watchdog_armed = false;
	has_buffers = srpt_pool_age(&ch->buffers);
	if (!list_empty(&ch->buffers.evicted))
		srpt_schedule_cleanup(ch);
	if (has_buffers || ch->sq.head != ch->sq.tail)
		srpt_arm_watchdog(ch);
	spin_unlock_irqrestore(&ch->lock, flags);
}

void srpt_init_send_queue(struct srpt_channel *ch)
{
	struct srpt_send_queue *sq = &ch->sq;

	sq->last_link = &sq->oldest;
	sq->lkey = ch->port->sdev->lkey;
	srpt_chain_init(sq);
	sq->unsignaled_cqe.done = srpt_unsignaled_error;
	sq->reclaim_cqe.done = srpt_reclaim_done;
	timer_setup(&ch->watchdog, srpt_watchdog_timeout, 0);
}
