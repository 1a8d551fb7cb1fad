/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An adapter from bring-up to teardown.
 *
 * Documentation/internals/mthca.rst gives the order of the driver's locks.
 */
#ifndef MTHCA_DEV_H
#define MTHCA_DEV_H

#include <linux/idr.h>
#include <rdma/ib_verbs.h>

#include "dev_limits.h"
#include "eq.h"
#include "fw/hcr.h"
#include "generation.h"
#include "hca.h"
#include "mem/db.h"
#include "mem/icm.h"
#include "mem/table.h"
#include "mem/tpt.h"
#include "port_cache.h"
#include "prm/regs.h"

struct dentry;

/* From QUERY_FW and ENABLE_LAM */
struct mthca_firmware {
	u64 version;
	unsigned int fa_pages;
	unsigned int error_words;
	bool lam_enabled;
	u64 ddr_start;			/* Tavor mode: of the firmware's part of on-board memory */
	void __iomem *clr_int;
	void __iomem *eq_arm;
	void __iomem *eq_set_ci;
};

struct mthca_dev {
	struct ib_device ib;
	const struct mthca_chip *chip;
	const struct mthca_generation *gen;
	void __iomem *uar;		/* the kernel's */
	u32 uar_index;
	spinlock_t doorbell_lock;	/* on hosts that write a doorbell in two halves */

	struct mthca_hca hca;
	struct mthca_hcr hcr;
	struct mthca_firmware fw;
	struct mthca_limits limits;

	struct mthca_table tables[MTHCA_TABLES];
	u64 tables_start;		/* in ICM or on-board memory */
	u64 tables_size;
	u64 tables_max_size;
	struct mthca_icm icm;
	struct mthca_tpt tpt;
	struct mthca_db_table db_table;

	struct ida pds;
	u32 driver_pdn;			/* of the rings of EQs and kernel CQs */
	struct mutex ucontexts_mutex;	/* the objects of the UARC table */
	struct mutex mcg_mutex;		/* the objects of the multicast table */

	struct mthca_eq eqs[MTHCA_NUM_EQS];
	unsigned int nr_eqs;
	bool msix;
	u8 intx_pin;

	u32 special_qpn;		/* the first of four: QP0 of each port, then QP1 of each */
	bool registered;		/* port events may go to the core */
	struct mthca_port ports[MTHCA_MAX_PORTS];
	spinlock_t node_desc_lock;	/* ib.node_desc */
	char board_id[64];
	struct dentry *debugfs;
	struct delayed_work health_work;
	struct delayed_work *restart_work;	/* queued after a fatal error */
};

#define to_mthca_dev(ptr)	container_of(ptr, struct mthca_dev, ib)

static inline unsigned int mthca_completion_vectors(const struct mthca_dev *dev)
{
	return dev->nr_eqs - MTHCA_MIN_EQS + 1;
}

static inline struct mthca_eq *mthca_completion_eq(struct mthca_dev *dev, unsigned int vector)
{
	return &dev->eqs[vector ? MTHCA_MIN_EQS + vector - 1 : MTHCA_EQ_COMPLETION];
}

static inline int mthca_irq_count(const struct mthca_dev *dev)
{
	return dev->msix ? dev->nr_eqs : 1;
}

/* The first half of the multicast table is hash buckets, the second their overflow entries. */
static inline u32 mthca_mgm_buckets(const struct mthca_dev *dev)
{
	return dev->tables[MTHCA_MC].count / 2;
}

/* QUERY_FW gives registers by bus address, which need not be the CPU's physical address. */
static inline void __iomem *mthca_bar0_reg(struct mthca_dev *dev, __be64 bus_addr)
{
	return dev->hca.regs + (be64_to_cpu(bus_addr) & (MTHCA_REGS_SIZE - 1));
}

void mthca_synchronize_irqs(struct mthca_dev *dev);
void mthca_remove_queue(struct mthca_dev *dev, enum mthca_table_id id, u32 number);
void mthca_dispatch_port_event(struct mthca_dev *dev, u32 port, enum ib_event_type type);

#endif
