// SPDX-License-Identifier: GPL-2.0
/* The device management agent, through which initiators find the target */

#include "srpt.h"

#include <linux/bitfield.h>
#include <rdma/ib_mad.h>

#define DM_CLASS_VERSION	1
#define DM_STATUS_NO_CONTROLLER	0x0100
#define DM_RESPONSE_TIME	20	/* 4.3 s */
#define DM_SLOTS		16	/* the first holds the only controller */

/* Queries can come faster than answers leave. Beyond this many they are dropped. */
#define DM_MAX_UNSENT		256

#define DM_MAX_RETRY_DELAY	(64 * HZ)

#define DM_ENTRIES_SLOT		GENMASK(31, 16)
#define DM_ENTRIES_LAST		GENMASK(15, 8)
#define DM_ENTRIES_FIRST	GENMASK(7, 0)

#define DM_SUBCLASS_SCSI	0x609e
#define DM_PROTOCOL_SRP		0x0108
/* Sends in both directions, and RDMA reads and writes by the controller */
#define DM_OPERATIONS		0x2b

enum dm_attribute {
	DM_CLASS_PORT_INFO = 0x01,
	DM_UNIT_INFO = 0x10,
	DM_CONTROLLER_PROFILE = 0x11,
	DM_SERVICE_ENTRIES = 0x12,
};

struct dm_class_port_info {
	u8 base_version;
	u8 class_version;
	__be16 capabilities;
	__be32 response_time;
};

struct dm_unit_info {
	__be16 change_id;
	u8 slots;
	u8 flags;
	u8 slot_states[DM_SLOTS / 2];
};

struct dm_profile {
	__be64 guid;
	__be32 vendor;
	__be32 device;
	__be16 device_version;
	__be16 reserved1;
	__be32 subsystem_vendor;
	__be32 subsystem;
	__be16 io_class;
	__be16 io_subclass;
	__be16 protocol;
	__be16 protocol_version;
	__be32 reserved2;
	__be16 queue_depth;
	u8 reserved3;
	u8 rdma_reads;
	__be32 max_request;
	__be32 max_transfer;
	u8 operations;
	u8 reserved4;
	u8 nr_services;
	u8 reserved5[9];
	char name[64];
};

static_assert(sizeof(struct dm_profile) == 128);

struct dm_service {
	char name[40];
	__be64 id;
};

static u16 check_slot(u32 slot)
{
	if (!slot || slot > DM_SLOTS)
		return IB_MGMT_MAD_STATUS_INVALID_ATTRIB_VALUE;
	return slot == 1 ? 0 : DM_STATUS_NO_CONTROLLER;
}

static u16 describe_class(struct dm_class_port_info *info)
{
	info->base_version = IB_MGMT_BASE_VERSION;
	info->class_version = DM_CLASS_VERSION;
	info->response_time = cpu_to_be32(DM_RESPONSE_TIME);
	return 0;
}

static u16 describe_unit(struct dm_unit_info *info)
{
	info->change_id = cpu_to_be16(1);
	info->slots = DM_SLOTS;
	info->slot_states[0] = 1 << 4;
	return 0;
}

static u16 describe_controller(struct srpt_port *port, u32 slot, struct dm_profile *profile)
{
	const struct ib_device_attr *adapter = &port->sdev->ibdev->attrs;
	u16 status = check_slot(slot);

	if (status)
		return status;

	*profile = (struct dm_profile){
		.guid = cpu_to_be64(srpt_service_guid),
		.vendor = cpu_to_be32(adapter->vendor_id << 8),
		.device = cpu_to_be32(adapter->vendor_part_id),
		.device_version = cpu_to_be16(adapter->hw_ver),
		.subsystem_vendor = cpu_to_be32(adapter->vendor_id << 8),
		.io_class = cpu_to_be16(SRP_REV16A_IB_IO_CLASS),
		.io_subclass = cpu_to_be16(DM_SUBCLASS_SCSI),
		.protocol = cpu_to_be16(DM_PROTOCOL_SRP),
		.protocol_version = cpu_to_be16(1),
		.queue_depth = cpu_to_be16(SRPT_CREDITS),
		.rdma_reads = min(adapter->max_qp_init_rd_atom, SRPT_MAX_RDMA_READS),
		.max_request = cpu_to_be32(srpt_max_req_size),
		.max_transfer = cpu_to_be32(srpt_port_settings(port->guid).srp_max_rdma_size),
		.operations = DM_OPERATIONS,
		.nr_services = 1,
		.name = "Linux SRP target",
	};
	return 0;
}

static u16 describe_service(u32 modifier, struct dm_service *service)
{
	u16 status = check_slot(FIELD_GET(DM_ENTRIES_SLOT, modifier));

	if (status)
		return status;
	if (FIELD_GET(DM_ENTRIES_FIRST, modifier) || FIELD_GET(DM_ENTRIES_LAST, modifier) > 3)
		return IB_MGMT_MAD_STATUS_INVALID_ATTRIB_VALUE;

	snprintf(service->name, sizeof(service->name), "SRP.T10:%016llx", srpt_service_guid);
	service->id = cpu_to_be64(srpt_service_guid);
	return 0;
}

/* Fills in @data, which is zeroed, and returns the response's status. */
static u16 describe(struct srpt_port *port, const struct ib_mad_hdr *request, void *data)
{
	u32 modifier = be32_to_cpu(request->attr_mod);

	if (request->method != IB_MGMT_METHOD_GET)
		return IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB;

	switch (be16_to_cpu(request->attr_id)) {
	case DM_CLASS_PORT_INFO:
		return describe_class(data);
	case DM_UNIT_INFO:
		return describe_unit(data);
	case DM_CONTROLLER_PROFILE:
		return describe_controller(port, modifier, data);
	case DM_SERVICE_ENTRIES:
		return describe_service(modifier, data);
	default:
		return IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB;
	}
}

static void free_answer(struct ib_mad_send_buf *answer)
{
	if (!IS_ERR(answer->ah))
		rdma_destroy_ah(answer->ah, RDMA_DESTROY_AH_SLEEPABLE);
	ib_free_send_mad(answer);
}

static void answer_sent(struct ib_mad_agent *agent, struct ib_mad_send_wc *sent)
{
	struct srpt_port *port = agent->context;

	free_answer(sent->send_buf);
	atomic_dec(&port->unsent_answers);
}

static int send_answer(struct ib_mad_agent *agent, const struct ib_mad_recv_wc *query)
{
	const struct ib_mad_hdr *request = &query->recv_buf.mad->mad_hdr;
	struct ib_mad_send_buf *answer;
	struct ib_mad_hdr *header;
	int err;

	answer = ib_create_send_mad(agent, query->wc->src_qp, query->wc->pkey_index, 0,
				    IB_MGMT_DEVICE_HDR, IB_MGMT_DEVICE_DATA, GFP_KERNEL,
				    IB_MGMT_BASE_VERSION);
	if (IS_ERR(answer))
		return PTR_ERR(answer);

	header = answer->mad;
	*header = *request;
	header->method = IB_MGMT_METHOD_GET_RESP;
	header->status = cpu_to_be16(describe(agent->context, request,
					      answer->mad + IB_MGMT_DEVICE_HDR));

	answer->ah = ib_create_ah_from_wc(agent->qp->pd, query->wc, query->recv_buf.grh,
					  agent->port_num);
	err = PTR_ERR_OR_ZERO(answer->ah) ?: ib_post_send_mad(answer, NULL);
	if (err)
		free_answer(answer);
	return err;
}

static void query_received(struct ib_mad_agent *agent, struct ib_mad_send_buf *unused,
			   struct ib_mad_recv_wc *query)
{
	struct srpt_port *port = agent->context;
	int err = -ENOBUFS;

	if (atomic_inc_return(&port->unsent_answers) <= DM_MAX_UNSENT)
		err = send_answer(agent, query);
	if (err) {
		atomic_dec(&port->unsent_answers);
		pr_warn_ratelimited("%s: cannot answer a discovery query from LID %u: %pe\n",
				    srpt_dev_name(port->sdev), query->wc->slid, ERR_PTR(err));
	}
	ib_free_recv_mad(query);
}

static int offer(struct srpt_port *port)
{
	struct ib_port_modify advertise = { .set_port_cap_mask = IB_PORT_DEVICE_MGMT_SUP };
	struct ib_mad_reg_req claim = {
		.mgmt_class = IB_MGMT_CLASS_DEVICE_MGMT,
		.mgmt_class_version = DM_CLASS_VERSION,
		.method_mask = { BIT(IB_MGMT_METHOD_GET) | BIT(IB_MGMT_METHOD_SET) },
	};
	struct ib_device *ibdev = port->sdev->ibdev;
	struct ib_mad_agent *agent;
	int err;

	agent = ib_register_mad_agent(ibdev, port->num, IB_QPT_GSI, &claim, 0, answer_sent,
				      query_received, port, 0);
	if (IS_ERR(agent))
		return PTR_ERR(agent);

	err = ib_modify_port(ibdev, port->num, 0, &advertise);
	if (err)
		ib_unregister_mad_agent(agent);
	else
		port->discovery = agent;
	return err;
}

/* A virtual function may not offer it at all, and the port serves all the same. */
static void try_to_offer(struct srpt_port *port)
{
	bool is_first = !port->discovery_delay;
	int err = offer(port);

	if (err && is_first)
		pr_warn("%s port %u: cannot offer device management: %pe; initiators can log in, but not discover it\n",
			srpt_dev_name(port->sdev), port->num, ERR_PTR(err));
	if (!err && !is_first)
		pr_info("%s port %u: device management is now offered\n",
			srpt_dev_name(port->sdev), port->num);
	if (!err)
		return;
	port->discovery_delay = clamp(2 * port->discovery_delay, HZ, DM_MAX_RETRY_DELAY);
	queue_delayed_work(port->sdev->release_wq, &port->discovery_work, port->discovery_delay);
}

static void srpt_retry_discovery(struct work_struct *work)
{
	try_to_offer(container_of(work, struct srpt_port, discovery_work.work));
}

void srpt_start_discovery(struct srpt_port *port)
{
	INIT_DELAYED_WORK(&port->discovery_work, srpt_retry_discovery);
	/* Initiators find targets through a subnet manager, which Ethernet lacks. */
	if (port->is_used && !port->is_roce)
		try_to_offer(port);
}

void srpt_stop_discovery(struct srpt_port *port)
{
	struct ib_port_modify conceal = { .clr_port_cap_mask = IB_PORT_DEVICE_MGMT_SUP };
	int err;

	disable_delayed_work_sync(&port->discovery_work);
	if (!port->discovery)
		return;

	/* If this fails, queries draw "not supported", which is true. */
	err = ib_modify_port(port->sdev->ibdev, port->num, 0, &conceal);
	if (err)
		pr_warn("%s port %u: cannot withdraw device management: %pe\n",
			srpt_dev_name(port->sdev), port->num, ERR_PTR(err));
	ib_unregister_mad_agent(port->discovery);
}
