// SPDX-License-Identifier: GPL-2.0
/* Creating, resizing, arming and destroying completion queues */

#include <linux/uaccess.h>
#include <uapi/rdma/mlx4-abi.h>

#include "cq.h"
#include "ucontext.h"

/* The consumer counter, then the arming */
#define CQ_RECORD_WORDS		2
#define CQ_WIDE_ENTRY		64

static void mlx4_ib_notify_cq(struct mlx4_ib_cq *cq)
{
	cq->ib.comp_handler(&cq->ib, cq->ib.cq_context);
}

static void mlx4_ib_completion_event(struct mlx4_cq *hw)
{
	mlx4_ib_notify_cq(container_of(hw, struct mlx4_ib_cq, hw));
}

static void mlx4_ib_flush_event(struct irq_work *work)
{
	mlx4_ib_notify_cq(container_of(work, struct mlx4_ib_cq, flush_event));
}

/* An error is the only such event, and mlx4_core has logged it. */
static void mlx4_ib_cq_error_event(struct mlx4_cq *hw, enum mlx4_event type)
{
	struct ib_cq *cq = &container_of(hw, struct mlx4_ib_cq, hw)->ib;
	struct ib_event event = { .device = cq->device, .event = IB_EVENT_CQ_ERR };

	event.element.cq = cq;
	if (cq->event_handler)
		cq->event_handler(&event, cq->cq_context);
}

/* One slot stays free, for the CQE that ends a ring when it is resized. */
static int mlx4_ib_cq_slots(struct mlx4_ib_dev *dev, unsigned int entries)
{
	if (!entries || entries > dev->core->caps.max_cqes)
		return -EINVAL;
	return roundup_pow_of_two(entries + 1);
}

static int mlx4_ib_alloc_cq_memory(struct mlx4_ib_dev *dev, struct mlx4_ib_cq *cq)
{
	int err = mlx4_ib_alloc_ring(dev, &cq->ring, cq->slots << cq->stride_shift) ?:
		  mlx4_ib_alloc_record(dev, &cq->record, CQ_RECORD_WORDS);

	if (err)
		return err;
	cq->hw.set_ci_db = &cq->record.db.db[0];
	cq->hw.arm_db = &cq->record.db.db[1];
	for (u32 slot = 0; slot < cq->slots; slot++)
		mlx4_ib_cqe_at(cq, slot)->owner_sr_opcode = MLX4_CQE_OWNER_MASK;
	return 0;
}

static int mlx4_ib_add_kernel_cq(struct mlx4_ib_dev *dev, struct mlx4_ib_cq *cq, int vector)
{
	cq->hw.usage = MLX4_RES_USAGE_DRIVER;
	return mlx4_ib_alloc_cq_memory(dev, cq) ?:
	       mlx4_cq_alloc(dev->core, cq->slots, &cq->ring.mtt, &dev->uar, cq->record.db.dma,
			     &cq->hw, vector, 0, 0, &cq->ring.buf, false);
}

static int mlx4_ib_add_user_cq(struct mlx4_ib_dev *dev, struct mlx4_ib_cq *cq, int vector,
			       struct ib_udata *udata)
{
	struct mlx4_ib_create_cq request;
	int err;

	err = ib_copy_from_udata(&request, udata, sizeof(request)) ?:
	      mlx4_ib_pin_record(dev, &cq->record, CQ_RECORD_WORDS, request.db_addr) ?:
	      mlx4_ib_pin_ring(dev, &cq->ring, cq->slots << cq->stride_shift, request.buf_addr);
	if (err)
		return err;

	/*
	 * mlx4_core may write to the ring by its address, and a process can stall a page
	 * fault for ever. If that write fails, it lets the firmware initialise the ring.
	 */
	cq->hw.usage = MLX4_RES_USAGE_USER_VERBS;
	pagefault_disable();
	err = mlx4_cq_alloc(dev->core, cq->slots, &cq->ring.mtt, &mlx4_ib_caller(udata)->uar,
			    cq->record.db.dma, &cq->hw, vector, 0, 0,
			    (void *)(unsigned long)request.buf_addr, true);
	pagefault_enable();
	return err;
}

static void mlx4_ib_free_cq_memory(struct mlx4_ib_dev *dev, struct mlx4_ib_cq *cq, bool is_user)
{
	mlx4_ib_free_ring(dev, &cq->ring);
	mlx4_ib_free_record(dev, &cq->record);
	mlx4_ib_uncharge(dev, is_user, MLX4_IB_CQS, 1);
}

int mlx4_ib_create_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
		      struct uverbs_attr_bundle *attrs)
{
	struct ib_udata *udata = attrs ? &attrs->driver_udata : NULL;
	struct mlx4_ib_dev *dev = to_mlx4_dev(ibcq->device);
	int slots = mlx4_ib_cq_slots(dev, attr->cqe), vector = dev->vectors[attr->comp_vector];
	struct mlx4_ib_cq *cq = to_mlx4_cq(ibcq);
	int err;

	err = slots < 0 ? slots : mlx4_ib_charge(dev, udata, MLX4_IB_CQS, 1);
	if (err)
		return err;
	ibcq->cqe = slots - 1;
	cq->slots = slots;
	cq->stride_shift = ilog2(dev->core->caps.cqe_size);
	/* Entries that are padded further have their contents first again. */
	cq->contents = dev->core->caps.cqe_size == CQ_WIDE_ENTRY ? sizeof(struct mlx4_cqe) : 0;
	cq->hw.event = mlx4_ib_cq_error_event;
	init_irq_work(&cq->flush_event, mlx4_ib_flush_event);
	spin_lock_init(&cq->lock);
	INIT_LIST_HEAD(&cq->queues);

	err = udata ? mlx4_ib_add_user_cq(dev, cq, vector, udata) :
		      mlx4_ib_add_kernel_cq(dev, cq, vector);
	if (err) {
		mlx4_ib_free_cq_memory(dev, cq, udata);
		return err;
	}
	/* In place of mlx4_core's tasklet. The CQ has no QP yet, and so no event. */
	cq->hw.comp = mlx4_ib_completion_event;

	err = udata ? ib_copy_to_udata(udata, &cq->hw.cqn, sizeof(cq->hw.cqn)) : 0;
	if (err)
		mlx4_ib_destroy_cq(ibcq, udata);
	return err;
}

/* libmlx4 moves the CQEs that it has not polled. */
int mlx4_ib_resize_cq(struct ib_cq *ibcq, unsigned int cqe, struct ib_udata *udata)
{
	struct mlx4_ib_dev *dev = to_mlx4_dev(ibcq->device);
	struct mlx4_ib_cq *cq = to_mlx4_cq(ibcq);
	int slots = mlx4_ib_cq_slots(dev, cqe);
	struct mlx4_ib_resize_cq request;
	struct mlx4_ib_ring ring = {};
	int err;

	if (slots < 0 || slots == cq->slots)
		return min(slots, 0);
	err = ib_copy_from_udata(&request, udata, sizeof(request)) ?:
	      mlx4_ib_pin_ring(dev, &ring, slots << cq->stride_shift, request.buf_addr) ?:
	      mlx4_cq_resize(dev->core, &cq->hw, slots, &ring.mtt);
	if (!err) {
		swap(cq->ring, ring);
		cq->slots = slots;
		ibcq->cqe = slots - 1;
	}
	mlx4_ib_free_ring(dev, &ring);
	return err;
}

int mlx4_ib_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata)
{
	struct mlx4_ib_dev *dev = to_mlx4_dev(ibcq->device);
	struct mlx4_ib_cq *cq = to_mlx4_cq(ibcq);

	mlx4_cq_free(dev->core, &cq->hw);
	irq_work_sync(&cq->flush_event);
	mlx4_ib_free_cq_memory(dev, cq, cq->ring.umem);
	return 0;
}

/* The doorbell has the consumer counter, so a CQE that came before it raises an event too. */
int mlx4_ib_arm_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags)
{
	struct mlx4_ib_dev *dev = to_mlx4_dev(ibcq->device);
	u32 command = flags & IB_CQ_NEXT_COMP ? MLX4_CQ_DB_REQ_NOT : MLX4_CQ_DB_REQ_NOT_SOL;

	if (!mlx4_ib_has_failed(dev))
		mlx4_cq_arm(&to_mlx4_cq(ibcq)->hw, command, dev->uar.map, &dev->doorbell_lock);
	return 0;
}
