// SPDX-License-Identifier: GPL-2.0
/* Connections through the RDMA connection manager, to an IP address and port */

#include <linux/module.h>
#include <net/net_namespace.h>
#include <rdma/ib_cm.h>
#include <rdma/rdma_cm.h>

#include "disconnect.h"
#include "login.h"
#include "params.h"
#include "transport_rdma.h"

#define SRPT_LISTEN_BACKLOG	128

/* Outside srpt_mutex, because destroying the listener waits for its logins */
static DEFINE_MUTEX(srpt_listener_mutex);
static struct rdma_cm_id *srpt_listener;
static u16 srpt_listening_port;

/* targetcli does not save the attribute of this name, so a port that is to last is set here. */
static ushort srpt_initial_port;
module_param_named(rdma_cm_port, srpt_initial_port, ushort, 0444);
MODULE_PARM_DESC(rdma_cm_port, "RDMA CM port to take logins on from the start; 0 for none");

/* Returns NULL, or why the target cannot use the port. */
const char *srpt_check_port_protocol(struct ib_device *ibdev, u32 num)
{
	if (rdma_protocol_iwarp(ibdev, num))
		return "is iWARP, whose RDMA reads need remotely writable regions";
	return rdma_cap_ib_cm(ibdev, num) ? NULL : "is neither InfiniBand nor RoCE";
}

static int srpt_rdma_cm_handler(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	struct srpt_channel *ch = id->context;

	switch (event->event) {
	case RDMA_CM_EVENT_ESTABLISHED:
		srpt_connection_established(&ch->conn);
		return 0;
	case RDMA_CM_EVENT_DISCONNECTED:
		/* The same event ends a connection that the RDMA CM has found stale. */
		srpt_close_disconnected_channel(ch, "the initiator logged out or restarted");
		break;
	case RDMA_CM_EVENT_REJECTED:
		srpt_fail_channel(ch, "the initiator rejected the connection");
		break;
	case RDMA_CM_EVENT_UNREACHABLE:
		srpt_fail_channel(ch, "the initiator sent no RTU");
		break;
	case RDMA_CM_EVENT_DEVICE_REMOVAL:
		srpt_close_channel(ch, "the adapter is going away");
		break;
	default:
		return 0;
	}
	srpt_connection_ended(&ch->conn);
	return 0;
}

static int srpt_rdma_init_qp_attr(void *cm_id, struct ib_qp_attr *attr, int *mask)
{
	return rdma_init_qp_attr(cm_id, attr, mask);
}

static int srpt_rdma_accept(void *cm_id, const struct srpt_rep_param *rep, void *context)
{
	struct rdma_cm_id *id = cm_id;
	struct rdma_conn_param reply = {
		.qp_num = rep->qp_num,
		.private_data = &rep->rsp,
		.private_data_len = sizeof(rep->rsp),
		.initiator_depth = rep->initiator_depth,
		.flow_control = 1,
		.rnr_retry_count = SRPT_RNR_RETRY_FOREVER,
		.srq = rep->srq,
	};

	id->event_handler = srpt_rdma_cm_handler;
	id->context = context;
	return rdma_accept(id, &reply);
}

static void srpt_rdma_reject(void *cm_id, const struct srp_login_rej *rej)
{
	rdma_reject(cm_id, rej, sizeof(*rej), IB_CM_REJ_CONSUMER_DEFINED);
}

static void srpt_rdma_notify(void *cm_id)
{
	rdma_notify(cm_id, IB_EVENT_COMM_EST);
}

/* A REJ is possible only before the RTU, and a DREQ only after it. */
static int srpt_rdma_disconnect(void *cm_id)
{
	int err = rdma_reject(cm_id, NULL, 0, IB_CM_REJ_CONSUMER_DEFINED);

	if (err != -EINVAL)
		return err;
	return rdma_disconnect(cm_id) ?: 1;
}

static void srpt_rdma_destroy(void *cm_id)
{
	rdma_destroy_id(cm_id);
}

static const struct srpt_transport srpt_rdma_transport = {
	.name = "RDMA_CM",
	.init_qp_attr = srpt_rdma_init_qp_attr,
	.accept = srpt_rdma_accept,
	.reject = srpt_rdma_reject,
	.notify = srpt_rdma_notify,
	.disconnect = srpt_rdma_disconnect,
	.destroy = srpt_rdma_destroy,
};

/* The RDMA CM's own header leaves room for a request only without its reserved bytes. */
static void srpt_rdma_expand_login_req(struct srp_login_req *req,
				       const struct rdma_conn_param *param)
{
	struct srp_login_req_rdma packed;

	memcpy_and_pad(&packed, sizeof(packed), param->private_data, param->private_data_len, 0);
	req->opcode = packed.opcode;
	req->tag = packed.tag;
	req->req_it_iu_len = packed.req_it_iu_len;
	req->req_buf_fmt = packed.req_buf_fmt;
	req->req_flags = packed.req_flags;
	req->imm_data_offset = packed.imm_data_offset;
	memcpy(req->initiator_port_id, packed.initiator_port_id, SRPT_PORT_ID_SIZE);
	memcpy(req->target_port_id, packed.target_port_id, SRPT_PORT_ID_SIZE);
}

static int srpt_rdma_req_handler(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	struct srpt_login login = {
		.conn = { .transport = &srpt_rdma_transport, .cm_id = id },
		.ibdev = id->device,
		.port_num = id->port_num,
	};

	/* Anything else is about the listener, which an error would destroy. */
	if (event->event != RDMA_CM_EVENT_CONNECT_REQUEST)
		return 0;

	srpt_rdma_expand_login_req(&login.req, &event->param.conn);
	login.initiator_depth = event->param.conn.initiator_depth;
	rdma_read_gids(id, NULL, &login.peer_gid);
	/* iWARP has no path, and is rejected. */
	login.pkey = id->route.path_rec ? id->route.path_rec->pkey : 0;
	snprintf(login.conn.peer_address, sizeof(login.conn.peer_address), "%pISc",
		 &id->route.addr.dst_addr);
	snprintf(login.name_under_guid, sizeof(login.name_under_guid), "%pIS",
		 &id->route.addr.dst_addr);
	snprintf(login.own_address, sizeof(login.own_address), "%pIS", &id->route.addr.src_addr);
	return srpt_login(&login);
}

/* On every IPv4 and IPv6 address of the first network namespace */
static struct rdma_cm_id *srpt_rdma_listen(u16 port)
{
	struct sockaddr_in6 any = { .sin6_family = AF_INET6, .sin6_port = htons(port) };
	struct rdma_cm_id *id;
	int err;

	id = rdma_create_id(&init_net, srpt_rdma_req_handler, NULL, RDMA_PS_TCP, IB_QPT_RC);
	if (IS_ERR(id))
		return id;
	err = rdma_set_afonly(id, 0) ?: rdma_bind_addr(id, (struct sockaddr *)&any) ?:
	      rdma_listen(id, SRPT_LISTEN_BACKLOG);
	if (!err)
		return id;
	rdma_destroy_id(id);
	return ERR_PTR(err);
}

/* 0 stops listening. Channels stay, and so does the old listener if the new one fails. */
int srpt_set_rdma_cm_port(u16 port)
{
	struct rdma_cm_id *id;

	guard(mutex)(&srpt_listener_mutex);
	if (port == srpt_listening_port)
		return 0;
	id = port ? srpt_rdma_listen(port) : NULL;
	if (IS_ERR(id)) {
		pr_err("cannot listen on RDMA CM port %u: %pe\n", port, id);
		return PTR_ERR(id);
	}
	if (srpt_listener)
		rdma_destroy_id(srpt_listener);
	srpt_listener = id;
	WRITE_ONCE(srpt_listening_port, port);
	return 0;
}

/* A port that is taken is logged, and leaves the target to serve by GID. */
void srpt_rdma_init(void)
{
	srpt_set_rdma_cm_port(srpt_initial_port);
}

static ssize_t srpt_rdma_cm_port_show(struct config_item *item, char *page)
{
	return sysfs_emit(page, "%u\n", READ_ONCE(srpt_listening_port));
}

static ssize_t srpt_rdma_cm_port_store(struct config_item *item, const char *page, size_t len)
{
	u32 port;

	return srpt_parse_setting("rdma_cm_port", page, 0, U16_MAX, &port) ?:
	       srpt_set_rdma_cm_port(port) ?: len;
}

CONFIGFS_ATTR(srpt_, rdma_cm_port);

struct configfs_attribute *srpt_discovery_attrs[] = {
	&srpt_attr_rdma_cm_port,
	NULL,
};
