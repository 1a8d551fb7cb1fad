// SPDX-License-Identifier: GPL-2.0
/*
 * Address handles and address paths. An AH takes nothing from the adapter: it
 * is an address vector that each UD send copies.
 */

#include <linux/bitfield.h>

#include "../iba/packet.h"
#include "ah.h"
#include "pd.h"

#define AV_PORT			GENMASK(31, 24)
#define AV_SL			GENMASK(31, 28)
#define PATH_HAS_GRH		BIT(7)
#define PATH_SOURCE_BITS	GENMASK(6, 0)

#define SCHEDULE_DEFAULT	0x83
#define SCHEDULE_QP0		0x3f
#define SCHEDULE_PORT_INDEX	BIT(6)
#define SCHEDULE_SL		GENMASK(5, 2)

/* A rate that the adapter has no code for, such as FDR's own, is not limited. */
static u8 mlx4_ib_encode_rate(struct mlx4_ib_dev *dev, u8 rate)
{
	u16 supported = dev->core->caps.stat_rate_support;
	u32 code = rate + MLX4_STAT_RATE_OFFSET;

	return rate && code < BITS_PER_TYPE(supported) && supported & BIT(code) ? code : 0;
}

/* An address vector and a path hold the same values, in different places. */
static int mlx4_ib_encode_av(struct mlx4_ib_dev *dev, struct mlx4_av *av,
			     const struct rdma_ah_attr *attr, u32 port)
{
	const struct ib_global_route *route = &attr->grh;

	if (!mlx4_ib_is_ib_port(dev->core, port))
		return -EINVAL;
	av->dlid = cpu_to_be16(attr->ib.dlid);
	av->g_slid = attr->ib.src_path_bits & PATH_SOURCE_BITS;
	av->stat_rate = mlx4_ib_encode_rate(dev, attr->static_rate);
	if (!(attr->ah_flags & IB_AH_GRH))
		return 0;

	if (route->sgid_index >= dev->core->caps.gid_table_len[port])
		return -EINVAL;
	av->g_slid |= PATH_HAS_GRH;
	av->gid_index = route->sgid_index;
	av->hop_limit = route->hop_limit;
	av->sl_tclass_flowlabel = cpu_to_be32(FIELD_PREP(GRH_TRAFFIC_CLASS, route->traffic_class) |
					      FIELD_PREP(GRH_FLOW_LABEL, route->flow_label));
	memcpy(av->dgid, &route->dgid, sizeof(av->dgid));
	return 0;
}

/* This byte is how a QP gets its port and its SL. */
u8 mlx4_ib_schedule_queue(enum ib_qp_type type, u32 port, u8 sl)
{
	return FIELD_PREP(SCHEDULE_PORT_INDEX, port - 1) |
	       (type == IB_QPT_SMI ? SCHEDULE_QP0 : SCHEDULE_DEFAULT | FIELD_PREP(SCHEDULE_SL, sl));
}

int mlx4_ib_encode_path(struct mlx4_ib_dev *dev, struct mlx4_qp_path *path,
			const struct rdma_ah_attr *attr, u32 port)
{
	struct mlx4_av av = {};
	int err = mlx4_ib_encode_av(dev, &av, attr, port);

	path->rlid = av.dlid;
	path->grh_mylmc = av.g_slid;
	path->static_rate = av.stat_rate;
	path->mgid_index = av.gid_index;
	path->hop_limit = av.hop_limit;
	path->tclass_flowlabel = av.sl_tclass_flowlabel;
	memcpy(path->rgid, av.dgid, sizeof(path->rgid));
	path->sched_queue = mlx4_ib_schedule_queue(IB_QPT_RC, port, attr->sl);
	return err;
}

/* A path that was never set decodes to zeros. */
void mlx4_ib_decode_path(const struct mlx4_qp_path *path, struct rdma_ah_attr *attr)
{
	*attr = (struct rdma_ah_attr){ .type = RDMA_AH_ATTR_TYPE_IB };
	if (!path->sched_queue)
		return;

	attr->port_num = FIELD_GET(SCHEDULE_PORT_INDEX, path->sched_queue) + 1;
	attr->sl = FIELD_GET(SCHEDULE_SL, path->sched_queue);
	attr->ib.dlid = be16_to_cpu(path->rlid);
	attr->ib.src_path_bits = path->grh_mylmc & PATH_SOURCE_BITS;
	attr->static_rate = max(path->static_rate - MLX4_STAT_RATE_OFFSET, 0);
	if (!(path->grh_mylmc & PATH_HAS_GRH))
		return;

	attr->ah_flags = IB_AH_GRH;
	attr->grh = (struct ib_global_route){
		.sgid_index = path->mgid_index,
		.hop_limit = path->hop_limit,
		.traffic_class = be32_get_bits(path->tclass_flowlabel, GRH_TRAFFIC_CLASS),
		.flow_label = be32_get_bits(path->tclass_flowlabel, GRH_FLOW_LABEL),
	};
	memcpy(&attr->grh.dgid, path->rgid, sizeof(path->rgid));
}

int mlx4_ib_create_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init, struct ib_udata *udata)
{
	struct mlx4_ib_ah *ah = to_mlx4_ah(ibah);
	int err;

	ah->attr = *init->ah_attr;
	err = mlx4_ib_encode_av(to_mlx4_dev(ibah->device), &ah->av, &ah->attr, ah->attr.port_num);
	ah->av.port_pd = cpu_to_be32(FIELD_PREP(AV_PORT, ah->attr.port_num) |
				     to_mlx4_pd(ibah->pd)->pdn);
	ah->av.sl_tclass_flowlabel |= cpu_to_be32(FIELD_PREP(AV_SL, ah->attr.sl));
	return err;
}

int mlx4_ib_query_ah(struct ib_ah *ibah, struct rdma_ah_attr *attr)
{
	*attr = to_mlx4_ah(ibah)->attr;
	return 0;
}

int mlx4_ib_destroy_ah(struct ib_ah *ibah, u32 flags)
{
	return 0;
}
