// SPDX-License-Identifier: GPL-2.0
/* Registering with the InfiniBand core: the device's operations and attributes */

#include <uapi/rdma/mthca-abi.h>

#include "../../iba/attributes.h"
#include "../dev.h"
#include "ah.h"
#include "cq.h"
#include "device.h"
#include "mad.h"
#include "mr.h"
#include "multicast.h"
#include "pd.h"
#include "poll.h"
#include "port.h"
#include "post.h"
#include "qp.h"
#include "qp_create.h"
#include "qp_modify.h"
#include "qp_query.h"
#include "sma.h"
#include "srq.h"
#include "ucontext.h"

static int mthca_usable_entries(struct mthca_dev *dev, enum mthca_table_id id)
{
	return dev->tables[id].count - dev->tables[id].reserved;
}

static int mthca_query_device(struct ib_device *ibdev, struct ib_device_attr *attr,
			      struct ib_udata *udata)
{
	struct mthca_dev *dev = to_mthca_dev(ibdev);
	const struct mthca_limits *limits = &dev->limits;
	struct iba_node_info node;
	int err;

	err = mthca_sma_get(dev, 1, IB_SMP_ATTR_NODE_INFO, 0, &node);
	if (err)
		return err;

	*attr = (struct ib_device_attr){
		.fw_ver = dev->fw.version,
		.device_cap_flags = IB_DEVICE_BAD_PKEY_CNTR | IB_DEVICE_BAD_QKEY_CNTR |
				    IB_DEVICE_CURR_QP_STATE_MOD | IB_DEVICE_PORT_ACTIVE_EVENT |
				    IB_DEVICE_SYS_IMAGE_GUID | IB_DEVICE_RC_RNR_NAK_GEN |
				    IB_DEVICE_CHANGE_PHY_PORT |
				    (limits->has_migration ? IB_DEVICE_AUTO_PATH_MIG : 0) |
				    (limits->checks_ud_port ? IB_DEVICE_UD_AV_PORT_ENFORCE : 0),
		.atomic_cap = limits->has_atomics ? IB_ATOMIC_HCA : IB_ATOMIC_NONE,
		.max_mr_size = U64_MAX,
		.page_size_cap = PAGE_SIZE,
		.max_pd = MTHCA_NUM_PDS - limits->reserved_pds,
		.max_mr = mthca_usable_entries(dev, MTHCA_MPT),
		.max_ah = INT_MAX,
		.max_cq = mthca_usable_entries(dev, MTHCA_CQC),
		.max_cqe = limits->cqes - 1,
		.max_qp = mthca_usable_entries(dev, MTHCA_QPC),
		.max_qp_wr = limits->qp_wqes,
		.max_send_sge = limits->sges,
		.max_recv_sge = limits->sges,
		.max_sge_rd = limits->sges,
		.max_qp_rd_atom = limits->responder_resources,
		.max_qp_init_rd_atom = limits->initiator_depth,
		.max_res_rd_atom = limits->responder_resources *
				   mthca_usable_entries(dev, MTHCA_QPC),
		.max_mcast_grp = dev->tables[MTHCA_MC].count,
		.max_mcast_qp_attach = limits->qps_per_mcg,
		.max_total_mcast_qp_attach = limits->qps_per_mcg * dev->tables[MTHCA_MC].count,
		.max_pkeys = limits->pkeys,
		.local_ca_ack_delay = limits->ack_delay,
	};
	iba_decode_node_info(&node, attr);
	if (limits->has_srq) {
		attr->max_srq = mthca_usable_entries(dev, MTHCA_SRQC);
		attr->max_srq_wr = limits->srq_wqes - 1;
		attr->max_srq_sge = limits->srq_sges;
	}
	return 0;
}

static int mthca_modify_device(struct ib_device *ibdev, int mask, struct ib_device_modify *attr)
{
	if (mask != IB_DEVICE_MODIFY_NODE_DESC)
		return -EOPNOTSUPP;

	spin_lock(&to_mthca_dev(ibdev)->node_desc_lock);
	memcpy(ibdev->node_desc, attr->node_desc, sizeof(ibdev->node_desc));
	spin_unlock(&to_mthca_dev(ibdev)->node_desc_lock);
	return 0;
}

static void mthca_get_dev_fw_str(struct ib_device *ibdev, char *text)
{
	strscpy(text, to_mthca_dev(ibdev)->hca.fw_version, IB_FW_VERSION_NAME_MAX);
}

static struct mthca_dev *sysfs_to_mthca_dev(struct device *device)
{
	return rdma_device_to_drv_device(device, struct mthca_dev, ib);
}

static ssize_t hw_rev_show(struct device *device, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%x\n", sysfs_to_mthca_dev(device)->ib.attrs.hw_ver);
}
static DEVICE_ATTR_RO(hw_rev);

static ssize_t hca_type_show(struct device *device, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", sysfs_to_mthca_dev(device)->chip->name);
}
static DEVICE_ATTR_RO(hca_type);

static ssize_t board_id_show(struct device *device, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", sysfs_to_mthca_dev(device)->board_id);
}
static DEVICE_ATTR_RO(board_id);

static struct attribute *mthca_attrs[] = {
	&dev_attr_board_id.attr,
	&dev_attr_hca_type.attr,
	&dev_attr_hw_rev.attr,
	NULL,
};

static const struct attribute_group mthca_attr_group = { .attrs = mthca_attrs };

/* The core unmaps the UAR, and the driver has nothing to add. */
static void mthca_disassociate_ucontext(struct ib_ucontext *context)
{
}

static const struct ib_device_ops mthca_ops = {
	.owner = THIS_MODULE,
	.driver_id = RDMA_DRIVER_MTHCA,
	.uverbs_abi_ver = MTHCA_UVERBS_ABI_VERSION,
	.device_group = &mthca_attr_group,

	.query_device = mthca_query_device,
	.modify_device = mthca_modify_device,
	.get_dev_fw_str = mthca_get_dev_fw_str,
	.get_port_immutable = mthca_get_port_immutable,
	.query_port = mthca_query_port,
	.modify_port = mthca_modify_port,
	.query_gid = mthca_query_gid,
	.query_pkey = mthca_query_pkey,
	.process_mad = mthca_process_mad,

	INIT_RDMA_OBJ_SIZE(ib_ucontext, mthca_ucontext, ib),
	.alloc_ucontext = mthca_alloc_ucontext,
	.mmap = mthca_mmap_uar,
	.disassociate_ucontext = mthca_disassociate_ucontext,
	.dealloc_ucontext = mthca_dealloc_ucontext,

	INIT_RDMA_OBJ_SIZE(ib_pd, mthca_pd, ib),
	.alloc_pd = mthca_alloc_pd,
	.dealloc_pd = mthca_dealloc_pd,
	.get_dma_mr = mthca_get_dma_mr,
	.reg_user_mr = mthca_reg_user_mr,
	.dereg_mr = mthca_dereg_mr,

	INIT_RDMA_OBJ_SIZE(ib_ah, mthca_ah, ib),
	.create_ah = mthca_create_ah,
	.query_ah = mthca_query_ah,
	.destroy_ah = mthca_destroy_ah,

	INIT_RDMA_OBJ_SIZE(ib_cq, mthca_cq, ib),
	.create_cq = mthca_create_cq,
	.resize_user_cq = mthca_resize_cq,
	.destroy_cq = mthca_destroy_cq,
	.poll_cq = mthca_poll_cq,
	.req_notify_cq = mthca_arm_cq,

	INIT_RDMA_OBJ_SIZE(ib_qp, mthca_qp, ib),
	.create_qp = mthca_create_qp,
	.modify_qp = mthca_modify_qp,
	.query_qp = mthca_query_qp,
	.destroy_qp = mthca_destroy_qp,
	.attach_mcast = mthca_attach_mcast,
	.detach_mcast = mthca_detach_mcast,
	.post_send = mthca_post_send,
	.post_recv = mthca_post_recv,
};

static const struct ib_device_ops mthca_srq_ops = {
	INIT_RDMA_OBJ_SIZE(ib_srq, mthca_srq, ib),
	.create_srq = mthca_create_srq,
	.modify_srq = mthca_modify_srq,
	.query_srq = mthca_query_srq,
	.destroy_srq = mthca_destroy_srq,
	.post_srq_recv = mthca_post_srq_recv,
};

/* On return no interrupt handler is dispatching a port event. */
static void mthca_stop_port_events(struct mthca_dev *dev)
{
	WRITE_ONCE(dev->registered, false);
	mthca_synchronize_irqs(dev);
}

int mthca_register_device(struct mthca_dev *dev)
{
	struct ib_device *ibdev = &dev->ib;
	struct iba_node_info node;
	int err;

	err = mthca_sma_get(dev, 1, IB_SMP_ATTR_NODE_INFO, 0, &node) ?:
	      mthca_sma_get(dev, 1, IB_SMP_ATTR_NODE_DESC, 0, ibdev->node_desc);
	if (err)
		return err;

	ibdev->node_guid = node.node_guid;
	ibdev->node_type = RDMA_NODE_IB_CA;
	ibdev->num_comp_vectors = mthca_completion_vectors(dev);
	ibdev->dev.parent = &dev->hca.pdev->dev;
	ib_set_device_ops(ibdev, &mthca_ops);
	if (dev->limits.has_srq)
		ib_set_device_ops(ibdev, &mthca_srq_ops);

	/* Registering brings the ports up, so events are enabled first. None come earlier. */
	WRITE_ONCE(dev->registered, true);
	err = ib_register_device(ibdev, "mthca%d", &dev->hca.pdev->dev);
	if (err)
		mthca_stop_port_events(dev);
	return err;
}

void mthca_unregister_device(struct mthca_dev *dev)
{
	mthca_stop_port_events(dev);
	ib_unregister_device(&dev->ib);
}
