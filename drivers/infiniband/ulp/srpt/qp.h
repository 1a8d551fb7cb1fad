/* SPDX-License-Identifier: GPL-2.0 */
/* A session's queue pair and completion queue */
#ifndef SRPT_QP_H
#define SRPT_QP_H

#include "session.h"

/* The most RDMA READs that the target keeps outstanding on a QP */
#define SRPT_MAX_INITIATOR_DEPTH	16

void srpt_init_queues(struct srpt_session *sess);
int srpt_create_queues(struct srpt_session *sess, const struct srpt_settings *settings,
		       const char **step);
int srpt_connect_qp(struct srpt_session *sess, const struct srpt_rep_param *rep, const char **step);
void srpt_stop_qp(struct srpt_session *sess);
void srpt_destroy_queues(struct srpt_session *sess);

#endif
