// SPDX-License-Identifier: GPL-2.0
/*
 * The reliable multi-packet protocol (RMPP; IBTA volume 1, 13.6). A sender has one
 * segment posted at a time, and waits for an ACK by posting the last of its window with a
 * timeout. The file's mutex covers everything here.
 */

#include <linux/slab.h>

#include "rmpp.h"

#define RMPP_VERSION		1
#define RMPP_NO_RESPONSE_TIME	GENMASK(7, 3)

#define RMPP_ACK_TIMEOUT_MS	2000U
#define RMPP_WINDOW		64
#define RMPP_MAX_TRANSFERS	256
/* How often an agent that has transfers checks them for expiry */
#define RMPP_EXPIRY_INTERVAL	HZ

enum { RMPP_DATA = 1, RMPP_ACK, RMPP_STOP, RMPP_ABORT };

enum rmpp_status {
	RMPP_OK,
	RMPP_NO_RESOURCES,
	RMPP_BAD_LENGTH = 119,
	RMPP_BAD_FIRST,
	RMPP_BAD_TYPE,
	RMPP_WINDOW_TOO_SMALL,
	RMPP_SEGMENT_TOO_BIG,
	RMPP_BAD_STATUS,
	RMPP_BAD_VERSION,
};

/* An incoming message */
struct rmpp_transfer {
	struct list_head node;
	struct ib_mad_hdr hdr;
	u32 slid;
	u32 src_qp;
	unsigned long expires;
	u32 received;
	u32 limit;
	struct umad_message *message;	/* NULL once it is complete */
};

/* A received RMPP packet */
struct rmpp_packet {
	struct umad_agent *agent;
	struct ib_mad_recv_wc *received;
	const struct rmpp_mad *segment;
	unsigned int headers;
	u32 number;
};

static void ib_rmpp_set_header(struct rmpp_mad *segment, u8 type, u8 flags, u32 number,
			       u32 paylen_newwin)
{
	segment->rmpp_version = RMPP_VERSION;
	segment->rmpp_type = type;
	segment->rmpp_rtime_flags = RMPP_NO_RESPONSE_TIME | RMPP_ACTIVE | flags;
	segment->rmpp_status = RMPP_OK;
	segment->seg_num = cpu_to_be32(number);
	segment->paylen_newwin = cpu_to_be32(paylen_newwin);
}

/* PayloadLength counts the class's header in each segment, as well as the data. */
static int ib_rmpp_post_segment(struct umad_send *send)
{
	struct umad_message *message = send->message;
	struct umad_window *window = &send->window;
	unsigned int headers = ib_mad_rmpp_data_offset(ib_umad_header(message)->mgmt_class);
	unsigned int class_header = headers - IB_MGMT_RMPP_HDR, room = IB_MGMT_MAD_SIZE - headers;
	u32 number = min(window->next, window->limit), length = 0;
	size_t start = headers + (size_t)(number - 1) * room;
	size_t len = min_t(size_t, message->len - start, room);
	bool first = number == 1, last = number == window->count;

	if (first)
		length = message->len - headers + window->count * class_header;
	else if (last)
		length = len + class_header;

	memcpy(send->buf->mad, message->mad, headers);
	memcpy_and_pad(send->buf->mad + headers, room, message->mad + start, len, 0);
	ib_rmpp_set_header(send->buf->mad, RMPP_DATA,
			   (first ? RMPP_FIRST : 0) | (last ? RMPP_LAST : 0), number, length);

	window->next = number + 1;
	window->waiting = number == window->limit;
	window->woken = false;
	send->buf->timeout_ms = window->waiting ?
		min_not_zero(message->hdr.timeout_ms, RMPP_ACK_TIMEOUT_MS) : 0;
	return ib_post_send_mad(send->buf, NULL);
}

int ib_rmpp_start_send(struct umad_send *send)
{
	struct umad_message *message = send->message;
	unsigned int headers = ib_mad_rmpp_data_offset(ib_umad_header(message)->mgmt_class);

	send->window = (struct umad_window){
		.count = DIV_ROUND_UP(message->len - headers, IB_MGMT_MAD_SIZE - headers) ?: 1,
		.next = 1,
		.limit = 1,
		.retries_left = message->hdr.retries,
	};
	return ib_rmpp_post_segment(send);
}

/* Called when the posted segment has finished. Returns whether another has been posted. */
bool ib_rmpp_continue_send(struct umad_send *send, enum ib_wc_status status)
{
	struct umad_window *window = &send->window;

	if (window->acked == window->count)
		return false;
	if (status != IB_WC_SUCCESS && !window->woken) {
		if (!window->retries_left--)
			return false;
		window->next = window->acked + 1;
	}
	return !ib_rmpp_post_segment(send);
}

/* Sends an ACK, STOP or ABORT. If that fails, the other side times out and retries. */
static void ib_rmpp_reply(const struct rmpp_packet *packet, u8 type, enum rmpp_status status,
			  u32 number, u32 limit)
{
	const struct ib_mad_recv_wc *received = packet->received;
	struct ib_mad_agent *mad_agent = packet->agent->mad;
	struct ib_mad_send_buf *buf;
	struct rmpp_mad *segment;

	buf = ib_create_send_mad(mad_agent, received->wc->src_qp, received->wc->pkey_index, 0,
				 packet->headers, 0, GFP_KERNEL, IB_MGMT_BASE_VERSION);
	if (IS_ERR(buf))
		return;
	memcpy(buf->mad, received->recv_buf.mad, packet->headers);
	segment = buf->mad;
	segment->hdr.method ^= IB_MGMT_METHOD_RESP;
	ib_rmpp_set_header(segment, type, 0, number, limit);
	segment->rmpp_status = status;

	buf->ah = ib_create_ah_from_wc(mad_agent->qp->pd, received->wc, received->recv_buf.grh,
				       mad_agent->port_num);
	if (IS_ERR(buf->ah) || ib_post_send_mad(buf, NULL))
		ib_umad_free_buf(buf);
}

static struct umad_send *ib_rmpp_find_send(const struct rmpp_packet *packet)
{
	return ib_umad_find_send(packet->agent, &packet->segment->hdr, packet->received->wc->slid);
}

static void ib_rmpp_wake_sender(struct umad_send *send)
{
	if (send->window.waiting) {
		send->window.woken = true;
		ib_cancel_mad(send->buf);
	}
}

/* A request then waits for its response, which may start with a window of one. */
static void ib_rmpp_send_acked(const struct rmpp_packet *packet, struct umad_send *send)
{
	u32 timeout_ms = send->message->hdr.timeout_ms;

	if (!timeout_ms || ib_mad_is_response(ib_umad_header(send->message)))
		return ib_umad_cancel_send(send);
	ib_modify_mad(send->buf, timeout_ms);
	ib_rmpp_reply(packet, RMPP_ACK, RMPP_OK, 0, 1);
}

static enum rmpp_status ib_rmpp_recv_ack(const struct rmpp_packet *packet)
{
	u32 limit = be32_to_cpu(packet->segment->paylen_newwin);
	struct umad_send *send = ib_rmpp_find_send(packet);
	struct umad_window *window;

	if (limit < packet->number)
		return RMPP_WINDOW_TOO_SMALL;
	if (!send || send->window.acked == send->window.count)
		return RMPP_OK;
	window = &send->window;
	if (packet->number > window->limit)
		return RMPP_SEGMENT_TOO_BIG;

	if (packet->number > window->acked) {
		window->acked = packet->number;
		window->next = max(window->next, window->acked + 1);
		window->retries_left = send->message->hdr.retries;
	}
	window->limit = clamp(limit, window->limit, window->count);

	if (window->acked == window->count)
		ib_rmpp_send_acked(packet, send);
	else if (window->next <= window->limit)
		ib_rmpp_wake_sender(send);
	return RMPP_OK;
}

static void ib_rmpp_drop_transfer(struct rmpp_transfer *transfer)
{
	list_del(&transfer->node);
	ib_umad_free_message(transfer->message);
	kfree(transfer);
}

static void ib_rmpp_schedule_expiry(struct umad_agent *agent)
{
	if (!list_empty(&agent->transfers))
		queue_delayed_work(system_dfl_wq, &agent->expiry_work, RMPP_EXPIRY_INTERVAL);
}

static void ib_rmpp_expiry_work(struct work_struct *work)
{
	struct umad_agent *agent = container_of(work, struct umad_agent, expiry_work.work);
	struct rmpp_transfer *transfer, *next;

	guard(mutex)(&agent->file->mutex);
	list_for_each_entry_safe(transfer, next, &agent->transfers, node)
		if (time_after(jiffies, transfer->expires))
			ib_rmpp_drop_transfer(transfer);
	ib_rmpp_schedule_expiry(agent);
}

void ib_rmpp_init_agent(struct umad_agent *agent)
{
	INIT_LIST_HEAD(&agent->transfers);
	INIT_DELAYED_WORK(&agent->expiry_work, ib_rmpp_expiry_work);
}

/* Frees the transfers of an agent that has been unregistered. Takes the file's mutex. */
void ib_rmpp_cleanup_agent(struct umad_agent *agent)
{
	struct rmpp_transfer *transfer, *next;

	disable_delayed_work_sync(&agent->expiry_work);
	guard(mutex)(&agent->file->mutex);
	list_for_each_entry_safe(transfer, next, &agent->transfers, node)
		ib_rmpp_drop_transfer(transfer);
}

/* Also drops the oldest transfers beyond RMPP_MAX_TRANSFERS. */
static struct rmpp_transfer *ib_rmpp_find_transfer(const struct rmpp_packet *packet)
{
	const struct ib_mad_hdr *hdr = &packet->segment->hdr;
	const struct ib_wc *wc = packet->received->wc;
	struct rmpp_transfer *transfer, *older;
	unsigned int count = 0;

	list_for_each_entry_safe_reverse(transfer, older, &packet->agent->transfers, node) {
		if (++count > RMPP_MAX_TRANSFERS)
			ib_rmpp_drop_transfer(transfer);
		else if (transfer->hdr.tid == hdr->tid && transfer->hdr.method == hdr->method &&
			 transfer->hdr.mgmt_class == hdr->mgmt_class &&
			 transfer->hdr.class_version == hdr->class_version &&
			 transfer->slid == wc->slid && transfer->src_qp == wc->src_qp)
			return transfer;
	}
	return NULL;
}

static struct rmpp_transfer *ib_rmpp_begin_transfer(const struct rmpp_packet *packet)
{
	struct rmpp_transfer *transfer __free(kfree) = kmalloc(sizeof(*transfer), GFP_KERNEL);
	struct umad_agent *agent = packet->agent;
	struct umad_message *message;

	if (!transfer)
		return NULL;
	message = ib_umad_copy_received(agent, packet->received, &agent->file->assembling);
	if (!message)
		return NULL;
	message->len = packet->headers;
	*transfer = (struct rmpp_transfer){
		.hdr = packet->segment->hdr,
		.slid = packet->received->wc->slid,
		.src_qp = packet->received->wc->src_qp,
		.expires = jiffies + RMPP_TRANSFER_TIME,
		.limit = 1,
		.message = message,
	};
	list_add_tail(&transfer->node, &agent->transfers);
	ib_rmpp_schedule_expiry(agent);
	return_ptr(transfer);
}

/*
 * Doubles the buffer. The first segment's PayloadLength is not used: it is optional, and
 * would let a peer reserve memory without sending data.
 */
static bool ib_rmpp_grow_message(struct rmpp_transfer *transfer)
{
	struct umad_message *old = transfer->message, *new;

	new = old->room < UMAD_MAX_MESSAGE ? ib_umad_alloc_message(2 * old->room) : NULL;
	if (!new || !ib_umad_charge(new, old->account)) {
		ib_umad_free_message(new);
		return false;
	}
	new->hdr = old->hdr;
	new->len = old->len;
	memcpy(new->mad, old->mad, old->len);
	ib_umad_free_message(old);
	transfer->message = new;
	return true;
}

static enum rmpp_status ib_rmpp_append_segment(struct rmpp_transfer *transfer,
					       const struct rmpp_packet *packet)
{
	u32 room = IB_MGMT_MAD_SIZE - packet->headers, len = room;
	struct umad_message *message;

	if (packet->segment->rmpp_rtime_flags & RMPP_LAST)
		len = be32_to_cpu(packet->segment->paylen_newwin) -
		      (packet->headers - IB_MGMT_RMPP_HDR);
	if (len > room)
		return RMPP_BAD_LENGTH;
	if (transfer->message->len + len > transfer->message->room &&
	    !ib_rmpp_grow_message(transfer))
		return RMPP_NO_RESOURCES;

	message = transfer->message;
	memcpy(message->mad + message->len,
	       (const u8 *)packet->received->recv_buf.mad + packet->headers, len);
	message->len += len;
	transfer->received++;
	return RMPP_OK;
}

static void ib_rmpp_complete_transfer(struct rmpp_transfer *transfer,
				      const struct rmpp_packet *packet)
{
	bool is_response = ib_mad_is_response(&transfer->hdr);
	struct umad_send *request = is_response ? ib_rmpp_find_send(packet) : NULL;

	if (request)
		ib_umad_cancel_send(request);
	if (request || !is_response)
		ib_umad_deliver(packet->agent->file, transfer->message);
	else
		ib_umad_free_message(transfer->message);
	transfer->message = NULL;
	transfer->expires = jiffies + RMPP_LINGER_TIME;
}

static bool ib_rmpp_is_expected(const struct rmpp_packet *packet)
{
	return !ib_mad_is_response(&packet->segment->hdr) || ib_rmpp_find_send(packet);
}

/* A segment after a gap is dropped. The sender resends it after its timeout. */
static enum rmpp_status ib_rmpp_recv_data(const struct rmpp_packet *packet)
{
	struct rmpp_transfer *transfer = ib_rmpp_find_transfer(packet);
	bool first = packet->segment->rmpp_rtime_flags & RMPP_FIRST;
	enum rmpp_status status;

	if (first ? packet->number != 1 : packet->number < 2)
		return RMPP_BAD_FIRST;
	if (!transfer && !(first && ib_rmpp_is_expected(packet)))
		return RMPP_OK;
	transfer = transfer ?: ib_rmpp_begin_transfer(packet);
	if (!transfer)
		return RMPP_NO_RESOURCES;

	if (packet->number > transfer->received) {
		if (!transfer->message || packet->number != transfer->received + 1)
			return RMPP_OK;
		status = ib_rmpp_append_segment(transfer, packet);
		if (status)
			return status;

		if (packet->segment->rmpp_rtime_flags & RMPP_LAST) {
			if (!ib_umad_charge(transfer->message, &packet->agent->file->receiving))
				return RMPP_NO_RESOURCES;
			ib_rmpp_complete_transfer(transfer, packet);
		} else if (transfer->received == transfer->limit) {
			transfer->limit += RMPP_WINDOW;
		} else {
			return RMPP_OK;
		}
	}
	ib_rmpp_reply(packet, RMPP_ACK, RMPP_OK, transfer->received, transfer->limit);
	return RMPP_OK;
}

/* A request whose transfer is aborted is reported as timed out. */
static void ib_rmpp_abort_transfer(const struct rmpp_packet *packet)
{
	struct rmpp_transfer *transfer = ib_rmpp_find_transfer(packet);
	struct umad_send *send = ib_rmpp_find_send(packet);

	if (transfer && transfer->message)
		ib_rmpp_drop_transfer(transfer);
	if (send && send->window.count) {
		send->window.acked = send->window.count;
		ib_cancel_mad(send->buf);
	}
}

static enum rmpp_status ib_rmpp_dispatch(const struct rmpp_packet *packet)
{
	const struct rmpp_mad *segment = packet->segment;

	if (segment->rmpp_version != RMPP_VERSION)
		return RMPP_BAD_VERSION;
	if (segment->rmpp_type != RMPP_DATA && segment->rmpp_type != RMPP_ACK)
		return RMPP_BAD_TYPE;
	if (segment->rmpp_status)
		return RMPP_BAD_STATUS;
	if (segment->rmpp_type == RMPP_DATA)
		return ib_rmpp_recv_data(packet);
	return ib_rmpp_recv_ack(packet);
}

void ib_rmpp_recv(struct umad_agent *agent, struct ib_mad_recv_wc *received)
{
	const struct rmpp_mad *segment = (const void *)received->recv_buf.mad;
	const struct rmpp_packet packet = {
		.agent = agent,
		.received = received,
		.segment = segment,
		.headers = ib_mad_rmpp_data_offset(segment->hdr.mgmt_class),
		.number = be32_to_cpu(segment->seg_num),
	};
	enum rmpp_status status;

	/* STOP and ABORT get no response, or two nodes could abort each other for ever. */
	if (segment->rmpp_type == RMPP_STOP || segment->rmpp_type == RMPP_ABORT)
		return ib_rmpp_abort_transfer(&packet);

	status = ib_rmpp_dispatch(&packet);
	if (!status)
		return;
	ib_rmpp_abort_transfer(&packet);
	ib_rmpp_reply(&packet, status == RMPP_NO_RESOURCES ? RMPP_STOP : RMPP_ABORT, status, 0, 0);
}
