// SPDX-License-Identifier: GPL-2.0
/* The fake adapter: its operations, then the controls that tests have */

#include <linux/dma-direct.h>
#include <linux/slab.h>
#include <rdma/ib_smi.h>

#include "core/mad/parse.h"
#include "fake_hca.h"

/* A work request, and later its completion */
struct fake_work {
	struct list_head node;
	struct ib_wc wc;
	u64 addr;
};

struct fake_cq {
	struct ib_cq ib;
	struct list_head completed;
};

struct fake_qp {
	struct ib_qp ib;
	enum ib_qp_state state;
	struct ib_qp_cap cap;
	struct list_head sends;
	struct list_head receives;
	struct list_head unused;
	struct fake_work *pool;
};

#define to_fake_hca(ptr)	container_of(ptr, struct fake_hca, ib)
#define to_fake_cq(ptr)		container_of(ptr, struct fake_cq, ib)
#define to_fake_qp(ptr)		container_of(ptr, struct fake_qp, ib)

static int firmware_call(struct ib_device *device)
{
	struct fake_hca *hca = to_fake_hca(device);

	might_sleep();
	if (!completion_done(&hca->answers)) {
		atomic_inc(&hca->stalled);
		wait_for_completion(&hca->answers);
		atomic_dec(&hca->stalled);
	}
	return READ_ONCE(hca->dead) || !atomic_dec_if_positive(&hca->fail_in) ? -EIO : 0;
}

static int add_object(struct ib_device *device)
{
	int err = firmware_call(device);

	if (!err)
		atomic_inc(&to_fake_hca(device)->objects);
	return err;
}

static int drop_object(struct ib_device *device)
{
	atomic_dec(&to_fake_hca(device)->objects);
	return 0;
}

static int fake_query_device(struct ib_device *device, struct ib_device_attr *attr,
			     struct ib_udata *udata)
{
	return firmware_call(device);
}

static int fake_get_port_immutable(struct ib_device *device, u32 port,
				   struct ib_port_immutable *tables)
{
	*tables = (struct ib_port_immutable){
		.gid_tbl_len = 1,
		.pkey_tbl_len = FAKE_PKEYS,
		.core_cap_flags = RDMA_CORE_PORT_IBA_IB,
	};
	return firmware_call(device);
}

static int fake_query_port(struct ib_device *device, u32 port, struct ib_port_attr *attr)
{
	*attr = to_fake_hca(device)->port;
	return firmware_call(device);
}

static int fake_modify_port(struct ib_device *device, u32 port, int mask,
			    struct ib_port_modify *change)
{
	u32 *flags = &to_fake_hca(device)->port.port_cap_flags;
	int err = firmware_call(device);

	if (!err)
		*flags = (*flags | change->set_port_cap_mask) & ~change->clr_port_cap_mask;
	return err;
}

static int fake_query_gid(struct ib_device *device, u32 port, int index, union ib_gid *gid)
{
	*gid = to_fake_hca(device)->gid;
	return firmware_call(device);
}

static int fake_query_pkey(struct ib_device *device, u32 port, u16 index, u16 *pkey)
{
	*pkey = to_fake_hca(device)->pkeys[index];
	return firmware_call(device);
}

static int fake_process_mad(struct ib_device *device, int flags, u32 port, const struct ib_wc *wc,
			    const struct ib_grh *grh, const struct ib_mad *in, struct ib_mad *out,
			    size_t *out_size, u16 *out_pkey_index)
{
	if (in->mad_hdr.attr_id != IB_SMP_ATTR_PORT_INFO ||
	    in->mad_hdr.mgmt_class != IB_MGMT_CLASS_SUBN_LID_ROUTED)
		return IB_MAD_RESULT_SUCCESS;
	*out = *in;
	out->mad_hdr.method = IB_MGMT_METHOD_GET_RESP;
	return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}

static int fake_alloc_pd(struct ib_pd *pd, struct ib_udata *udata)
{
	return add_object(pd->device);
}

static int fake_dealloc_pd(struct ib_pd *pd, struct ib_udata *udata)
{
	return drop_object(pd->device);
}

static struct ib_mr *fake_get_dma_mr(struct ib_pd *pd, int access)
{
	struct ib_mr *mr __free(kfree) = kzalloc(sizeof(*mr), GFP_KERNEL);
	int err = mr ? add_object(pd->device) : -ENOMEM;

	return err ? ERR_PTR(err) : no_free_ptr(mr);
}

static int fake_dereg_mr(struct ib_mr *mr, struct ib_udata *udata)
{
	drop_object(mr->device);
	kfree(mr);
	return 0;
}

static int fake_create_ah(struct ib_ah *ah, struct rdma_ah_init_attr *attr, struct ib_udata *udata)
{
	atomic_inc(&to_fake_hca(ah->device)->objects);
	return 0;
}

static int fake_destroy_ah(struct ib_ah *ah, u32 flags)
{
	return drop_object(ah->device);
}

static int fake_create_cq(struct ib_cq *cq, const struct ib_cq_init_attr *attr,
			  struct uverbs_attr_bundle *attrs)
{
	INIT_LIST_HEAD(&to_fake_cq(cq)->completed);
	cq->cqe = attr->cqe;
	return add_object(cq->device);
}

static int fake_destroy_cq(struct ib_cq *cq, struct ib_udata *udata)
{
	return drop_object(cq->device);
}

static int fake_poll_cq(struct ib_cq *cq, int max, struct ib_wc *wc)
{
	struct fake_hca *hca = to_fake_hca(cq->device);
	struct fake_work *work, *next;
	int count = 0;

	spin_lock_irq(&hca->lock);
	list_for_each_entry_safe(work, next, &to_fake_cq(cq)->completed, node) {
		if (count == max)
			break;
		wc[count++] = work->wc;
		list_move(&work->node, &to_fake_qp(work->wc.qp)->unused);
	}
	spin_unlock_irq(&hca->lock);
	return count;
}

/* Every completion interrupts. */
static int fake_req_notify_cq(struct ib_cq *cq, enum ib_cq_notify_flags flags)
{
	return 0;
}

static int fake_create_srq(struct ib_srq *srq, struct ib_srq_init_attr *attr,
			   struct ib_udata *udata)
{
	return add_object(srq->device);
}

static int fake_destroy_srq(struct ib_srq *srq, struct ib_udata *udata)
{
	return drop_object(srq->device);
}

static int fake_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *attr, struct ib_udata *udata)
{
	unsigned int count = attr->cap.max_send_wr + attr->cap.max_recv_wr;
	struct fake_work *pool __free(kvfree) = kvcalloc(count, sizeof(*pool), GFP_KERNEL);
	struct fake_qp *qp = to_fake_qp(ibqp);
	int err = pool ? add_object(ibqp->device) : -ENOMEM;

	if (err)
		return err;
	INIT_LIST_HEAD(&qp->sends);
	INIT_LIST_HEAD(&qp->receives);
	INIT_LIST_HEAD(&qp->unused);
	while (count--)
		list_add(&pool[count].node, &qp->unused);
	qp->pool = no_free_ptr(pool);
	qp->cap = attr->cap;

	ibqp->qp_num = ibqp->qp_type;
	if (ibqp->qp_type < MAD_QPS)
		to_fake_hca(ibqp->device)->qps[ibqp->qp_type] = qp;
	return 0;
}

static void reset_qp(struct fake_qp *qp)
{
	struct fake_hca *hca = to_fake_hca(qp->ib.device);
	struct fake_work *work, *next;

	spin_lock_irq(&hca->lock);
	qp->state = IB_QPS_RESET;
	list_splice_init(&qp->sends, &qp->unused);
	list_splice_init(&qp->receives, &qp->unused);
	list_for_each_entry_safe(work, next, &to_fake_cq(qp->ib.send_cq)->completed, node)
		if (work->wc.qp == &qp->ib)
			list_move(&work->node, &qp->unused);
	spin_unlock_irq(&hca->lock);
}

static void flush_queue(struct fake_qp *qp, struct list_head *queue, struct ib_cq *cq)
{
	struct fake_hca *hca = to_fake_hca(qp->ib.device);
	struct fake_work *work;

	spin_lock_irq(&hca->lock);
	list_for_each_entry(work, queue, node)
		work->wc.status = IB_WC_WR_FLUSH_ERR;
	list_splice_tail_init(queue, &to_fake_cq(cq)->completed);
	spin_unlock_irq(&hca->lock);
	cq->comp_handler(cq, cq->cq_context);
}

/* Receives that were posted to such a QP stand for those that it has taken from its SRQ. */
static void fail_qp_with_srq(struct fake_qp *qp)
{
	struct ib_event last = { qp->ib.device, IB_EVENT_QP_LAST_WQE_REACHED, { .qp = &qp->ib } };

	flush_queue(qp, &qp->receives, qp->ib.recv_cq);
	qp->ib.event_handler(&last, qp->ib.qp_context);
}

static int fake_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
			  struct ib_udata *udata)
{
	struct fake_qp *qp = to_fake_qp(ibqp);
	int err;

	if (!ib_modify_qp_is_ok(qp->state, attr->qp_state, ibqp->qp_type, mask))
		return -EINVAL;
	if (attr->qp_state == IB_QPS_RESET) {
		atomic_inc(&to_fake_hca(ibqp->device)->resets);
		reset_qp(qp);
		return 0;
	}
	err = firmware_call(ibqp->device);
	if (err)
		return err;
	qp->state = attr->qp_state;
	if (qp->state == IB_QPS_ERR && ibqp->srq)
		fail_qp_with_srq(qp);
	return 0;
}

static int fake_query_qp(struct ib_qp *qp, struct ib_qp_attr *attr, int mask,
			 struct ib_qp_init_attr *init)
{
	attr->qp_state = to_fake_qp(qp)->state;
	return firmware_call(qp->device);
}

static int fake_destroy_qp(struct ib_qp *qp, struct ib_udata *udata)
{
	reset_qp(to_fake_qp(qp));
	kvfree(to_fake_qp(qp)->pool);
	return drop_object(qp->device);
}

static int post(struct fake_qp *qp, struct list_head *queue, struct ib_cqe *cqe, u64 addr)
{
	struct fake_hca *hca = to_fake_hca(qp->ib.device);
	struct fake_work *work;
	unsigned long flags;

	spin_lock_irqsave(&hca->lock, flags);
	work = list_first_entry_or_null(&qp->unused, struct fake_work, node);
	if (work) {
		work->wc = (struct ib_wc){ .wr_cqe = cqe, .qp = &qp->ib };
		work->addr = addr;
		list_move_tail(&work->node, queue);
	}
	spin_unlock_irqrestore(&hca->lock, flags);
	return work ? 0 : -ENOMEM;
}

static int fake_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
			  const struct ib_send_wr **bad_wr)
{
	struct fake_qp *qp = to_fake_qp(ibqp);
	int err = post(qp, &qp->sends, wr->wr_cqe, wr->num_sge ? wr->sg_list->addr : 0);

	if (qp->state == IB_QPS_ERR && ibqp->srq)
		flush_queue(qp, &qp->sends, ibqp->send_cq);
	return err;
}

static int fake_post_recv(struct ib_qp *qp, const struct ib_recv_wr *wr,
			  const struct ib_recv_wr **bad_wr)
{
	return post(to_fake_qp(qp), &to_fake_qp(qp)->receives, wr->wr_cqe, wr->sg_list->addr);
}

static const struct ib_device_ops fake_ops = {
	.query_device = fake_query_device,
	.get_port_immutable = fake_get_port_immutable,
	.query_port = fake_query_port,
	.modify_port = fake_modify_port,
	.query_gid = fake_query_gid,
	.query_pkey = fake_query_pkey,
	.process_mad = fake_process_mad,
	.alloc_pd = fake_alloc_pd,
	.dealloc_pd = fake_dealloc_pd,
	.get_dma_mr = fake_get_dma_mr,
	.dereg_mr = fake_dereg_mr,
	.create_ah = fake_create_ah,
	.destroy_ah = fake_destroy_ah,
	.create_cq = fake_create_cq,
	.destroy_cq = fake_destroy_cq,
	.poll_cq = fake_poll_cq,
	.req_notify_cq = fake_req_notify_cq,
	.create_srq = fake_create_srq,
	.destroy_srq = fake_destroy_srq,
	.create_qp = fake_create_qp,
	.modify_qp = fake_modify_qp,
	.query_qp = fake_query_qp,
	.destroy_qp = fake_destroy_qp,
	.post_send = fake_post_send,
	.post_recv = fake_post_recv,
	.size_ib_ah = sizeof(struct ib_ah),
	.size_ib_pd = sizeof(struct ib_pd),
	.size_ib_srq = sizeof(struct ib_srq),
	INIT_RDMA_OBJ_SIZE(ib_cq, fake_cq, ib),
	INIT_RDMA_OBJ_SIZE(ib_qp, fake_qp, ib),
};

/* Also unregisters, and fails the test if the core has left anything behind. */
static void destroy_hca(void *context)
{
	struct fake_hca *hca = context;

	ib_unregister_device(&hca->ib);
	KUNIT_EXPECT_EQ(hca->test, atomic_read(&hca->objects), 0);
	ib_dealloc_device(&hca->ib);
}

/* It lasts until fake_free(), or the end of the test. */
struct fake_hca *fake_alloc(struct kunit *test, struct device *dma_device)
{
	struct fake_hca *hca = ib_alloc_device(fake_hca, ib);

	KUNIT_ASSERT_NOT_NULL(test, hca);
	hca->test = test;
	hca->name = "fake";
	hca->dma_device = dma_device;
	spin_lock_init(&hca->lock);
	init_completion(&hca->answers);
	fake_resume(hca);
	hca->sender_lid = FAKE_PEER_LID;
	hca->port.state = IB_PORT_ACTIVE;
	hca->port.lid = FAKE_LID;
	hca->port.sm_lid = FAKE_PEER_LID;
	hca->port.max_mtu = IB_MTU_2048;
	hca->gid.global.subnet_prefix = FAKE_PREFIX;
	hca->gid.global.interface_id = FAKE_GUID;
	hca->pkeys[0] = IB_DEFAULT_PKEY_FULL;

	hca->ib.node_guid = FAKE_GUID;
	hca->ib.phys_port_cnt = 1;
	hca->ib.num_comp_vectors = 1;
	ib_set_device_ops(&hca->ib, &fake_ops);
	test_defer(test, destroy_hca, hca);
	return hca;
}

int fake_register(struct fake_hca *hca)
{
	return ib_register_device(&hca->ib, hca->name, hca->dma_device);
}

void fake_free(struct fake_hca *hca)
{
	kunit_release_action(hca->test, destroy_hca, hca);
}

struct fake_hca *fake_create(struct kunit *test)
{
	struct fake_hca *hca = fake_alloc(test, test_dma_device(test));

	KUNIT_ASSERT_EQ(test, fake_register(hca), 0);
	return hca;
}

struct fake_hca *fake_alloc_beside(struct fake_hca *first)
{
	struct fake_hca *hca = fake_alloc(first->test, first->dma_device);

	hca->name = "other";
	return hca;
}

/* The firmware falls silent. */
void fake_stall(struct fake_hca *hca)
{
	reinit_completion(&hca->answers);
}

void fake_resume(struct fake_hca *hca)
{
	complete_all(&hca->answers);
}

static void dealloc_pd(void *pd)
{
	ib_dealloc_pd(pd);
}

static void free_cq(void *cq)
{
	ib_free_cq(cq);
}

static void destroy_srq(void *srq)
{
	ib_destroy_srq(srq);
}

static void *keep(struct kunit *test, void *object, kunit_action_t *destroy)
{
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, object);
	test_defer(test, destroy, object);
	return object;
}

/* An RC QP in RTS, with a CQ for each direction. The test destroys it, but not what it uses. */
struct ib_qp *fake_create_qp_with_srq(struct fake_hca *hca, unsigned int depth)
{
	struct ib_qp_init_attr attr = { .qp_type = IB_QPT_RC, .cap = { 1, depth } };
	struct ib_pd *pd = keep(hca->test, ib_alloc_pd(&hca->ib, 0), dealloc_pd);
	struct ib_srq_init_attr shared = {};
	struct ib_qp *qp;

	attr.send_cq = keep(hca->test, ib_alloc_cq_any(&hca->ib, NULL, 1, IB_POLL_WORKQUEUE),
			    free_cq);
	attr.recv_cq = keep(hca->test, ib_alloc_cq_any(&hca->ib, NULL, depth, IB_POLL_WORKQUEUE),
			    free_cq);
	attr.srq = keep(hca->test, ib_create_srq(pd, &shared), destroy_srq);
	qp = ib_create_qp(pd, &attr);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(hca->test, qp);
	to_fake_qp(qp)->state = IB_QPS_RTS;
	return qp;
}

static unsigned int length_of(struct fake_hca *hca, struct list_head *queue)
{
	unsigned int count;

	spin_lock_irq(&hca->lock);
	count = list_count_nodes(queue);
	spin_unlock_irq(&hca->lock);
	return count;
}

unsigned int fake_sends_held(struct fake_hca *hca, enum ib_qp_type type)
{
	return length_of(hca, &hca->qps[type]->sends);
}

unsigned int fake_receive_queue_size(struct fake_hca *hca)
{
	return hca->qps[IB_QPT_GSI]->cap.max_recv_wr;
}

static struct fake_work *try_to_take(struct fake_hca *hca, struct list_head *queue)
{
	struct fake_work *work;

	spin_lock_irq(&hca->lock);
	work = list_first_entry_or_null(queue, struct fake_work, node);
	if (work)
		list_del(&work->node);
	spin_unlock_irq(&hca->lock);
	return work;
}

static struct fake_work *take(struct fake_hca *hca, struct list_head *queue)
{
	struct fake_work *work;

	KUNIT_ASSERT_TRUE_MSG(hca->test, eventually(work = try_to_take(hca, queue)),
			      "nothing was posted");
	return work;
}

static void *buffer_of(struct fake_hca *hca, const struct fake_work *work)
{
	return phys_to_virt(dma_to_phys(hca->dma_device, work->addr));
}

static void complete_work(struct fake_hca *hca, struct fake_work *work, enum ib_wc_status status)
{
	struct ib_cq *cq = work->wc.qp->send_cq;

	spin_lock_irq(&hca->lock);
	work->wc.status = status;
	list_add_tail(&work->node, &to_fake_cq(cq)->completed);
	spin_unlock_irq(&hca->lock);
	cq->comp_handler(cq, cq->cq_context);
}

/* Waits for a send, and completes the oldest. As hardware may, it reads the MAD only now. */
void fake_complete_send(struct fake_hca *hca, enum ib_qp_type type, enum ib_wc_status status,
			struct ib_mad *sent)
{
	struct fake_work *work = take(hca, &hca->qps[type]->sends);

	if (sent)
		memcpy(sent, buffer_of(hca, work), sizeof(*sent));
	if (status != IB_WC_SUCCESS && status != IB_WC_WR_FLUSH_ERR)
		hca->qps[type]->state = IB_QPS_SQE;
	complete_work(hca, work, status);
}

/* Waits for a buffer, so nothing is lost. */
void fake_receive(struct fake_hca *hca, enum ib_qp_type type, const struct ib_mad *mad)
{
	struct fake_work *work = take(hca, &hca->qps[type]->receives);
	struct mad_packet *packet = buffer_of(hca, work);

	packet->mad = *mad;
	work->wc.opcode = IB_WC_RECV;
	work->wc.byte_len = sizeof(*packet);
	work->wc.slid = hca->sender_lid;
	work->wc.pkey_index = hca->sender_pkey_index;
	work->wc.src_qp = type;
	if (hca->sender_guid) {
		work->wc.wc_flags = IB_WC_GRH;
		packet->grh = (struct ib_grh){
			.sgid.global.interface_id = cpu_to_be64(hca->sender_guid),
			.dgid = hca->gid,
		};
	}
	complete_work(hca, work, IB_WC_SUCCESS);
}

/* The first sign that a QP has fallen into the error state */
void fake_flush_receive(struct fake_hca *hca, enum ib_qp_type type)
{
	hca->qps[type]->state = IB_QPS_ERR;
	complete_work(hca, take(hca, &hca->qps[type]->receives), IB_WC_WR_FLUSH_ERR);
}

void fake_event(struct fake_hca *hca, enum ib_event_type type)
{
	struct ib_event event = { &hca->ib, type, .element.port_num = FAKE_PORT };

	ib_dispatch_event(&event);
	flush_work(&hca->ib.events_work.work);
}

/* Returns when the MAD layer has done all that needs no timer. */
void fake_settle(struct fake_hca *hca)
{
	struct mad_port *port = fake_mad_port(hca);

	do {
		/* The second round runs what the first has queued. */
		flush_workqueue(port->wq);
		flush_workqueue(port->wq);
	} while (work_busy(&port->cq->work) || work_busy(&port->finish_work));
}
