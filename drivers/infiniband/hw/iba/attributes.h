/* SPDX-License-Identifier: GPL-2.0 */
/* The attributes of a subnet management agent that a driver reads (IBTA volume 1, 14.2.5) */
#ifndef IBA_ATTRIBUTES_H
#define IBA_ATTRIBUTES_H

#include <linux/bitfield.h>
#include <rdma/ib_smi.h>
#include <rdma/ib_verbs.h>

#define GUIDS_PER_BLOCK		(IB_SMP_DATA_SIZE / sizeof(__be64))
#define PKEYS_PER_BLOCK		(IB_SMP_DATA_SIZE / sizeof(__be16))

#define HIGH_NIBBLE		GENMASK(7, 4)
#define LOW_NIBBLE		GENMASK(3, 0)

struct iba_node_info {
	u8 unused1[4];
	__be64 system_guid;
	__be64 node_guid;
	u8 unused2[10];
	__be16 device_id;
	__be32 revision;
	__be32 vendor;
#define NODE_INFO_OUI		GENMASK(23, 0)
	u8 unused3[24];
} __packed;

/* A name in two parts is a byte's high and low nibble. */
struct iba_port_info {
	__be64 mkey;
	__be64 prefix;
	__be16 lid;
	__be16 sm_lid;
	__be32 capabilities;
	u8 unused1[7];
	u8 width;
	u8 speeds_state;
	u8 physical_default;
	u8 lmc;
#define PORT_INFO_LMC		GENMASK(2, 0)
	u8 speed_enabled;
	u8 mtu_smsl;
	u8 vls_inittype;
	u8 unused2[3];
	u8 initreply_maxmtu;
	u8 unused3[4];
	__be16 pkey_violations;
	__be16 qkey_violations;
	u8 guids;
	u8 timeout;
#define PORT_INFO_REREGISTER	BIT(7)
#define PORT_INFO_TIMEOUT	GENMASK(4, 0)
	u8 unused4[10];
	u8 extspeed_extspeeds;
	u8 unused5;
} __packed;

static_assert(sizeof(struct iba_node_info) == IB_SMP_DATA_SIZE);
static_assert(sizeof(struct iba_port_info) == IB_SMP_DATA_SIZE);

static inline bool iba_is_smp(const struct ib_mad_hdr *hdr)
{
	return hdr->mgmt_class == IB_MGMT_CLASS_SUBN_LID_ROUTED ||
	       hdr->mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE;
}

/* A request to the adapter's own agent */
static inline void iba_init_subn_get(struct ib_smp *smp, __be16 attribute, u32 modifier)
{
	*smp = (struct ib_smp){
		.base_version = IB_MGMT_BASE_VERSION,
		.mgmt_class = IB_MGMT_CLASS_SUBN_LID_ROUTED,
		.class_version = 1,
		.method = IB_MGMT_METHOD_GET,
		.attr_id = attribute,
		.attr_mod = cpu_to_be32(modifier),
	};
}

static inline void iba_decode_node_info(const struct iba_node_info *info,
					struct ib_device_attr *attr)
{
	attr->sys_image_guid = info->system_guid;
	attr->vendor_id = FIELD_GET(NODE_INFO_OUI, be32_to_cpu(info->vendor));
	attr->vendor_part_id = be16_to_cpu(info->device_id);
	attr->hw_ver = be32_to_cpu(info->revision);
}

/* The sizes of a message and of the tables are left for the caller. */
static inline void iba_decode_port_info(const struct iba_port_info *info, struct ib_port_attr *attr)
{
	*attr = (struct ib_port_attr){
		.subnet_prefix = be64_to_cpu(info->prefix),
		.lid = be16_to_cpu(info->lid),
		.lmc = FIELD_GET(PORT_INFO_LMC, info->lmc),
		.sm_lid = be16_to_cpu(info->sm_lid),
		.sm_sl = FIELD_GET(LOW_NIBBLE, info->mtu_smsl),
		.state = FIELD_GET(LOW_NIBBLE, info->speeds_state),
		.phys_state = FIELD_GET(HIGH_NIBBLE, info->physical_default),
		.active_width = info->width,
		.active_speed = FIELD_GET(HIGH_NIBBLE, info->speed_enabled),
		.max_mtu = FIELD_GET(LOW_NIBBLE, info->initreply_maxmtu),
		.active_mtu = FIELD_GET(HIGH_NIBBLE, info->mtu_smsl),
		.port_cap_flags = be32_to_cpu(info->capabilities),
		.max_vl_num = FIELD_GET(HIGH_NIBBLE, info->vls_inittype),
		.subnet_timeout = FIELD_GET(PORT_INFO_TIMEOUT, info->timeout),
		.init_type_reply = FIELD_GET(HIGH_NIBBLE, info->initreply_maxmtu),
		.bad_pkey_cntr = be16_to_cpu(info->pkey_violations),
		.qkey_viol_cntr = be16_to_cpu(info->qkey_violations),
	};
}

#endif
