// SPDX-License-Identifier: GPL-2.0
/*
 * A channel's commands as memory. One is free again when both the send queue and LIO
 * have finished with it. One that LIO keeps for longer lingers, and is replaced if the
 * channel runs short. Those that linger when the channel closes outlive its adapter.
 */

#include "srpt.h"

#include <linux/sched/clock.h>
#include <linux/slab.h>

static struct kmem_cache *srpt_cmd_cache;

static void add_to_free(struct srpt_channel *ch, struct srpt_cmd *cmd)
{
	cmd->next_free = ch->free;
	ch->free = cmd;
}

static __always_inline void recycle(struct srpt_cmd *cmd)
{
	struct srpt_channel *ch = cmd->ch;

	if (unlikely(cmd->charge))
		srpt_uncharge_data(cmd);
	if (cmd->buffer && cmd->buffer != cmd->own_page)
		srpt_put_buffer(ch, cmd->buffer);
	if (unlikely(cmd->table))
		srpt_put_buffer(ch, cmd->table);
	cmd->buffer = NULL;
	cmd->table = NULL;
	ch->spare += cmd->uses_spare;
	srpt_set_state(cmd, SRPT_CMD_FREE);
	add_to_free(ch, cmd);
	if (unlikely(ch->state == SRPT_CHANNEL_CLOSING))
		srpt_request_upkeep(ch);
}

/* Nothing more of the command will be sent, and nothing of it is in the send queue. */
void srpt_retire(struct srpt_cmd *cmd)
{
	struct srpt_channel *ch = cmd->ch;

	srpt_set_state(cmd, SRPT_CMD_DONE);
	srpt_end_transfer(cmd);
	if (unlikely(cmd->recv)) {
		srpt_account(cmd, SRPT_NO_RESPONSE, local_clock());
		srpt_repost(ch, cmd->recv);
		cmd->recv = NULL;
		hash_del(&cmd->tag_node);
	}
	if (unlikely(cmd->in_lio))
		ch->nr_lingering++;
	else
		recycle(cmd);
}

/* The command gets no response, so its credit goes out with the next one. */
void srpt_drop(struct srpt_cmd *cmd)
{
	cmd->uses_spare = true;
	cmd->ch->spare--;
	cmd->ch->credits_owed++;
	srpt_retire(cmd);
}

/* Makes LIO let go of a command that will not be submitted, which cannot be done under the lock. */
void srpt_discard(struct srpt_cmd *cmd)
{
	lockdep_assert_held(&cmd->ch->lock);
	llist_add(&cmd->discard_node, &cmd->ch->discarded);
	srpt_request_upkeep(cmd->ch);
}

/* LIO has let go. */
void srpt_command_released(struct srpt_cmd *cmd)
{
	struct srpt_channel *ch = cmd->ch;
	unsigned long flags;

	spin_lock_irqsave(&ch->lock, flags);
	/* The pools have a limit of their own, and an unsignalled response can stay for long. */
	if (cmd->charge && srpt_uses_only_pool(cmd))
		srpt_uncharge_data(cmd);
	cmd->in_lio = false;
	if (unlikely(cmd->state == SRPT_CMD_DONE)) {
		ch->nr_lingering--;
		recycle(cmd);
		srpt_post_waiting(ch);
	}
	spin_unlock_irqrestore(&ch->lock, flags);
}

static struct srpt_cmd *alloc_command(struct srpt_channel *ch, gfp_t gfp)
{
	struct srpt_cmd *cmd = kmem_cache_zalloc(srpt_cmd_cache, gfp);

	if (!cmd)
		return NULL;
	cmd->rsp = (struct srp_rsp *)cmd->rsp_room;
	cmd->rsp_dma = ib_dma_map_single(ch->ibdev, cmd->rsp, SRPT_RESPONSE_SIZE, DMA_TO_DEVICE);
	if (ib_dma_mapping_error(ch->ibdev, cmd->rsp_dma)) {
		kmem_cache_free(srpt_cmd_cache, cmd);
		return NULL;
	}
	cmd->ch = ch;
	cmd->cqe.done = srpt_command_completed;
	cmd->follower = cmd;
	INIT_LIST_HEAD(&cmd->queue_node);
	return cmd;
}

/* Brings the commands that do not linger up to their number. */
int srpt_alloc_commands(struct srpt_channel *ch, gfp_t gfp)
{
	while (srpt_lacks_commands(ch)) {
		struct srpt_cmd *cmd = alloc_command(ch, gfp);

		if (!cmd)
			return -ENOMEM;
		spin_lock_irq(&ch->lock);
		list_add(&cmd->channel_node, &ch->commands);
		add_to_free(ch, cmd);
		ch->newest = ch->newest ?: cmd;
		ch->spare += ++ch->nr_commands > SRPT_CREDITS;
		srpt_post_waiting(ch);
		spin_unlock_irq(&ch->lock);
	}
	return 0;
}

/* The queues are gone. Whatever LIO still has keeps its memory, but not its mappings. */
void srpt_unmap_commands(struct srpt_channel *ch)
{
	struct srpt_cmd *cmd;

	/* Upkeep, which alone changes the list, is disabled. */
	list_for_each_entry(cmd, &ch->commands, channel_node) {
		spin_lock_irq(&ch->lock);
		ib_dma_unmap_single(ch->ibdev, cmd->rsp_dma, SRPT_RESPONSE_SIZE, DMA_TO_DEVICE);
		srpt_unmap_buffer(ch, cmd->own_page);
		srpt_unmap_buffer(ch, cmd->buffer);
		srpt_unmap_buffer(ch, cmd->table);
		if (cmd->recv)
			srpt_disown_receive(cmd->recv);
		spin_unlock_irq(&ch->lock);
	}
}

/* For a channel that has left its adapter. Returns whether no command is left. */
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
			srpt_free_buffer(ch, cmd->own_page);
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
