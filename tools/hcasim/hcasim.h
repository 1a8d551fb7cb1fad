/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A register-level model of a Mellanox InfiniHost adapter.
 *
 * The model has no thread and no lock.  Its host makes one call at a time, and
 * none from inside a callback.  Register writes only record work, which is
 * done in hcasim_run().
 */
#ifndef HCASIM_H
#define HCASIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HCASIM_NEVER		UINT64_MAX
#define HCASIM_MAX_PORTS	2
#define HCASIM_MSIX_VECTORS	32
#define HCASIM_MSIX_TABLE	0x82000
#define HCASIM_MSIX_PBA		0x82200
#define HCASIM_CONTROL_SIZE	(1 << 20)
#define HCASIM_UAR_SIZE		(8 << 20)
#define HCASIM_DDR_SIZE		(128 << 20)

/*
 * A cable carries frames: whole packets from LRH to VCRC, and single bytes by
 * which each end says whether it wants the link up.
 */
#define HCASIM_MAX_FRAME	(2048 + 128)
#define HCASIM_LINK_DOWN	0
#define HCASIM_LINK_UP		1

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

struct hcasim_chip {
	const char *name;
	const char *description;
	const char *board_id;
	uint16_t device_id;
	uint8_t pci_revision;
	uint8_t node_revision;
	uint16_t firmware[3];
	uint8_t ports;
	uint8_t log_data_vls;
	uint8_t eqpc_size;
	uint8_t static_rates;
	bool tavor_mode;	/* contexts are in on-board memory */
	bool hides_ddr;		/* that memory has no BAR */
	bool is_pcix;
	bool has_command_doorbell;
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
	/* Reports an injected error at the root port.  Returns false if nobody listens. */
	bool (*report_pci_error)(void *opaque, enum hcasim_pci_error severity);
};

struct hcasim;

const struct hcasim_chip *hcasim_find_chip(const char *name);
/* The chip, which may be an altered copy of a known one, must outlast the adapter. */
struct hcasim *hcasim_create(const struct hcasim_chip *chip, uint64_t node_guid,
			     const struct hcasim_host *host, void *opaque);
void hcasim_destroy(struct hcasim *hca);

/* A bus reset.  Injected faults and cumulative counters outlast it. */
void hcasim_reset(struct hcasim *hca);

/* Values are big-endian: the word at the lower address is the high half. */
uint64_t hcasim_read(struct hcasim *hca, enum hcasim_bar bar, uint32_t offset, unsigned int size);
void hcasim_write(struct hcasim *hca, enum hcasim_bar bar, uint32_t offset, unsigned int size,
		  uint64_t value);

/* Whether the chip takes part in a configuration cycle: not while it reboots or is gone. */
bool hcasim_accepts_config(struct hcasim *hca, uint32_t offset, bool write);

/* Takes a frame from a cable, always.  Call hcasim_run() after a batch. */
void hcasim_receive(struct hcasim *hca, unsigned int port, const void *frame, size_t length);

/* Does a bounded amount of work, and returns the time at which to call again. */
uint64_t hcasim_run(struct hcasim *hca);

/*
 * Takes "NAME" or "NAME ARGUMENT".  Returns NULL, or what is wrong with the
 * request, in a string that lasts until the next one.
 */
const char *hcasim_inject_fault(struct hcasim *hca, const char *request);

/* False while the card has vanished. */
bool hcasim_is_present(const struct hcasim *hca);

/* Writes one JSON object. */
void hcasim_format_counters(const struct hcasim *hca, char *text, size_t size);

#endif
