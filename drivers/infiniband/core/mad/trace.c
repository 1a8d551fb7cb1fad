// SPDX-License-Identifier: GPL-2.0
/* Defines the tracepoints for MADs. A code that has no name here is recorded in hex. */

#include "queues.h"

#define IB_TRACE_NAME_SIZE	24

struct code_name {
	u16 code;
	const char *name;
};

static void ib_trace_name_code(char *text, const struct code_name *names, u16 code)
{
	while (names->name && names->code != code)
		names++;
	if (names->name)
		strscpy(text, names->name, IB_TRACE_NAME_SIZE);
	else
		snprintf(text, IB_TRACE_NAME_SIZE, "0x%x", code);
}

static void ib_trace_name_status(char *text, enum ib_wc_status status)
{
	static const struct code_name results[] = {
		{ IB_WC_SUCCESS, "success" },
		{ IB_WC_LOC_LEN_ERR, "loc_len_err" },
		{ IB_WC_LOC_QP_OP_ERR, "loc_qp_op_err" },
		{ IB_WC_LOC_PROT_ERR, "loc_prot_err" },
		{ IB_WC_WR_FLUSH_ERR, "wr_flush_err" },
		{ IB_WC_RESP_TIMEOUT_ERR, "resp_timeout_err" },
		{ IB_WC_GENERAL_ERR, "general_err" },
		{ }
	};

	ib_trace_name_code(text, results, status);
}

static void ib_trace_name_class(char *text, const struct ib_mad_hdr *hdr)
{
	static const struct code_name classes[] = {
		{ IB_MGMT_CLASS_SUBN_LID_ROUTED, "Subn" },
		{ IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE, "SubnDirected" },
		{ IB_MGMT_CLASS_PERF_MGMT, "Perf" },
		{ IB_MGMT_CLASS_DEVICE_MGMT, "DevMgt" },
		{ IB_MGMT_CLASS_CM, "ComMgt" },
		{ }
	};

	ib_trace_name_code(text, classes, hdr->mgmt_class);
}

static void ib_trace_name_method(char *text, const struct ib_mad_hdr *hdr)
{
	static const struct code_name methods[] = {
		{ IB_MGMT_METHOD_GET, "Get" }, { IB_MGMT_METHOD_SET, "Set" },
		{ IB_MGMT_METHOD_GET_RESP, "GetResp" }, { IB_MGMT_METHOD_SEND, "Send" },
		{ IB_MGMT_METHOD_TRAP, "Trap" }, { IB_MGMT_METHOD_TRAP_REPRESS, "TrapRepress" },
		{ }
	};

	ib_trace_name_code(text, methods, hdr->method);
}

static const struct code_name *ib_trace_attribute_names(u8 class)
{
	static const struct code_name subnet[] = {
		{ 0x02, "Notice" }, { 0x10, "NodeDescription" }, { 0x11, "NodeInfo" },
		{ 0x14, "GUIDInfo" }, { 0x15, "PortInfo" }, { 0x16, "P_KeyTable" },
		{ 0x17, "SLtoVLMappingTable" }, { 0x18, "VLArbitrationTable" },
		{ 0x20, "SMInfo" }, { }
	};
	static const struct code_name performance[] = {
		{ 0x01, "ClassPortInfo" }, { 0x12, "PortCounters" }, { }
	};
	static const struct code_name device[] = {
		{ 0x01, "ClassPortInfo" }, { 0x10, "IOUnitInfo" }, { 0x11, "IOControllerProfile" },
		{ 0x12, "ServiceEntries" }, { }
	};
	static const struct code_name connection[] = {
		{ 0x10, "REQ" }, { 0x11, "MRA" }, { 0x12, "REJ" }, { 0x13, "REP" },
		{ 0x14, "RTU" }, { 0x15, "DREQ" }, { 0x16, "DREP" }, { }
	};
	static const struct code_name none[] = { { } };

	switch (class) {
	case IB_MGMT_CLASS_SUBN_LID_ROUTED:
	case IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE:
		return subnet;
	case IB_MGMT_CLASS_PERF_MGMT:
		return performance;
	case IB_MGMT_CLASS_DEVICE_MGMT:
		return device;
	case IB_MGMT_CLASS_CM:
		return connection;
	default:
		return none;
	}
}

static void ib_trace_name_attribute(char *text, const struct ib_mad_hdr *hdr)
{
	ib_trace_name_code(text, ib_trace_attribute_names(hdr->mgmt_class),
			   be16_to_cpu(hdr->attr_id));
}

#define CREATE_TRACE_POINTS
#include "trace.h"
