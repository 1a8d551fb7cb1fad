// SPDX-License-Identifier: GPL-2.0
/* Completion queues. The core polls most of them, and calls the handlers from a work item. */

#include <linux/slab.h>

#include "cq.h"
#include "object.h"

#define IB_POLL_BATCH		16
/* After this many batches the work item requeues itself, so that other work can run. */
#define IB_POLL_ROUNDS		16

static struct workqueue_struct *ib_completion_wq;
static struct workqueue_struct *ib_unbound_wq;

/* The CQ is armed only after an empty poll; otherwise it would interrupt at once. */
static void ib_poll_cq_work(struct work_struct *work)
{
	struct ib_cq *cq = container_of(work, struct ib_cq, work);
	const struct ib_device_ops *ops = &cq->device->ops;

	for (int round = 0; round < IB_POLL_ROUNDS; round++) {
		int count = ops->poll_cq(cq, IB_POLL_BATCH, cq->batch);

		for (struct ib_wc *wc = cq->batch; wc < cq->batch + count; wc++)
			wc->wr_cqe->done(cq, wc);
		if (count <= 0 &&
		    ops->req_notify_cq(cq, IB_CQ_NEXT_COMP | IB_CQ_REPORT_MISSED_EVENTS) <= 0)
			return;
	}
	queue_work(cq->wq, work);
}

/*
 * Returns when the handlers of all completions that are in the CQ now have run. Each run
 * of the work item either empties the CQ or handles IB_POLL_ROUNDS full batches.
 */
void ib_flush_cq(struct ib_cq *cq)
{
	for (int left = cq->cqe; left >= 0; left -= IB_POLL_ROUNDS * IB_POLL_BATCH) {
		queue_work(cq->wq, &cq->work);
		flush_work(&cq->work);
	}
}

/* Waits for the handlers that are running. A CQ's owner that polls it does so in a softirq. */
void ib_sync_cq(struct ib_cq *cq)
{
	if (cq->wq)
		flush_work(&cq->work);
	else
		synchronize_rcu();
}

static void ib_cq_comp_handler(struct ib_cq *cq, void *context)
{
	queue_work(cq->wq, &cq->work);
}

/**
 * __ib_create_cq() - create a completion queue that the caller arms and polls
 * @device: the adapter
 * @comp_handler: called in interrupt context, once for each arming
 * @event_handler: called likewise for IB_EVENT_CQ_ERR, or NULL
 * @cq_context: passed to both
 * @attr: its size and completion vector
 * @owner: the name of the caller's module
 *
 * Return: the queue, which is not armed, or an ERR_PTR().
 */
struct ib_cq *__ib_create_cq(struct ib_device *device,
			     void (*comp_handler)(struct ib_cq *cq, void *cq_context),
			     void (*event_handler)(struct ib_event *event, void *cq_context),
			     void *cq_context, const struct ib_cq_init_attr *attr,
			     const char *owner)
{
	struct ib_cq *cq __free(kfree) = kzalloc(device->ops.size_ib_cq, GFP_KERNEL);
	int err;

	if (attr->comp_vector >= device->num_comp_vectors)
		return ERR_PTR(-EINVAL);
	if (!cq)
		return ERR_PTR(-ENOMEM);

	*cq = (struct ib_cq){
		.device = device,
		.cq_context = cq_context,
		.comp_handler = comp_handler,
		.event_handler = event_handler,
	};
	err = device->ops.create_cq(cq, attr, NULL);
	if (err)
		return ERR_PTR(err);
	ib_add_object(device, &cq->object, IB_OBJECT_CQ, owner);
	return_ptr(cq);
}
EXPORT_SYMBOL_GPL(__ib_create_cq);

struct ib_cq *ib_alloc_cq_on(struct ib_device *device, void *context, int nr_cqe, int comp_vector,
			     struct workqueue_struct *wq, const char *owner)
{
	struct ib_wc *batch __free(kfree) = kcalloc(IB_POLL_BATCH, sizeof(*batch), GFP_KERNEL);
	struct ib_cq_init_attr attr = { .cqe = nr_cqe, .comp_vector = comp_vector };
	struct ib_cq *cq;

	if (!batch)
		return ERR_PTR(-ENOMEM);
	cq = __ib_create_cq(device, ib_cq_comp_handler, NULL, context, &attr, owner);
	if (IS_ERR(cq))
		return cq;

	cq->wq = wq;
	cq->batch = no_free_ptr(batch);
	INIT_WORK(&cq->work, ib_poll_cq_work);
	ib_req_notify_cq(cq, IB_CQ_NEXT_COMP);
	return cq;
}

/**
 * __ib_alloc_cq() - create a completion queue
 * @device: the adapter
 * @context: becomes the queue's cq_context
 * @nr_cqe: the most completions that can be waiting in it
 * @comp_vector: which of the adapter's completion interrupts it uses
 * @poll_ctx: where the handlers run
 * @owner: the name of the caller's module
 *
 * Every request on it needs a wr_cqe, even an unsignalled one, which completes if
 * it fails. Handlers run one at a time, in order, and may sleep.
 *
 * Return: the queue, or an ERR_PTR().
 */
struct ib_cq *__ib_alloc_cq(struct ib_device *device, void *context, int nr_cqe, int comp_vector,
			    enum ib_poll_context poll_ctx, const char *owner)
{
	return ib_alloc_cq_on(device, context, nr_cqe, comp_vector,
			      poll_ctx == IB_POLL_WORKQUEUE ? ib_completion_wq : ib_unbound_wq,
			      owner);
}
EXPORT_SYMBOL_GPL(__ib_alloc_cq);

/**
 * __ib_alloc_cq_any() - __ib_alloc_cq(), with the completion vectors in rotation
 * @device: the adapter
 * @context: becomes the queue's cq_context
 * @nr_cqe: the most completions that can be waiting in it
 * @poll_ctx: where the handlers run
 * @owner: the name of the caller's module
 *
 * Return: the queue, or an ERR_PTR().
 */
struct ib_cq *__ib_alloc_cq_any(struct ib_device *device, void *context, int nr_cqe,
				enum ib_poll_context poll_ctx, const char *owner)
{
	static atomic_t turn;
	unsigned int vector = atomic_inc_return(&turn);

	return __ib_alloc_cq(device, context, nr_cqe, vector % device->num_comp_vectors, poll_ctx,
			     owner);
}
EXPORT_SYMBOL_GPL(__ib_alloc_cq_any);

/**
 * ib_free_cq() - wait for a completion queue's handlers, and destroy it
 * @cq: left as it is, with a log line, while a queue pair uses it
 */
void ib_free_cq(struct ib_cq *cq)
{
	if (ib_warn_if_in_use(cq->device, "completion queue", &cq->usecnt))
		return;
	if (cq->wq)
		disable_work_sync(&cq->work);
	cq->device->ops.destroy_cq(cq, NULL);
	kfree(cq->batch);
	ib_remove_object(cq->device, &cq->object);
	kfree(cq);
}
EXPORT_SYMBOL_GPL(ib_free_cq);

/**
 * ib_wc_status_msg() - the specification's name for a completion status
 * @status: any value
 *
 * Return: a constant string.
 */
const char *ib_wc_status_msg(enum ib_wc_status status)
{
	static const char *const texts[] = {
		[IB_WC_SUCCESS] = "success",
		[IB_WC_LOC_LEN_ERR] = "local length error",
		[IB_WC_LOC_QP_OP_ERR] = "local QP operation error",
		[IB_WC_LOC_PROT_ERR] = "local protection error",
		[IB_WC_WR_FLUSH_ERR] = "work request flushed error",
		[IB_WC_MW_BIND_ERR] = "memory window bind error",
		[IB_WC_BAD_RESP_ERR] = "bad response error",
		[IB_WC_LOC_ACCESS_ERR] = "local access error",
		[IB_WC_REM_INV_REQ_ERR] = "remote invalid request error",
		[IB_WC_REM_ACCESS_ERR] = "remote access error",
		[IB_WC_REM_OP_ERR] = "remote operation error",
		[IB_WC_RETRY_EXC_ERR] = "transport retry counter exceeded",
		[IB_WC_RNR_RETRY_EXC_ERR] = "RNR retry counter exceeded",
		[IB_WC_RESP_TIMEOUT_ERR] = "response timeout error",
		[IB_WC_GENERAL_ERR] = "general error",
	};

	return status < ARRAY_SIZE(texts) && texts[status] ? texts[status] : "unknown error";
}
EXPORT_SYMBOL_GPL(ib_wc_status_msg);

int ib_create_cq_workqueues(void)
{
	ib_completion_wq = alloc_workqueue("ib-comp-wq", WQ_MEM_RECLAIM | WQ_PERCPU, 0);
	if (!ib_completion_wq)
		return -ENOMEM;
	ib_unbound_wq = alloc_workqueue("ib-unbound-wq", WQ_MEM_RECLAIM | WQ_UNBOUND, 0);
	if (!ib_unbound_wq) {
		destroy_workqueue(ib_completion_wq);
		return -ENOMEM;
	}
	return 0;
}

void ib_destroy_cq_workqueues(void)
{
	destroy_workqueue(ib_unbound_wq);
	destroy_workqueue(ib_completion_wq);
}
