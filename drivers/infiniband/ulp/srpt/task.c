// SPDX-License-Identifier: GPL-2.0
/*
 * Task management.
 *
 * LIO knows a command by its serial number and not by its tag. A tag can be in
 * use again by the time that LIO gets to an abort; a serial number cannot.
 */

#include "srpt.h"

#include <linux/slab.h>

#include "trace.h"

#define NO_SUCH_SERIAL	U64_MAX

/* Whether data or a response of an earlier command to this LUN has yet to be queued */
static bool is_unfinished_before(const struct srpt_cmd *cmd, u64 serial, u64 lun)
{
	return (cmd->state == SRPT_CMD_EXECUTING || cmd->state == SRPT_CMD_LOCATING ||
		cmd->state == SRPT_CMD_FETCHING) &&
	       cmd->serial < serial && cmd->se.orig_fe_lun == lun;
}

/*
 * An initiator reuses a tag and its buffers as soon as an abort or a reset is
 * answered. LIO answers without waiting for a command that its backend has just
 * finished, so that command's data and response could come later.
 */
bool srpt_would_overtake(const struct srpt_cmd *tmf)
{
	const struct se_tmr_req *request = tmf->se.se_tmr_req;

	lockdep_assert_held(&tmf->ch->lock);
	if (request->function == TMR_ABORT_TASK_SET && tmf->ch->nr_own_aborts)
		return true;

	for (int i = 0; i < SRPT_COMMANDS; i++) {
		const struct srpt_cmd *cmd = &tmf->ch->commands[i];

		if (is_unfinished_before(cmd, tmf->serial, tmf->se.orig_fe_lun) &&
		    (request->function != TMR_ABORT_TASK || cmd->serial == request->ref_task_tag))
			return true;
	}
	return false;
}

static void count_own_aborts(struct srpt_channel *ch, int change)
{
	unsigned long flags;

	spin_lock_irqsave(&ch->lock, flags);
	ch->nr_own_aborts += change;
	srpt_send_what_is_ready(ch);
	spin_unlock_irqrestore(&ch->lock, flags);
}

void srpt_release_own_abort(struct srpt_cmd *abort)
{
	count_own_aborts(abort->ch, -1);
	kfree(abort);
}

/* If this fails, the command runs to its end, which still comes before the answer. */
static void submit_own_abort(struct srpt_channel *ch, u64 lun, u64 serial)
{
	struct srpt_cmd *abort = kzalloc(sizeof(*abort), GFP_KERNEL);

	if (!abort)
		return;
	abort->ch = ch;
	abort->is_own_abort = true;
	count_own_aborts(ch, 1);
	if (target_submit_tmr(&abort->se, ch->session, abort->sense, lun, NULL, TMR_ABORT_TASK,
			      GFP_KERNEL, serial, TARGET_SCF_ACK_KREF))
		srpt_release_own_abort(abort);
}

/*
 * LIO lacks ABORT TASK SET, so each command gets an abort of its own. Requests
 * are handled one at a time, so no command starts meanwhile.
 */
static void abort_each_task(struct srpt_cmd *tmf, u64 lun)
{
	struct srpt_channel *ch = tmf->ch;

	for (int i = 0; i < SRPT_COMMANDS; i++) {
		const struct srpt_cmd *cmd = &ch->commands[i];
		unsigned long flags;
		bool unfinished;

		spin_lock_irqsave(&ch->lock, flags);
		unfinished = is_unfinished_before(cmd, tmf->serial, lun);
		spin_unlock_irqrestore(&ch->lock, flags);
		if (unfinished)
			submit_own_abort(ch, lun, cmd->serial);
	}
}

static u64 serial_of(struct srpt_channel *ch, u64 tag)
{
	struct srpt_cmd *cmd;
	unsigned long flags;

	spin_lock_irqsave(&ch->lock, flags);
	cmd = srpt_find_command(ch, tag);
	spin_unlock_irqrestore(&ch->lock, flags);
	return cmd ? cmd->serial : NO_SUCH_SERIAL;
}

void srpt_submit_task_mgmt(struct srpt_cmd *cmd, struct srp_tsk_mgmt *request)
{
	u64 lun = srpt_lun(&request->lun);
	u64 victim = NO_SUCH_SERIAL;
	u8 function;

	trace_srpt_task_mgmt(cmd, lun, request->tsk_mgmt_func, request->task_tag);
	switch (request->tsk_mgmt_func) {
	case SRP_TSK_ABORT_TASK:
		function = TMR_ABORT_TASK;
		victim = serial_of(cmd->ch, request->task_tag);
		break;
	case SRP_TSK_ABORT_TASK_SET:
		function = TMR_ABORT_TASK_SET;
		abort_each_task(cmd, lun);
		break;
	case SRP_TSK_LUN_RESET:
		function = TMR_LUN_RESET;
		break;
	default:
		srpt_answer_task_mgmt(cmd, SRP_TSK_NOT_SUPPORTED);
		return;
	}

	/* The answer can come before the call returns. */
	cmd->submitted = true;
	if (target_submit_tmr(&cmd->se, cmd->ch->session, cmd->sense, lun, NULL, function,
			      GFP_KERNEL, victim, TARGET_SCF_ACK_KREF)) {
		cmd->submitted = false;
		srpt_answer_task_mgmt(cmd, SRP_TSK_FAILED);
	}
}

static enum srp_task_mgmt_code outcome(const struct se_tmr_req *request)
{
	switch (request->response) {
	case TMR_FUNCTION_COMPLETE:
	case TMR_TASK_DOES_NOT_EXIST:
		return SRP_TSK_DONE;
	case TMR_TASK_MGMT_FUNCTION_NOT_SUPPORTED:
		/* LIO is asked for a task set only to learn whether the LUN exists. */
		return request->function == TMR_ABORT_TASK_SET ? SRP_TSK_DONE :
								 SRP_TSK_NOT_SUPPORTED;
	default:
		return SRP_TSK_FAILED;
	}
}

void srpt_queue_tm_rsp(struct se_cmd *se)
{
	struct srpt_cmd *cmd = to_srpt_cmd(se);

	if (cmd->is_own_abort)
		transport_generic_free_cmd(se, 0);
	else
		srpt_answer_task_mgmt(cmd, outcome(se->se_tmr_req));
}
