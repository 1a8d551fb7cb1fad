// SPDX-License-Identifier: GPL-2.0
/*
 * The agent of IBTA's Device Management class. Each struct below is the layout of the
 * attribute that its comment names. The I/O unit has one controller, with one service.
 */

#include <linux/bitfield.h>
#include <rdma/ib_mad.h>

#include "credits.h"
#include "discovery.h"
#include "params.h"
#include "qp.h"
#include "target.h"

#define DM_CLASS_VERSION	1
#define DM_STATUS_NO_CONTROLLER	0x0100
#define DM_RESPONSE_TIME	20	/* 4.3 s */
#define DM_SLOTS		16	/* the first holds the only controller */

/* Requests can come faster than responses leave. Beyond this many they are dropped. */
#define DM_MAX_SENDS		256

#define DM_MAX_RETRY_DELAY	(64 * HZ)

/* The attribute modifier of ServiceEntries */
#define DM_ENTRIES_SLOT		GENMASK(31, 16)
#define DM_ENTRIES_LAST		GENMASK(15, 8)
#define DM_ENTRIES_FIRST	GENMASK(7, 0)

#define DM_SUBCLASS_SCSI	0x609e
#define DM_PROTOCOL_SRP		0x0108
/* SENDs in both directions, and RDMA READs and WRITEs by the controller */
#define DM_OPERATIONS		0x2b

enum dm_attribute {
	DM_CLASS_PORT_INFO = 0x01,
	DM_IOU_INFO = 0x10,
	DM_IOC_PROFILE = 0x11,
	DM_SERVICE_ENTRIES = 0x12,
};

/* ClassPortInfo, as far as we fill it in */
struct dm_class_port_info {
	u8 base_version;
	u8 class_version;
	__be16 capabilities;
	__be32 response_time;
};

/* IOUnitInfo */
struct dm_iou_info {
	__be16 change_id;
	u8 slots;
	u8 flags;
	u8 slot_states[DM_SLOTS / 2];
};

/* IOControllerProfile */
struct dm_ioc_profile {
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
	__be16 send_queue_depth;
	u8 reserved3;
	u8 rdma_read_depth;
	__be32 send_size;
	__be32 rdma_size;
	u8 operations;
	u8 reserved4;
	u8 nr_service_entries;
	u8 reserved5[9];
	char name[64];
};

static_assert(sizeof(struct dm_ioc_profile) == 128);

/* One of the four entries of ServiceEntries */
struct dm_service_entry {
	char name[40];
	__be64 id;
};

static u16 srpt_dm_check_slot(u32 slot)
{
	if (!slot || slot > DM_SLOTS)
		return IB_MGMT_MAD_STATUS_INVALID_ATTRIB_VALUE;
	return slot == 1 ? 0 : DM_STATUS_NO_CONTROLLER;
}

static u16 srpt_dm_class_port_info(struct dm_class_port_info *info)
{
	info->base_version = IB_MGMT_BASE_VERSION;
	info->class_version = DM_CLASS_VERSION;
	info->response_time = cpu_to_be32(DM_RESPONSE_TIME);
	return 0;
}

static u16 srpt_dm_iou_info(struct dm_iou_info *info)
{
	info->change_id = cpu_to_be16(1);
	info->slots = DM_SLOTS;
	info->slot_states[0] = 1 << 4;
	return 0;
}

static u16 srpt_dm_ioc_profile(struct srpt_port *port, u32 slot, struct dm_ioc_profile *profile)
{
	const struct ib_device_attr *adapter = &port->sdev->ibdev->attrs;
	u16 status = srpt_dm_check_slot(slot);

	if (status)
		return status;

	*profile = (struct dm_ioc_profile){
		.guid = cpu_to_be64(srpt_service_guid),
		.vendor = cpu_to_be32(adapter->vendor_id << 8),
		.device = cpu_to_be32(adapter->vendor_part_id),
		.device_version = cpu_to_be16(adapter->hw_ver),
		.subsystem_vendor = cpu_to_be32(adapter->vendor_id << 8),
		.io_class = cpu_to_be16(SRP_REV16A_IB_IO_CLASS),
		.io_subclass = cpu_to_be16(DM_SUBCLASS_SCSI),
		.protocol = cpu_to_be16(DM_PROTOCOL_SRP),
		.protocol_version = cpu_to_be16(1),
		.send_queue_depth = cpu_to_be16(SRPT_REQ_LIM),
		.rdma_read_depth = min(adapter->max_qp_init_rd_atom, SRPT_MAX_INITIATOR_DEPTH),
		.send_size = cpu_to_be32(srpt_max_req_size),
		.rdma_size = cpu_to_be32(srpt_port_settings(port->guid).srp_max_rdma_size),
		.operations = DM_OPERATIONS,
		.nr_service_entries = 1,
		.name = "Linux SRP target",
	};
	return 0;
}

static u16 srpt_dm_service_entries(u32 modifier, struct dm_service_entry *service)
{
	u16 status = srpt_dm_check_slot(FIELD_GET(DM_ENTRIES_SLOT, modifier));

	if (status)
		return status;
	if (FIELD_GET(DM_ENTRIES_FIRST, modifier) || FIELD_GET(DM_ENTRIES_LAST, modifier) > 3)
		return IB_MGMT_MAD_STATUS_INVALID_ATTRIB_VALUE;

	snprintf(service->name, sizeof(service->name), "SRP.T10:%016llx", srpt_service_guid);
	service->id = cpu_to_be64(srpt_service_guid);
	return 0;
}

/* Fills in @data, which is zeroed, and returns the response's status. */
static u16 srpt_dm_get_attribute(struct srpt_port *port, const struct ib_mad_hdr *request,
				 void *data)
{
	u32 modifier = be32_to_cpu(request->attr_mod);

	if (request->method != IB_MGMT_METHOD_GET)
		return IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB;

	switch (be16_to_cpu(request->attr_id)) {
	case DM_CLASS_PORT_INFO:
		return srpt_dm_class_port_info(data);
	case DM_IOU_INFO:
		return srpt_dm_iou_info(data);
	case DM_IOC_PROFILE:
		return srpt_dm_ioc_profile(port, modifier, data);
	case DM_SERVICE_ENTRIES:
		return srpt_dm_service_entries(modifier, data);
	default:
		return IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB;
	}
}

static void srpt_dm_free_response(struct ib_mad_send_buf *response)
{
	if (!IS_ERR(response->ah))
		rdma_destroy_ah(response->ah, RDMA_DESTROY_AH_SLEEPABLE);
	ib_free_send_mad(response);
}

static void srpt_dm_send_handler(struct ib_mad_agent *agent, struct ib_mad_send_wc *send_wc)
{
	struct srpt_port *port = agent->context;

	srpt_dm_free_response(send_wc->send_buf);
	atomic_dec(&port->dm_nr_sends);
}

static int srpt_dm_respond(struct ib_mad_agent *agent, const struct ib_mad_recv_wc *recv_wc)
{
	const struct ib_mad_hdr *request = &recv_wc->recv_buf.mad->mad_hdr;
	struct ib_mad_send_buf *response;
	struct ib_mad_hdr *header;
	int err;

	response = ib_create_send_mad(agent, recv_wc->wc->src_qp, recv_wc->wc->pkey_index, 0,
				      IB_MGMT_DEVICE_HDR, IB_MGMT_DEVICE_DATA, GFP_KERNEL,
				      IB_MGMT_BASE_VERSION);
	if (IS_ERR(response))
		return PTR_ERR(response);

	header = response->mad;
	*header = *request;
	header->method = IB_MGMT_METHOD_GET_RESP;
	header->status = cpu_to_be16(srpt_dm_get_attribute(agent->context, request,
							   response->mad + IB_MGMT_DEVICE_HDR));

	response->ah = ib_create_ah_from_wc(agent->qp->pd, recv_wc->wc, recv_wc->recv_buf.grh,
					    agent->port_num);
	err = PTR_ERR_OR_ZERO(response->ah) ?: ib_post_send_mad(response, NULL);
	if (err)
		srpt_dm_free_response(response);
	return err;
}

static void srpt_dm_recv_handler(struct ib_mad_agent *agent, struct ib_mad_send_buf *unused,
				 struct ib_mad_recv_wc *recv_wc)
{
	struct srpt_port *port = agent->context;
	int err = -ENOBUFS;

	if (atomic_inc_return(&port->dm_nr_sends) <= DM_MAX_SENDS)
		err = srpt_dm_respond(agent, recv_wc);
	if (err) {
		atomic_dec(&port->dm_nr_sends);
		pr_warn_ratelimited("%s: cannot answer a device management MAD from LID %u: %pe\n",
				    srpt_dev_name(port->sdev), recv_wc->wc->slid, ERR_PTR(err));
	}
	ib_free_recv_mad(recv_wc);
}

static int srpt_dm_register(struct srpt_port *port)
{
	struct ib_port_modify set_cap = { .set_port_cap_mask = IB_PORT_DEVICE_MGMT_SUP };
	struct ib_mad_reg_req reg_req = {
		.mgmt_class = IB_MGMT_CLASS_DEVICE_MGMT,
		.mgmt_class_version = DM_CLASS_VERSION,
		.method_mask = { BIT(IB_MGMT_METHOD_GET) | BIT(IB_MGMT_METHOD_SET) },
	};
	struct ib_device *ibdev = port->sdev->ibdev;
	struct ib_mad_agent *agent;
	int err;

	agent = ib_register_mad_agent(ibdev, port->num, IB_QPT_GSI, &reg_req, 0,
				      srpt_dm_send_handler, srpt_dm_recv_handler, port, 0);
	if (IS_ERR(agent))
		return PTR_ERR(agent);

	err = ib_modify_port(ibdev, port->num, 0, &set_cap);
	if (err)
		ib_unregister_mad_agent(agent);
	else
		port->dm_agent = agent;
	return err;
}

/* A virtual function may never allow this. Its port takes logins all the same. */
static void srpt_dm_register_or_retry(struct srpt_port *port)
{
	bool is_first = !port->dm_retry_delay;
	int err = srpt_dm_register(port);

	if (err && is_first)
		pr_warn("%s port %u: cannot offer device management: %pe; initiators can log in, but not discover it\n",
			srpt_dev_name(port->sdev), port->num, ERR_PTR(err));
	if (!err && !is_first)
		pr_info("%s port %u: device management is now offered\n",
			srpt_dev_name(port->sdev), port->num);
	if (!err)
		return;
	port->dm_retry_delay = clamp(2 * port->dm_retry_delay, HZ, DM_MAX_RETRY_DELAY);
	queue_delayed_work(port->sdev->release_wq, &port->dm_retry_work, port->dm_retry_delay);
}

static void srpt_dm_retry_work(struct work_struct *work)
{
	srpt_dm_register_or_retry(container_of(work, struct srpt_port, dm_retry_work.work));
}

void srpt_start_discovery(struct srpt_port *port)
{
	INIT_DELAYED_WORK(&port->dm_retry_work, srpt_dm_retry_work);
	/* Initiators find targets through a subnet manager, which Ethernet lacks. */
	if (port->is_used && !port->is_roce)
		srpt_dm_register_or_retry(port);
}

void srpt_stop_discovery(struct srpt_port *port)
{
	struct ib_port_modify clear_cap = { .clr_port_cap_mask = IB_PORT_DEVICE_MGMT_SUP };
	int err;

	disable_delayed_work_sync(&port->dm_retry_work);
	if (!port->dm_agent)
		return;

	/* If this fails, the port answers requests with "not supported". */
	err = ib_modify_port(port->sdev->ibdev, port->num, 0, &clear_cap);
	if (err)
		pr_warn("%s port %u: cannot withdraw device management: %pe\n",
			srpt_dev_name(port->sdev), port->num, ERR_PTR(err));
	ib_unregister_mad_agent(port->dm_agent);
}
