/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The driver for Mellanox InfiniHost adapters.
 *
 * Mutexes, outermost first:
 *   mthca_slot.mutex
 *   mthca_qp.mutex, mthca_port.mutex, mthca_records.mutex, mthca_dev.groups_mutex,
 *	mthca_context.mutex
 *   mthca_icm.mutex
 *   mthca_cmd_channel.mutex
 *   mthca_dev.contexts_mutex
 *
 * Spinlocks, outermost first; all are taken with interrupts off:
 *   mthca_cq.lock		never two at once
 *   mthca_wq.lock, mthca_srq.lock
 *   mthca_dev.doorbell_lock
 *
 * Interrupt handlers find objects in their tables without a lock or a
 * reference. Whoever removes one then waits for the handlers to return.
 *
 * A chip that is being reset must not be touched. So registers are used only
 * after a look at mthca_is_halted(), and either under mthca_cmd_channel.mutex
 * or as an RCU reader.
 */
#ifndef MTHCA_H
#define MTHCA_H

#include <linux/bitfield.h>
#include <linux/idr.h>
#include <linux/io-64-nonatomic-lo-hi.h>
#include <linux/mutex.h>
#include <linux/pci.h>
#include <linux/ratelimit.h>
#include <linux/unaligned.h>
#include <rdma/ib_smi.h>
#include <rdma/ib_verbs.h>
#include <rdma/uverbs_ioctl.h>
#include <uapi/rdma/mthca-abi.h>

#include "generation.h"

#define MTHCA_NUM_PDS		SZ_32K
#define MTHCA_UARC_SIZE		SZ_256K

#define mthca_err(hca, ...)	dev_err(&(hca)->pdev->dev, __VA_ARGS__)
#define mthca_warn(hca, ...)	dev_warn(&(hca)->pdev->dev, __VA_ARGS__)
#define mthca_info(hca, ...)	dev_info(&(hca)->pdev->dev, __VA_ARGS__)
#define mthca_warn_limited(hca, ...)	dev_warn_ratelimited(&(hca)->pdev->dev, __VA_ARGS__)

struct mthca_params {
	int msi_x;
	int tune_pci;
	int debug_level;
	int fw_cmd_doorbell;
	int fw_cmd_timeout;
	int catas_reset_disable;
	int max_restart_delay;
	int num_qp;
	int num_cq;
	int rdb_per_qp;
	int num_mcg;
	int num_mpt;
	int num_mtt;
	int num_udav;
	int fmr_reserved_mtts;
	int log_mtts_per_seg;
};

/* One host page that the adapter can reach */
struct mthca_page {
	void *cpu;
	dma_addr_t bus;
};

struct mthca_pages {
	struct mthca_page *page;
	unsigned int count;
};

/**
 * struct mthca_cmd - one firmware command
 * @op: its opcode
 * @op_modifier: its opcode modifier
 * @modifier: its input modifier
 * @value: the immediate input, unless there is @in; on return, the immediate result
 * @in: what the input mailbox starts with; the rest of it is zero
 * @in_len: the size of @in
 * @has_output: firmware needs an output mailbox even if nobody reads it
 * @out: where to copy the start of the output mailbox
 * @out_len: the size of @out
 * @purpose: for the log, where the opcode says little; a step of the probe says more
 * @routine_status: a failure that is no fault, and is not logged
 * @probe_timeout: if not 0, seconds after which silence is an answer, and harmless
 */
struct mthca_cmd {
	enum mthca_opcode op;
	u8 op_modifier;
	u32 modifier;
	u64 value;
	const void *in;
	size_t in_len;
	bool has_output;
	void *out;
	size_t out_len;
	const char *purpose;
	u8 routine_status;
	unsigned int probe_timeout;
};

#define MTHCA_IN(box)		.in = &(box), .in_len = sizeof(box)
#define MTHCA_OUT(box)		.has_output = true, .out = &(box), .out_len = sizeof(box)
#define MTHCA_CMD(name, ...)	(&(struct mthca_cmd){ .op = MTHCA_OP_##name, __VA_ARGS__ })

/* Commands run one at a time, so one pair of mailboxes serves and teardown allocates nothing. */
struct mthca_cmd_channel {
	struct mutex mutex;		/* held for a whole command */
	void *mailboxes;
	dma_addr_t mailboxes_bus;
	bool use_events;
	u16 token;
	struct completion done;
	u8 status;
	u64 result;
	void __iomem *doorbell;		/* NULL if firmware does not offer it */
	u16 doorbell_offsets[HCR_WORDS + 1];
	struct ratelimit_state log_limit;
};

struct mthca_firmware {
	u64 version;
	char version_text[MTHCA_VERSION_SIZE];	/* empty until it is known */
	struct mthca_pages area;
	unsigned int pages_wanted;
	u64 ddr_start;
	void __iomem *clear_interrupt;
	void __iomem *eq_arm;
	void __iomem *eq_index;
	void __iomem *error_buffer;
	unsigned int error_words;
};

struct mthca_limits {
	u8 ports;
	u8 mtu;
	u8 width;
	u8 vls;
	u8 ack_delay;
	u16 rates;
	u16 gids;
	u16 pkeys;
	bool has_srq;
	bool has_migration;
	bool has_atomics;
	bool checks_ud_port;
	u32 group_size;
	u32 qp_wqes;
	u32 srq_wqes;
	u32 cqes;
	u32 eqes;
	u32 sges;
	u32 srq_sges;
	u32 wqe_size;
	u32 reads_issued;
	u32 reads_served;
	u32 reserved_pds;
	u32 mpt_size;
	u32 uarc_size;
	u32 segment_pages;
	u32 mtts;		/* this and the next in segments */
	u32 reserved_mtts;
};

enum mthca_table_id {
	MTHCA_QPC, MTHCA_EQPC, MTHCA_RDB, MTHCA_EEC, MTHCA_EEEC, MTHCA_SRQC, MTHCA_CQC, MTHCA_EQC,
	MTHCA_MC, MTHCA_MPT, MTHCA_MTT, MTHCA_UAR_SCRATCH, MTHCA_UARC,
	MTHCA_TABLES,
};

/* An array in the adapter's context memory, and the objects that its entries stand for */
struct mthca_table {
	u64 base;
	u32 entry_size;
	u32 count;		/* a power of two */
	u32 reserved;		/* the first entries belong to firmware */
	u32 first_free;		/* the lowest that mthca_table_add() hands out */
	u32 next;
	struct xarray objects;
};

struct mthca_icm {
	struct mutex mutex;		/* pages and their counts */
	struct xarray pages;
	struct mthca_pages aux;
};

/* The kernel's doorbell records fill its UAR context from both ends. */
struct mthca_records {
	struct mutex mutex;		/* pages_mapped */
	struct ida in_use[2];
	unsigned int pages_mapped[2];
};

struct mthca_record {
	struct mthca_record_entry *entry;	/* NULL if it is a process's, or in Tavor mode */
	u32 index;
};

/* The memory of a queue, as a region that starts at address 0. Of a process's, only the key. */
struct mthca_ring {
	struct mthca_pages pages;
	unsigned long first_segment;
	u32 lkey;
};

/* An EQ's role is also its MSI-X vector. Those after the first three take completions too. */
enum { MTHCA_EQ_COMPLETION, MTHCA_EQ_ASYNC, MTHCA_EQ_COMMAND, MTHCA_MIN_EQS };
#define MTHCA_NUM_EQS		32

struct mthca_eq {
	struct mthca_dev *dev;
	struct mthca_ring ring;
	u32 number;
	u32 size;
	u32 consumed;
	atomic_t room;			/* for more CQs */
	int irq;
	char irq_name[40];
} ____cacheline_aligned_in_smp;

struct mthca_port {
	struct mutex mutex;		/* changes of the capability mask; the block */
	__be16 block_attribute;		/* the table that it is from, or 0 */
	u32 block_number;
	u8 block[IB_SMP_DATA_SIZE];
	spinlock_t lock;		/* the rest */
	u16 lid;
	u16 sm_lid;
	u8 sm_sl;
	u8 rate;			/* in units of 2.5 Gb/s */
	__be64 prefix;
	struct ib_mad_agent *trap_agent;
	bool trap_pending;
	struct ib_mad trap;
};

/* An adapter moves only down this list. */
enum mthca_state {
	MTHCA_RUNNING,
	MTHCA_FENCED,		/* the driver keeps off it, but its DMA may go on */
	MTHCA_STOPPED,
};

struct mthca_dev {
	struct ib_device ib;
	const struct mthca_chip *chip;
	const struct mthca_generation *gen;
	struct pci_dev *pdev;
	struct pci_dev *bridge;		/* NULL unless it is a part of the chip */
	u32 bridge_splits[2];		/* what pci_save_state() leaves out */
	void __iomem *regs;
	void __iomem *uar;
	u32 uar_index;
	spinlock_t doorbell_lock;	/* on hosts that write a doorbell in two halves */
	const char *step;		/* of starting or stopping, for the log; else NULL */
	bool undoing;			/* that step */
	enum mthca_state state;
	bool keep_evidence;		/* of a catastrophic error, so do not reset the chip */

	struct mthca_cmd_channel cmd;
	struct mthca_firmware fw;
	struct mthca_limits limits;
	struct mthca_table tables[MTHCA_TABLES];
	u64 contexts_start;		/* where the tables may lie */
	u64 contexts_room;
	u64 contexts_size;
	struct mthca_icm icm;
	struct mthca_records records;

	struct ida pds;
	u32 own_pd;			/* holds the rings of EQs and CQs */
	struct gen_pool *mtt_segments;
	bool sinai_keys;
	atomic_t key_tag;

	struct mutex contexts_mutex;	/* the objects in the table of UAR contexts */
	struct mutex groups_mutex;	/* those in the multicast table */

	struct mthca_eq eqs[MTHCA_NUM_EQS];
	unsigned int nr_eqs;
	bool msix;
	u8 intx_pin;

	u32 special_qpn;		/* QP0 of each port, then QP1 of each */
	bool registered;		/* the core takes port events */
	struct mthca_port ports[MTHCA_MAX_PORTS];
	spinlock_t node_desc_lock;	/* ib.node_desc */
	char board_id[64];
	struct dentry *debugfs;
	struct delayed_work health_work;
	struct work_struct flush_work;
};

#define MTHCA_NO_PD	U32_MAX

/* A process. It has a doorbell page to itself, and lends the pages of its records. */
struct mthca_context {
	struct ib_ucontext ib;
	u32 uar_index;
	struct address_space *mapping;	/* NULL until it has mapped that page */
	u32 cq_pd;			/* of its CQs' rings; taken until the context ends */
	struct mutex mutex;		/* record_pages */
	struct ib_umem *record_pages[MTHCA_UARC_SIZE / MTHCA_PAGE_SIZE];
};

/* Here and below, the context is NULL in an object of the kernel's. */
struct mthca_pd {
	struct ib_pd ib;
	struct mthca_context *context;
	u32 number;
};

struct mthca_mr {
	struct ib_mr ib;
	struct mthca_pd *pd;		/* this and the rest only if it is a process's */
	struct ib_umem *umem;
	unsigned long first_segment;
	u64 iova;
	int access;
};

struct mthca_ah {
	struct ib_ah ib;
	struct mthca_path av;
	u8 sgid_index;
	u8 static_rate;
};

struct mthca_cq {
	struct ib_cq ib;
	struct mthca_context *context;
	spinlock_t lock;		/* consumed, the entries and queues */
	struct mthca_ring ring;
	struct mthca_eq *eq;
	u32 number;
	u32 mask;
	u32 consumed;
	u32 arm_sequence;		/* counts completion events */
	struct mthca_record consumer_record;
	struct mthca_record arm_record;
	struct list_head queues;	/* the work queues that complete here */
	int armed;			/* matters only once the adapter has stopped */
};

struct mthca_srq_slot {
	u64 wr_id;
	u32 next_free;
};

/* The free entries form a list that the adapter follows; its last is never posted. */
struct mthca_srq {
	struct ib_srq ib;
	struct mthca_context *context;
	spinlock_t lock;		/* the free list and posted */
	struct mthca_ring ring;
	struct mthca_record record;
	struct mthca_srq_slot *slots;
	u32 number;
	u32 size;
	u32 stride_shift;
	u32 max_sge;
	u32 first_free;
	u32 last_free;
	u32 last_posted;
	u32 posted;
};

/* The send or the receive queue of a QP */
struct mthca_wq {
	spinlock_t lock;		/* head and the entries */
	u32 head;
	u32 tail;			/* written under the lock of the queue's CQ */
	u32 size;			/* in the kernel a power of two, or 0 */
	u32 stride_shift;
	u32 offset;			/* in the QP's ring */
	u32 max_sge;
	u64 *wr_ids;
	struct mthca_record record;
	struct mthca_qp *qp;
	struct list_head cq_node;
};

struct mthca_qp {
	struct ib_qp ib;
	struct mthca_context *context;
	struct mthca_ring ring;
	struct mthca_wq sq;
	struct mthca_wq rq;
	u32 number;			/* the adapter's, also for QP0 and QP1 */
	u32 max_inline;
	bool signal_all;

	struct mutex mutex;		/* changes of state, and of what follows */
	enum ib_qp_state state;		/* as last set; errors change the adapter's alone */
	u8 port;
	u8 reads_served;
	int access;
	u16 pkey_index;
	u32 qkey;

	u32 psn;			/* of QP0 or QP1; advanced under sq.lock */
};

#define to_mthca_dev(ptr)	container_of(ptr, struct mthca_dev, ib)
#define to_mthca_pd(ptr)	container_of(ptr, struct mthca_pd, ib)
#define to_mthca_mr(ptr)	container_of(ptr, struct mthca_mr, ib)
#define to_mthca_context(ptr)	container_of(ptr, struct mthca_context, ib)
#define to_mthca_ah(ptr)	container_of(ptr, struct mthca_ah, ib)
#define to_mthca_cq(ptr)	container_of(ptr, struct mthca_cq, ib)
#define to_mthca_srq(ptr)	container_of(ptr, struct mthca_srq, ib)
#define to_mthca_qp(ptr)	container_of(ptr, struct mthca_qp, ib)

static inline bool mthca_is_halted(const struct mthca_dev *dev)
{
	return unlikely(READ_ONCE(dev->state) != MTHCA_RUNNING);
}

static inline bool mthca_is_special(const struct mthca_qp *qp)
{
	return qp->ib.qp_type == IB_QPT_SMI || qp->ib.qp_type == IB_QPT_GSI;
}

static inline bool mthca_is_connected(const struct mthca_qp *qp)
{
	return qp->ib.qp_type == IB_QPT_RC || qp->ib.qp_type == IB_QPT_UC;
}

static inline struct mthca_context *mthca_caller(struct ib_udata *udata)
{
	return rdma_udata_to_drv_context(udata, struct mthca_context, ib);
}

static inline u32 mthca_uar_of(const struct mthca_dev *dev, const struct mthca_context *context)
{
	return context ? context->uar_index : dev->uar_index;
}

static inline unsigned int mthca_completion_vectors(const struct mthca_dev *dev)
{
	return dev->nr_eqs - MTHCA_MIN_EQS + 1;
}

static inline struct mthca_eq *mthca_completion_eq(struct mthca_dev *dev, unsigned int vector)
{
	return &dev->eqs[vector ? MTHCA_MIN_EQS + vector - 1 : MTHCA_EQ_COMPLETION];
}

/* Of @count resources of one kind, how many no process may take, so that logins go on */
static inline u32 mthca_kernel_share(u32 count)
{
	return count / 4;
}

/* The lowest number from @first to @end that @context may have. The kernel may have any. */
static inline u32 mthca_first_for(const struct mthca_context *context, u32 first, u32 end)
{
	return context ? first + mthca_kernel_share(end - first) : first;
}

/* The rest of the multicast table continues their chains. */
static inline u32 mthca_multicast_buckets(const struct mthca_dev *dev)
{
	return dev->tables[MTHCA_MC].count / 2;
}

/* No entry of a ring straddles a page. */
static inline void *mthca_ring_at(const struct mthca_ring *ring, u32 offset)
{
	return ring->pages.page[offset >> PAGE_SHIFT].cpu + offset_in_page(offset);
}

static inline u32 mthca_wqe_offset(const struct mthca_wq *wq, u32 counter)
{
	return wq->offset + ((counter & (wq->size - 1)) << wq->stride_shift);
}

static inline u32 mthca_stride_shift(u32 wqe_size)
{
	return order_base_2(max(wqe_size, MTHCA_MIN_STRIDE));
}

/* A process has made its ring already, by its generation's rule. */
static inline u32 mthca_ring_slots(const struct mthca_dev *dev, bool for_process, u32 wqes)
{
	return !wqes || (for_process && !dev->gen->rounds_rings) ? wqes : roundup_pow_of_two(wqes);
}

/* Firmware reports bus addresses, which the CPU may see elsewhere. */
static inline void __iomem *mthca_register_at(struct mthca_dev *dev, __be64 bus_addr)
{
	return dev->regs + (be64_to_cpu(bus_addr) & (MTHCA_REGS_SIZE - 1));
}

/* A field of QUERY_DEV_LIM, and the same if it is a logarithm */
static inline u32 mthca_limit(const u8 *box, u64 which)
{
	u32 mask = lower_32_bits(which);

	return (get_unaligned_be32(box + upper_32_bits(which)) & mask) >> __ffs(mask);
}

static inline u32 mthca_limit_2n(const u8 *box, u64 which)
{
	return 1U << min(mthca_limit(box, which), 30);
}

/* chips.c */
extern const struct pci_device_id mthca_ids[];
const struct mthca_chip *mthca_chip_of(struct pci_dev *pdev);

/* mem_free.c */
int mthca_start_firmware(struct mthca_dev *dev);
void mthca_stop_firmware(struct mthca_dev *dev);

/* tavor.c */
int mthca_enable_system(struct mthca_dev *dev);
void mthca_disable_system(struct mthca_dev *dev);
int mthca_find_memory(struct mthca_dev *dev);

/* main.c */
struct mthca_dev *mthca_start(struct pci_dev *pdev);
void mthca_stop(struct mthca_dev *dev);
int mthca_probe_failed(struct pci_dev *pdev, const char *step, int err);

/* slot.c */
extern struct pci_driver mthca_driver;
void mthca_schedule_restart(struct mthca_dev *dev);

/* params.c */
extern struct mthca_params mthca_params;
void mthca_correct_params(void);

/* pci.c */
int mthca_enable_pci(struct mthca_dev *dev);
void mthca_disable_pci(struct mthca_dev *dev);
int mthca_reset(struct mthca_dev *dev);
void mthca_drop_evidence(struct mthca_dev *dev);
void mthca_cut_off(struct mthca_dev *dev);

/* cmd.c */
int mthca_cmd_init(struct mthca_dev *dev);
void mthca_cmd_exit(struct mthca_dev *dev);
int mthca_cmd(struct mthca_dev *dev, struct mthca_cmd *cmd);
void mthca_cmd_reclaim(struct mthca_dev *dev, struct mthca_cmd *cmd);
void mthca_cmd_use_events(struct mthca_dev *dev, bool on);
void mthca_cmd_event(struct mthca_dev *dev, const struct mthca_eqe *eqe);
const char *mthca_opcode_name(enum mthca_opcode op);
const char *mthca_status_text(u8 status);

/* firmware.c */
int mthca_query_firmware(struct mthca_dev *dev);
void mthca_forget_firmware(struct mthca_dev *dev);
int mthca_query_limits(struct mthca_dev *dev);
int mthca_open_adapter(struct mthca_dev *dev);
void mthca_close_adapter(struct mthca_dev *dev);
int mthca_query_adapter(struct mthca_dev *dev);

/* icm.c */
int mthca_alloc_pages(struct mthca_dev *dev, struct mthca_pages *pages, size_t size);
void mthca_free_pages(struct mthca_dev *dev, struct mthca_pages *pages);
int mthca_lend_area(struct mthca_dev *dev, struct mthca_pages *area, u64 fw_pages,
		    enum mthca_opcode map, enum mthca_opcode unmap);
void mthca_reclaim_area(struct mthca_dev *dev, struct mthca_pages *area, enum mthca_opcode unmap);
int mthca_open_icm(struct mthca_dev *dev);
void mthca_close_icm(struct mthca_dev *dev);
int mthca_icm_get(struct mthca_dev *dev, u64 addr, u64 len);
void mthca_icm_put(struct mthca_dev *dev, u64 addr, u64 len);
void *mthca_icm_at(struct mthca_dev *dev, u64 addr);
int mthca_icm_translate(struct mthca_dev *dev, u64 addr, size_t pages, mthca_next_page *next,
			void *cursor);

/* tables.c */
int mthca_place_tables(struct mthca_dev *dev);
void mthca_remove_tables(struct mthca_dev *dev);
int mthca_map_reserved(struct mthca_dev *dev);
void mthca_unmap_reserved(struct mthca_dev *dev);
u64 mthca_table_addr(struct mthca_dev *dev, enum mthca_table_id id, u32 index);
int mthca_table_get(struct mthca_dev *dev, enum mthca_table_id id, u32 index, u32 count);
void mthca_table_put(struct mthca_dev *dev, enum mthca_table_id id, u32 index, u32 count);
int mthca_table_full(struct mthca_dev *dev, enum mthca_table_id id);
int mthca_share_full(struct mthca_dev *dev, enum mthca_table_id id,
		     const struct mthca_context *context);
int mthca_table_add(struct mthca_dev *dev, enum mthca_table_id id,
		    const struct mthca_context *context, void *object, u32 *index);
int mthca_table_add_at(struct mthca_dev *dev, enum mthca_table_id id, void *object, u32 index);
void mthca_table_remove(struct mthca_dev *dev, enum mthca_table_id id, u32 index);

static inline void *mthca_table_find(struct mthca_dev *dev, enum mthca_table_id id, u32 index)
{
	return xa_load(&dev->tables[id].objects, index);
}

/* doorbell.c */
int mthca_open_uar(struct mthca_dev *dev);
void mthca_close_uar(struct mthca_dev *dev);
int mthca_alloc_record(struct mthca_dev *dev, struct mthca_record *record,
		       enum mthca_record_type type, u32 number);
void mthca_free_record(struct mthca_dev *dev, struct mthca_record *record);
void mthca_ring_doorbell(struct mthca_dev *dev, unsigned int offset, u32 first, u32 second);

/* mr.c */
int mthca_init_regions(struct mthca_dev *dev);
void mthca_exit_regions(struct mthca_dev *dev);
int mthca_alloc_ring(struct mthca_dev *dev, struct mthca_ring *ring, size_t size, u32 pd,
		     int access);
void mthca_free_ring(struct mthca_dev *dev, struct mthca_ring *ring);
int mthca_alloc_pd(struct ib_pd *ibpd, struct ib_udata *udata);
int mthca_dealloc_pd(struct ib_pd *ibpd, struct ib_udata *udata);
struct ib_mr *mthca_get_dma_mr(struct ib_pd *ibpd, int access);
u32 mthca_region_flags(int access);
int mthca_add_region(struct mthca_dev *dev, struct mthca_mpt_entry *entry, struct mthca_mr *mr,
		     u32 *key);
u32 mthca_region_index(struct mthca_dev *dev, u32 key);
void mthca_remove_region(struct mthca_dev *dev, u32 key);
int mthca_alloc_segments(struct mthca_dev *dev, struct mthca_context *context, size_t pages,
			 mthca_next_page *next, void *cursor, unsigned long *first);
void mthca_free_segments(struct mthca_dev *dev, size_t pages, unsigned long first);

/* user_mr.c */
struct ib_mr *mthca_reg_user_mr(struct ib_pd *ibpd, u64 start, u64 length, u64 iova, int access,
				struct ib_udata *udata);
int mthca_dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata);
int mthca_adopt_ring(struct mthca_context *context, struct mthca_ring *ring, u32 lkey, size_t size,
		     u32 pd, bool for_cq);

/* context.c */
int mthca_alloc_context(struct ib_ucontext *ibcontext, struct ib_udata *udata);
void mthca_dealloc_context(struct ib_ucontext *ibcontext);
int mthca_map_doorbells(struct ib_ucontext *ibcontext, struct vm_area_struct *vma);
void mthca_revoke_doorbells(struct mthca_dev *dev);
int mthca_adopt_record(struct mthca_context *context, struct mthca_record *record, u64 page_addr,
		       u32 index);

/* multicast.c */
int mthca_join_group(struct ib_qp *ibqp, union ib_gid *gid, u16 lid);
int mthca_leave_group(struct ib_qp *ibqp, union ib_gid *gid, u16 lid);

/* eq.c */
unsigned int mthca_most_eqs(struct mthca_dev *dev);
int mthca_create_eqs(struct mthca_dev *dev);
void mthca_destroy_eqs(struct mthca_dev *dev);
int mthca_route_commands(struct mthca_dev *dev, unsigned int role);
struct mthca_eq *mthca_join_eq(struct mthca_dev *dev, unsigned int vector);
bool mthca_poll_eq(struct mthca_eq *eq);
void mthca_port_event(struct mthca_dev *dev, u32 port, enum ib_event_type type);
void mthca_qp_event(struct mthca_qp *qp, enum ib_event_type type);

/* irq.c */
int mthca_start_interrupts(struct mthca_dev *dev);
void mthca_stop_interrupts(struct mthca_dev *dev);
void mthca_synchronize_interrupts(struct mthca_dev *dev);

/* cq.c */
int mthca_create_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
		    struct uverbs_attr_bundle *attrs);
int mthca_resize_cq(struct ib_cq *ibcq, int cqe, struct ib_udata *udata);
int mthca_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata);
int mthca_poll_cq(struct ib_cq *ibcq, int max, struct ib_wc *wc);
int mthca_arm_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags);
void mthca_purge_cq(struct mthca_cq *cq, struct mthca_qp *qp);

/* srq.c */
int mthca_create_srq(struct ib_srq *ibsrq, struct ib_srq_init_attr *attr, struct ib_udata *udata);
int mthca_modify_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr, enum ib_srq_attr_mask mask,
		     struct ib_udata *udata);
int mthca_query_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr);
int mthca_destroy_srq(struct ib_srq *ibsrq, struct ib_udata *udata);
int mthca_post_srq_recv(struct ib_srq *ibsrq, const struct ib_recv_wr *wr,
			const struct ib_recv_wr **bad_wr);
u64 mthca_retire_srq_wqe(struct mthca_srq *srq, u32 offset);

/* qp.c */
int mthca_claim_special_qps(struct mthca_dev *dev);
void mthca_release_special_qps(struct mthca_dev *dev);
int mthca_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *attr, struct ib_udata *udata);
int mthca_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata);

/* qp_state.c */
int mthca_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask, struct ib_udata *udata);
void mthca_reset_qp(struct mthca_qp *qp);

/* qp_query.c */
int mthca_read_qp(struct mthca_qp *qp, struct ib_qp_attr *attr);
struct ib_qp_cap mthca_capacities(const struct mthca_qp *qp);
int mthca_query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		   struct ib_qp_init_attr *init);

/* post.c */
u32 mthca_send_overhead(enum ib_qp_type type);
u8 mthca_write_scatter_list(struct mthca_wqe_header *wqe, u32 stride_shift,
			    const struct ib_recv_wr *wr);
int mthca_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
		    const struct ib_send_wr **bad_wr);
int mthca_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
		    const struct ib_recv_wr **bad_wr);

/* ah.c */
int mthca_encode_path(struct mthca_dev *dev, struct mthca_path *path,
		      const struct rdma_ah_attr *attr, u32 port);
void mthca_decode_path(struct mthca_dev *dev, const struct mthca_path *path,
		       struct rdma_ah_attr *attr);
int mthca_create_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init, struct ib_udata *udata);
int mthca_query_ah(struct ib_ah *ibah, struct rdma_ah_attr *attr);
int mthca_destroy_ah(struct ib_ah *ibah, u32 flags);

/* mad.c */
int mthca_query_sma(struct mthca_dev *dev, u32 port, __be16 attribute, u32 modifier, void *data);
int mthca_process_mad(struct ib_device *ibdev, int flags, u32 port, const struct ib_wc *wc,
		      const struct ib_grh *grh, const struct ib_mad *in, struct ib_mad *out,
		      size_t *out_size, u16 *out_pkey_index);
int mthca_start_trap_agents(struct mthca_dev *dev);
void mthca_stop_trap_agents(struct mthca_dev *dev);

/* port.c */
int mthca_open_port(struct mthca_dev *dev, u32 port);
void mthca_close_port(struct mthca_dev *dev, u32 port);
void mthca_forget_block(struct mthca_dev *dev, u32 port);
void mthca_port_info_set(struct mthca_dev *dev, u32 port, const void *request, const void *result);
int mthca_query_port(struct ib_device *ibdev, u32 port, struct ib_port_attr *attr);
int mthca_modify_port(struct ib_device *ibdev, u32 port, int mask, struct ib_port_modify *attr);
int mthca_get_port_immutable(struct ib_device *ibdev, u32 port,
			     struct ib_port_immutable *immutable);
int mthca_query_gid(struct ib_device *ibdev, u32 port, int index, union ib_gid *gid);
int mthca_query_pkey(struct ib_device *ibdev, u32 port, u16 index, u16 *pkey);

/* verbs.c */
int mthca_register(struct mthca_dev *dev);
void mthca_unregister(struct mthca_dev *dev);

/* debugfs.c */
int mthca_add_debugfs(struct mthca_dev *dev);
void mthca_remove_debugfs(struct mthca_dev *dev);

/* health.c */
void mthca_fence(struct mthca_dev *dev, const char *cause);
void mthca_stop_dma(struct mthca_dev *dev);
void mthca_halt(struct mthca_dev *dev, const char *cause);
void mthca_check_health(struct mthca_dev *dev);
int mthca_start_watching(struct mthca_dev *dev);
void mthca_stop_watching(struct mthca_dev *dev);

/* flush.c */
void mthca_link_to_cqs(struct mthca_qp *qp);
void mthca_unlink_from_cqs(struct mthca_qp *qp);
int mthca_poll_flushed(struct mthca_cq *cq, int max, struct ib_wc *wc);
void mthca_announce_flushes(struct work_struct *work);
void mthca_schedule_flush(struct mthca_dev *dev);

#endif
