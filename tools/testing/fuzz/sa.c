// SPDX-License-Identifier: GPL-2.0
/*
 * The SA's responses. The input is a byte that picks the request, its MGID, the
 * response's attribute, and its record.
 */

#include "core/sa/records.h"
#include "fuzz.h"

#define INPUT_SIZE	(1 + 16 + 1 + 64)

static void check_path(u8 *record)
{
	struct sa_path_rec path, again;
	u8 packed[64];

	memset(&path, 0, sizeof(path));
	ib_sa_unpack_path(record, &path);
	assert(be16_to_cpu(path.ib.dlid) == number_at(record + 40, 2));
	assert(path.ib.dlid && be16_to_cpu(path.ib.dlid) < 0xc000);
	assert(path.mtu == (record[54] & 0x3f) && path.mtu >= 1 && path.mtu <= 5);
	assert(path.sl == (record[53] & 0xf) && path.packet_life_time == (record[56] & 0x3f));
	assert(be32_to_cpu(path.flow_label) == (number_at(record + 44, 3) & 0xfffff));

	ib_sa_pack_path(&path, packed);
	assert(!memcmp(packed, record, 44) && !memcmp(packed + 45, record + 45, 13));
	ib_sa_unpack_path(packed, &again);
	assert(again.flow_label == path.flow_label);
}

static void check_group(const u8 *asked, const u8 *record)
{
	static const u8 any[16];
	struct ib_sa_mcmember_rec group;
	u8 packed[52];

	ib_sa_unpack_mcmember(record, &group);
	assert(record[0] == 0xff && (!memcmp(asked, any, 16) || !memcmp(asked, record, 16)));
	assert(be16_to_cpu(group.mlid) == number_at(record + 36, 2));
	assert(be16_to_cpu(group.mlid) >= 0xc000 && group.mlid != 0xffff);
	assert(group.mtu >= 1 && group.mtu <= 5 && group.sl == record[44] >> 4);
	assert(group.join_state == (record[48] & 0xf));

	ib_sa_pack_mcmember(&group, packed);
	assert(!memcmp(packed, record, 49));
}

int LLVMFuzzerTestOneInput(const u8 *input, size_t size)
{
	u8 *bytes = copy_of(input, size, INPUT_SIZE);
	struct ib_sa_mad request = {}, response = {};
	bool is_path = bytes[0] & 1;
	const char *fault;

	request.mad_hdr.attr_id = cpu_to_be16(is_path ? 0x35 : 0x38);
	memcpy(request.data, bytes + 1, 16);
	response.mad_hdr.attr_id = request.mad_hdr.attr_id ^ (bytes[17] == 0xff);
	memcpy(response.data, bytes + 18, 64);

	fault = ib_sa_check_response(&request, &response);
	note_verdict(fault);
	if (!fault && is_path)
		check_path(response.data);
	else if (!fault)
		check_group(request.data, response.data);
	free(bytes);
	return 0;
}
