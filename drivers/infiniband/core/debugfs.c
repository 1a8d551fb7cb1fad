// SPDX-License-Identifier: GPL-2.0
/* Each device's clients and live objects. The core works without debugfs, so errors are ignored. */

#include <linux/debugfs.h>
#include <linux/seq_file.h>

#include "client.h"
#include "debugfs.h"
#include "mad/agent.h"
#include "object.h"

static struct dentry *ib_debugfs_root;

/* An attachment is erased under the xarray's lock before it is freed or its client unloads. */
static int clients_show(struct seq_file *file, void *unused)
{
	struct ib_device *device = file->private;
	struct ib_attachment *attachment;
	unsigned long id;

	xa_lock(&device->attachments);
	xa_for_each(&device->attachments, id, attachment) {
		seq_printf(file, "%s %s", attachment->client->name,
			   ib_attach_state_name(attachment->state));
		if (attachment->state == IB_ATTACH_FAILED)
			seq_printf(file, " %pe", ERR_PTR(attachment->err));
		seq_putc(file, '\n');
	}
	xa_unlock(&device->attachments);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(clients);

static void ib_debugfs_show_pd(struct seq_file *file, const struct ib_object *object)
{
	const struct ib_pd *pd = container_of(object, struct ib_pd, object);

	seq_printf(file, "users=%d", atomic_read(&pd->usecnt));
}

static void ib_debugfs_show_mr(struct seq_file *file, const struct ib_object *object)
{
	const struct ib_mr *mr = container_of(object, struct ib_mr, object);

	seq_printf(file, "pd=%llu lkey=0x%x", mr->pd->object.id, mr->lkey);
}

static void ib_debugfs_show_ah(struct seq_file *file, const struct ib_object *object)
{
	const struct ib_ah *ah = container_of(object, struct ib_ah, object);

	seq_printf(file, "pd=%llu lid=%u", ah->pd->object.id, ah->dlid);
}

static void ib_debugfs_show_cq(struct seq_file *file, const struct ib_object *object)
{
	const struct ib_cq *cq = container_of(object, struct ib_cq, object);

	seq_printf(file, "size=%d users=%d", cq->cqe, atomic_read(&cq->usecnt));
}

static void ib_debugfs_show_srq(struct seq_file *file, const struct ib_object *object)
{
	const struct ib_srq *srq = container_of(object, struct ib_srq, object);

	seq_printf(file, "pd=%llu users=%d", srq->pd->object.id, atomic_read(&srq->usecnt));
}

static const char *ib_qp_type_name(enum ib_qp_type type)
{
	static const char *const names[] = {
		[IB_QPT_SMI] = "SMI", [IB_QPT_GSI] = "GSI", [IB_QPT_RC] = "RC", [IB_QPT_UC] = "UC",
		[IB_QPT_UD] = "UD",
	};

	return type < ARRAY_SIZE(names) && names[type] ? names[type] : "unknown";
}

static void ib_debugfs_show_qp(struct seq_file *file, const struct ib_object *object)
{
	const struct ib_qp *qp = container_of(object, struct ib_qp, object);

	seq_printf(file, "type=%s qpn=0x%x pd=%llu send_cq=%llu recv_cq=%llu",
		   ib_qp_type_name(qp->qp_type), qp->qp_num, qp->pd->object.id,
		   qp->send_cq->object.id, qp->recv_cq->object.id);
	if (qp->srq)
		seq_printf(file, " srq=%llu", qp->srq->object.id);
}

static void ib_debugfs_show_mad_agent(struct seq_file *file, const struct ib_object *object)
{
	const struct mad_agent *agent = container_of(object, struct mad_agent, object);

	seq_printf(file, "port=%u qp=%llu hi_tid=0x%x", agent->pub.port_num,
		   agent->pub.qp->object.id, agent->pub.hi_tid);
	if (agent->reg_req.mgmt_class)
		seq_printf(file, " class=0x%02x", agent->reg_req.mgmt_class);
}

static void ib_debugfs_show_object(const struct ib_object *object, void *file)
{
	static const struct {
		const char *name;
		void (*show)(struct seq_file *file, const struct ib_object *object);
	} kinds[] = {
		[IB_OBJECT_PD] = { "pd", ib_debugfs_show_pd },
		[IB_OBJECT_MR] = { "mr", ib_debugfs_show_mr },
		[IB_OBJECT_AH] = { "ah", ib_debugfs_show_ah },
		[IB_OBJECT_CQ] = { "cq", ib_debugfs_show_cq },
		[IB_OBJECT_SRQ] = { "srq", ib_debugfs_show_srq },
		[IB_OBJECT_QP] = { "qp", ib_debugfs_show_qp },
		[IB_OBJECT_MAD_AGENT] = { "mad_agent", ib_debugfs_show_mad_agent },
		[IB_OBJECT_UCONTEXT] = { "context" },
		[IB_OBJECT_CM_ID] = { "cm_id" },
	};

	seq_printf(file, "%s %llu owner=", kinds[object->kind].name, object->id);
	seq_escape(file, object->owner, " \t\n\\");
	if (object->pid)
		seq_printf(file, " pid=%d", object->pid);
	if (kinds[object->kind].show) {
		seq_putc(file, ' ');
		kinds[object->kind].show(file, object);
	}
	seq_putc(file, '\n');
}

static int objects_show(struct seq_file *file, void *unused)
{
	ib_walk_objects(file->private, ib_debugfs_show_object, NULL, file);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(objects);

int ib_add_to_debugfs(struct ib_device *device)
{
	device->debugfs = debugfs_create_dir(dev_name(&device->dev), ib_debugfs_root);
	debugfs_create_file("clients", 0400, device->debugfs, device, &clients_fops);
	debugfs_create_file("objects", 0400, device->debugfs, device, &objects_fops);
	return 0;
}

void ib_rename_in_debugfs(struct ib_device *device)
{
	debugfs_change_name(device->debugfs, "%s", dev_name(&device->dev));
}

/* Waits for reads that have begun. A file that stays open then reads as an error. */
void ib_remove_from_debugfs(struct ib_device *device)
{
	debugfs_remove_recursive(device->debugfs);
}

void ib_init_debugfs(void)
{
	ib_debugfs_root = debugfs_create_dir(KBUILD_MODNAME, NULL);
}

void ib_exit_debugfs(void)
{
	debugfs_remove_recursive(ib_debugfs_root);
}
