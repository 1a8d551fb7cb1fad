// SPDX-License-Identifier: GPL-2.0
/* MADs and directed routes. The input is a byte of options, and a MAD. */

#include "core/mad/parse.h"
#include "core/mad/route.h"
#include "fuzz.h"

#define ON_QP1		BIT(0)
#define ON_PORT_2	BIT(1)
#define ANY_LENGTH	BIT(2)

/* Offsets in a MAD */
enum { VERSION, CLASS, STATUS = 4, POINTER = 6, HOPS, SLID = 32, DLID = 34 };
enum { INITIAL_PATH = 128, RETURN_PATH = 192, SIZE = 256 };

static bool is_returning(const u8 *mad)
{
	return mad[STATUS] & 0x80;
}

static bool is_permissive(const u8 *lid)
{
	return number_at(lid, 2) == 0xffff;
}

static void check_sending(const u8 *mad, u32 port)
{
	struct ib_smp smp;
	const u8 *sent = memcpy(&smp, mad, SIZE);
	enum mad_route route = ib_smp_route_send(&smp, port);
	u8 hops = mad[HOPS];

	/* Only the pointer moves, and not if the packet goes nowhere. */
	assert(!memcmp(sent, mad, POINTER) && !memcmp(sent + HOPS, mad + HOPS, SIZE - HOPS));
	if (route == MAD_ROUTE_DISCARD) {
		assert(sent[POINTER] == mad[POINTER]);
		return;
	}

	assert(hops < 64 && sent[POINTER] <= hops + 1);
	if (route == MAD_ROUTE_LOCAL)
		assert(!hops && is_permissive(mad + SLID) && is_permissive(mad + DLID));
	else if (is_permissive(mad + (is_returning(mad) ? DLID : SLID)))
		assert(hops &&
		       port == mad[is_returning(mad) ? RETURN_PATH + hops : INITIAL_PATH + 1]);
}

/* Returns how many bytes the last hop has changed; it may change two. */
static int check_arrival(const u8 *before, const u8 *after, u32 port)
{
	int hops = before[HOPS], changed;
	struct ib_smp answer;

	assert(hops < 64 && after[POINTER] == (is_returning(before) ? 0 : hops + 1));
	changed = after[POINTER] != before[POINTER];
	if (is_returning(before))
		return changed;

	/* A request that has got here can be answered, through the port that it came by. */
	memcpy(&answer, after, SIZE);
	answer.status |= IB_SMP_DIRECTION;
	assert(ib_smp_route_send(&answer, port) == MAD_ROUTE_WIRE);
	return changed + (after[RETURN_PATH + hops] != before[RETURN_PATH + hops]);
}

static void check_accepted(const u8 *before, const u8 *after, enum ib_qp_type qp, u32 port)
{
	bool directed = before[CLASS] == 0x81;
	int changed = 0;

	assert(before[VERSION] == 1);
	assert((qp == IB_QPT_SMI) == (directed || before[CLASS] == 0x01));
	for (int i = 0; i < SIZE; i++)
		changed += before[i] != after[i];
	assert(changed == (directed ? check_arrival(before, after, port) : 0));
}

int LLVMFuzzerTestOneInput(const u8 *input, size_t size)
{
	struct mad_packet whole = {}, parsed;
	const u8 *mad = (u8 *)&whole.mad;
	enum ib_qp_type qp;
	const char *fault;
	size_t len;
	u8 *bytes;
	u32 port;

	if (!size--)
		return 0;
	qp = input[0] & ON_QP1 ? IB_QPT_GSI : IB_QPT_SMI;
	port = input[0] & ON_PORT_2 ? 2 : 1;
	len = input[0] & ANY_LENGTH ? size : sizeof(whole);
	memcpy(&whole.mad, input + 1, min(size, sizeof(whole.mad)));

	bytes = copy_of((u8 *)&whole, sizeof(whole), len);
	fault = ib_mad_parse(bytes, len, qp, port, &parsed);
	note_verdict(fault);
	assert(!memcmp(bytes, &whole, min(len, sizeof(whole))));
	free(bytes);

	if (!fault) {
		assert(len == 40 + SIZE);
		check_accepted(mad, (u8 *)&parsed.mad, qp, port);
	}
	check_sending(mad, port);
	return 0;
}
