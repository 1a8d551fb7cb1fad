/* SPDX-License-Identifier: GPL-2.0 */
/* SRP logins, as the transports hand them over */
#ifndef SRPT_LOGIN_H
#define SRPT_LOGIN_H

#include "connection.h"

/**
 * struct srpt_login - a CM REQ with its SRP_LOGIN_REQ
 * @conn: the new connection
 * @ibdev: the adapter on which it has arrived
 * @port_num: and the port
 * @req: the private data
 * @peer_gid: the initiator's GID
 * @pkey: the path's P_Key
 * @initiator_depth: the most that the target may use: the REQ's responder resources
 * @name_under_guid: the name that its ACL has under a port's GUID name
 * @own_address: the IP address that it has connected to, if any
 */
struct srpt_login {
	struct srpt_connection conn;
	struct ib_device *ibdev;
	u32 port_num;
	struct srp_login_req req;
	union ib_gid peer_gid;
	__be16 pkey;
	u8 initiator_depth;
	char name_under_guid[SRPT_NAME_SIZE];
	char own_address[SRPT_NAME_SIZE];
};

int srpt_login(const struct srpt_login *login);

#endif
