// SPDX-License-Identifier: GPL-2.0
/* The life of a chip's state. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "eq.h"
#include "firmware.h"
#include "hcr.h"
#include "tables.h"

/* The size is that of the family's state. */
void firmware_create(struct hcasim *hca, const struct firmware_ops *ops, size_t size)
{
	hca->family_state = zalloc(1, size);
	firmware_of(hca)->ops = ops;
	firmware_of(hca)->ddr = is_tavor(hca) ? zalloc_sparse(DDR_SIZE) : NULL;
}

void firmware_reset(struct hcasim *hca)
{
	firmware_close(hca);
	icm_free(hca);
	memset(chip_state(hca), 0, sizeof(struct chip_state));
}

void firmware_destroy(struct hcasim *hca)
{
	firmware_reset(hca);
	if (is_tavor(hca))
		munmap(firmware_of(hca)->ddr, DDR_SIZE);
	free(firmware_of(hca));
}

void firmware_run(struct hcasim *hca)
{
	eq_run(hca);
	command_run(hca);
}

struct resource_usage firmware_usage(const struct hcasim *hca)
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

const struct hcasim_chip *find_chip(const struct hcasim_chip *chips, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (!strcmp(chips[i].name, name))
			return &chips[i];
	return NULL;
}
