// SPDX-License-Identifier: GPL-2.0
/*
 * Testing that interrupts arrive. No known driver uses more than three vectors,
 * so each further one must show that it delivers a completion.
 */

#include <linux/slab.h>

#include "../dev.h"
#include "../fw/commands.h"
#include "cq.h"
#include "irq_test.h"
#include "pd.h"
#include "post.h"
#include "qp.h"
#include "qp_create.h"
#include "qp_modify.h"

#define MTHCA_IRQ_TEST_SECONDS	2

/* The core does not know the device yet, so the driver makes these itself. */
struct mthca_vector_test {
	struct mthca_pd pd;
	struct mthca_cq cq;
	struct mthca_qp qp;
	struct completion fired;
};

static void mthca_test_cq_fired(struct ib_cq *cq, void *fired)
{
	complete(fired);
}

static int mthca_move_test_qp(struct ib_qp *qp, enum ib_qp_state state, int mask)
{
	struct ib_qp_attr attr = { .qp_state = state, .port_num = 1 };

	return mthca_modify_qp(qp, &attr, IB_QP_STATE | mask, NULL);
}

/* A flushed receive completes without an open port. */
static int mthca_flush_test_receive(struct mthca_vector_test *test)
{
	const struct ib_recv_wr wr = {}, *bad_wr;
	struct ib_qp *qp = &test->qp.ib;
	int err;

	err = mthca_move_test_qp(qp, IB_QPS_INIT, IB_QP_PORT | IB_QP_PKEY_INDEX | IB_QP_QKEY) ?:
	      mthca_post_recv(qp, &wr, &bad_wr) ?:
	      mthca_arm_cq(&test->cq.ib, IB_CQ_NEXT_COMP) ?:
	      mthca_move_test_qp(qp, IB_QPS_RTR, 0) ?:
	      mthca_move_test_qp(qp, IB_QPS_ERR, 0);
	if (err)
		return err;
	return wait_for_completion_timeout(&test->fired, MTHCA_IRQ_TEST_SECONDS * HZ) ? 0 :
	       -ETIMEDOUT;
}

static int mthca_test_vector(struct mthca_dev *dev, unsigned int vector)
{
	struct mthca_vector_test *test __free(kfree) = kzalloc(sizeof(*test), GFP_KERNEL);
	struct ib_qp_init_attr qp_attr = { .cap = { .max_recv_wr = 1, .max_recv_sge = 1 } };
	struct ib_cq_init_attr cq_attr = { .cqe = 1, .comp_vector = vector };
	int err;

	if (!test)
		return -ENOMEM;
	init_completion(&test->fired);
	test->pd.pdn = dev->driver_pdn;
	test->cq.ib.device = &dev->ib;
	test->cq.ib.comp_handler = mthca_test_cq_fired;
	test->cq.ib.cq_context = &test->fired;
	test->qp.ib.device = &dev->ib;
	test->qp.ib.qp_type = IB_QPT_UD;
	test->qp.ib.pd = &test->pd.ib;
	test->qp.ib.send_cq = &test->cq.ib;
	test->qp.ib.recv_cq = &test->cq.ib;

	err = mthca_create_cq(&test->cq.ib, &cq_attr, NULL);
	if (err)
		return err;
	err = mthca_create_qp(&test->qp.ib, &qp_attr, NULL);
	if (!err) {
		err = mthca_flush_test_receive(test);
		mthca_destroy_qp(&test->qp.ib, NULL);
	}
	mthca_destroy_cq(&test->cq.ib, NULL);
	return err;
}

/* Commands must be using events. Returns -ETIMEDOUT if an interrupt does not arrive. */
int mthca_test_irqs(struct mthca_dev *dev)
{
	int err = mthca_NOP(&dev->hcr, MTHCA_IRQ_TEST_SECONDS);

	for (unsigned int vector = 1; !err && vector < mthca_completion_vectors(dev); vector++)
		err = mthca_test_vector(dev, vector);
	return err;
}
