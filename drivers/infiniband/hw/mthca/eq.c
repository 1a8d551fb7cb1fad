// SPDX-License-Identifier: GPL-2.0
/* Event queues, and the delivery of their events */

#include "mthca.h"

/* The adapter learns of consumed entries at least this often. */
#define MTHCA_EQ_SLACK		128
#define MTHCA_ASYNC_EQES	1024
#define MTHCA_COMMAND_EQES	(2 * MTHCA_EQ_SLACK)

#define MTHCA_ASYNC_EVENTS							\
	(BIT(MTHCA_EVENT_PATH_MIGRATED) | BIT(MTHCA_EVENT_COMM_EST) |		\
	 BIT(MTHCA_EVENT_SQ_DRAINED) | BIT(MTHCA_EVENT_CQ_ERROR) |		\
	 BIT(MTHCA_EVENT_QP_FATAL) | BIT(MTHCA_EVENT_PATH_MIG_FAILED) |		\
	 BIT(MTHCA_EVENT_PORT_CHANGE) | BIT(MTHCA_EVENT_ECC) |			\
	 BIT(MTHCA_EVENT_INVALID_REQUEST) | BIT(MTHCA_EVENT_ACCESS_VIOLATION))

#define MTHCA_SRQ_EVENTS \
	(BIT(MTHCA_EVENT_SRQ_FATAL) | BIT(MTHCA_EVENT_LAST_WQE) | BIT(MTHCA_EVENT_SRQ_LIMIT))

/* An object that has just been destroyed is not found, and its event does not matter. */
static void *object_of(struct mthca_dev *dev, enum mthca_table_id id, const struct mthca_eqe *eqe)
{
	return mthca_table_find(dev, id, be32_to_cpu(eqe->object) & MTHCA_NUMBER);
}

static void completion_event(struct mthca_eq *eq, const struct mthca_eqe *eqe)
{
	struct mthca_cq *cq = object_of(eq->dev, MTHCA_CQC, eqe);

	if (!cq)
		return;
	eq->dev->gen->cq_fired(eq, cq);
	cq->ib.comp_handler(&cq->ib, cq->ib.cq_context);
}

static void cq_error(struct mthca_dev *dev, const struct mthca_eqe *eqe)
{
	struct ib_event event = { .device = &dev->ib, .event = IB_EVENT_CQ_ERR };
	bool overrun = FIELD_GET(EQE_STATUS, be32_to_cpu(eqe->detail)) == EQE_CQ_OVERRUN;
	struct mthca_cq *cq = object_of(dev, MTHCA_CQC, eqe);

	if (!cq)
		return;
	mthca_warn_limited(dev, "completion queue %u %s\n", cq->number,
			   overrun ? "overflowed" : "could not be written");
	event.element.cq = &cq->ib;
	if (cq->ib.event_handler)
		cq->ib.event_handler(&event, cq->ib.cq_context);
}

void mthca_qp_event(struct mthca_qp *qp, enum ib_event_type type)
{
	struct ib_event event = { .device = qp->ib.device, .event = type, .element.qp = &qp->ib };

	if (qp->ib.event_handler)
		qp->ib.event_handler(&event, qp->ib.qp_context);
}

static void qp_event(struct mthca_dev *dev, const struct mthca_eqe *eqe, enum ib_event_type type)
{
	struct mthca_qp *qp = object_of(dev, MTHCA_QPC, eqe);

	if (qp)
		mthca_qp_event(qp, type);
}

static void srq_event(struct mthca_dev *dev, const struct mthca_eqe *eqe, enum ib_event_type type)
{
	struct ib_event event = { .device = &dev->ib, .event = type };
	struct mthca_srq *srq = object_of(dev, MTHCA_SRQC, eqe);

	if (!srq || !srq->ib.event_handler)
		return;
	event.element.srq = &srq->ib;
	srq->ib.event_handler(&event, srq->ib.srq_context);
}

void mthca_port_event(struct mthca_dev *dev, u32 port, enum ib_event_type type)
{
	struct ib_event event = { .device = &dev->ib, .event = type, .element.port_num = port };

	if (READ_ONCE(dev->registered) && rdma_is_port_valid(&dev->ib, port))
		ib_dispatch_event(&event);
}

static void deliver(struct mthca_eq *eq, const struct mthca_eqe *eqe)
{
	struct mthca_dev *dev = eq->dev;

	switch (eqe->type) {
	case MTHCA_EVENT_COMPLETION:
		return completion_event(eq, eqe);
	case MTHCA_EVENT_COMMAND:
		return mthca_cmd_event(dev, eqe);
	case MTHCA_EVENT_PORT_CHANGE:
		return mthca_port_event(dev, FIELD_GET(EQE_PORT, be32_to_cpu(eqe->detail)),
					eqe->subtype == EQE_PORT_ACTIVE ? IB_EVENT_PORT_ACTIVE :
									  IB_EVENT_PORT_ERR);
	case MTHCA_EVENT_CQ_ERROR:
		return cq_error(dev, eqe);
	case MTHCA_EVENT_PATH_MIGRATED:
		return qp_event(dev, eqe, IB_EVENT_PATH_MIG);
	case MTHCA_EVENT_PATH_MIG_FAILED:
		return qp_event(dev, eqe, IB_EVENT_PATH_MIG_ERR);
	case MTHCA_EVENT_COMM_EST:
		return qp_event(dev, eqe, IB_EVENT_COMM_EST);
	case MTHCA_EVENT_SQ_DRAINED:
		return qp_event(dev, eqe, IB_EVENT_SQ_DRAINED);
	case MTHCA_EVENT_QP_FATAL:
		return qp_event(dev, eqe, IB_EVENT_QP_FATAL);
	case MTHCA_EVENT_INVALID_REQUEST:
		return qp_event(dev, eqe, IB_EVENT_QP_REQ_ERR);
	case MTHCA_EVENT_ACCESS_VIOLATION:
		return qp_event(dev, eqe, IB_EVENT_QP_ACCESS_ERR);
	case MTHCA_EVENT_LAST_WQE:
		return qp_event(dev, eqe, IB_EVENT_QP_LAST_WQE_REACHED);
	case MTHCA_EVENT_SRQ_FATAL:
		return srq_event(dev, eqe, IB_EVENT_SRQ_ERR);
	case MTHCA_EVENT_SRQ_LIMIT:
		return srq_event(dev, eqe, IB_EVENT_SRQ_LIMIT_REACHED);
	default:
		mthca_warn_limited(dev, "unexpected event 0x%02x, subtype 0x%02x\n",
				   eqe->type, eqe->subtype);
	}
}

static struct mthca_eqe *eqe_at(struct mthca_eq *eq, u32 index)
{
	return mthca_ring_at(&eq->ring, (index & (eq->size - 1)) * sizeof(struct mthca_eqe));
}

/* A register write orders the owner bits before the index that frees their entries. */
static void report_consumed(struct mthca_eq *eq)
{
	eq->dev->gen->eq_consumed(eq);
}

/* Returns whether there was any event. The caller arms the queue. */
bool mthca_poll_eq(struct mthca_eq *eq)
{
	u32 start = eq->consumed;

	for (;;) {
		struct mthca_eqe *eqe = eqe_at(eq, eq->consumed);

		if (READ_ONCE(eqe->owner) & MTHCA_OWNER_HARDWARE)
			break;
		/* The owner bit, then the rest of the entry */
		dma_rmb();
		deliver(eq, eqe);
		WRITE_ONCE(eqe->owner, MTHCA_OWNER_HARDWARE);
		if (++eq->consumed % MTHCA_EQ_SLACK == 0)
			report_consumed(eq);
	}

	if (eq->consumed == start)
		return false;
	report_consumed(eq);
	return true;
}

/* Sources disagree on whether firmware that reserves no EQ keeps EQ 0. */
static u32 first_eq(struct mthca_dev *dev)
{
	return max(dev->tables[MTHCA_EQC].reserved, 1);
}

unsigned int mthca_most_eqs(struct mthca_dev *dev)
{
	return MTHCA_NUM_EQS - first_eq(dev);
}

/* The completion EQs share the CQs out, and a CQ has at most one event outstanding. */
static u32 cqs_per_eq(struct mthca_dev *dev)
{
	const struct mthca_table *cqs = &dev->tables[MTHCA_CQC];

	return DIV_ROUND_UP(cqs->count - cqs->reserved, mthca_completion_vectors(dev));
}

static u32 eq_size(struct mthca_dev *dev, int role)
{
	if (role == MTHCA_EQ_ASYNC || role == MTHCA_EQ_COMMAND)
		return role == MTHCA_EQ_ASYNC ? MTHCA_ASYNC_EQES : MTHCA_COMMAND_EQES;
	return min_t(u32, roundup_pow_of_two(cqs_per_eq(dev) + MTHCA_EQ_SLACK), dev->limits.eqes);
}

/* For a CQ that has its number, so that some EQ has room, if not the one that it asks for */
struct mthca_eq *mthca_join_eq(struct mthca_dev *dev, unsigned int vector)
{
	unsigned int vectors = mthca_completion_vectors(dev);

	for (;; vector++) {
		struct mthca_eq *eq = mthca_completion_eq(dev, vector % vectors);

		if (atomic_dec_if_positive(&eq->room) >= 0)
			return eq;
	}
}

/* While commands are polled */
int mthca_route_commands(struct mthca_dev *dev, unsigned int role)
{
	return mthca_cmd(dev, MTHCA_CMD(MAP_EQ, .modifier = dev->eqs[role].number,
					.value = BIT(MTHCA_EVENT_COMMAND)));
}

/* Completion events go where their CQ says, and need no mapping. */
static u64 event_mask(struct mthca_dev *dev, int role)
{
	if (role == MTHCA_EQ_ASYNC)
		return MTHCA_ASYNC_EVENTS | (dev->limits.has_srq ? MTHCA_SRQ_EVENTS : 0);
	return role == MTHCA_EQ_COMMAND ? BIT(MTHCA_EVENT_COMMAND) : 0;
}

static int start_eq(struct mthca_eq *eq, int role)
{
	struct mthca_dev *dev = eq->dev;
	u32 log_size = ilog2(eq->size);
	struct mthca_eq_context context = {
		.flags = cpu_to_be32(EQC_HARDWARE_OWNED | EQC_TRANSLATE | EQC_ARMED),
		.log_size_uar = cpu_to_be32(FIELD_PREP(EQC_LOG_SIZE, log_size)),
		.interrupt = cpu_to_be32(dev->msix ? EQC_MSIX | role : dev->intx_pin),
		.lkey = cpu_to_be32(eq->ring.lkey),
	};

	dev->gen->describe_eq(dev, &context);
	for (u32 i = 0; i < eq->size; i++)
		eqe_at(eq, i)->owner = MTHCA_OWNER_HARDWARE;
	return mthca_cmd(dev, MTHCA_CMD(SW2HW_EQ, .modifier = eq->number, MTHCA_IN(context)));
}

static void stop_eq(struct mthca_eq *eq)
{
	mthca_cmd_reclaim(eq->dev, MTHCA_CMD(HW2SW_EQ, .modifier = eq->number, .has_output = true));
}

static int create_eq(struct mthca_dev *dev, int role)
{
	struct mthca_eq *eq = &dev->eqs[role];
	u64 events = event_mask(dev, role);
	int err;

	eq->dev = dev;
	eq->consumed = 0;
	eq->size = eq_size(dev, role);
	eq->number = first_eq(dev) + role;
	atomic_set(&eq->room, cqs_per_eq(dev));

	err = mthca_alloc_ring(dev, &eq->ring, eq->size * sizeof(struct mthca_eqe), dev->own_pd,
			       IB_ACCESS_LOCAL_WRITE);
	if (err)
		return err;
	err = start_eq(eq, role);
	if (err)
		goto free_ring;
	if (events)
		err = mthca_cmd(dev, MTHCA_CMD(MAP_EQ, .modifier = eq->number, .value = events));
	if (err)
		goto stop;
	return 0;

stop:
	stop_eq(eq);
free_ring:
	mthca_free_ring(dev, &eq->ring);
	return err;
}

static void destroy_eqs_below(struct mthca_dev *dev, int role)
{
	while (role--) {
		struct mthca_eq *eq = &dev->eqs[role];
		u64 events = event_mask(dev, role);

		if (events)
			mthca_cmd_reclaim(dev, MTHCA_CMD(MAP_EQ, .value = events,
							 .modifier = MAP_EQ_UNMAP | eq->number));
		stop_eq(eq);
		mthca_free_ring(dev, &eq->ring);
	}
}

/* The queues come armed, for the kind of interrupt that dev->msix names. */
int mthca_create_eqs(struct mthca_dev *dev)
{
	for (int role = 0; role < dev->nr_eqs; role++) {
		int err = create_eq(dev, role);

		if (err) {
			destroy_eqs_below(dev, role);
			return err;
		}
	}
	return 0;
}

void mthca_destroy_eqs(struct mthca_dev *dev)
{
	destroy_eqs_below(dev, dev->nr_eqs);
}
