/* SPDX-License-Identifier: GPL-2.0 */
/* A message that a process has written or will read */
#ifndef IB_UMAD_MESSAGE_H
#define IB_UMAD_MESSAGE_H

#include "umad.h"

/* A single MAD, or the headers and the reassembled data of an RMPP transfer */
struct umad_message {
	struct list_head node;
	size_t *account;	/* which it is charged to */
	size_t room;
	size_t len;
	struct ib_user_mad_hdr hdr;
	u8 mad[] __aligned(8);
};

static inline struct ib_mad_hdr *ib_umad_header(struct umad_message *message)
{
	return (struct ib_mad_hdr *)message->mad;
}

struct umad_message *ib_umad_alloc_message(size_t room);
bool ib_umad_charge(struct umad_message *message, size_t *account);
void ib_umad_free_message(struct umad_message *message);
struct umad_message *ib_umad_copy_received(struct umad_agent *agent,
					   struct ib_mad_recv_wc *received, size_t *account);
void ib_umad_deliver(struct umad_file *file, struct umad_message *message);

#endif
