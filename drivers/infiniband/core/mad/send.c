// SPDX-License-Identifier: GPL-2.0
/*
 * A send's life. Four things can happen to it in any order: the adapter gives
 * it back, a response arrives, it is cancelled, and its time runs out. The first
 * of the last three settles its outcome. It finishes once it is both settled
 * and out of the adapter's hands, and only mad_finish_work() calls its handler.
 * Its clock runs only while the adapter does not have it.
 */

#include <linux/slab.h>

#include "../log.h"
#include "../shared/mad_format.h"
#include "route.h"
#include "send.h"
#include "trace.h"

static const u8 mad_next_states[] = {
	[MAD_IDLE]	= BIT(MAD_QUEUED) | BIT(MAD_POSTED),
	[MAD_QUEUED]	= BIT(MAD_POSTED) | BIT(MAD_WAITING) | BIT(MAD_FINISHED),
	[MAD_POSTED]	= BIT(MAD_QUEUED) | BIT(MAD_WAITING) | BIT(MAD_FINISHED),
	[MAD_WAITING]	= BIT(MAD_QUEUED) | BIT(MAD_POSTED) | BIT(MAD_FINISHED),
	[MAD_FINISHED]	= 0,	/* mad_finish_work() makes it idle */
};

/* Puts a send into a state, and on a list just before @position. */
static void move(struct mad_send *send, enum mad_send_state state, struct list_head *position)
{
	struct mad_qp *qp = qp_of(send);

	lockdep_assert_held(&qp->port->lock);
	WARN_ON_ONCE(!(mad_next_states[send->state] & BIT(state)));
	qp->nr_queued += (state == MAD_QUEUED) - (send->state == MAD_QUEUED);
	send->state = state;
	list_move_tail(&send->node, position);
}

static void record_outcome(struct mad_send *send, enum ib_wc_status outcome)
{
	if (!send->settled)
		send->outcome = outcome;
	send->settled = true;
}

/* For a send that the adapter does not have */
static void finish(struct mad_send *send, enum ib_wc_status outcome)
{
	struct mad_port *port = qp_of(send)->port;

	record_outcome(send, outcome);
	move(send, MAD_FINISHED, &port->finished);
	queue_work(port->wq, &port->finish_work);
}

static void settle(struct mad_send *send, enum ib_wc_status outcome)
{
	if (send->state == MAD_POSTED)
		record_outcome(send, outcome);
	else if (send->state != MAD_FINISHED)
		finish(send, outcome);
}

static void post_queued(struct mad_qp *qp)
{
	while (qp->nr_queued && qp->nr_posted < mad_send_queue_size) {
		struct mad_send *send = list_first_entry(&qp->queued, struct mad_send, node);

		if (!qp->running || ib_post_send(qp->ib, &send->wr.wr, NULL)) {
			finish(send, IB_WC_GENERAL_ERR);
			continue;
		}
		move(send, MAD_POSTED, &qp->posted);
		qp->nr_posted++;
	}
}

static void transmit(struct mad_send *send)
{
	struct mad_qp *qp = qp_of(send);

	trace_ib_mad_send(qp, send->wr.ah->dlid, &send->mad.mad_hdr);
	send->behind_failure = false;
	if (send->local) {
		move(send, MAD_POSTED, &qp->port->local);
		queue_work(qp->port->wq, &qp->port->local_work);
	} else {
		move(send, MAD_QUEUED, &qp->queued);
		post_queued(qp);
	}
}

static void set_timer(struct mad_port *port)
{
	struct mad_send *next = list_first_entry_or_null(&port->waiting, struct mad_send, node);

	if (next)
		mod_delayed_work(port->wq, &port->timeout_work,
				 max((long)(next->deadline - jiffies), 0L));
}

/* Returns the place in the waiting list that belongs to the send's new deadline. */
static struct list_head *start_clock(struct mad_send *send)
{
	struct mad_port *port = qp_of(send)->port;
	struct mad_send *earlier;

	list_del_init(&send->node);
	send->deadline = jiffies + msecs_to_jiffies(send->timeout_ms);
	list_for_each_entry_reverse(earlier, &port->waiting, node)
		if (!time_after(earlier->deadline, send->deadline))
			return earlier->node.next;
	return port->waiting.next;
}

static void await_response(struct mad_send *send)
{
	move(send, MAD_WAITING, start_clock(send));
	set_timer(qp_of(send)->port);
}

/* As if on the wire: a request that has a retry left is repeated when its time is up. */
static void lose(struct mad_send *send, enum ib_wc_status outcome)
{
	if (!send->settled && send->timeout_ms && send->retries_left > 0)
		await_response(send);
	else
		finish(send, outcome);
}

/* One that was flushed for another's fault has not been tried, so it keeps all its retries. */
static void given_back(struct mad_send *send, enum ib_wc_status status)
{
	trace_ib_mad_send_done(qp_of(send), &send->mad.mad_hdr, status);
	if (!send->settled && status == IB_WC_WR_FLUSH_ERR && send->behind_failure)
		transmit(send);
	else if (status == IB_WC_WR_FLUSH_ERR)
		lose(send, status);
	else if (send->settled || status != IB_WC_SUCCESS || !send->timeout_ms)
		finish(send, status);
	else
		await_response(send);
}

/* One failed datagram stops the whole send queue, and flushes those behind it. */
static void resume_sending(struct mad_qp *qp, enum ib_wc_status status)
{
	struct ib_qp_attr attr = { .cur_qp_state = IB_QPS_SQE, .qp_state = IB_QPS_RTS };
	struct mad_send *send;

	ib_warn(qp->port->device, "port %u: a send on QP%u failed: %s\n", qp->port->num,
		qp->ib->qp_num, ib_wc_status_msg(status));
	if (ib_modify_qp(qp->ib, &attr, IB_QP_STATE | IB_QP_CUR_STATE)) {
		mad_restart(qp);
		return;
	}

	spin_lock_irq(&qp->port->lock);
	list_for_each_entry(send, &qp->posted, node)
		send->behind_failure = true;
	spin_unlock_irq(&qp->port->lock);
}

static void mad_send_completed(struct ib_cq *cq, struct ib_wc *wc)
{
	struct mad_send *send = container_of(wc->wr_cqe, struct mad_send, cqe);
	struct mad_qp *qp = qp_of(send);

	if (wc->status != IB_WC_SUCCESS && wc->status != IB_WC_WR_FLUSH_ERR)
		resume_sending(qp, wc->status);

	spin_lock_irq(&qp->port->lock);
	qp->nr_posted--;
	qp->nr_returned++;
	given_back(send, wc->status);
	post_queued(qp);
	spin_unlock_irq(&qp->port->lock);
}

/* Only the port's workqueue takes sends off this list, so the result stays valid there. */
struct mad_send *ib_mad_first_local_send(struct mad_port *port)
{
	struct mad_send *first;

	spin_lock_irq(&port->lock);
	first = list_first_entry_or_null(&port->local, struct mad_send, node);
	spin_unlock_irq(&port->lock);
	return first;
}

void ib_mad_complete_local_send(struct mad_send *send)
{
	struct mad_port *port = qp_of(send)->port;

	spin_lock_irq(&port->lock);
	given_back(send, IB_WC_SUCCESS);
	spin_unlock_irq(&port->lock);
}

static void mad_timeout_work(struct work_struct *work)
{
	struct mad_port *port = container_of(work, struct mad_port, timeout_work.work);
	struct mad_send *send, *next;
	int count = 0;

	spin_lock_irq(&port->lock);
	list_for_each_entry_safe(send, next, &port->waiting, node) {
		if (count++ == MAD_BATCH || time_before(jiffies, send->deadline))
			break;
		if (send->retries_left-- > 0)
			transmit(send);
		else
			finish(send, IB_WC_RESP_TIMEOUT_ERR);
	}
	set_timer(port);
	spin_unlock_irq(&port->lock);
}

/* Makes up to MAD_BATCH finished sends idle, and returns how many. */
static int take_finished(struct mad_port *port, struct mad_send **batch)
{
	struct mad_send *send, *next;
	int count = 0;

	spin_lock_irq(&port->lock);
	list_for_each_entry_safe(send, next, &port->finished, node) {
		if (count == MAD_BATCH) {
			queue_work(port->wq, &port->finish_work);
			break;
		}
		send->state = MAD_IDLE;
		list_del_init(&send->node);
		list_del(&send->agent_node);
		batch[count++] = send;
	}
	spin_unlock_irq(&port->lock);
	return count;
}

static void mad_finish_work(struct work_struct *work)
{
	struct mad_port *port = container_of(work, struct mad_port, finish_work);
	struct mad_send *batch[MAD_BATCH];
	int count = take_finished(port, batch);

	for (int i = 0; i < count; i++) {
		struct mad_send *send = batch[i];
		struct ib_mad_send_wc wc = { .send_buf = &send->buf, .status = send->outcome };
		struct ib_mad_agent *agent = send->buf.mad_agent;

		ib_dma_unmap_single(port->device, send->sge.addr, sizeof(send->mad), DMA_TO_DEVICE);
		trace_ib_mad_finish(qp_of(send), &send->mad.mad_hdr, wc.status);
		agent->send_handler(agent, &wc);
		cond_resched();
	}
	wake_up_all(&port->sends_done);
}

/* Returns the request that a response answers. It stays valid until the present work item ends. */
struct mad_send *mad_settle_request(struct mad_agent *agent, const struct ib_mad_hdr *response)
{
	struct mad_send *send, *answered = NULL;

	spin_lock_irq(&agent->qp->port->lock);
	list_for_each_entry(send, &agent->sends, agent_node) {
		const struct ib_mad_hdr *request = &send->mad.mad_hdr;

		if (send->timeout_ms && !send->settled && request->tid == response->tid &&
		    request->mgmt_class == response->mgmt_class) {
			settle(send, IB_WC_SUCCESS);
			answered = send;
			break;
		}
	}
	spin_unlock_irq(&agent->qp->port->lock);
	return answered;
}

void mad_cancel_sends(struct mad_agent *agent)
{
	struct mad_send *send;

	list_for_each_entry(send, &agent->sends, agent_node)
		settle(send, IB_WC_WR_FLUSH_ERR);
}

/* For a QP that has been reset, and so will give nothing back */
void mad_fail_sends(struct mad_qp *qp)
{
	struct mad_send *send, *next;

	spin_lock_irq(&qp->port->lock);
	list_for_each_entry_safe(send, next, &qp->posted, node)
		lose(send, IB_WC_GENERAL_ERR);
	list_for_each_entry_safe(send, next, &qp->queued, node)
		lose(send, IB_WC_GENERAL_ERR);
	qp->nr_posted = 0;
	spin_unlock_irq(&qp->port->lock);
}

/* For an adapter that has died, and so will receive no response */
void mad_fail_waiting(struct mad_port *port)
{
	struct mad_send *send, *next;

	spin_lock_irq(&port->lock);
	list_for_each_entry_safe(send, next, &port->waiting, node)
		finish(send, IB_WC_GENERAL_ERR);
	spin_unlock_irq(&port->lock);
}

/**
 * ib_create_send_mad() - allocate a zeroed datagram for sending
 * @agent: the sender
 * @remote_qpn: the receiving QP
 * @pkey_index: its partition
 * @rmpp_active: must be 0
 * @hdr_len: the size of its class's headers
 * @data_len: that of its data; together they fit one datagram
 * @gfp: how to allocate
 * @base_version: must be IB_MGMT_BASE_VERSION
 *
 * Return: a buffer whose MAD and address the caller fills in, or an ERR_PTR().
 */
struct ib_mad_send_buf *ib_create_send_mad(struct ib_mad_agent *agent, u32 remote_qpn,
					   u16 pkey_index, int rmpp_active, int hdr_len,
					   int data_len, gfp_t gfp, u8 base_version)
{
	struct mad_send *send;

	if (rmpp_active || base_version != IB_MGMT_BASE_VERSION ||
	    hdr_len + data_len > IB_MGMT_MAD_SIZE)
		return ERR_PTR(-EINVAL);
	send = kzalloc(sizeof(*send), gfp);
	if (!send)
		return ERR_PTR(-ENOMEM);

	send->buf.mad = &send->mad;
	send->buf.mad_agent = agent;
	INIT_LIST_HEAD(&send->node);
	send->cqe.done = mad_send_completed;
	send->sge = (struct ib_sge){
		.length = sizeof(send->mad),
		.lkey = agent->qp->pd->local_dma_lkey,
	};
	send->wr = (struct ib_ud_wr){
		.wr = {
			.wr_cqe = &send->cqe,
			.sg_list = &send->sge,
			.num_sge = 1,
			.opcode = IB_WR_SEND,
			.send_flags = IB_SEND_SIGNALED,
		},
		.remote_qpn = remote_qpn,
		.remote_qkey = IB_QP1_QKEY,
		.pkey_index = pkey_index,
	};
	return &send->buf;
}
EXPORT_SYMBOL_GPL(ib_create_send_mad);

/**
 * ib_free_send_mad() - free a datagram, but not its address handle
 * @buf: one that was not posted, or whose send handler has been called
 */
void ib_free_send_mad(struct ib_mad_send_buf *buf)
{
	struct mad_send *send = to_mad_send(buf);

	if (!WARN_ON_ONCE(send->state != MAD_IDLE))
		kfree(send);
}
EXPORT_SYMBOL_GPL(ib_free_send_mad);

static int start_send(struct mad_send *send)
{
	struct mad_agent *agent = to_mad_agent(send->buf.mad_agent);
	struct mad_port *port = agent->qp->port;
	enum mad_route route = MAD_ROUTE_WIRE;

	if (!send->buf.ah || !agent->pub.send_handler || send->buf.timeout_ms < 0)
		return -EINVAL;
	if (send->state != MAD_IDLE)
		return -EBUSY;
	if (agent->closing || !agent->qp->running)
		return -ENODEV;
	/* Peers cause answers, and must not fill memory with them while the link is stalled. */
	if (!send->buf.timeout_ms && agent->qp->nr_queued >= mad_recv_queue_size)
		return -ENOBUFS;
	if (mad_is_directed(&send->mad))
		route = mad_route_outgoing(send->buf.mad, port->num);
	if (route == MAD_ROUTE_DISCARD)
		return -EINVAL;

	send->sge.addr = ib_dma_map_single(port->device, &send->mad, sizeof(send->mad),
					   DMA_TO_DEVICE);
	if (ib_dma_mapping_error(port->device, send->sge.addr))
		return -ENOMEM;

	send->wr.ah = send->buf.ah;
	send->local = route == MAD_ROUTE_LOCAL;
	send->settled = false;
	send->timeout_ms = send->buf.timeout_ms;
	send->retries_left = send->buf.retries;
	list_add_tail(&send->agent_node, &agent->sends);
	transmit(send);
	return 0;
}

/**
 * ib_post_send_mad() - send a datagram, as soon as the send queue has room
 * @buf: belongs to the core until its send handler is called
 * @bad_buf: if not NULL, gets @buf on failure
 *
 * Context: Any.
 * Return: 0, or an error, and then the handler is not called. A datagram without
 * a timeout gets -ENOBUFS while recv_queue_size others are waiting for room.
 */
int ib_post_send_mad(struct ib_mad_send_buf *buf, struct ib_mad_send_buf **bad_buf)
{
	struct mad_send *send = to_mad_send(buf);
	struct mad_port *port = qp_of(send)->port;
	unsigned long flags;
	int err;

	spin_lock_irqsave(&port->lock, flags);
	err = start_send(send);
	spin_unlock_irqrestore(&port->lock, flags);

	if (err && bad_buf)
		*bad_buf = buf;
	return err;
}
EXPORT_SYMBOL_GPL(ib_post_send_mad);

static void set_timeout(struct mad_send *send, u32 timeout_ms)
{
	send->timeout_ms = timeout_ms;
	if (send->state == MAD_WAITING) {
		list_add_tail(&send->node, start_clock(send));
		set_timer(qp_of(send)->port);
	}
}

/**
 * ib_modify_mad() - give a request a new timeout, counted from now, or cancel it
 * @buf: a datagram that has not been freed
 * @timeout_ms: 0 cancels. Its send handler is still called, later.
 *
 * Context: Any.
 * Return: 0, or -EINVAL if its outcome is known already.
 */
int ib_modify_mad(struct ib_mad_send_buf *buf, u32 timeout_ms)
{
	struct mad_send *send = to_mad_send(buf);
	struct mad_port *port = qp_of(send)->port;
	unsigned long flags;
	int err = 0;

	spin_lock_irqsave(&port->lock, flags);
	if (send->state == MAD_IDLE || send->settled)
		err = -EINVAL;
	else if (timeout_ms)
		set_timeout(send, timeout_ms);
	else
		settle(send, IB_WC_WR_FLUSH_ERR);
	spin_unlock_irqrestore(&port->lock, flags);
	return err;
}
EXPORT_SYMBOL_GPL(ib_modify_mad);

void mad_init_sending(struct mad_port *port)
{
	INIT_LIST_HEAD(&port->local);
	INIT_LIST_HEAD(&port->waiting);
	INIT_LIST_HEAD(&port->finished);
	init_waitqueue_head(&port->sends_done);
	INIT_WORK(&port->finish_work, mad_finish_work);
	INIT_DELAYED_WORK(&port->timeout_work, mad_timeout_work);
}
