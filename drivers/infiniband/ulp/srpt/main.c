// SPDX-License-Identifier: GPL-2.0
/* The module and its parameters */

#include "srpt.h"

#include <linux/module.h>

#define SRPT_MIN_REQ_SIZE	996
#define SRPT_MAX_REQ_SIZE	SZ_256K
#define SRPT_MIN_SRQ_SIZE	4
#define SRPT_MAX_SRQ_SIZE	65535

DEFINE_MUTEX(srpt_mutex);	/* see srpt.h */

/* For work that waits neither for a backstore nor for an adapter */
struct workqueue_struct *srpt_wq;

unsigned int srpt_max_req_size = 8276;
module_param_named(srp_max_req_size, srpt_max_req_size, uint, 0444);
MODULE_PARM_DESC(srp_max_req_size, "Largest request that an initiator may send, in bytes");

unsigned int srpt_srq_size = 4095;
module_param(srpt_srq_size, uint, 0444);
MODULE_PARM_DESC(srpt_srq_size, "Most buffers in an adapter's shared receive queue");

bool srpt_use_srq;
module_param_named(use_srq, srpt_use_srq, bool, 0444);
MODULE_PARM_DESC(use_srq, "Default of each port's use_srq attribute");

static int set_service_guid(const char *text, const struct kernel_param *param)
{
	return kstrtou64(text, 16, param->arg);
}

static int get_service_guid(char *buf, const struct kernel_param *param)
{
	return sysfs_emit(buf, "0x%016llx\n", *(u64 *)param->arg);
}

u64 srpt_service_guid;
module_param_call(srpt_service_guid, set_service_guid, get_service_guid, &srpt_service_guid, 0444);
MODULE_PARM_DESC(srpt_service_guid,
		 "ID extension, controller GUID and service ID, in hex (default: the first adapter's node GUID)");

static int __init srpt_check_parameters(void)
{
	if (srpt_max_req_size < SRPT_MIN_REQ_SIZE || srpt_max_req_size > SRPT_MAX_REQ_SIZE) {
		pr_err("srp_max_req_size is %u; it must be from %d to %d\n",
		       srpt_max_req_size, SRPT_MIN_REQ_SIZE, SRPT_MAX_REQ_SIZE);
		return -EINVAL;
	}
	if (srpt_srq_size < SRPT_MIN_SRQ_SIZE || srpt_srq_size > SRPT_MAX_SRQ_SIZE) {
		pr_err("srpt_srq_size is %u; it must be from %d to %d\n",
		       srpt_srq_size, SRPT_MIN_SRQ_SIZE, SRPT_MAX_SRQ_SIZE);
		return -EINVAL;
	}
	return 0;
}

static int __init srpt_init(void)
{
	int err;

	err = srpt_check_parameters();
	if (err)
		return err;
	srpt_quota_init();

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

	err = srpt_disconnect_init();
	if (err) {
		pr_err("cannot create the workqueue for reboots: %pe\n", ERR_PTR(err));
		goto destroy_wq;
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
	return 0;

unregister_fabric:
	target_unregister_template(&srpt_fabric_ops);
exit_disconnect:
	srpt_disconnect_exit();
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
	destroy_workqueue(srpt_wq);
	srpt_channels_exit();
	srpt_commands_exit();
	srpt_sysfs_exit();
}
module_exit(srpt_exit);

MODULE_DESCRIPTION("ibstack SCSI RDMA Protocol target");
MODULE_LICENSE("GPL");
MODULE_VERSION(IBSTACK_VERSION);
