// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading the module */

#include <linux/module.h>

#include "client.h"
#include "command.h"
#include "configfs.h"
#include "disconnect.h"
#include "params.h"
#include "session.h"
#include "sysfs.h"
#include "transport_rdma.h"

static int __init srpt_init(void)
{
	int err;

	err = srpt_params_init();
	if (err)
		return err;

	err = srpt_sysfs_init();
	if (err) {
		pr_err("cannot create its directory in sysfs: %pe\n", ERR_PTR(err));
		return err;
	}

	err = srpt_commands_init();
	if (err) {
		pr_err("cannot create the cache of commands: %pe\n", ERR_PTR(err));
		goto exit_sysfs;
	}

	srpt_wq = alloc_workqueue("srpt", WQ_UNBOUND, 0);
	if (!srpt_wq) {
		err = -ENOMEM;
		pr_err("cannot create its workqueue: %pe\n", ERR_PTR(err));
		goto exit_commands;
	}

	err = srpt_cqs_init();
	if (err) {
		pr_err("cannot create the workqueue for completions: %pe\n", ERR_PTR(err));
		goto destroy_wq;
	}

	err = srpt_disconnect_init();
	if (err) {
		pr_err("cannot create the workqueue for reboots: %pe\n", ERR_PTR(err));
		goto exit_cqs;
	}

	err = target_register_template(&srpt_fabric_ops);
	if (err) {
		pr_err("cannot register with the target core: %pe\n", ERR_PTR(err));
		goto exit_disconnect;
	}

	err = ib_register_client(&srpt_client);
	if (err) {
		pr_err("cannot register with the InfiniBand core: %pe\n", ERR_PTR(err));
		goto unregister_fabric;
	}
	srpt_rdma_init();
	return 0;

unregister_fabric:
	target_unregister_template(&srpt_fabric_ops);
exit_disconnect:
	srpt_disconnect_exit();
exit_cqs:
	srpt_cqs_exit();
destroy_wq:
	destroy_workqueue(srpt_wq);
exit_commands:
	srpt_commands_exit();
exit_sysfs:
	srpt_sysfs_exit();
	return err;
}
module_init(srpt_init);

static void __exit srpt_exit(void)
{
	srpt_set_rdma_cm_port(0);
	ib_unregister_client(&srpt_client);
	target_unregister_template(&srpt_fabric_ops);
	srpt_disconnect_exit();
	srpt_cqs_exit();
	destroy_workqueue(srpt_wq);
	srpt_sessions_exit();
	srpt_commands_exit();
	srpt_sysfs_exit();
}
module_exit(srpt_exit);

MODULE_DESCRIPTION("ibstack SCSI RDMA Protocol target");
MODULE_LICENSE("GPL");
MODULE_VERSION(IBSTACK_VERSION);
