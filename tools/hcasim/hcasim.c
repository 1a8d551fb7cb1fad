// SPDX-License-Identifier: GPL-2.0
/* The entry points, and the main loop. */
#include <stdlib.h>

#include "adapter/counters.h"
#include "adapter/family.h"
#include "adapter/fault.h"
#include "adapter/reset.h"
#include "adapter/status.h"
#include "agents/sma.h"
#include "agents/trap.h"
#include "chips/connectx/connectx.h"
#include "chips/infinihost/infinihost.h"
#include "core/hca.h"
#include "transport/completion.h"
#include "transport/link.h"
#include "transport/port.h"
#include "transport/scheduler.h"

#include "hcasim.h"

const struct hcasim_chip *hcasim_find_chip(const char *name)
{
	const struct hcasim_chip *chip = infinihost_find_chip(name);

	return chip ? chip : connectx_find_chip(name);
}

struct hcasim *hcasim_create(const struct hcasim_chip *chip, u64 node_guid,
			     const struct hcasim_host *host, void *opaque)
{
	struct hcasim *hca = zalloc(1, sizeof(*hca));

	hca->chip = chip;
	hca->host = host;
	hca->opaque = opaque;
	hca->flash_guid = node_guid;
	hca->ports = zalloc(chip->ports, sizeof(*hca->ports));
	hca->smas = zalloc(chip->ports, sizeof(*hca->smas));
	hca->transport = zalloc(1, sizeof(*hca->transport));
	hca->ops = chip->family->transport_ops;
	chip->family->create(hca);
	power_on(hca);
	return hca;
}

void hcasim_destroy(struct hcasim *hca)
{
	hca->chip->family->destroy(hca);
	free(hca->transport);
	free(hca->smas);
	free(hca->ports);
	free(hca);
}

void hcasim_reset(struct hcasim *hca)
{
	if (!hca->faults.vanished)
		hca->counters.resets++;
	power_cycle(hca);
}

static bool accepts_mmio(struct hcasim *hca, enum hcasim_bar bar, u32 offset)
{
	if (hca->faults.vanished)
		return false;
	if (!reset_in_progress(hca))
		return true;
	if (hca->chip->family->bears_access_in_reset)
		note(hca, "access to BAR%d + %#x while the chip reboots", bar, offset);
	else
		violation(hca, "access to BAR%d + %#x while the chip reboots", bar, offset);
	return false;
}

u64 hcasim_read(struct hcasim *hca, enum hcasim_bar bar, u32 offset, unsigned int size)
{
	hca->counters.mmio_reads++;
	if (!accepts_mmio(hca, bar, offset))
		return UINT64_MAX;
	return hca->chip->family->read(hca, bar, offset, size);
}

void hcasim_write(struct hcasim *hca, enum hcasim_bar bar, u32 offset, unsigned int size, u64 value)
{
	hca->counters.mmio_writes++;
	if (accepts_mmio(hca, bar, offset))
		hca->chip->family->write(hca, bar, offset, size, value);
}

bool hcasim_accepts_config(struct hcasim *hca, u32 offset, bool write)
{
	if (hca->faults.vanished)
		return false;
	if (write && reset_in_progress(hca))
		violation(hca, "write to configuration word %#x while the chip reboots", offset);
	else if (write)
		hca->chip->family->check_config_write(hca, offset);
	return !reset_in_progress(hca);
}

void hcasim_wake_from_d3(struct hcasim *hca)
{
	if (has_quirk(hca, QUIRK_SLOW_WAKE))
		reset_request(hca, SLOW_REBOOT_TIME);
}

void hcasim_plug(struct hcasim *hca, unsigned int port)
{
	port_find(hca, port)->link = (struct link) {};
}

void hcasim_receive(struct hcasim *hca, unsigned int port, const void *frame, size_t length)
{
	link_receive(port_find(hca, port), frame, length);
}

u64 hcasim_run(struct hcasim *hca)
{
	u64 now = hca_now(hca), next = HCASIM_NEVER;

	if (hca->reset_requested)
		restart_chip(hca);
	if (hca->faults.frozen) {
		for (unsigned int i = 0; i < hca->chip->ports; i++)
			link_announce(&hca->ports[i]);
		return HCASIM_NEVER;
	}

	hca->chip->family->run_firmware(hca);
	for (unsigned int i = 0; i < hca->chip->ports; i++) {
		link_flush(&hca->ports[i]);
		next = min(next, trap_run(&hca->smas[i].traps, &hca->ports[i], now));
	}

	if (hca->transport->running && !hca->catastrophic_error) {
		if (!hca->faults.hold_completions)
			completions_release(hca, NULL);
		hca->chip->family->run_cqs(hca);
		next = min(next, scheduler_run(hca, now));
	}
	return next;
}

const char *hcasim_inject_fault(struct hcasim *hca, const char *request)
{
	return fault_inject(hca, request);
}

bool hcasim_is_present(const struct hcasim *hca)
{
	return !hca->faults.vanished;
}

void hcasim_format_counters(const struct hcasim *hca, char *text, size_t size)
{
	counters_format(hca, text, size);
}

void hcasim_format_status(const struct hcasim *hca, char *text, size_t size)
{
	status_format(hca, text, size);
}
