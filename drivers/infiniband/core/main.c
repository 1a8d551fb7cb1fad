// SPDX-License-Identifier: GPL-2.0
/* The module. Drivers and clients link against it, so it outlives every one of them. */

#include <linux/module.h>

#include "core.h"

struct workqueue_struct *ib_completion_wq;
struct workqueue_struct *ib_unbound_wq;

/* Built in, this must run before any driver or client starts. */
static int __init ib_core_init(void)
{
	const char *step = "create its workqueues";
	int err = -ENOMEM;

	/*
	 * Not WQ_HIGHPRI: work that a completion handler queues, as LIO does for
	 * each command, then runs on the same worker and costs no wake-up.
	 */
	ib_completion_wq = alloc_workqueue("ib-comp-wq", WQ_MEM_RECLAIM, 0);
	if (!ib_completion_wq)
		goto report;
	ib_unbound_wq = alloc_workqueue("ib-unbound-wq", WQ_MEM_RECLAIM | WQ_UNBOUND, 0);
	if (!ib_unbound_wq)
		goto destroy_completion_wq;
	step = "register its sysfs class";
	err = class_register(&ib_class);
	if (err)
		goto destroy_unbound_wq;
	step = "open its netlink socket";
	err = ib_init_netlink();
	if (err)
		goto unregister_class;
	ib_init_debugfs();
	return 0;

unregister_class:
	class_unregister(&ib_class);
destroy_unbound_wq:
	destroy_workqueue(ib_unbound_wq);
destroy_completion_wq:
	destroy_workqueue(ib_completion_wq);
report:
	pr_err("ib_core: cannot %s: %pe\n", step, ERR_PTR(err));
	return err;
}
subsys_initcall(ib_core_init);

static void __exit ib_core_exit(void)
{
	ib_exit_debugfs();
	ib_exit_netlink();
	class_unregister(&ib_class);
	destroy_workqueue(ib_unbound_wq);
	destroy_workqueue(ib_completion_wq);
}
module_exit(ib_core_exit);

MODULE_DESCRIPTION("ibstack InfiniBand core");
MODULE_LICENSE("GPL");
MODULE_VERSION(IBSTACK_VERSION);
