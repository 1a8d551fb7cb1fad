// SPDX-License-Identifier: GPL-2.0
/*
 * Multi-packet transfers (RMPP). A sender has one datagram out at a time, and
 * waits for an ACK by posting the last of its window with a timeout. The file's
 * mutex covers everything here.
 */

#include <linux/slab.h>

#include "rmpp.h"

#define RMPP_VERSION		1
#define RMPP_NO_RESPONSE_TIME	GENMASK(7, 3)

#define RMPP_ACK_TIMEOUT_MS	2000U
#define RMPP_WINDOW		64
#define RMPP_MAX_TRANSFERS	256
/* How often an agent that has transfers looks for those whose time is up */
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

/* A packet that has just come */
struct arrival {
	struct umad_agent *agent;
	struct ib_mad_recv_wc *received;
	const struct mad_segment *segment;
	unsigned int headers;
	u32 number;
};

static void set_rmpp_header(struct mad_segment *segment, u8 type, u8 flags, u32 number,
			    u32 length_or_window)
{
	segment->version = RMPP_VERSION;
	segment->type = type;
	segment->flags = RMPP_NO_RESPONSE_TIME | RMPP_ACTIVE | flags;
	segment->status = RMPP_OK;
	segment->number = cpu_to_be32(number);
	segment->length_or_window = cpu_to_be32(length_or_window);
}

/* A length counts the class's header in each segment, as well as the data. */
static int post_segment(struct umad_send *send)
{
	struct umad_message *message = send->message;
	struct umad_window *window = &send->window;
	unsigned int headers = mad_segment_headers(umad_header(message)->mgmt_class);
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
	set_rmpp_header(send->buf->mad, RMPP_DATA,
			(first ? RMPP_FIRST : 0) | (last ? RMPP_LAST : 0), number, length);

	window->next = number + 1;
	window->waiting = number == window->limit;
	window->woken = false;
	send->buf->timeout_ms = window->waiting ?
		min_not_zero(message->hdr.timeout_ms, RMPP_ACK_TIMEOUT_MS) : 0;
	return ib_post_send_mad(send->buf, NULL);
}

int umad_start_segments(struct umad_send *send)
{
	struct umad_message *message = send->message;
	unsigned int headers = mad_segment_headers(umad_header(message)->mgmt_class);

	send->window = (struct umad_window){
		.count = DIV_ROUND_UP(message->len - headers, IB_MGMT_MAD_SIZE - headers) ?: 1,
		.next = 1,
		.limit = 1,
		.retries_left = message->hdr.retries,
	};
	return post_segment(send);
}

/* The last datagram has come back. Returns whether there is another out now. */
bool umad_continue_segments(struct umad_send *send, enum ib_wc_status status)
{
	struct umad_window *window = &send->window;

	if (window->acked == window->count)
		return false;
	if (status != IB_WC_SUCCESS && !window->woken) {
		if (!window->retries_left--)
			return false;
		window->next = window->acked + 1;
	}
	return !post_segment(send);
}

/* What is lost here, the other side's timer makes up for. */
static void reply(const struct arrival *arrival, u8 type, enum rmpp_status status, u32 number,
		  u32 limit)
{
	const struct ib_mad_recv_wc *received = arrival->received;
	struct ib_mad_agent *mad_agent = arrival->agent->mad;
	struct ib_mad_send_buf *buf;
	struct mad_segment *segment;

	buf = ib_create_send_mad(mad_agent, received->wc->src_qp, received->wc->pkey_index, 0,
				 arrival->headers, 0, GFP_KERNEL, IB_MGMT_BASE_VERSION);
	if (IS_ERR(buf))
		return;
	memcpy(buf->mad, received->recv_buf.mad, arrival->headers);
	segment = buf->mad;
	segment->hdr.method ^= IB_MGMT_METHOD_RESP;
	set_rmpp_header(segment, type, 0, number, limit);
	segment->status = status;

	buf->ah = ib_create_ah_from_wc(mad_agent->qp->pd, received->wc, received->recv_buf.grh,
				       mad_agent->port_num);
	if (IS_ERR(buf->ah) || ib_post_send_mad(buf, NULL))
		umad_free_buf(buf);
}

static struct umad_send *find_send(const struct arrival *arrival)
{
	return umad_find_send(arrival->agent, &arrival->segment->hdr, arrival->received->wc->slid);
}

static void wake_sender(struct umad_send *send)
{
	if (send->window.waiting) {
		send->window.woken = true;
		ib_cancel_mad(send->buf);
	}
}

/* A request then waits for its response, which may start with a window of one. */
static void all_acknowledged(const struct arrival *arrival, struct umad_send *send)
{
	u32 timeout_ms = send->message->hdr.timeout_ms;

	if (!timeout_ms || mad_is_response(umad_header(send->message)))
		return umad_settle(send);
	ib_modify_mad(send->buf, timeout_ms);
	reply(arrival, RMPP_ACK, RMPP_OK, 0, 1);
}

static enum rmpp_status receive_ack(const struct arrival *arrival)
{
	u32 limit = be32_to_cpu(arrival->segment->length_or_window);
	struct umad_send *send = find_send(arrival);
	struct umad_window *window;

	if (limit < arrival->number)
		return RMPP_WINDOW_TOO_SMALL;
	if (!send || send->window.acked == send->window.count)
		return RMPP_OK;
	window = &send->window;
	if (arrival->number > window->limit)
		return RMPP_SEGMENT_TOO_BIG;

	if (arrival->number > window->acked) {
		window->acked = arrival->number;
		window->next = max(window->next, window->acked + 1);
		window->retries_left = send->message->hdr.retries;
	}
	window->limit = clamp(limit, window->limit, window->count);

	if (window->acked == window->count)
		all_acknowledged(arrival, send);
	else if (window->next <= window->limit)
		wake_sender(send);
	return RMPP_OK;
}

static void drop_transfer(struct rmpp_transfer *transfer)
{
	list_del(&transfer->node);
	umad_free_message(transfer->message);
	kfree(transfer);
}

static void watch_transfers(struct umad_agent *agent)
{
	if (!list_empty(&agent->transfers))
		queue_delayed_work(system_unbound_wq, &agent->expiry_work, RMPP_EXPIRY_INTERVAL);
}

static void expire_transfers(struct work_struct *work)
{
	struct umad_agent *agent = container_of(work, struct umad_agent, expiry_work.work);
	struct rmpp_transfer *transfer, *next;

	guard(mutex)(&agent->file->mutex);
	list_for_each_entry_safe(transfer, next, &agent->transfers, node)
		if (time_after(jiffies, transfer->expires))
			drop_transfer(transfer);
	watch_transfers(agent);
}

void umad_init_transfers(struct umad_agent *agent)
{
	INIT_LIST_HEAD(&agent->transfers);
	INIT_DELAYED_WORK(&agent->expiry_work, expire_transfers);
}

/* For an agent that receives no more. Takes the mutex itself. */
void umad_drop_transfers(struct umad_agent *agent)
{
	struct rmpp_transfer *transfer, *next;

	disable_delayed_work_sync(&agent->expiry_work);
	guard(mutex)(&agent->file->mutex);
	list_for_each_entry_safe(transfer, next, &agent->transfers, node)
		drop_transfer(transfer);
}

/* Also forgets the oldest if there are too many. */
static struct rmpp_transfer *find_transfer(const struct arrival *arrival)
{
	const struct ib_mad_hdr *hdr = &arrival->segment->hdr;
	const struct ib_wc *wc = arrival->received->wc;
	struct rmpp_transfer *transfer, *older;
	unsigned int count = 0;

	list_for_each_entry_safe_reverse(transfer, older, &arrival->agent->transfers, node) {
		if (++count > RMPP_MAX_TRANSFERS)
			drop_transfer(transfer);
		else if (transfer->hdr.tid == hdr->tid && transfer->hdr.method == hdr->method &&
			 transfer->hdr.mgmt_class == hdr->mgmt_class &&
			 transfer->hdr.class_version == hdr->class_version &&
			 transfer->slid == wc->slid && transfer->src_qp == wc->src_qp)
			return transfer;
	}
	return NULL;
}

static struct rmpp_transfer *begin_transfer(const struct arrival *arrival)
{
	struct rmpp_transfer *transfer __free(kfree) = kmalloc(sizeof(*transfer), GFP_KERNEL);
	struct umad_agent *agent = arrival->agent;
	struct umad_message *message;

	if (!transfer)
		return NULL;
	message = umad_copy_received(agent, arrival->received, &agent->file->assembling);
	if (!message)
		return NULL;
	message->len = arrival->headers;
	*transfer = (struct rmpp_transfer){
		.hdr = arrival->segment->hdr,
		.slid = arrival->received->wc->slid,
		.src_qp = arrival->received->wc->src_qp,
		.expires = jiffies + RMPP_TRANSFER_TIME,
		.limit = 1,
		.message = message,
	};
	list_add_tail(&transfer->node, &agent->transfers);
	watch_transfers(agent);
	return_ptr(transfer);
}

/* The sender's own word on the total is optional, and would let it reserve memory. */
static bool grow(struct rmpp_transfer *transfer)
{
	struct umad_message *old = transfer->message, *new;

	new = old->room < UMAD_MAX_MESSAGE ? umad_alloc_message(2 * old->room) : NULL;
	if (!new || !umad_charge(new, old->account)) {
		umad_free_message(new);
		return false;
	}
	new->hdr = old->hdr;
	new->len = old->len;
	memcpy(new->mad, old->mad, old->len);
	umad_free_message(old);
	transfer->message = new;
	return true;
}

static enum rmpp_status append(struct rmpp_transfer *transfer, const struct arrival *arrival)
{
	u32 room = IB_MGMT_MAD_SIZE - arrival->headers, len = room;
	struct umad_message *message;

	if (arrival->segment->flags & RMPP_LAST)
		len = be32_to_cpu(arrival->segment->length_or_window) -
		      (arrival->headers - IB_MGMT_RMPP_HDR);
	if (len > room)
		return RMPP_BAD_LENGTH;
	if (transfer->message->len + len > transfer->message->room && !grow(transfer))
		return RMPP_NO_RESOURCES;

	message = transfer->message;
	memcpy(message->mad + message->len,
	       (const u8 *)arrival->received->recv_buf.mad + arrival->headers, len);
	message->len += len;
	transfer->received++;
	return RMPP_OK;
}

static void complete_transfer(struct rmpp_transfer *transfer, const struct arrival *arrival)
{
	struct umad_send *request = mad_is_response(&transfer->hdr) ? find_send(arrival) : NULL;

	if (request)
		umad_settle(request);
	if (request || !mad_is_response(&transfer->hdr))
		umad_deliver(arrival->agent->file, transfer->message);
	else
		umad_free_message(transfer->message);
	transfer->message = NULL;
	transfer->expires = jiffies + RMPP_LINGER_TIME;
}

static bool is_wanted(const struct arrival *arrival)
{
	return !mad_is_response(&arrival->segment->hdr) || find_send(arrival);
}

/* A segment after a gap is dropped, and comes again when the sender's time runs out. */
static enum rmpp_status receive_data(const struct arrival *arrival)
{
	struct rmpp_transfer *transfer = find_transfer(arrival);
	bool first = arrival->segment->flags & RMPP_FIRST;
	enum rmpp_status status;

	if (first ? arrival->number != 1 : arrival->number < 2)
		return RMPP_BAD_FIRST;
	if (!transfer && !(first && is_wanted(arrival)))
		return RMPP_OK;
	transfer = transfer ?: begin_transfer(arrival);
	if (!transfer)
		return RMPP_NO_RESOURCES;

	if (arrival->number > transfer->received) {
		if (!transfer->message || arrival->number != transfer->received + 1)
			return RMPP_OK;
		status = append(transfer, arrival);
		if (status)
			return status;

		if (arrival->segment->flags & RMPP_LAST) {
			if (!umad_charge(transfer->message, &arrival->agent->file->receiving))
				return RMPP_NO_RESOURCES;
			complete_transfer(transfer, arrival);
		} else if (transfer->received == transfer->limit) {
			transfer->limit += RMPP_WINDOW;
		} else {
			return RMPP_OK;
		}
	}
	reply(arrival, RMPP_ACK, RMPP_OK, transfer->received, transfer->limit);
	return RMPP_OK;
}

/* A request that is given up is reported as timed out. */
static void give_up(const struct arrival *arrival)
{
	struct rmpp_transfer *transfer = find_transfer(arrival);
	struct umad_send *send = find_send(arrival);

	if (transfer && transfer->message)
		drop_transfer(transfer);
	if (send && send->window.count) {
		send->window.acked = send->window.count;
		ib_cancel_mad(send->buf);
	}
}

static enum rmpp_status receive(const struct arrival *arrival)
{
	const struct mad_segment *segment = arrival->segment;

	if (segment->version != RMPP_VERSION)
		return RMPP_BAD_VERSION;
	if (segment->type != RMPP_DATA && segment->type != RMPP_ACK)
		return RMPP_BAD_TYPE;
	if (segment->status)
		return RMPP_BAD_STATUS;
	return segment->type == RMPP_DATA ? receive_data(arrival) : receive_ack(arrival);
}

void umad_receive_segment(struct umad_agent *agent, struct ib_mad_recv_wc *received)
{
	const struct mad_segment *segment = (const void *)received->recv_buf.mad;
	const struct arrival arrival = {
		.agent = agent,
		.received = received,
		.segment = segment,
		.headers = mad_segment_headers(segment->hdr.mgmt_class),
		.number = be32_to_cpu(segment->number),
	};
	enum rmpp_status status;

	/* Never answered, or two nodes could abort each other for ever. */
	if (segment->type == RMPP_STOP || segment->type == RMPP_ABORT)
		return give_up(&arrival);

	status = receive(&arrival);
	if (!status)
		return;
	give_up(&arrival);
	reply(&arrival, status == RMPP_NO_RESOURCES ? RMPP_STOP : RMPP_ABORT, status, 0, 0);
}
