// SPDX-License-Identifier: GPL-2.0
/* The ConnectX family: its commands, its operations and its chips. */
#include "adapter/reset.h"
#include "chips/common/firmware.h"
#include "chips/common/ports.h"
#include "chips/common/qp_commands.h"
#include "chips/common/query.h"
#include "chips/common/tables.h"

#include "connectx.h"
#include "cq.h"
#include "eq.h"
#include "init_hca.h"
#include "mpt.h"
#include "ports.h"
#include "qp_context.h"
#include "query.h"
#include "receive.h"
#include "registers.h"
#include "send.h"
#include "state.h"

static const struct handler handlers[] = {
	COMMAND(QUERY_FW, cx_query_fw, BOOTED | RUNNING, .out = 0x100),
	COMMAND(MAP_FA, cmd_map_fa, BOOTED, .in_per_entry = 16),
	COMMAND(UNMAP_FA, cmd_unmap_fa, BOOTED | FIRMWARE_UP),
	COMMAND(RUN_FW, cmd_run_fw, BOOTED),
	COMMAND(MOD_STAT_CFG, cx_mod_stat_cfg, RUNNING, .opcode_modifiers = 2),
	COMMAND(QUERY_DEV_CAP, cx_query_dev_cap, RUNNING, .out = 0x100),
	COMMAND(QUERY_ADAPTER, cmd_query_adapter, RUNNING, .out = 0x100),
	COMMAND(SET_ICM_SIZE, cmd_set_icm_size, FIRMWARE_UP),
	COMMAND(MAP_ICM_AUX, cmd_map_icm_aux, FIRMWARE_UP, .in_per_entry = 16),
	COMMAND(UNMAP_ICM_AUX, cmd_unmap_icm_aux, FIRMWARE_UP),
	COMMAND(MAP_ICM, cmd_map_icm, RUNNING, .in_per_entry = 16),
	COMMAND(UNMAP_ICM, cmd_unmap_icm, RUNNING),
	COMMAND(INIT_HCA, cx_init_hca, FIRMWARE_UP, .in = INIT_HCA_SIZE),
	COMMAND(QUERY_HCA, cx_query_hca, INITIALIZED, .out = INIT_HCA_SIZE),
	COMMAND(CLOSE_HCA, cmd_close_hca, INITIALIZED, .opcode_modifiers = 1),
	COMMAND(NOP, cmd_nop, RUNNING),
	/* Its counters of transport errors all read 0. */
	COMMAND(DIAG_RPRT, cmd_nop, INITIALIZED, .opcode_modifiers = 2, .out = 0x200),

	COMMAND(QUERY_PORT, cx_query_port, RUNNING, .out = 0x40),
	COMMAND(SENSE_PORT, cx_sense_port, RUNNING),
	COMMAND(SET_PORT, cx_set_port, INITIALIZED, .in = 0x100),
	COMMAND(INIT_PORT, cx_init_port, INITIALIZED),
	COMMAND(CLOSE_PORT, cmd_close_port, INITIALIZED),
	COMMAND(SET_NODE, cx_set_node, INITIALIZED, .in = 0x40),
	COMMAND(MAD_IFC, cx_mad_ifc, INITIALIZED, .opcode_modifiers = 7, .in = 0x100, .out = 0x100),

	COMMAND(SW2HW_MPT, cmd_sw2hw_mpt, INITIALIZED, .in = 0x40),
	COMMAND(QUERY_MPT, cmd_query_mpt, INITIALIZED, .out = 0x40),
	COMMAND(HW2SW_MPT, cx_hw2sw_mpt, INITIALIZED, .out = 0x40, .optional_out = true),
	COMMAND(WRITE_MTT, cx_write_mtt, INITIALIZED, .in = WRITE_MTT_HEADER,
		.in_per_entry = MTT_SIZE),
	COMMAND(SYNC_TPT, cx_sync_tpt, INITIALIZED),

	COMMAND(SW2HW_EQ, cx_sw2hw_eq, INITIALIZED, .in = 0x40),
	COMMAND(QUERY_EQ, cmd_query_eq, INITIALIZED, .out = 0x40),
	COMMAND(HW2SW_EQ, cmd_hw2sw_eq, INITIALIZED, .out = 0x40, .optional_out = true),
	COMMAND(MAP_EQ, cmd_map_eq, INITIALIZED),

	COMMAND(SW2HW_CQ, cx_sw2hw_cq, INITIALIZED, .opcode_modifiers = 1, .in = 0x40),
	COMMAND(QUERY_CQ, cmd_query_cq, INITIALIZED, .out = 0x40),
	COMMAND(HW2SW_CQ, cmd_hw2sw_cq, INITIALIZED, .out = 0x40, .optional_out = true),
	COMMAND(MODIFY_CQ, cx_modify_cq, INITIALIZED, .opcode_modifiers = 1, .in = 0x40),

	COMMAND(SW2HW_SRQ, cx_sw2hw_srq, INITIALIZED, .in = 0x30, .needs_srq = true),
	COMMAND(QUERY_SRQ, cx_query_srq, INITIALIZED, .out = 0x30),
	COMMAND(HW2SW_SRQ, cx_hw2sw_srq, INITIALIZED, .out = 0x30, .optional_out = true),
	COMMAND(ARM_SRQ, cmd_arm_srq, INITIALIZED),

	QP_TRANSITION_COMMANDS,
	COMMAND(2RST_QP, cmd_2rst_qp, INITIALIZED, .opcode_modifiers = 3),
	COMMAND(CONF_SPECIAL_QP, cx_conf_special_qp, INITIALIZED),

	COMMAND(READ_MGM, cmd_read_mgm, INITIALIZED, .out = MAX_MGM_SIZE),
	COMMAND(WRITE_MGM, cmd_write_mgm, INITIALIZED, .in = MAX_MGM_SIZE),
	COMMAND(MGID_HASH, cmd_mgid_hash, INITIALIZED, .in = GID_SIZE),
};

static const struct firmware_ops ops = {
	.handlers = handlers,
	.handler_count = ARRAY_SIZE(handlers),
	.hcr_toggles = true,
	.firmware_pages = FIRMWARE_PAGES,
	.max_mgm_size = MAX_MGM_SIZE,
	.mgm_counts_members = true,
	.attach_region = cx_mpt_attach,
	.write_eqe = cx_eq_write,
	.write_cqe = cx_cq_write,
	.interrupt = cx_eq_interrupt,
	.read_cq_consumer = cx_cq_read_consumer,
	.qp_fields = cx_qp_fields,
	.qp_field_count = CX_QP_FIELDS,
	.attach_qp = cx_qp_attach,
	.qp_problem = cx_qp_problem,
	.update_qp = cx_qp_update,
};

static void connectx_create(struct hcasim *hca)
{
	firmware_create(hca, &ops, sizeof(struct connectx));
}

static void connectx_reset(struct hcasim *hca)
{
	firmware_reset(hca);
	to_connectx(hca)->is_flash_locked = false;
	/* A bus reset frees the card in any case, or a reboot would leave it owned. */
	if (!has_quirk(hca, QUIRK_KEEPS_OWNERSHIP) || !reset_in_progress(hca))
		to_connectx(hca)->is_owned = false;
}

static const struct transport_ops transport_ops = {
	COMMON_TRANSPORT_OPS,
	.fetch_send = cx_sq_fetch,
	.fetch_av = cx_sq_fetch_av,
	.fetch_receive = cx_rq_fetch,
	.flush_receives = cx_rq_flush,
	.execute_local = cx_sq_execute_local,
	.invalidate_remotely = cx_invalidate_remotely,
};

static const struct family family = {
	COMMON_FAMILY_OPS,
	.transport_ops = &transport_ops,
	.create = connectx_create,
	.reset = connectx_reset,
	.bears_access_in_reset = true,
	.read = cx_read,
	.write = cx_write,
};

static const struct hcasim_pci_layout pci_layout = {
	.control_size = 1 << 20,
	.uar_size = UAR_BAR_SIZE,
	.msix_vectors = MSIX_VECTORS,
	.msix_table = 0x7c000,
	.msix_pba = 0x7d000,
	.express_version = 2,
	.msix_capability = 0x9c,
};

#define POSSIBLE_QUIRKS								\
	(BIT(QUIRK_EQS_START_FIRED) | BIT(QUIRK_NO_INTX_DISABLE) |			\
	 BIT(QUIRK_EARLY_ACK_TIMEOUT) | BIT(QUIRK_LATE_FLUSH) | BIT(QUIRK_ONE_MGID_HASH) |	\
	 BIT(QUIRK_SINGLE_TRAPS) | (BIT(HCASIM_QUIRKS) - BIT(FIRST_CONNECTX_QUIRK)))

#define CONNECTX								\
	.family = &family, .pci = &pci_layout, .possible_quirks = POSSIBLE_QUIRKS,	\
	.ports = 2, .log_data_vls = 3, .mtu_code = MTU_4096, .reserved_pds = 4,	\
	.capability_mask = 0x02500868, .has_ethernet = true

static const struct hcasim_chip chips[] = {
	{
		CONNECTX,
		.name = "connectx2",
		.description = "MT25408 ConnectX Mellanox Technologies",
		.board_id = "MT_0D80120009",
		.device_id = 0x673c,
		.pci_class = HCASIM_CLASS_INFINIBAND,
		.pci_revision = 0xb0,
		.node_revision = 0xb0,
		.firmware = { 2, 9, 1200 },
		.reserved_lkey = 0x500,
		.variant = &(const struct variant) {
			.log_reserved_mpts = 4,
			.log_reserved_mtts = 4,
			.max_vls_at_4096 = 4,
		},
	}, {
		CONNECTX,
		.name = "connectx3",
		.description = "MT25408 ConnectX Mellanox Technologies",
		.board_id = "MT_1090120019",
		.device_id = 0x1003,
		.pci_class = HCASIM_CLASS_NETWORK,
		.node_revision = 1,
		.firmware = { 2, 42, 5000 },
		.reserved_lkey = 0x8000,
		.variant = &(const struct variant) {
			.log_reserved_mpts = 8,
			.log_reserved_mtts = 5,
			.max_vls_at_4096 = 8,
			.has_large_entries = true,
			.has_management_events = true,
		},
	},
};

const struct hcasim_chip *connectx_find_chip(const char *name)
{
	return find_chip(chips, ARRAY_SIZE(chips), name);
}
