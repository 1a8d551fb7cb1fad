// SPDX-License-Identifier: GPL-2.0
/* The switch, with the test at the far end of each cable.  The node on port n has LID n. */
#include "switch/switch.h"

#include "main.h"

#define PORTS		4
#define SWITCH_GUID	0x0002c90200400000
#define SWITCH_LID	9
#define PERMISSIVE	0xffff
#define MAD_FRAME	(8 + 12 + 8 + 256 + 4 + 2)
#define DATA_FRAME	(8 + 12 + 8 + 4 + 2)
#define LIFETIME	(4096ULL << 16)
#define STALL_COUNT	3

enum { GET = 1, SET };
enum { DOWN = 1, INIT, ARMED, ACTIVE };
enum { CONSTRAINT_ERRORS = 0x10 };	/* a byte for packets sent, and one for those received */
enum { INBOUND = 8, OUTBOUND = 4 };
enum { RECEIVE_ERRORS = 0x08, RELAY_ERRORS = 0x0c, DISCARDS = 0x0e, VL15_DROPPED = 0x16 };

static struct far_end {
	u64 room;			/* frames that its cable still takes */
	struct frame last;
	u32 packets, link_downs, stalls;
	u32 received_from[PORTS + 1], sent;
	bool link_up;
	bool in_order;			/* expects each sender's data without a gap */
} ends[PORTS + 1];

static struct ibswitch *sw;
static u64 time_now, next_run;
static u8 request[MAD_FRAME];

static bool transmit(void *opaque, unsigned int port, const void *frame, size_t length)
{
	struct far_end *end = &ends[port];
	const u8 *bytes = frame;

	if (!end->room)
		return false;
	end->room--;
	if (length == 1) {
		end->link_up = *bytes;
		end->link_downs += !*bytes;
		return true;
	}
	memcpy(end->last.bytes, frame, length);
	end->last.length = length;
	end->packets++;
	if (end->in_order && length == DATA_FRAME)
		EQUAL(get32(bytes, 20), end->received_from[bytes[7]]++);
	return true;
}

static void log_event(void *opaque, unsigned int port, const char *event)
{
	ends[port].stalls += !!strstr(event, "stalled");
}

static const struct switch_host host = { transmit, log_event };

static void run_after(u64 nanoseconds)
{
	time_now += nanoseconds;
	next_run = switch_run(sw, time_now);
}

static void feed(unsigned int port, const u8 *frame, size_t length)
{
	CHECK(switch_has_room(sw, port));
	switch_receive(sw, port, frame, length);
	run_after(0);
}

static void set_link(unsigned int port, u8 up)
{
	feed(port, &up, 1);
}

static void power_on(void)
{
	switch_destroy(sw);
	memset(ends, 0, sizeof(ends));
	sw = switch_create(SWITCH_GUID, PORTS, &host, NULL);
	for (unsigned int port = 1; port <= PORTS; port++) {
		ends[port].room = UINT64_MAX;
		set_link(port, 1);
	}
}

/* Returns the MAD, which is for QP0 unless its class is that of performance. */
static u8 *describe_mad(u32 dlid, u32 class, u32 method, u32 attribute, u32 modifier)
{
	u8 *mad = (u8 *)memset(request, 0, sizeof(request)) + 28;

	put32(request, 0x00, (class == 0x04 ? 0 : 0xf0000000) | 2 << 16 | dlid);
	put32(request, 0x04, 72 << 16 | (dlid == PERMISSIVE ? PERMISSIVE : 1));
	put32(request, 0x08, 0x6400ffff);
	put32(request, 0x0c, class == 0x04);
	put32(request, 0x14, class == 0x04 ? 0x80010000 : 0);
	put32(request, 0x18, class == 0x04);
	put32(mad, 0x00, 0x01000100 | class << 16 | method);
	put32(mad, 0x10, attribute << 16);
	put32(mad, 0x14, modifier);
	return mad;
}

/* As it arrives after one hop. */
static u8 *describe_directed(u32 method, u32 attribute, u32 modifier)
{
	u8 *mad = describe_mad(PERMISSIVE, 0x81, method, attribute, modifier);

	put32(mad, 0x04, 0x0101);
	put32(mad, 0x20, 0xffffffff);
	mad[129] = 1;
	return mad;
}

/* Sends the request into one port, and returns the MAD that leaves by the other. */
static const u8 *pass(unsigned int in, unsigned int out)
{
	u32 before = ends[out].packets;

	feed(in, request, sizeof(request));
	CHECK(ends[out].packets > before);
	EQUAL(ends[out].last.length, MAD_FRAME);
	return ends[out].last.bytes + 28;
}

static u32 status_of_request(void)
{
	return get32(pass(1, 1), 4) >> 16 & 0x7fff;
}

static const u8 *query(u32 attribute, u32 modifier)
{
	describe_directed(GET, attribute, modifier);
	EQUAL(status_of_request(), 0);
	return ends[1].last.bytes + 28 + 64;
}

static u32 set_switch_port(u32 port, u32 state, u32 physical, u32 lifetime)
{
	u8 *data = describe_directed(SET, 0x15, port) + 64;

	data[32] = state;
	data[33] = physical << 4;
	data[42] = STALL_COUNT << 5 | lifetime;
	return status_of_request();
}

static u32 port_counter(u32 port, u32 offset)
{
	const u8 *data;

	describe_mad(SWITCH_LID, 0x04, GET, 0x12, 0)[65] = port;
	data = pass(1, 1) + 64;
	return data[offset] << 8 | data[offset + 1];
}

/* What a subnet manager on port 1 does. */
static void bring_up(void)
{
	u8 *data;

	power_on();
	put32(describe_directed(SET, 0x15, 0), 64 + 16, SWITCH_LID << 16 | 1);
	EQUAL(status_of_request(), 0);

	data = describe_directed(SET, 0x12, 0) + 64;
	data[7] = SWITCH_LID;
	data[11] = 0x04;
	EQUAL(status_of_request(), 0);

	data = memset(describe_directed(SET, 0x19, 0) + 64, 0xff, 64);
	for (u32 lid = 1; lid <= PORTS; lid++)
		data[lid] = lid;
	data[SWITCH_LID] = 0;
	data[SWITCH_LID + 1] = 2;
	EQUAL(status_of_request(), 0);

	for (u32 port = 1; port <= PORTS; port++) {
		EQUAL(set_switch_port(port, ARMED, 0, 16), 0);
		EQUAL(set_switch_port(port, ACTIVE, 0, 16), 0);
		ends[port].in_order = true;
	}
}

static void send_in_partition(unsigned int from, u32 dlid, u32 pkey)
{
	u8 frame[DATA_FRAME] = {};

	put32(frame, 0x00, 2 << 16 | dlid);
	put32(frame, 0x04, DATA_FRAME / 4 << 16 | from);
	put32(frame, 0x08, 0x04000000 | pkey);
	put32(frame, 0x14, ends[from].sent++);
	feed(from, frame, sizeof(frame));
}

static void send_data(unsigned int from, u32 dlid)
{
	send_in_partition(from, dlid, 0xffff);
}

/* The group has the second MLID of the table's second block. */
static u32 form_group(u32 ports)
{
	put32(describe_directed(SET, 0x1b, 1), 64, ports);
	EQUAL(status_of_request(), 0);
	return 0xc000 + 33;
}

static void enforce(u32 port, u32 directions, u32 pkey)
{
	put32(describe_directed(SET, 0x16, port << 16), 64, pkey);
	EQUAL(status_of_request(), 0);
	describe_directed(SET, 0x15, port)[64 + 43] = directions;
	EQUAL(status_of_request(), 0);
	for (u32 end = 1; end <= PORTS; end++)
		ends[end].in_order = false;
}

static void fill(unsigned int from, u32 dlid)
{
	while (switch_has_room(sw, from))
		send_data(from, dlid);
}

TEST(a_switch_describes_itself_by_directed_route)
{
	const u8 *mad;

	power_on();
	describe_directed(GET, 0x11, 0);
	mad = pass(3, 3);
	EQUAL(get64(ends[3].last.bytes, 0), 0xf002ffff0048ffff);
	EQUAL(get64(mad, 0), 0x0181018180000101);
	EQUAL(mad[193], 3);
	EQUAL(get32(mad, 64), 0x01010200 | PORTS);
	EQUAL(get64(mad, 64 + 12), SWITCH_GUID);
	EQUAL(mad[64 + 36], 3);

	CHECK(!strcmp((const char *)query(0x10, 0), "hcasim switch"));
	EQUAL(get32(query(0x12, 0), 0), 0xc0000000);
	EQUAL(get32(query(0x16, 0), 0), 0xffff0000);
	EQUAL(query(0x15, 2)[32] & 0xf, INIT);
	EQUAL(query(0x15, 2)[28], 1);
}

TEST(a_switch_refuses_what_it_does_not_have)
{
	power_on();
	CHECK(!switch_create(SWITCH_GUID, 0, &host, NULL));
	CHECK(!switch_create(SWITCH_GUID, SWITCH_MAX_PORTS + 1, &host, NULL));
	EQUAL(set_switch_port(PORTS + 1, 0, 0, 0), 0x1c);
	EQUAL(set_switch_port(2, ACTIVE, 0, 0), 0x1c);
	describe_directed(GET, 0x19, 0xc000 / 64);
	EQUAL(status_of_request(), 0x1c);
	put32(describe_directed(SET, 0x12, 0), 64 + 4, 0xc000);
	EQUAL(status_of_request(), 0x1c);
	describe_directed(SET, 0x11, 0);
	EQUAL(status_of_request(), 0x0c);
	describe_directed(GET, 0x1a, 0);
	EQUAL(status_of_request(), 0x0c);
	describe_directed(GET, 0x1b, 1024 / 32);
	EQUAL(status_of_request(), 0x1c);
	describe_directed(GET, 0x1b, 1 << 28);
	EQUAL(status_of_request(), 0x1c);
	describe_directed(GET, 0x16, (PORTS + 1) << 16);
	EQUAL(status_of_request(), 0x1c);
}

TEST(a_directed_route_crosses_the_switch_and_returns)
{
	u8 *mad;

	power_on();
	mad = describe_directed(GET, 0x11, 0);
	mad[7] = 2;
	mad[130] = 4;
	memcpy(mad, pass(2, 4), 256);
	EQUAL(get32(mad, 4), 0x0202);
	EQUAL(mad[193], 2);

	mad[3] = 0x81;
	mad[4] = 0x80;
	EQUAL(get32(pass(4, 2), 4), 0x80000102);
}

TEST(a_directed_route_may_begin_and_end_by_lid)
{
	u8 *mad;

	bring_up();
	mad = describe_mad(SWITCH_LID, 0x81, GET, 0x11, 0);
	put32(mad, 0x04, 0x0001);
	put32(mad, 0x20, 1 << 16 | PERMISSIVE);
	mad[129] = 3;
	EQUAL(get32(pass(1, 3), 4), 0x0101);

	mad = describe_directed(0x81, 0x11, 0);
	mad[4] = 0x80;
	put32(mad, 0x20, 1 << 16 | PERMISSIVE);
	EQUAL(get32(pass(3, 1), 4), 0x80000001);
	EQUAL(get32(ends[1].last.bytes, 0), 0xf0020001);

	put32(describe_directed(GET, 0x11, 0), 0x20, 0xffff0004);
	EQUAL(get32(pass(1, 4), 4), 0x0201);
	EQUAL(get64(ends[4].last.bytes, 0), 0xf002000400480000 | SWITCH_LID);
}

TEST(a_switch_forwards_by_its_table_and_counts_the_rest)
{
	static const u32 nowhere[] = { 0, 2, PORTS + 1, SWITCH_LID + 1, PERMISSIVE };

	bring_up();
	send_data(2, 3);
	EQUAL(ends[3].received_from[2], 1);
	EQUAL(get64(ends[3].last.bytes, 0), 0x0002000300080002);

	for (size_t i = 0; i < ARRAY_SIZE(nowhere); i++)
		send_data(2, nowhere[i]);
	feed(2, request, 40);
	EQUAL(ends[2].packets + ends[3].packets + ends[4].packets, 1);
	EQUAL(port_counter(2, RELAY_ERRORS), ARRAY_SIZE(nowhere));
	EQUAL(port_counter(2, RECEIVE_ERRORS), 1);
}

TEST(multicast_reaches_the_other_members_only)
{
	u32 mlid;

	bring_up();
	EQUAL(get32(query(0x12, 0), 4) >> 16, 1024);
	mlid = form_group(1 << 0 | 1 << 2 | 1 << 3 | 1 << 4);
	EQUAL(get32(query(0x1b, 1), 0), 0x1d);
	send_data(2, mlid);
	send_data(2, mlid - 1);
	send_data(2, 0xfffe);
	EQUAL(ends[1].received_from[2], 0);
	EQUAL(ends[2].packets, 0);
	EQUAL(ends[3].packets, 1);
	EQUAL(ends[4].packets, 1);
}

TEST(multicast_waits_for_every_full_member)
{
	bring_up();
	ends[3].room = ends[4].room = 0;
	fill(2, form_group(1 << 3 | 1 << 4));
	ends[4].room = UINT64_MAX;
	run_after(0);
	CHECK(!switch_has_room(sw, 2));

	ends[3].room = UINT64_MAX;
	run_after(0);
	CHECK(switch_has_room(sw, 2));
	EQUAL(ends[3].received_from[2], ends[2].sent);
	EQUAL(ends[4].received_from[2], ends[2].sent);
}

TEST(a_switch_port_enforces_its_partitions_each_way)
{
	static const struct { u32 entry, packet; bool enters, leaves; } cases[] = {
		{ 0x8001, 0x8001, true, true },		{ 0x8001, 0x0001, true, true },
		{ 0x0001, 0x8001, false, true },	{ 0x0001, 0x0001, true, false },
		{ 0x8001, 0x8002, false, false },	{ 0x8000, 0x8000, false, false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		bring_up();
		enforce(2, INBOUND | OUTBOUND, cases[i].entry);
		send_in_partition(2, 3, cases[i].packet);
		send_in_partition(3, 2, cases[i].packet);
		EQUAL(ends[3].packets, cases[i].enters);
		EQUAL(ends[2].packets, cases[i].leaves);
		EQUAL(port_counter(2, CONSTRAINT_ERRORS), !cases[i].leaves << 8 | !cases[i].enters);
	}
}

TEST(partitions_hold_for_multicast_and_not_for_smps)
{
	bring_up();
	enforce(3, OUTBOUND, 0x8001);
	send_data(2, form_group(1 << 3 | 1 << 4));
	EQUAL(ends[3].packets, 0);
	EQUAL(ends[4].packets, 1);
	send_data(3, 2);
	EQUAL(ends[2].packets, 1);
	describe_mad(3, 0x01, GET, 0x11, 0);
	pass(1, 3);
}

TEST(only_management_passes_a_switch_port_in_init)
{
	bring_up();
	set_link(3, 0);
	set_link(3, 1);
	send_data(2, 3);
	send_data(3, 2);
	EQUAL(ends[2].packets + ends[3].packets, 0);
	EQUAL(port_counter(3, DISCARDS), 1);
	describe_mad(3, 0x01, GET, 0x11, 0);
	pass(1, 3);
}

TEST(trap_128_repeats_until_it_is_repressed)
{
	const u8 *trap = ends[1].last.bytes + 28;
	u32 before;
	u64 tid;

	bring_up();
	EQUAL(query(0x12, 0)[11] & 0x04, 0);
	before = ends[1].packets;
	set_link(2, 0);
	EQUAL(get32(trap, 0x00), 0x01010105);
	EQUAL(get64(trap, 0x40), 0x8100000200800000 | SWITCH_LID);
	EQUAL(get32(trap, 0x48), SWITCH_LID);
	tid = get64(trap, 0x08);

	put64(describe_mad(SWITCH_LID, 0x01, 0x07, 0x02, 0), 0x08, tid - 1);
	feed(1, request, sizeof(request));
	run_after(next_run - time_now);
	EQUAL(ends[1].packets, before + 2);

	put64(describe_mad(SWITCH_LID, 0x01, 0x07, 0x02, 0), 0x08, tid);
	feed(1, request, sizeof(request));
	EQUAL(next_run, HCASIM_NEVER);
	EQUAL(ends[1].packets, before + 2);
	EQUAL(query(0x12, 0)[11] & 0x04, 0x04);
	EQUAL(query(0x15, 2)[32] & 0xf, DOWN);
}

TEST(a_manager_retrains_and_disables_a_switch_port)
{
	bring_up();
	set_switch_port(2, DOWN, 0, 16);
	EQUAL(ends[2].link_downs, 1);
	CHECK(ends[2].link_up);
	EQUAL(query(0x15, 2)[32] & 0xf, INIT);

	set_switch_port(2, 0, 3, 16);
	CHECK(!ends[2].link_up);
	EQUAL(query(0x15, 2)[33] >> 4, 3);
	set_switch_port(2, 0, 2, 16);
	CHECK(ends[2].link_up);
}

TEST(a_slow_receiver_loses_nothing_and_starves_no_sender)
{
	bring_up();
	ends[4].room = 0;
	for (int round = 0; round < 3000; round++) {
		for (unsigned int from = 1; from < 4; from++)
			fill(from, 4);
		ends[4].room = 1;
		run_after(LIFETIME - 1);
	}
	ends[4].room = UINT64_MAX;
	run_after(0);
	for (unsigned int from = 1; from < 4; from++) {
		CHECK(ends[from].sent > 900);
		EQUAL(ends[4].received_from[from], ends[from].sent);
	}
}

TEST(two_full_directions_of_a_switch_drain)
{
	bring_up();
	ends[2].room = ends[3].room = 0;
	fill(2, 3);
	fill(3, 2);
	send_data(1, 4);
	EQUAL(ends[4].packets, 1);

	ends[2].room = ends[3].room = UINT64_MAX;
	run_after(0);
	EQUAL(ends[3].packets, ends[2].sent);
	EQUAL(ends[2].packets, ends[3].sent);
	CHECK(switch_has_room(sw, 2) && switch_has_room(sw, 3));
}

TEST(a_node_that_does_not_read_holds_up_a_sender_only_once)
{
	bring_up();
	ends[3].room = 0;
	for (int expired = 0; expired < STALL_COUNT; expired++) {
		fill(2, 3);
		EQUAL(next_run, time_now + LIFETIME);
		EQUAL(port_counter(3, DISCARDS), expired);
		run_after(LIFETIME);
	}
	for (int i = 0; i < 1000; i++)
		send_data(2, 3);
	EQUAL(port_counter(3, DISCARDS), ends[2].sent);
	EQUAL(ends[3].stalls, 1);

	/* Once it reads again, nothing more is lost. */
	ends[3].received_from[2] = ends[2].sent;
	ends[3].room = 1;
	fill(2, 3);
	ends[3].room = UINT64_MAX;
	run_after(0);
	EQUAL(ends[3].received_from[2], ends[2].sent);
}

TEST(without_a_lifetime_only_a_lost_link_frees_the_sender)
{
	bring_up();
	EQUAL(set_switch_port(3, 0, 0, 20), 0);
	ends[3].room = 0;
	fill(2, 3);
	EQUAL(next_run, HCASIM_NEVER);
	set_link(3, 0);
	CHECK(switch_has_room(sw, 2));
}

TEST(management_overtakes_data_and_never_waits)
{
	bring_up();
	ends[3].room = 0;
	fill(2, 3);
	describe_mad(3, 0x01, GET, 0x11, 0);
	for (int i = 0; i < 1000; i++)
		feed(1, request, sizeof(request));
	CHECK(port_counter(3, VL15_DROPPED));

	ends[3].room = 1;
	run_after(0);
	EQUAL(ends[3].last.length, MAD_FRAME);
}

static u32 next_random(void)
{
	static u64 state = 1;

	state = state * 6364136223846793005 + 1442695040888963407;
	return state >> 33;
}

TEST(a_switch_outlives_damaged_requests)
{
	static const u32 attributes[] = { 0x10, 0x11, 0x12, 0x14, 0x15, 0x16, 0x19 };

	for (int round = 0; round < 100; round++) {
		bring_up();
		for (int i = 0; i < 300; i++) {
			u8 *mad = describe_directed(1 + next_random() % 2,
						    attributes[next_random() % ARRAY_SIZE(attributes)],
						    next_random() % 8);

			mad[6] = next_random() % 4;
			mad[7] = next_random() % 4;
			mad[130] = next_random() % 8;
			for (int bytes = 0; bytes < 8; bytes++)
				request[next_random() % sizeof(request)] = next_random();
			feed(2 + next_random() % 3, request, sizeof(request));
		}
		for (unsigned int port = 1; port <= PORTS; port++) {
			if (!ends[port].link_up)
				continue;
			describe_directed(GET, 0x11, 0);
			EQUAL(get64(pass(port, port), 64 + 12), SWITCH_GUID);
		}
	}
}
