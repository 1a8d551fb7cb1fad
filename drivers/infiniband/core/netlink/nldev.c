// SPDX-License-Identifier: GPL-2.0
/* RDMA_NL_NLDEV, through which processes find, rename and inspect adapters */

#include <linux/kmod.h>
#include <linux/module.h>
#include <net/netns/generic.h>
#include <net/sock.h>

#include "../directory.h"
#include "../shared/chardev.h"
#include "attr.h"
#include "nldev.h"
#include "resources.h"

#define CHARDEV_TYPE_MAX	16

/* What a message asks about */
struct query {
	struct ib_device *device;	/* NULL if it names none that exists */
	u32 port_num;			/* or 0 */
	const char *name;
	const char *chardev_type;
};

static unsigned int ib_net_id;

static void ib_nl_put_query(struct query *query)
{
	if (query->device)
		ib_put_listed_device(query->device);
}

#define DECLARE_QUERY(name)	struct query name __cleanup(ib_nl_put_query) = {}

static int ib_nl_parse_query(const struct nlmsghdr *request, struct query *query)
{
	static const struct nla_policy policy[] = {
		[RDMA_NLDEV_ATTR_DEV_INDEX] = { .type = NLA_U32 },
		[RDMA_NLDEV_ATTR_PORT_INDEX] = { .type = NLA_U32 },
		[RDMA_NLDEV_ATTR_DEV_NAME] = {
			.type = NLA_NUL_STRING, .len = IB_DEVICE_NAME_MAX - 1
		},
		[RDMA_NLDEV_ATTR_CHARDEV_TYPE] = {
			.type = NLA_NUL_STRING, .len = CHARDEV_TYPE_MAX
		},
	};
	struct nlattr *given[ARRAY_SIZE(policy)], *attr;
	int err;

	err = nlmsg_parse_deprecated(request, 0, given, ARRAY_SIZE(policy) - 1, policy, NULL);
	if (err)
		return err;

	attr = given[RDMA_NLDEV_ATTR_DEV_INDEX];
	query->device = attr ? ib_get_listed_device(nla_get_u32(attr), nla_get_u32(attr)) : NULL;
	attr = given[RDMA_NLDEV_ATTR_PORT_INDEX];
	query->port_num = attr ? nla_get_u32(attr) : 0;
	attr = given[RDMA_NLDEV_ATTR_DEV_NAME];
	query->name = attr ? nla_data(attr) : NULL;
	attr = given[RDMA_NLDEV_ATTR_CHARDEV_TYPE];
	query->chardev_type = attr ? nla_data(attr) : NULL;
	return 0;
}

static int ib_nl_put_device(struct sk_buff *skb, const struct query *query)
{
	struct ib_device *device = query->device;
	char firmware[IB_FW_VERSION_NAME_MAX] = "";

	if (device->ops.get_dev_fw_str)
		device->ops.get_dev_fw_str(device, firmware);
	return ib_nl_put_identity(skb, device) ?:
	       ib_nl_put(skb, u32, PORT_INDEX, device->phys_port_cnt) ?:
	       ib_nl_put_u64(skb, CAP_FLAGS, device->attrs.device_cap_flags) ?:
	       ib_nl_put(skb, string, FW_VERSION, firmware) ?:
	       ib_nl_put_u64(skb, NODE_GUID, be64_to_cpu(device->node_guid)) ?:
	       ib_nl_put_u64(skb, SYS_IMAGE_GUID, be64_to_cpu(device->attrs.sys_image_guid)) ?:
	       ib_nl_put(skb, u8, DEV_NODE_TYPE, device->node_type) ?:
	       ib_nl_put(skb, u8, DEV_DIM, false) ?:
	       ib_nl_put(skb, string, DEV_PROTOCOL, "ib");
}

static int ib_nl_put_port(struct sk_buff *skb, const struct query *query)
{
	struct ib_port_attr port;

	return ib_query_port(query->device, query->port_num, &port) ?:
	       ib_nl_put_identity(skb, query->device) ?:
	       ib_nl_put(skb, u32, PORT_INDEX, query->port_num) ?:
	       ib_nl_put_u64(skb, CAP_FLAGS, port.port_cap_flags) ?:
	       ib_nl_put_u64(skb, SUBNET_PREFIX, port.subnet_prefix) ?:
	       ib_nl_put(skb, u32, LID, port.lid) ?:
	       ib_nl_put(skb, u32, SM_LID, port.sm_lid) ?:
	       ib_nl_put(skb, u8, LMC, port.lmc) ?:
	       ib_nl_put(skb, u8, PORT_STATE, port.state) ?:
	       ib_nl_put(skb, u8, PORT_PHYS_STATE, port.phys_state);
}

static int ib_nl_put_res_summary(struct sk_buff *skb, const struct query *query)
{
	return ib_nl_put_identity(skb, query->device) ?: ib_nl_put_summary(skb, query->device);
}

static int ib_nl_put_chardev(struct sk_buff *skb, const struct query *query)
{
	struct ib_chardev *chardev;

	if (!query->chardev_type)
		return -EINVAL;
	guard(rwsem_read)(&ib_directory_rwsem);
	chardev = ib_find_chardev(query->device, query->chardev_type, query->port_num);
	if (!chardev)
		return -ENOENT;
	return ib_nl_put_u64(skb, CHARDEV, huge_encode_dev(chardev->dev.devt)) ?:
	       ib_nl_put_u64(skb, CHARDEV_ABI, chardev->abi) ?:
	       ib_nl_put(skb, string, CHARDEV_NAME, dev_name(&chardev->dev));
}

/* All network namespaces share the adapters, and fork() copies pinned pages. */
static int ib_nl_put_system(struct sk_buff *skb, const struct query *query)
{
	return nla_put_u8(skb, RDMA_NLDEV_SYS_ATTR_NETNS_MODE, true) ?:
	       nla_put_u8(skb, RDMA_NLDEV_SYS_ATTR_COPY_ON_FORK, true);
}

static struct nlmsghdr *ib_nl_begin_reply(struct sk_buff *reply, struct sk_buff *skb,
					  const struct nlmsghdr *request, int flags)
{
	return nlmsg_put(reply, NETLINK_CB(skb).portid, request->nlmsg_seq, request->nlmsg_type, 0,
			 flags);
}

static int ib_nl_reply(struct sk_buff *skb, const struct nlmsghdr *request,
		       int (*put)(struct sk_buff *skb, const struct query *query))
{
	struct sk_buff *reply = nlmsg_new(NLMSG_DEFAULT_SIZE, GFP_KERNEL);
	struct nlmsghdr *header;
	DECLARE_QUERY(query);
	int err;

	if (!reply)
		return -ENOMEM;
	header = ib_nl_begin_reply(reply, skb, request, 0);

	err = ib_nl_parse_query(request, &query);
	if (!err)
		err = query.device || put == ib_nl_put_system ? put(reply, &query) : -EINVAL;
	if (err) {
		nlmsg_free(reply);
		return err;
	}
	nlmsg_end(reply, header);
	return nlmsg_unicast(skb->sk, reply, NETLINK_CB(skb).portid);
}

/* Loading a client waits for every adapter, so no device reference may be held meanwhile. */
static int ib_nl_get_chardev(struct sk_buff *skb, const struct nlmsghdr *request)
{
	int err = ib_nl_reply(skb, request, ib_nl_put_chardev);
	struct query query;

	if (err != -ENOENT)
		return err;
	err = ib_nl_parse_query(request, &query);
	if (err)
		return err;
	ib_nl_put_query(&query);
	request_module("rdma-client-%s", query.chardev_type);
	return ib_nl_reply(skb, request, ib_nl_put_chardev);
}

static int ib_nl_rename_device(struct sk_buff *skb, const struct nlmsghdr *request)
{
	DECLARE_QUERY(query);
	int err;

	if (!netlink_capable(skb, CAP_NET_ADMIN))
		return -EPERM;
	err = ib_nl_parse_query(request, &query);
	if (err)
		return err;
	if (!query.device)
		return -EINVAL;
	return query.name ? ib_rename_device(query.device, query.name) : -EOPNOTSUPP;
}

static int ib_nl_dump_devices(struct sk_buff *reply, struct netlink_callback *dump)
{
	for (;;) {
		struct nlmsghdr *header;
		DECLARE_QUERY(query);

		query.device = ib_get_listed_device(dump->args[0], ULONG_MAX);
		if (!query.device)
			break;
		header = ib_nl_begin_reply(reply, dump->skb, dump->nlh, NLM_F_MULTI);
		if (!header)
			break;
		if (ib_nl_put_device(reply, &query)) {
			nlmsg_cancel(reply, header);
			break;
		}
		nlmsg_end(reply, header);
		dump->args[0] = query.device->index + 1UL;
	}
	return reply->len;
}

static int ib_nl_dump_resources(struct sk_buff *reply, struct netlink_callback *dump)
{
	struct nlmsghdr *header = ib_nl_begin_reply(reply, dump->skb, dump->nlh, NLM_F_MULTI);
	u64 before, *last_id = (u64 *)dump->ctx;
	DECLARE_QUERY(query);
	int err;

	if (!header)
		return -EMSGSIZE;
	before = *last_id;

	err = ib_nl_parse_query(dump->nlh, &query) ?: query.device ? 0 : -EINVAL;
	err = err ?: ib_nl_put_identity(reply, query.device) ?:
	      ib_nl_put_resources(reply, query.device, RDMA_NL_GET_OP(dump->nlh->nlmsg_type),
				  last_id);
	if (err || *last_id == before) {
		nlmsg_cancel(reply, header);
		return err;
	}
	nlmsg_end(reply, header);
	return reply->len;
}

static int ib_nl_start_dump(struct sk_buff *skb, const struct nlmsghdr *request)
{
	unsigned int command = RDMA_NL_GET_OP(request->nlmsg_type);
	struct netlink_dump_control control = {
		.dump = command == RDMA_NLDEV_CMD_GET ? ib_nl_dump_devices : ib_nl_dump_resources,
	};

	if (command != RDMA_NLDEV_CMD_GET && !ib_nl_lists_resources(command))
		return -EINVAL;
	return netlink_dump_start(skb->sk, skb, request, &control);
}

static int ib_nl_run_command(struct sk_buff *skb, struct nlmsghdr *request,
			     struct netlink_ext_ack *extack)
{
	if (RDMA_NL_GET_CLIENT(request->nlmsg_type) != RDMA_NL_NLDEV)
		return -EINVAL;
	if (request->nlmsg_flags & NLM_F_DUMP)
		return ib_nl_start_dump(skb, request);

	switch (RDMA_NL_GET_OP(request->nlmsg_type)) {
	case RDMA_NLDEV_CMD_GET:
		return ib_nl_reply(skb, request, ib_nl_put_device);
	case RDMA_NLDEV_CMD_SET:
		return ib_nl_rename_device(skb, request);
	case RDMA_NLDEV_CMD_PORT_GET:
		return ib_nl_reply(skb, request, ib_nl_put_port);
	case RDMA_NLDEV_CMD_SYS_GET:
		return ib_nl_reply(skb, request, ib_nl_put_system);
	case RDMA_NLDEV_CMD_RES_GET:
		return ib_nl_reply(skb, request, ib_nl_put_res_summary);
	case RDMA_NLDEV_CMD_GET_CHARDEV:
		return ib_nl_get_chardev(skb, request);
	default:
		return -EINVAL;
	}
}

static void ib_nl_input(struct sk_buff *skb)
{
	netlink_rcv_skb(skb, ib_nl_run_command);
}

static int ib_nl_open_socket(struct net *net)
{
	struct netlink_kernel_cfg config = { .input = ib_nl_input };
	struct sock **sock = net_generic(net, ib_net_id);

	*sock = netlink_kernel_create(net, NETLINK_RDMA, &config);
	return *sock ? 0 : -ENOMEM;
}

static void ib_nl_close_socket(struct net *net)
{
	struct sock **sock = net_generic(net, ib_net_id);

	netlink_kernel_release(*sock);
}

static struct pernet_operations ib_net_ops = {
	.init = ib_nl_open_socket,
	.exit = ib_nl_close_socket,
	.id = &ib_net_id,
	.size = sizeof(struct sock *),
};

int ib_init_netlink(void)
{
	return register_pernet_subsys(&ib_net_ops);
}

void ib_exit_netlink(void)
{
	unregister_pernet_subsys(&ib_net_ops);
}

MODULE_ALIAS_NET_PF_PROTO(PF_NETLINK, NETLINK_RDMA);
