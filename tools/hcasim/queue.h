/* SPDX-License-Identifier: GPL-2.0 */
/* The data path: completion queues, work queues and the transports. */
#ifndef HCASIM_QUEUE_H
#define HCASIM_QUEUE_H

#include "hca.h"

#define QP_CONTEXT_SIZE		0xc0
#define SRQ_CONTEXT_SIZE	0x30
#define WQE_UNIT		16
#define WQE_BUFFER_SIZE		1024
#define MIN_STRIDE_CODE		2
#define MAX_READS		(1 << LOG_MAX_READS)
#define RNR_RETRY_FOREVER	7

enum {
	QPC_STATE		= FIELD(0x00, 31, 28),
	QPC_SERVICE		= FIELD(0x00, 18, 16),
	QPC_MIGRATION		= FIELD(0x00, 12, 11),
	QPC_EVENTS_ALLOWED	= FLAG(0x00, 8),
	QPC_MTU			= FIELD(0x08, 31, 29),
	QPC_LOG_MAX_MESSAGE	= FIELD(0x08, 28, 24),
	QPC_RING_SHAPES		= FIELD(0x08, 23, 8),
	QPC_LOG_RQ_SIZE		= FIELD(0x08, 22, 19),
	QPC_RQ_STRIDE		= FIELD(0x08, 18, 16),
	QPC_LOG_SQ_SIZE		= FIELD(0x08, 14, 11),
	QPC_SQ_STRIDE		= FIELD(0x08, 10, 8),
	QPC_SCHEDULE_QUEUE	= FIELD(0x08, 3, 0),
	QPC_UAR			= FIELD(0x0c, 23, 0),
	QPC_QPN			= FIELD(0x10, 23, 0),
	QPC_REMOTE_QPN		= FIELD(0x14, 23, 0),
	QPC_PATH		= 0x20,
	QPC_PORT		= FIELD(0x20, 25, 24),
	QPC_PKEY_INDEX		= FIELD(0x20, 6, 0),
	QPC_RNR_RETRY		= FIELD(0x24, 31, 29),
	QPC_REMOTE_LID		= FIELD(0x24, 15, 0),
	QPC_ACK_TIMEOUT		= FIELD(0x28, 31, 27),
	QPC_PD			= FIELD(0x64, 23, 0),
	QPC_WQE_BASE_HIGH	= WORD(0x68),
	QPC_WQE_LKEY		= WORD(0x6c),
	QPC_LOG_ACK_INTERVAL	= FIELD(0x70, 31, 28),
	QPC_LOG_IN_FLIGHT	= FIELD(0x70, 27, 24),
	QPC_LOG_SEND_READS	= FIELD(0x70, 23, 21),
	QPC_RETRY		= FIELD(0x70, 18, 16),
	QPC_SEND_RIGHTS		= FIELD(0x70, 15, 13),
	QPC_MAY_READ		= FLAG(0x70, 15),
	QPC_MAY_WRITE		= FLAG(0x70, 14),
	QPC_MAY_DO_ATOMICS	= FLAG(0x70, 13),
	QPC_IGNORE_CREDITS	= FLAG(0x70, 4),
	QPC_SIGNAL_ALL_SENDS	= FLAG(0x70, 3),
	QPC_SEND_PSN		= FIELD(0x78, 23, 0),
	QPC_SEND_CQN		= FIELD(0x7c, 23, 0),
	QPC_SQ_BASE		= FIELD(0x80, 31, 6),
	QPC_SQ_RECORD		= WORD(0x84),
	QPC_LAST_ACKED_PSN	= FIELD(0x88, 23, 0),
	QPC_LOG_RECEIVE_READS	= FIELD(0x90, 23, 21),
	QPC_ACCEPT_READ		= FLAG(0x90, 15),
	QPC_ACCEPT_WRITE	= FLAG(0x90, 14),
	QPC_ACCEPT_ATOMIC	= FLAG(0x90, 13),
	QPC_NO_CREDITS		= FLAG(0x90, 4),
	QPC_SIGNAL_ALL_RECEIVES	= FLAG(0x90, 3),
	QPC_RNR_TIMER		= FIELD(0x94, 28, 24),
	QPC_RECEIVE_PSN		= FIELD(0x94, 23, 0),
	QPC_RDB			= FIELD(0x98, 31, 5),
	QPC_RECEIVE_CQN		= FIELD(0x9c, 23, 0),
	QPC_RQ_BASE		= FIELD(0xa0, 31, 6),
	QPC_RQ_RECORD		= WORD(0xa4),
	QPC_QKEY		= WORD(0xa8),
	QPC_USES_SRQ		= FLAG(0xac, 24),
	QPC_SRQN		= FIELD(0xac, 23, 0),
	QPC_MSN			= FIELD(0xb0, 23, 0),
	QPC_RQ_COUNTER		= FIELD(0xb4, 31, 16),
	QPC_SQ_COUNTER		= FIELD(0xb4, 15, 0),
};

/* The link at the start of every WQE. */
enum {
	WQE_NEXT_ADDRESS	= FIELD(0x00, 31, 6),
	WQE_NEXT_OPCODE		= FIELD(0x00, 4, 0),
	WQE_NEXT_UNITS		= FIELD(0x04, 5, 0),
};

enum qp_state {
	QP_RESET,
	QP_INIT,
	QP_RTR,
	QP_RTS,
	QP_SQ_ERROR,
	QP_SQ_DRAINED,
	QP_ERROR,
	QP_SQ_DRAINING,
};

enum service {
	SERVICE_RC	= 0,
	SERVICE_UC	= 1,
	SERVICE_UD	= 3,
	SERVICE_MLX	= 7,
};

enum wqe_opcode {
	WQE_NOP		= 0x00,
	WQE_WRITE	= 0x08,
	WQE_WRITE_IMM	= 0x09,
	WQE_SEND	= 0x0a,
	WQE_SEND_IMM	= 0x0b,
	WQE_READ	= 0x10,
	WQE_COMPARE_SWAP = 0x11,
	WQE_FETCH_ADD	= 0x12,
};

enum syndrome {
	SYNDROME_NONE			= 0x00,
	SYNDROME_LOCAL_LENGTH		= 0x01,
	SYNDROME_LOCAL_OPERATION	= 0x02,
	SYNDROME_LOCAL_PROTECTION	= 0x04,
	SYNDROME_FLUSHED		= 0x05,
	SYNDROME_BAD_RESPONSE		= 0x10,
	SYNDROME_REMOTE_INVALID		= 0x12,
	SYNDROME_REMOTE_ACCESS		= 0x13,
	SYNDROME_REMOTE_OPERATION	= 0x14,
	SYNDROME_RETRIES		= 0x15,
	SYNDROME_RNR_RETRIES		= 0x16,
};

/* The outcome of giving a QP one turn, in which it sends one packet at most. */
enum step {
	STEP_IDLE,
	STEP_BLOCKED,		/* by a full cable */
	STEP_DONE,
};

struct completion {
	u32 qpn, wqe_address;
	bool is_send, solicited, has_grh;
	enum syndrome syndrome;
	u8 opcode, sl, path_bits;
	u16 slid;
	u32 source_qp, immediate, length;
};

enum cq_arming {
	CQ_DISARMED	= 0x0,
	CQ_FIRED	= 0xa,
	CQ_ARMED	= 0x9,
	CQ_SOLICITED	= 0x6,
};

struct cq {
	struct object object;
	u8 context[CQC_SIZE];
	struct record consumer_record, arm_record;
	u32 producer, consumer;
	u32 reserved;		/* for completions that are held back */
	u32 solicited_end;	/* the producer counter after the last solicited CQE */
	enum cq_arming arming;
	int armed_sequence, fired_sequence;
	bool fire_queued;
	LIST_ENTRY(cq) fire_link;
};

struct srq {
	struct object object;
	u8 context[SRQ_CONTEXT_SIZE];
	struct record record;
	u32 wqe_size, next_address;
	u16 posted, taken;	/* doorbells post in Tavor mode, the record otherwise */
};

/* A pointer, or inline data if bytes is set. */
struct segment {
	struct span span;
	const u8 *bytes;
};

struct wqe {
	u8 raw[WQE_BUFFER_SIZE];
	u32 address;
	struct segment segments[WQE_BUFFER_SIZE / WQE_UNIT];
	unsigned int segment_count;
	u64 length;
};

/* What is remembered of a send WQE from its doorbell to its completion. */
struct send_slot {
	u32 address;
	bool described, fence, signaled;
	bool rung;		/* it is the first of its doorbell */
	u8 opcode, units;
	enum syndrome syndrome;
	u32 length;
	u32 first_psn, packets;
};

/* Tavor mode follows addresses.  There only a send queue has a size: that of its slots. */
struct ring {
	u32 base, size, stride;
	struct record record;
	struct cq *cq;
};

/* Free-running counts of WQEs: completed <= started <= posted. */
struct send_queue {
	struct ring ring;
	struct send_slot *slots;
	u32 posted, started, completed;
	struct wqe wqe;
	u32 wqe_index;
	bool wqe_valid;
	bool last_failed;
};

struct receive_queue {
	struct ring ring;
	struct srq *srq;
	u32 taken;
	u32 posted, next_address, next_units;	/* in Tavor mode */
	struct wqe wqe;
	bool holds_wqe;
};

struct requester {
	u32 sending;		/* the WQE that send_psn belongs to */
	u32 unacked_psn;	/* the oldest that awaits a response */
	u32 send_psn;		/* the next to send; goes back on a retry */
	u32 unsent_psn;		/* the first that has never been sent */
	u32 free_psn;		/* the first of the next WQE to start */
	unsigned int reads, retries, rnr_retries;
	bool rnr_wait, retrying;
};

/* An RDMA read, or an atomic, that has yet to be answered. */
struct pending_read {
	struct span span;
	u32 psn, msn;
	bool started, repeated, atomic;
	u64 original;
};

struct past_atomic {
	u32 psn;
	u64 original;
};

struct responder {
	u32 psn, msn;
	unsigned int operation;	/* IS_SEND or IS_WRITE within a message, else 0 */
	u32 received;
	struct span write;
	struct pending_read reads[MAX_READS];
	unsigned int read_count;
	struct past_atomic atomics[MAX_READS];	/* a ring */
	u64 atomic_count;
	bool established, ack_due;
	bool silent;		/* a NAK stands until the expected PSN comes */
	u8 nak;			/* to be sent, or 0 */
	u32 nak_psn;
	bool failing;		/* the NAK is fatal */
	enum event_type failure_event;
};

struct qp {
	struct object object;
	struct hcasim *hca;
	u8 context[QP_CONTEXT_SIZE];
	enum qp_state state;
	bool wants_drained_event, owes_last_wqe_event;
	u32 held_completions;
	struct send_queue sq;
	struct receive_queue rq;
	struct requester requester;
	struct responder responder;
	u64 timer;
	bool runnable;
	TAILQ_ENTRY(qp) run_link;
};

static inline u32 qp_get(const struct qp *qp, u32 field)
{
	return get(qp->context, field);
}

static inline struct port *qp_port(const struct qp *qp)
{
	return port_find(qp->hca, qp_get(qp, QPC_PORT));
}

static inline u16 qp_pkey(const struct qp *qp)
{
	return port_pkey(qp_port(qp), qp_get(qp, QPC_PKEY_INDEX));
}

static inline u32 qp_mtu(const struct qp *qp)
{
	return 128U << qp_get(qp, QPC_MTU);
}

/* An empty message still takes a packet. */
static inline u32 qp_packets(const struct qp *qp, u64 length)
{
	return length ? (length - 1) / qp_mtu(qp) + 1 : 1;
}

static inline bool qp_is_reliable(const struct qp *qp)
{
	return qp_get(qp, QPC_SERVICE) == SERVICE_RC;
}

static inline bool qp_receives(const struct qp *qp)
{
	return qp->state >= QP_RTR && qp->state != QP_ERROR;
}

static inline bool wqe_is_atomic(u8 opcode)
{
	return opcode == WQE_COMPARE_SWAP || opcode == WQE_FETCH_ADD;
}

/* Between an atomic's value and its bytes in host memory, in either direction. */
static inline u64 host_order(const struct hcasim *hca, u64 value)
{
	return hca->state.open.big_endian_host ? value : __builtin_bswap64(value);
}

static inline u32 ring_address(const struct ring *ring, u32 index)
{
	return ring->base + index % ring->size * ring->stride;
}

static inline struct send_slot *sq_slot(const struct qp *qp, u32 index)
{
	return &qp->sq.slots[index % qp->sq.ring.size];
}

/* cq.c */
bool cq_add(struct hcasim *hca, struct cq *cq, const struct completion *completion);
bool cq_reserve(struct hcasim *hca, struct cq *cq);
void cq_doorbell(struct hcasim *hca, u32 uar, const u8 *doorbell);
void cq_disarm(struct hcasim *hca, u32 cqn);
void cq_run(struct hcasim *hca);

/* completion.c */
void qp_complete(struct qp *qp, struct cq *cq, struct completion completion);
void completions_release(struct hcasim *hca, const struct qp *only);
void completions_discard(struct hcasim *hca);

/* srq.c */
void srq_post(struct hcasim *hca, u32 uar, u32 srqn, u32 address, u32 count);
bool srq_take(struct hcasim *hca, struct srq *srq, struct wqe *wqe);

/* wqe.c */
enum syndrome wqe_parse_gather(struct hcasim *hca, struct wqe *wqe, u32 pd, size_t start,
			       size_t end);
void wqe_parse_scatter(struct hcasim *hca, struct wqe *wqe, u32 pd, size_t end);
enum syndrome wqe_gather(struct hcasim *hca, const struct wqe *wqe, u64 offset, u8 *data,
			 u32 length);
enum syndrome wqe_scatter(struct hcasim *hca, const struct wqe *wqe, u64 offset, const u8 *data,
			  u32 length);

/* send_queue.c */
enum {
	WQE_SIGNALED	= FLAG(0x08, 3),
	WQE_SOLICITED	= FLAG(0x08, 1),
	WQE_IMMEDIATE	= WORD(0x0c),
};

void sq_doorbell(struct hcasim *hca, u32 uar, const u8 *doorbell);
const struct wqe *sq_load(struct qp *qp, u32 index);
void sq_complete(struct qp *qp, enum syndrome syndrome);

/* receive_queue.c */
void rq_doorbell(struct hcasim *hca, u32 uar, const u8 *doorbell);
bool rq_take(struct qp *qp);
void rq_complete(struct qp *qp, struct completion completion);
void rq_flush(struct qp *qp);

/* qp.c */
struct qp *qp_of_doorbell(struct hcasim *hca, u32 uar, u32 qpn);
void qp_schedule(struct qp *qp);
void qp_unschedule(struct qp *qp);
void qp_set_timer(struct qp *qp, u64 delay);
void qp_enter_error(struct qp *qp);
void qp_fatal(struct qp *qp);
bool qp_read_ring(struct qp *qp, u32 address, u8 *data, size_t length);
void qp_send(struct qp *qp, struct packet *packet);
void qp_deliver(struct port *port, u32 qpn, const struct packet *packet);
u64 qp_run(struct hcasim *hca, u64 now);

/* requester.c */
void requester_start(struct qp *qp);
enum step requester_step(struct qp *qp);
void requester_receive(struct qp *qp, const struct packet *packet);
void requester_timer(struct qp *qp);
void requester_resume(struct qp *qp);

/* responder.c */
enum step responder_step(struct qp *qp);
void responder_receive(struct qp *qp, const struct packet *packet);

/* multicast.c */
void multicast_deliver(struct port *port, const struct packet *packet);

/* datagram.c */
enum step datagram_step(struct qp *qp);
void datagram_receive(struct qp *qp, const struct packet *packet);

#endif
