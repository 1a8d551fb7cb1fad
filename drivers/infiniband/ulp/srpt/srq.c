// SPDX-License-Identifier: GPL-2.0
/* An SRQ lasts for as long as a channel uses it, or its adapter keeps it for new channels. */

#include <linux/slab.h>

#include "params.h"
#include "request.h"
#include "srq.h"
#include "target.h"

/* The queue starts empty; logins fill it. Never inlined, like the steps in client.c. */
static noinline struct srpt_srq *srpt_create_srq(struct srpt_device *sdev)
{
	u32 size = min_t(u32, srpt_srq_size, sdev->ibdev->attrs.max_srq_wr);
	struct ib_srq_init_attr attr = {
		.srq_type = IB_SRQT_BASIC,
		.attr = { .max_wr = size, .max_sge = SRPT_PARTS },
	};
	struct srpt_srq *srq __free(kfree) = kzalloc(sizeof(*srq), GFP_KERNEL);

	if (!srq)
		return ERR_PTR(-ENOMEM);
	srq->ib = ib_create_srq(sdev->pd, &attr);
	if (IS_ERR(srq->ib))
		return ERR_CAST(srq->ib);
	srq->size = size;
	srpt_recv_pool_init(&srq->pool, sdev->ibdev, sdev->lkey, srpt_received);
	srpt_recv_pool_set_layout(&srq->pool, srpt_max_req_size, SRPT_SRQ_IMM_OFFSET);
	return_ptr(srq);
}

static void srpt_destroy_srq_if_unused(struct srpt_device *sdev, struct srpt_srq *srq)
{
	lockdep_assert_held(&sdev->mutex);
	if (srq->nr_channels || srq == sdev->srq)
		return;
	ib_destroy_srq(srq->ib);
	srpt_recv_pool_free(&srq->pool);
	kfree(srq);
}

/* Creates the SRQ anew if it was dropped. rq->srq stays NULL if the adapter supports none. */
int srpt_join_srq(struct srpt_device *sdev, struct srpt_recv_queue *rq)
{
	guard(mutex)(&sdev->mutex);
	if (!sdev->srq && sdev->ibdev->attrs.max_srq) {
		struct srpt_srq *srq = srpt_create_srq(sdev);

		if (IS_ERR(srq))
			return PTR_ERR(srq);
		sdev->srq = srq;
	}
	rq->srq = sdev->srq;
	if (rq->srq)
		WRITE_ONCE(rq->srq->nr_channels, rq->srq->nr_channels + 1);
	return 0;
}

void srpt_leave_srq(struct srpt_device *sdev, struct srpt_recv_queue *rq)
{
	if (!rq->srq)
		return;
	guard(mutex)(&sdev->mutex);
	WRITE_ONCE(rq->srq->nr_channels, rq->srq->nr_channels - 1);
	srpt_destroy_srq_if_unused(sdev, rq->srq);
}

/* Keeps new channels off the SRQ. Those that use it go on doing so until they close. */
void srpt_drop_srq(struct srpt_device *sdev)
{
	struct srpt_srq *srq = sdev->srq;

	lockdep_assert_held(&sdev->mutex);
	sdev->srq = NULL;
	if (srq)
		srpt_destroy_srq_if_unused(sdev, srq);
}

/* Gives the adapter an SRQ if a port has use_srq set, and none otherwise. */
int srpt_update_srq(struct srpt_device *sdev)
{
	struct srpt_srq *srq;
	bool wanted = false;

	guard(mutex)(&sdev->mutex);
	for (unsigned int i = 0; i < sdev->nr_ports; i++)
		wanted |= sdev->ports[i].is_used && srpt_port_settings(sdev->ports[i].guid).use_srq;

	if (!wanted)
		srpt_drop_srq(sdev);
	if (!wanted || sdev->srq)
		return 0;

	if (!sdev->ibdev->attrs.max_srq) {
		pr_notice("%s: the adapter has no shared receive queues; each channel gets its own queue\n",
			  srpt_dev_name(sdev));
		return 0;
	}
	srq = srpt_create_srq(sdev);
	if (IS_ERR(srq))
		return srpt_device_error(sdev->ibdev, "create the shared receive queue",
					 PTR_ERR(srq));
	sdev->srq = srq;
	return 0;
}

/* For the adapter of the port with this GUID, if that is present */
int srpt_update_port_srq(__be64 guid)
{
	struct srpt_port *port;
	int err;

	scoped_guard(mutex, &srpt_mutex) {
		port = srpt_find_port(guid);
		if (!port)
			return 0;
		srpt_get_device(port->sdev);
	}
	err = srpt_update_srq(port->sdev);
	srpt_put_device(port->sdev);
	return err;
}
