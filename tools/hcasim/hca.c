// SPDX-License-Identifier: GPL-2.0
/* The adapter's life cycle, its main loop and its view of the host. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "queue.h"

#define HARDWARE_OWNS 0x80

static void __attribute__((format(printf, 3, 0)))
log_line(struct hcasim *hca, const char *kind, const char *format, va_list arguments)
{
	char line[320];
	int used = snprintf(line, sizeof(line), "%s: ", kind);

	vsnprintf(line + used, sizeof(line) - used, format, arguments);
	hca->host->log(hca->opaque, line);
}

void log_as(struct hcasim *hca, const char *kind, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	log_line(hca, kind, format, arguments);
	va_end(arguments);
}

/* The driver did something that silicon need not tolerate. */
void violation(struct hcasim *hca, const char *format, ...)
{
	va_list arguments;

	hca->counters.violations++;
	va_start(arguments, format);
	log_line(hca, "violation", format, arguments);
	va_end(arguments);
}

/* Explains an error that the architecture defines, which a syndrome alone does not. */
void note(struct hcasim *hca, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	log_line(hca, "note", format, arguments);
	va_end(arguments);
}

/* Hardware cannot run out of the host's memory, so there is no failure to model. */
void *zalloc(size_t count, size_t size)
{
	void *memory = calloc(count, size);

	if (!memory) {
		fputs("hcasim: out of memory\n", stderr);
		abort();
	}
	return memory;
}

static bool dma_failed(struct hcasim *hca, const char *direction, u64 address, size_t length)
{
	violation(hca, "DMA %s of %zu bytes at %#" PRIx64 " %s", direction, length, address,
		  hca->host->is_bus_master(hca->opaque) ? "was refused by the bus" :
							  "with bus mastering off");
	return false;
}

bool dma_read(struct hcasim *hca, u64 address, void *data, size_t length)
{
	const u8 *own = hca->chip->hides_ddr ? NULL : ddr_at(hca, address, length);

	/* An address in the adapter's own BAR never reaches the bus. */
	if (own)
		return memcpy(data, own, length);
	return (hca->host->is_bus_master(hca->opaque) &&
		hca->host->dma_read(hca->opaque, address, data, length)) ||
	       dma_failed(hca, "read", address, length);
}

bool dma_write(struct hcasim *hca, u64 address, const void *data, size_t length)
{
	return (hca->host->is_bus_master(hca->opaque) &&
		hca->host->dma_write(hca->opaque, address, data, length)) ||
	       dma_failed(hca, "write", address, length);
}

/* Fills an entry of a CQ or an EQ, and only then hands it to software. */
bool publish_entry(struct hcasim *hca, u64 address, const u8 *entry)
{
	const size_t last = ENTRY_SIZE - 1;
	u8 owner;

	if (!dma_read(hca, address + last, &owner, 1))
		return false;
	if (!(owner & HARDWARE_OWNS))
		violation(hca, "the free CQ or EQ entry at %#" PRIx64 " lacks the owner bit",
			  address);
	return dma_write(hca, address, entry, last) &&
	       dma_write(hca, address + last, entry + last, 1);
}

static void power_on(struct hcasim *hca)
{
	memset(&hca->state, 0, sizeof(hca->state));
	hca->state.node_guid = hca->flash_guid;
	hca->state.system_guid = hca->flash_guid + 3;
	for (unsigned int port = 1; port <= hca->chip->ports; port++)
		port_init(hca, port);
}

static void power_off(struct hcasim *hca)
{
	firmware_close(hca);
	icm_free(hca);
}

struct hcasim *hcasim_create(const struct hcasim_chip *chip, u64 node_guid,
			     const struct hcasim_host *host, void *opaque)
{
	struct hcasim *hca = zalloc(1, sizeof(*hca));

	hca->chip = chip;
	hca->mode = mode_of(chip);
	hca->ddr = chip->tavor_mode ? zalloc(1, HCASIM_DDR_SIZE) : NULL;
	hca->host = host;
	hca->opaque = opaque;
	hca->flash_guid = node_guid;
	power_on(hca);
	return hca;
}

void hcasim_destroy(struct hcasim *hca)
{
	power_off(hca);
	free(hca->ddr);
	free(hca);
}

static void power_cycle(struct hcasim *hca)
{
	hca->reset_requested = false;
	power_off(hca);
	hca->host->set_intx(hca->opaque, false);
	power_on(hca);
	hca_wake(hca);
}

void hcasim_reset(struct hcasim *hca)
{
	if (!hca->faults.vanished)
		hca->counters.resets++;
	power_cycle(hca);
}

/* A reset that the bus knows nothing of. */
void restart_chip(struct hcasim *hca)
{
	power_cycle(hca);
	hca->host->reset_config_space(hca->opaque);
}

u64 hcasim_run(struct hcasim *hca)
{
	u64 now = hca_now(hca), next = HCASIM_NEVER;

	if (hca->reset_requested)
		restart_chip(hca);
	if (hca->faults.frozen) {
		for (unsigned int i = 0; i < hca->chip->ports; i++)
			link_announce(&hca->state.ports[i]);
		return HCASIM_NEVER;
	}

	eq_run(hca);
	command_run(hca);
	for (unsigned int i = 0; i < hca->chip->ports; i++) {
		link_flush(&hca->state.ports[i]);
		next = min(next, trap_run(&hca->state.ports[i], now));
	}

	if (hca->state.stage == STAGE_OPEN && !hca->state.dead) {
		if (!hca->faults.hold_completions)
			completions_release(hca, NULL);
		cq_run(hca);
		next = min(next, qp_run(hca, now));
	}
	return next;
}
