// SPDX-License-Identifier: GPL-2.0
/* The names of firmware commands, and the meaning of their status codes */

#include <linux/array_size.h>
#include <linux/errno.h>

#include "cmd.h"

struct mthca_status {
	int err;
	const char *text;
};

static struct mthca_status mthca_decode_status(u8 status)
{
	static const struct mthca_status known[] = {
		[0x01] = { -EIO, "internal error" },
		[0x02] = { -EOPNOTSUPP, "unknown command" },
		[0x03] = { -EINVAL, "bad parameter" },
		[0x04] = { -ENXIO, "not allowed at this stage" },
		[0x05] = { -EBADF, "reserved or unallocated object" },
		[0x06] = { -EBUSY, "object in use" },
		[0x07] = { -EIO, "on-board memory fault" },
		[0x08] = { -ENOMEM, "beyond a limit of the device" },
		[0x09] = { -EBADF, "object in the wrong state" },
		[0x0a] = { -EBADF, "object number out of range" },
		[0x0b] = { -EIO, "damaged firmware image" },
		[0x10] = { -EINVAL, "queue pair in the wrong state" },
		[0x20] = { -EFAULT, "bad address or size" },
		[0x21] = { -EBUSY, "windows still bound" },
		[MTHCA_STATUS_LAM_NOT_PRE] = { -ENODATA, "no on-board memory" },
		[MTHCA_STATUS_BAD_PKT] = { -EBADMSG, "MAD dropped" },
		[MTHCA_STATUS_BAD_SIZE] = { -EINVAL, "too small for its contents" },
	};

	if (status < ARRAY_SIZE(known) && known[status].err)
		return known[status];
	return (struct mthca_status){ -EIO, "unknown status" };
}

const char *mthca_status_text(u8 status)
{
	return status ? mthca_decode_status(status).text : "success";
}

int mthca_status_errno(u8 status)
{
	return status ? mthca_decode_status(status).err : 0;
}

#define NAMED(op) { MTHCA_OP_##op, #op }

const char *mthca_opcode_name(enum mthca_opcode op)
{
	static const struct {
		u16 code;
		const char *name;
	} names[] = {
		NAMED(QUERY_DEV_LIM), NAMED(QUERY_FW), NAMED(QUERY_ADAPTER), NAMED(INIT_HCA),
		NAMED(CLOSE_HCA), NAMED(INIT_IB), NAMED(CLOSE_IB), NAMED(SET_IB),
		NAMED(SW2HW_MPT), NAMED(HW2SW_MPT), NAMED(MAP_EQ), NAMED(SW2HW_EQ),
		NAMED(HW2SW_EQ), NAMED(SW2HW_CQ), NAMED(HW2SW_CQ), NAMED(RST2INIT_QP),
		NAMED(INIT2RTR_QP), NAMED(RTR2RTS_QP), NAMED(RTS2RTS_QP), NAMED(SQERR2RTS_QP),
		NAMED(2ERR_QP), NAMED(2RST_QP), NAMED(CONF_SPECIAL_QP), NAMED(MAD_IFC),
		NAMED(INIT2INIT_QP), NAMED(NOP), NAMED(SW2HW_SRQ), NAMED(HW2SW_SRQ),
		NAMED(RUN_FW), NAMED(ENABLE_LAM), NAMED(UNMAP_ICM), NAMED(MAP_ICM),
		NAMED(UNMAP_ICM_AUX), NAMED(MAP_ICM_AUX), NAMED(SET_ICM_SIZE), NAMED(UNMAP_FA),
		NAMED(MAP_FA), NAMED(RTS2SQD_QP), NAMED(SQD2RTS_QP), NAMED(SQD2SQD_QP),
		NAMED(QUERY_QP), NAMED(WRITE_MGM), NAMED(MGID_HASH), NAMED(RESIZE_CQ),
		NAMED(QUERY_SRQ), NAMED(ARM_SRQ), NAMED(SYS_EN), NAMED(SYS_DIS), NAMED(QUERY_DDR),
		NAMED(WRITE_MTT),
	};

	for (int i = 0; i < ARRAY_SIZE(names); i++)
		if (names[i].code == op)
			return names[i].name;
	return "unknown";
}
