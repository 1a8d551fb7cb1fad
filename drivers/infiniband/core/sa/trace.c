// SPDX-License-Identifier: GPL-2.0
/* Defines the tracepoint of requests to the SA */

#include "records.h"

static const char *ib_sa_request_name(const struct ib_sa_mad *mad)
{
	if (mad->mad_hdr.method == IB_MGMT_METHOD_GET)
		return "path";
	return mad->mad_hdr.method == IB_MGMT_METHOD_SET ? "join" : "leave";
}

/* A PathRecord's DGID follows its service ID. An MCMemberRecord starts with the MGID. */
static const u8 *ib_sa_request_gid(const struct ib_sa_mad *mad)
{
	return mad->data + (mad->mad_hdr.method == IB_MGMT_METHOD_GET ? sizeof(__be64) : 0);
}

#define CREATE_TRACE_POINTS
#include "trace.h"
