// SPDX-License-Identifier: GPL-2.0
/*
 * Random commands. Each starts out plausible, so that it gets far, and may then
 * have a word spoiled. The kernel's sanitizers and the model are the judges.
 */
#include <endian.h>
#include <rdma/mlx4-abi.h>

#include "checks.h"

#define ROUNDS		2000
#define REGION_SIZE	(8 * PAGE)
/* DMA debugging takes eight mappings of one page for a leak. */
#define PLACES		64
#define WORDS		48
#define EXTENDED	0x80000000

#define CODE(name)	IB_USER_VERBS_CMD_##name
#define AT(type, member)	(offsetof(struct ib_uverbs_##type, member) / 4)
#define END(type)		(sizeof(struct ib_uverbs_##type) / 4)

enum { PD, MR, CQ, SRQ, QP, KINDS };

/* The newest of each kind, and what is known of the ring */
static uint32_t newest[KINDS], pd_number, lkey, channel = -1;
static uint32_t words[WORDS], response[WORDS];
/* Below 4 GiB, and zeroed, so that no queue ever has work */
static uint32_t memory, regions;
static bool is_mlx4;

static uint32_t next_region(void)
{
	return memory + regions++ % PLACES * REGION_SIZE;
}

static uint32_t odd_value(void)
{
	static const uint32_t values[] = { 0, 1, 0x7fffffff, 0x80000000, 0xffffffff, 0x10000 };

	if (below(2))
		return values[below(ARRAY_SIZE(values))];
	return below(2) ? below(64) : (uint32_t)random();
}

static void describe_modification(void)
{
	static const uint32_t masks[] = {
		0x1, 0x39, 0x71, 0x129181, 0x101181, 0x12e01, 0x10001, 0x5, 0x44001,
	};
	static const uint8_t states[] = { 0, 1, 1, 2, 2, 3, 3, 4, 3 };
	unsigned int step = below(ARRAY_SIZE(masks));
	struct ib_uverbs_modify_qp request = {
		.qp_handle = newest[QP], .attr_mask = masks[step], .port_num = 1, .path_mtu = 3,
		.qp_state = step ? states[step] : below(7), .dest.port_num = 1, .alt_port_num = 1,
		.max_rd_atomic = 1, .max_dest_rd_atomic = 1, .qp_access_flags = below(16),
	};

	memcpy(words, &request, sizeof(request));
}

static void describe_qp(void)
{
	struct ib_uverbs_create_qp request = {
		.pd_handle = newest[PD], .send_cq_handle = newest[CQ], .recv_cq_handle = newest[CQ],
		.srq_handle = newest[SRQ], .is_srq = !below(4), .qp_type = 2 + below(3),
		.max_send_wr = below(32), .max_recv_wr = below(32), .max_send_sge = below(30),
		.max_recv_sge = below(30), .max_inline_data = below(500),
	};

	memcpy(words, &request, sizeof(request));
	words[END(create_qp)] = lkey;
	words[END(create_qp) + 2] = memory;
	words[END(create_qp) + 4] = memory;
}

/* In place of ib_mthca's driver data. That of each queue begins like a QP's. */
static void describe_mlx4_queue(uint32_t code)
{
	static const uint8_t starts[] = {
		[CODE(CREATE_CQ)] = END(create_cq), [CODE(RESIZE_CQ)] = END(resize_cq),
		[CODE(CREATE_SRQ)] = END(create_srq), [CODE(CREATE_QP)] = END(create_qp),
	};
	struct mlx4_ib_create_qp request = { .log_sq_stride = 6 };

	if (code >= ARRAY_SIZE(starts) || !starts[code])
		return;
	request.buf_addr = next_region();
	request.db_addr = next_region();
	request.log_sq_bb_count = below(7);
	memcpy(words + starts[code], &request, sizeof(request));
}

/* Returns the kind of object that the command makes, or KINDS. */
static int describe(uint32_t code)
{
	switch (code) {
	case CODE(ALLOC_PD):
		return PD;
	case CODE(REG_MR):
		words[AT(reg_mr, start)] = next_region();
		words[AT(reg_mr, length)] = REGION_SIZE;
		words[AT(reg_mr, pd_handle)] = newest[PD];
		words[AT(reg_mr, access_flags)] = 1 | below(16);
		return MR;
	case CODE(CREATE_CQ):
		words[AT(create_cq, cqe)] = below(100);
		words[AT(create_cq, comp_channel)] = channel;
		memcpy(words + END(create_cq), (uint32_t[]) { lkey, pd_number, memory, 0, memory }, 20);
		return CQ;
	case CODE(CREATE_SRQ):
		memcpy(words + AT(create_srq, pd_handle),
		       (uint32_t[]) { newest[PD], below(64), below(8), 0, lkey, 0, memory }, 28);
		return SRQ;
	case CODE(CREATE_QP):
		describe_qp();
		return QP;
	case CODE(MODIFY_QP):
		describe_modification();
		break;
	case CODE(RESIZE_CQ):
		memcpy(words + 2, (uint32_t[]) { newest[CQ], below(100), lkey }, 12);
		break;
	case CODE(MODIFY_SRQ):
		memcpy(words, (uint32_t[]) { newest[SRQ], 2, 0, below(8) }, 16);
		break;
	case CODE(ATTACH_MCAST):
	case CODE(DETACH_MCAST):
		memcpy(words, (uint32_t[]) { 0xff, 0, 0, 1 << 24 | below(4), newest[QP], 0xc000 }, 24);
		break;
	case CODE(QUERY_QP):
		words[2] = newest[QP];
		break;
	case CODE(QUERY_SRQ):
		words[2] = newest[SRQ];
		break;
	case CODE(QUERY_PORT):
		words[2] = below(3);
		break;
	default:
		words[0] = below(2) ? newest[below(KINDS)] : below(16);
		words[2] = words[0];
	}
	return KINDS;
}

static bool has_response(uint32_t code)
{
	return code != CODE(DEALLOC_PD) && code != CODE(DEREG_MR) && code != CODE(MODIFY_QP) &&
	       code != CODE(MODIFY_SRQ) && code != CODE(ATTACH_MCAST) && code != CODE(DETACH_MCAST);
}

static bool try_command(int fd, uint32_t code)
{
	uint64_t address = below(50) ? (uintptr_t)response : PAGE;
	int made;

	memset(words, 0, sizeof(words));
	made = describe(code);
	if (is_mlx4)
		describe_mlx4_queue(code);
	if (!below(4))
		words[below(30)] = odd_value();
	if (has_response(code))
		memcpy(words, &address, sizeof(address));
	if (command(fd, code, words, 4UL * (below(30) ? WORDS : below(WORDS)),
		    4UL * (below(30) ? WORDS : below(WORDS))) < 0)
		return false;

	if (made != KINDS)
		newest[made] = response[0];
	if (made == PD)
		pd_number = response[1];
	if (made == MR)
		lkey = response[1];
	if (code == CODE(CREATE_COMP_CHANNEL)) {
		close((int)channel);
		channel = response[0];
	}
	return true;
}

CHECK(random_verbs)
{
	static const uint8_t codes[] = {
		CODE(QUERY_DEVICE), CODE(QUERY_PORT), CODE(DEALLOC_PD), CODE(REG_MR), CODE(DEREG_MR),
		CODE(CREATE_COMP_CHANNEL), CODE(CREATE_CQ), CODE(RESIZE_CQ), CODE(DESTROY_CQ),
		CODE(CREATE_QP), CODE(QUERY_QP), CODE(DESTROY_QP), CODE(ATTACH_MCAST),
		CODE(DETACH_MCAST), CODE(CREATE_SRQ), CODE(MODIFY_SRQ), CODE(QUERY_SRQ),
		CODE(DESTROY_SRQ), CODE(MODIFY_QP),
	};
	unsigned int successes[ARRAY_SIZE(codes)] = {};
	const char *driver = getenv("HCA_MODULE");
	int fd = -1;

	is_mlx4 = driver && !strcmp(driver, "mlx4_ib");
	memory = (uintptr_t)mmap(NULL, PLACES * REGION_SIZE, PROT_READ | PROT_WRITE,
				 MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
	for (int round = 0; round < ROUNDS; round++) {
		unsigned int which = below(2) ? below(ARRAY_SIZE(codes)) : ARRAY_SIZE(codes) - 1;

		if (round % 500 == 0) {
			close(fd);
			MUST((fd = open(UVERBS, O_RDWR)) >= 0);
			while (!try_command(fd, CODE(GET_CONTEXT)))
				MUST(errno == EFAULT || errno == ENOSPC);
			channel = -1;
			try_command(fd, CODE(ALLOC_PD));
		}
		if (below(50))
			successes[which] += try_command(fd, codes[which]);
		else
			try_command(fd, below(2) ? odd_value() : EXTENDED | below(3));
	}
	for (size_t i = 0; i < ARRAY_SIZE(codes); i++)
		printf("%u %u\n", codes[i], successes[i]);
}

static void try_registration(int fd)
{
	uint32_t request[10] = { 0, 1, 0x0100 | VENDOR_CLASS, below(2), below(4), 0, 0, 0, 0x020000, 1 };

	if (below(2))
		request[below(ARRAY_SIZE(request))] = odd_value();
	ioctl(fd, below(4) ? IB_USER_MAD_REGISTER_AGENT2 : IB_USER_MAD_REGISTER_AGENT, request);
}

/* Always to this port, and never to its subnet agent, which would obey. */
static bool try_writing(int fd, struct mad *mad)
{
	if (below(2))
		address_request(mad, below(4), below(2) * below(100));
	else
		mad->method ^= 0x80;
	mad->rmpp_version = !!below(20);
	mad->rmpp_type = below(3) ? 1 + below(2) : below(6);
	mad->rmpp_flags = below(8) | !!below(4);
	mad->segment = htobe32(below(4) ? below(4) : odd_value());
	mad->length = htobe32(odd_value());
	if (!below(4))
		memcpy((uint32_t *)mad + below(26), &(uint32_t) { odd_value() }, 4);

	mad->to.id = below(10) ? below(2) : odd_value();
	mad->to.lid = htobe16(own_lid());
	if ((mad->class & 0x7f) == 1)
		mad->class = VENDOR_CLASS;
	return write_mad(fd, mad, below(2) ? MAD_SIZE : below(1000)) > 0;
}

CHECK(random_mads)
{
	int files[] = { open_agent(SERVER), open_agent(CLIENT), open_agent(OWN_RMPP) };
	unsigned int written = 0, taken = 0;
	static struct mad mad;

	for (int round = 0; round < ROUNDS; round++) {
		int fd = files[below(ARRAY_SIZE(files))];
		unsigned int action = below(20);

		if (action == 0)
			try_registration(fd);
		else if (action == 1)
			ioctl(fd, IB_USER_MAD_UNREGISTER_AGENT, &(uint32_t) { 1 + odd_value() % 4 });
		else if (action < 10)
			taken += read(fd, &mad, below(4) ? sizeof(mad) : below(400)) > 0;
		else
			written += try_writing(fd, &mad);
	}
	MUST(written > ROUNDS / 20 && taken > ROUNDS / 100);
}
