/* SPDX-License-Identifier: GPL-2.0 */
/* The SA's MADs, and its records in wire format. These functions have no side effects. */
#ifndef IB_CORE_SA_RECORDS_H
#define IB_CORE_SA_RECORDS_H

#include <rdma/ib_mad.h>
#include <rdma/ib_sa_records.h>

#define IB_SA_CLASS_VERSION	2
#define IB_SA_METHOD_DELETE	0x15
#define IB_SA_ATTR_PATH_REC	0x35
#define IB_SA_ATTR_MC_MEMBER_REC	0x38

struct ib_sa_mad {
	struct ib_mad_hdr mad_hdr;
	u8 rmpp_hdr[IB_MGMT_RMPP_HDR - IB_MGMT_MAD_HDR];
	u8 sm_key[8];
	__be16 attr_offset;
	__be16 reserved;
	ib_sa_comp_mask comp_mask;
	u8 data[IB_MGMT_MAD_SIZE - IB_MGMT_SA_HDR];
};

static_assert(sizeof(struct ib_sa_mad) == IB_MGMT_MAD_SIZE);

void ib_sa_pack_mcmember(const struct ib_sa_mcmember_rec *rec, void *attribute);
void ib_sa_unpack_mcmember(const void *attribute, struct ib_sa_mcmember_rec *rec);
const char *ib_sa_check_response(const struct ib_sa_mad *request, const struct ib_sa_mad *response);

#endif
