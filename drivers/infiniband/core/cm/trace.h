/* SPDX-License-Identifier: GPL-2.0 */
/* The connection manager's tracepoints. trace.c has the names that they record. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM ib_cm

#if !defined(IB_CM_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define IB_CM_TRACE_H

#include <linux/tracepoint.h>

#include "conn.h"

TRACE_EVENT(ib_cm_state,
	    TP_PROTO(const struct cm_conn *conn, enum cm_input input, enum cm_state next),
	    TP_ARGS(conn, input, next),
	    TP_STRUCT__entry(__string(device, dev_name(&conn->id.device->dev))
			     __field(u64, service)
			     __field(u32, local_id)
			     __field(u32, remote_id)
			     __field(u16, lid)
			     __field(u32, remote_qpn)
			     __string(input, cm_input_names[input])
			     __string(from, cm_state_names[conn->state])
			     __string(to, cm_state_names[next])),
	    TP_fast_assign(__assign_str(device);
			   __entry->service = be64_to_cpu(conn->id.service_id);
			   __entry->local_id = conn->local_id;
			   __entry->remote_id = be32_to_cpu(conn->remote_id);
			   __entry->lid = conn->qp.path.ib.dlid;
			   __entry->remote_qpn = conn->qp.remote_qpn;
			   __assign_str(input);
			   __assign_str(from);
			   __assign_str(to);),
	    TP_printk("device=%s service=0x%llx local_id=0x%x remote_id=0x%x lid=%u remote_qpn=0x%x input=%s from=%s to=%s",
		      __get_str(device), __entry->service, __entry->local_id, __entry->remote_id,
		      __entry->lid, __entry->remote_qpn, __get_str(input), __get_str(from),
		      __get_str(to)));

TRACE_EVENT(ib_cm_destroy,
	    TP_PROTO(const struct cm_conn *conn),
	    TP_ARGS(conn),
	    TP_STRUCT__entry(__string(device, dev_name(&conn->id.device->dev))
			     __field(u64, service)
			     __field(u32, local_id)
			     __field(u32, remote_id)
			     __string(state, cm_state_names[conn->state])),
	    TP_fast_assign(__assign_str(device);
			   __entry->service = be64_to_cpu(conn->id.service_id);
			   __entry->local_id = conn->local_id;
			   __entry->remote_id = be32_to_cpu(conn->remote_id);
			   __assign_str(state);),
	    TP_printk("device=%s service=0x%llx local_id=0x%x remote_id=0x%x state=%s",
		      __get_str(device), __entry->service, __entry->local_id, __entry->remote_id,
		      __get_str(state)));

TRACE_EVENT(ib_cm_reject,
	    TP_PROTO(const struct cm_peer *peer, const struct cm_message *message,
		     enum ib_cm_rej_reason reason, const char *cause),
	    TP_ARGS(peer, message, reason, cause),
	    TP_STRUCT__entry(__string(device, dev_name(&peer->port->agent->device->dev))
			     __field(u64, service)
			     __field(u32, remote_id)
			     __field(u16, lid)
			     __field(u16, reason)
			     __string(cause, cause)),
	    TP_fast_assign(__assign_str(device);
			   __entry->service = be64_to_cpu(message->req.service_id);
			   __entry->remote_id = be32_to_cpu(message->ids.local);
			   __entry->lid = peer->address.ib.dlid;
			   __entry->reason = reason;
			   __assign_str(cause);),
	    TP_printk("device=%s service=0x%llx remote_id=0x%x lid=%u reason=%u cause=%s",
		      __get_str(device), __entry->service, __entry->remote_id, __entry->lid,
		      __entry->reason, __get_str(cause)));

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
