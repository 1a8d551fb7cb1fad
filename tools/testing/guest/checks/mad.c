// SPDX-License-Identifier: GPL-2.0
/* The rules of a umad node, and RMPP between two agents of one port. */
#include <endian.h>

#include "checks.h"

#define ROOM		(MAD_SIZE - VENDOR_HEADERS)
#define CLASS_HEADER	4

static struct mad out, in;

static void fill(size_t size)
{
	out.rmpp_flags = RMPP_ACTIVE;
	for (size_t i = 0; i < size; i++)
		out.data[i] = random();
}

static void pass(int from, int to, size_t size)
{
	fill(size);
	MUST(write_mad(from, &out, VENDOR_HEADERS + size) > 0);
	await_input(to);
	if (size > ROOM) {
		REFUSED(read(to, &in, sizeof(in.to) + MAD_SIZE), ENOSPC);
		MUST(in.to.length == sizeof(in.to) + VENDOR_HEADERS + size);
	}
	MUST(read_mad(to, &in) == VENDOR_HEADERS + size && !in.to.status);
	MUST(in.tid == out.tid && memcmp(in.data, out.data, size) == 0);
}

static void exchange(int client, int server, size_t size)
{
	address_request(&out, size, PATIENCE_MS);
	pass(client, server, size);
	memcpy(&out, &in, offsetof(struct mad, data));
	out.method = GET_RESPONSE;
	pass(server, client, size);
}

CHECK(one_transfer)
{
	exchange(open_agent(CLIENT), open_agent(SERVER), ROOM + 1);
}

CHECK(transfers_of_every_size)
{
	static const size_t sizes[] = { 0, 1, ROOM, ROOM + 1, 65UL * ROOM, 65UL * ROOM + 1, 40000 };
	int client = open_agent(CLIENT), server = open_agent(SERVER);

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		exchange(client, server, sizes[i]);
}

static void expect_packet(int fd, uint8_t type, uint32_t segment)
{
	MUST(read_mad(fd, &in) == MAD_SIZE);
	MUST(in.rmpp_type == type && be32toh(in.segment) == segment);
}

static void acknowledge(int fd, uint32_t segment, uint32_t window)
{
	in.method ^= 0x80;
	in.rmpp_type = RMPP_ACK;
	in.rmpp_flags = RMPP_ACTIVE;
	in.segment = htobe32(segment);
	in.length = htobe32(window);
	MUST(write_mad(fd, &in, MAD_SIZE) > 0);
}

CHECK(a_sender_goes_back_and_gives_up)
{
	int client = open_agent(CLIENT), server = open_agent(SERVER | OWN_RMPP);

	address_request(&out, 1, PATIENCE_MS);
	out.to.retries = 1;
	fill(2 * ROOM + 1);
	MUST(write_mad(client, &out, VENDOR_HEADERS + 2 * ROOM + 1) > 0);

	expect_packet(server, RMPP_DATA, 1);
	MUST(be32toh(in.length) == 2 * ROOM + 1 + 3 * CLASS_HEADER);
	acknowledge(server, 1, 10);
	for (int tries = 0; tries < 2; tries++) {
		expect_packet(server, RMPP_DATA, 2);
		expect_packet(server, RMPP_DATA, 3);
		MUST(in.rmpp_flags & RMPP_LAST && be32toh(in.length) == 1 + CLASS_HEADER);
	}
	read_mad(client, &in);
	MUST(in.to.status == ETIMEDOUT && in.tid == 1);
}

static void send_segment(int fd, uint32_t tid, uint8_t flags, uint32_t segment, uint32_t length)
{
	address_request(&out, tid, 0);
	out.rmpp_version = 1;
	out.rmpp_type = RMPP_DATA;
	out.rmpp_flags = RMPP_ACTIVE | flags;
	out.segment = htobe32(segment);
	out.length = htobe32(length);
	MUST(write_mad(fd, &out, MAD_SIZE) > 0);
}

CHECK(a_receiver_bears_gaps_and_refuses_nonsense)
{
	int client = open_agent(CLIENT | OWN_RMPP), server = open_agent(SERVER);

	for (int copies = 0; copies < 2; copies++) {
		send_segment(client, 1, RMPP_FIRST, 1, 0);
		expect_packet(client, RMPP_ACK, 1);
	}
	send_segment(client, 1, RMPP_LAST, 3, CLASS_HEADER);
	send_segment(client, 1, 0, 2, 0);
	for (int copies = 0; copies < 2; copies++) {
		send_segment(client, 1, RMPP_LAST, 3, CLASS_HEADER + 5);
		expect_packet(client, RMPP_ACK, 3);
	}
	MUST(read_mad(server, &in) == VENDOR_HEADERS + 2 * ROOM + 5);

	send_segment(client, 2, RMPP_FIRST, 2, 0);
	expect_packet(client, RMPP_ABORT, 0);
	MUST(in.rmpp_status == 120);
	send_segment(client, 3, RMPP_FIRST | RMPP_LAST, 1, CLASS_HEADER + ROOM + 1);
	expect_packet(client, RMPP_ABORT, 0);
	MUST(in.rmpp_status == 119);
	REFUSED(read(server, &in, sizeof(in)), EAGAIN);
}

CHECK(mad_rules)
{
	struct ib_user_mad_reg_req2 request = { .flags = 2 };
	int client = open_agent(CLIENT), server = open_agent(SERVER), issm;

	REFUSED(ioctl(client, IB_USER_MAD_ENABLE_PKEY), EINVAL);
	REFUSED(ioctl(client, IB_USER_MAD_REGISTER_AGENT2, &request), EINVAL);
	for (unsigned int id = 1; id < 32; id++)
		MUST(!ioctl(client, IB_USER_MAD_REGISTER_AGENT2, &request) && request.id == id);
	REFUSED(ioctl(client, IB_USER_MAD_REGISTER_AGENT2, &request), ENOMEM);

	address_request(&out, 1, PATIENCE_MS);
	REFUSED(write_mad(client, &out, VENDOR_HEADERS - 1), EINVAL);
	REFUSED(write_mad(client, &out, MAD_SIZE + 1), EINVAL);
	MUST(write_mad(client, &out, MAD_SIZE) > 0);
	REFUSED(write_mad(client, &out, MAD_SIZE), EINVAL);
	read_mad(server, &in);

	/* A time-out frees the ID before it can be read. */
	address_request(&out, 2, 50);
	out.to.retries = 1;
	for (int round = 0; round < 2; round++) {
		MUST(write_mad(client, &out, MAD_SIZE) > 0);
		MUST(read_mad(client, &in) == 24 && in.to.status == ETIMEDOUT);
		MUST(read_mad(server, &in) == MAD_SIZE && read_mad(server, &in) == MAD_SIZE);
	}

	MUST((issm = open("/dev/infiniband/issm0", O_RDONLY | O_NONBLOCK)) >= 0);
	REFUSED(open("/dev/infiniband/issm0", O_RDONLY | O_NONBLOCK), EAGAIN);
	close(issm);
}
