/* SPDX-License-Identifier: GPL-2.0 */
/* What the headers of a MAD say, for the MAD layer and ib_umad */
#ifndef IB_CORE_SHARED_MAD_FORMAT_H
#define IB_CORE_SHARED_MAD_FORMAT_H

#include <rdma/ib_smi.h>

/* The headers of a MAD of a class that uses RMPP (IBTA volume 1, 13.6.2.1) */
struct rmpp_mad {
	struct ib_mad_hdr hdr;
	u8 rmpp_version;
	u8 rmpp_type;
	u8 rmpp_rtime_flags;
#define RMPP_ACTIVE	BIT(0)
#define RMPP_FIRST	BIT(1)
#define RMPP_LAST	BIT(2)
	u8 rmpp_status;
	__be32 seg_num;
	__be32 paylen_newwin;
	u8 reserved;
	u8 oui[3];		/* only in the second range of vendor classes */
};

static inline enum ib_qp_type ib_mad_qp_type(u8 class)
{
	if (class == IB_MGMT_CLASS_SUBN_LID_ROUTED || class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE)
		return IB_QPT_SMI;
	return IB_QPT_GSI;
}

static inline bool ib_mad_is_response(const struct ib_mad_hdr *hdr)
{
	return hdr->method & IB_MGMT_METHOD_RESP || hdr->method == IB_MGMT_METHOD_TRAP_REPRESS;
}

static inline bool ib_mad_is_directed(const struct ib_mad *mad)
{
	return mad->mad_hdr.mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE;
}

static inline bool ib_mad_has_oui(u8 class)
{
	return class >= IB_MGMT_CLASS_VENDOR_RANGE2_START &&
	       class <= IB_MGMT_CLASS_VENDOR_RANGE2_END;
}

/* The size of the headers that each RMPP segment repeats, or 0 for a class without RMPP */
static inline unsigned int ib_mad_rmpp_data_offset(u8 class)
{
	if (class == IB_MGMT_CLASS_SUBN_ADM)
		return IB_MGMT_SA_HDR;
	if (class == IB_MGMT_CLASS_DEVICE_MGMT || class == IB_MGMT_CLASS_DEVICE_ADM ||
	    class == IB_MGMT_CLASS_BIS)
		return IB_MGMT_DEVICE_HDR;
	return ib_mad_has_oui(class) ? IB_MGMT_VENDOR_HDR : 0;
}

static inline bool ib_mad_is_rmpp(const void *mad)
{
	const struct rmpp_mad *segment = mad;

	return ib_mad_rmpp_data_offset(segment->hdr.mgmt_class) &&
	       segment->rmpp_rtime_flags & RMPP_ACTIVE;
}

#endif
