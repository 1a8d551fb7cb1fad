/* SPDX-License-Identifier: GPL-2.0 */
/* Tracepoints. "channel" is the number under /sys/kernel/ib_srpt. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM srpt

#if !defined(SRPT_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define SRPT_TRACE_H

#include <linux/tracepoint.h>

#include "names.h"
#include "state.h"
#include "stats.h"

TRACE_DEFINE_ENUM(SRPT_CHANNEL_PREPARING);
TRACE_DEFINE_ENUM(SRPT_CHANNEL_CONNECTING);
TRACE_DEFINE_ENUM(SRPT_CHANNEL_LIVE);
TRACE_DEFINE_ENUM(SRPT_CHANNEL_CLOSING);

#define srpt_show_state(state) __print_symbolic(state,	\
	{ SRPT_CHANNEL_PREPARING, "preparing" },	\
	{ SRPT_CHANNEL_CONNECTING, "connecting" },	\
	{ SRPT_CHANNEL_LIVE, "live" },			\
	{ SRPT_CHANNEL_CLOSING, "closing" })

TRACE_EVENT(srpt_login,
	    TP_PROTO(const char *device, u32 port, const u8 *initiator, u32 channel,
		     const char *outcome),
	    TP_ARGS(device, port, initiator, channel, outcome),
	    TP_STRUCT__entry(__string(device, device)
			     __field(u32, port)
			     __array(u8, initiator, SRPT_PORT_ID_SIZE)
			     __field(u32, channel)
			     __string(outcome, outcome)),
	    TP_fast_assign(__assign_str(device);
			   __entry->port = port;
			   memcpy(__entry->initiator, initiator, SRPT_PORT_ID_SIZE);
			   __entry->channel = channel;
			   __assign_str(outcome);),
	    TP_printk("device=%s port=%u initiator=ib.%s channel=%u: %s", __get_str(device),
		      __entry->port, __print_hex_str(__entry->initiator, SRPT_PORT_ID_SIZE),
		      __entry->channel, __get_str(outcome))
);

TRACE_EVENT(srpt_channel_state,
	    TP_PROTO(u32 channel, enum srpt_channel_state from, enum srpt_channel_state to,
		     const char *reason),
	    TP_ARGS(channel, from, to, reason),
	    TP_STRUCT__entry(__field(u32, channel)
			     __field(u8, from)
			     __field(u8, to)
			     __string(reason, reason)),
	    TP_fast_assign(__entry->channel = channel;
			   __entry->from = from;
			   __entry->to = to;
			   __assign_str(reason);),
	    TP_printk("channel=%u %s -> %s %s", __entry->channel, srpt_show_state(__entry->from),
		      srpt_show_state(__entry->to), __get_str(reason))
);

TRACE_EVENT(srpt_command_start,
	    TP_PROTO(u32 channel, u64 serial, u64 tag, u64 lun, u32 length, const u8 *cdb),
	    TP_ARGS(channel, serial, tag, lun, length, cdb),
	    TP_STRUCT__entry(__field(u64, tag)
			     __field(u64, serial)
			     __field(u64, lun)
			     __field(u32, channel)
			     __field(u32, length)
			     __array(u8, cdb, 16)),
	    TP_fast_assign(__entry->tag = tag;
			   __entry->serial = serial;
			   __entry->lun = lun;
			   __entry->channel = channel;
			   __entry->length = length;
			   memcpy(__entry->cdb, cdb, 16);),
	    TP_printk("channel=%u serial=%llu tag=%#llx lun=%llu length=%u cdb=%s",
		      __entry->channel, __entry->serial, __entry->tag, __entry->lun,
		      __entry->length, __print_hex_str(__entry->cdb, 16))
);

TRACE_EVENT(srpt_task_mgmt,
	    TP_PROTO(u32 channel, u64 serial, u64 tag, u64 lun, u8 function, u64 task),
	    TP_ARGS(channel, serial, tag, lun, function, task),
	    TP_STRUCT__entry(__field(u64, tag)
			     __field(u64, serial)
			     __field(u64, lun)
			     __field(u64, task)
			     __field(u32, channel)
			     __field(u8, function)),
	    TP_fast_assign(__entry->tag = tag;
			   __entry->serial = serial;
			   __entry->lun = lun;
			   __entry->task = task;
			   __entry->channel = channel;
			   __entry->function = function;),
	    TP_printk("channel=%u serial=%llu tag=%#llx lun=%llu function=%s task=%#llx",
		      __entry->channel, __entry->serial, __entry->tag, __entry->lun,
		      __print_symbolic(__entry->function, { 1, "ABORT_TASK" },
				       { 2, "ABORT_TASK_SET" }, { 4, "CLEAR_TASK_SET" },
				       { 8, "LUN_RESET" }, { 0x40, "CLEAR_ACA" }),
		      __entry->task)
);

TRACE_EVENT(srpt_command_end,
	    TP_PROTO(u32 channel, u64 serial, u64 tag, int status, u32 transferred,
		     u64 microseconds),
	    TP_ARGS(channel, serial, tag, status, transferred, microseconds),
	    TP_STRUCT__entry(__field(u64, tag)
			     __field(u64, serial)
			     __field(u64, microseconds)
			     __field(u32, channel)
			     __field(u32, transferred)
			     __field(int, status)),
	    TP_fast_assign(__entry->tag = tag;
			   __entry->serial = serial;
			   __entry->microseconds = microseconds;
			   __entry->channel = channel;
			   __entry->transferred = transferred;
			   __entry->status = status;),
	    TP_printk("channel=%u serial=%llu tag=%#llx status=%s transferred=%u us=%llu",
		      __entry->channel, __entry->serial, __entry->tag,
		      __print_symbolic(__entry->status, { SRPT_NO_RESPONSE, "NO_RESPONSE" },
				       { 0x00, "GOOD" }, { 0x02, "CHECK_CONDITION" },
				       { 0x08, "BUSY" }, { 0x18, "RESERVATION_CONFLICT" },
				       { 0x28, "TASK_SET_FULL" }, { 0x40, "TASK_ABORTED" }),
		      __entry->transferred, __entry->microseconds)
);

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
