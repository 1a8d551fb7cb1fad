// SPDX-License-Identifier: GPL-2.0
/* RDMA_NL_NLDEV, through which processes find, rename and inspect adapters */

#include <linux/kmod.h>
#include <linux/module.h>
#include <net/netns/generic.h>
#include <net/sock.h>

#include "../directory.h"
#include "../netns.h"
#include "../shared/chardev.h"
#include "../shared/cm_id.h"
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
	const struct nlattr *netns_fd, *netns_mode;
	u32 statistic;			/* the kind of resource that STAT_GET asks about */
};

static unsigned int ib_net_id;
static dev_t ib_rdma_cm_devt;

/* Its node belongs to no adapter. 0 when there is none. */
void ib_set_rdma_cm_devt(dev_t devt)
{
	WRITE_ONCE(ib_rdma_cm_devt, devt);
}
EXPORT_SYMBOL_NS_GPL(ib_set_rdma_cm_devt, "IB_CORE_INTERNAL");

static void ib_nl_put_query(struct query *query)
{
	if (query->device)
		ib_put_listed_device(query->device);
}

#define DECLARE_QUERY(name)	struct query name __cleanup(ib_nl_put_query) = {}

/* The first in the range that the sender's namespace sees */
static struct ib_device *ib_nl_get_device(struct sk_buff *skb, unsigned long first,
					  unsigned long last)
{
	struct ib_device *device;

	while (first <= last && (device = ib_get_listed_device(first, last))) {
		if (rdma_dev_access_netns(device, sock_net(skb->sk)))
			return device;
		first = device->index + 1UL;
		ib_put_listed_device(device);
	}
	return NULL;
}

static int ib_nl_parse_query(struct sk_buff *skb, const struct nlmsghdr *request,
			     struct query *query)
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
		[RDMA_NLDEV_NET_NS_FD] = { .type = NLA_U32 },
		[RDMA_NLDEV_SYS_ATTR_NETNS_MODE] = NLA_POLICY_MAX(NLA_U8, 1),
		[RDMA_NLDEV_ATTR_STAT_RES] = { .type = NLA_U32 },
	};
	struct nlattr *given[ARRAY_SIZE(policy)], *attr;
	int err;

	err = nlmsg_parse_deprecated(request, 0, given, ARRAY_SIZE(policy) - 1, policy, NULL);
	if (err)
		return err;

	attr = given[RDMA_NLDEV_ATTR_DEV_INDEX];
	query->device = attr ? ib_nl_get_device(skb, nla_get_u32(attr), nla_get_u32(attr)) : NULL;
	attr = given[RDMA_NLDEV_ATTR_PORT_INDEX];
	query->port_num = attr ? nla_get_u32(attr) : 0;
	attr = given[RDMA_NLDEV_ATTR_DEV_NAME];
	query->name = attr ? nla_data(attr) : NULL;
	attr = given[RDMA_NLDEV_ATTR_CHARDEV_TYPE];
	query->chardev_type = attr ? nla_data(attr) : NULL;
	attr = given[RDMA_NLDEV_ATTR_STAT_RES];
	query->statistic = attr ? nla_get_u32(attr) : 0;
	query->netns_fd = given[RDMA_NLDEV_NET_NS_FD];
	query->netns_mode = given[RDMA_NLDEV_SYS_ATTR_NETNS_MODE];
	return 0;
}

static int ib_nl_put_device(struct sk_buff *skb, const struct query *query)
{
	struct ib_device *device = query->device;
	char firmware[IB_FW_VERSION_NAME_MAX];

	ib_get_device_fw_str(device, firmware);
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

/* No driver has counters of its own, so no QP is ever bound to one. */
static int ib_nl_put_counter_mode(struct sk_buff *skb, const struct query *query)
{
	if (query->statistic != RDMA_NLDEV_ATTR_RES_QP ||
	    !rdma_is_port_valid(query->device, query->port_num))
		return -EINVAL;
	return ib_nl_put_identity(skb, query->device) ?:
	       ib_nl_put(skb, u32, PORT_INDEX, query->port_num) ?:
	       ib_nl_put(skb, u32, STAT_MODE, RDMA_COUNTER_MODE_NONE);
}

static int ib_nl_put_node(struct sk_buff *skb, dev_t devt, u32 abi, const char *name)
{
	return ib_nl_put_u64(skb, CHARDEV, huge_encode_dev(devt)) ?:
	       ib_nl_put_u64(skb, CHARDEV_ABI, abi) ?: ib_nl_put(skb, string, CHARDEV_NAME, name);
}

static int ib_nl_put_chardev(struct sk_buff *skb, const struct query *query)
{
	dev_t rdma_cm = READ_ONCE(ib_rdma_cm_devt);
	struct ib_chardev *chardev;

	if (!query->chardev_type)
		return -EINVAL;
	if (!strcmp(query->chardev_type, "rdma_cm"))
		return rdma_cm ? ib_nl_put_node(skb, rdma_cm, RDMA_USER_CM_ABI_VERSION, "rdma_cm") :
				 -ENOENT;
	if (!query->device)
		return -EINVAL;
	guard(rwsem_read)(&ib_directory_rwsem);
	chardev = ib_find_chardev(query->device, query->chardev_type, query->port_num);
	if (!chardev)
		return -ENOENT;
	return ib_nl_put_node(skb, chardev->dev.devt, chardev->abi, dev_name(&chardev->dev));
}

/* A controlled Q_Key always needs CAP_NET_RAW, and fork() copies pinned pages. */
static int ib_nl_put_system(struct sk_buff *skb, const struct query *query)
{
	return nla_put_u8(skb, RDMA_NLDEV_SYS_ATTR_NETNS_MODE, READ_ONCE(ib_devices_are_shared)) ?:
	       nla_put_u8(skb, RDMA_NLDEV_SYS_ATTR_PRIVILEGED_QKEY_MODE, false) ?:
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

	err = ib_nl_parse_query(skb, request, &query);
	if (!err && !query.device && put != ib_nl_put_system && put != ib_nl_put_chardev)
		err = -EINVAL;
	err = err ?: put(reply, &query);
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
	err = ib_nl_parse_query(skb, request, &query);
	if (err)
		return err;
	ib_nl_put_query(&query);
	request_module("rdma-client-%s", query.chardev_type);
	return ib_nl_reply(skb, request, ib_nl_put_chardev);
}

static int ib_nl_move_device(struct sk_buff *skb, struct ib_device *device, int netns_fd)
{
	struct net *net = get_net_ns_by_fd(netns_fd);
	int err = -EPERM;

	if (IS_ERR(net))
		return PTR_ERR(net);
	if (netlink_ns_capable(skb, net->user_ns, CAP_NET_ADMIN))
		err = ib_move_device(device, net);
	put_net(net);
	return err;
}

/* SET and SYS_SET */
static int ib_nl_set(struct sk_buff *skb, const struct nlmsghdr *request)
{
	DECLARE_QUERY(query);
	int err;

	if (!netlink_capable(skb, CAP_NET_ADMIN))
		return -EPERM;
	err = ib_nl_parse_query(skb, request, &query);
	if (err)
		return err;
	if (RDMA_NL_GET_OP(request->nlmsg_type) == RDMA_NLDEV_CMD_SYS_SET)
		return query.netns_mode ? ib_share_devices(nla_get_u8(query.netns_mode)) :
					  -EOPNOTSUPP;
	if (!query.device)
		return -EINVAL;
	if (query.netns_fd)
		return ib_nl_move_device(skb, query.device, nla_get_u32(query.netns_fd));
	return query.name ? ib_rename_device(query.device, query.name) : -EOPNOTSUPP;
}

static int ib_nl_dump_devices(struct sk_buff *reply, struct netlink_callback *dump)
{
	for (;;) {
		struct nlmsghdr *header;
		DECLARE_QUERY(query);

		query.device = ib_nl_get_device(dump->skb, dump->args[0], ULONG_MAX);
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

/* STAT_GET lists MRs, each without counters, and no counters of QPs. */
static int ib_nl_put_listing(struct sk_buff *skb, const struct query *query, unsigned int command,
			     u64 *last_id)
{
	if (command != RDMA_NLDEV_CMD_STAT_GET)
		return ib_nl_put_resources(skb, query->device, command, last_id);
	if (query->statistic == RDMA_NLDEV_ATTR_RES_MR)
		return ib_nl_put_resources(skb, query->device, RDMA_NLDEV_CMD_RES_MR_GET, last_id);
	return query->statistic == RDMA_NLDEV_ATTR_RES_QP ? 0 : -EINVAL;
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

	err = ib_nl_parse_query(dump->skb, dump->nlh, &query) ?: query.device ? 0 : -EINVAL;
	err = err ?: ib_nl_put_identity(reply, query.device) ?:
	      ib_nl_put_listing(reply, &query, RDMA_NL_GET_OP(dump->nlh->nlmsg_type), last_id);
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

	if (command != RDMA_NLDEV_CMD_GET && command != RDMA_NLDEV_CMD_STAT_GET &&
	    !ib_nl_lists_resources(command))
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
	case RDMA_NLDEV_CMD_SYS_SET:
		return ib_nl_set(skb, request);
	case RDMA_NLDEV_CMD_PORT_GET:
		return ib_nl_reply(skb, request, ib_nl_put_port);
	case RDMA_NLDEV_CMD_SYS_GET:
		return ib_nl_reply(skb, request, ib_nl_put_system);
	case RDMA_NLDEV_CMD_RES_GET:
		return ib_nl_reply(skb, request, ib_nl_put_res_summary);
	case RDMA_NLDEV_CMD_STAT_GET:
		return ib_nl_reply(skb, request, ib_nl_put_counter_mode);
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
