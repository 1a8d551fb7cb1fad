// SPDX-License-Identifier: GPL-2.0
/* The node /dev/infiniband/rdma_cm, and the framing of its commands */

#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <net/net_namespace.h>

#include "../shared/cm_id.h"
#include "connect.h"
#include "event.h"
#include "id.h"
#include "multicast.h"
#include "query.h"

struct ucma_command {
	int (*run)(struct ucma_call *call);
	u16 min_request;
	u16 min_response;
	u16 max_response;
	bool locks_id;
	u16 id_offset;
	u16 response_offset;
};

/* The request is a struct rdma_ucm_<type>. Older libraries leave out its last members. */
#define REQUEST(type)		.min_request = sizeof(struct rdma_ucm_##type)
#define REQUEST_UP_TO(type, end) .min_request = offsetof(struct rdma_ucm_##type, end)
#define ON_ID(type)		.locks_id = true, .id_offset = offsetof(struct rdma_ucm_##type, id)
#define RESPONSE(type, least, most) \
	.response_offset = offsetof(struct rdma_ucm_##type, response), \
	.min_response = least, .max_response = most
#define NUMBER(type)		RESPONSE(type, sizeof(u32), sizeof(u32))
#define PLAIN(type)		{ rdma_ucm_##type, REQUEST(type), ON_ID(type) }

static int rdma_ucm_get_option(struct ucma_call *call)
{
	return UCMA_NO_SUCH_OPTION;
}

static const struct ucma_command ucma_commands[] = {
	[RDMA_USER_CM_CMD_CREATE_ID] = {
		rdma_ucm_create_id, REQUEST(create_id), NUMBER(create_id)
	},
	[RDMA_USER_CM_CMD_DESTROY_ID] = {
		rdma_ucm_destroy_id, REQUEST(destroy_id), NUMBER(destroy_id)
	},
	[RDMA_USER_CM_CMD_MIGRATE_ID] = {
		rdma_ucm_migrate_id, REQUEST(migrate_id), NUMBER(migrate_id)
	},
	[RDMA_USER_CM_CMD_GET_EVENT] = {
		rdma_ucm_get_event, REQUEST(get_event),
		RESPONSE(get_event, offsetof(struct rdma_ucm_event_resp, reserved),
			 sizeof(struct rdma_ucm_event_resp))
	},
	[RDMA_USER_CM_CMD_GET_OPTION] = { rdma_ucm_get_option },
	[RDMA_USER_CM_CMD_SET_OPTION] = PLAIN(set_option),
	[RDMA_USER_CM_CMD_BIND_IP] = PLAIN(bind_ip),
	[RDMA_USER_CM_CMD_BIND] = PLAIN(bind),
	[RDMA_USER_CM_CMD_LISTEN] = PLAIN(listen),
	[RDMA_USER_CM_CMD_RESOLVE_IP] = PLAIN(resolve_ip),
	[RDMA_USER_CM_CMD_RESOLVE_ADDR] = PLAIN(resolve_addr),
	[RDMA_USER_CM_CMD_RESOLVE_ROUTE] = PLAIN(resolve_route),
	[RDMA_USER_CM_CMD_CONNECT] = {
		rdma_ucm_connect, REQUEST_UP_TO(connect, ece), ON_ID(connect)
	},
	[RDMA_USER_CM_CMD_ACCEPT] = { rdma_ucm_accept, REQUEST_UP_TO(accept, ece), ON_ID(accept) },
	[RDMA_USER_CM_CMD_REJECT] = PLAIN(reject),
	[RDMA_USER_CM_CMD_NOTIFY] = PLAIN(notify),
	[RDMA_USER_CM_CMD_DISCONNECT] = PLAIN(disconnect),
	[RDMA_USER_CM_CMD_QUERY_ROUTE] = {
		rdma_ucm_query_route, REQUEST(query), ON_ID(query),
		RESPONSE(query, offsetof(struct rdma_ucm_query_route_resp, ibdev_index),
			 sizeof(struct rdma_ucm_query_route_resp))
	},
	[RDMA_USER_CM_CMD_QUERY] = {
		rdma_ucm_query, REQUEST(query), ON_ID(query),
		RESPONSE(query, sizeof(struct rdma_ucm_query_path_resp),
			 sizeof(struct rdma_ucm_query_addr_resp))
	},
	[RDMA_USER_CM_CMD_INIT_QP_ATTR] = {
		rdma_ucm_init_qp_attr, REQUEST(init_qp_attr), ON_ID(init_qp_attr),
		RESPONSE(init_qp_attr, sizeof(struct ib_uverbs_qp_attr),
			 sizeof(struct ib_uverbs_qp_attr))
	},
	[RDMA_USER_CM_CMD_JOIN_IP_MCAST] = {
		rdma_ucm_join_ip_mcast, REQUEST(join_ip_mcast), ON_ID(join_ip_mcast),
		NUMBER(join_ip_mcast)
	},
	[RDMA_USER_CM_CMD_JOIN_MCAST] = {
		rdma_ucm_join_mcast, REQUEST(join_mcast), ON_ID(join_mcast), NUMBER(join_mcast)
	},
	[RDMA_USER_CM_CMD_LEAVE_MCAST] = {
		rdma_ucm_leave_mcast, REQUEST(destroy_id), NUMBER(destroy_id)
	},
};

static int rdma_ucm_run_command(struct ucma_call *call, const struct ucma_command *command)
{
	const u32 *handle = (void *)&call->request + command->id_offset;
	int err;

	if (!command->locks_id)
		return command->run(call);
	call->id = rdma_ucm_lock_id(call->file, *handle);
	if (IS_ERR(call->id))
		return PTR_ERR(call->id);
	err = command->run(call);
	rdma_ucm_unlock_id(call->id);
	return err;
}

/* Clearing the response first finds a bad address before the command has done anything. */
static int rdma_ucm_run_and_respond(struct ucma_call *call, const struct ucma_command *command)
{
	void __user *to = u64_to_user_ptr(*(u64 *)((void *)&call->request +
						   command->response_offset));
	size_t len = call->response_len;
	int err;

	if (len && clear_user(to, len))
		return -EFAULT;
	err = rdma_ucm_run_command(call, command);
	return !err && len && copy_to_user(to, &call->response, len) ? -EFAULT : err;
}

static ssize_t rdma_ucm_write(struct file *filp, const char __user *from, size_t count, loff_t *pos)
{
	struct ucma_call call = { .filp = filp, .file = filp->private_data };
	const struct ucma_command *command;
	struct rdma_ucm_cmd_hdr hdr;

	/* A privileged process could be tricked into writing a command, pointers and all. */
	if (filp->f_cred != current_cred())
		return -EACCES;
	if (count < sizeof(hdr))
		return -EINVAL;
	if (copy_from_user(&hdr, from, sizeof(hdr)))
		return -EFAULT;
	if (hdr.cmd >= ARRAY_SIZE(ucma_commands) || sizeof(hdr) + hdr.in > count)
		return -EINVAL;
	command = &ucma_commands[array_index_nospec(hdr.cmd, ARRAY_SIZE(ucma_commands))];
	if (hdr.in < command->min_request)
		return -EINVAL;
	if (hdr.out < command->min_response)
		return -ENOSPC;

	memset(&call.request, 0, sizeof(call.request));
	memset(&call.response, 0, sizeof(call.response));
	if (copy_from_user(&call.request, from + sizeof(hdr), umin(hdr.in, sizeof(call.request))))
		return -EFAULT;
	call.response_len = min3(hdr.out, command->max_response, (u16)sizeof(call.response));
	return rdma_ucm_run_and_respond(&call, command) ?: (ssize_t)count;
}

static __poll_t rdma_ucm_poll(struct file *filp, struct poll_table_struct *table)
{
	struct ucma_file *file = filp->private_data;

	poll_wait(filp, &file->wait, table);
	return list_empty(&file->events) ? 0 : EPOLLIN | EPOLLRDNORM;
}

static int rdma_ucm_open(struct inode *inode, struct file *filp)
{
	struct ucma_file *file = kmalloc(sizeof(*file), GFP_KERNEL_ACCOUNT);

	if (!file)
		return -ENOMEM;
	INIT_LIST_HEAD(&file->ids);
	INIT_LIST_HEAD(&file->events);
	init_waitqueue_head(&file->wait);
	filp->private_data = file;
	return stream_open(inode, filp);
}

static int rdma_ucm_release(struct inode *inode, struct file *filp)
{
	rdma_ucm_destroy_ids(filp->private_data);
	kfree(filp->private_data);
	return 0;
}

static const struct file_operations ucma_fops = {
	.owner = THIS_MODULE,
	.open = rdma_ucm_open,
	.release = rdma_ucm_release,
	.write = rdma_ucm_write,
	.poll = rdma_ucm_poll,
};

static ssize_t abi_version_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", RDMA_USER_CM_ABI_VERSION);
}
static DEVICE_ATTR_RO(abi_version);

static struct attribute *ucma_attrs[] = {
	&dev_attr_abi_version.attr,
	NULL,
};
ATTRIBUTE_GROUPS(ucma);

static struct miscdevice ucma_node = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "rdma_cm",
	.nodename = "infiniband/rdma_cm",
	.mode = 0666,
	.fops = &ucma_fops,
	.groups = ucma_groups,
};

static struct ctl_table ucma_sysctls[] = {
	{
		.procname = "max_backlog",
		.data = &rdma_ucm_max_backlog,
		.maxlen = sizeof(rdma_ucm_max_backlog),
		.mode = 0644,
		.proc_handler = proc_dointvec_minmax,
		.extra1 = SYSCTL_ONE,
		.extra2 = SYSCTL_INT_MAX,
	},
};

static struct ctl_table_header *ucma_sysctl_header;

static int __init rdma_ucm_init(void)
{
	int err = misc_register(&ucma_node);

	if (err)
		goto report;
	ucma_sysctl_header = register_net_sysctl(&init_net, "net/rdma_ucm", ucma_sysctls);
	if (ucma_sysctl_header || !IS_ENABLED(CONFIG_SYSCTL)) {
		ib_set_rdma_cm_devt(ucma_node.this_device->devt);
		return 0;
	}

	err = -ENOMEM;
	misc_deregister(&ucma_node);
report:
	pr_err("cannot register its character devices: %pe\n", ERR_PTR(err));
	return err;
}
module_init(rdma_ucm_init);

static void __exit rdma_ucm_exit(void)
{
	ib_set_rdma_cm_devt(0);
	unregister_net_sysctl_table(ucma_sysctl_header);
	misc_deregister(&ucma_node);
}
module_exit(rdma_ucm_exit);

MODULE_ALIAS("rdma-client-rdma_cm");
MODULE_IMPORT_NS("IB_CORE_INTERNAL");
MODULE_DESCRIPTION("ibstack RDMA CM for user space");
MODULE_LICENSE("GPL");
MODULE_VERSION(IBSTACK_VERSION);
