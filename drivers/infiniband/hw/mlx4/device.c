// SPDX-License-Identifier: GPL-2.0
/* Registering with the InfiniBand core: the device's operations and attributes */

#include <linux/mlx4/cmd.h>
#include <uapi/rdma/mlx4-abi.h>

#include "../iba/attributes.h"
#include "ah.h"
#include "cq.h"
#include "device.h"
#include "mad.h"
#include "mr.h"
#include "multicast.h"
#include "pd.h"
#include "poll.h"
#include "port.h"
#include "qp_create.h"
#include "qp_modify.h"
#include "qp_query.h"
#include "recv.h"
#include "send.h"
#include "sma.h"
#include "srq.h"
#include "ucontext.h"

#define MEM_MGT_FLAGS	(MLX4_BMME_FLAG_LOCAL_INV | MLX4_BMME_FLAG_REMOTE_INV | \
			 MLX4_BMME_FLAG_FAST_REG_WR)
#define SET_NODE_DESCRIPTION	1

static u64 mlx4_ib_cap_flags(const struct mlx4_caps *caps)
{
	static const struct {
		u64 adapter, verbs;
	} optional[] = {
		{ MLX4_DEV_CAP_FLAG_APM, IB_DEVICE_AUTO_PATH_MIG },
		{ MLX4_DEV_CAP_FLAG_UD_AV_PORT, IB_DEVICE_UD_AV_PORT_ENFORCE },
		{ MLX4_DEV_CAP_FLAG_BAD_PKEY_CNTR, IB_DEVICE_BAD_PKEY_CNTR },
		{ MLX4_DEV_CAP_FLAG_BAD_QKEY_CNTR, IB_DEVICE_BAD_QKEY_CNTR },
	};
	u64 flags = IB_DEVICE_PORT_ACTIVE_EVENT | IB_DEVICE_RC_RNR_NAK_GEN |
		    IB_DEVICE_SYS_IMAGE_GUID | IB_DEVICE_CHANGE_PHY_PORT;

	for (int i = 0; i < ARRAY_SIZE(optional); i++)
		if (caps->flags & optional[i].adapter)
			flags |= optional[i].verbs;
	if ((caps->bmme_flags & MEM_MGT_FLAGS) == MEM_MGT_FLAGS)
		flags |= IB_DEVICE_MEM_MGT_EXTENSIONS;
	return flags;
}

static int mlx4_ib_read_node_info(struct mlx4_ib_dev *dev, struct iba_node_info *node)
{
	return mlx4_ib_sma_get(dev, dev->first_ib_port, IB_SMP_ATTR_NODE_INFO, 0, node);
}

static int mlx4_ib_query_device(struct ib_device *ibdev, struct ib_device_attr *attr,
				struct ib_udata *udata)
{
	struct mlx4_ib_dev *dev = to_mlx4_dev(ibdev);
	const struct mlx4_caps *caps = &dev->core->caps;
	int groups = caps->num_mgms + caps->num_amgms;
	int sges = min(caps->max_sq_sg, caps->max_rq_sg);
	struct iba_node_info node;
	int err;

	err = mlx4_ib_read_node_info(dev, &node);
	if (err)
		return err;

	*attr = (struct ib_device_attr){
		.fw_ver = caps->fw_ver,
		.device_cap_flags = mlx4_ib_cap_flags(caps),
		.atomic_cap = caps->flags & MLX4_DEV_CAP_FLAG_ATOMIC ? IB_ATOMIC_HCA :
								       IB_ATOMIC_NONE,
		.max_pkeys = caps->pkey_table_len[dev->first_ib_port],
		.local_ca_ack_delay = caps->local_ca_ack_delay,

		.max_pd = mlx4_ib_capacity(dev, MLX4_IB_PDS),
		.max_mr = mlx4_ib_capacity(dev, MLX4_IB_MPTS),
		.max_cq = mlx4_ib_capacity(dev, MLX4_IB_CQS),
		.max_srq = mlx4_ib_capacity(dev, MLX4_IB_SRQS),
		.max_qp = mlx4_ib_capacity(dev, MLX4_IB_QPS),
		.max_ah = INT_MAX,
		.max_mcast_grp = groups,
		.max_mcast_qp_attach = caps->num_qp_per_mgm,
		.max_total_mcast_qp_attach = min((s64)groups * caps->num_qp_per_mgm, INT_MAX),

		.max_mr_size = U64_MAX,
		.page_size_cap = caps->page_size_cap,
		.max_cqe = caps->max_cqes,
		.max_srq_wr = caps->max_srq_wqes - 1,
		.max_srq_sge = caps->max_srq_sge,
		.max_qp_wr = caps->max_wqes - MLX4_IB_MAX_HEADROOM,
		.max_send_sge = sges,
		.max_recv_sge = sges,
		.max_sge_rd = min(sges, MLX4_MAX_SGE_RD),
		.max_qp_init_rd_atom = caps->max_qp_init_rdma,
		.max_qp_rd_atom = caps->max_qp_dest_rdma,
		.max_res_rd_atom = caps->max_qp_dest_rdma * mlx4_ib_capacity(dev, MLX4_IB_QPS),
	};
	iba_decode_node_info(&node, attr);
	if (attr->device_cap_flags & IB_DEVICE_MEM_MGT_EXTENSIONS)
		attr->max_fast_reg_page_list_len = MLX4_MAX_FAST_REG_PAGES;
	return 0;
}

/* Firmware is told so that it sends a trap. Not every version knows the command. */
static int mlx4_ib_modify_device(struct ib_device *ibdev, int mask, struct ib_device_modify *attr)
{
	struct mlx4_ib_dev *dev = to_mlx4_dev(ibdev);

	if (mask != IB_DEVICE_MODIFY_NODE_DESC)
		return -EOPNOTSUPP;
	scoped_guard(spinlock, &dev->node_desc_lock)
		memcpy(ibdev->node_desc, attr->node_desc, IB_DEVICE_NODE_DESC_MAX);
	mlx4_ib_command_in(dev, MLX4_CMD_SET_NODE, SET_NODE_DESCRIPTION, attr->node_desc,
			   IB_DEVICE_NODE_DESC_MAX);
	return 0;
}

static void mlx4_ib_get_dev_fw_str(struct ib_device *ibdev, char *text)
{
	u64 version = to_mlx4_dev(ibdev)->core->caps.fw_ver;

	snprintf(text, IB_FW_VERSION_NAME_MAX, "%u.%u.%u", upper_32_bits(version),
		 upper_16_bits(version), lower_16_bits(version));
}

static struct mlx4_dev *sysfs_to_mlx4_core(struct device *device)
{
	return rdma_device_to_drv_device(device, struct mlx4_ib_dev, ib)->core;
}

static ssize_t hca_type_show(struct device *device, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "MT%u\n", sysfs_to_mlx4_core(device)->persist->pdev->device);
}

static ssize_t hw_rev_show(struct device *device, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%x\n", container_of(device, struct ib_device, dev)->attrs.hw_ver);
}

static ssize_t board_id_show(struct device *device, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%.*s\n", MLX4_BOARD_ID_LEN, sysfs_to_mlx4_core(device)->board_id);
}

static DEVICE_ATTR_RO(hca_type);
static DEVICE_ATTR_RO(hw_rev);
static DEVICE_ATTR_RO(board_id);

static struct attribute *mlx4_ib_attrs[] = {
	&dev_attr_hca_type.attr,
	&dev_attr_board_id.attr,
	&dev_attr_hw_rev.attr,
	NULL,
};

static const struct attribute_group mlx4_ib_attr_group = { .attrs = mlx4_ib_attrs };

static const struct ib_device_ops mlx4_ib_ops = {
	.owner = THIS_MODULE,
	.driver_id = RDMA_DRIVER_MLX4,
	.uverbs_abi_ver = MLX4_IB_UVERBS_ABI_VERSION,
	.device_group = &mlx4_ib_attr_group,

	.query_device = mlx4_ib_query_device,
	.modify_device = mlx4_ib_modify_device,
	.get_dev_fw_str = mlx4_ib_get_dev_fw_str,
	.get_port_immutable = mlx4_ib_get_port_immutable,
	.query_port = mlx4_ib_query_port,
	.modify_port = mlx4_ib_modify_port,
	.query_gid = mlx4_ib_query_gid,
	.query_pkey = mlx4_ib_query_pkey,
	.process_mad = mlx4_ib_process_mad,

	INIT_RDMA_OBJ_SIZE(ib_ucontext, mlx4_ib_ucontext, ib),
	.alloc_ucontext = mlx4_ib_alloc_ucontext,
	.mmap = mlx4_ib_mmap,
	.dealloc_ucontext = mlx4_ib_dealloc_ucontext,

	INIT_RDMA_OBJ_SIZE(ib_pd, mlx4_ib_pd, ib),
	.alloc_pd = mlx4_ib_alloc_pd,
	.dealloc_pd = mlx4_ib_dealloc_pd,
	.get_dma_mr = mlx4_ib_get_dma_mr,
	.reg_user_mr = mlx4_ib_reg_user_mr,
	.alloc_mr = mlx4_ib_alloc_mr,
	.map_mr_sg = mlx4_ib_map_mr_sg,
	.dereg_mr = mlx4_ib_dereg_mr,

	INIT_RDMA_OBJ_SIZE(ib_ah, mlx4_ib_ah, ib),
	.create_ah = mlx4_ib_create_ah,
	.query_ah = mlx4_ib_query_ah,
	.destroy_ah = mlx4_ib_destroy_ah,

	INIT_RDMA_OBJ_SIZE(ib_cq, mlx4_ib_cq, ib),
	.create_cq = mlx4_ib_create_cq,
	.resize_user_cq = mlx4_ib_resize_cq,
	.destroy_cq = mlx4_ib_destroy_cq,
	.poll_cq = mlx4_ib_poll_cq,
	.req_notify_cq = mlx4_ib_arm_cq,

	INIT_RDMA_OBJ_SIZE(ib_srq, mlx4_ib_srq, ib),
	.create_srq = mlx4_ib_create_srq,
	.modify_srq = mlx4_ib_modify_srq,
	.query_srq = mlx4_ib_query_srq,
	.destroy_srq = mlx4_ib_destroy_srq,
	.post_srq_recv = mlx4_ib_post_srq_recv,

	INIT_RDMA_OBJ_SIZE(ib_qp, mlx4_ib_qp, ib),
	.create_qp = mlx4_ib_create_qp,
	.modify_qp = mlx4_ib_modify_qp,
	.query_qp = mlx4_ib_query_qp,
	.destroy_qp = mlx4_ib_destroy_qp,
	.attach_mcast = mlx4_ib_attach_mcast,
	.detach_mcast = mlx4_ib_detach_mcast,
	.post_send = mlx4_ib_post_send,
	.post_recv = mlx4_ib_post_recv,
};

int mlx4_ib_register(struct mlx4_ib_dev *dev)
{
	struct ib_device *ibdev = &dev->ib;
	struct iba_node_info node;
	int err;

	err = mlx4_ib_read_node_info(dev, &node) ?:
	      mlx4_ib_sma_get(dev, dev->first_ib_port, IB_SMP_ATTR_NODE_DESC, 0, ibdev->node_desc);
	if (err)
		return err;

	ibdev->node_guid = node.node_guid;
	ibdev->node_type = RDMA_NODE_IB_CA;
	ibdev->phys_port_cnt = dev->core->caps.num_ports;
	ibdev->dev.parent = mlx4_ib_pci_device(dev);
	ib_set_device_ops(ibdev, &mlx4_ib_ops);
	return ib_register_device(ibdev, "mlx4_%d", ibdev->dev.parent);
}

void mlx4_ib_unregister(struct mlx4_ib_dev *dev)
{
	ib_unregister_device(&dev->ib);
}
