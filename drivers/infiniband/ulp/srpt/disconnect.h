/* SPDX-License-Identifier: GPL-2.0 */
/* Ending connections */
#ifndef SRPT_DISCONNECT_H
#define SRPT_DISCONNECT_H

#include "channel.h"

int srpt_disconnect_init(void);
void srpt_disconnect_exit(void);

/* Events of the connection manager */
void srpt_connection_accepted(struct srpt_channel *ch);
void srpt_connection_established(struct srpt_connection *conn);
void srpt_connection_ended(struct srpt_connection *conn);

void srpt_disconnect(struct srpt_channel *ch);
void srpt_destroy_connection(struct srpt_connection *conn);

#endif
