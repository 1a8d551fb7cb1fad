// SPDX-License-Identifier: GPL-2.0
/*
 * Makes port 1 of each adapter claim to be iWARP, for clients that load afterwards.
 * No modelled adapter has ports of two kinds. It needs the kernel's core.
 */

#include <linux/module.h>
#include <rdma/ib_verbs.h>

static int fake_iwarp_add_one(struct ib_device *device)
{
	device->port_data[1].immutable.core_cap_flags |= RDMA_CORE_CAP_PROT_IWARP;
	return 0;
}

static void fake_iwarp_remove_one(struct ib_device *device, void *client_data)
{
	device->port_data[1].immutable.core_cap_flags &= ~RDMA_CORE_CAP_PROT_IWARP;
}

static struct ib_client fake_iwarp_client = {
	.name = KBUILD_MODNAME,
	.add = fake_iwarp_add_one,
	.remove = fake_iwarp_remove_one,
};

module_driver(fake_iwarp_client, ib_register_client, ib_unregister_client);
MODULE_DESCRIPTION("Passes an InfiniBand port off as iWARP, for tests");
MODULE_LICENSE("GPL");
