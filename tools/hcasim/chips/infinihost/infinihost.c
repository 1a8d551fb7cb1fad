// SPDX-License-Identifier: GPL-2.0
/* The InfiniHost family: its operations and its chips. */
#include "chips/common/firmware.h"

#include "commands.h"
#include "cq.h"
#include "eq.h"
#include "infinihost.h"
#include "mpt.h"
#include "qp_context.h"
#include "receive.h"
#include "registers.h"
#include "send.h"
#include "variant.h"

static const struct firmware_ops ops = {
	.handlers = handlers,
	.handler_count = HANDLERS,
	.resolve_opcode = resolve_opcode,
	.firmware_pages = FIRMWARE_PAGES,
	.max_mgm_size = MAX_MGM_SIZE,
	.attach_region = mpt_attach,
	.write_eqe = eq_write_entry,
	.write_cqe = cq_write_entry,
	.interrupt = eq_interrupt,
	.read_cq_consumer = cq_read_consumer,
	.describe_cq = cq_describe,
	.qp_fields = qp_fields,
	.qp_field_count = QP_FIELDS,
	.attach_qp = qp_attach,
	.qp_problem = qp_problem,
	.update_qp = qp_update,
};

static void infinihost_create(struct hcasim *hca)
{
	firmware_create(hca, &ops, sizeof(struct firmware));
}

static const struct transport_ops transport_ops = {
	COMMON_TRANSPORT_OPS,
	.fetch_send = sq_fetch,
	.fetch_av = sq_fetch_av,
	.fetch_receive = rq_fetch,
	.flush_receives = rq_flush_posted,
};

static const struct family family = {
	COMMON_FAMILY_OPS,
	.transport_ops = &transport_ops,
	.create = infinihost_create,
	.reset = firmware_reset,
	.read = registers_read,
	.write = registers_write,
};

static const struct hcasim_pci_layout pci_layout = {
	.control_size = 1 << 20,
	.uar_size = UAR_BAR_SIZE,
	.ddr_size = DDR_SIZE,
	.msix_vectors = MSIX_VECTORS,
	.msix_table = 0x82000,
	.msix_pba = 0x82200,
	.express_version = 1,
	.msix_capability = 0x84,
	.msi_capability = 0x90,
};

static const struct mode mem_free_mode = {
	.log_max_wqes = 14, .max_segments = 28, .max_wqe_size = 496,
};

static const struct mode tavor_mode = {
	.log_max_wqes = 16, .max_segments = 60, .max_wqe_size = 1008,
};

#define INFINIHOST								\
	.family = &family, .pci = &pci_layout, .pci_class = HCASIM_CLASS_INFINIBAND,	\
	.capability_mask = 0x02500a68, .mtu_code = MTU_2048,			\
	.possible_quirks = BIT(FIRST_CONNECTX_QUIRK) - 1

static const struct hcasim_chip chips[] = {
	{
		INFINIHOST,
		.name = "sinai",
		.description = "MT25204 InfiniHostLx Mellanox Technologies",
		.device_id = 0x6274,
		.pci_revision = 0x20,
		.node_revision = 0xa0,
		.firmware = { 1, 2, 0 },
		.ports = 1,
		.log_data_vls = 2,
		.board_id = "MT_03B0120001",
		.reserved_pds = 4,
		.variant = &(const struct variant) {
			.mode = &mem_free_mode,
			.eqpc_size = 64,
			.static_rates = 0xf,
			.has_command_doorbell = true,
		},
	}, {
		INFINIHOST,
		.name = "arbel",
		.description = "MT25218 InfiniHostEx Mellanox Technologies",
		.device_id = 0x6282,
		.pci_revision = 0xa0,
		.node_revision = 0xa0,
		.firmware = { 5, 3, 0 },
		.ports = 2,
		.log_data_vls = 3,
		.board_id = "MT_0370130002",
		.reserved_pds = 4,
		.variant = &(const struct variant) {
			.mode = &mem_free_mode,
			.eqpc_size = 32,
			.static_rates = 0x3,
		},
	}, {
		INFINIHOST,
		.name = "arbel-tavor",
		.description = "MT25208 InfiniHostEx Mellanox Technologies",
		.device_id = 0x6278,
		.pci_revision = 0x20,
		.node_revision = 0x20,
		.firmware = { 4, 8, 200 },
		.ports = 2,
		.log_data_vls = 3,
		.has_ddr = true,
		.board_id = "MT_00B0010001",
		.variant = &(const struct variant) {
			.mode = &tavor_mode,
			.eqpc_size = 32,
			.static_rates = 0x3,
		},
	}, {
		INFINIHOST,
		.name = "tavor",
		.description = "MT23108 InfiniHost Mellanox Technologies",
		.device_id = 0x5a44,
		.pci_revision = 0xa1,
		.node_revision = 0xa1,
		.firmware = { 3, 5, 0 },
		.ports = 2,
		.log_data_vls = 3,
		.has_ddr = true,
		.is_pcix = true,
		.board_id = "MT_0030000001",
		.variant = &(const struct variant) {
			.mode = &tavor_mode,
			.eqpc_size = 32,
			.static_rates = 0x3,
		},
	},
};

const struct hcasim_chip *infinihost_find_chip(const char *name)
{
	return find_chip(chips, ARRAY_SIZE(chips), name);
}
