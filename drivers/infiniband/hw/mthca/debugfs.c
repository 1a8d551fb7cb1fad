// SPDX-License-Identifier: GPL-2.0
/*
 * The queues file in debugfs. It takes no queue's lock, so it can be read while
 * one is stuck; the figures of a busy queue may not quite agree.
 */

#include <linux/debugfs.h>
#include <linux/seq_file.h>

#include "debugfs.h"
#include "dev.h"
#include "verbs/cq.h"
#include "verbs/qp.h"
#include "verbs/srq.h"
#include "verbs/wq.h"

static void mthca_show_wq(struct seq_file *file, const char *name, struct mthca_wq *wq,
			  struct ib_cq *cq)
{
	u32 polled = READ_ONCE(wq->tail);

	seq_printf(file, " %s_cq=0x%x %s_outstanding=%u %s_done=%u %s_size=%u", name,
		   to_mthca_cq(cq)->cqn, name, READ_ONCE(wq->head) - polled, name, polled, name,
		   wq->size);
}

static void mthca_show_qp(struct seq_file *file, void *object)
{
	static const char *const types[] = {
		[IB_QPT_SMI] = "SMI", [IB_QPT_GSI] = "GSI", [IB_QPT_RC] = "RC", [IB_QPT_UC] = "UC",
		[IB_QPT_UD] = "UD",
	};
	static const char *const states[] = { "RESET", "INIT", "RTR", "RTS", "SQD", "SQE", "ERR" };
	struct mthca_qp *qp = object;

	seq_printf(file, "qp 0x%x type=%s state=%s", qp->qpn, types[qp->ib.qp_type],
		   states[READ_ONCE(qp->state)]);
	if (qp->ucontext)
		return seq_puts(file, " user\n");
	mthca_show_wq(file, "send", &qp->sq, qp->ib.send_cq);
	mthca_show_wq(file, "recv", &qp->rq, qp->ib.recv_cq);
	if (qp->ib.srq)
		seq_printf(file, " srq=0x%x", to_mthca_srq(qp->ib.srq)->srqn);
	seq_putc(file, '\n');
}

static void mthca_show_cq(struct seq_file *file, void *object)
{
	struct mthca_cq *cq = object;
	u32 polled = READ_ONCE(cq->cons_index), waiting = 0;

	if (cq->ucontext)
		return seq_printf(file, "cq 0x%x size=%u user\n", cq->cqn, cq->mask);
	while (waiting < cq->mask && mthca_cqe_is_sw_owned(mthca_cqe_at(cq, polled + waiting)))
		waiting++;
	seq_printf(file, "cq 0x%x size=%u waiting=%u done=%u\n", cq->cqn, cq->mask, waiting,
		   polled);
}

static void mthca_show_srq(struct seq_file *file, void *object)
{
	struct mthca_srq *srq = object;
	u32 slot = READ_ONCE(srq->first_free), outstanding = srq->size - 1;

	if (srq->ucontext)
		return seq_printf(file, "srq 0x%x size=%u user\n", srq->srqn, srq->size - 1);
	for (; outstanding && slot != READ_ONCE(srq->last_free); outstanding--)
		slot = READ_ONCE(srq->slots[slot].next_free);
	seq_printf(file, "srq 0x%x size=%u outstanding=%u\n", srq->srqn, srq->size - 1,
		   outstanding);
}

/* A queue is erased under the xarray's lock before its memory is freed. */
static void mthca_show_table(struct seq_file *file, enum mthca_table_id id,
			     void (*show)(struct seq_file *file, void *object))
{
	struct mthca_dev *dev = file->private;
	struct xarray *objects = &dev->tables[id].objects;
	unsigned long number;
	void *object;

	xa_for_each(objects, number, object) {
		xa_lock(objects);
		if (xa_load(objects, number) == object)
			show(file, object);
		xa_unlock(objects);
		cond_resched();
	}
}

static int mthca_queues_show(struct seq_file *file, void *unused)
{
	mthca_show_table(file, MTHCA_QPC, mthca_show_qp);
	mthca_show_table(file, MTHCA_SRQC, mthca_show_srq);
	mthca_show_table(file, MTHCA_CQC, mthca_show_cq);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(mthca_queues);

/* The adapter works without debugfs, so errors are ignored. */
int mthca_add_debugfs(struct mthca_dev *dev)
{
	char name[32];

	snprintf(name, sizeof(name), "%s-%s", KBUILD_MODNAME, pci_name(dev->hca.pdev));
	dev->debugfs = debugfs_create_dir(name, NULL);
	debugfs_create_file("queues", 0400, dev->debugfs, dev, &mthca_queues_fops);
	return 0;
}

void mthca_remove_debugfs(struct mthca_dev *dev)
{
	debugfs_remove_recursive(dev->debugfs);
}
