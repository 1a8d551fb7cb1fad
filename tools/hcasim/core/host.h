/* SPDX-License-Identifier: GPL-2.0 */
/* What the model needs from the program that it runs in. */
#ifndef HCASIM_CORE_HOST_H
#define HCASIM_CORE_HOST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HCASIM_NEVER UINT64_MAX

enum hcasim_bar {
	HCASIM_BAR_CONTROL = 0,
	HCASIM_BAR_UAR = 2,
	HCASIM_BAR_DDR = 4,
};

enum hcasim_pci_error {
	HCASIM_PCI_CORRECTABLE,
	HCASIM_PCI_NONFATAL,
	HCASIM_PCI_FATAL,
};

/* Ports are counted from 1, and times are in nanoseconds. */
struct hcasim_host {
	bool (*dma_read)(void *opaque, uint64_t address, void *data, size_t length);
	/* A write must become visible after every earlier one. */
	bool (*dma_write)(void *opaque, uint64_t address, const void *data, size_t length);
	bool (*is_bus_master)(void *opaque);
	uint64_t (*bar_address)(void *opaque, enum hcasim_bar bar);
	void (*reset_config_space)(void *opaque);
	void (*set_intx)(void *opaque, bool level);
	/* Returns false if message interrupts are not enabled. */
	bool (*send_message)(void *opaque, unsigned int vector);
	/* Returns false if the cable is full; call hcasim_run() once it has room. */
	bool (*transmit)(void *opaque, unsigned int port, const void *frame, size_t length);
	/* Asks for a call of hcasim_run() soon. */
	void (*wake)(void *opaque);
	uint64_t (*now)(void *opaque);
	void (*log)(void *opaque, const char *line);
	/* Optional: reports an error at the root port.  Returns false if nobody listens. */
	bool (*report_pci_error)(void *opaque, enum hcasim_pci_error severity);
	/* Whether MSI-X or MSI is enabled */
	bool (*sends_messages)(void *opaque);
};

#endif
