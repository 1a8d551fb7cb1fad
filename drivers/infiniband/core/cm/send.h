/* SPDX-License-Identifier: GPL-2.0 */
/* Sending REP, REJ, DREQ and DREP */
#ifndef IB_CM_SEND_H
#define IB_CM_SEND_H

#include "conn.h"

struct cm_send {
	struct cm_device *cm;
	struct ib_mad_send_buf *buf;
	u32 local_id;			/* of its connection, if it wants an answer */
	struct work_struct work;
};

void free_send(struct cm_send *send);
void cm_refuse(const struct cm_peer *peer, __be32 remote_id, enum ib_cm_rej_reason reason);
void cm_confirm_dreq(const struct cm_peer *peer, const struct cm_ids *dreq);
int cm_disconnect(struct cm_conn *conn, const void *private_data, u8 len);
void cm_take_leave(struct cm_conn *conn);

#endif
