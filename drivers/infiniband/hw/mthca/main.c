// SPDX-License-Identifier: GPL-2.0
/* The driver for Mellanox InfiniHost adapters */

#include <linux/module.h>

#include "params.h"
#include "slot.h"

static int __init mthca_init(void)
{
	pr_info("ibstack %s, the %s stack\n", IBSTACK_VERSION, IBSTACK_STACK);
	mthca_correct_params();
	return pci_register_driver(&mthca_driver);
}
module_init(mthca_init);

static void __exit mthca_exit(void)
{
	pci_unregister_driver(&mthca_driver);
}
module_exit(mthca_exit);

MODULE_DESCRIPTION("ibstack driver for Mellanox InfiniHost adapters");
MODULE_LICENSE("GPL");
MODULE_VERSION(IBSTACK_VERSION);
