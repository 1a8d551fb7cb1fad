// SPDX-License-Identifier: GPL-2.0
/* Connections through the InfiniBand connection manager */

#include <rdma/ib_cm.h>

#include "disconnect.h"
#include "login.h"
#include "params.h"
#include "transport_ib.h"

static_assert(sizeof(struct srp_login_req) <= IB_CM_REQ_PRIVATE_DATA_SIZE);

static int srpt_ib_cm_handler(struct ib_cm_id *id, const struct ib_cm_event *event)
{
	struct srpt_channel *ch = id->context;

	switch (event->event) {
	case IB_CM_RTU_RECEIVED:
	case IB_CM_USER_ESTABLISHED:
		srpt_connection_established(&ch->conn);
		return 0;
	case IB_CM_DREQ_RECEIVED:
		srpt_close_disconnected_channel(ch, "the initiator logged out");
		break;
	case IB_CM_REJ_RECEIVED:
		srpt_fail_channel(ch, "the initiator rejected the connection");
		break;
	case IB_CM_REP_ERROR:
		srpt_fail_channel(ch, "the initiator sent no RTU");
		break;
	case IB_CM_DREP_RECEIVED:
	case IB_CM_DREQ_ERROR:
		/* On an open channel, the connection manager has disconnected by itself. */
		srpt_close_channel(ch, "the connection was stale");
		break;
	default:
		return 0;
	}
	srpt_connection_ended(&ch->conn);
	return 0;
}

static int srpt_ib_init_qp_attr(void *cm_id, struct ib_qp_attr *attr, int *mask)
{
	u32 starting_psn = attr->rq_psn;
	int err = ib_cm_init_qp_attr(cm_id, attr, mask);

	attr->rq_psn = starting_psn;
	return err;
}

static int srpt_ib_accept(void *cm_id, const struct srpt_rep_param *rep, void *context)
{
	struct ib_cm_id *id = cm_id;
	struct ib_cm_rep_param reply = {
		.qp_num = rep->qp_num,
		.starting_psn = rep->starting_psn,
		.private_data = &rep->rsp,
		.private_data_len = sizeof(rep->rsp),
		.initiator_depth = rep->initiator_depth,
		.flow_control = 1,
		.rnr_retry_count = SRPT_RNR_RETRY_FOREVER,
		.srq = rep->srq,
	};

	id->cm_handler = srpt_ib_cm_handler;
	id->context = context;
	return ib_send_cm_rep(id, &reply);
}

static void srpt_ib_reject(void *cm_id, const struct srp_login_rej *rej)
{
	ib_send_cm_rej(cm_id, IB_CM_REJ_CONSUMER_DEFINED, NULL, 0, rej, sizeof(*rej));
}

static void srpt_ib_notify(void *cm_id)
{
	ib_cm_notify(cm_id, IB_EVENT_COMM_EST);
}

/* The CM's state allows at most one of REJ, DREQ and DREP. The others fail with -EINVAL. */
static int srpt_ib_disconnect(void *cm_id)
{
	int err;

	/* They are tried in the order of the states, in case the state changes meanwhile. */
	err = ib_send_cm_rej(cm_id, IB_CM_REJ_CONSUMER_DEFINED, NULL, 0, NULL, 0);
	if (err != -EINVAL)
		return err;
	err = ib_send_cm_dreq(cm_id, NULL, 0);
	if (err != -EINVAL)
		return err ?: 1;
	err = ib_send_cm_drep(cm_id, NULL, 0);
	return err == -EINVAL ? 0 : err;
}

static void srpt_ib_destroy(void *cm_id)
{
	ib_destroy_cm_id(cm_id);
}

static const struct srpt_transport srpt_ib_transport = {
	.name = "InfiniBand",
	.init_qp_attr = srpt_ib_init_qp_attr,
	.accept = srpt_ib_accept,
	.reject = srpt_ib_reject,
	.notify = srpt_ib_notify,
	.disconnect = srpt_ib_disconnect,
	.destroy = srpt_ib_destroy,
};

static int srpt_ib_req_handler(struct ib_cm_id *id, const struct ib_cm_event *event)
{
	const struct ib_cm_req_event_param *request = &event->param.req_rcvd;
	struct srpt_login login = { .conn = { .transport = &srpt_ib_transport, .cm_id = id } };
	struct srpt_device *sdev = id->context;

	/* A RoCE port is closed until the administrator sets rdma_cm_port. */
	if (event->event != IB_CM_REQ_RECEIVED || sdev->ports[request->port - 1].is_roce)
		return -EOPNOTSUPP;
	if (request->qp_type != IB_QPT_RC) {
		pr_warn_ratelimited("%s port %u: rejected a REQ from %pI6c: its transport service type is not RC\n",
				    dev_name(&sdev->ibdev->dev), request->port,
				    request->primary_path->dgid.raw);
		ib_send_cm_rej(id, IB_CM_REJ_INVALID_TRANSPORT_TYPE, NULL, 0, NULL, 0);
		return -EPROTONOSUPPORT;
	}

	login.ibdev = sdev->ibdev;
	login.port_num = request->port;
	login.peer_gid = request->primary_path->dgid;
	login.pkey = request->primary_path->pkey;
	snprintf(login.conn.peer_address, sizeof(login.conn.peer_address), "%pI6c",
		 login.peer_gid.raw);
	srpt_format_guid(login.name_under_guid, &login.peer_gid.global.interface_id);
	login.initiator_depth = request->initiator_depth;
	memcpy(&login.req, event->private_data, sizeof(login.req));
	return srpt_login(&login);
}

static bool srpt_has_infiniband_port(const struct srpt_device *sdev)
{
	for (unsigned int i = 0; i < sdev->nr_ports; i++)
		if (sdev->ports[i].is_used && !sdev->ports[i].is_roce)
			return true;
	return false;
}

noinline int srpt_ib_listen(struct srpt_device *sdev)
{
	int err;

	if (!srpt_has_infiniband_port(sdev))
		return 0;
	sdev->listener = ib_create_cm_id(sdev->ibdev, srpt_ib_req_handler, sdev);
	if (IS_ERR(sdev->listener))
		return PTR_ERR(sdev->listener);

	err = ib_cm_listen(sdev->listener, cpu_to_be64(srpt_service_guid));
	if (err)
		ib_destroy_cm_id(sdev->listener);
	return err;
}

void srpt_ib_stop_listening(struct srpt_device *sdev)
{
	if (sdev->listener)
		ib_destroy_cm_id(sdev->listener);
}
