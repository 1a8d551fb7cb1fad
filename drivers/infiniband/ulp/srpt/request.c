// SPDX-License-Identifier: GPL-2.0
/*
 * A request from its receive completion to its LUN queue. The channel's completion
 * handlers do all of this, and never wait for a backstore. Callers stand below callees:
 *
 *   srpt_received()		takes a credit and a command
 *   srpt_handle_cmd()		has the IU and the CDB parsed, and gets buffers
 *   srpt_rdma_read_done()	goes on once an indirect table or data-out has been read
 *   srpt_dispatch()		queues the command, or submits it
 *
 * The path continues in lun_queue.c, and after LIO in response.c and send.c.
 */

#include "lio.h"
#include "lun_table.h"
#include "request.h"
#include "response.h"
#include "send.h"
#include "stall.h"
#include "task_mgmt.h"
#include "trace.h"

static void srpt_rdma_read_done(struct ib_cq *cq, struct ib_wc *wc);

/* Ends a command that LIO has been given, but that will not be submitted. */
static __cold void srpt_fail_command(struct srpt_cmd *cmd, sense_reason_t reason)
{
	if (!cmd->in_lio)	/* The session has stopped, so no response will be sent. */
		srpt_command_done(cmd, SAM_STAT_BUSY, 0, 0);
	else if (reason == TCM_OUT_OF_RESOURCES)
		srpt_respond_busy(cmd, "memory is short");
	else
		srpt_lio_send_sense(cmd, reason);
}

static __cold void srpt_reject_command(struct srpt_cmd *cmd, sense_reason_t reason,
				       const char *cause)
{
	srpt_log_rejected_command(cmd, cause);
	srpt_fail_command(cmd, reason);
}

/* Takes a command out of SRPT_CMD_PREPARING: to @state, or to its end if it was aborted. */
static __always_inline void srpt_advance(struct srpt_cmd *cmd, enum srpt_cmd_state state)
{
	bool submits = state == SRPT_CMD_EXECUTING;
	struct srpt_channel *ch = cmd->ch;

	spin_lock_irq(&ch->lock);
	if (unlikely(cmd->abort || ch->state == SRPT_CHANNEL_CLOSING)) {
		srpt_leave_lun_queue(cmd);
		srpt_defer_put(cmd);
		srpt_end_aborted(cmd);
		srpt_post_waiting(ch);
		spin_unlock_irq(&ch->lock);
		return;
	}

	cmd->in_task_set = true;
	if (state == SRPT_CMD_QUEUED)
		submits = srpt_start_or_enqueue(cmd);
	else
		srpt_set_cmd_state(cmd, state);
	if (state == SRPT_CMD_NEED_TABLE || state == SRPT_CMD_NEED_DATA) {
		srpt_enter_lun_queue(cmd);
		srpt_queue_send(cmd, srpt_rdma_read_done);
		srpt_post_waiting(ch);
	}
	spin_unlock_irq(&ch->lock);

	if (submits)
		srpt_lio_submit(cmd, true);
}

/* Puts the reference to @lun. Returns NULL if memory is short. */
static struct srpt_lun_queue *srpt_queue_of_lun(struct srpt_channel *ch, struct se_lun *lun)
{
	struct srpt_lun_queue *queue = srpt_get_lun_queue(ch, srpt_lio_lun_device(lun));

	srpt_lio_put_lun(lun);
	return queue;
}

/* An EXTENDED COPY may write to another backstore. Returns false if it has ended the command. */
static noinline bool srpt_check_copy(struct srpt_cmd *cmd)
{
	struct srpt_lun_queue *queue;
	struct se_lun *lun;
	bool is_read_only;

	lun = srpt_lio_get_copy_destination(cmd, &is_read_only);
	if (!lun)
		return true;
	if (IS_ERR(lun)) {
		srpt_reject_command(cmd, TCM_COPY_TARGET_DEVICE_NOT_REACHABLE,
				    "its destination is not mapped");
		return false;
	}
	queue = srpt_queue_of_lun(cmd->ch, lun);
	if (is_read_only) {
		srpt_reject_command(cmd, TCM_WRITE_PROTECTED, "it could change a read-only LUN");
		return false;
	}
	if (!queue) {
		srpt_fail_command(cmd, TCM_OUT_OF_RESOURCES);
		return false;
	}

	/* The end of an aborted write there would not resume our queue, so the copy cannot wait. */
	cmd->destination = queue;
	if (!srpt_overlaps_aborted_write(queue->backstore, &cmd->cdb.extent))
		return true;
	srpt_respond_busy(cmd, "its destination still holds an aborted write");
	return false;
}

/* For a command that is no plain read or write */
static noinline void srpt_dispatch_other(struct srpt_cmd *cmd)
{
	if (srpt_lio_is_copy(cmd) && cmd->transferred && !srpt_check_copy(cmd))
		return;
	/* These bypass the queue, so that an initiator can scan its LUNs while one is stuck. */
	if (srpt_lio_answers_at_once(cmd) && !cmd->table && cmd->task_attribute != TCM_ORDERED_TAG)
		srpt_advance(cmd, SRPT_CMD_EXECUTING);
	else
		srpt_advance(cmd, SRPT_CMD_QUEUED);
}

/* For a command that needs nothing more from the initiator */
static __always_inline void srpt_dispatch(struct srpt_cmd *cmd)
{
	if (likely(cmd->is_plain_io))
		srpt_advance(cmd, SRPT_CMD_QUEUED);
	else
		srpt_dispatch_other(cmd);
}

static __always_inline void srpt_read_data_or_dispatch(struct srpt_cmd *cmd)
{
	u32 len = cmd->se.data_direction == DMA_TO_DEVICE ? cmd->se.data_length : 0;

	cmd->transferred = len;
	if (len && cmd->data.desc) {
		srpt_start_dma(cmd, len);
		srpt_advance(cmd, SRPT_CMD_NEED_DATA);
	} else {
		srpt_dispatch(cmd);
	}
}

/* Points the cursor at the indirect table that has been read. Returns NULL, or its fault. */
static noinline const char *srpt_parse_table(struct srpt_cmd *cmd)
{
	struct scatterlist *segment = cmd->table->segments;
	u64 sum = 0;

	srpt_sync_buffer(cmd->ch->ibdev, cmd->table, cmd->data.table_len, false);
	cmd->cursor.desc = sg_virt(segment);
	srpt_list_buffer(cmd->table, cmd->data.table_len, true);
	cmd->cursor.table_page = cmd->table->list;

	for (u32 left = cmd->data.table_len, len; left; left -= len, segment++) {
		len = min(left, segment->length);
		sum += srpt_sum_descriptors(sg_virt(segment), len / sizeof(struct srpt_descriptor));
	}
	return srpt_check_total_length(sum, cmd->data.len);
}

/* Takes a command off the send queue. Returns SRPT_CMD_NEED_TABLE or SRPT_CMD_NEED_DATA. */
static inline enum srpt_cmd_state srpt_end_rdma_read(struct srpt_cmd *cmd)
{
	enum srpt_cmd_state was = cmd->state;

	srpt_dequeue_send(&cmd->ch->sq, cmd);
	srpt_set_cmd_state(cmd, SRPT_CMD_PREPARING);
	return was;
}

/* If the RDMA READ has failed, the channel is closing, and srpt_advance() ends the command. */
static void srpt_resume_command(struct srpt_cmd *cmd, enum srpt_cmd_state was)
{
	const char *fault;

	srpt_end_dma(cmd);
	if (unlikely(READ_ONCE(cmd->ch->state) == SRPT_CHANNEL_CLOSING)) {
		srpt_advance(cmd, SRPT_CMD_QUEUED);
	} else if (was == SRPT_CMD_NEED_DATA) {
		srpt_dispatch(cmd);
	} else {
		fault = srpt_parse_table(cmd);
		if (fault)
			srpt_reject_command(cmd, TCM_INVALID_FIELD_IN_COMMAND_IU, fault);
		else
			srpt_read_data_or_dispatch(cmd);
	}
}

static void srpt_rdma_read_done(struct ib_cq *cq, struct ib_wc *wc)
{
	struct srpt_cmd *cmd = container_of(wc->wr_cqe, struct srpt_cmd, cqe);
	struct srpt_channel *ch = cmd->ch;
	enum srpt_cmd_state was;

	spin_lock_irq(&ch->lock);
	srpt_complete_sends(ch, wc, cmd->sq_end);
	was = srpt_end_rdma_read(cmd);
	spin_unlock_irq(&ch->lock);

	srpt_resume_command(cmd, was);
}

/* For a closing channel whose QP and CQ are gone: does what their completions would have. */
void srpt_flush_send_queue(struct srpt_channel *ch)
{
	struct srpt_send_queue *sq = &ch->sq;

	spin_lock_irq(&ch->lock);
	sq->waiting = NULL;
	while (sq->oldest) {
		struct srpt_cmd *cmd = sq->oldest;
		enum srpt_cmd_state was;

		if (cmd->state == SRPT_CMD_RESPONDING) {
			srpt_dequeue_send(sq, cmd);
			srpt_finish_command(cmd);
			continue;
		}
		was = srpt_end_rdma_read(cmd);
		spin_unlock_irq(&ch->lock);
		srpt_resume_command(cmd, was);
		spin_lock_irq(&ch->lock);
	}
	spin_unlock_irq(&ch->lock);
}

/* The caller has charged @len. Returns NULL if memory is short. */
static struct srpt_buffer *srpt_get_buffer(struct srpt_channel *ch, u32 len)
{
	unsigned int order = get_order(len);
	struct srpt_buffer *buffer = NULL;

	if (likely(order < SRPT_BUFFER_ORDERS)) {
		spin_lock_irq(&ch->lock);
		buffer = srpt_pool_get(&ch->buffers, order);
		spin_unlock_irq(&ch->lock);
	}
	return likely(buffer) ? buffer : srpt_alloc_pool_buffer(ch->ibdev, len);
}

static bool srpt_takes_segments(const struct srpt_cmd *cmd)
{
	return cmd->queue->takes_segments && cmd->is_plain_io;
}

/* A single page stays with its command, and so needs neither the lock nor a charge. */
static bool srpt_prepare_buffer(struct srpt_cmd *cmd)
{
	bool is_page = cmd->buffer_len <= PAGE_SIZE;
	struct srpt_buffer *buffer;

	if (is_page && unlikely(!cmd->own_page))
		cmd->own_page = srpt_alloc_buffer(cmd->ch->ibdev, 1);
	buffer = is_page ? cmd->own_page : srpt_get_buffer(cmd->ch, cmd->buffer_len);
	if (unlikely(!buffer))
		return false;
	srpt_list_buffer(buffer, cmd->buffer_len, is_page || !srpt_takes_segments(cmd));

	/* A backend may leave part of a read unwritten, or read parameters past their end. */
	if (cmd->se.data_direction != DMA_TO_DEVICE || !(cmd->cdb.flags & SRPT_CDB_BLOCKS))
		srpt_clear_buffer(buffer);

	cmd->buffer = buffer;
	srpt_lio_set_buffer(cmd, buffer->list, buffer->nents);
	return true;
}

/* Sets up the RDMA READ of an indirect table that the IU does not hold in full. */
static noinline bool srpt_prepare_table(struct srpt_cmd *cmd)
{
	u32 len = cmd->data.table_len;

	cmd->table = srpt_get_buffer(cmd->ch, len);
	if (!cmd->table)
		return false;
	srpt_sync_buffer(cmd->ch->ibdev, cmd->table, len, true);
	cmd->table_cursor = (struct srpt_cursor){
		.left = len,
		.desc = cmd->data.desc,
		.sg = cmd->table->segments,
	};
	return true;
}

static bool srpt_has_immediate_data(const struct srpt_cmd *cmd)
{
	return !cmd->data.desc && cmd->se.data_direction == DMA_TO_DEVICE;
}

/* Gets the LUN queue and all the memory that a command needs. Returns NULL, or why it cannot. */
static const char *srpt_get_resources(struct srpt_cmd *cmd)
{
	const char *cause;
	u32 bytes;

	cmd->queue = srpt_get_lun_queue(cmd->ch, cmd->se.se_dev);
	cmd->destination = cmd->queue;
	if (unlikely(!cmd->queue))
		return "memory is short";
	if (srpt_would_starve_channel(cmd->queue) && !srpt_lio_answers_at_once(cmd))
		return SRPT_STALLED_CAUSE;

	cmd->cursor.desc = cmd->data.desc;
	if (!cmd->buffer_len)
		return NULL;
	/* Blocks are written from the receive buffer. Parameters are copied, to be contiguous. */
	if (srpt_has_immediate_data(cmd) && cmd->cdb.flags & SRPT_CDB_BLOCKS) {
		srpt_list_immediate_data(cmd->recv, cmd->buffer_len);
		srpt_lio_set_buffer(cmd, cmd->recv->pages, cmd->recv->nents);
		return NULL;
	}

	/* Immediate data, and a page for each command, count as the channel's own memory. */
	bytes = cmd->buffer_len + cmd->data.table_len;
	if (bytes > PAGE_SIZE) {
		cmd->quota = &cmd->queue->quota;
		cause = srpt_charge_data(cmd->quota, bytes);
		if (cause)
			return cause;
		cmd->charged = bytes;
	}
	if (!srpt_prepare_buffer(cmd) || (cmd->data.table_len && !srpt_prepare_table(cmd)))
		return "memory is short";
	if (unlikely(srpt_has_immediate_data(cmd)))
		srpt_copy_immediate_data(cmd->recv, cmd->buffer->list, cmd->buffer_len);
	return NULL;
}

static void srpt_handle_cmd(struct srpt_cmd *cmd, const struct srpt_iu *iu)
{
	struct srp_cmd *request = iu->bytes;
	const char *fault = srpt_parse_command(iu, &cmd->data);
	sense_reason_t reason;

	trace_srpt_command_start(cmd->ch->id, cmd->serial, cmd->tag, cmd->lun, cmd->data.len,
				 request->cdb);
	if (unlikely(fault)) {
		srpt_log_rejected_command(cmd, fault);
		srpt_respond_invalid_iu(cmd);
		return;
	}
	reason = srpt_lio_prepare(cmd, request);
	if (unlikely(reason)) {
		srpt_fail_command(cmd, reason);
		return;
	}

	fault = srpt_get_resources(cmd);
	if (unlikely(fault))
		srpt_respond_busy(cmd, fault);
	else if (cmd->table)
		srpt_advance(cmd, SRPT_CMD_NEED_TABLE);
	else
		srpt_read_data_or_dispatch(cmd);
}

static noinline void srpt_handle_tsk_mgmt(struct srpt_cmd *tmf, const struct srp_tsk_mgmt *request)
{
	struct srpt_channel *ch = tmf->ch;
	struct srpt_lun_queue *queue;
	struct se_lun *lun = NULL;

	if (!srpt_parse_tmf(tmf, request)) {
		srpt_respond_tmf(tmf, SRP_RSP_CODE_TMF_NOT_SUPPORTED);
		return;
	}
	queue = srpt_find_queue_of_tasks(tmf);
	if (!queue)
		lun = srpt_lio_get_lun(ch->se_sess, tmf->lun);
	if (lun)
		queue = srpt_queue_of_lun(ch, lun);
	if (queue) {
		srpt_start_tmf(tmf, queue);
		return;
	}
	srpt_log(pr_warn_ratelimited, ch,
		 "task management from ib.%16phN failed for LUN %llu: %s\n",
		 ch->initiator_id, tmf->lun, lun ? "memory is short" : "it is not mapped");
	srpt_respond_tmf(tmf, SRP_RSP_CODE_TMF_FAILED);
}

/* Returns NULL for a request to serve, or else the protocol error that ends the channel. */
static const char *srpt_check_iu(struct srpt_channel *ch, const struct srpt_iu *iu)
{
	const struct srp_cmd *request = iu->bytes;

	static_assert(sizeof(struct srp_cmd) == sizeof(struct srp_tsk_mgmt));
	static_assert(offsetof(struct srp_cmd, tag) == offsetof(struct srp_tsk_mgmt, tag));
	static_assert(offsetof(struct srp_cmd, lun) == offsetof(struct srp_tsk_mgmt, lun));
	if (iu->linear_len < sizeof(*request))
		return "the initiator sent a truncated IU";
	if (iu->len > ch->max_it_iu_len)
		return "the initiator sent a longer IU than its login allows";
	if (request->opcode != SRP_CMD && request->opcode != SRP_TSK_MGMT)
		return "the initiator sent an unknown type of IU";
	if (!ch->credits.req_lim)
		return "the initiator exceeded its request limit";

	/* No response could say which of the two requests it is for. */
	if (srpt_find_command(ch, request->tag))
		return "the initiator reused the tag of an unfinished request";
	return NULL;
}

/* Returns NULL if the channel is closing. A request within the limit finds a free command. */
static struct srpt_cmd *srpt_get_command(struct srpt_channel *ch, struct srpt_recv *recv,
					 u64 now)
{
	const struct srp_cmd *request = recv->iu.bytes;
	const char *fatal = srpt_check_iu(ch, &recv->iu);
	struct srpt_cmd *cmd;

	lockdep_assert_held(&ch->lock);
	if (unlikely(fatal))
		srpt_fail_channel_locked(ch, fatal);
	if (unlikely(ch->state != SRPT_CHANNEL_LIVE)) {
		if (ch->state == SRPT_CHANNEL_CLOSING) {
			srpt_repost_recv(ch, recv);
			return NULL;
		}
		srpt_set_channel_state(ch, SRPT_CHANNEL_LIVE);
	}

	ch->credits.req_lim--;
	if (unlikely(srpt_rq_starts_to_grow(&ch->rq, SRPT_REQ_LIM - ch->credits.req_lim)))
		srpt_schedule_cleanup(ch);

	cmd = ch->free;
	ch->free = cmd->next_free;
	ch->newest->next_received = cmd;
	ch->newest = cmd;
	memset(&cmd->per_request, 0, sizeof(cmd->per_request));
	srpt_set_cmd_state(cmd, SRPT_CMD_PREPARING);
	cmd->tag = request->tag;
	cmd->lun = srpt_lun(&request->lun);
	hash_add(ch->tags, &cmd->tag_node, cmd->tag);
	cmd->serial = ch->next_serial++;
	cmd->arrival = now;
	cmd->recv = recv;
	return cmd;
}

static __cold void srpt_receive_failed(struct srpt_channel *ch, struct srpt_recv *recv,
				       const struct ib_wc *wc)
{
	spin_lock_irq(&ch->lock);
	srpt_fail_channel_locked(ch, wc->status ? ib_wc_status_msg(wc->status) :
						  "the initiator issued RDMA");
	srpt_repost_recv(ch, recv);
	spin_unlock_irq(&ch->lock);
}

/* The receive completion. The buffer stays with its command until the response is posted. */
void srpt_received(struct ib_cq *cq, struct ib_wc *wc)
{
	struct srpt_recv *recv = container_of(wc->wr_cqe, struct srpt_recv, cqe);
	struct srpt_channel *ch = to_srpt_cq(cq)->owner ?:
				  container_of(recv->pool, struct srpt_channel, rq.pool);
	const struct srp_cmd *request;
	struct srpt_cmd *cmd;
	bool is_first;

	srpt_rq_consume(&ch->rq, to_srpt_cq(cq)->pass);
	if (unlikely(wc->status != IB_WC_SUCCESS || wc->opcode != IB_WC_RECV)) {
		srpt_receive_failed(ch, recv, wc);
		return;
	}
	srpt_recv_find_iu(ch->ibdev, recv, wc->byte_len, ch->imm_offset);
	request = recv->iu.bytes;
	if (unlikely(recv->iu.linear_len >= sizeof(struct srp_i_logout) &&
		     request->opcode == SRP_I_LOGOUT))
		srpt_close_channel(ch, "the initiator logged out");

	spin_lock_irq(&ch->lock);
	is_first = ch->state == SRPT_CHANNEL_CONNECTING;
	cmd = srpt_get_command(ch, recv, to_srpt_cq(cq)->polled_at);
	spin_unlock_irq(&ch->lock);
	if (unlikely(is_first))
		ch->conn.transport->notify(ch->conn.cm_id);
	if (unlikely(!cmd))
		return;

	cmd->se.tag = cmd->serial;
	if (likely(request->opcode == SRP_CMD))
		srpt_handle_cmd(cmd, &recv->iu);
	else
		srpt_handle_tsk_mgmt(cmd, recv->iu.bytes);
}
