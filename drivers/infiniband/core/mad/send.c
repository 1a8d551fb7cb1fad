// SPDX-License-Identifier: GPL-2.0
/*
 * Sending MADs. Four things can happen to a send, in any order: its work request
 * completes, a response arrives, it is cancelled, and it times out. The first of the last
 * three sets its status. It finishes once it has a status and no work request is posted,
 * and only ib_mad_finish_work() calls its handler. Its timeout starts when its work
 * request completes.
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
	[MAD_FINISHED]	= 0,	/* ib_mad_finish_work() makes it idle */
};

/* Puts a send into a state, and on a list just before @position. */
static void ib_mad_set_send_state(struct mad_send *send, enum mad_send_state state,
				  struct list_head *position)
{
	struct mad_qp *qp = ib_mad_send_qp(send);

	lockdep_assert_held(&qp->port->lock);
	WARN_ON_ONCE(!(mad_next_states[send->state] & BIT(state)));
	qp->nr_queued += (state == MAD_QUEUED) - (send->state == MAD_QUEUED);
	send->state = state;
	list_move_tail(&send->node, position);
}

static void ib_mad_set_status(struct mad_send *send, enum ib_wc_status status)
{
	if (!send->has_status)
		send->status = status;
	send->has_status = true;
}

/* For a send that has no work request posted */
static void ib_mad_finish_send(struct mad_send *send, enum ib_wc_status status)
{
	struct mad_port *port = ib_mad_send_qp(send)->port;

	ib_mad_set_status(send, status);
	ib_mad_set_send_state(send, MAD_FINISHED, &port->finished);
	queue_work(port->wq, &port->finish_work);
}

static void ib_mad_end_send(struct mad_send *send, enum ib_wc_status status)
{
	if (send->state == MAD_POSTED)
		ib_mad_set_status(send, status);
	else if (send->state != MAD_FINISHED)
		ib_mad_finish_send(send, status);
}

static void ib_mad_post_queued(struct mad_qp *qp)
{
	while (qp->nr_queued && qp->nr_posted < ib_mad_send_queue_size) {
		struct mad_send *send = list_first_entry(&qp->queued, struct mad_send, node);

		if (!qp->running || ib_post_send(qp->ib, &send->wr.wr, NULL)) {
			ib_mad_finish_send(send, IB_WC_GENERAL_ERR);
			continue;
		}
		ib_mad_set_send_state(send, MAD_POSTED, &qp->posted);
		qp->nr_posted++;
	}
}

static void ib_mad_transmit(struct mad_send *send)
{
	struct mad_qp *qp = ib_mad_send_qp(send);

	trace_ib_mad_send(qp, send->wr.ah->dlid, &send->mad.mad_hdr);
	send->behind_error = false;
	if (send->local) {
		ib_mad_set_send_state(send, MAD_POSTED, &qp->port->local);
		queue_work(qp->port->wq, &qp->port->local_work);
	} else {
		ib_mad_set_send_state(send, MAD_QUEUED, &qp->queued);
		ib_mad_post_queued(qp);
	}
}

static void ib_mad_set_timer(struct mad_port *port)
{
	struct mad_send *next = list_first_entry_or_null(&port->waiting, struct mad_send, node);

	if (next)
		mod_delayed_work(port->wq, &port->timeout_work,
				 max((long)(next->deadline - jiffies), 0L));
}

/* Starts the send's timeout, and returns its position in the sorted waiting list. */
static struct list_head *ib_mad_set_deadline(struct mad_send *send)
{
	struct mad_port *port = ib_mad_send_qp(send)->port;
	struct mad_send *earlier;

	list_del_init(&send->node);
	send->deadline = jiffies + msecs_to_jiffies(send->timeout_ms);
	list_for_each_entry_reverse(earlier, &port->waiting, node)
		if (!time_after(earlier->deadline, send->deadline))
			return earlier->node.next;
	return port->waiting.next;
}

static void ib_mad_await_response(struct mad_send *send)
{
	ib_mad_set_send_state(send, MAD_WAITING, ib_mad_set_deadline(send));
	ib_mad_set_timer(ib_mad_send_qp(send)->port);
}

/* Treats the MAD as lost on the wire: a request with a retry left is resent after its timeout. */
static void ib_mad_retry_or_finish(struct mad_send *send, enum ib_wc_status status)
{
	if (!send->has_status && send->timeout_ms && send->retries_left > 0)
		ib_mad_await_response(send);
	else
		ib_mad_finish_send(send, status);
}

/* A send that was flushed behind a failed one was never tried, so reposting costs it no retry. */
static void ib_mad_handle_completion(struct mad_send *send, enum ib_wc_status status)
{
	trace_ib_mad_send_done(ib_mad_send_qp(send), &send->mad.mad_hdr, status);
	if (!send->has_status && status == IB_WC_WR_FLUSH_ERR && send->behind_error)
		ib_mad_transmit(send);
	else if (status == IB_WC_WR_FLUSH_ERR)
		ib_mad_retry_or_finish(send, status);
	else if (send->has_status || status != IB_WC_SUCCESS || !send->timeout_ms)
		ib_mad_finish_send(send, status);
	else
		ib_mad_await_response(send);
}

/* A failed send moves a UD QP to SQE, which flushes the sends behind it. */
static void ib_mad_recover_from_sqe(struct mad_qp *qp, enum ib_wc_status status)
{
	struct ib_qp_attr attr = { .cur_qp_state = IB_QPS_SQE, .qp_state = IB_QPS_RTS };
	struct mad_send *send;

	ib_warn(qp->port->device, "port %u: a send on QP%u failed: %s\n", qp->port->num,
		qp->ib->qp_num, ib_wc_status_msg(status));
	if (ib_modify_qp(qp->ib, &attr, IB_QP_STATE | IB_QP_CUR_STATE)) {
		ib_mad_schedule_restart(qp);
		return;
	}

	spin_lock_irq(&qp->port->lock);
	list_for_each_entry(send, &qp->posted, node)
		send->behind_error = true;
	spin_unlock_irq(&qp->port->lock);
}

static void ib_mad_send_done(struct ib_cq *cq, struct ib_wc *wc)
{
	struct mad_send *send = container_of(wc->wr_cqe, struct mad_send, cqe);
	struct mad_qp *qp = ib_mad_send_qp(send);

	if (wc->status != IB_WC_SUCCESS && wc->status != IB_WC_WR_FLUSH_ERR)
		ib_mad_recover_from_sqe(qp, wc->status);

	spin_lock_irq(&qp->port->lock);
	qp->nr_posted--;
	qp->nr_completed++;
	ib_mad_handle_completion(send, wc->status);
	ib_mad_post_queued(qp);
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
	struct mad_port *port = ib_mad_send_qp(send)->port;

	spin_lock_irq(&port->lock);
	ib_mad_handle_completion(send, IB_WC_SUCCESS);
	spin_unlock_irq(&port->lock);
}

static void ib_mad_timeout_work(struct work_struct *work)
{
	struct mad_port *port = container_of(work, struct mad_port, timeout_work.work);
	struct mad_send *send, *next;
	int count = 0;

	spin_lock_irq(&port->lock);
	list_for_each_entry_safe(send, next, &port->waiting, node) {
		if (count++ == MAD_BATCH || time_before(jiffies, send->deadline))
			break;
		if (send->retries_left-- > 0)
			ib_mad_transmit(send);
		else
			ib_mad_finish_send(send, IB_WC_RESP_TIMEOUT_ERR);
	}
	ib_mad_set_timer(port);
	spin_unlock_irq(&port->lock);
}

/* Makes up to MAD_BATCH finished sends idle, and returns how many. */
static int ib_mad_take_finished(struct mad_port *port, struct mad_send **batch)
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

static void ib_mad_finish_work(struct work_struct *work)
{
	struct mad_port *port = container_of(work, struct mad_port, finish_work);
	struct mad_send *batch[MAD_BATCH];
	int count = ib_mad_take_finished(port, batch);

	for (int i = 0; i < count; i++) {
		struct mad_send *send = batch[i];
		struct ib_mad_send_wc wc = {
			.send_buf = &send->buf,
			.status = send->status,
			.resends = max(send->buf.retries - max(send->retries_left, 0), 0),
		};
		struct ib_mad_agent *agent = send->buf.mad_agent;

		ib_dma_unmap_single(port->device, send->sge.addr, sizeof(send->mad), DMA_TO_DEVICE);
		trace_ib_mad_finish(ib_mad_send_qp(send), &send->mad.mad_hdr, wc.status);
		agent->send_handler(agent, &wc);
		cond_resched();
	}
	wake_up_all(&port->sends_done);
}

/* Returns the request that a response matches. It stays valid until the caller's work item ends. */
struct mad_send *ib_mad_match_request(struct mad_agent *agent, const struct ib_mad_hdr *response)
{
	struct mad_send *send, *answered = NULL;

	spin_lock_irq(&agent->qp->port->lock);
	list_for_each_entry(send, &agent->sends, agent_node) {
		const struct ib_mad_hdr *request = &send->mad.mad_hdr;

		if (send->timeout_ms && !send->has_status && request->tid == response->tid &&
		    request->mgmt_class == response->mgmt_class) {
			ib_mad_end_send(send, IB_WC_SUCCESS);
			answered = send;
			break;
		}
	}
	spin_unlock_irq(&agent->qp->port->lock);
	return answered;
}

void ib_mad_cancel_sends(struct mad_agent *agent)
{
	struct mad_send *send;

	list_for_each_entry(send, &agent->sends, agent_node)
		ib_mad_end_send(send, IB_WC_WR_FLUSH_ERR);
}

/* For a QP that has been reset, and so will complete none of its sends */
void ib_mad_fail_sends(struct mad_qp *qp)
{
	struct mad_send *send, *next;

	spin_lock_irq(&qp->port->lock);
	list_for_each_entry_safe(send, next, &qp->posted, node)
		ib_mad_retry_or_finish(send, IB_WC_GENERAL_ERR);
	list_for_each_entry_safe(send, next, &qp->queued, node)
		ib_mad_retry_or_finish(send, IB_WC_GENERAL_ERR);
	qp->nr_posted = 0;
	spin_unlock_irq(&qp->port->lock);
}

/* For an adapter that has died, and so will receive no response */
void ib_mad_fail_waiting(struct mad_port *port)
{
	struct mad_send *send, *next;

	spin_lock_irq(&port->lock);
	list_for_each_entry_safe(send, next, &port->waiting, node)
		ib_mad_finish_send(send, IB_WC_GENERAL_ERR);
	spin_unlock_irq(&port->lock);
}

/**
 * ib_create_send_mad() - allocate a zeroed MAD for sending
 * @agent: the sender
 * @remote_qpn: the receiving QP
 * @pkey_index: its partition
 * @rmpp_active: must be 0
 * @hdr_len: the size of its class's headers
 * @data_len: that of its data; together they fit one MAD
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
	send->cqe.done = ib_mad_send_done;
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
 * ib_free_send_mad() - free a MAD, but not its address handle
 * @buf: one that was not posted, or whose send handler has been called
 */
void ib_free_send_mad(struct ib_mad_send_buf *buf)
{
	struct mad_send *send = to_mad_send(buf);

	if (!WARN_ON_ONCE(send->state != MAD_IDLE))
		kfree(send);
}
EXPORT_SYMBOL_GPL(ib_free_send_mad);

static int ib_mad_start_send(struct mad_send *send)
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
	/* Peers cause responses, and must not fill memory with them while the link is stalled. */
	if (!send->buf.timeout_ms && agent->qp->nr_queued >= ib_mad_recv_queue_size)
		return -ENOBUFS;
	if (ib_mad_is_directed(&send->mad))
		route = ib_smp_route_send(send->buf.mad, port->num);
	if (route == MAD_ROUTE_DISCARD)
		return -EINVAL;

	send->sge.addr = ib_dma_map_single(port->device, &send->mad, sizeof(send->mad),
					   DMA_TO_DEVICE);
	if (ib_dma_mapping_error(port->device, send->sge.addr))
		return -ENOMEM;

	send->wr.ah = send->buf.ah;
	send->local = route == MAD_ROUTE_LOCAL;
	send->has_status = false;
	send->timeout_ms = send->buf.timeout_ms;
	send->retries_left = send->buf.retries;
	list_add_tail(&send->agent_node, &agent->sends);
	ib_mad_transmit(send);
	return 0;
}

/**
 * ib_post_send_mad() - send a MAD, as soon as the send queue has room
 * @buf: belongs to the core until its send handler is called
 * @bad_buf: if not NULL, gets @buf on failure
 *
 * Context: Any.
 * Return: 0, or an error, and then the handler is not called. A MAD without
 * a timeout gets -ENOBUFS while recv_queue_size others are waiting for room.
 */
int ib_post_send_mad(struct ib_mad_send_buf *buf, struct ib_mad_send_buf **bad_buf)
{
	struct mad_send *send = to_mad_send(buf);
	struct mad_port *port = ib_mad_send_qp(send)->port;
	unsigned long flags;
	int err;

	spin_lock_irqsave(&port->lock, flags);
	err = ib_mad_start_send(send);
	spin_unlock_irqrestore(&port->lock, flags);

	if (err && bad_buf)
		*bad_buf = buf;
	return err;
}
EXPORT_SYMBOL_GPL(ib_post_send_mad);

static void ib_mad_set_timeout(struct mad_send *send, u32 timeout_ms)
{
	send->timeout_ms = timeout_ms;
	if (send->state == MAD_WAITING) {
		list_add_tail(&send->node, ib_mad_set_deadline(send));
		ib_mad_set_timer(ib_mad_send_qp(send)->port);
	}
}

/**
 * ib_modify_mad() - give a request a new timeout, counted from now, or cancel it
 * @buf: a MAD that has not been freed
 * @timeout_ms: 0 cancels. Its send handler is still called, later.
 *
 * Context: Any.
 * Return: 0, or -EINVAL if it is not posted, or its status is final already.
 */
int ib_modify_mad(struct ib_mad_send_buf *buf, u32 timeout_ms)
{
	struct mad_send *send = to_mad_send(buf);
	struct mad_port *port = ib_mad_send_qp(send)->port;
	unsigned long flags;
	int err = 0;

	spin_lock_irqsave(&port->lock, flags);
	if (send->state == MAD_IDLE || send->has_status)
		err = -EINVAL;
	else if (timeout_ms)
		ib_mad_set_timeout(send, timeout_ms);
	else
		ib_mad_end_send(send, IB_WC_WR_FLUSH_ERR);
	spin_unlock_irqrestore(&port->lock, flags);
	return err;
}
EXPORT_SYMBOL_GPL(ib_modify_mad);

void ib_mad_init_sending(struct mad_port *port)
{
	INIT_LIST_HEAD(&port->local);
	INIT_LIST_HEAD(&port->waiting);
	INIT_LIST_HEAD(&port->finished);
	init_waitqueue_head(&port->sends_done);
	INIT_WORK(&port->finish_work, ib_mad_finish_work);
	INIT_DELAYED_WORK(&port->timeout_work, ib_mad_timeout_work);
}
