/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An adapter. mlx4_core brings it up, owns its tables and interrupts, and resets it.
 *
 * Lock order: a QP's mutex; the device's qps_lock; a CQ's lock; a work queue's or
 * an SRQ's lock. No two CQs are locked at once.
 */
#ifndef MLX4_IB_DEV_H
#define MLX4_IB_DEV_H

#include <linux/mlx4/device.h>
#include <linux/notifier.h>
#include <rdma/ib_smi.h>
#include <rdma/ib_verbs.h>

#define MLX4_IB_SERVICE_LEVELS	16

/* What processes could otherwise use up */
enum mlx4_ib_resource {
	MLX4_IB_PDS,
	MLX4_IB_MPTS,
	MLX4_IB_MTTS,
	MLX4_IB_CQS,
	MLX4_IB_SRQS,
	MLX4_IB_QPS,
	MLX4_IB_GROUPS,
	MLX4_IB_RESOURCES,
};

struct mlx4_ib_port {
	struct mutex mutex;			/* changes of the capability mask */
	u8 block[IB_SMP_DATA_SIZE];		/* of the table that the core is reading */
	u8 data_vls[MLX4_IB_SERVICE_LEVELS];
};

struct mlx4_ib_dev {
	struct ib_device ib;
	struct mlx4_dev *core;
	struct mlx4_uar uar;			/* the kernel's; map is its mapping */
	spinlock_t doorbell_lock;		/* makes one doorbell of two 32-bit writes */
	u32 first_ib_port;
	int vectors[MAX_MSIX];			/* mlx4_core's number for each of ours */
	struct notifier_block notifier;
	spinlock_t node_desc_lock;		/* ib.node_desc */
	struct mlx4_ib_port ports[MLX4_MAX_PORTS];
	atomic_t user_share[MLX4_IB_RESOURCES];	/* what is left of it */

	spinlock_t qps_lock;			/* kernel_qps */
	struct list_head kernel_qps;
};

static inline struct mlx4_ib_dev *to_mlx4_dev(struct ib_device *ibdev)
{
	return container_of(ibdev, struct mlx4_ib_dev, ib);
}

static inline struct device *mlx4_ib_pci_device(const struct mlx4_ib_dev *dev)
{
	return &dev->core->persist->pdev->dev;
}

static inline bool mlx4_ib_is_ib_port(const struct mlx4_dev *core, u32 port)
{
	return port >= 1 && port <= core->caps.num_ports &&
	       core->caps.port_type[port] == MLX4_PORT_TYPE_IB;
}

/* If so, mlx4_core has reset the chip, and will remove this device and add a new one. */
static inline bool mlx4_ib_has_failed(const struct mlx4_ib_dev *dev)
{
	return unlikely(READ_ONCE(dev->core->persist->state) & MLX4_DEVICE_STATE_INTERNAL_ERROR);
}

#define mlx4_ib_warn(dev, format, ...)							\
	pr_warn_ratelimited("%s: " format, dev_name(mlx4_ib_pci_device(dev)), ##__VA_ARGS__)

#endif
