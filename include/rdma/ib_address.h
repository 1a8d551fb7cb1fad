/* SPDX-License-Identifier: GPL-2.0 */
/* How a destination is named. Include <rdma/ib_verbs.h> to get this. */
#ifndef _RDMA_IB_ADDRESS_H
#define _RDMA_IB_ADDRESS_H

#include <linux/types.h>
#include <asm/byteorder.h>

/* The LID that every port accepts, used by directed-route SMPs */
#define IB_LID_PERMISSIVE	cpu_to_be16(0xffff)
#define IB_FIRST_MULTICAST_LID	0xc000
/* The first byte of a multicast GID (MGID), and the destination QP of its packets */
#define IB_MGID_PREFIX		0xff
#define IB_MULTICAST_QPN	0xffffff

/**
 * ib_lid_is_unicast() - check that a LID can be a port's
 * @lid: any value
 *
 * Return: true if it can.
 */
static inline bool ib_lid_is_unicast(u16 lid)
{
	return lid && lid < IB_FIRST_MULTICAST_LID;
}

/**
 * ib_lid_is_multicast() - check that a LID can be a multicast group's
 * @lid: any value
 *
 * Return: true if it can.
 */
static inline bool ib_lid_is_multicast(u16 lid)
{
	return lid >= IB_FIRST_MULTICAST_LID && lid != be16_to_cpu(IB_LID_PERMISSIVE);
}

/**
 * union ib_gid - a global identifier of a port or a multicast group
 * @raw: its bytes, in network order
 * @global: its two halves
 * @global.subnet_prefix: the subnet
 * @global.interface_id: the port's GUID; 0 in an empty entry of a GID table
 */
union ib_gid {
	u8 raw[16];
	struct {
		__be64 subnet_prefix;
		__be64 interface_id;
	} global;
};

/**
 * struct ib_grh - the global route header (GRH), in wire format
 * @version_tclass_flow: IPVer (4 bits), TClass (8) and FlowLabel (20)
 * @paylen: the bytes that follow the GRH, up to and including the ICRC
 * @next_hdr: the type of the next header
 * @hop_limit: how many routers the packet may still cross
 * @sgid: the source
 * @dgid: the destination
 */
struct ib_grh {
	__be32 version_tclass_flow;
	__be16 paylen;
	u8 next_hdr;
	u8 hop_limit;
	union ib_gid sgid;
	union ib_gid dgid;
};

/**
 * enum ib_mtu - the largest payload of a packet, coded as on the wire
 * @IB_MTU_256: 256 bytes
 * @IB_MTU_512: 512 bytes
 * @IB_MTU_1024: 1024 bytes
 * @IB_MTU_2048: 2048 bytes
 * @IB_MTU_4096: 4096 bytes
 */
enum ib_mtu {
	IB_MTU_256 = 1,
	IB_MTU_512,
	IB_MTU_1024,
	IB_MTU_2048,
	IB_MTU_4096,
};

/**
 * ib_mtu_is_valid() - check an MTU code from the wire
 * @code: any value
 *
 * Return: true if &enum ib_mtu has it.
 */
static inline bool ib_mtu_is_valid(u8 code)
{
	return code >= IB_MTU_256 && code <= IB_MTU_4096;
}

/**
 * ib_mtu_enum_to_int() - express an MTU in bytes
 * @mtu: any value
 *
 * Return: the size, or -1 for a code that is no MTU.
 */
static inline int ib_mtu_enum_to_int(enum ib_mtu mtu)
{
	return ib_mtu_is_valid(mtu) ? 128 << mtu : -1;
}

/**
 * enum ib_rate - the static rate of a path, coded as on the wire
 * @IB_RATE_PORT_CURRENT: no limit below the port's own rate
 * @IB_RATE_2_5_GBPS: 1X SDR
 * @IB_RATE_10_GBPS: 4X SDR or 1X QDR
 * @IB_RATE_30_GBPS: 12X SDR
 * @IB_RATE_5_GBPS: 1X DDR
 * @IB_RATE_20_GBPS: 4X DDR
 * @IB_RATE_40_GBPS: 4X QDR
 */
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

/**
 * enum ib_ah_flags - options of an address vector
 * @IB_AH_GRH: packets carry a GRH
 */
enum ib_ah_flags {
	IB_AH_GRH = 1,
};

/**
 * enum rdma_ah_attr_type - the link layer that an address vector is for
 * @RDMA_AH_ATTR_TYPE_UNDEFINED: not set
 * @RDMA_AH_ATTR_TYPE_IB: InfiniBand
 */
enum rdma_ah_attr_type {
	RDMA_AH_ATTR_TYPE_UNDEFINED,
	RDMA_AH_ATTR_TYPE_IB,
};

/**
 * struct ib_global_route - what an address vector puts into the GRH
 * @dgid: the destination
 * @flow_label: 20 bits
 * @sgid_index: the source, as an index into the port's GID table
 * @hop_limit: how many routers a packet may cross
 * @traffic_class: TClass
 */
struct ib_global_route {
	union ib_gid dgid;
	u32 flow_label;
	u8 sgid_index;
	u8 hop_limit;
	u8 traffic_class;
};

/**
 * struct ib_ah_attr - what an address vector puts into the local route header
 * @dlid: the destination LID
 * @src_path_bits: the low LMC bits of the source LID
 */
struct ib_ah_attr {
	u16 dlid;
	u8 src_path_bits;
};

/**
 * struct rdma_ah_attr - an address vector
 * @type: must be RDMA_AH_ATTR_TYPE_IB
 * @port_num: the local port, counted from 1
 * @ib: the LIDs
 * @sl: the service level
 * @static_rate: from &enum ib_rate
 * @ah_flags: from &enum ib_ah_flags
 * @grh: used only with IB_AH_GRH
 */
struct rdma_ah_attr {
	enum rdma_ah_attr_type type;
	u32 port_num;
	struct ib_ah_attr ib;
	u8 sl;
	u8 static_rate;
	u8 ah_flags;
	struct ib_global_route grh;
};

#endif
