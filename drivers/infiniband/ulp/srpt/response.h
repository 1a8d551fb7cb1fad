/* SPDX-License-Identifier: GPL-2.0 */
/* Ending a request with an SRP_RSP */
#ifndef SRPT_RESPONSE_H
#define SRPT_RESPONSE_H

#include "command.h"

/* The RSP_CODE field in the response data of an SRP_RSP */
enum srp_rsp_code {
	SRP_RSP_CODE_NO_FAILURE = 0,
	SRP_RSP_CODE_TMF_NOT_SUPPORTED = 4,
	SRP_RSP_CODE_TMF_FAILED = 5,
};

/* Fabric operations */
int srpt_queue_data_in(struct se_cmd *se);
int srpt_queue_status(struct se_cmd *se);
void srpt_aborted_task(struct se_cmd *se);
void srpt_release_cmd(struct se_cmd *se);

void srpt_command_done(struct srpt_cmd *cmd, u8 status, u32 sense_len, u32 data_in_len);
void srpt_end_aborted(struct srpt_cmd *cmd);
__cold void srpt_respond_busy(struct srpt_cmd *cmd, const char *cause);
__cold void srpt_respond_busy_locked(struct srpt_cmd *cmd, const char *cause);
void srpt_respond_invalid_iu(struct srpt_cmd *cmd);
void srpt_respond_tmf(struct srpt_cmd *tmf, enum srp_rsp_code code);

#endif
