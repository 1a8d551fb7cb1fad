// SPDX-License-Identifier: GPL-2.0
/*
 * The lifetime of a command. It is free again when both the send queue and LIO have
 * finished with it. One that LIO keeps for longer stays in SRPT_CMD_DONE, and is replaced
 * if the channel runs short. Such commands can outlive the channel's adapter.
 */

#include <linux/sched/clock.h>
#include <linux/slab.h>

#include "command.h"
#include "trace.h"

static struct kmem_cache *srpt_cmd_cache;

void srpt_log_rejected_command(const struct srpt_cmd *cmd, const char *cause)
{
	srpt_log(pr_warn_ratelimited, cmd->ch, "rejected a command from ib.%16phN: %s\n",
		 cmd->ch->initiator_id, cause);
}

/* @status is that of the response, or SRPT_NO_RESPONSE. @now is by local_clock(). */
void srpt_account_command(const struct srpt_cmd *cmd, int status, u64 now)
{
	/* The command may have moved to a CPU whose clock is a little behind. */
	u64 microseconds = div_u64(max_t(s64, now - cmd->arrival, 0), NSEC_PER_USEC);
	struct srpt_channel *ch = cmd->ch;

	lockdep_assert_held(&ch->lock);
	trace_srpt_command_end(ch->id, cmd->serial, cmd->tag, status, cmd->transferred,
			       microseconds);
	srpt_stats_add(&ch->stats, status, cmd->data.dir, cmd->transferred, microseconds);
}

static void srpt_put_buffer(struct srpt_channel *ch, struct srpt_buffer *buffer)
{
	lockdep_assert_held(&ch->lock);
	if (likely(buffer->is_pooled && ch->state != SRPT_CHANNEL_CLOSING)) {
		srpt_pool_put(&ch->buffers, buffer);
		srpt_arm_watchdog(ch);
	} else {
		srpt_pool_evict(&ch->buffers, buffer);
		srpt_schedule_cleanup(ch);
	}
}

static void srpt_push_free(struct srpt_channel *ch, struct srpt_cmd *cmd)
{
	cmd->next_free = ch->free;
	ch->free = cmd;
}

static __always_inline void srpt_recycle_command(struct srpt_cmd *cmd)
{
	struct srpt_channel *ch = cmd->ch;

	if (unlikely(cmd->charged))
		srpt_uncharge_command(cmd);
	if (cmd->buffer && cmd->buffer != cmd->own_page)
		srpt_put_buffer(ch, cmd->buffer);
	if (unlikely(cmd->table))
		srpt_put_buffer(ch, cmd->table);
	cmd->buffer = NULL;
	cmd->table = NULL;
	ch->credits.nr_spare += cmd->uses_spare;
	srpt_set_cmd_state(cmd, SRPT_CMD_FREE);
	srpt_push_free(ch, cmd);
	if (unlikely(ch->state == SRPT_CHANNEL_CLOSING))
		srpt_schedule_cleanup(ch);
}

/* For a command that has no WR in the send queue, and will post no more */
void srpt_finish_command(struct srpt_cmd *cmd)
{
	struct srpt_channel *ch = cmd->ch;

	srpt_set_cmd_state(cmd, SRPT_CMD_DONE);
	srpt_end_dma(cmd);
	if (unlikely(cmd->recv)) {
		srpt_account_command(cmd, SRPT_NO_RESPONSE, local_clock());
		srpt_repost_recv(ch, cmd->recv);
		cmd->recv = NULL;
		hash_del(&cmd->tag_node);
	}
	if (unlikely(cmd->in_lio))
		ch->nr_done++;
	else
		srpt_recycle_command(cmd);
}

/* The next response returns the command's credit. */
void srpt_finish_without_response(struct srpt_cmd *cmd)
{
	cmd->uses_spare = true;
	srpt_credits_defer(&cmd->ch->credits);
	srpt_finish_command(cmd);
}

/* For a command in SRPT_CMD_DONE that LIO has now released */
void srpt_recycle_done_command(struct srpt_cmd *cmd)
{
	cmd->ch->nr_done--;
	srpt_recycle_command(cmd);
}

/* Has the cleanup work put a command that will not be submitted, since the put may sleep. */
void srpt_defer_put(struct srpt_cmd *cmd)
{
	lockdep_assert_held(&cmd->ch->lock);
	llist_add(&cmd->put_node, &cmd->ch->deferred_puts);
	srpt_schedule_cleanup(cmd->ch);
}

struct srpt_cmd *srpt_alloc_command(struct srpt_channel *ch, gfp_t gfp)
{
	struct srpt_cmd *cmd = kmem_cache_zalloc(srpt_cmd_cache, gfp);

	if (!cmd)
		return NULL;
	cmd->rsp = (struct srp_rsp *)cmd->rsp_buf;
	cmd->rsp_dma = ib_dma_map_single(ch->ibdev, cmd->rsp, SRPT_RESPONSE_SIZE, DMA_TO_DEVICE);
	if (ib_dma_mapping_error(ch->ibdev, cmd->rsp_dma)) {
		kmem_cache_free(srpt_cmd_cache, cmd);
		return NULL;
	}
	cmd->ch = ch;
	cmd->next_received = cmd;
	INIT_LIST_HEAD(&cmd->queue_node);
	return cmd;
}

/* Adds a new command to its channel. Those beyond the request limit are spares. */
void srpt_add_command(struct srpt_cmd *cmd)
{
	struct srpt_channel *ch = cmd->ch;

	lockdep_assert_held(&ch->lock);
	list_add(&cmd->channel_node, &ch->commands);
	srpt_push_free(ch, cmd);
	ch->newest = ch->newest ?: cmd;
	ch->credits.nr_spare += ++ch->nr_commands > SRPT_REQ_LIM;
}

/* For a channel whose QP is gone. What LIO still uses keeps its memory, but not its mappings. */
void srpt_unmap_commands(struct srpt_channel *ch)
{
	struct srpt_cmd *cmd;

	/* Only the cleanup work changes the list, and the caller has disabled it. */
	list_for_each_entry(cmd, &ch->commands, channel_node) {
		spin_lock_irq(&ch->lock);
		ib_dma_unmap_single(ch->ibdev, cmd->rsp_dma, SRPT_RESPONSE_SIZE, DMA_TO_DEVICE);
		srpt_unmap_buffer(ch->ibdev, cmd->own_page);
		srpt_unmap_buffer(ch->ibdev, cmd->buffer);
		srpt_unmap_buffer(ch->ibdev, cmd->table);
		if (cmd->recv)
			srpt_recv_detach(cmd->recv);
		spin_unlock_irq(&ch->lock);
	}
}

/* Frees the unused commands, after srpt_unmap_commands(). Returns whether no command is left. */
bool srpt_free_commands(struct srpt_channel *ch)
{
	struct srpt_cmd *cmd, *next;
	bool none_left;
	LIST_HEAD(unused);

	scoped_guard(spinlock_irq, &ch->lock) {
		for (cmd = ch->free; cmd; cmd = cmd->next_free)
			list_move(&cmd->channel_node, &unused);
		ch->free = NULL;
		none_left = list_empty(&ch->commands);
	}
	list_for_each_entry_safe(cmd, next, &unused, channel_node) {
		if (cmd->own_page)
			srpt_free_buffer(ch->ibdev, cmd->own_page);
		kmem_cache_free(srpt_cmd_cache, cmd);
	}
	return none_left;
}

int srpt_commands_init(void)
{
	srpt_cmd_cache = KMEM_CACHE(srpt_cmd, SLAB_HWCACHE_ALIGN);
	return srpt_cmd_cache ? 0 : -ENOMEM;
}

void srpt_commands_exit(void)
{
	kmem_cache_destroy(srpt_cmd_cache);
}
