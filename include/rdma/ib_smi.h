/* SPDX-License-Identifier: GPL-2.0 */
/* Subnet management packets (SMPs) */
#ifndef _RDMA_IB_SMI_H
#define _RDMA_IB_SMI_H

#include <rdma/ib_mad.h>

#define IB_SMP_DATA_SIZE	64
#define IB_SMP_MAX_PATH_HOPS	64

/* The D bit in the status of a directed-route SMP: it is returning. */
#define IB_SMP_DIRECTION	cpu_to_be16(0x8000)

/* Attribute IDs */
#define IB_SMP_ATTR_NODE_DESC		cpu_to_be16(0x0010)
#define IB_SMP_ATTR_NODE_INFO		cpu_to_be16(0x0011)
#define IB_SMP_ATTR_GUID_INFO		cpu_to_be16(0x0014)
#define IB_SMP_ATTR_PORT_INFO		cpu_to_be16(0x0015)
#define IB_SMP_ATTR_PKEY_TABLE		cpu_to_be16(0x0016)
#define IB_SMP_ATTR_SL_TO_VL_TABLE	cpu_to_be16(0x0017)
#define IB_SMP_ATTR_SM_INFO		cpu_to_be16(0x0020)
#define IB_SMP_ATTR_VENDOR_MASK		cpu_to_be16(0xff00)

/**
 * struct ib_smp - a directed-route SMP (IBTA volume 1, 14.2.1.2)
 * @base_version: IB_MGMT_BASE_VERSION
 * @mgmt_class: one of the two subnet management classes
 * @class_version: 1
 * @method: an IB_MGMT_METHOD_* value
 * @status: the status, and IB_SMP_DIRECTION
 * @hop_ptr: the position in the path
 * @hop_cnt: the length of the path
 * @tid: the transaction ID
 * @attr_id: an IB_SMP_ATTR_* value
 * @resv: reserved
 * @attr_mod: the attribute modifier
 * @mkey: the M_Key
 * @dr_slid: DrSLID; permissive unless the route begins with a LID-routed part
 * @dr_dlid: DrDLID; permissive unless the route ends with a LID-routed part
 * @reserved: reserved
 * @data: the attribute
 * @initial_path: the port to leave by at each hop, from index 1
 * @return_path: the port of arrival at each hop, from index 1
 *
 * A LID-routed SMP has the same layout, with the members of the route reserved.
 */
struct ib_smp {
	u8 base_version;
	u8 mgmt_class;
	u8 class_version;
	u8 method;
	__be16 status;
	u8 hop_ptr;
	u8 hop_cnt;
	__be64 tid;
	__be16 attr_id;
	__be16 resv;
	__be32 attr_mod;
	__be64 mkey;
	__be16 dr_slid;
	__be16 dr_dlid;
	u8 reserved[28];
	u8 data[IB_SMP_DATA_SIZE];
	u8 initial_path[IB_SMP_MAX_PATH_HOPS];
	u8 return_path[IB_SMP_MAX_PATH_HOPS];
} __packed;

#endif
