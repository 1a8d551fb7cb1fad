/* SPDX-License-Identifier: GPL-2.0 */
/* The names of ports and ACLs */
#ifndef SRPT_NAMES_H
#define SRPT_NAMES_H

#include <rdma/ib_verbs.h>

/* An SRP port identifier: an extension, and then a GUID */
#define SRPT_PORT_ID_SIZE	16
/* Any name of a port or an initiator, or an address, as text */
#define SRPT_NAME_SIZE		64

void srpt_format_guid(char name[SRPT_NAME_SIZE], const void *guid);
void srpt_format_id(char name[SRPT_NAME_SIZE], const void *id);
int srpt_parse_port_name(const char *name, union ib_gid *gid, bool *by_guid, const char **cause);
int srpt_check_acl_name(const char *name, bool under_guid);

#endif
