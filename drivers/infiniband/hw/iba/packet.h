/* SPDX-License-Identifier: GPL-2.0 */
/*
 * IBA's packet headers: LRH, GRH, BTH and DETH. QP0 and QP1 use the MLX
 * transport, for which software builds them.
 */
#ifndef IBA_PACKET_H
#define IBA_PACKET_H

#include <linux/bitfield.h>
#include <rdma/ib_cache.h>
#include <rdma/ib_mad.h>

/* BTH opcodes */
enum {
	BTH_SEND_LAST = 0x02,
	BTH_SEND_LAST_IMM = 0x03,
	BTH_SEND_ONLY = 0x04,
	BTH_SEND_ONLY_IMM = 0x05,
	BTH_WRITE_LAST_IMM = 0x09,
	BTH_WRITE_ONLY_IMM = 0x0b,
	BTH_UD = 0x60,
};

struct iba_lrh {
	u8 vl;
#define LRH_VL			GENMASK(7, 4)
	u8 sl_next;
#define LRH_SL			GENMASK(7, 4)
#define LRH_NEXT_BTH		2
#define LRH_NEXT_GRH		3
	__be16 dlid;
	__be16 words;
	__be16 slid;
};

#define GRH_VERSION		(6U << 28)
#define GRH_TRAFFIC_CLASS	GENMASK(27, 20)
#define GRH_FLOW_LABEL		GENMASK(19, 0)
#define GRH_NEXT_BTH		0x1b

struct iba_bth_deth {
	u8 opcode;
	u8 flags;
#define BTH_SOLICITED		BIT(7)
	__be16 pkey;
	__be32 dest_qpn;
	__be32 psn;
#define BTH_PSN			GENMASK(23, 0)
	__be32 qkey;
#define QKEY_USE_OWN		BIT(31)
	__be32 source_qpn;
};

#define IBA_MANAGEMENT_VL	15
#define IBA_ICRC_SIZE		4
#define IBA_MAX_UD_HEADERS	(sizeof(struct iba_lrh) + sizeof(struct ib_grh) + \
				 sizeof(struct iba_bth_deth))

/* What the headers need to know of QP0 or QP1 */
struct iba_sender {
	struct ib_qp *qp;
	u32 port;
	u32 psn;
	u32 qkey;
	u8 data_vl;		/* of the destination's SL */
};

static inline int iba_write_grh(void *to, const struct iba_sender *from,
				const struct ib_global_route *route, u32 following)
{
	u32 flow = FIELD_PREP(GRH_TRAFFIC_CLASS, route->traffic_class) |
		   FIELD_PREP(GRH_FLOW_LABEL, route->flow_label);
	struct ib_grh grh = {
		.version_tclass_flow = cpu_to_be32(GRH_VERSION | flow),
		.paylen = cpu_to_be16(following),
		.next_hdr = GRH_NEXT_BTH,
		.hop_limit = route->hop_limit,
		.dgid = route->dgid,
	};
	int err = rdma_query_gid(from->qp->device, from->port, route->sgid_index, &grh.sgid);

	memcpy(to, &grh, sizeof(grh));
	return err;
}

static inline int iba_write_bth_deth(struct iba_bth_deth *to, const struct iba_sender *from,
				     const struct ib_ud_wr *wr)
{
	u16 pkey = IB_DEFAULT_PKEY_FULL;
	int err = 0;

	/* SMPs are not subject to partitions, so QP0 sends the default P_Key. */
	if (from->qp->qp_type == IB_QPT_GSI)
		err = ib_get_cached_pkey(from->qp->device, from->port, wr->pkey_index, &pkey);

	*to = (struct iba_bth_deth){
		.opcode = BTH_UD | BTH_SEND_ONLY,
		.flags = wr->wr.send_flags & IB_SEND_SOLICITED ? BTH_SOLICITED : 0,
		.pkey = cpu_to_be16(pkey),
		.dest_qpn = cpu_to_be32(wr->remote_qpn),
		.psn = cpu_to_be32(from->psn & BTH_PSN),
		.qkey = cpu_to_be32(wr->remote_qkey & QKEY_USE_OWN ? from->qkey : wr->remote_qkey),
		.source_qpn = cpu_to_be32(from->qp->qp_num),
	};
	return err;
}

/* Writes up to IBA_MAX_UD_HEADERS bytes from @lrh on. Returns their number, or an error. */
static inline int iba_write_ud_headers(struct iba_lrh *lrh, const struct iba_sender *from,
				       const struct rdma_ah_attr *to, const struct ib_ud_wr *wr)
{
	bool is_global = to->ah_flags & IB_AH_GRH;
	u32 routing = sizeof(*lrh) + (is_global ? sizeof(struct ib_grh) : 0);
	u32 rest = sizeof(struct iba_bth_deth) + IBA_ICRC_SIZE;
	int err = 0;

	for (int i = 0; i < wr->wr.num_sge; i++)
		rest += wr->wr.sg_list[i].length;
	if (rest % sizeof(u32))
		return -EINVAL;

	lrh->vl = FIELD_PREP(LRH_VL,
			     from->qp->qp_type == IB_QPT_SMI ? IBA_MANAGEMENT_VL : from->data_vl);
	lrh->sl_next = FIELD_PREP(LRH_SL, to->sl) | (is_global ? LRH_NEXT_GRH : LRH_NEXT_BTH);
	lrh->dlid = cpu_to_be16(to->ib.dlid);
	lrh->words = cpu_to_be16((routing + rest) / sizeof(u32));
	/* The adapter adds the port's LID to the path bits. */
	lrh->slid = lrh->dlid == IB_LID_PERMISSIVE ? IB_LID_PERMISSIVE :
						     cpu_to_be16(to->ib.src_path_bits);

	if (is_global)
		err = iba_write_grh(lrh + 1, from, &to->grh, rest);
	err = err ?: iba_write_bth_deth((void *)lrh + routing, from, wr);
	return err ?: routing + sizeof(struct iba_bth_deth);
}

#endif
