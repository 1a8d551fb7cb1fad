/* SPDX-License-Identifier: GPL-2.0 */
/* Task management functions (TMFs) */
#ifndef SRPT_TASK_MGMT_H
#define SRPT_TASK_MGMT_H

#include "lun_queue.h"

bool srpt_parse_tmf(struct srpt_cmd *tmf, const struct srp_tsk_mgmt *request);
struct srpt_lun_queue *srpt_find_queue_of_tasks(struct srpt_cmd *tmf);
void srpt_start_tmf(struct srpt_cmd *tmf, struct srpt_lun_queue *queue);
void srpt_abort_work(struct work_struct *work);

/* A fabric operation */
void srpt_queue_tm_rsp(struct se_cmd *se);

#endif
