// SPDX-License-Identifier: GPL-2.0
/* The connection manager: every input in every state, floods, and adapters that die */

#include <linux/bitfield.h>
#include <linux/unaligned.h>
#include <rdma/ib_sa.h>

#include "core/cm/conn.h"
#include "core/mad/send.h"
#include "fake_hca.h"

#define SERVICE		cpu_to_be64(0x1234)
#define PEER_GUID	cpu_to_be64(0x0002c90200000002)
#define OWN_QPN		0x405
#define UNKNOWN_ID	cpu_to_be32(0xffffffff)
#define STORAGE_PKEY	0x8001
#define LONG_TIME	24
#define SHORT_TIME	8
#define MARK		0x5a

/* Events are numbered from 0, and a table's empty cell must mean none. */
#define TOLD(event)	(IB_CM_##event + 1)

struct rig {
	struct kunit *test;
	struct fake_hca *hca;
	struct ib_cm_id *listener;
	struct completion gate;		/* the handler waits here */
	bool reject;
	int requests;

	/* The one connection, which also uses its peer's ID for a QP number */
	struct ib_cm_id *id;
	u32 peer_id;
	u32 own_id;
	bool is_active;
	u8 ack_time;
	u16 pkey;			/* that its request names */

	/* Since forget() was last called */
	int events;
	int told;
	u8 private_data;		/* the first byte of the last event's */
	int messages;
	struct ib_mad sent;
};

static int on_event(struct ib_cm_id *id, const struct ib_cm_event *event)
{
	struct rig *rig = id->context;

	wait_for_completion(&rig->gate);
	if (event->event == IB_CM_REQ_RECEIVED || event->event == IB_CM_SIDR_REQ_RECEIVED) {
		rig->requests++;
		if (rig->reject)
			return -EPERM;
		rig->id = id;
		rig->own_id = to_cm_conn(id)->local_id;
	}
	rig->events++;
	rig->private_data = event->private_data ? *(u8 *)event->private_data : 0;
	WRITE_ONCE(rig->told, event->event + 1);
	return 0;
}

static void destroy_id(struct ib_cm_id **id)
{
	if (!IS_ERR_OR_NULL(*id))
		ib_destroy_cm_id(*id);
	*id = NULL;
}

/* The last sends end soonest on a dead adapter. */
static void close_rig(void *context)
{
	struct rig *rig = context;

	complete_all(&rig->gate);
	destroy_id(&rig->listener);
	destroy_id(&rig->id);
	fake_event(rig->hca, IB_EVENT_DEVICE_FATAL);
}

static struct rig *listen_on(struct fake_hca *hca)
{
	struct kunit *test = hca->test;
	struct rig *rig = test_alloc(test, sizeof(*rig));

	rig->test = test;
	rig->ack_time = LONG_TIME;
	rig->pkey = IB_DEFAULT_PKEY_FULL;
	init_completion(&rig->gate);
	complete_all(&rig->gate);
	rig->hca = hca;
	test_defer(test, close_rig, rig);
	rig->listener = ib_create_cm_id(&hca->ib, on_event, rig);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, rig->listener);
	KUNIT_ASSERT_EQ(test, ib_cm_listen(rig->listener, SERVICE), 0);
	return rig;
}

static int open_rig(struct kunit *test)
{
	test->priv = listen_on(fake_create(test));
	return 0;
}

static int private_offset(enum cm_attribute attr_id)
{
	static const u8 offsets[] = { 140, 10, 84, 36, 8, 12, 8, 16, 96 };

	return offsets[attr_id - CM_REQ];
}

static void peer_sends(struct rig *rig, enum cm_attribute attr_id, const void *body, size_t len)
{
	struct ib_mad mad = {
		.mad_hdr = { IB_MGMT_BASE_VERSION, IB_MGMT_CLASS_CM, CM_CLASS_VERSION,
			     IB_MGMT_METHOD_SEND, .attr_id = cpu_to_be16(attr_id) },
	};

	memcpy(mad.data, body, len);
	mad.data[private_offset(attr_id)] = MARK;
	fake_receive(rig->hca, IB_QPT_GSI, &mad);
}

static struct cm_req request_of(struct rig *rig)
{
	return (struct cm_req){
		.ids.local = cpu_to_be32(rig->peer_id),
		.service_id = SERVICE,
		.ca_guid = PEER_GUID,
		.qpn_resp_res = be32_encode_bits(rig->peer_id, CM_QPN),
		.psn_timeout_retry = be32_encode_bits(LONG_TIME, CM_TIME_CODE),
		.pkey = cpu_to_be16(rig->pkey),
		.mtu_rnr_retry = FIELD_PREP(CM_REQ_MTU, IB_MTU_2048),
		.local_lid = cpu_to_be16(rig->hca->sender_lid),
		.remote_lid = cpu_to_be16(FAKE_LID),
		.remote_gid = rig->hca->gid,
		.ack_timeout = FIELD_PREP(CM_TIME_CODE, rig->ack_time),
	};
}

static enum cm_attribute kind_of(const struct ib_mad *mad)
{
	return be16_to_cpu(mad->mad_hdr.attr_id);
}

static void forget(struct rig *rig)
{
	rig->events = 0;
	rig->told = 0;
	rig->messages = 0;
	memset(&rig->sent, 0, sizeof(rig->sent));
}

static void let_handlers_run(struct rig *rig)
{
	fake_settle(rig->hca);
	/* The second round runs what the first has queued. */
	for (int i = 0; i < 2; i++)
		flush_workqueue(to_cm_conn(rig->listener)->cm->wq);
}

/* Takes all that has been sent. Messages are served in order, and any DREQ gets its DREP. */
static void collect(struct rig *rig)
{
	const struct cm_comm_ids marker = { UNKNOWN_ID, UNKNOWN_ID };
	struct ib_mad mad;

	let_handlers_run(rig);
	peer_sends(rig, CM_DREQ, &marker, sizeof(marker));
	for (;;) {
		fake_complete_send(rig->hca, IB_QPT_GSI, IB_WC_SUCCESS, &mad);
		if (!memcmp(mad.data, &marker, sizeof(marker)))
			break;
		rig->sent = mad;
		rig->messages++;
	}
	let_handlers_run(rig);
}

static void peer_does(struct rig *rig, enum cm_input input)
{
	struct cm_comm_ids ids = { cpu_to_be32(rig->peer_id), cpu_to_be32(rig->own_id) };
	struct cm_mra mra = {
		ids, FIELD_PREP(CM_MESSAGE_TYPE, rig->is_active ? CM_MESSAGE_REQ : CM_MESSAGE_REP),
		FIELD_PREP(CM_TIME_CODE, LONG_TIME)
	};
	struct cm_dreq dreq = { ids, be32_encode_bits(OWN_QPN, CM_QPN) };
	struct cm_rep rep = {
		ids, .qpn = be32_encode_bits(rig->peer_id, CM_QPN), .ca_guid = PEER_GUID,
		.psn = be32_encode_bits(77, CM_PSN), .responder_resources = 2, .initiator_depth = 1,
		.ack_delay = FIELD_PREP(CM_TIME_CODE, rig->ack_time),
	};
	struct cm_sidr_req sidr_req = { ids.local, cpu_to_be16(rig->pkey), .service_id = SERVICE };
	struct cm_req req = request_of(rig);

	if (input == CM_RECV_REQ)
		peer_sends(rig, CM_REQ, &req, sizeof(req));
	else if (input == CM_RECV_REP)
		peer_sends(rig, CM_REP, &rep, sizeof(rep));
	else if (input == CM_RECV_SIDR_REQ)
		peer_sends(rig, CM_SIDR_REQ, &sidr_req, sizeof(sidr_req));
	else if (input == CM_RECV_SIDR_REP)
		peer_sends(rig, CM_SIDR_REP, &ids.remote, sizeof(ids.remote));
	else if (input == CM_RECV_MRA)
		peer_sends(rig, CM_MRA, &mra, sizeof(mra));
	else if (input == CM_RECV_DREQ)
		peer_sends(rig, CM_DREQ, &dreq, sizeof(dreq));
	else if (input == CM_RECV_REJ)
		peer_sends(rig, CM_REJ, &ids, sizeof(ids));
	else
		peer_sends(rig, input == CM_RECV_RTU ? CM_RTU : CM_DREP, &ids, sizeof(ids));
}

static void wait_to_be_told(struct rig *rig)
{
	KUNIT_ASSERT_TRUE(rig->test, eventually(READ_ONCE(rig->told)));
}

static int send_request(struct rig *rig, enum ib_qp_type type)
{
	struct sa_path_rec path = {
		.sgid = rig->hca->gid,
		.ib = { cpu_to_be16(FAKE_PEER_LID), cpu_to_be16(FAKE_LID) },
		.pkey = cpu_to_be16(rig->pkey),
		.mtu = IB_MTU_2048,
	};
	struct ib_cm_sidr_req_param sidr = { &path, SERVICE, 60 * MSEC_PER_SEC };
	struct ib_cm_req_param req = {
		&path, SERVICE, OWN_QPN, type, .starting_psn = 55, .responder_resources = 4,
		.initiator_depth = 4, .remote_cm_response_timeout = LONG_TIME,
	};
	int err = type == IB_QPT_UD ? ib_send_cm_sidr_req(rig->id, &sidr) :
				      ib_send_cm_req(rig->id, &req);

	rig->own_id = to_cm_conn(rig->id)->local_id;
	return err;
}

/* Returns what a call of the consumer's returns. The timers run out at once, if they run. */
static int cause(struct rig *rig, enum cm_input input)
{
	struct ib_cm_rep_param rep = { .qp_num = OWN_QPN };
	struct cm_conn *conn = to_cm_conn(rig->id);

	switch (input) {
	case CM_LISTEN:
		return ib_cm_listen(rig->id, ~SERVICE);
	case CM_SEND_REQ:
		return send_request(rig, IB_QPT_RC);
	case CM_SEND_SIDR_REQ:
		return send_request(rig, IB_QPT_UD);
	case CM_SEND_SIDR_REP:
		return ib_send_cm_sidr_rep(rig->id, &(struct ib_cm_sidr_rep_param){});
	case CM_SEND_RTU:
		return ib_send_cm_rtu(rig->id, &(u8){ MARK }, 1);
	case CM_SEND_REP:
		return ib_send_cm_rep(rig->id, &rep);
	case CM_SEND_REJ:
		return ib_send_cm_rej(rig->id, IB_CM_REJ_CONSUMER_DEFINED, NULL, 0, NULL, 0);
	case CM_SEND_DREQ:
		return ib_send_cm_dreq(rig->id, NULL, 0);
	case CM_SEND_DREP:
		return ib_send_cm_drep(rig->id, NULL, 0);
	case CM_COMM_EST:
		return ib_cm_notify(rig->id, IB_EVENT_COMM_EST) == -EINVAL;
	case CM_TIMEOUT:
		if (conn->pending_mad && !ib_modify_mad(conn->pending_mad, 1))
			wait_to_be_told(rig);
		return 0;
	case CM_TIMEWAIT_EXIT:
		flush_delayed_work(&conn->timewait_work);
		return 0;
	default:
		peer_does(rig, input);
		return 0;
	}
}

struct outcome {
	enum cm_state next;		/* 0: unchanged, and a consumer's call is refused */
	int told;
	enum cm_attribute sent;
};

static const struct stage {
	const char *name;
	enum cm_state state;
	enum cm_input way[5];		/* CM_LISTEN ends it */
	enum cm_attribute on_destroy;	/* when its ID is destroyed */
	struct outcome outcomes[CM_INPUTS];
} stages[] = {
	{ "REQ received", IB_CM_REQ_RCVD, { CM_RECV_REQ }, CM_REJ, {
		[CM_SEND_REP]	= { IB_CM_REP_SENT, 0, CM_REP },
		[CM_SEND_REJ]	= { IB_CM_IDLE, 0, CM_REJ },
		[CM_RECV_REJ]	= { IB_CM_IDLE, TOLD(REJ_RECEIVED) },
	} },
	{ "REP sent", IB_CM_REP_SENT, { CM_RECV_REQ, CM_SEND_REP }, CM_REJ, {
		[CM_SEND_REJ]	= { IB_CM_IDLE, 0, CM_REJ },
		[CM_RECV_MRA]	= { IB_CM_MRA_REP_RCVD, TOLD(MRA_RECEIVED) },
		[CM_RECV_REJ]	= { IB_CM_IDLE, TOLD(REJ_RECEIVED) },
		[CM_RECV_RTU]	= { IB_CM_ESTABLISHED, TOLD(RTU_RECEIVED) },
		[CM_COMM_EST]	= { IB_CM_ESTABLISHED, TOLD(USER_ESTABLISHED) },
		[CM_RECV_DREQ]	= { IB_CM_DREQ_RCVD, TOLD(DREQ_RECEIVED) },
		[CM_TIMEOUT]	= { IB_CM_IDLE, TOLD(REP_ERROR) },
	} },
	{ "REP acknowledged", IB_CM_MRA_REP_RCVD,
	  { CM_RECV_REQ, CM_SEND_REP, CM_RECV_MRA }, CM_REJ, {
		[CM_SEND_REJ]	= { IB_CM_IDLE, 0, CM_REJ },
		[CM_RECV_REJ]	= { IB_CM_IDLE, TOLD(REJ_RECEIVED) },
		[CM_RECV_RTU]	= { IB_CM_ESTABLISHED, TOLD(RTU_RECEIVED) },
		[CM_COMM_EST]	= { IB_CM_ESTABLISHED, TOLD(USER_ESTABLISHED) },
		[CM_RECV_DREQ]	= { IB_CM_DREQ_RCVD, TOLD(DREQ_RECEIVED) },
		[CM_TIMEOUT]	= { IB_CM_IDLE, TOLD(REP_ERROR) },
	} },
	{ "established", IB_CM_ESTABLISHED, { CM_RECV_REQ, CM_SEND_REP, CM_RECV_RTU }, CM_DREQ, {
		[CM_SEND_DREQ]	= { IB_CM_DREQ_SENT, 0, CM_DREQ },
		[CM_RECV_REJ]	= { IB_CM_TIMEWAIT, TOLD(REJ_RECEIVED) },
		[CM_RECV_DREQ]	= { IB_CM_DREQ_RCVD, TOLD(DREQ_RECEIVED) },
	} },
	{ "DREQ sent", IB_CM_DREQ_SENT,
	  { CM_RECV_REQ, CM_SEND_REP, CM_RECV_RTU, CM_SEND_DREQ }, 0, {
		[CM_RECV_REJ]	= { IB_CM_TIMEWAIT, TOLD(REJ_RECEIVED) },
		[CM_RECV_DREQ]	= { IB_CM_DREQ_RCVD, TOLD(DREQ_RECEIVED) },
		[CM_RECV_DREP]	= { IB_CM_TIMEWAIT, TOLD(DREP_RECEIVED) },
		[CM_TIMEOUT]	= { IB_CM_TIMEWAIT, TOLD(DREQ_ERROR) },
	} },
	{ "DREQ received", IB_CM_DREQ_RCVD, { CM_RECV_REQ, CM_SEND_REP, CM_RECV_DREQ }, CM_DREP, {
		[CM_SEND_DREP]	= { IB_CM_TIMEWAIT, 0, CM_DREP },
	} },
	{ "time wait", IB_CM_TIMEWAIT,
	  { CM_RECV_REQ, CM_SEND_REP, CM_RECV_DREQ, CM_SEND_DREP }, 0, {
		[CM_RECV_REQ]	= { 0, TOLD(REQ_RECEIVED) },
		[CM_RECV_DREQ]	= { 0, 0, CM_DREP },
		[CM_TIMEWAIT_EXIT] = { IB_CM_IDLE, TOLD(TIMEWAIT_EXIT) },
	} },
	{ "rejected", IB_CM_IDLE, { CM_RECV_REQ, CM_SEND_REJ }, 0, {
		[CM_RECV_REQ]	= { 0, TOLD(REQ_RECEIVED) },
		[CM_RECV_DREQ]	= { 0, 0, CM_DREP },
	} },
	{ "REQ sent", IB_CM_REQ_SENT, { CM_SEND_REQ }, CM_REJ, {
		[CM_SEND_REJ]	= { IB_CM_IDLE, 0, CM_REJ },
		[CM_RECV_REQ]	= { 0, TOLD(REQ_RECEIVED) },
		[CM_RECV_MRA]	= { IB_CM_MRA_REQ_RCVD, TOLD(MRA_RECEIVED) },
		[CM_RECV_REJ]	= { IB_CM_IDLE, TOLD(REJ_RECEIVED) },
		[CM_RECV_REP]	= { IB_CM_REP_RCVD, TOLD(REP_RECEIVED) },
		[CM_TIMEOUT]	= { IB_CM_IDLE, TOLD(REQ_ERROR) },
	} },
	{ "REQ acknowledged", IB_CM_MRA_REQ_RCVD, { CM_SEND_REQ, CM_RECV_MRA }, CM_REJ, {
		[CM_SEND_REJ]	= { IB_CM_IDLE, 0, CM_REJ },
		[CM_RECV_REQ]	= { 0, TOLD(REQ_RECEIVED) },
		[CM_RECV_REJ]	= { IB_CM_IDLE, TOLD(REJ_RECEIVED) },
		[CM_RECV_REP]	= { IB_CM_REP_RCVD, TOLD(REP_RECEIVED) },
		[CM_TIMEOUT]	= { IB_CM_IDLE, TOLD(REQ_ERROR) },
	} },
	{ "REP received", IB_CM_REP_RCVD, { CM_SEND_REQ, CM_RECV_REP }, CM_REJ, {
		[CM_SEND_RTU]	= { IB_CM_ESTABLISHED, 0, CM_RTU },
		[CM_SEND_REJ]	= { IB_CM_IDLE, 0, CM_REJ },
		[CM_RECV_REJ]	= { IB_CM_TIMEWAIT, TOLD(REJ_RECEIVED) },
	} },
	{ "RTU sent", IB_CM_ESTABLISHED, { CM_SEND_REQ, CM_RECV_REP, CM_SEND_RTU }, CM_DREQ, {
		[CM_SEND_DREQ]	= { IB_CM_DREQ_SENT, 0, CM_DREQ },
		[CM_RECV_REJ]	= { IB_CM_TIMEWAIT, TOLD(REJ_RECEIVED) },
		[CM_RECV_REP]	= { 0, 0, CM_RTU },
		[CM_RECV_DREQ]	= { IB_CM_DREQ_RCVD, TOLD(DREQ_RECEIVED) },
	} },
	{ "SIDR_REQ sent", IB_CM_SIDR_REQ_SENT, { CM_SEND_SIDR_REQ }, 0, {
		[CM_RECV_REQ]	= { 0, TOLD(REQ_RECEIVED) },
		[CM_RECV_DREQ]	= { 0, 0, CM_DREP },
		[CM_RECV_SIDR_REP] = { IB_CM_IDLE, TOLD(SIDR_REP_RECEIVED) },
		[CM_TIMEOUT]	= { IB_CM_IDLE, TOLD(SIDR_REQ_ERROR) },
	} },
	{ "SIDR_REQ received", IB_CM_SIDR_REQ_RCVD, { CM_RECV_SIDR_REQ }, CM_SIDR_REP, {
		[CM_SEND_SIDR_REP] = { IB_CM_IDLE, 0, CM_SIDR_REP },
		[CM_RECV_REQ]	= { 0, TOLD(REQ_RECEIVED) },
	} },
};

KUNIT_ARRAY_PARAM_DESC(stages, stages, name);

static const struct stage *stage_for(enum cm_state state)
{
	const struct stage *stage = stages;

	while (stage->state != state)
		stage++;
	return stage;
}

static struct ib_cm_id *reach(struct rig *rig, const struct stage *stage)
{
	rig->peer_id++;
	rig->is_active = stage->way[0] <= CM_SEND_SIDR_REQ;
	if (rig->is_active)
		rig->id = ib_create_cm_id(&rig->hca->ib, on_event, rig);
	else
		peer_does(rig, stage->way[0]);
	collect(rig);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(rig->test, rig->id);

	for (int i = !rig->is_active; stage->way[i] != CM_LISTEN; i++) {
		KUNIT_ASSERT_EQ(rig->test, cause(rig, stage->way[i]), 0);
		collect(rig);
	}
	KUNIT_ASSERT_EQ(rig->test, to_cm_conn(rig->id)->state, stage->state);
	forget(rig);
	return rig->id;
}

/* A SIDR_REQ has nothing to do with a connection, so it is new unless it is a duplicate. */
static const struct outcome *outcome_of(const struct stage *stage, enum cm_input input)
{
	static const struct outcome new_request = { 0, TOLD(SIDR_REQ_RECEIVED) };

	if (input == CM_RECV_SIDR_REQ && stage->state != IB_CM_SIDR_REQ_RCVD)
		return &new_request;
	return &stage->outcomes[input];
}

static void every_input_in_every_state(struct kunit *test)
{
	const struct stage *stage = test->param_value;
	struct rig *rig = test->priv;

	for (enum cm_input input = 0; input < CM_INPUTS; input++) {
		const struct outcome *due = outcome_of(stage, input);
		struct ib_cm_id *id = reach(rig, stage);
		bool refused = input <= CM_SEND_SIDR_REP && !due->next;

		KUNIT_EXPECT_EQ_MSG(test, cause(rig, input), refused ? -EINVAL : 0,
				    "input %d", input);
		collect(rig);
		KUNIT_EXPECT_EQ_MSG(test, to_cm_conn(id)->state, due->next ?: stage->state,
				    "input %d", input);
		KUNIT_EXPECT_EQ_MSG(test, rig->told, due->told, "input %d", input);
		KUNIT_EXPECT_EQ_MSG(test, kind_of(&rig->sent), due->sent, "input %d", input);
		if (due->told && input != CM_COMM_EST && input < CM_TIMEOUT)
			KUNIT_EXPECT_EQ_MSG(test, rig->private_data, MARK, "input %d", input);
		KUNIT_EXPECT_LE(test, max(rig->events, rig->messages), 1);

		/* A connection that is over no longer makes its request a duplicate. */
		if (rig->id != id)
			ib_destroy_cm_id(id);
		destroy_id(&rig->id);
	}
}

static void destroying_tells_the_peer_once(struct kunit *test)
{
	const struct stage *stage = test->param_value;
	struct rig *rig = test->priv;

	reach(rig, stage);
	destroy_id(&rig->id);
	collect(rig);
	KUNIT_EXPECT_EQ(test, kind_of(&rig->sent), stage->on_destroy);
	KUNIT_EXPECT_EQ(test, rig->messages, !!stage->on_destroy);
	KUNIT_EXPECT_EQ(test, rig->events, 0);
}

/* The driver has not noticed, so the final message is posted and never completes. */
static void dead_adapter_delays_removal(struct kunit *test)
{
	struct rig *rig = test->priv;
	unsigned long start;

	reach(rig, test->param_value);
	WRITE_ONCE(rig->hca->dead, true);
	start = jiffies;
	destroy_id(&rig->id);
	destroy_id(&rig->listener);
	ib_unregister_device(&rig->hca->ib);
	KUNIT_EXPECT_LT(test, jiffies - start, MAD_SQ_STALL_TIMEOUT);
	KUNIT_EXPECT_EQ(test, atomic_read(&rig->hca->objects), 0);
}

static void fatal_error_leaves_a_reply_unanswered(struct kunit *test)
{
	struct rig *rig = test->priv;

	reach(rig, stage_for(IB_CM_REP_SENT));
	WRITE_ONCE(rig->hca->dead, true);
	fake_event(rig->hca, IB_EVENT_DEVICE_FATAL);
	wait_to_be_told(rig);
	KUNIT_EXPECT_EQ(test, rig->told, TOLD(REP_ERROR));
}

static void time_wait_ends_by_itself(struct kunit *test)
{
	struct rig *rig = test->priv;

	rig->ack_time = SHORT_TIME;
	reach(rig, stage_for(IB_CM_DREQ_RCVD));
	KUNIT_ASSERT_EQ(test, cause(rig, CM_SEND_DREP), 0);
	wait_to_be_told(rig);
	KUNIT_EXPECT_EQ(test, rig->told, TOLD(TIMEWAIT_EXIT));
}

static void slow_consumer_asks_for_time(struct kunit *test)
{
	struct rig *rig = test->priv;

	for (int is_active = 0; is_active < 2; is_active++) {
		reach(rig, stage_for(is_active ? IB_CM_REP_RCVD : IB_CM_REQ_RCVD));
		KUNIT_ASSERT_EQ(test, ib_prepare_cm_mra(rig->id), 0);
		collect(rig);
		KUNIT_EXPECT_EQ(test, rig->messages, 0);
		peer_does(rig, is_active ? CM_RECV_REP : CM_RECV_REQ);
		collect(rig);
		KUNIT_EXPECT_EQ(test, kind_of(&rig->sent), CM_MRA);
		KUNIT_EXPECT_EQ(test, rig->sent.data[8] >> 6, is_active);
		destroy_id(&rig->id);
	}
}

static void active_qp_takes_the_terms_of_the_reply(struct kunit *test)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_RTS };
	struct rig *rig = test->priv;
	int mask;

	reach(rig, stage_for(IB_CM_REQ_SENT));
	KUNIT_EXPECT_EQ(test, ib_cm_init_qp_attr(rig->id, &attr, &mask), -EINVAL);
	peer_does(rig, CM_RECV_REP);
	collect(rig);
	KUNIT_ASSERT_EQ(test, ib_cm_init_qp_attr(rig->id, &attr, &mask), 0);
	KUNIT_EXPECT_TRUE(test, ib_modify_qp_is_ok(IB_QPS_RTR, IB_QPS_RTS, IB_QPT_RC, mask));
	KUNIT_EXPECT_TRUE(test, attr.rq_psn == 55 && attr.sq_psn == 77);
	KUNIT_EXPECT_TRUE(test, attr.max_rd_atomic == 2 && attr.max_dest_rd_atomic == 1);
	KUNIT_EXPECT_EQ(test, attr.timeout, LONG_TIME);

	/* A lost RTU is sent again whole. */
	KUNIT_ASSERT_EQ(test, cause(rig, CM_SEND_RTU), 0);
	peer_does(rig, CM_RECV_REP);
	collect(rig);
	KUNIT_EXPECT_TRUE(test, rig->messages == 2 && rig->sent.data[8] == MARK);
}

static void unreliable_connection(struct kunit *test)
{
	struct rig *rig = test->priv;
	int mask;

	rig->id = ib_create_cm_id(&rig->hca->ib, on_event, rig);
	KUNIT_ASSERT_EQ(test, send_request(rig, IB_QPT_UC), 0);
	collect(rig);
	KUNIT_EXPECT_EQ(test, rig->sent.data[43] & 6, 2);
	peer_does(rig, CM_RECV_REP);
	collect(rig);
	for (enum ib_qp_state state = IB_QPS_INIT; state <= IB_QPS_RTS; state++) {
		struct ib_qp_attr attr = { .qp_state = state };

		KUNIT_ASSERT_EQ(test, ib_cm_init_qp_attr(rig->id, &attr, &mask), 0);
		KUNIT_EXPECT_TRUE(test, ib_modify_qp_is_ok(state - 1, state, IB_QPT_UC, mask));
	}
}

/* The REP's work request completes only after the DREQ has been posted. */
static void late_completion_ends_the_next_message(struct kunit *test)
{
	struct rig *rig = test->priv;

	reach(rig, stage_for(IB_CM_REQ_RCVD));
	KUNIT_ASSERT_EQ(test, cause(rig, CM_SEND_REP), 0);
	peer_does(rig, CM_RECV_RTU);
	let_handlers_run(rig);
	KUNIT_ASSERT_EQ(test, cause(rig, CM_SEND_DREQ), 0);
	collect(rig);
	KUNIT_EXPECT_EQ(test, rig->told, TOLD(RTU_RECEIVED));
	KUNIT_EXPECT_EQ(test, to_cm_conn(rig->id)->state, IB_CM_DREQ_SENT);
	KUNIT_EXPECT_NOT_NULL(test, to_cm_conn(rig->id)->pending_mad);
}

static int turn_away(struct ib_cm_id *id, const struct ib_cm_event *event)
{
	return -ENOMEM;
}

/* Its handler keeps quiet, so a REJ shows that there is no listener. */
static void shared_listener_stays_for_its_last_user(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct ib_device *device = &rig->hca->ib;
	struct ib_cm_id *shared = ib_cm_insert_listen(device, turn_away, ~SERVICE);
	struct cm_req req = request_of(rig);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, shared);
	KUNIT_EXPECT_PTR_EQ(test, ib_cm_insert_listen(device, turn_away, ~SERVICE), shared);
	KUNIT_EXPECT_EQ(test, PTR_ERR(ib_cm_insert_listen(device, on_event, ~SERVICE)), -EBUSY);
	KUNIT_EXPECT_EQ(test, PTR_ERR(ib_cm_insert_listen(device, on_event, SERVICE)), -EBUSY);
	req.service_id = ~SERVICE;
	for (int users = 1; users >= 0; users--) {
		ib_destroy_cm_id(shared);
		peer_sends(rig, CM_REQ, &req, sizeof(req));
		collect(rig);
		KUNIT_EXPECT_EQ(test, kind_of(&rig->sent), users ? 0 : CM_REJ);
	}
}

static int count_event(struct ib_cm_id *id, const struct ib_cm_event *event)
{
	complete(id->context);
	return 0;
}

static void stuck_handler_stops_another_connection(struct kunit *test)
{
	struct completion *answered = test_alloc(test, sizeof(*answered));
	struct rig *rig = test->priv;

	init_completion(answered);
	rig->reject = true;
	reinit_completion(&rig->gate);
	peer_does(rig, CM_RECV_REQ);
	rig->id = ib_create_cm_id(&rig->hca->ib, count_event, answered);
	KUNIT_ASSERT_EQ(test, send_request(rig, IB_QPT_RC), 0);
	rig->peer_id++;
	peer_does(rig, CM_RECV_REP);
	KUNIT_EXPECT_TRUE(test, eventually(completion_done(answered)));
	destroy_id(&rig->id);
	KUNIT_EXPECT_EQ(test, READ_ONCE(rig->requests), 0);
}

static void message_with_wrong_ids_ends_a_connection(struct kunit *test)
{
	struct rig *rig = test->priv;

	reach(rig, stage_for(IB_CM_ESTABLISHED));
	rig->peer_id++;
	peer_does(rig, CM_RECV_REJ);
	peer_does(rig, CM_RECV_DREQ);
	rig->peer_id--;
	rig->own_id++;
	peer_does(rig, CM_RECV_REJ);
	peer_does(rig, CM_RECV_DREQ);
	collect(rig);
	KUNIT_EXPECT_EQ(test, rig->events, 0);
	KUNIT_EXPECT_EQ(test, to_cm_conn(rig->id)->state, IB_CM_ESTABLISHED);
}

static void join_storage_partition(struct rig *rig)
{
	rig->hca->pkeys[1] = STORAGE_PKEY;
	fake_event(rig->hca, IB_EVENT_PKEY_CHANGE);
}

static void request_names_a_partition_that_it_did_not_come_through(struct kunit *test)
{
	struct rig *rig = test->priv;

	join_storage_partition(rig);
	rig->pkey = STORAGE_PKEY;
	peer_does(rig, CM_RECV_REQ);
	collect(rig);
	KUNIT_ASSERT_EQ(test, rig->requests, 0);
	KUNIT_EXPECT_EQ(test, kind_of(&rig->sent), CM_REJ);

	/* A limited member names the same partition. */
	rig->pkey = STORAGE_PKEY & ~BIT(15);
	rig->hca->sender_pkey_index = 1;
	reach(rig, stage_for(IB_CM_ESTABLISHED));
}

static const struct stranger {
	const char *name;
	u16 lid;
	u16 pkey_index;
	bool is_behind_same_router;
} strangers[] = {
	{ "another LID", FAKE_PEER_LID + 8, 0 },
	{ "another partition", FAKE_PEER_LID, 1 },
	{ "another GID behind a router", FAKE_PEER_LID, 0, true },
};

KUNIT_ARRAY_PARAM_DESC(strangers, strangers, name);

/* Returns the connection of the usual peer. What is sent from now on is the stranger's. */
static struct cm_conn *connect_and_become(struct rig *rig, const struct stranger *stranger)
{
	join_storage_partition(rig);
	rig->hca->sender_guid = stranger->is_behind_same_router ? be64_to_cpu(PEER_GUID) : 0;
	reach(rig, stage_for(IB_CM_ESTABLISHED));
	rig->hca->sender_guid += stranger->is_behind_same_router;
	rig->hca->sender_lid = stranger->lid;
	rig->hca->sender_pkey_index = stranger->pkey_index;
	rig->pkey = rig->hca->pkeys[stranger->pkey_index];
	return to_cm_conn(rig->id);
}

static void peer_times_out(struct rig *rig)
{
	struct cm_rej rej = {
		.ids.local = cpu_to_be32(rig->peer_id),
		.reason = cpu_to_be16(IB_CM_REJ_TIMEOUT),
		.ari_length = FIELD_PREP(CM_REJ_ARI_LENGTH, sizeof(__be64)),
	};

	put_unaligned(PEER_GUID, (__be64 *)rej.ari);
	peer_sends(rig, CM_REJ, &rej, sizeof(rej));
}

static void stranger_ends_a_connection(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct cm_conn *conn = connect_and_become(rig, test->param_value);

	peer_times_out(rig);
	peer_does(rig, CM_RECV_REJ);
	peer_does(rig, CM_RECV_DREQ);
	collect(rig);
	KUNIT_EXPECT_EQ(test, rig->events, 0);
	KUNIT_EXPECT_EQ(test, conn->state, IB_CM_ESTABLISHED);

	rig->hca->sender_lid = FAKE_PEER_LID;
	rig->hca->sender_pkey_index = 0;
	if (rig->hca->sender_guid)
		rig->hca->sender_guid = be64_to_cpu(PEER_GUID);
	peer_times_out(rig);
	collect(rig);
	KUNIT_EXPECT_EQ(test, rig->told, TOLD(REJ_RECEIVED));
}

/* This is also an initiator that has rebooted and got a new LID. */
static void stranger_claims_a_guid_and_qp_number(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct cm_conn *conn = connect_and_become(rig, test->param_value);
	struct cm_req req = request_of(rig);

	/* First under a new ID, which would make it stale; then under the same, a duplicate */
	for (int same_id = 0; same_id < 2; same_id++) {
		req.ids.local = cpu_to_be32(rig->peer_id + !same_id);
		rig->id = NULL;
		peer_sends(rig, CM_REQ, &req, sizeof(req));
		collect(rig);
		KUNIT_EXPECT_NOT_NULL(test, rig->id);
		KUNIT_EXPECT_EQ(test, conn->state, IB_CM_ESTABLISHED);
		destroy_id(&rig->id);
	}
	rig->id = &conn->id;
}

static void peer_uses_another_of_its_lids(struct kunit *test)
{
	struct rig *rig = test->priv;

	rig->hca->port.lmc = 1;
	fake_event(rig->hca, IB_EVENT_LID_CHANGE);
	rig->hca->sender_lid = 4;
	reach(rig, stage_for(IB_CM_ESTABLISHED));
	rig->hca->sender_lid = 5;
	peer_does(rig, CM_RECV_DREQ);
	collect(rig);
	KUNIT_EXPECT_EQ(test, rig->told, TOLD(DREQ_RECEIVED));
}

/* First the consumer is slow, so REQs pile up; then the link is, so the REJs do. */
static void flood_of_requests_fills_memory(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct mad_qp *qp = &fake_mad_port(rig->hca)->qps[IB_QPT_GSI];
	u64 mark = log_mark();
	int lines;

	rig->reject = true;
	reinit_completion(&rig->gate);
	for (rig->peer_id = 1; rig->peer_id <= CM_MAX_BACKLOG + 200; rig->peer_id++)
		peer_does(rig, CM_RECV_REQ);
	fake_settle(rig->hca);
	lines = log_count(mark, "dropped a CM message from LID 1: too many are queued");
	KUNIT_EXPECT_GT(test, lines, 0);
	KUNIT_EXPECT_LT(test, lines, 50);

	complete_all(&rig->gate);
	let_handlers_run(rig);
	KUNIT_EXPECT_EQ(test, READ_ONCE(qp->nr_queued), fake_receive_queue_size(rig->hca));

	/* The marker's answer needs room in the queue. */
	for (int i = 0; i < 2; i++)
		fake_complete_send(rig->hca, IB_QPT_GSI, IB_WC_SUCCESS, NULL);
	fake_settle(rig->hca);
	collect(rig);
	KUNIT_EXPECT_EQ(test, rig->requests, CM_MAX_BACKLOG);
	KUNIT_EXPECT_EQ(test, kind_of(&rig->sent), CM_REJ);

	rig->reject = false;
	reach(rig, stage_for(IB_CM_ESTABLISHED));
}

static void open_gate(void *gate)
{
	complete_all(gate);
}

static void close_and_remove(void *context)
{
	struct rig *rig = context;

	close_rig(rig);
	ib_unregister_device(&rig->hca->ib);
}

/* The first adapter's handler is stuck, and its backlog is full. */
static void stuck_login_stops_another_adapter(struct kunit *test)
{
	struct rig *stuck = test->priv, *other;
	struct fake_hca *hca = fake_alloc_beside(stuck->hca);

	KUNIT_ASSERT_EQ(test, fake_register(hca), 0);
	other = listen_on(hca);
	stuck->reject = true;
	reinit_completion(&stuck->gate);
	test_defer(test, open_gate, &stuck->gate);
	for (stuck->peer_id = 1; stuck->peer_id <= CM_MAX_BACKLOG; stuck->peer_id++)
		peer_does(stuck, CM_RECV_REQ);
	fake_settle(stuck->hca);

	reach(other, stage_for(IB_CM_ESTABLISHED));
	KUNIT_EXPECT_TRUE(test, job_ends(job_start(test, close_and_remove, other)));
	KUNIT_EXPECT_EQ(test, READ_ONCE(stuck->requests), 0);
	complete_all(&stuck->gate);
}

static struct kunit_case cm_cases[] = {
	KUNIT_CASE_PARAM(every_input_in_every_state, stages_gen_params),
	KUNIT_CASE_PARAM(destroying_tells_the_peer_once, stages_gen_params),
	KUNIT_CASE_PARAM(dead_adapter_delays_removal, stages_gen_params),
	KUNIT_CASE(fatal_error_leaves_a_reply_unanswered),
	KUNIT_CASE(time_wait_ends_by_itself),
	KUNIT_CASE(slow_consumer_asks_for_time),
	KUNIT_CASE(active_qp_takes_the_terms_of_the_reply),
	KUNIT_CASE(unreliable_connection),
	KUNIT_CASE(late_completion_ends_the_next_message),
	KUNIT_CASE(shared_listener_stays_for_its_last_user),
	KUNIT_CASE(stuck_handler_stops_another_connection),
	KUNIT_CASE(message_with_wrong_ids_ends_a_connection),
	KUNIT_CASE(request_names_a_partition_that_it_did_not_come_through),
	KUNIT_CASE_PARAM(stranger_ends_a_connection, strangers_gen_params),
	KUNIT_CASE_PARAM(stranger_claims_a_guid_and_qp_number, strangers_gen_params),
	KUNIT_CASE(peer_uses_another_of_its_lids),
	KUNIT_CASE_SLOW(flood_of_requests_fills_memory),
	KUNIT_CASE_SLOW(stuck_login_stops_another_adapter),
	{ }
};

static struct kunit_suite cm_suite = {
	.name = "ib_cm",
	.init = open_rig,
	.test_cases = cm_cases,
};

kunit_test_suite(cm_suite);
