// SPDX-License-Identifier: GPL-2.0
/* Encoding, decoding and checking the SA's records */

#include <linux/bitfield.h>
#include <linux/string.h>

#include "records.h"

/* An MTU, a rate and a packet lifetime each share a byte with their selector. */
#define SA_SELECTOR	GENMASK(7, 6)
#define SA_VALUE	GENMASK(5, 0)

struct sa_wire_path {
	__be64 service_id;
	union ib_gid dgid;
	union ib_gid sgid;
	__be16 dlid;
	__be16 slid;
	__be32 flow_hop;
#define SA_FLOW_LABEL	GENMASK(27, 8)
#define SA_HOP_LIMIT	GENMASK(7, 0)
	u8 traffic_class;
	u8 numb_path;
#define SA_REVERSIBLE	BIT(7)
#define SA_NUMB_PATH	GENMASK(6, 0)
	__be16 pkey;
	__be16 qos_sl;
#define SA_QOS_CLASS	GENMASK(15, 4)
#define SA_PATH_SL	GENMASK(3, 0)
	u8 mtu;
	u8 rate;
	u8 packet_life_time;
	u8 preference;
	u8 reserved[6];
} __packed;

struct sa_wire_mcmember {
	union ib_gid mgid;
	union ib_gid port_gid;
	__be32 qkey;
	__be16 mlid;
	u8 mtu;
	u8 traffic_class;
	__be16 pkey;
	u8 rate;
	u8 packet_life_time;
	__be32 sl_flow_hop;
#define SA_MCMEMBER_SL	GENMASK(31, 28)
	u8 scope_state;
#define SA_SCOPE	GENMASK(7, 4)
#define SA_JOIN_STATE	GENMASK(3, 0)
	u8 reserved[3];
} __packed;

static_assert(sizeof(struct sa_wire_path) == 64);
static_assert(sizeof(struct sa_wire_mcmember) == 52);

static u8 ib_sa_pack_selected(u8 selector, u8 value)
{
	return FIELD_PREP(SA_SELECTOR, selector) | FIELD_PREP(SA_VALUE, value);
}

static u32 ib_sa_pack_flow_hop(__be32 flow_label, u8 hop_limit)
{
	return FIELD_PREP(SA_FLOW_LABEL, be32_to_cpu(flow_label)) | hop_limit;
}

/**
 * ib_sa_pack_path() - encode a PathRecord as it is on the wire
 * @rec: the record
 * @attribute: gets 64 bytes
 */
void ib_sa_pack_path(struct sa_path_rec *rec, void *attribute)
{
	*(struct sa_wire_path *)attribute = (struct sa_wire_path){
		.service_id = rec->service_id,
		.dgid = rec->dgid,
		.sgid = rec->sgid,
		.dlid = rec->ib.dlid,
		.slid = rec->ib.slid,
		.flow_hop = cpu_to_be32(ib_sa_pack_flow_hop(rec->flow_label, rec->hop_limit)),
		.traffic_class = rec->traffic_class,
		.numb_path = (rec->reversible ? SA_REVERSIBLE : 0) |
			     FIELD_PREP(SA_NUMB_PATH, rec->numb_path),
		.pkey = rec->pkey,
		.qos_sl = cpu_to_be16(FIELD_PREP(SA_QOS_CLASS, be16_to_cpu(rec->qos_class)) |
				      FIELD_PREP(SA_PATH_SL, rec->sl)),
		.mtu = ib_sa_pack_selected(rec->mtu_selector, rec->mtu),
		.rate = ib_sa_pack_selected(rec->rate_selector, rec->rate),
		.packet_life_time = ib_sa_pack_selected(rec->packet_life_time_selector,
							rec->packet_life_time),
		.preference = rec->preference,
	};
}
EXPORT_SYMBOL_GPL(ib_sa_pack_path);

/**
 * ib_sa_unpack_path() - decode a PathRecord
 * @attribute: its 64 bytes
 * @rec: filled in
 */
void ib_sa_unpack_path(void *attribute, struct sa_path_rec *rec)
{
	const struct sa_wire_path *wire = attribute;

	*rec = (struct sa_path_rec){
		.service_id = wire->service_id,
		.dgid = wire->dgid,
		.sgid = wire->sgid,
		.ib = { .dlid = wire->dlid, .slid = wire->slid },
		.flow_label = cpu_to_be32(be32_get_bits(wire->flow_hop, SA_FLOW_LABEL)),
		.hop_limit = be32_get_bits(wire->flow_hop, SA_HOP_LIMIT),
		.traffic_class = wire->traffic_class,
		.reversible = FIELD_GET(SA_REVERSIBLE, wire->numb_path),
		.numb_path = FIELD_GET(SA_NUMB_PATH, wire->numb_path),
		.pkey = wire->pkey,
		.qos_class = cpu_to_be16(FIELD_GET(SA_QOS_CLASS, be16_to_cpu(wire->qos_sl))),
		.sl = FIELD_GET(SA_PATH_SL, be16_to_cpu(wire->qos_sl)),
		.mtu_selector = FIELD_GET(SA_SELECTOR, wire->mtu),
		.mtu = FIELD_GET(SA_VALUE, wire->mtu),
		.rate_selector = FIELD_GET(SA_SELECTOR, wire->rate),
		.rate = FIELD_GET(SA_VALUE, wire->rate),
		.packet_life_time_selector = FIELD_GET(SA_SELECTOR, wire->packet_life_time),
		.packet_life_time = FIELD_GET(SA_VALUE, wire->packet_life_time),
		.preference = wire->preference,
	};
}
EXPORT_SYMBOL_GPL(ib_sa_unpack_path);

void ib_sa_pack_mcmember(const struct ib_sa_mcmember_rec *rec, void *attribute)
{
	*(struct sa_wire_mcmember *)attribute = (struct sa_wire_mcmember){
		.mgid = rec->mgid,
		.port_gid = rec->port_gid,
		.qkey = rec->qkey,
		.mlid = rec->mlid,
		.mtu = ib_sa_pack_selected(rec->mtu_selector, rec->mtu),
		.traffic_class = rec->traffic_class,
		.pkey = rec->pkey,
		.rate = ib_sa_pack_selected(rec->rate_selector, rec->rate),
		.packet_life_time = ib_sa_pack_selected(rec->packet_life_time_selector,
							rec->packet_life_time),
		.sl_flow_hop = cpu_to_be32(FIELD_PREP(SA_MCMEMBER_SL, rec->sl) |
					   ib_sa_pack_flow_hop(rec->flow_label, rec->hop_limit)),
		.scope_state = FIELD_PREP(SA_SCOPE, rec->scope) |
			       FIELD_PREP(SA_JOIN_STATE, rec->join_state),
	};
}

void ib_sa_unpack_mcmember(const void *attribute, struct ib_sa_mcmember_rec *rec)
{
	const struct sa_wire_mcmember *wire = attribute;

	*rec = (struct ib_sa_mcmember_rec){
		.mgid = wire->mgid,
		.port_gid = wire->port_gid,
		.qkey = wire->qkey,
		.mlid = wire->mlid,
		.mtu_selector = FIELD_GET(SA_SELECTOR, wire->mtu),
		.mtu = FIELD_GET(SA_VALUE, wire->mtu),
		.traffic_class = wire->traffic_class,
		.pkey = wire->pkey,
		.rate_selector = FIELD_GET(SA_SELECTOR, wire->rate),
		.rate = FIELD_GET(SA_VALUE, wire->rate),
		.packet_life_time_selector = FIELD_GET(SA_SELECTOR, wire->packet_life_time),
		.packet_life_time = FIELD_GET(SA_VALUE, wire->packet_life_time),
		.sl = be32_get_bits(wire->sl_flow_hop, SA_MCMEMBER_SL),
		.flow_label = cpu_to_be32(be32_get_bits(wire->sl_flow_hop, SA_FLOW_LABEL)),
		.hop_limit = be32_get_bits(wire->sl_flow_hop, SA_HOP_LIMIT),
		.scope = FIELD_GET(SA_SCOPE, wire->scope_state),
		.join_state = FIELD_GET(SA_JOIN_STATE, wire->scope_state),
	};
}

static const char *ib_sa_check_path(const struct sa_wire_path *path)
{
	if (!ib_lid_is_unicast(be16_to_cpu(path->dlid)))
		return "its DLID is not a unicast LID";
	if (!ib_mtu_is_valid(FIELD_GET(SA_VALUE, path->mtu)))
		return "its path MTU is invalid";
	return NULL;
}

static const char *ib_sa_check_mcmember(const struct sa_wire_mcmember *asked,
					const struct sa_wire_mcmember *group)
{
	static const union ib_gid any;

	if (group->mgid.raw[0] != IB_MGID_PREFIX ||
	    (memcmp(&asked->mgid, &any, sizeof(any)) &&
	     memcmp(&asked->mgid, &group->mgid, sizeof(any))))
		return "it names another group";
	if (!ib_lid_is_multicast(be16_to_cpu(group->mlid)))
		return "its MLID is not a multicast LID";
	if (!ib_mtu_is_valid(FIELD_GET(SA_VALUE, group->mtu)))
		return "the group's MTU is invalid";
	return NULL;
}

/* For a response with status 0. Returns NULL, or why its record cannot be used. */
const char *ib_sa_check_response(const struct ib_sa_mad *request, const struct ib_sa_mad *response)
{
	if (response->mad_hdr.attr_id != request->mad_hdr.attr_id)
		return "it holds another attribute";
	if (request->mad_hdr.method == IB_SA_METHOD_DELETE)
		return NULL;
	if (request->mad_hdr.attr_id == cpu_to_be16(IB_SA_ATTR_PATH_REC))
		return ib_sa_check_path((const void *)response->data);
	return ib_sa_check_mcmember((const void *)request->data, (const void *)response->data);
}
