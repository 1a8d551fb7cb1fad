// SPDX-License-Identifier: GPL-2.0
/*
 * What work is outstanding on each queue. No queue's lock is taken, so this can
 * be read when one is stuck; the figures of a busy queue may not quite agree.
 */

#include <linux/debugfs.h>
#include <linux/seq_file.h>

#include "mthca.h"

static void show_wq(struct seq_file *file, const char *name, struct mthca_wq *wq, struct ib_cq *cq)
{
	u32 polled = READ_ONCE(wq->tail);

	seq_printf(file, " %s_cq=0x%x %s_outstanding=%u %s_done=%u %s_size=%u", name,
		   to_mthca_cq(cq)->number, name, READ_ONCE(wq->head) - polled, name, polled, name,
		   wq->size);
}

static void show_qp(struct seq_file *file, void *object)
{
	static const char *const types[] = {
		[IB_QPT_SMI] = "SMI", [IB_QPT_GSI] = "GSI", [IB_QPT_RC] = "RC", [IB_QPT_UC] = "UC",
		[IB_QPT_UD] = "UD",
	};
	static const char *const states[] = { "RESET", "INIT", "RTR", "RTS", "SQD", "SQE", "ERR" };
	struct mthca_qp *qp = object;

	seq_printf(file, "qp 0x%x type=%s state=%s", qp->number, types[qp->ib.qp_type],
		   states[READ_ONCE(qp->state)]);
	if (qp->context)
		return seq_puts(file, " user\n");
	show_wq(file, "send", &qp->sq, qp->ib.send_cq);
	show_wq(file, "recv", &qp->rq, qp->ib.recv_cq);
	if (qp->ib.srq)
		seq_printf(file, " srq=0x%x", to_mthca_srq(qp->ib.srq)->number);
	seq_putc(file, '\n');
}

static bool is_written(struct mthca_cq *cq, u32 index)
{
	struct mthca_cqe *cqe = mthca_ring_at(&cq->ring, (index & cq->mask) * sizeof(*cqe));

	return !(READ_ONCE(cqe->owner) & MTHCA_OWNER_HARDWARE);
}

static void show_cq(struct seq_file *file, void *object)
{
	struct mthca_cq *cq = object;
	u32 polled = READ_ONCE(cq->consumed), waiting = 0;

	if (cq->context)
		return seq_printf(file, "cq 0x%x size=%u user\n", cq->number, cq->mask);
	while (waiting < cq->mask && is_written(cq, polled + waiting))
		waiting++;
	seq_printf(file, "cq 0x%x size=%u waiting=%u done=%u\n", cq->number, cq->mask, waiting,
		   polled);
}

static void show_srq(struct seq_file *file, void *object)
{
	struct mthca_srq *srq = object;
	u32 slot = READ_ONCE(srq->first_free), outstanding = srq->size - 1;

	if (srq->context)
		return seq_printf(file, "srq 0x%x size=%u user\n", srq->number, srq->size - 1);
	for (; outstanding && slot != READ_ONCE(srq->last_free); outstanding--)
		slot = READ_ONCE(srq->slots[slot].next_free);
	seq_printf(file, "srq 0x%x size=%u outstanding=%u\n", srq->number, srq->size - 1,
		   outstanding);
}

/* An object leaves its table, under this lock, before any of its memory is freed. */
static void show_table(struct seq_file *file, enum mthca_table_id id,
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

static int queues_show(struct seq_file *file, void *unused)
{
	show_table(file, MTHCA_QPC, show_qp);
	show_table(file, MTHCA_SRQC, show_srq);
	show_table(file, MTHCA_CQC, show_cq);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(queues);

/* The adapter works as well without it, so nothing here can fail. */
int mthca_add_debugfs(struct mthca_dev *dev)
{
	char name[32];

	snprintf(name, sizeof(name), "%s-%s", KBUILD_MODNAME, pci_name(dev->pdev));
	dev->debugfs = debugfs_create_dir(name, NULL);
	debugfs_create_file("queues", 0400, dev->debugfs, dev, &queues_fops);
	return 0;
}

void mthca_remove_debugfs(struct mthca_dev *dev)
{
	debugfs_remove_recursive(dev->debugfs);
}
