// SPDX-License-Identifier: GPL-2.0
/* The InfiniHost family: its operations and its chips. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "adapter/family.h"
#include "core/hca.h"
#include "transport/ops.h"

#include "chip_qp.h"
#include "cq.h"
#include "eq.h"
#include "firmware.h"
#include "hcr.h"
#include "icm.h"
#include "infinihost.h"
#include "mgm.h"
#include "mpt.h"
#include "receive.h"
#include "registers.h"
#include "send.h"
#include "state.h"
#include "variant.h"

static void infinihost_create(struct hcasim *hca)
{
	struct infinihost *infinihost = zalloc(1, sizeof(*infinihost));

	infinihost->ddr = is_tavor(hca) ? zalloc_sparse(DDR_SIZE) : NULL;
	hca->family_state = infinihost;
}

static void infinihost_reset(struct hcasim *hca)
{
	firmware_close(hca);
	icm_free(hca);
	memset(chip_state(hca), 0, sizeof(struct chip_state));
}

static void infinihost_destroy(struct hcasim *hca)
{
	infinihost_reset(hca);
	if (is_tavor(hca))
		munmap(to_infinihost(hca)->ddr, DDR_SIZE);
	free(to_infinihost(hca));
}

static void infinihost_run_firmware(struct hcasim *hca)
{
	eq_run(hca);
	command_run(hca);
}

static struct resource_usage infinihost_usage(const struct hcasim *hca)
{
	const struct chip_state *state = chip_state(hca);

	return (struct resource_usage) {
		.qps = state->live[OBJECT_QP],
		.srqs = state->live[OBJECT_SRQ],
		.cqs = state->live[OBJECT_CQ],
		.eqs = state->live[OBJECT_EQ],
		.regions = state->live[OBJECT_MPT],
		.lams = state->lam_enabled,
		.mapped_pages = state->icm.pages + state->icm.firmware_pages + state->icm.aux_pages,
		.firmware_runs = state->stage != STAGE_BOOTED,
	};
}

static const struct transport_ops transport_ops = {
	.find_qp = qp_find_destination,
	.find_multicast_qps = multicast_find_qps,
	.fetch_send = sq_fetch,
	.fetch_av = sq_fetch_av,
	.fetch_receive = rq_fetch,
	.flush_receives = rq_flush_posted,
	.mr_check = mr_check,
	.mr_read = mr_read,
	.mr_write = mr_write,
	.reserve_cqe = qp_reserve_cqe,
	.write_cqe = qp_write_cqe,
	.qp_event = qp_post_event,
	.port_event = event_port,
};

static const struct family family = {
	.transport_ops = &transport_ops,
	.create = infinihost_create,
	.destroy = infinihost_destroy,
	.reset = infinihost_reset,
	.read = registers_read,
	.write = registers_write,
	.check_config_write = registers_check_config_write,
	.run_firmware = infinihost_run_firmware,
	.run_cqs = cq_run,
	.command_name = command_name,
	.report_catastrophic_error = event_catastrophic,
	.usage = infinihost_usage,
};

static const struct hcasim_pci_layout pci_layout = {
	.control_size = 1 << 20,
	.uar_size = UAR_BAR_SIZE,
	.ddr_size = DDR_SIZE,
	.msix_vectors = MSIX_VECTORS,
	.msix_table = 0x82000,
	.msix_pba = 0x82200,
};

static const struct mode mem_free_mode = {
	.log_max_wqes = 14, .max_segments = 28, .max_wqe_size = 496, .reserved_pds = 4,
};

static const struct mode tavor_mode = {
	.log_max_wqes = 16, .max_segments = 60, .max_wqe_size = 1008,
};

#define INFINIHOST .family = &family, .pci = &pci_layout, .capability_mask = 0x02500a68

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
		.variant = &(const struct variant) {
			.mode = &mem_free_mode,
			.board_id = "MT_03B0120001",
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
		.variant = &(const struct variant) {
			.mode = &mem_free_mode,
			.board_id = "MT_0370130002",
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
		.variant = &(const struct variant) {
			.mode = &tavor_mode,
			.board_id = "MT_00B0010001",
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
		.variant = &(const struct variant) {
			.mode = &tavor_mode,
			.board_id = "MT_0030000001",
			.eqpc_size = 32,
			.static_rates = 0x3,
		},
	},
};

const struct hcasim_chip *infinihost_find_chip(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(chips); i++)
		if (!strcmp(chips[i].name, name))
			return &chips[i];
	return NULL;
}
