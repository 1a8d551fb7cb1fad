// SPDX-License-Identifier: GPL-2.0
/* The moves of a queue pair, against the architecture's own table */

#include <rdma/ib_verbs.h>

#include "support.h"

#define LAST_ATTRIBUTE	IB_QP_DEST_QPN

static const enum ib_qp_type types[] = { IB_QPT_SMI, IB_QPT_GSI, IB_QPT_RC, IB_QPT_UC, IB_QPT_UD };

/* The attributes that a move needs, or -1 if there is no such move */
static int needs(enum ib_qp_type type, enum ib_qp_state from, enum ib_qp_state to)
{
	bool rc = type == IB_QPT_RC, connected = rc || type == IB_QPT_UC;

	switch (to) {
	case IB_QPS_RESET:
		return 0;
	case IB_QPS_INIT:
		if (from != IB_QPS_RESET)
			return from == IB_QPS_INIT ? 0 : -1;
		return IB_QP_PKEY_INDEX | (connected ? IB_QP_ACCESS_FLAGS : IB_QP_QKEY) |
		       (connected || type == IB_QPT_UD ? IB_QP_PORT : 0);
	case IB_QPS_RTR:
		if (from != IB_QPS_INIT)
			return -1;
		return (connected ? IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN : 0) |
		       (rc ? IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER : 0);
	case IB_QPS_RTS:
		if (from == IB_QPS_RTS || from == IB_QPS_SQD)
			return 0;
		if (from != IB_QPS_RTR)
			return from == IB_QPS_SQE && !rc ? 0 : -1;
		return IB_QP_SQ_PSN | (rc ? IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY |
					    IB_QP_MAX_QP_RD_ATOMIC : 0);
	case IB_QPS_SQD:
		return from == IB_QPS_RTS || from == IB_QPS_SQD ? 0 : -1;
	case IB_QPS_ERR:
		return from == IB_QPS_RESET ? -1 : 0;
	default:
		return -1;
	}
}

typedef void move_check(struct kunit *test, enum ib_qp_type type, enum ib_qp_state from,
			enum ib_qp_state to, int needed);

static void check_every_move(struct kunit *test, move_check *check)
{
	for (int i = 0; i < ARRAY_SIZE(types); i++)
		for (enum ib_qp_state from = IB_QPS_RESET; from <= IB_QPS_ERR; from++)
			for (enum ib_qp_state to = IB_QPS_RESET; to <= IB_QPS_ERR; to++)
				check(test, types[i], from, to, needs(types[i], from, to));
}

static void expect_verdict(struct kunit *test, enum ib_qp_type type, enum ib_qp_state from,
			   enum ib_qp_state to, int mask, bool allowed)
{
	KUNIT_EXPECT_EQ_MSG(test, ib_modify_qp_is_ok(from, to, type, IB_QP_STATE | mask), allowed,
			    "type %d from %d to %d with %#x", type, from, to, mask);
}

/* A move that does not exist is refused with the attributes of any that does. */
static void check_existence(struct kunit *test, enum ib_qp_type type, enum ib_qp_state from,
			    enum ib_qp_state to, int needed)
{
	if (needed >= 0) {
		expect_verdict(test, type, from, to, needed, true);
		return;
	}
	for (enum ib_qp_state other = IB_QPS_RESET; other <= IB_QPS_ERR; other++)
		expect_verdict(test, type, from, to, max(needs(type, other, to), 0), false);
}

static void only_defined_moves_exist(struct kunit *test)
{
	check_every_move(test, check_existence);
}

static void check_missing(struct kunit *test, enum ib_qp_type type, enum ib_qp_state from,
			  enum ib_qp_state to, int needed)
{
	for (int attribute = 1; needed > 0 && attribute <= LAST_ATTRIBUTE; attribute <<= 1)
		if (needed & attribute)
			expect_verdict(test, type, from, to, needed & ~attribute, false);
}

static void missing_attribute_is_refused(struct kunit *test)
{
	check_every_move(test, check_missing);
}

static void check_foreign(struct kunit *test, enum ib_qp_type type, enum ib_qp_state from,
			  enum ib_qp_state to, int needed)
{
	int foreign = IB_QP_AV | IB_QP_ACCESS_FLAGS | IB_QP_DEST_QPN | IB_QP_MIN_RNR_TIMER;

	if (type == IB_QPT_RC || type == IB_QPT_UC)
		foreign = IB_QP_QKEY | (type == IB_QPT_UC ? IB_QP_MIN_RNR_TIMER : 0);
	if (to == IB_QPS_RESET || to == IB_QPS_ERR)
		foreign = ~IB_QP_STATE;
	for (int attribute = 1; needed >= 0 && attribute <= LAST_ATTRIBUTE; attribute <<= 1)
		if (foreign & attribute)
			expect_verdict(test, type, from, to, needed | attribute, false);
}

static void foreign_attribute_is_refused(struct kunit *test)
{
	check_every_move(test, check_foreign);
}

static struct kunit_case qp_rules_cases[] = {
	KUNIT_CASE(only_defined_moves_exist),
	KUNIT_CASE(missing_attribute_is_refused),
	KUNIT_CASE(foreign_attribute_is_refused),
	{ }
};

static struct kunit_suite qp_rules_suite = {
	.name = "ib_qp_rules",
	.test_cases = qp_rules_cases,
};

kunit_test_suite(qp_rules_suite);
