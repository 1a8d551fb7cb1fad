// SPDX-License-Identifier: GPL-2.0
/*
 * The send queue. Commands take their turn on it, and one that needs more
 * slots than are free is posted in pieces, so any transfer fits any queue.
 *
 * At most a command's last work request is signalled, and most responses are
 * not: a later completion shows that they have gone. Whenever the queue is full,
 * one of its requests is signalled: a command's last, or the channel's marker.
 */

#include "srpt.h"

#include <linux/sched/clock.h>

#define SRPT_STALL_TIMEOUT	(30 * HZ)

/* What may wait for a later completion. Spare commands must be left, or all would wait. */
#define SRPT_MAX_UNSIGNALLED		(SRPT_SPARE_COMMANDS / 2)
#define SRPT_MAX_UNSIGNALLED_BYTES	SZ_1M

/* Work requests under construction, in the channel's batch_wrs and batch_sges */
struct srpt_batch {
	struct srpt_channel *ch;
	struct ib_rdma_wr *next_wr;
	struct ib_rdma_wr *end_of_wrs;
	struct ib_sge *next_sge;
	struct ib_recv_wr *recvs;	/* back the credits that its responses grant */
	u64 time;
};

static u32 free_sges(const struct srpt_batch *batch)
{
	return batch->ch->batch_sges + SRPT_BATCH_SGES - batch->next_sge;
}

static bool batch_has_room(const struct srpt_batch *batch)
{
	return batch->next_wr < batch->end_of_wrs && free_sges(batch);
}

static struct ib_send_wr *last_wr(const struct srpt_batch *batch)
{
	return &batch->next_wr[-1].wr;
}

static inline struct ib_rdma_wr *add_wr(struct srpt_batch *batch, enum ib_wr_opcode opcode)
{
	struct ib_rdma_wr *wr = batch->next_wr++;

	batch->ch->sq_head++;
	wr->wr.next = &wr[1].wr;
	wr->wr.wr_cqe = &batch->ch->unsignalled_cqe;
	wr->wr.sg_list = batch->next_sge;
	wr->wr.num_sge = 0;
	wr->wr.opcode = opcode;
	wr->wr.send_flags = 0;
	return wr;
}

static void set_sge(struct srpt_batch *batch, struct ib_rdma_wr *wr, u64 addr, u32 len)
{
	*batch->next_sge++ = (struct ib_sge){
		.addr = addr,
		.length = len,
		.lkey = batch->ch->lkey,
	};
	wr->wr.num_sge = 1;
}

static void next_descriptor(struct srpt_cursor *at)
{
	at->desc++;
	at->desc_offset = 0;
	if (at->table_page && PAGE_ALIGNED(at->desc))
		at->desc = sg_virt(++at->table_page);
}

/* Lists up to @wanted bytes of the data, as far as there is room. Returns how many. */
static noinline u32 gather(struct srpt_cursor *at, u32 wanted, struct ib_send_wr *wr, u32 max_sge,
			   u32 lkey)
{
	u32 done = 0;

	do {
		u32 len;

		if (at->sg_offset == sg_dma_len(at->sg)) {
			at->sg = sg_next(at->sg);
			at->sg_offset = 0;
		}
		len = min(wanted - done, sg_dma_len(at->sg) - at->sg_offset);
		wr->sg_list[wr->num_sge++] = (struct ib_sge){
			.addr = sg_dma_address(at->sg) + at->sg_offset,
			.length = len,
			.lkey = lkey,
		};
		at->sg_offset += len;
		done += len;
	} while (done < wanted && wr->num_sge < max_sge);
	return done;
}

/* Adds a request for as much of the current descriptor as one gather list covers. */
static void add_rdma(struct srpt_batch *batch, struct srpt_cursor *at, enum ib_wr_opcode opcode)
{
	struct ib_rdma_wr *wr = add_wr(batch, opcode);
	struct srpt_channel *ch = batch->ch;
	u32 len;

	/* The descriptors add up to the transfer, so one with room follows. */
	while (unlikely(at->desc_offset == be32_to_cpu(at->desc->len)))
		next_descriptor(at);
	len = min(at->left, be32_to_cpu(at->desc->len) - at->desc_offset);
	wr->remote_addr = be64_to_cpu(at->desc->addr) + at->desc_offset;
	wr->rkey = be32_to_cpu(at->desc->key);

	if (likely(len <= sg_dma_len(at->sg) - at->sg_offset)) {
		set_sge(batch, wr, sg_dma_address(at->sg) + at->sg_offset, len);
		at->sg_offset += len;
	} else {
		len = gather(at, len, &wr->wr, min(ch->max_sge, free_sges(batch)), ch->lkey);
		batch->next_sge += wr->wr.num_sge;
	}
	at->desc_offset += len;
	at->left -= len;
}

/* The descriptors have been used, so the request's buffer can back the new credit. */
static void add_response(struct srpt_batch *batch, struct srpt_cmd *cmd)
{
	struct srpt_channel *ch = batch->ch;

	cmd->recv->wr.next = batch->recvs;
	batch->recvs = &cmd->recv->wr;
	cmd->recv = NULL;
	hash_del(&cmd->tag_node);
	ch->credits += be32_to_cpu(cmd->rsp->req_lim_delta);
	srpt_account(cmd, cmd->rsp->status, batch->time);

	ib_dma_sync_single_for_device(ch->ibdev, cmd->rsp_dma, SRPT_RESPONSE_SIZE, DMA_TO_DEVICE);
	set_sge(batch, add_wr(batch, IB_WR_SEND), cmd->rsp_dma, cmd->rsp_len);
}

/* Returns whether the batch holds the end of the command. */
static bool add_command(struct srpt_batch *batch, struct srpt_cmd *cmd)
{
	bool locating = cmd->state == SRPT_CMD_LOCATING;
	struct srpt_cursor *at = locating ? &cmd->table_cursor : &cmd->cursor;
	bool fetching = cmd->state != SRPT_CMD_ANSWERING;

	while (at->left && batch_has_room(batch))
		add_rdma(batch, at, fetching ? IB_WR_RDMA_READ : IB_WR_RDMA_WRITE);
	if (fetching)
		return !at->left;
	if (!batch_has_room(batch))
		return false;
	add_response(batch, cmd);
	return true;
}

/*
 * The next request can arrive while this command is still in use. So a response
 * may grant credits only if a spare command can take its place.
 */
static bool reserve_credits(struct srpt_cmd *cmd)
{
	struct srpt_channel *ch = cmd->ch;

	if (cmd->uses_spare)
		return true;
	if (unlikely(ch->spare <= 0)) {
		if (srpt_lacks_commands(ch))
			srpt_request_upkeep(ch);
		return false;
	}
	ch->spare--;
	cmd->uses_spare = true;
	cmd->rsp->req_lim_delta = cpu_to_be32(1 + ch->credits_owed);
	ch->credits_owed = 0;
	return true;
}

static u32 free_slots(const struct srpt_channel *ch)
{
	return ch->sq_size - (ch->sq_head - ch->sq_tail);
}

static bool may_go_unsignalled(struct srpt_channel *ch, const struct srpt_cmd *cmd)
{
	if (cmd->state != SRPT_CMD_ANSWERING || cmd->tmf_serial || !srpt_uses_only_pool(cmd) ||
	    ch->spare <= 0 || free_slots(ch) <= ch->sq_size / 2)
		return false;
	ch->unsignalled_bytes += cmd->buffer ? cmd->buffer_len : 0;
	return ++ch->unsignalled < SRPT_MAX_UNSIGNALLED &&
	       ch->unsignalled_bytes < SRPT_MAX_UNSIGNALLED_BYTES;
}

static void signal(struct srpt_channel *ch, struct ib_send_wr *wr, struct ib_cqe *cqe)
{
	wr->wr_cqe = cqe;
	wr->send_flags = IB_SEND_SIGNALED;
	ch->unsignalled = 0;
	ch->unsignalled_bytes = 0;
}

static void mark(struct srpt_channel *ch, struct ib_send_wr *wr)
{
	signal(ch, wr, &ch->marker_cqe);
	ch->marker_end = ch->sq_head;
	ch->marker_posted = true;
}

static void post(struct srpt_channel *ch, const struct ib_send_wr *first)
{
	if (unlikely(ib_post_send(ch->qp, first, NULL)))
		srpt_fail_channel_locked(ch, "the adapter refused a work request");
	srpt_watch(ch);
}

/* Returns the last waiting command of which the batch holds the end, or NULL. */
static struct srpt_cmd *fill_batch(struct srpt_batch *batch)
{
	struct srpt_channel *ch = batch->ch;
	struct srpt_cmd *cmd, *last = NULL;

	list_for_each_entry(cmd, &ch->waiting, node) {
		if (!batch_has_room(batch) ||
		    (cmd->state == SRPT_CMD_ANSWERING && !reserve_credits(cmd)))
			break;
		if (!add_command(batch, cmd)) {
			if (!free_slots(ch) && !ch->marker_posted)
				mark(ch, last_wr(batch));
			break;
		}
		if (!may_go_unsignalled(ch, cmd))
			signal(ch, last_wr(batch), &cmd->cqe);
		cmd->sq_end = ch->sq_head;
		last = cmd;
	}
	return last;
}

/* Returns whether there was anything that could go. */
static bool post_batch(struct srpt_channel *ch)
{
	struct srpt_batch batch = {
		.ch = ch,
		.next_wr = ch->batch_wrs,
		.end_of_wrs = ch->batch_wrs + min(free_slots(ch), SRPT_BATCH_WRS),
		.next_sge = ch->batch_sges,
		.time = local_clock(),
	};
	struct srpt_cmd *last = fill_batch(&batch);

	if (batch.next_wr == ch->batch_wrs)
		return false;
	last_wr(&batch)->next = NULL;
	if (last)
		list_bulk_move_tail(&ch->posted, ch->waiting.next, &last->node);
	if (batch.recvs)
		srpt_repost_chain(ch, batch.recvs);
	post(ch, &ch->batch_wrs[0].wr);
	return true;
}

/* Shows when the responses so far have arrived. An empty RDMA write needs no key. */
void srpt_ask_for_completion(struct srpt_channel *ch)
{
	struct ib_rdma_wr empty = { .wr.opcode = IB_WR_RDMA_WRITE };

	lockdep_assert_held(&ch->lock);
	ch->wants_marker = ch->unsignalled && ch->state != SRPT_CHANNEL_CLOSING;
	if (!ch->wants_marker || ch->marker_posted || !free_slots(ch))
		return;
	ch->wants_marker = false;
	ch->sq_head++;
	mark(ch, &empty.wr);
	post(ch, &empty.wr);
}

void srpt_post_waiting(struct srpt_channel *ch)
{
	lockdep_assert_held(&ch->lock);
	ch->nr_gathered = 0;
	while (!list_empty(&ch->waiting) && ch->state != SRPT_CHANNEL_CLOSING)
		if (!post_batch(ch))
			break;
}

/* Takes a command off the queue once it has its table or its data. Returns which it was. */
static enum srpt_cmd_state end_fetch(struct srpt_cmd *cmd)
{
	enum srpt_cmd_state was = cmd->state;

	list_del(&cmd->node);
	srpt_set_state(cmd, SRPT_CMD_PREPARING);
	return was;
}

/* Completions are in order, so this one also speaks for the responses before it. */
static void slots_freed(struct srpt_channel *ch, const struct ib_wc *wc, u32 end)
{
	struct srpt_cmd *cmd, *next;

	list_for_each_entry_safe(cmd, next, &ch->posted, node) {
		if ((s32)(cmd->sq_end - end) > 0)
			break;
		if (cmd->state == SRPT_CMD_ANSWERING) {
			list_del(&cmd->node);
			srpt_retire(cmd);
		}
	}
	ch->sq_tail = end;
	if (unlikely(wc->status != IB_WC_SUCCESS))
		srpt_fail_channel_locked(ch, ib_wc_status_msg(wc->status));
	srpt_post_waiting(ch);
	if (unlikely(ch->wants_marker))
		srpt_ask_for_completion(ch);
}

void srpt_command_completed(struct ib_cq *cq, struct ib_wc *wc)
{
	struct srpt_cmd *cmd = container_of(wc->wr_cqe, struct srpt_cmd, cqe);
	enum srpt_cmd_state was = SRPT_CMD_ANSWERING;
	struct srpt_channel *ch = cmd->ch;
	unsigned long flags;

	spin_lock_irqsave(&ch->lock, flags);
	if (cmd->state != SRPT_CMD_ANSWERING)
		was = end_fetch(cmd);
	slots_freed(ch, wc, cmd->sq_end);
	spin_unlock_irqrestore(&ch->lock, flags);

	if (was != SRPT_CMD_ANSWERING)
		srpt_fetch_ended(cmd, was);
}

static void marker_completed(struct ib_cq *cq, struct ib_wc *wc)
{
	struct srpt_channel *ch = cq->cq_context;
	unsigned long flags;

	spin_lock_irqsave(&ch->lock, flags);
	ch->marker_posted = false;
	slots_freed(ch, wc, ch->marker_end);
	spin_unlock_irqrestore(&ch->lock, flags);
}

/* An unsignalled request completes only when it fails. */
static void unsignalled_completed(struct ib_cq *cq, struct ib_wc *wc)
{
	srpt_fail_channel(cq->cq_context, ib_wc_status_msg(wc->status));
}

/*
 * An initiator chooses its own time-outs and retries, and can choose no end. Its
 * commands would keep their memory and their LUNs for ever. Only what is posted
 * counts, and that never waits for a backstore.
 */
static void look_for_stall(struct srpt_channel *ch)
{
	if (ch->sq_tail == ch->watched_tail && ch->watched_head != ch->watched_tail)
		srpt_fail_channel_locked(ch, "no transfer has ended for 30 s");
	srpt_ask_for_completion(ch);
	ch->watched_head = ch->sq_head;
	ch->watched_tail = ch->sq_tail;
}

static void watch(struct timer_list *timer)
{
	struct srpt_channel *ch = from_timer(ch, timer, watchdog);
	unsigned long flags;

	spin_lock_irqsave(&ch->lock, flags);
	look_for_stall(ch);
	ch->is_watched = false;
	if (srpt_age_pool(ch) || ch->sq_head != ch->sq_tail)
		srpt_watch(ch);
	spin_unlock_irqrestore(&ch->lock, flags);
}

/* Whole seconds, so that many channels wake the machine together */
void srpt_watch(struct srpt_channel *ch)
{
	lockdep_assert_held(&ch->lock);
	if (likely(ch->is_watched))
		return;
	ch->is_watched = true;
	mod_timer(&ch->watchdog, round_jiffies_up(jiffies + SRPT_STALL_TIMEOUT));
}

/* For a closing channel whose queues are gone: no completion will come. */
void srpt_abandon_sends(struct srpt_channel *ch)
{
	timer_shutdown_sync(&ch->watchdog);
	spin_lock_irq(&ch->lock);
	list_splice_tail_init(&ch->waiting, &ch->posted);
	while (!list_empty(&ch->posted)) {
		struct srpt_cmd *cmd = list_first_entry(&ch->posted, struct srpt_cmd, node);
		enum srpt_cmd_state was;

		if (cmd->state == SRPT_CMD_ANSWERING) {
			list_del(&cmd->node);
			srpt_retire(cmd);
			continue;
		}
		was = end_fetch(cmd);
		spin_unlock_irq(&ch->lock);
		srpt_fetch_ended(cmd, was);
		spin_lock_irq(&ch->lock);
	}
	spin_unlock_irq(&ch->lock);
}

void srpt_init_send_queue(struct srpt_channel *ch)
{
	INIT_LIST_HEAD(&ch->waiting);
	INIT_LIST_HEAD(&ch->posted);
	timer_setup(&ch->watchdog, watch, 0);
	ch->unsignalled_cqe.done = unsignalled_completed;
	ch->marker_cqe.done = marker_completed;
}
