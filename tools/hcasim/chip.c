// SPDX-License-Identifier: GPL-2.0
/* What tells one adapter from another. */
#include <string.h>

#include "hca.h"

static const struct hcasim_chip chips[] = {
	{
		.name = "sinai",
		.description = "MT25204 InfiniHostLx Mellanox Technologies",
		.board_id = "MT_03B0120001",
		.device_id = 0x6274,
		.pci_revision = 0x20,
		.node_revision = 0xa0,
		.firmware = { 1, 2, 0 },
		.ports = 1,
		.log_data_vls = 2,
		.eqpc_size = 64,
		.static_rates = 0xf,
		.has_command_doorbell = true,
	}, {
		.name = "arbel",
		.description = "MT25218 InfiniHostEx Mellanox Technologies",
		.board_id = "MT_0370130002",
		.device_id = 0x6282,
		.pci_revision = 0xa0,
		.node_revision = 0xa0,
		.firmware = { 5, 3, 0 },
		.ports = 2,
		.log_data_vls = 3,
		.eqpc_size = 32,
		.static_rates = 0x3,
	}, {
		.name = "arbel-tavor",
		.description = "MT25208 InfiniHostEx Mellanox Technologies",
		.board_id = "MT_00B0010001",
		.device_id = 0x6278,
		.pci_revision = 0x20,
		.node_revision = 0x20,
		.firmware = { 4, 8, 200 },
		.ports = 2,
		.log_data_vls = 3,
		.eqpc_size = 32,
		.static_rates = 0x3,
		.tavor_mode = true,
	}, {
		.name = "tavor",
		.description = "MT23108 InfiniHost Mellanox Technologies",
		.board_id = "MT_0030000001",
		.device_id = 0x5a44,
		.pci_revision = 0xa1,
		.node_revision = 0xa1,
		.firmware = { 3, 5, 0 },
		.ports = 2,
		.log_data_vls = 3,
		.eqpc_size = 32,
		.static_rates = 0x3,
		.tavor_mode = true,
		.is_pcix = true,
	},
};

const struct mode *mode_of(const struct hcasim_chip *chip)
{
	static const struct mode mem_free = {
		.log_max_wqes = 14, .max_segments = 28, .max_wqe_size = 496, .reserved_pds = 4,
	}, tavor = {
		.log_max_wqes = 16, .max_segments = 60, .max_wqe_size = 1008,
	};

	return chip->tavor_mode ? &tavor : &mem_free;
}

const struct hcasim_chip *hcasim_find_chip(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(chips); i++)
		if (!strcmp(chips[i].name, name))
			return &chips[i];
	return NULL;
}
