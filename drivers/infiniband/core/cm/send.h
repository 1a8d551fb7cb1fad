/* SPDX-License-Identifier: GPL-2.0 */
/* Sending REP, REJ, DREQ and DREP */
#ifndef IB_CM_SEND_H
#define IB_CM_SEND_H

#include "conn.h"

struct cm_send {
	struct cm_device *cm;
	struct ib_mad_send_buf *buf;
	u32 local_id;			/* of its connection, or 0 if it awaits no response */
	struct work_struct work;
};

void ib_cm_free_send(struct cm_send *send);
void ib_cm_send_rej_no_conn(const struct cm_peer *peer, __be32 remote_id,
			    enum ib_cm_rej_reason reason);
void ib_cm_send_drep_no_conn(const struct cm_peer *peer, const struct cm_comm_ids *dreq);
int ib_cm_send_dreq_locked(struct cm_conn *conn, const void *private_data, u8 len);
void ib_cm_send_on_destroy(struct cm_conn *conn);

#endif
