/* SPDX-License-Identifier: GPL-2.0 */
/* How a destination is named. Include <rdma/ib_verbs.h> to get this. */
#ifndef _RDMA_IB_ADDRESS_H
#define _RDMA_IB_ADDRESS_H

#include <linux/types.h>
#include <asm/byteorder.h>

#define IB_LID_PERMISSIVE	cpu_to_be16(0xffff)

union ib_gid {
	u8 raw[16];
	struct {
		__be64 subnet_prefix;
		__be64 interface_id;
	} global;
};

/* Global route header, in wire format */
struct ib_grh {
	__be32 version_tclass_flow;
	__be16 paylen;
	u8 next_hdr;
	u8 hop_limit;
	union ib_gid sgid;
	union ib_gid dgid;
};

/* The values of this and the next enum are the wire's codes. */
enum ib_mtu {
	IB_MTU_256 = 1,
	IB_MTU_512,
	IB_MTU_1024,
	IB_MTU_2048,
	IB_MTU_4096,
};

enum ib_rate {
	IB_RATE_PORT_CURRENT = 0,
	IB_RATE_2_5_GBPS = 2,
	IB_RATE_10_GBPS,
	IB_RATE_30_GBPS,
	IB_RATE_5_GBPS,
	IB_RATE_20_GBPS,
	IB_RATE_40_GBPS,
};

int ib_rate_to_mult(enum ib_rate rate);
enum ib_rate mult_to_ib_rate(int multiple);

enum ib_ah_flags {
	IB_AH_GRH = 1,
};

enum rdma_ah_attr_type {
	RDMA_AH_ATTR_TYPE_UNDEFINED,
	RDMA_AH_ATTR_TYPE_IB,
};

struct ib_global_route {
	union ib_gid dgid;
	u32 flow_label;
	u8 sgid_index;
	u8 hop_limit;
	u8 traffic_class;
};

struct ib_ah_attr {
	u16 dlid;
	u8 src_path_bits;
};

struct rdma_ah_attr {
	enum rdma_ah_attr_type type;
	u32 port_num;
	struct ib_ah_attr ib;
	u8 sl;
	u8 static_rate;
	u8 ah_flags;
	struct ib_global_route grh;	/* counts only with IB_AH_GRH */
};

#endif
