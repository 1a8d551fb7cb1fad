/* SPDX-License-Identifier: GPL-2.0 */
/* The end of a session */
#ifndef SRPT_RELEASE_H
#define SRPT_RELEASE_H

#include "session.h"

void srpt_init_release(struct srpt_session *sess);
void srpt_release_rejected_session(struct srpt_session *sess);

#endif
