/* SPDX-License-Identifier: GPL-2.0 */
/* The adapter, and the clock, log and memory that all its parts use. */
#ifndef HCASIM_CORE_HCA_H
#define HCASIM_CORE_HCA_H

#include "wire/field.h"

#include "chip.h"
#include "host.h"

#define MILLISECOND	1000000ULL
#define SECOND		(1000 * MILLISECOND)

struct port;
struct sma;
struct transport;
struct transport_ops;

/* Selects the firmware command that a fault applies to. */
struct trigger {
	u32 countdown;		/* 0 if it is not armed */
	const char *name;	/* of the commands that count, or NULL for all */
};

struct faults {
	struct trigger fail, hang;
	u32 flushes_to_lose, packets_to_drop, packets_to_duplicate, payloads_to_corrupt;
	u32 cqes_to_fail, working_vectors, ethernet_port;
	bool log_commands, log_mailboxes, hold_completions, frozen, vanished;
	bool unplugged, no_msix, no_intx, no_srq;
};

struct counters {
	u64 firmware_commands, mmio_reads, mmio_writes, send_doorbells;
	u64 msix_interrupts, intx_interrupts;
	u64 packets_sent, packets_received, retransmissions, rnr_naks;
	u64 resets, violations;
};

struct hcasim {
	const struct hcasim_chip *chip;
	const struct hcasim_host *host;
	void *opaque;
	u64 flash_guid;
	struct faults faults;
	char fault_error[1024];		/* why the last fault request was rejected */
	struct counters counters;
	bool reset_requested;
	u64 reboot_end;

	/* A reset clears these. */
	u64 node_guid, system_guid;
	char description[64];		/* NodeDescription */
	bool catastrophic_error;
	bool intx;

	/* Each layer's own state.  Port n is at index n - 1. */
	struct port *ports;
	struct sma *smas;
	struct transport *transport;
	const struct transport_ops *ops;
	void *family_state;
};

static inline u64 hca_now(const struct hcasim *hca)
{
	return hca->host->now(hca->opaque);
}

static inline bool has_quirk(const struct hcasim *hca, enum hcasim_quirk quirk)
{
	return hcasim_has_quirk(hca->chip, quirk);
}

static inline void hca_wake(const struct hcasim *hca)
{
	hca->host->wake(hca->opaque);
}

void log_as(struct hcasim *hca, const char *kind, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
void violation(struct hcasim *hca, const char *format, ...) __attribute__((format(printf, 2, 3)));
void note(struct hcasim *hca, const char *format, ...) __attribute__((format(printf, 2, 3)));
void *zalloc(size_t count, size_t size);
void *zalloc_sparse(size_t size);

#endif
