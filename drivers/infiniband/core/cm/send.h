/* SPDX-License-Identifier: GPL-2.0 */
/* Posting messages */
#ifndef IB_CM_SEND_H
#define IB_CM_SEND_H

#include "conn.h"

int ib_cm_address_peer(struct cm_conn *conn, struct sa_path_rec *path);
void ib_cm_start_transaction(struct cm_conn *conn);
int ib_cm_send_once(const struct cm_peer *peer, enum cm_attribute attribute, const void *message);
int ib_cm_send_final(struct cm_conn *conn, enum cm_input input, enum cm_attribute attribute,
		     const void *message);
int ib_cm_send_with_retries(struct cm_conn *conn, enum cm_input input, enum cm_attribute attribute,
			    const void *message);
int ib_cm_send_ack(struct cm_conn *conn, enum cm_input input, enum cm_attribute attribute,
		   const void *private_data, u8 len);
void ib_cm_repeat_ack(const struct cm_conn *conn, const struct cm_incoming *in,
		      enum cm_attribute attribute);
void ib_cm_send_mra(const struct cm_conn *conn, enum cm_message_type type);
void ib_cm_send_handler(struct ib_mad_agent *agent, struct ib_mad_send_wc *sent);

static inline struct cm_comm_ids ib_cm_comm_ids(const struct cm_conn *conn)
{
	return (struct cm_comm_ids){ cpu_to_be32(conn->local_id), conn->remote_id };
}

static inline int ib_cm_copy_field(u8 *to, size_t room, const void *from, size_t len)
{
	if (!from)
		return 0;
	if (len > room)
		return -EINVAL;
	memcpy(to, from, len);
	return 0;
}

#define ib_cm_copy_private(message, from, len) ({					\
	typeof(message) __message = (message);						\
											\
	ib_cm_copy_field(__message->private_data, sizeof(__message->private_data), from, len); \
})

#endif
