/* SPDX-License-Identifier: GPL-2.0 */
/* A firmware command, as its handler sees it. */
#ifndef HCASIM_COMMON_COMMAND_H
#define HCASIM_COMMON_COMMAND_H

#include "core/hca.h"

#define MAILBOX_SIZE 4096

enum status {
	STATUS_OK		= 0x00,
	STATUS_INTERNAL_ERR	= 0x01,
	STATUS_BAD_OP		= 0x02,
	STATUS_BAD_PARAM	= 0x03,
	STATUS_BAD_SYS_STATE	= 0x04,
	STATUS_BAD_RESOURCE	= 0x05,
	STATUS_RESOURCE_BUSY	= 0x06,
	STATUS_EXCEED_LIM	= 0x08,
	STATUS_BAD_RES_STATE	= 0x09,
	STATUS_BAD_INDEX	= 0x0a,
	STATUS_BAD_QP_STATE	= 0x10,
	STATUS_LAM_NOT_PRE	= 0x22,
	STATUS_BAD_PKT		= 0x30,
	STATUS_BAD_SIZE		= 0x40,
};

enum opcode {
	CMD_SYS_EN		= 0x001,
	CMD_SYS_DIS		= 0x002,
	CMD_QUERY_DEV_LIM	= 0x003,
	CMD_QUERY_FW		= 0x004,
	CMD_QUERY_DDR		= 0x005,
	CMD_QUERY_ADAPTER	= 0x006,
	CMD_INIT_HCA		= 0x007,
	CMD_CLOSE_HCA		= 0x008,
	CMD_INIT_IB		= 0x009,
	CMD_CLOSE_IB		= 0x00a,
	CMD_QUERY_HCA		= 0x00b,
	CMD_SET_IB		= 0x00c,
	CMD_SW2HW_MPT		= 0x00d,
	CMD_QUERY_MPT		= 0x00e,
	CMD_HW2SW_MPT		= 0x00f,
	CMD_WRITE_MTT		= 0x011,
	CMD_MAP_EQ		= 0x012,
	CMD_SW2HW_EQ		= 0x013,
	CMD_HW2SW_EQ		= 0x014,
	CMD_QUERY_EQ		= 0x015,
	CMD_SW2HW_CQ		= 0x016,
	CMD_HW2SW_CQ		= 0x017,
	CMD_QUERY_CQ		= 0x018,
	CMD_RST2INIT_QP		= 0x019,
	CMD_INIT2RTR_QP		= 0x01a,
	CMD_RTR2RTS_QP		= 0x01b,
	CMD_RTS2RTS_QP		= 0x01c,
	CMD_SQERR2RTS_QP	= 0x01d,
	CMD_2ERR_QP		= 0x01e,
	CMD_RTS2SQD_QP		= 0x01f,
	CMD_SQD2RTS_QP		= 0x020,
	CMD_2RST_QP		= 0x021,
	CMD_QUERY_QP		= 0x022,
	CMD_CONF_SPECIAL_QP	= 0x023,
	CMD_MAD_IFC		= 0x024,
	CMD_READ_MGM		= 0x025,
	CMD_WRITE_MGM		= 0x026,
	CMD_MGID_HASH		= 0x027,
	CMD_RESIZE_CQ		= 0x02c,
	CMD_INIT2INIT_QP	= 0x02d,
	CMD_SYNC_TPT		= 0x02f,
	CMD_DIAG_RPRT		= 0x030,
	CMD_NOP			= 0x031,
	CMD_MOD_STAT_CFG	= 0x034,
	CMD_SW2HW_SRQ		= 0x035,
	CMD_HW2SW_SRQ		= 0x036,
	CMD_QUERY_SRQ		= 0x037,
	CMD_SQD2SQD_QP		= 0x038,
	CMD_ARM_SRQ		= 0x040,
	CMD_QUERY_PORT		= 0x043,
	CMD_SENSE_PORT		= 0x04d,
	CMD_SET_NODE		= 0x05a,
	CMD_RUN_FW		= 0xff6,
	CMD_DISABLE_LAM		= 0xff7,
	CMD_ENABLE_LAM		= 0xff8,
	CMD_UNMAP_ICM		= 0xff9,
	CMD_MAP_ICM		= 0xffa,
	CMD_UNMAP_ICM_AUX	= 0xffb,
	CMD_MAP_ICM_AUX		= 0xffc,
	CMD_SET_ICM_SIZE	= 0xffd,
	CMD_UNMAP_FA		= 0xffe,
	CMD_MAP_FA		= 0xfff,

	/* ConnectX's names */
	CMD_QUERY_DEV_CAP	= CMD_QUERY_DEV_LIM,
	CMD_INIT_PORT		= CMD_INIT_IB,
	CMD_CLOSE_PORT		= CMD_CLOSE_IB,
	CMD_SET_PORT		= CMD_SET_IB,
	CMD_MODIFY_CQ		= CMD_RESIZE_CQ,
};

struct command {
	const char *name;
	enum opcode opcode;
	u8 opcode_modifier;
	u32 modifier;
	u64 in_param;
	u64 out_param;
	u8 in[MAILBOX_SIZE];
	u8 out[MAILBOX_SIZE];
};

/* Fails a command that a correct driver would not have issued. */
enum status command_reject(struct hcasim *hca, const struct command *cmd, enum status status,
			   const char *format, ...) __attribute__((format(printf, 4, 5)));
/* Of a command that has taken something down, and whose status Linux ignores. */
enum status command_teardown_status(const struct hcasim *hca);

#endif
