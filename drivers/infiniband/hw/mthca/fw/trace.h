/* SPDX-License-Identifier: GPL-2.0 */
/* The driver's tracepoints. Both fire under mthca_hca.cmd_mutex. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM mthca

#if !defined(MTHCA_FW_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define MTHCA_FW_TRACE_H

#include <linux/pci.h>
#include <linux/tracepoint.h>

#include "cmd.h"

TRACE_EVENT(mthca_command_start,
	    TP_PROTO(const struct pci_dev *pdev, const struct mthca_cmd *cmd, u16 token),
	    TP_ARGS(pdev, cmd, token),
	    TP_STRUCT__entry(__string(pci, pci_name(pdev))
			     __string(command, mthca_opcode_name(cmd->op))
			     __field(u16, token)
			     __field(u8, op_modifier)
			     __field(u32, modifier)),
	    TP_fast_assign(__assign_str(pci);
			   __assign_str(command);
			   __entry->token = token;
			   __entry->op_modifier = cmd->op_modifier;
			   __entry->modifier = cmd->modifier;),
	    TP_printk("pci=%s command=%s token=%u op_modifier=%u modifier=0x%x", __get_str(pci),
		      __get_str(command), __entry->token, __entry->op_modifier, __entry->modifier));

/* @status is the firmware's, or a negative error number if it gave none. */
TRACE_EVENT(mthca_command_end,
	    TP_PROTO(const struct pci_dev *pdev, const struct mthca_cmd *cmd, u16 token,
		     int status),
	    TP_ARGS(pdev, cmd, token, status),
	    TP_STRUCT__entry(__string(pci, pci_name(pdev))
			     __string(command, mthca_opcode_name(cmd->op))
			     __field(u16, token)
			     __field(u8, op_modifier)
			     __field(u32, modifier)
			     __field(int, status)
			     __string(result, mthca_result_text(status))),
	    TP_fast_assign(__assign_str(pci);
			   __assign_str(command);
			   __entry->token = token;
			   __entry->op_modifier = cmd->op_modifier;
			   __entry->modifier = cmd->modifier;
			   __entry->status = status;
			   __assign_str(result);),
	    TP_printk("pci=%s command=%s token=%u op_modifier=%u modifier=0x%x status=%d result=%s",
		      __get_str(pci), __get_str(command), __entry->token, __entry->op_modifier,
		      __entry->modifier, __entry->status, __get_str(result)));

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
