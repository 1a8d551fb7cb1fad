// SPDX-License-Identifier: GPL-2.0
/*
 * The driver for the InfiniBand function of a ConnectX, an auxiliary device of mlx4_core.
 * After an error, a reload or a suspend mlx4_core removes that device and adds a new one,
 * so clients see only a removal and an addition.
 */

#include <linux/mlx4/driver.h>
#include <linux/module.h>

#include "device.h"
#include "event.h"
#include "port.h"
#include "ucontext.h"

static int mlx4_ib_alloc_uar(struct mlx4_ib_dev *dev)
{
	return mlx4_uar_alloc(dev->core, &dev->uar);
}

static void mlx4_ib_free_uar(struct mlx4_ib_dev *dev)
{
	mlx4_uar_free(dev->core, &dev->uar);
}

static int mlx4_ib_map_uar(struct mlx4_ib_dev *dev)
{
	dev->uar.map = ioremap(PFN_PHYS(dev->uar.pfn), PAGE_SIZE);
	return dev->uar.map ? 0 : -ENOMEM;
}

static void mlx4_ib_unmap_uar(struct mlx4_ib_dev *dev)
{
	iounmap(dev->uar.map);
}

static void mlx4_ib_release_vectors(struct mlx4_ib_dev *dev)
{
	while (dev->ib.num_comp_vectors)
		mlx4_release_eq(dev->core, dev->vectors[--dev->ib.num_comp_vectors]);
}

/* mlx4_core makes an EQ for each CPU and port. Any EQ serves any CQ, so one port's are enough. */
static int mlx4_ib_assign_vectors(struct mlx4_ib_dev *dev)
{
	u32 wanted = min(mlx4_get_eqs_per_port(dev->core, dev->first_ib_port), num_online_cpus());
	int err = 0;

	for (u32 i = 0; !err && i < max(wanted, 1); i++) {
		dev->vectors[i] = i;
		err = mlx4_assign_eq(dev->core, dev->first_ib_port, &dev->vectors[i]);
		dev->ib.num_comp_vectors += !err;
	}
	if (err)
		mlx4_ib_release_vectors(dev);
	return err;
}

static int mlx4_ib_init_ports(struct mlx4_ib_dev *dev)
{
	int err = 0;

	for (u32 port = 1; !err && port <= dev->core->caps.num_ports; port++) {
		mutex_init(&dev->ports[port - 1].mutex);
		if (mlx4_ib_is_ib_port(dev->core, port))
			err = mlx4_ib_read_data_vls(dev, port);
	}
	return err;
}

/* A step that fails has undone its own part. Registering opens the ports, so events come first. */
static const struct {
	const char *name;
	int (*up)(struct mlx4_ib_dev *dev);
	void (*down)(struct mlx4_ib_dev *dev);
} mlx4_ib_steps[] = {
	{ "allocating a UAR",		mlx4_ib_alloc_uar,	mlx4_ib_free_uar },
	{ "mapping the UAR",		mlx4_ib_map_uar,	mlx4_ib_unmap_uar },
	{ "requesting interrupts",	mlx4_ib_assign_vectors,	mlx4_ib_release_vectors },
	{ "reading the SL to VL maps",	mlx4_ib_init_ports },
	{ "subscribing to events",	mlx4_ib_start_events,	mlx4_ib_stop_events },
	{ "registering with the core",	mlx4_ib_register,	mlx4_ib_unregister },
};

static void mlx4_ib_undo_probe(struct mlx4_ib_dev *dev, unsigned int steps_done)
{
	while (steps_done--)
		if (mlx4_ib_steps[steps_done].down)
			mlx4_ib_steps[steps_done].down(dev);
	ib_dealloc_device(&dev->ib);
}

/* Returns the first port that this driver takes, or 0 if it takes none. */
static u32 mlx4_ib_choose_ports(struct mlx4_dev *core)
{
	const char *name = pci_name(core->persist->pdev);
	u32 first = 0;

	if (mlx4_is_slave(core)) {
		pr_info("%s: left alone, because it is a virtual function\n", name);
		return 0;
	}
	if (mlx4_is_mfunc(core)) {
		pr_info("%s: left alone, because SR-IOV is on; load mlx4_core without num_vfs\n",
			name);
		return 0;
	}
	for (u32 port = 1; port <= core->caps.num_ports; port++) {
		if (mlx4_ib_is_ib_port(core, port))
			first = first ?: port;
		else
			pr_info("%s: port %u is left alone, because it is Ethernet\n", name, port);
	}
	return first;
}

static int mlx4_ib_probe_failed(struct mlx4_dev *core, const char *step, int err)
{
	pr_err("%s: probe failed while %s: %pe\n", pci_name(core->persist->pdev), step,
	       ERR_PTR(err));
	return err;
}

static int mlx4_ib_probe(struct auxiliary_device *function, const struct auxiliary_device_id *id)
{
	struct mlx4_dev *core = container_of(function, struct mlx4_adev, adev)->mdev;
	u32 first_port = mlx4_ib_choose_ports(core);
	struct mlx4_ib_dev *dev;

	if (!first_port)
		return -ENODEV;
	dev = ib_alloc_device(mlx4_ib_dev, ib);
	if (!dev)
		return mlx4_ib_probe_failed(core, "allocating the device", -ENOMEM);
	dev->core = core;
	dev->first_ib_port = first_port;
	spin_lock_init(&dev->doorbell_lock);
	spin_lock_init(&dev->node_desc_lock);
	spin_lock_init(&dev->qps_lock);
	INIT_LIST_HEAD(&dev->kernel_qps);
	mlx4_ib_init_user_share(dev);

	for (unsigned int i = 0; i < ARRAY_SIZE(mlx4_ib_steps); i++) {
		int err = mlx4_ib_steps[i].up(dev);

		if (err) {
			mlx4_ib_undo_probe(dev, i);
			return mlx4_ib_probe_failed(core, mlx4_ib_steps[i].name, err);
		}
	}
	auxiliary_set_drvdata(function, dev);
	pr_info("%s: %s is ready\n", pci_name(core->persist->pdev), dev_name(&dev->ib.dev));
	return 0;
}

static void mlx4_ib_remove(struct auxiliary_device *function)
{
	mlx4_ib_undo_probe(auxiliary_get_drvdata(function), ARRAY_SIZE(mlx4_ib_steps));
}

static const struct auxiliary_device_id mlx4_ib_ids[] = { { MLX4_ADEV_NAME ".ib" }, {} };
MODULE_DEVICE_TABLE(auxiliary, mlx4_ib_ids);

static struct mlx4_adrv mlx4_ib_driver = {
	.adrv.name = "ib",
	.adrv.id_table = mlx4_ib_ids,
	.adrv.probe = mlx4_ib_probe,
	.adrv.remove = mlx4_ib_remove,
	.protocol = MLX4_PROT_IB_IPV6,
};
module_driver(mlx4_ib_driver, mlx4_register_auxiliary_driver, mlx4_unregister_auxiliary_driver);

MODULE_DESCRIPTION("ibstack driver for the InfiniBand ports of Mellanox ConnectX adapters");
MODULE_LICENSE("GPL");
MODULE_VERSION(IBSTACK_VERSION);
