/* SPDX-License-Identifier: GPL-2.0 */
/* A request from its arrival to its end: a SCSI command or a task management function (TMF) */
#ifndef SRPT_COMMAND_H
#define SRPT_COMMAND_H

#include <target/target_core_base.h>

#include "cdb.h"
#include "channel.h"
#include "quota.h"
#include "wr_chain.h"

#define SRPT_COMMANDS		(SRPT_REQ_LIM + SRPT_SPARE_COMMANDS)
#define SRPT_RESPONSE_SIZE	(sizeof(struct srp_rsp) + TRANSPORT_SENSE_BUFFER)

enum srpt_abort {
	SRPT_NOT_ABORTED,
	SRPT_ABORT_SILENTLY,
	SRPT_ABORT_WITH_STATUS,
};

struct srpt_task_mgmt {
	u8 function;
	bool has_task;		/* its own channel has a command with that tag */
	u64 task_tag;
	u64 serial;		/* order of arrival at its backstore */
};

struct srpt_cmd {
	struct_group(per_request,	/* cleared for each request */
		struct se_cmd se;
		u8 sense[TRANSPORT_SENSE_BUFFER];
		struct srpt_transfer data;
		struct srpt_cdb cdb;
		struct srpt_task_mgmt tmf;
		struct srpt_cursor cursor;
		struct srpt_lun_queue *queue;
		struct srpt_lun_queue *destination;	/* whose backstore has cdb.extent */
		u64 tmf_serial;		/* of the first TMF that affects it, or 0 */
		u32 buffer_len;
		u32 dma_len;		/* bytes of the buffer that the adapter owns */
		u32 transferred;	/* bytes of data-in or data-out */
		u32 charged;		/* bytes, to @quota */
		int task_attribute;
		enum srpt_abort abort;
		bool in_lio;		/* LIO has yet to call srpt_release_cmd() */
		bool is_plain_io;	/* a read or write whose data only the backend looks at */
		bool in_task_set;	/* it has passed the checks, and can be aborted */
		bool is_running;	/* in its backstore */
		bool was_seen_running;	/* by the last check for a stuck backstore */
		bool aborted_running;	/* it was aborted while is_running */
		bool uses_spare;	/* a spare command backs its credit */
	);

	struct srpt_channel *ch;
	enum srpt_cmd_state state;
	struct list_head channel_node;
	struct list_head node;		/* among pending TMFs */
	struct list_head queue_node;	/* in its LUN queue, or among the aborted writes */
	struct llist_node put_node;
	struct srpt_cmd *next_free;
	struct srpt_cmd *next_in_sq;
	struct srpt_cmd *next_received;	/* a hint: it may date from an earlier request */
	struct hlist_node tag_node;	/* until the initiator may use its tag again */
	u64 tag;
	u64 lun;
	u64 serial;			/* order of arrival */
	u64 arrival;			/* by local_clock() */
	const struct srpt_quota *quota;	/* valid if @charged is set */
	struct work_struct *tmf_work;	/* valid if @tmf_serial is set */

	/* LIO's own callbacks, where lio.c has replaced them */
	sense_reason_t (*lio_execute)(struct se_cmd *se);
	sense_reason_t (*lio_compare)(struct se_cmd *se, bool success, int *is_final);

	struct srpt_recv *recv;		/* holds the request until the response is posted */
	struct srpt_buffer *buffer;	/* NULL if there is no data, or it stays in @recv */
	struct srpt_buffer *own_page;	/* kept from the first small transfer on */
	struct srpt_buffer *table;	/* an indirect table that needs an RDMA READ */
	struct srpt_cursor table_cursor;
	struct ib_cqe cqe;
	u32 sq_end;			/* the send queue's head after its last WR */

	u32 rsp_len;
	struct srp_rsp *rsp;		/* in rsp_buf */
	u64 rsp_dma;
	u8 rsp_buf[SRPT_RESPONSE_SIZE] __aligned(MAX(ARCH_DMA_MINALIGN, L1_CACHE_BYTES));
};

int srpt_commands_init(void);
void srpt_commands_exit(void);
struct srpt_cmd *srpt_alloc_command(struct srpt_channel *ch, gfp_t gfp);
void srpt_add_command(struct srpt_cmd *cmd);
void srpt_unmap_commands(struct srpt_channel *ch);
bool srpt_free_commands(struct srpt_channel *ch);

void srpt_account_command(const struct srpt_cmd *cmd, int status, u64 now);
void srpt_finish_command(struct srpt_cmd *cmd);
void srpt_finish_without_response(struct srpt_cmd *cmd);
void srpt_recycle_done_command(struct srpt_cmd *cmd);
void srpt_defer_put(struct srpt_cmd *cmd);
__cold void srpt_log_rejected_command(const struct srpt_cmd *cmd, const char *cause);

static inline struct srpt_cmd *to_srpt_cmd(struct se_cmd *se)
{
	return container_of(se, struct srpt_cmd, se);
}

static inline struct srpt_cmd *srpt_find_command(struct srpt_channel *ch, u64 tag)
{
	struct srpt_cmd *cmd;

	lockdep_assert_held(&ch->lock);
	hash_for_each_possible(ch->tags, cmd, tag_node, tag)
		if (cmd->tag == tag)
			return cmd;
	return NULL;
}

/* Also wakes the TMFs that wait for the command. */
static inline void srpt_set_cmd_state(struct srpt_cmd *cmd, enum srpt_cmd_state state)
{
	lockdep_assert_held(&cmd->ch->lock);
	if (unlikely(!(srpt_next_cmd_states[cmd->state] & BIT(state))))
		srpt_warn_cmd_state(cmd->state, state);
	cmd->state = state;
	if (unlikely(cmd->tmf_serial))
		queue_work(srpt_wq, cmd->tmf_work);
}

static inline bool srpt_lacks_commands(const struct srpt_channel *ch)
{
	return READ_ONCE(ch->nr_commands) - READ_ONCE(ch->nr_done) < SRPT_COMMANDS;
}

/* Whether the command has no buffer that was allocated for a single use */
static inline bool srpt_uses_only_pool(const struct srpt_cmd *cmd)
{
	return (!cmd->buffer || cmd->buffer == cmd->own_page || cmd->buffer->is_pooled) &&
	       (!cmd->table || cmd->table->is_pooled);
}

static inline void srpt_uncharge_command(struct srpt_cmd *cmd)
{
	srpt_uncharge_data(cmd->quota, cmd->charged);
	cmd->charged = 0;
}

/* Gives the adapter the first @len bytes of the buffer, and points the cursor at them. */
static inline void srpt_start_dma(struct srpt_cmd *cmd, u32 len)
{
	srpt_sync_buffer(cmd->ch->ibdev, cmd->buffer, len, true);
	cmd->dma_len = len;
	cmd->cursor.left = len;
	cmd->cursor.sg = cmd->buffer->segments;
}

static inline void srpt_end_dma(struct srpt_cmd *cmd)
{
	if (cmd->dma_len)
		srpt_sync_buffer(cmd->ch->ibdev, cmd->buffer, cmd->dma_len, false);
	cmd->dma_len = 0;
}

#endif
