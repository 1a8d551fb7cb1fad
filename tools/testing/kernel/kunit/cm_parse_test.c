// SPDX-License-Identifier: GPL-2.0
/* The parser of connection messages. They are built by offset, to check its structures too. */

#include "core/cm/parse.c"
#include "support.h"

static void put(struct ib_mad *mad, int offset, int size, u64 value)
{
	for (; size--; value >>= 8)
		mad->data[offset + size] = value;
}

static struct ib_mad message_of(u16 attribute)
{
	struct ib_mad mad = { .mad_hdr.attr_id = cpu_to_be16(attribute) };

	put(&mad, 0, 8, 0x1111111122222222);
	return mad;
}

static struct cm_message parsed(struct kunit *test, const struct ib_mad *mad)
{
	struct cm_message message;

	KUNIT_ASSERT_NULL(test, ib_cm_parse(mad, sizeof(*mad), &message));
	KUNIT_EXPECT_EQ(test, be32_to_cpu(message.ids.local), 0x11111111);
	KUNIT_EXPECT_EQ(test, be32_to_cpu(message.ids.remote), 0x22222222);
	return message;
}

static struct ib_mad request(void)
{
	struct ib_mad mad = message_of(0x10);

	put(&mad, 8, 8, 0x0102030405060708);
	put(&mad, 16, 8, 0x1112131415161718);
	put(&mad, 32, 4, 0xabcdefU << 8 | 4);
	put(&mad, 39, 1, 3);
	put(&mad, 44, 4, 0x123456 << 8 | 18 << 3 | 5);
	put(&mad, 48, 2, 0x8123);
	put(&mad, 50, 1, 4 << 4 | 6);
	put(&mad, 51, 1, 15 << 4);
	put(&mad, 52, 4, 0x00070009);
	put(&mad, 71, 1, 0xaa);
	put(&mad, 87, 1, 0xbb);
	put(&mad, 88, 4, 0x54321 << 12 | 3);
	put(&mad, 92, 4, 0x2040 << 16 | 9 << 12 | 14 << 3);
	put(&mad, 140, 1, 0xcc);
	put(&mad, 231, 1, 0xdd);
	return mad;
}

static void every_field_of_a_request(struct kunit *test)
{
	struct ib_mad mad = request();
	struct cm_request req = parsed(test, &mad).req;

	KUNIT_EXPECT_EQ(test, req.rej_reason, 0);
	KUNIT_EXPECT_EQ(test, be64_to_cpu(req.service_id), 0x0102030405060708);
	KUNIT_EXPECT_EQ(test, be64_to_cpu(req.ca_guid), 0x1112131415161718);
	KUNIT_EXPECT_EQ(test, req.qpn, 0xabcdef);
	KUNIT_EXPECT_EQ(test, req.responder_resources, 4);
	KUNIT_EXPECT_EQ(test, req.initiator_depth, 3);
	KUNIT_EXPECT_EQ(test, req.psn, 0x123456);
	KUNIT_EXPECT_EQ(test, req.response_timeout_ms, 1024);
	KUNIT_EXPECT_EQ(test, req.retry, 5);
	KUNIT_EXPECT_EQ(test, be16_to_cpu(req.pkey), 0x8123);
	KUNIT_EXPECT_EQ(test, req.mtu, IB_MTU_2048);
	KUNIT_EXPECT_EQ(test, req.rnr_retry, 6);
	KUNIT_EXPECT_EQ(test, req.max_cm_retries, 15);
	KUNIT_EXPECT_EQ(test, be16_to_cpu(req.peer_lid), 7);
	KUNIT_EXPECT_EQ(test, be16_to_cpu(req.own_lid), 9);
	KUNIT_EXPECT_EQ(test, req.route.dgid.raw[15], 0xaa);
	KUNIT_EXPECT_EQ(test, req.own_gid.raw[15], 0xbb);
	KUNIT_EXPECT_EQ(test, req.route.flow_label, 0x54321);
	KUNIT_EXPECT_EQ(test, req.rate, IB_RATE_10_GBPS);
	KUNIT_EXPECT_EQ(test, req.route.traffic_class, 0x20);
	KUNIT_EXPECT_EQ(test, req.route.hop_limit, 0x40);
	KUNIT_EXPECT_EQ(test, req.sl, 9);
	KUNIT_EXPECT_EQ(test, req.ack_timeout, 14);
	KUNIT_EXPECT_EQ(test, parsed(test, &mad).private_data[0], 0xcc);
	KUNIT_EXPECT_EQ(test, parsed(test, &mad).private_data[91], 0xdd);
}

static void request_that_no_port_can_serve(struct kunit *test)
{
	static const struct { int offset, size, value, reason; } changes[] = {
		{ 43, 1, 1 << 1, 0 },	{ 43, 1, 2 << 1, 9 },	{ 43, 1, 3 << 1, 9 },
		{ 50, 1, 0 << 4, 26 },	{ 50, 1, 6 << 4, 26 },	{ 50, 1, 5 << 4, 0 },
		{ 52, 2, 0, 13 },	{ 52, 2, 0xc000, 13 },	{ 52, 2, 0xfffe, 13 },
		{ 52, 2, 0xbfff, 0 },	{ 52, 2, 0xffff, 0 },
	};

	for (int i = 0; i < ARRAY_SIZE(changes); i++) {
		struct ib_mad mad = request();

		put(&mad, changes[i].offset, changes[i].size, changes[i].value);
		KUNIT_EXPECT_EQ_MSG(test, parsed(test, &mad).req.rej_reason, changes[i].reason,
				    "change %d", i);
	}
}

static void peer_asks_to_wait_for_hours(struct kunit *test)
{
	struct ib_mad mad = message_of(0x11);
	struct cm_message message;

	put(&mad, 8, 2, 1 << 14 | 31 << 3);
	KUNIT_EXPECT_EQ(test, parsed(test, &mad).mra.wait_ms, 65536);
	put(&mad, 9, 1, 0);
	KUNIT_EXPECT_EQ(test, parsed(test, &mad).mra.wait_ms, 1);
	put(&mad, 8, 1, 2 << 6);
	KUNIT_EXPECT_NOT_NULL(test, ib_cm_parse(&mad, sizeof(mad), &message));
}

static void rejection_names_an_adapter_only_if_it_has_room(struct kunit *test)
{
	struct ib_mad mad = message_of(0x12);

	put(&mad, 9, 3, 8 << 17 | 4);
	put(&mad, 12, 8, 0x1112131415161718);
	KUNIT_EXPECT_TRUE(test, parsed(test, &mad).rej.has_ca_guid);
	KUNIT_EXPECT_EQ(test, be64_to_cpu(parsed(test, &mad).rej.ca_guid), 0x1112131415161718);
	put(&mad, 9, 3, 7 << 17 | 4);
	KUNIT_EXPECT_FALSE(test, parsed(test, &mad).rej.has_ca_guid);
	put(&mad, 9, 3, 8 << 17 | 28);
	KUNIT_EXPECT_FALSE(test, parsed(test, &mad).rej.has_ca_guid);
	KUNIT_EXPECT_EQ(test, parsed(test, &mad).rej.reason, 28);
}

static void unknown_kind_or_wrong_length(struct kunit *test)
{
	struct ib_mad mad = message_of(0x15);
	struct cm_message message;

	put(&mad, 8, 4, 0xabcdefff);
	KUNIT_EXPECT_EQ(test, parsed(test, &mad).dreq.qpn, 0xabcdef);
	KUNIT_EXPECT_NOT_NULL(test, ib_cm_parse(&mad, sizeof(mad) - 1, &message));
	KUNIT_EXPECT_NOT_NULL(test, ib_cm_parse(&mad, sizeof(mad) + 1, &message));

	put(&mad, 8, 1, 1 << 6);
	for (int attr_id = 0; attr_id < 0x120; attr_id++) {
		mad.mad_hdr.attr_id = cpu_to_be16(attr_id);
		KUNIT_EXPECT_EQ(test, !ib_cm_parse(&mad, sizeof(mad), &message),
				attr_id >= 0x10 && attr_id <= 0x18);
	}
}

static struct kunit_case cm_parse_cases[] = {
	KUNIT_CASE(every_field_of_a_request),
	KUNIT_CASE(request_that_no_port_can_serve),
	KUNIT_CASE(peer_asks_to_wait_for_hours),
	KUNIT_CASE(rejection_names_an_adapter_only_if_it_has_room),
	KUNIT_CASE(unknown_kind_or_wrong_length),
	{ }
};

static struct kunit_suite cm_parse_suite = {
	.name = "ib_cm_parse",
	.test_cases = cm_parse_cases,
};

kunit_test_suite(cm_parse_suite);
