// SPDX-License-Identifier: GPL-2.0
/*
 * Sending a message that a process has written. Processes keep no timers of their own, so
 * a request that gets no response is always reported as timed out.
 */

#include <linux/nospec.h>
#include <linux/slab.h>

#include "rmpp.h"
#include "send.h"
#include "write.h"

/* About 25 days, which a time in jiffies can still hold */
#define UMAD_MAX_TIMEOUT_MS	INT_MAX

/* The message itself becomes the report, so that needs no memory. */
static void ib_umad_finish_send(struct umad_send *send)
{
	struct umad_message *message = send->message;

	if (!list_empty(&send->node) && message->hdr.timeout_ms) {
		message->hdr.status = ETIMEDOUT;
		message->len = IB_MGMT_MAD_HDR;
		ib_umad_deliver(send->agent->file, message);
	} else {
		ib_umad_free_message(message);
	}
	list_del(&send->node);
	ib_umad_free_buf(send->buf);
	kfree(send);
}

void ib_umad_send_handler(struct ib_mad_agent *mad_agent, struct ib_mad_send_wc *sent)
{
	struct umad_send *send = sent->send_buf->context[0];
	struct umad_agent *agent = mad_agent->context;

	/* An RMPP ACK, STOP or ABORT */
	if (!send)
		return ib_umad_free_buf(sent->send_buf);

	guard(mutex)(&agent->file->mutex);
	if (list_empty(&send->node) || !send->window.count ||
	    !ib_rmpp_continue_send(send, sent->status))
		ib_umad_finish_send(send);
}

static struct ib_ah *ib_umad_create_ah(struct ib_mad_agent *mad_agent,
				       const struct ib_user_mad_hdr *hdr)
{
	struct rdma_ah_attr attr = {
		.type = RDMA_AH_ATTR_TYPE_IB,
		.port_num = mad_agent->port_num,
		.ib = { .dlid = be16_to_cpu(hdr->lid), .src_path_bits = hdr->path_bits },
		.sl = hdr->sl,
		.ah_flags = hdr->grh_present ? IB_AH_GRH : 0,
		.grh = {
			.flow_label = be32_to_cpu(hdr->flow_label),
			.sgid_index = hdr->gid_index,
			.hop_limit = hdr->hop_limit,
			.traffic_class = hdr->traffic_class,
		},
	};

	memcpy(attr.grh.dgid.raw, hdr->gid, sizeof(hdr->gid));
	return rdma_create_ah(mad_agent->qp->pd, &attr, RDMA_CREATE_AH_SLEEPABLE);
}

static int ib_umad_post_single(struct umad_send *send)
{
	const struct umad_message *message = send->message;

	memcpy(send->buf->mad, message->mad, IB_MGMT_MAD_SIZE);
	send->buf->timeout_ms = message->hdr.timeout_ms;
	send->buf->retries = min(message->hdr.retries, INT_MAX);
	return ib_post_send_mad(send->buf, NULL);
}

static int ib_umad_post_send(struct umad_agent *agent, struct umad_message *message, bool segmented)
{
	struct umad_send *send __free(kfree) = kzalloc(sizeof(*send), GFP_KERNEL);
	const struct ib_user_mad_hdr *hdr = &message->hdr;
	struct ib_mad_send_buf *buf;
	int err;

	if (!send)
		return -ENOMEM;
	buf = ib_create_send_mad(agent->mad, be32_to_cpu(hdr->qpn) & GENMASK(23, 0),
				 hdr->pkey_index, 0, IB_MGMT_MAD_HDR, IB_MGMT_MAD_DATA, GFP_KERNEL,
				 ib_umad_header(message)->base_version);
	if (IS_ERR(buf))
		return PTR_ERR(buf);
	buf->context[0] = send;
	buf->ah = ib_umad_create_ah(agent->mad, hdr);
	*send = (struct umad_send){ .agent = agent, .message = message, .buf = buf };

	err = PTR_ERR_OR_ZERO(buf->ah);
	if (!err)
		err = segmented ? ib_rmpp_start_send(send) : ib_umad_post_single(send);
	if (err) {
		ib_umad_free_buf(buf);
		return err;
	}
	list_add_tail(&no_free_ptr(send)->node, &agent->sends);
	return 0;
}

static int ib_umad_start_send(struct umad_file *file, struct umad_message *message)
{
	struct ib_mad_hdr *hdr = ib_umad_header(message);
	struct umad_agent *agent;
	bool segmented;
	int err;

	lockdep_assert_held(&file->mutex);
	if (file->disassociated)
		return -EIO;
	if (message->hdr.id >= UMAD_AGENTS)
		return -EINVAL;
	agent = file->agents[array_index_nospec(message->hdr.id, UMAD_AGENTS)];
	if (!agent)
		return -EIO;
	err = ib_umad_check_access(agent, message->hdr.pkey_index);
	if (err)
		return err;

	segmented = agent->kernel_rmpp && ib_mad_is_rmpp(hdr);
	if (message->len < ib_mad_rmpp_data_offset(hdr->mgmt_class) ||
	    (message->len > IB_MGMT_MAD_SIZE && !segmented))
		return -EINVAL;
	message->hdr.timeout_ms = min(message->hdr.timeout_ms, UMAD_MAX_TIMEOUT_MS);
	if (!ib_mad_is_response(hdr))
		hdr->tid = cpu_to_be64((u64)agent->mad->hi_tid << 32 | (u32)be64_to_cpu(hdr->tid));

	/* A process that does its own RMPP sends many packets under one ID. */
	if ((segmented || !ib_mad_is_rmpp(hdr)) &&
	    ib_umad_find_transaction(agent, hdr, be16_to_cpu(message->hdr.lid),
				     ib_mad_is_response(hdr)))
		return -EINVAL;
	if (!ib_umad_charge(message, &file->sending))
		return -ENOBUFS;
	return ib_umad_post_send(agent, message, segmented);
}

ssize_t ib_umad_write(struct file *filp, const char __user *from, size_t count, loff_t *pos)
{
	struct umad_file *file = filp->private_data;
	size_t header_size = min(READ_ONCE(file->header_size), sizeof(struct ib_user_mad_hdr));
	struct umad_message *message;
	int err = 0;

	if (count < header_size + IB_MGMT_RMPP_HDR || count - header_size > UMAD_MAX_MESSAGE)
		return -EINVAL;
	message = ib_umad_alloc_message(count - header_size);
	if (!message)
		return -ENOMEM;
	message->len = count - header_size;
	if (copy_from_user(&message->hdr, from, header_size) ||
	    copy_from_user(message->mad, from + header_size, message->len))
		err = -EFAULT;

	guard(mutex)(&file->mutex);
	err = err ?: ib_umad_start_send(file, message);
	if (!err)
		return count;
	ib_umad_free_message(message);
	return err;
}
