// SPDX-License-Identifier: GPL-2.0
/*
 * The ib_core module. Drivers and clients link against it, so it is unloaded after them.
 *
 * Locks, outermost first:
 *   ib_device.clients_mutex	held while a client attaches or detaches
 *   ib_device.handlers_rwsem	the event handlers; read-held while they run
 *   ib_registry_mutex		the lists of devices and clients
 *   ib_netns_mutex		which namespaces see which devices
 *   ib_directory_rwsem		what netlink can find, and the names of devices
 *   ib_device.events_lock, ib_device.objects_lock, ib_core_port.lock
 *				innermost, and taken from interrupts
 *
 * All adapters share the registry and the directory, so neither lock is held
 * across a call to a client, or one that may wait for firmware.
 * Readers in debugfs take no mutex, so that they can show who is stuck.
 */

#include <linux/module.h>

#include "cq.h"
#include "debugfs.h"
#include "netlink/nldev.h"
#include "netns.h"
#include "sysfs.h"

/* Built in, this runs after net_dev_init(), which its class needs, and before any driver. */
static int __init ib_core_init(void)
{
	const char *step = "create its workqueues";
	int err;

	err = ib_create_cq_workqueues();
	if (err)
		goto report;
	step = "register its sysfs class";
	err = class_register(&ib_class);
	if (err)
		goto destroy_workqueues;
	step = "follow the network namespaces";
	err = ib_init_netns();
	if (err)
		goto unregister_class;
	step = "open its netlink socket";
	err = ib_init_netlink();
	if (err)
		goto exit_netns;
	ib_init_debugfs();
	return 0;

exit_netns:
	ib_exit_netns();
unregister_class:
	class_unregister(&ib_class);
destroy_workqueues:
	ib_destroy_cq_workqueues();
report:
	pr_err("cannot %s: %pe\n", step, ERR_PTR(err));
	return err;
}
fs_initcall(ib_core_init);

static void __exit ib_core_exit(void)
{
	ib_exit_debugfs();
	ib_exit_netlink();
	ib_exit_netns();
	class_unregister(&ib_class);
	ib_destroy_cq_workqueues();
}
module_exit(ib_core_exit);

MODULE_DESCRIPTION("ibstack InfiniBand core");
MODULE_LICENSE("GPL");
MODULE_VERSION(IBSTACK_VERSION);
