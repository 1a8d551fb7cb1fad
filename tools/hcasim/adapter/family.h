/* SPDX-License-Identifier: GPL-2.0 */
/* What the entry points, the faults and the counters need from a family of chips. */
#ifndef HCASIM_ADAPTER_FAMILY_H
#define HCASIM_ADAPTER_FAMILY_H

#include "core/host.h"
#include "wire/field.h"

struct hcasim;
struct transport_ops;

/* What the driver has given to the firmware and not taken back. */
struct resource_usage {
	u64 qps, srqs, cqs, eqs, regions, lams;
	u64 mapped_pages;
	bool firmware_runs;
};

struct family {
	const struct transport_ops *transport_ops;

	/* Allocate and free hca->family_state. */
	void (*create)(struct hcasim *hca);
	void (*destroy)(struct hcasim *hca);
	/* Returns that state to what create() left. */
	void (*reset)(struct hcasim *hca);

	/* Whether proven drivers go on using the BARs while they reset the chip */
	bool bears_access_in_reset;
	/* Not called while the chip reboots or has vanished. */
	u64 (*read)(struct hcasim *hca, enum hcasim_bar bar, u32 offset, unsigned int size);
	void (*write)(struct hcasim *hca, enum hcasim_bar bar, u32 offset, unsigned int size,
		      u64 value);
	void (*check_config_write)(struct hcasim *hca, u32 offset);

	/* The work that register writes have left: commands and EQs, and CQs while QPs run. */
	void (*run_firmware)(struct hcasim *hca);
	void (*run_cqs)(struct hcasim *hca);

	/* Lists the firmware commands, and returns NULL after the last. */
	const char *(*command_name)(const struct hcasim *hca, size_t index);
	void (*report_catastrophic_error)(struct hcasim *hca);
	struct resource_usage (*usage)(const struct hcasim *hca);
};

#endif
