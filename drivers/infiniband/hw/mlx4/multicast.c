// SPDX-License-Identifier: GPL-2.0
/* Attaching UD QPs to multicast groups. mlx4_core keeps the adapter's table. */

#include <linux/slab.h>

#include "multicast.h"
#include "qp.h"
#include "ucontext.h"

struct mlx4_ib_attachment {
	struct list_head node;
	union ib_gid gid;
	u64 rule;		/* where firmware manages the steering */
	bool is_stale;		/* detached, but the adapter has refused that */
};

static struct mlx4_ib_attachment *mlx4_ib_find_attachment(struct mlx4_ib_qp *qp,
							  const union ib_gid *gid)
{
	struct mlx4_ib_attachment *attachment;

	lockdep_assert_held(&qp->mutex);
	list_for_each_entry(attachment, &qp->groups, node)
		if (!memcmp(&attachment->gid, gid, sizeof(*gid)))
			return attachment;
	return NULL;
}

int mlx4_ib_attach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid)
{
	struct mlx4_ib_dev *dev = to_mlx4_dev(ibqp->device);
	struct mlx4_ib_qp *qp = to_mlx4_qp(ibqp);
	struct mlx4_ib_attachment *attachment;
	int err;

	guard(mutex)(&qp->mutex);
	attachment = mlx4_ib_find_attachment(qp, gid);
	if (attachment) {
		attachment->is_stale = false;
		return 0;
	}

	err = mlx4_ib_charge(dev, qp->is_user, MLX4_IB_GROUPS, 1);
	if (err)
		return err;
	attachment = kzalloc(sizeof(*attachment), GFP_KERNEL);
	err = attachment ? mlx4_multicast_attach(dev->core, &qp->hw, gid->raw, qp->settings.port, 0,
						 MLX4_PROT_IB_IPV6, &attachment->rule) : -ENOMEM;
	if (err) {
		kfree(attachment);
		mlx4_ib_uncharge(dev, qp->is_user, MLX4_IB_GROUPS, 1);
		return err;
	}
	attachment->gid = *gid;
	list_add(&attachment->node, &qp->groups);
	return 0;
}

static bool mlx4_ib_try_detach(struct mlx4_ib_qp *qp, struct mlx4_ib_attachment *attachment)
{
	struct mlx4_ib_dev *dev = to_mlx4_dev(qp->ib.device);
	int err = mlx4_multicast_detach(dev->core, &qp->hw, attachment->gid.raw, MLX4_PROT_IB_IPV6,
					attachment->rule);

	if (!err || mlx4_ib_has_failed(dev))
		return true;
	mlx4_ib_warn(dev, "cannot detach QP 0x%x from %pI6c: %pe\n", qp->hw.qpn, &attachment->gid,
		     ERR_PTR(err));
	return false;
}

static void mlx4_ib_free_attachment(struct mlx4_ib_qp *qp, struct mlx4_ib_attachment *attachment)
{
	mlx4_ib_uncharge(to_mlx4_dev(qp->ib.device), qp->is_user, MLX4_IB_GROUPS, 1);
	list_del(&attachment->node);
	kfree(attachment);
}

/* After a failure the QP gets the group's packets until it is destroyed, which tries again. */
int mlx4_ib_detach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid)
{
	struct mlx4_ib_qp *qp = to_mlx4_qp(ibqp);
	struct mlx4_ib_attachment *attachment;

	guard(mutex)(&qp->mutex);
	attachment = mlx4_ib_find_attachment(qp, gid);
	if (!attachment || attachment->is_stale)
		return -EINVAL;
	if (mlx4_ib_try_detach(qp, attachment))
		mlx4_ib_free_attachment(qp, attachment);
	else
		attachment->is_stale = true;
	return 0;
}

/* Returns false if the adapter still has the QP's number in a group. */
bool mlx4_ib_leave_groups(struct mlx4_ib_qp *qp)
{
	struct mlx4_ib_attachment *attachment, *next;
	bool has_left = true;

	lockdep_assert_held(&qp->mutex);
	list_for_each_entry_safe(attachment, next, &qp->groups, node) {
		has_left &= mlx4_ib_try_detach(qp, attachment);
		mlx4_ib_free_attachment(qp, attachment);
	}
	return has_left;
}
