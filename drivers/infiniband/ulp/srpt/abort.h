/* SPDX-License-Identifier: GPL-2.0 */
/* Aborting commands */
#ifndef SRPT_ABORT_H
#define SRPT_ABORT_H

#include "command.h"

void srpt_abort(struct srpt_cmd *cmd, enum srpt_abort how);
void srpt_abort_all(struct srpt_channel *ch);

#endif
