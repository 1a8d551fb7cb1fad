// SPDX-License-Identifier: GPL-2.0
/*
 * Address handles and address paths. An AH takes nothing from the adapter: it
 * is an address vector that each UD send copies.
 */

#include "../dev.h"
#include "ah.h"
#include "pd.h"

/* Every adapter supports static rate code 1, so that replaces an unsupported code. */
static u8 mthca_encode_static_rate(struct mthca_dev *dev, u32 port, u8 static_rate)
{
	int port_rate = READ_ONCE(dev->ports[port - 1].rate);
	int path_rate = ib_rate_to_mult(static_rate);
	u8 code;

	if (path_rate <= 0 || path_rate >= port_rate)
		return MTHCA_RATE_FULL;
	code = dev->gen->encode_rate(port_rate, path_rate);
	return dev->limits.rates & BIT(code) ? code : MTHCA_RATE_QUARTER;
}

/* Fills in the fields that a QP's address path and a UD address vector share. */
static int mthca_encode_address(struct mthca_dev *dev, struct mthca_path *path,
				const struct rdma_ah_attr *attr, u32 port, u32 first_gid)
{
	const struct ib_global_route *grh = &attr->grh;
	u32 lid, route, flow;

	if (!rdma_is_port_valid(&dev->ib, port))
		return -EINVAL;

	lid = FIELD_PREP(PATH_SOURCE_BITS, attr->ib.src_path_bits) | attr->ib.dlid;
	route = FIELD_PREP(PATH_RATE, mthca_encode_static_rate(dev, port, attr->static_rate));
	flow = FIELD_PREP(PATH_SL, attr->sl);

	if (attr->ah_flags & IB_AH_GRH) {
		if (grh->sgid_index >= dev->limits.gids)
			return -EINVAL;
		lid |= PATH_GRH;
		route |= FIELD_PREP(PATH_GID_INDEX, first_gid + grh->sgid_index) | grh->hop_limit;
		flow |= FIELD_PREP(PATH_TRAFFIC_CLASS, grh->traffic_class) |
			FIELD_PREP(PATH_FLOW_LABEL, grh->flow_label);
		memcpy(path->dgid, grh->dgid.raw, sizeof(path->dgid));
	}

	path->lid = cpu_to_be32(lid);
	path->route = cpu_to_be32(route);
	path->flow = cpu_to_be32(flow);
	return 0;
}

int mthca_encode_path(struct mthca_dev *dev, struct mthca_path *path,
		      const struct rdma_ah_attr *attr, u32 port)
{
	return mthca_encode_address(dev, path, attr, port, 0);
}

static u8 mthca_decode_static_rate(struct mthca_dev *dev, u32 port, u8 code)
{
	unsigned int rate = READ_ONCE(dev->ports[port - 1].rate);

	return mult_to_ib_rate(code == MTHCA_RATE_FULL ? rate : dev->gen->decode_rate(rate, code));
}

/* A path that was never set has no valid port, and decodes to zeros. */
void mthca_decode_path(struct mthca_dev *dev, const struct mthca_path *path,
		       struct rdma_ah_attr *attr)
{
	u32 port = be32_get_bits(path->port, PATH_PORT);

	*attr = (struct rdma_ah_attr){ .type = RDMA_AH_ATTR_TYPE_IB };
	if (!rdma_is_port_valid(&dev->ib, port))
		return;

	attr->port_num = port;
	attr->ib.dlid = be32_get_bits(path->lid, PATH_DLID);
	attr->ib.src_path_bits = be32_get_bits(path->lid, PATH_SOURCE_BITS);
	attr->sl = be32_get_bits(path->flow, PATH_SL);
	attr->static_rate = mthca_decode_static_rate(dev, port,
						     be32_get_bits(path->route, PATH_RATE));
	if (!be32_get_bits(path->lid, PATH_GRH))
		return;

	attr->ah_flags = IB_AH_GRH;
	attr->grh.sgid_index = be32_get_bits(path->route, PATH_GID_INDEX);
	attr->grh.hop_limit = be32_get_bits(path->route, PATH_HOP_LIMIT);
	attr->grh.traffic_class = be32_get_bits(path->flow, PATH_TRAFFIC_CLASS);
	attr->grh.flow_label = be32_get_bits(path->flow, PATH_FLOW_LABEL);
	memcpy(attr->grh.dgid.raw, path->dgid, sizeof(path->dgid));
}

int mthca_create_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init, struct ib_udata *udata)
{
	struct mthca_dev *dev = to_mthca_dev(ibah->device);
	const struct rdma_ah_attr *attr = init->ah_attr;
	struct mthca_ah *ah = to_mthca_ah(ibah);
	int err;

	/* An address vector indexes the GID tables of all ports as one. */
	err = mthca_encode_address(dev, &ah->av, attr, attr->port_num,
				   (attr->port_num - 1) * dev->limits.gids);
	if (err)
		return err;

	ah->sgid_index = attr->grh.sgid_index;
	ah->static_rate = attr->static_rate;
	ah->av.port = cpu_to_be32(FIELD_PREP(PATH_PORT, attr->port_num) |
				  to_mthca_pd(ibah->pd)->pdn);
	ah->av.route |= cpu_to_be32(PATH_MESSAGE_2K);
	/* Without a GRH, the chip requires the last word of the DGID to be 2. */
	if (!(attr->ah_flags & IB_AH_GRH))
		ah->av.dgid[sizeof(ah->av.dgid) - 1] = 2;
	return 0;
}

/* The kernel's core needs this for RMPP and for SA queries. */
int mthca_query_ah(struct ib_ah *ibah, struct rdma_ah_attr *attr)
{
	const struct mthca_ah *ah = to_mthca_ah(ibah);

	mthca_decode_path(to_mthca_dev(ibah->device), &ah->av, attr);
	attr->static_rate = ah->static_rate;
	attr->grh.sgid_index = ah->sgid_index;
	return 0;
}

int mthca_destroy_ah(struct ib_ah *ibah, u32 flags)
{
	return 0;
}
