/* SPDX-License-Identifier: GPL-2.0 */
/* The boundary with LIO, the kernel's SCSI target core. lio.c says what we assume of it. */
#ifndef SRPT_LIO_H
#define SRPT_LIO_H

#include <target/target_core_fabric.h>

#include "command.h"

/* Why LIO has called queue_status() */
enum srpt_lio_outcome {
	SRPT_LIO_STATUS,
	SRPT_LIO_ABORTED,
	SRPT_LIO_NO_MEMORY,
};

/* A command that has not been submitted */
sense_reason_t srpt_lio_prepare(struct srpt_cmd *cmd, struct srp_cmd *request);
bool srpt_lio_answers_at_once(const struct srpt_cmd *cmd);
bool srpt_lio_is_copy(const struct srpt_cmd *cmd);
struct se_lun *srpt_lio_get_copy_destination(struct srpt_cmd *cmd, bool *is_read_only);
void srpt_lio_send_sense(struct srpt_cmd *cmd, sense_reason_t reason);
void srpt_lio_put_command(struct srpt_cmd *cmd);

/* Sleeps for as long as the backend does, unless it answers at once or only copies. */
static inline void srpt_lio_submit(struct srpt_cmd *cmd, bool more_may_follow)
{
	struct srpt_channel *ch = cmd->ch;

	WRITE_ONCE(ch->submitter, more_may_follow ? current : NULL);
	target_submit(&cmd->se);
	WRITE_ONCE(ch->submitter, NULL);
}

static inline void srpt_lio_set_buffer(struct srpt_cmd *cmd, struct scatterlist *pages,
				       unsigned int count)
{
	cmd->se.t_data_sg = pages;
	cmd->se.t_data_nents = count;
	cmd->se.se_cmd_flags |= SCF_PASSTHROUGH_SG_TO_MEM_NOALLOC;
}

/* A command that has been submitted */
bool srpt_lio_status_is_imminent(const struct srpt_cmd *cmd);
bool srpt_lio_has_tas(const struct srpt_cmd *cmd);
void srpt_lio_hide_from_reset(struct srpt_cmd *cmd);
void srpt_lio_finish_aborted(struct srpt_cmd *cmd);
void __srpt_lio_finish_mode_sense(struct srpt_cmd *cmd);

static inline enum srpt_lio_outcome srpt_lio_outcome(const struct srpt_cmd *cmd)
{
	const struct se_cmd *se = &cmd->se;

	if (unlikely(se->scsi_status == SAM_STAT_TASK_ABORTED &&
		     se->transport_state & CMD_T_ABORTED))
		return SRPT_LIO_ABORTED;
	/* Only an allocation fails a new command, and LIO calls that NOT READY. */
	return se->t_state == TRANSPORT_NEW_CMD ? SRPT_LIO_NO_MEMORY : SRPT_LIO_STATUS;
}

/* For queue_data_in(). Returns how many bytes of data-in the buffer holds. */
static inline u32 srpt_lio_finish_data_in(struct srpt_cmd *cmd)
{
	if (unlikely(cmd->se.orig_fe_lun != cmd->lun))
		__srpt_lio_finish_mode_sense(cmd);
	return min(cmd->se.data_length, cmd->buffer_len);
}

static inline u32 srpt_lio_sense_len(const struct se_cmd *se)
{
	return se->se_cmd_flags & (SCF_TRANSPORT_TASK_SENSE | SCF_EMULATED_TASK_SENSE) ?
	       se->scsi_sense_length : 0;
}

/* Fabric operations */
int srpt_write_pending(struct se_cmd *se);
int srpt_check_stop_free(struct se_cmd *se);

/* LOGICAL UNIT RESET */
bool srpt_lio_submit_reset(struct srpt_cmd *tmf);
bool srpt_lio_reset_succeeded(const struct srpt_cmd *tmf);

/* LUNs and backstores */
struct se_lun *srpt_lio_get_lun(struct se_session *session, u64 number);
struct se_device *srpt_lio_lun_device(struct se_lun *lun);
void srpt_lio_put_lun(struct se_lun *lun);
unsigned int srpt_lio_count_luns(struct se_session *session);
bool srpt_lio_is_ramdisk(const struct se_device *dev);
bool srpt_lio_takes_segments(const struct se_device *dev);
char *srpt_lio_backstore_name(struct se_device *dev);

/* Sessions */
struct se_session *srpt_lio_open_session(struct se_portal_group *tpg, const char *acl_name,
					 void *fabric_data);
void srpt_lio_stop_session(struct se_session *session);
void srpt_lio_end_reservations(struct se_session *session);
void srpt_lio_remove_session(struct se_session *session);

#endif
