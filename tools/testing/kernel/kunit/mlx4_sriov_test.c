// SPDX-License-Identifier: GPL-2.0
/* What mlx4_core offers under SR-IOV, which the model lacks */

#include <kunit/device.h>
#include <kunit/test.h>
#include <linux/kmod.h>
#include <linux/mlx4/driver.h>
#include <linux/pci.h>

struct fake_function {
	struct pci_dev pdev;
	struct mlx4_dev_persistent persist;
	struct mlx4_dev core;
	struct mlx4_adev ib;
};

static void release_function(struct device *dev)
{
	kvfree(container_of(dev, struct fake_function, ib.adev.dev));
}

/* Returns what the probe of a function with one InfiniBand port does. */
static int probe_function(struct kunit *test, const char *name, unsigned long flags)
{
	struct device *parent = kunit_device_register(test, name);
	struct auxiliary_device *adev;
	struct fake_function *function;
	struct device_driver *driver;
	int err;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, parent);
	KUNIT_ASSERT_EQ(test, request_module("mlx4_ib"), 0);
	function = kvzalloc(sizeof(*function), GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, function);
	function->pdev.dev.init_name = name;
	function->persist.pdev = &function->pdev;
	function->core.persist = &function->persist;
	function->core.flags = flags;
	function->core.caps.num_ports = 1;
	function->core.caps.port_mask[1] = MLX4_PORT_TYPE_IB;
	function->core.caps.port_type[1] = MLX4_PORT_TYPE_IB;
	function->ib.mdev = &function->core;

	adev = &function->ib.adev;
	adev->name = "ib";
	adev->id = INT_MAX;
	adev->dev.parent = parent;
	adev->dev.release = release_function;
	KUNIT_ASSERT_EQ(test, auxiliary_device_init(adev), 0);
	KUNIT_ASSERT_EQ(test, __auxiliary_device_add(adev, MLX4_ADEV_NAME), 0);
	driver = driver_find(MLX4_ADEV_NAME ".ib", adev->dev.bus);
	err = driver ? device_driver_attach(driver, &adev->dev) : -ENOENT;
	auxiliary_device_delete(adev);
	auxiliary_device_uninit(adev);
	return err;
}

static void a_virtual_function_is_left_alone(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, probe_function(test, "vf", MLX4_FLAG_SLAVE), -ENODEV);
}

static void its_physical_function_is_left_alone(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, probe_function(test, "pf", MLX4_FLAG_MASTER), -ENODEV);
}

static struct kunit_case sriov_cases[] = {
	KUNIT_CASE(a_virtual_function_is_left_alone),
	KUNIT_CASE(its_physical_function_is_left_alone),
	{}
};

static struct kunit_suite sriov_suite = {
	.name = "ib_mlx4_sriov",
	.test_cases = sriov_cases,
};

kunit_test_suite(sriov_suite);
