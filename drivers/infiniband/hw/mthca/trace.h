/* SPDX-License-Identifier: GPL-2.0 */
/* The driver's tracepoints. Both fire under mthca_cmd_channel.mutex. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM mthca

#if !defined(MTHCA_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define MTHCA_TRACE_H

#include <linux/tracepoint.h>

#include "mthca.h"

TRACE_EVENT(mthca_command_start,
	    TP_PROTO(const struct mthca_dev *dev, const struct mthca_cmd *cmd),
	    TP_ARGS(dev, cmd),
	    TP_STRUCT__entry(__string(pci, pci_name(dev->pdev))
			     __string(command, mthca_opcode_name(cmd->op))
			     __field(u16, token)
			     __field(u8, op_modifier)
			     __field(u32, modifier)),
	    TP_fast_assign(__assign_str(pci);
			   __assign_str(command);
			   __entry->token = dev->cmd.token;
			   __entry->op_modifier = cmd->op_modifier;
			   __entry->modifier = cmd->modifier;),
	    TP_printk("pci=%s command=%s token=%u op_modifier=%u modifier=0x%x", __get_str(pci),
		      __get_str(command), __entry->token, __entry->op_modifier, __entry->modifier));

/* With @err, firmware has given no status. */
TRACE_EVENT(mthca_command_end,
	    TP_PROTO(const struct mthca_dev *dev, const struct mthca_cmd *cmd, int err),
	    TP_ARGS(dev, cmd, err),
	    TP_STRUCT__entry(__string(pci, pci_name(dev->pdev))
			     __string(command, mthca_opcode_name(cmd->op))
			     __field(u16, token)
			     __field(u8, op_modifier)
			     __field(u32, modifier)
			     __field(int, status)
			     __string(result, result_text(dev, err))),
	    TP_fast_assign(__assign_str(pci);
			   __assign_str(command);
			   __entry->token = dev->cmd.token;
			   __entry->op_modifier = cmd->op_modifier;
			   __entry->modifier = cmd->modifier;
			   __entry->status = err ?: dev->cmd.status;
			   __assign_str(result);),
	    TP_printk("pci=%s command=%s token=%u op_modifier=%u modifier=0x%x status=%d result=%s",
		      __get_str(pci), __get_str(command), __entry->token, __entry->op_modifier,
		      __entry->modifier, __entry->status, __get_str(result)));

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
