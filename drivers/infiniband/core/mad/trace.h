/* SPDX-License-Identifier: GPL-2.0 */
/* Tracepoints for MADs. They record names as text, so that filters can match them. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM ib_core

#if !defined(IB_CORE_MAD_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define IB_CORE_MAD_TRACE_H

#include <linux/tracepoint.h>

#include "queues.h"

DECLARE_EVENT_CLASS(ib_mad_header,
		    TP_PROTO(const struct mad_qp *qp, u16 lid, const struct ib_mad_hdr *hdr),
		    TP_ARGS(qp, lid, hdr),
		    TP_STRUCT__entry(__string(device, dev_name(&qp->port->device->dev))
				     __field(u8, port)
				     __field(u8, qp)
				     __field(u16, lid)
				     __field(u64, tid)
				     __array(char, class, IB_TRACE_NAME_SIZE)
				     __array(char, method, IB_TRACE_NAME_SIZE)
				     __array(char, attribute, IB_TRACE_NAME_SIZE)
				     __field(u32, modifier)
				     __field(u16, status)),
		    TP_fast_assign(__assign_str(device);
				   __entry->port = qp->port->num;
				   __entry->qp = qp->ib->qp_num;
				   __entry->lid = lid;
				   __entry->tid = be64_to_cpu(hdr->tid);
				   ib_trace_name_class(__entry->class, hdr);
				   ib_trace_name_method(__entry->method, hdr);
				   ib_trace_name_attribute(__entry->attribute, hdr);
				   __entry->modifier = be32_to_cpu(hdr->attr_mod);
				   __entry->status = be16_to_cpu(hdr->status);),
		    TP_printk("device=%s port=%u qp=%u lid=%u tid=0x%llx class=%s method=%s attribute=%s modifier=0x%x status=0x%x",
			      __get_str(device), __entry->port, __entry->qp, __entry->lid,
			      __entry->tid, __entry->class, __entry->method, __entry->attribute,
			      __entry->modifier, __entry->status));

DEFINE_EVENT(ib_mad_header, ib_mad_send,
	     TP_PROTO(const struct mad_qp *qp, u16 lid, const struct ib_mad_hdr *hdr),
	     TP_ARGS(qp, lid, hdr));

DEFINE_EVENT(ib_mad_header, ib_mad_receive,
	     TP_PROTO(const struct mad_qp *qp, u16 lid, const struct ib_mad_hdr *hdr),
	     TP_ARGS(qp, lid, hdr));

DECLARE_EVENT_CLASS(ib_mad_result,
		    TP_PROTO(const struct mad_qp *qp, const struct ib_mad_hdr *hdr,
			     enum ib_wc_status status),
		    TP_ARGS(qp, hdr, status),
		    TP_STRUCT__entry(__string(device, dev_name(&qp->port->device->dev))
				     __field(u8, port)
				     __field(u8, qp)
				     __field(u64, tid)
				     __array(char, attribute, IB_TRACE_NAME_SIZE)
				     __array(char, result, IB_TRACE_NAME_SIZE)),
		    TP_fast_assign(__assign_str(device);
				   __entry->port = qp->port->num;
				   __entry->qp = qp->ib->qp_num;
				   __entry->tid = be64_to_cpu(hdr->tid);
				   ib_trace_name_attribute(__entry->attribute, hdr);
				   ib_trace_name_status(__entry->result, status);),
		    TP_printk("device=%s port=%u qp=%u tid=0x%llx attribute=%s result=%s",
			      __get_str(device), __entry->port, __entry->qp, __entry->tid,
			      __entry->attribute, __entry->result));

DEFINE_EVENT(ib_mad_result, ib_mad_send_done,
	     TP_PROTO(const struct mad_qp *qp, const struct ib_mad_hdr *hdr,
		      enum ib_wc_status status),
	     TP_ARGS(qp, hdr, status));

DEFINE_EVENT(ib_mad_result, ib_mad_finish,
	     TP_PROTO(const struct mad_qp *qp, const struct ib_mad_hdr *hdr,
		      enum ib_wc_status status),
	     TP_ARGS(qp, hdr, status));

TRACE_EVENT(ib_mad_drop,
	    TP_PROTO(const struct mad_qp *qp, u16 lid, const char *cause),
	    TP_ARGS(qp, lid, cause),
	    TP_STRUCT__entry(__string(device, dev_name(&qp->port->device->dev))
			     __field(u8, port)
			     __field(u8, qp)
			     __field(u16, lid)
			     __string(cause, cause)),
	    TP_fast_assign(__assign_str(device);
			   __entry->port = qp->port->num;
			   __entry->qp = qp->ib->qp_num;
			   __entry->lid = lid;
			   __assign_str(cause);),
	    TP_printk("device=%s port=%u qp=%u lid=%u cause=%s", __get_str(device),
		      __entry->port, __entry->qp, __entry->lid, __get_str(cause)));

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH mad
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
