/* SPDX-License-Identifier: GPL-2.0 */
/* Tracepoints for clients. They record names as text, so that filters can match them. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM ib_core

#if !defined(IB_CORE_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define IB_CORE_TRACE_H

#include <linux/tracepoint.h>
#include <rdma/ib_verbs.h>

#define IB_TRACE_ERROR_SIZE	24

TRACE_EVENT(ib_client_add,
	    TP_PROTO(const struct ib_device *device, const struct ib_client *client,
		     const char *outcome, int err),
	    TP_ARGS(device, client, outcome, err),
	    TP_STRUCT__entry(__string(device, dev_name(&device->dev))
			     __string(client, client->name)
			     __string(outcome, outcome)
			     __array(char, error, IB_TRACE_ERROR_SIZE)),
	    TP_fast_assign(__assign_str(device);
			   __assign_str(client);
			   __assign_str(outcome);
			   ib_trace_name_error(__entry->error, sizeof(__entry->error), err);),
	    TP_printk("device=%s client=%s outcome=%s error=%s", __get_str(device),
		      __get_str(client), __get_str(outcome), __entry->error));

TRACE_EVENT(ib_client_remove,
	    TP_PROTO(const struct ib_device *device, const struct ib_client *client),
	    TP_ARGS(device, client),
	    TP_STRUCT__entry(__string(device, dev_name(&device->dev))
			     __string(client, client->name)),
	    TP_fast_assign(__assign_str(device);
			   __assign_str(client);),
	    TP_printk("device=%s client=%s", __get_str(device), __get_str(client)));

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
