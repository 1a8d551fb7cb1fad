/* SPDX-License-Identifier: GPL-2.0 */
/* IP over InfiniBand on the wire: RFC 4391, and RFC 4755 for connected mode */
#ifndef IPOIB_WIRE_H
#define IPOIB_WIRE_H

#include <linux/if_infiniband.h>
#include <linux/unaligned.h>
#include <rdma/ib_verbs.h>

/* The link-layer address. A multicast one has IB_MULTICAST_QPN and an MGID. */
struct ipoib_address {
	u8 flags;
#define IPOIB_FLAG_RC	BIT(7)
	u8 qpn[3];
	union ib_gid gid;
} __packed;

static_assert(sizeof(struct ipoib_address) == INFINIBAND_ALEN);

/* The encapsulation header, which is all that precedes the IP packet */
struct ipoib_header {
	__be16 proto;
	__be16 reserved;
};

/* What the network stack takes for the hardware header. The address is never sent. */
struct ipoib_hard_header {
	struct ipoib_address dest;
	struct ipoib_header encap;
} __packed;

/* The private data of a REQ and a REP */
struct ipoib_cm_data {
	__be32 ud_qpn;
	__be32 receive_size;		/* with the encapsulation header */
};

/* RFC 4755 has 0x01 in the first byte, but Linux and WinOFED agree on this. */
#define IPOIB_SERVICE_ID(qpn)	cpu_to_be64(0x1000000000000000ULL | (qpn))

#define IPOIB_ENCAP_LEN		((unsigned int)sizeof(struct ipoib_header))
#define IPOIB_CONNECTED_MTU	65520U

/* The offset of the P_Key in an MGID */
#define IPOIB_MGID_PKEY		4

static inline bool ipoib_is_multicast(const struct ipoib_address *address)
{
	return address->gid.raw[0] == IB_MGID_PREFIX;
}

/* IPv4's broadcast group, with link-local scope */
static inline struct ipoib_address ipoib_broadcast_address(u16 pkey)
{
	return (struct ipoib_address){
		.qpn = { 0xff, 0xff, 0xff },
		.gid.raw = { IB_MGID_PREFIX, 0x12, 0x40, 0x1b, pkey >> 8, pkey & 0xff,
			     [12] = 0xff, 0xff, 0xff, 0xff },
	};
}

static inline unsigned int ipoib_datagram_mtu(enum ib_mtu mtu)
{
	return ib_mtu_enum_to_int(mtu) - IPOIB_ENCAP_LEN;
}

#endif
