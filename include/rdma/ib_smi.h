/* SPDX-License-Identifier: GPL-2.0 */
/* Subnet management packets */
#ifndef _RDMA_IB_SMI_H
#define _RDMA_IB_SMI_H

#include <rdma/ib_mad.h>

#define IB_SMP_DATA_SIZE	64
#define IB_SMP_MAX_PATH_HOPS	64

/* In the status of a directed-route packet: it is on its way back. */
#define IB_SMP_DIRECTION	cpu_to_be16(0x8000)

#define IB_SMP_ATTR_NODE_DESC	cpu_to_be16(0x0010)
#define IB_SMP_ATTR_NODE_INFO	cpu_to_be16(0x0011)
#define IB_SMP_ATTR_GUID_INFO	cpu_to_be16(0x0014)
#define IB_SMP_ATTR_PORT_INFO	cpu_to_be16(0x0015)
#define IB_SMP_ATTR_PKEY_TABLE	cpu_to_be16(0x0016)
#define IB_SMP_ATTR_SM_INFO	cpu_to_be16(0x0020)
#define IB_SMP_ATTR_VENDOR_MASK	cpu_to_be16(0xff00)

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
