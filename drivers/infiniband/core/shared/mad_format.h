/* SPDX-License-Identifier: GPL-2.0 */
/* What the headers of a MAD say, for the MAD layer and ib_umad */
#ifndef IB_CORE_SHARED_MAD_FORMAT_H
#define IB_CORE_SHARED_MAD_FORMAT_H

#include <rdma/ib_smi.h>

/* How a datagram of a class with multi-packet transfers (RMPP) goes on */
struct mad_segment {
	struct ib_mad_hdr hdr;
	u8 version;
	u8 type;
	u8 flags;
#define RMPP_ACTIVE	BIT(0)
#define RMPP_FIRST	BIT(1)
#define RMPP_LAST	BIT(2)
	u8 status;
	__be32 number;
	__be32 length_or_window;
	u8 reserved;
	u8 oui[3];		/* these two only in a vendor's class */
};

static inline enum ib_qp_type mad_qp_for(u8 class)
{
	if (class == IB_MGMT_CLASS_SUBN_LID_ROUTED || class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE)
		return IB_QPT_SMI;
	return IB_QPT_GSI;
}

static inline bool mad_is_response(const struct ib_mad_hdr *hdr)
{
	return hdr->method & IB_MGMT_METHOD_RESP || hdr->method == IB_MGMT_METHOD_TRAP_REPRESS;
}

static inline bool mad_is_directed(const struct ib_mad *mad)
{
	return mad->mad_hdr.mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE;
}

static inline bool mad_has_oui(u8 class)
{
	return class >= IB_MGMT_CLASS_VENDOR_RANGE2_START &&
	       class <= IB_MGMT_CLASS_VENDOR_RANGE2_END;
}

/* The size of the headers that each segment repeats, or 0 for a class without RMPP */
static inline unsigned int mad_segment_headers(u8 class)
{
	if (class == IB_MGMT_CLASS_SUBN_ADM)
		return IB_MGMT_SA_HDR;
	if (class == IB_MGMT_CLASS_DEVICE_MGMT || class == IB_MGMT_CLASS_DEVICE_ADM ||
	    class == IB_MGMT_CLASS_BIS)
		return IB_MGMT_DEVICE_HDR;
	return mad_has_oui(class) ? IB_MGMT_VENDOR_HDR : 0;
}

static inline bool mad_is_segment(const void *mad)
{
	const struct mad_segment *segment = mad;

	return mad_segment_headers(segment->hdr.mgmt_class) && segment->flags & RMPP_ACTIVE;
}

#endif
