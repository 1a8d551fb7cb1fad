/* SPDX-License-Identifier: GPL-2.0 */
/* The tracepoint of requests to the SA */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM ib_sa

#if !defined(IB_CORE_SA_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define IB_CORE_SA_TRACE_H

#include <linux/tracepoint.h>

#include "port.h"
#include "records.h"

TRACE_EVENT(ib_sa_done,
	    TP_PROTO(const struct sa_port *port, const struct ib_sa_mad *mad, int err),
	    TP_ARGS(port, mad, err),
	    TP_STRUCT__entry(__string(device, dev_name(&port->device->dev))
			     __field(u32, port)
			     __string(request, ib_sa_request_name(mad))
			     __array(u8, gid, sizeof(union ib_gid))
			     __field(u16, status)
			     __field(int, error)),
	    TP_fast_assign(__assign_str(device);
			   __entry->port = port->num;
			   __assign_str(request);
			   memcpy(__entry->gid, ib_sa_request_gid(mad), sizeof(__entry->gid));
			   __entry->status = be16_to_cpu(mad->mad_hdr.status);
			   __entry->error = err;),
	    TP_printk("device=%s port=%u request=%s gid=%pI6c status=0x%04x error=%d",
		      __get_str(device), __entry->port, __get_str(request), __entry->gid,
		      __entry->status, __entry->error));

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH sa
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
