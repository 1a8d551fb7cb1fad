/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The verbs: protection domains, address handles and queues. An object that
 * another one uses cannot be destroyed; the attempt is logged and refused.
 *
 * A call that creates an object is inline, so that it can record the caller's module as
 * the owner. Exported functions have their kernel-doc at their definitions.
 */
#ifndef _RDMA_IB_VERBS_H
#define _RDMA_IB_VERBS_H

#include <linux/completion.h>
#include <linux/workqueue.h>
#include <rdma/ib_device.h>
#include <rdma/ib_dma.h>

/**
 * enum ib_access_flags - what an MR or a QP allows besides local reads
 * @IB_ACCESS_LOCAL_WRITE: receives and RDMA read responses may write to it
 * @IB_ACCESS_REMOTE_WRITE: a peer's RDMA writes
 * @IB_ACCESS_REMOTE_READ: a peer's RDMA reads
 * @IB_ACCESS_REMOTE_ATOMIC: a peer's atomic operations
 */
enum ib_access_flags {
	IB_ACCESS_LOCAL_WRITE = IB_UVERBS_ACCESS_LOCAL_WRITE,
	IB_ACCESS_REMOTE_WRITE = IB_UVERBS_ACCESS_REMOTE_WRITE,
	IB_ACCESS_REMOTE_READ = IB_UVERBS_ACCESS_REMOTE_READ,
	IB_ACCESS_REMOTE_ATOMIC = IB_UVERBS_ACCESS_REMOTE_ATOMIC,
};

/* Private to the core */
enum ib_object_kind {
	IB_OBJECT_BOOKMARK,	/* not an object: the position of a walk through the list */
	IB_OBJECT_PD,
	IB_OBJECT_MR,
	IB_OBJECT_AH,
	IB_OBJECT_CQ,
	IB_OBJECT_SRQ,
	IB_OBJECT_QP,
	IB_OBJECT_MAD_AGENT,
	IB_OBJECT_UCONTEXT,
	IB_OBJECT_CM_ID,
};

/* An entry in a device's list of live objects. Private to the core. */
struct ib_object {
	struct list_head node;
	u64 id;
	enum ib_object_kind kind;
	pid_t pid;		/* 0 if the owner is a module */
	char owner[24];		/* a copy, since a leak outlasts its module */
};

/**
 * struct ib_ucontext - an adapter that a process has opened
 * @device: the adapter
 */
struct ib_ucontext {
	struct ib_device *device;

	/* private: the core's */
	struct ib_object object;
};

/**
 * struct ib_mr - a memory region (MR)
 * @device: the adapter
 * @pd: its protection domain
 * @lkey: the L_Key, for local access
 * @rkey: the R_Key, for remote access
 * @length: in bytes; 0 if it covers all memory
 * @iova: after ib_map_mr_sg(), the address of its first byte
 * @page_size: as given to that call
 */
struct ib_mr {
	struct ib_device *device;
	struct ib_pd *pd;
	u32 lkey;
	u32 rkey;
	u64 length;
	u64 iova;
	unsigned int page_size;

	/* private: the core's */
	struct ib_object object;
};

/**
 * struct ib_pd - a protection domain (PD)
 * @device: the adapter
 * @local_dma_lkey: an L_Key for every address that the ib_dma_*() calls return
 */
struct ib_pd {
	struct ib_device *device;
	u32 local_dma_lkey;

	/* private: the core's */
	struct ib_mr *dma_mr;	/* NULL in a PD of a process */
	atomic_t usecnt;
	struct ib_object object;
};

struct ib_pd *__ib_alloc_pd(struct ib_device *device, unsigned int flags, const char *owner);
int ib_dealloc_pd_user(struct ib_pd *pd, struct ib_udata *udata);

/**
 * ib_alloc_pd() - __ib_alloc_pd() for the calling module
 * @device: the adapter
 * @flags: must be 0
 *
 * Return: the PD, or an ERR_PTR().
 */
#define ib_alloc_pd(device, flags)	__ib_alloc_pd(device, flags, KBUILD_MODNAME)

/**
 * ib_dealloc_pd() - destroy a PD of the kernel's
 * @pd: left as it is, with a log line, while an object is in it
 */
static inline void ib_dealloc_pd(struct ib_pd *pd)
{
	ib_dealloc_pd_user(pd, NULL);
}

struct ib_mr *__ib_alloc_mr(struct ib_pd *pd, enum ib_mr_type type, u32 max_num_sg,
			    const char *owner);
int ib_map_mr_sg(struct ib_mr *mr, struct scatterlist *sg, int sg_nents, unsigned int *sg_offset,
		 unsigned int page_size);
int ib_sg_to_pages(struct ib_mr *mr, struct scatterlist *sgl, int sg_nents,
		   unsigned int *sg_offset, int (*set_page)(struct ib_mr *mr, u64 addr));
int ib_dereg_mr(struct ib_mr *mr);

/**
 * ib_alloc_mr() - __ib_alloc_mr() for the calling module
 * @pd: the PD of the QPs that will register and use it
 * @type: IB_MR_TYPE_MEM_REG
 * @max_num_sg: the most pages that it will cover
 *
 * Return: the MR, or an ERR_PTR().
 */
#define ib_alloc_mr(pd, type, max_num_sg)	__ib_alloc_mr(pd, type, max_num_sg, KBUILD_MODNAME)

/* The part of a key that the MR's owner chooses */
#define IB_KEY_VARIANT	0xffU

/**
 * ib_inc_rkey() - choose the key that follows another of the same MR
 * @rkey: the present key
 *
 * Return: the next.
 */
static inline u32 ib_inc_rkey(u32 rkey)
{
	return rkey ^ ((rkey ^ (rkey + 1)) & IB_KEY_VARIANT);
}

/**
 * ib_update_fast_reg_key() - change an MR's keys, so that stale ones fail once it is registered
 * @mr: from ib_alloc_mr()
 * @newkey: their new low byte
 */
static inline void ib_update_fast_reg_key(struct ib_mr *mr, u8 newkey)
{
	mr->rkey = (mr->rkey & ~IB_KEY_VARIANT) | newkey;
	mr->lkey = (mr->lkey & ~IB_KEY_VARIANT) | newkey;
}

/**
 * struct ib_ah - an address handle (AH), which names the destination of a UD send
 * @device: the adapter
 * @pd: its protection domain
 */
struct ib_ah {
	struct ib_device *device;
	struct ib_pd *pd;

	/* private: the core's */
	u16 dlid;
	struct ib_object object;
};

/* The call may sleep. */
#define RDMA_CREATE_AH_SLEEPABLE	BIT(0)
#define RDMA_DESTROY_AH_SLEEPABLE	BIT(0)

/**
 * struct rdma_ah_init_attr - what create_ah() is given
 * @ah_attr: the address vector
 * @flags: RDMA_CREATE_AH_SLEEPABLE if the call may sleep
 */
struct rdma_ah_init_attr {
	struct rdma_ah_attr *ah_attr;
	u32 flags;
};

struct ib_ah *__rdma_create_ah(struct ib_pd *pd, struct rdma_ah_attr *attr, u32 flags,
			       const char *owner);

/**
 * rdma_create_ah() - __rdma_create_ah() for the calling module
 * @pd: the PD of the QPs that will use it
 * @attr: the destination
 * @flags: RDMA_CREATE_AH_SLEEPABLE if the call may sleep
 *
 * Return: the AH, or an ERR_PTR().
 */
static inline struct ib_ah *rdma_create_ah(struct ib_pd *pd, struct rdma_ah_attr *attr, u32 flags)
{
	return __rdma_create_ah(pd, attr, flags, KBUILD_MODNAME);
}

void rdma_destroy_ah(struct ib_ah *ah, u32 flags);
int ib_init_ah_attr_from_wc(struct ib_device *device, u32 port_num, const struct ib_wc *wc,
			    const struct ib_grh *grh, struct rdma_ah_attr *attr);
struct ib_ah *__ib_create_ah_from_wc(struct ib_pd *pd, const struct ib_wc *wc,
				     const struct ib_grh *grh, u32 port_num, const char *owner);

/**
 * ib_create_ah_from_wc() - __ib_create_ah_from_wc() for the calling module
 * @pd: the PD of the QP that will respond
 * @wc: the completion of a UD receive
 * @grh: the start of its buffer
 * @port_num: where it arrived
 *
 * Return: an AH for the sender, or an ERR_PTR().
 */
static inline struct ib_ah *ib_create_ah_from_wc(struct ib_pd *pd, const struct ib_wc *wc,
						 const struct ib_grh *grh, u32 port_num)
{
	return __ib_create_ah_from_wc(pd, wc, grh, port_num, KBUILD_MODNAME);
}

/**
 * enum ib_poll_context - where a CQ's completion handlers run
 * @IB_POLL_WORKQUEUE: in a worker on the CPU that took the interrupt
 * @IB_POLL_UNBOUND_WORKQUEUE: in a worker on any CPU
 */
enum ib_poll_context {
	IB_POLL_WORKQUEUE,
	IB_POLL_UNBOUND_WORKQUEUE,
};

/**
 * struct ib_cq_init_attr - what create_cq() is given
 * @cqe: the least number of entries
 * @comp_vector: below the adapter's num_comp_vectors
 * @flags: always 0
 */
struct ib_cq_init_attr {
	unsigned int cqe;
	u32 comp_vector;
	u32 flags;
};

/**
 * struct ib_cq - a completion queue (CQ)
 * @device: the adapter
 * @cq_context: the owner's own
 * @cqe: its number of entries
 * @comp_handler: the driver calls it from its interrupt handler, once for each arming
 * @event_handler: the driver calls it likewise for IB_EVENT_CQ_ERR; may be NULL
 */
struct ib_cq {
	struct ib_device *device;
	void *cq_context;
	int cqe;
	void (*comp_handler)(struct ib_cq *cq, void *cq_context);
	void (*event_handler)(struct ib_event *event, void *cq_context);

	/* private: the core's */
	atomic_t usecnt;
	struct workqueue_struct *wq;
	struct work_struct work;
	struct ib_wc *batch;
	struct ib_object object;
};

struct ib_cq *__ib_alloc_cq(struct ib_device *device, void *context, int nr_cqe, int comp_vector,
			    enum ib_poll_context poll_ctx, const char *owner);

/**
 * ib_alloc_cq() - __ib_alloc_cq() for the calling module
 * @device: the adapter
 * @context: becomes the CQ's cq_context
 * @nr_cqe: the most completions that can be waiting in it
 * @comp_vector: its completion vector
 * @poll_ctx: where the handlers run
 *
 * Return: the CQ, or an ERR_PTR().
 */
static inline struct ib_cq *ib_alloc_cq(struct ib_device *device, void *context, int nr_cqe,
					int comp_vector, enum ib_poll_context poll_ctx)
{
	return __ib_alloc_cq(device, context, nr_cqe, comp_vector, poll_ctx, KBUILD_MODNAME);
}

struct ib_cq *__ib_alloc_cq_any(struct ib_device *device, void *context, int nr_cqe,
				enum ib_poll_context poll_ctx, const char *owner);

/**
 * ib_alloc_cq_any() - __ib_alloc_cq_any() for the calling module
 * @device: the adapter
 * @context: becomes the CQ's cq_context
 * @nr_cqe: the most completions that can be waiting in it
 * @poll_ctx: where the handlers run
 *
 * Return: the CQ, or an ERR_PTR().
 */
static inline struct ib_cq *ib_alloc_cq_any(struct ib_device *device, void *context, int nr_cqe,
					    enum ib_poll_context poll_ctx)
{
	return __ib_alloc_cq_any(device, context, nr_cqe, poll_ctx, KBUILD_MODNAME);
}

void ib_free_cq(struct ib_cq *cq);

struct ib_cq *__ib_create_cq(struct ib_device *device,
			     void (*comp_handler)(struct ib_cq *cq, void *cq_context),
			     void (*event_handler)(struct ib_event *event, void *cq_context),
			     void *cq_context, const struct ib_cq_init_attr *attr,
			     const char *owner);

/**
 * ib_create_cq() - __ib_create_cq() for the calling module
 * @device: the adapter
 * @comp_handler: called in interrupt context, once for each arming
 * @event_handler: called likewise for IB_EVENT_CQ_ERR, or NULL
 * @cq_context: the caller's own
 * @attr: its size and completion vector
 *
 * Return: the CQ, or an ERR_PTR().
 */
#define ib_create_cq(device, comp_handler, event_handler, cq_context, attr) \
	__ib_create_cq(device, comp_handler, event_handler, cq_context, attr, KBUILD_MODNAME)

/**
 * ib_destroy_cq() - destroy a CQ from ib_create_cq()
 * @cq: left as it is, with a log line, while a QP uses it
 */
static inline void ib_destroy_cq(struct ib_cq *cq)
{
	ib_free_cq(cq);
}

/**
 * ib_poll_cq() - take completions from a CQ from ib_create_cq()
 * @cq: the CQ
 * @num_entries: the room in @wc
 * @wc: gets them
 *
 * Context: Any.
 * Return: how many were taken.
 */
static inline int ib_poll_cq(struct ib_cq *cq, int num_entries, struct ib_wc *wc)
{
	return cq->device->ops.poll_cq(cq, num_entries, wc);
}

/**
 * ib_req_notify_cq() - arm a CQ from ib_create_cq() for one call of its handler
 * @cq: the CQ
 * @flags: for which completions
 *
 * Context: Any.
 * Return: with IB_CQ_REPORT_MISSED_EVENTS, a positive value if the caller must poll again.
 */
static inline int ib_req_notify_cq(struct ib_cq *cq, enum ib_cq_notify_flags flags)
{
	return cq->device->ops.req_notify_cq(cq, flags);
}

/**
 * enum ib_srq_type - the kinds of SRQ
 * @IB_SRQT_BASIC: the only one that this core has
 */
enum ib_srq_type {
	IB_SRQT_BASIC,
};

/**
 * struct ib_srq_attr - an SRQ's sizes
 * @max_wr: the most outstanding work requests
 * @max_sge: the most scatter entries in one
 * @srq_limit: IB_EVENT_SRQ_LIMIT_REACHED is reported below this many; 0 is never
 */
struct ib_srq_attr {
	u32 max_wr;
	u32 max_sge;
	u32 srq_limit;
};

/**
 * struct ib_srq_init_attr - how to create an SRQ
 * @srq_type: IB_SRQT_BASIC
 * @attr: the sizes asked for; on return, those granted
 * @event_handler: called in interrupt context, or NULL
 * @srq_context: the owner's own
 */
struct ib_srq_init_attr {
	enum ib_srq_type srq_type;
	struct ib_srq_attr attr;
	void (*event_handler)(struct ib_event *event, void *srq_context);
	void *srq_context;
};

/**
 * struct ib_srq - a shared receive queue (SRQ)
 * @device: the adapter
 * @pd: the PD of its buffers
 * @event_handler: the driver calls it from its interrupt handler; may be NULL
 * @srq_context: the owner's own
 */
struct ib_srq {
	struct ib_device *device;
	struct ib_pd *pd;
	void (*event_handler)(struct ib_event *event, void *srq_context);
	void *srq_context;

	/* private: the core's */
	atomic_t usecnt;
	struct ib_object object;
};

struct ib_srq *__ib_create_srq(struct ib_pd *pd, struct ib_srq_init_attr *attr, const char *owner);

/**
 * ib_create_srq() - __ib_create_srq() for the calling module
 * @pd: the PD of its buffers
 * @attr: its size; on return, the size granted
 *
 * Return: the SRQ, or an ERR_PTR().
 */
static inline struct ib_srq *ib_create_srq(struct ib_pd *pd, struct ib_srq_init_attr *attr)
{
	return __ib_create_srq(pd, attr, KBUILD_MODNAME);
}

int ib_destroy_srq_user(struct ib_srq *srq, struct ib_udata *udata);

/**
 * ib_destroy_srq() - destroy an SRQ of the kernel's
 * @srq: left as it is, with a log line, while a QP uses it
 */
static inline void ib_destroy_srq(struct ib_srq *srq)
{
	ib_destroy_srq_user(srq, NULL);
}

/**
 * enum ib_qp_type - a QP's transport service
 * @IB_QPT_SMI: QP0, the subnet management interface
 * @IB_QPT_GSI: QP1, the general services interface
 * @IB_QPT_RC: reliable connection
 * @IB_QPT_UC: unreliable connection
 * @IB_QPT_UD: unreliable datagram
 */
enum ib_qp_type {
	IB_QPT_SMI,
	IB_QPT_GSI,
	IB_QPT_RC = IB_UVERBS_QPT_RC,
	IB_QPT_UC = IB_UVERBS_QPT_UC,
	IB_QPT_UD = IB_UVERBS_QPT_UD,
};

/**
 * enum ib_sig_type - which successful sends get a completion
 * @IB_SIGNAL_ALL_WR: all
 * @IB_SIGNAL_REQ_WR: those with IB_SEND_SIGNALED
 */
enum ib_sig_type {
	IB_SIGNAL_ALL_WR,
	IB_SIGNAL_REQ_WR,
};

/**
 * struct ib_qp_cap - a QP's sizes
 * @max_send_wr: the most outstanding requests on its send queue
 * @max_recv_wr: the most on its receive queue
 * @max_send_sge: the most gather entries in a send request
 * @max_recv_sge: the most scatter entries in a receive request
 * @max_inline_data: the most bytes in a send with IB_SEND_INLINE
 */
struct ib_qp_cap {
	u32 max_send_wr;
	u32 max_recv_wr;
	u32 max_send_sge;
	u32 max_recv_sge;
	u32 max_inline_data;
};

/**
 * struct ib_qp_init_attr - how to create a QP
 * @qp_type: its transport service
 * @port_num: the port, for QP0 or QP1
 * @send_cq: gets the completions of its send queue
 * @recv_cq: gets those of its receives
 * @srq: replaces its receive queue, or NULL
 * @cap: the sizes asked for; on return, those granted
 * @sq_sig_type: which sends get a completion
 * @create_flags: must be 0
 * @event_handler: called in interrupt context, or NULL
 * @qp_context: the owner's own
 */
struct ib_qp_init_attr {
	enum ib_qp_type qp_type;
	u32 port_num;
	struct ib_cq *send_cq;
	struct ib_cq *recv_cq;
	struct ib_srq *srq;
	struct ib_qp_cap cap;
	enum ib_sig_type sq_sig_type;
	u32 create_flags;
	void (*event_handler)(struct ib_event *event, void *qp_context);
	void *qp_context;
};

/**
 * enum ib_qp_state - a QP's state
 * @IB_QPS_RESET: nothing can be posted
 * @IB_QPS_INIT: receives can be posted, but no packet is accepted
 * @IB_QPS_RTR: ready to receive
 * @IB_QPS_RTS: ready to send
 * @IB_QPS_SQD: send queue drain: no new send is started
 * @IB_QPS_SQE: send queue error: sends are flushed, and receives go on
 * @IB_QPS_ERR: all requests are flushed
 */
enum ib_qp_state {
	IB_QPS_RESET,
	IB_QPS_INIT,
	IB_QPS_RTR,
	IB_QPS_RTS,
	IB_QPS_SQD,
	IB_QPS_SQE,
	IB_QPS_ERR,
};

/**
 * enum ib_mig_state - a QP's path migration state
 * @IB_MIG_MIGRATED: no alternate path is armed
 * @IB_MIG_REARM: an alternate path is loaded, and the peer's is awaited
 * @IB_MIG_ARMED: both ends can migrate
 */
enum ib_mig_state {
	IB_MIG_MIGRATED,
	IB_MIG_REARM,
	IB_MIG_ARMED,
};

/**
 * enum ib_qp_attr_mask - which members of &struct ib_qp_attr count; as in the user ABI
 * @IB_QP_STATE: qp_state
 * @IB_QP_CUR_STATE: cur_qp_state
 * @IB_QP_EN_SQD_ASYNC_NOTIFY: en_sqd_async_notify
 * @IB_QP_ACCESS_FLAGS: qp_access_flags
 * @IB_QP_PKEY_INDEX: pkey_index
 * @IB_QP_PORT: port_num
 * @IB_QP_QKEY: qkey
 * @IB_QP_AV: ah_attr
 * @IB_QP_PATH_MTU: path_mtu
 * @IB_QP_TIMEOUT: timeout
 * @IB_QP_RETRY_CNT: retry_cnt
 * @IB_QP_RNR_RETRY: rnr_retry
 * @IB_QP_RQ_PSN: rq_psn
 * @IB_QP_MAX_QP_RD_ATOMIC: max_rd_atomic
 * @IB_QP_ALT_PATH: alt_ah_attr, alt_port_num, alt_pkey_index and alt_timeout
 * @IB_QP_MIN_RNR_TIMER: min_rnr_timer
 * @IB_QP_SQ_PSN: sq_psn
 * @IB_QP_MAX_DEST_RD_ATOMIC: max_dest_rd_atomic
 * @IB_QP_PATH_MIG_STATE: path_mig_state
 * @IB_QP_DEST_QPN: dest_qp_num
 */
enum ib_qp_attr_mask {
	IB_QP_STATE = BIT(0),
	IB_QP_CUR_STATE = BIT(1),
	IB_QP_EN_SQD_ASYNC_NOTIFY = BIT(2),
	IB_QP_ACCESS_FLAGS = BIT(3),
	IB_QP_PKEY_INDEX = BIT(4),
	IB_QP_PORT = BIT(5),
	IB_QP_QKEY = BIT(6),
	IB_QP_AV = BIT(7),
	IB_QP_PATH_MTU = BIT(8),
	IB_QP_TIMEOUT = BIT(9),
	IB_QP_RETRY_CNT = BIT(10),
	IB_QP_RNR_RETRY = BIT(11),
	IB_QP_RQ_PSN = BIT(12),
	IB_QP_MAX_QP_RD_ATOMIC = BIT(13),
	IB_QP_ALT_PATH = BIT(14),
	IB_QP_MIN_RNR_TIMER = BIT(15),
	IB_QP_SQ_PSN = BIT(16),
	IB_QP_MAX_DEST_RD_ATOMIC = BIT(17),
	IB_QP_PATH_MIG_STATE = BIT(18),
	IB_QP_DEST_QPN = BIT(20),
};

/**
 * struct ib_qp_attr - a QP's attributes, for modifying or querying it
 * @qp_state: the state to move to, or the present one
 * @cur_qp_state: the state that the driver should assume it is in
 * @qp_access_flags: the remote operations that it allows, from &enum ib_access_flags
 * @pkey_index: its partition, as an index into the port's P_Key table
 * @port_num: its port
 * @qkey: the Q_Key of a UD QP
 * @ah_attr: the primary path of a connected QP
 * @path_mtu: that path's MTU
 * @dest_qp_num: the peer's QPN
 * @rq_psn: the next PSN that it expects
 * @sq_psn: the next PSN that it sends
 * @max_rd_atomic: its initiator depth
 * @max_dest_rd_atomic: its responder resources
 * @timeout: the local ACK timeout, as 4.096 us * 2^n; 0 is for ever
 * @retry_cnt: retries after a timeout or a sequence error
 * @rnr_retry: retries after an RNR NAK; 7 is for ever
 * @min_rnr_timer: the delay that its RNR NAKs ask for, coded as on the wire
 * @en_sqd_async_notify: whether to report IB_EVENT_SQ_DRAINED
 * @alt_ah_attr: the alternate path
 * @alt_port_num: its port
 * @alt_pkey_index: its partition
 * @alt_timeout: its local ACK timeout
 * @path_mig_state: the path migration state
 * @sq_draining: from a query: in SQD, sends are still in progress
 * @cap: from a query: the sizes
 */
struct ib_qp_attr {
	enum ib_qp_state qp_state;
	enum ib_qp_state cur_qp_state;
	int qp_access_flags;
	u16 pkey_index;
	u32 port_num;
	u32 qkey;
	struct rdma_ah_attr ah_attr;
	enum ib_mtu path_mtu;
	u32 dest_qp_num;
	u32 rq_psn;
	u32 sq_psn;
	u8 max_rd_atomic;
	u8 max_dest_rd_atomic;
	u8 timeout;
	u8 retry_cnt;
	u8 rnr_retry;
	u8 min_rnr_timer;
	u8 en_sqd_async_notify;

	struct rdma_ah_attr alt_ah_attr;
	u32 alt_port_num;
	u16 alt_pkey_index;
	u8 alt_timeout;
	enum ib_mig_state path_mig_state;

	u8 sq_draining;
	struct ib_qp_cap cap;
};

/**
 * struct ib_qp - a queue pair (QP)
 * @device: the adapter
 * @pd: the PD of its buffers
 * @send_cq: gets the completions of its send queue
 * @recv_cq: gets those of its receives
 * @srq: its shared receive queue, or NULL
 * @qp_type: its transport service
 * @qp_num: its QPN
 * @event_handler: the driver calls it from its interrupt handler
 * @qp_context: the owner's own
 */
struct ib_qp {
	struct ib_device *device;
	struct ib_pd *pd;
	struct ib_cq *send_cq;
	struct ib_cq *recv_cq;
	struct ib_srq *srq;
	enum ib_qp_type qp_type;
	u32 qp_num;
	void (*event_handler)(struct ib_event *event, void *qp_context);
	void *qp_context;

	/* private: the core's */
	void (*owner_event_handler)(struct ib_event *event, void *qp_context);
	struct completion last_wqe;
	refcount_t refcount;		/* its owner, and netlink while that queries it */
	struct completion released;
	struct ib_object object;
};

struct ib_qp *__ib_create_qp(struct ib_pd *pd, struct ib_qp_init_attr *attr, const char *owner);

/**
 * ib_create_qp() - __ib_create_qp() for the calling module
 * @pd: the PD of its buffers
 * @attr: its type and queues; on return, the sizes granted
 *
 * Return: the QP, in state RESET, or an ERR_PTR().
 */
static inline struct ib_qp *ib_create_qp(struct ib_pd *pd, struct ib_qp_init_attr *attr)
{
	return __ib_create_qp(pd, attr, KBUILD_MODNAME);
}

int ib_modify_qp(struct ib_qp *qp, struct ib_qp_attr *attr, int mask);
bool ib_modify_qp_is_ok(enum ib_qp_state from, enum ib_qp_state to, enum ib_qp_type type,
			enum ib_qp_attr_mask mask);
void ib_drain_qp(struct ib_qp *qp);
int ib_destroy_qp(struct ib_qp *qp);
int ib_attach_mcast(struct ib_qp *qp, union ib_gid *gid, u16 lid);
int ib_detach_mcast(struct ib_qp *qp, union ib_gid *gid, u16 lid);

/**
 * ib_post_send() - post a list of work requests to a QP's send queue
 * @qp: the QP
 * @wr: the list, which may be reused on return
 * @bad_wr: unless NULL, gets the request that was refused
 *
 * Context: Any.
 * Return: 0, or an error. Then the requests before the refused one are posted.
 */
static inline int ib_post_send(struct ib_qp *qp, const struct ib_send_wr *wr,
			       const struct ib_send_wr **bad_wr)
{
	const struct ib_send_wr *unwanted;

	return qp->device->ops.post_send(qp, wr, bad_wr ?: &unwanted);
}

/**
 * ib_post_recv() - post a list of work requests to a QP's receive queue
 * @qp: a QP that has no SRQ
 * @wr: the list, which may be reused on return
 * @bad_wr: unless NULL, gets the request that was refused
 *
 * Context: Any.
 * Return: 0, or an error. Then the requests before the refused one are posted.
 */
static inline int ib_post_recv(struct ib_qp *qp, const struct ib_recv_wr *wr,
			       const struct ib_recv_wr **bad_wr)
{
	const struct ib_recv_wr *unwanted;

	return qp->device->ops.post_recv(qp, wr, bad_wr ?: &unwanted);
}

/**
 * ib_post_srq_recv() - post a list of work requests to an SRQ
 * @srq: the SRQ
 * @wr: the list, which may be reused on return
 * @bad_wr: unless NULL, gets the request that was refused
 *
 * Context: Any.
 * Return: 0, or an error. Then the requests before the refused one are posted.
 */
static inline int ib_post_srq_recv(struct ib_srq *srq, const struct ib_recv_wr *wr,
				   const struct ib_recv_wr **bad_wr)
{
	const struct ib_recv_wr *unwanted;

	return srq->device->ops.post_srq_recv(srq, wr, bad_wr ?: &unwanted);
}

#endif
