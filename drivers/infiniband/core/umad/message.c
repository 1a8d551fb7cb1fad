// SPDX-License-Identifier: GPL-2.0
/* Messages, and the accounts that limit how much memory a file's messages take */

#include <linux/sched.h>
#include <linux/slab.h>

#include "message.h"

/* The message is zeroed, and has room for at least one whole MAD. */
struct umad_message *ib_umad_alloc_message(size_t room)
{
	struct umad_message *message;

	room = max(room, IB_MGMT_MAD_SIZE);
	message = kvzalloc(struct_size(message, mad, room), GFP_KERNEL);
	if (message)
		message->room = room;
	return message;
}

/* Charges the message to @account in place of its present one. Returns false if that is full. */
bool ib_umad_charge(struct umad_message *message, size_t *account)
{
	if (*account + message->room > UMAD_BUDGET)
		return false;
	if (message->account)
		*message->account -= message->room;
	*account += message->room;
	message->account = account;
	return true;
}

/* If the message has been charged, the caller holds its file's mutex. */
void ib_umad_free_message(struct umad_message *message)
{
	if (message && message->account)
		*message->account -= message->room;
	kvfree(message);
}

static void ib_umad_set_source(struct ib_user_mad_hdr *hdr, struct ib_chardev *chardev,
			       struct ib_mad_recv_wc *received)
{
	const struct ib_wc *wc = received->wc;
	struct rdma_ah_attr sender;

	hdr->qpn = cpu_to_be32(wc->src_qp);
	hdr->lid = cpu_to_be16(wc->slid);
	hdr->sl = wc->sl;
	hdr->path_bits = wc->dlid_path_bits;
	hdr->pkey_index = wc->pkey_index;
	if (!(wc->wc_flags & IB_WC_GRH) ||
	    ib_init_ah_attr_from_wc(chardev->device, chardev->port_num, wc, received->recv_buf.grh,
				    &sender))
		return;

	hdr->grh_present = true;
	hdr->gid_index = sender.grh.sgid_index;
	hdr->hop_limit = sender.grh.hop_limit;
	hdr->traffic_class = sender.grh.traffic_class;
	hdr->flow_label = cpu_to_be32(sender.grh.flow_label);
	memcpy(hdr->gid, sender.grh.dgid.raw, sizeof(hdr->gid));
}

/* Returns NULL if @account is full, or memory is short. */
struct umad_message *ib_umad_copy_received(struct umad_agent *agent,
					   struct ib_mad_recv_wc *received, size_t *account)
{
	struct umad_message *message = ib_umad_alloc_message(IB_MGMT_MAD_SIZE);

	if (!message || !ib_umad_charge(message, account)) {
		ib_umad_free_message(message);
		return NULL;
	}
	message->hdr.id = agent->id;
	ib_umad_set_source(&message->hdr, agent->file->chardev, received);
	message->len = IB_MGMT_MAD_SIZE;
	memcpy(message->mad, received->recv_buf.mad, message->len);
	return message;
}

void ib_umad_deliver(struct umad_file *file, struct umad_message *message)
{
	lockdep_assert_held(&file->mutex);
	list_add_tail(&message->node, &file->recv_list);
	wake_up_interruptible(&file->wait);
}
