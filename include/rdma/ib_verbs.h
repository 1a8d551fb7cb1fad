/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The verbs: protection domains, address handles and queues. An object that
 * another one uses cannot be destroyed; the attempt is logged and refused.
 *
 * A call that makes an object is a macro, which records the caller's module as its owner.
 */
#ifndef _RDMA_IB_VERBS_H
#define _RDMA_IB_VERBS_H

#include <linux/completion.h>
#include <linux/workqueue.h>
#include <rdma/ib_device.h>
#include <rdma/ib_dma.h>

enum ib_access_flags {
	IB_ACCESS_LOCAL_WRITE = IB_UVERBS_ACCESS_LOCAL_WRITE,
	IB_ACCESS_REMOTE_WRITE = IB_UVERBS_ACCESS_REMOTE_WRITE,
	IB_ACCESS_REMOTE_READ = IB_UVERBS_ACCESS_REMOTE_READ,
	IB_ACCESS_REMOTE_ATOMIC = IB_UVERBS_ACCESS_REMOTE_ATOMIC,
};

enum ib_object_kind {
	IB_OBJECT_BOOKMARK,	/* no object, but the place that a reader has reached */
	IB_OBJECT_PD,
	IB_OBJECT_MR,
	IB_OBJECT_AH,
	IB_OBJECT_CQ,
	IB_OBJECT_SRQ,
	IB_OBJECT_QP,
	IB_OBJECT_MAD_AGENT,
	IB_OBJECT_UCONTEXT,
};

/* An entry in a device's list of live objects. Private to the core. */
struct ib_object {
	struct list_head node;
	u64 id;
	enum ib_object_kind kind;
	pid_t pid;		/* 0 if the owner is a module */
	char owner[24];		/* a copy, since a leak outlasts its module */
};

/* A process's use of an adapter */
struct ib_ucontext {
	struct ib_device *device;
	struct ib_object object;
};

struct ib_mr {
	struct ib_device *device;
	struct ib_pd *pd;
	u32 lkey;
	u32 rkey;
	u64 length;		/* 0 if it covers all memory */
	struct ib_object object;
};

struct ib_pd {
	struct ib_device *device;
	u32 local_dma_lkey;	/* covers every ib_dma_*() address, for local access */
	struct ib_mr *dma_mr;	/* NULL in a domain of a process */
	atomic_t usecnt;
	struct ib_object object;
};

struct ib_pd *__ib_alloc_pd(struct ib_device *device, unsigned int flags, const char *owner);
#define ib_alloc_pd(...)	__ib_alloc_pd(__VA_ARGS__, KBUILD_MODNAME)
int ib_dealloc_pd(struct ib_pd *pd);

struct ib_ah {
	struct ib_device *device;
	struct ib_pd *pd;

	/* Private to the core */
	u16 dlid;
	struct ib_object object;
};

#define RDMA_CREATE_AH_SLEEPABLE	BIT(0)
#define RDMA_DESTROY_AH_SLEEPABLE	BIT(0)

struct rdma_ah_init_attr {
	struct rdma_ah_attr *ah_attr;
	u32 flags;
};

struct ib_ah *__rdma_create_ah(struct ib_pd *pd, struct rdma_ah_attr *attr, u32 flags,
			       const char *owner);
#define rdma_create_ah(...)	__rdma_create_ah(__VA_ARGS__, KBUILD_MODNAME)
void rdma_destroy_ah(struct ib_ah *ah, u32 flags);
int ib_init_ah_attr_from_wc(struct ib_device *device, u32 port_num, const struct ib_wc *wc,
			    const struct ib_grh *grh, struct rdma_ah_attr *attr);
struct ib_ah *__ib_create_ah_from_wc(struct ib_pd *pd, const struct ib_wc *wc,
				     const struct ib_grh *grh, u32 port_num, const char *owner);
#define ib_create_ah_from_wc(...)	__ib_create_ah_from_wc(__VA_ARGS__, KBUILD_MODNAME)

enum ib_poll_context {
	IB_POLL_WORKQUEUE,		/* on the CPU that took the interrupt */
	IB_POLL_UNBOUND_WORKQUEUE,
};

struct ib_cq_init_attr {
	unsigned int cqe;
	u32 comp_vector;
	u32 flags;
};

struct ib_cq {
	struct ib_device *device;
	void *cq_context;
	int cqe;
	/* The driver calls these two from its interrupt handler. */
	void (*comp_handler)(struct ib_cq *cq, void *cq_context);
	void (*event_handler)(struct ib_event *event, void *cq_context);

	/* Private to the core */
	atomic_t usecnt;
	struct workqueue_struct *wq;
	struct work_struct work;
	struct ib_wc *batch;
	struct ib_object object;
};

struct ib_cq *__ib_alloc_cq(struct ib_device *device, void *context, int nr_cqe, int comp_vector,
			    enum ib_poll_context poll_ctx, const char *owner);
#define ib_alloc_cq(...)	__ib_alloc_cq(__VA_ARGS__, KBUILD_MODNAME)
struct ib_cq *__ib_alloc_cq_any(struct ib_device *device, void *context, int nr_cqe,
				enum ib_poll_context poll_ctx, const char *owner);
#define ib_alloc_cq_any(...)	__ib_alloc_cq_any(__VA_ARGS__, KBUILD_MODNAME)
void ib_free_cq(struct ib_cq *cq);

enum ib_srq_type {
	IB_SRQT_BASIC,
};

struct ib_srq_attr {
	u32 max_wr;
	u32 max_sge;
	u32 srq_limit;
};

struct ib_srq_init_attr {
	enum ib_srq_type srq_type;
	struct ib_srq_attr attr;
	void (*event_handler)(struct ib_event *event, void *srq_context);
	void *srq_context;
};

struct ib_srq {
	struct ib_device *device;
	struct ib_pd *pd;
	void (*event_handler)(struct ib_event *event, void *srq_context);
	void *srq_context;
	atomic_t usecnt;
	struct ib_object object;
};

struct ib_srq *__ib_create_srq(struct ib_pd *pd, struct ib_srq_init_attr *attr, const char *owner);
#define ib_create_srq(...)	__ib_create_srq(__VA_ARGS__, KBUILD_MODNAME)
int ib_destroy_srq(struct ib_srq *srq);

enum ib_qp_type {
	IB_QPT_SMI,
	IB_QPT_GSI,
	IB_QPT_RC = IB_UVERBS_QPT_RC,
	IB_QPT_UC = IB_UVERBS_QPT_UC,
	IB_QPT_UD = IB_UVERBS_QPT_UD,
};

enum ib_sig_type {
	IB_SIGNAL_ALL_WR,
	IB_SIGNAL_REQ_WR,
};

struct ib_qp_cap {
	u32 max_send_wr;
	u32 max_recv_wr;
	u32 max_send_sge;
	u32 max_recv_sge;
	u32 max_inline_data;
};

struct ib_qp_init_attr {
	enum ib_qp_type qp_type;
	u32 port_num;			/* of QP0 or QP1 */
	struct ib_cq *send_cq;
	struct ib_cq *recv_cq;
	struct ib_srq *srq;
	struct ib_qp_cap cap;		/* asked for; on return, granted */
	enum ib_sig_type sq_sig_type;
	u32 create_flags;
	void (*event_handler)(struct ib_event *event, void *qp_context);
	void *qp_context;
};

enum ib_qp_state {
	IB_QPS_RESET,
	IB_QPS_INIT,
	IB_QPS_RTR,
	IB_QPS_RTS,
	IB_QPS_SQD,
	IB_QPS_SQE,
	IB_QPS_ERR,
};

enum ib_mig_state {
	IB_MIG_MIGRATED,
	IB_MIG_REARM,
	IB_MIG_ARMED,
};

/* Numbered as user space knows them */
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

	/* IB_QP_ALT_PATH covers these four. */
	struct rdma_ah_attr alt_ah_attr;
	u32 alt_port_num;
	u16 alt_pkey_index;
	u8 alt_timeout;
	enum ib_mig_state path_mig_state;

	/* Only a query uses these. */
	u8 sq_draining;
	struct ib_qp_cap cap;
};

struct ib_qp {
	struct ib_device *device;
	struct ib_pd *pd;
	struct ib_cq *send_cq;
	struct ib_cq *recv_cq;
	struct ib_srq *srq;
	enum ib_qp_type qp_type;
	u32 qp_num;
	/* The driver calls this from its interrupt handler. */
	void (*event_handler)(struct ib_event *event, void *qp_context);
	void *qp_context;

	/* Private to the core */
	void (*owner_event_handler)(struct ib_event *event, void *qp_context);
	struct completion last_wqe;
	refcount_t readers;		/* its owner, and netlink while that queries it */
	struct completion unread;
	struct ib_object object;
};

struct ib_qp *__ib_create_qp(struct ib_pd *pd, struct ib_qp_init_attr *attr, const char *owner);
#define ib_create_qp(...)	__ib_create_qp(__VA_ARGS__, KBUILD_MODNAME)
int ib_modify_qp(struct ib_qp *qp, struct ib_qp_attr *attr, int mask);
bool ib_modify_qp_is_ok(enum ib_qp_state from, enum ib_qp_state to, enum ib_qp_type type,
			enum ib_qp_attr_mask mask);
void ib_drain_qp(struct ib_qp *qp);
int ib_destroy_qp(struct ib_qp *qp);

/* Posting stops at the first refused request, and stores it in *bad_wr unless that is NULL. */
static inline int ib_post_send(struct ib_qp *qp, const struct ib_send_wr *wr,
			       const struct ib_send_wr **bad_wr)
{
	const struct ib_send_wr *unwanted;

	return qp->device->ops.post_send(qp, wr, bad_wr ?: &unwanted);
}

static inline int ib_post_recv(struct ib_qp *qp, const struct ib_recv_wr *wr,
			       const struct ib_recv_wr **bad_wr)
{
	const struct ib_recv_wr *unwanted;

	return qp->device->ops.post_recv(qp, wr, bad_wr ?: &unwanted);
}

static inline int ib_post_srq_recv(struct ib_srq *srq, const struct ib_recv_wr *wr,
				   const struct ib_recv_wr **bad_wr)
{
	const struct ib_recv_wr *unwanted;

	return srq->device->ops.post_srq_recv(srq, wr, bad_wr ?: &unwanted);
}

#endif
