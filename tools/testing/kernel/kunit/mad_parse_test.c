// SPDX-License-Identifier: GPL-2.0
/* The parser of MADs, and directed routes */

#include "core/mad/parse.c"
#include "core/mad/route.c"
#include "support.h"

#define PORT	2

static struct mad_packet *packet_of(struct kunit *test, u8 class)
{
	struct mad_packet *packet = test_alloc(test, sizeof(*packet));

	packet->mad.mad_hdr.base_version = IB_MGMT_BASE_VERSION;
	packet->mad.mad_hdr.mgmt_class = class;
	return packet;
}

static bool accepted(const struct mad_packet *packet, size_t len, enum ib_qp_type qp)
{
	struct mad_packet copy;

	return !ib_mad_parse(packet, len, qp, PORT, &copy);
}

static void wrong_length_or_version(struct kunit *test)
{
	struct mad_packet *packet = packet_of(test, IB_MGMT_CLASS_CM);

	for (size_t len = 0; len < 2 * sizeof(*packet); len++)
		KUNIT_EXPECT_EQ(test, accepted(packet, len, IB_QPT_GSI), len == 40 + 256);
	for (int version = 0; version <= U8_MAX; version++) {
		packet->mad.mad_hdr.base_version = version;
		KUNIT_EXPECT_EQ(test, accepted(packet, sizeof(*packet), IB_QPT_GSI), version == 1);
	}
}

/* QP1 is open to any peer in the partition, so it must not reach the subnet agent. */
static void class_on_the_wrong_qp(struct kunit *test)
{
	struct mad_packet *packet = packet_of(test, 0);

	/* As a directed route, this is one that ends with a stretch by LID. */
	((struct ib_smp *)&packet->mad)->hop_ptr = 1;
	for (int class = 0; class <= U8_MAX; class++) {
		bool subnet = class == 0x01 || class == 0x81;

		packet->mad.mad_hdr.mgmt_class = class;
		KUNIT_EXPECT_EQ(test, accepted(packet, sizeof(*packet), IB_QPT_SMI), subnet);
		KUNIT_EXPECT_EQ(test, accepted(packet, sizeof(*packet), IB_QPT_GSI), !subnet);
	}
}

static struct ib_smp directed(u8 hops, u8 pointer, bool back)
{
	return (struct ib_smp){
		.status = back ? IB_SMP_DIRECTION : 0,
		.hop_cnt = hops,
		.hop_ptr = pointer,
		.dr_slid = IB_LID_PERMISSIVE,
		.dr_dlid = IB_LID_PERMISSIVE,
		.initial_path = { 0, PORT },
	};
}

/* Between the two adapters, switches move the pointer. */
static void directed_route_there_and_back(struct kunit *test)
{
	for (int hops = 1; hops < IB_SMP_MAX_PATH_HOPS; hops++) {
		struct ib_smp smp = directed(hops, 0, false);

		KUNIT_EXPECT_EQ(test, ib_smp_route_send(&smp, PORT), MAD_ROUTE_WIRE);
		KUNIT_EXPECT_EQ(test, smp.hop_ptr, 1);
		smp.hop_ptr = hops;
		KUNIT_EXPECT_TRUE(test, ib_smp_route_recv(&smp, 1));
		KUNIT_EXPECT_EQ(test, smp.return_path[hops], 1);

		smp.status = IB_SMP_DIRECTION;
		KUNIT_EXPECT_EQ(test, ib_smp_route_send(&smp, 1), MAD_ROUTE_WIRE);
		KUNIT_EXPECT_EQ(test, smp.hop_ptr, hops);
		smp.hop_ptr = 1;
		KUNIT_EXPECT_TRUE(test, ib_smp_route_recv(&smp, PORT));
		KUNIT_EXPECT_EQ(test, smp.hop_ptr, 0);
	}
}

static void hop_count_or_pointer_out_of_range(struct kunit *test)
{
	int wrong = 0;

	for (int hops = 0; hops <= U8_MAX; hops++) {
		for (int pointer = 0; pointer <= U8_MAX; pointer++) {
			struct ib_smp there = directed(hops, pointer, false);
			struct ib_smp back = directed(hops, pointer, true);
			bool possible = hops >= 1 && hops <= 63;

			wrong += ib_smp_route_recv(&there, PORT) != (possible && pointer == hops);
			wrong += ib_smp_route_recv(&back, PORT) != (possible && pointer == 1);
		}
	}
	KUNIT_EXPECT_EQ(test, wrong, 0);
}

static void route_that_does_not_leave_by_this_port(struct kunit *test)
{
	struct ib_smp local = directed(0, 0, false), astray = directed(1, 0, false);

	KUNIT_EXPECT_EQ(test, ib_smp_route_send(&astray, PORT + 1), MAD_ROUTE_DISCARD);
	KUNIT_EXPECT_EQ(test, ib_smp_route_send(&local, PORT), MAD_ROUTE_LOCAL);
	local.status = IB_SMP_DIRECTION;
	KUNIT_EXPECT_EQ(test, ib_smp_route_send(&local, PORT), MAD_ROUTE_LOCAL);
	KUNIT_EXPECT_EQ(test, local.hop_ptr, 0);
}

static struct kunit_case mad_parse_cases[] = {
	KUNIT_CASE(wrong_length_or_version),
	KUNIT_CASE(class_on_the_wrong_qp),
	KUNIT_CASE(directed_route_there_and_back),
	KUNIT_CASE(hop_count_or_pointer_out_of_range),
	KUNIT_CASE(route_that_does_not_leave_by_this_port),
	{ }
};

static struct kunit_suite mad_parse_suite = {
	.name = "ib_mad_parse",
	.test_cases = mad_parse_cases,
};

kunit_test_suite(mad_parse_suite);
