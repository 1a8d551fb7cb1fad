// SPDX-License-Identifier: GPL-2.0
/* Address handles, and the address of a UD packet's sender */

#include <linux/bitfield.h>
#include <linux/slab.h>
#include <rdma/ib_cache.h>

#include "object.h"

#define GRH_TRAFFIC_CLASS	GENMASK(27, 20)
#define GRH_FLOW_LABEL		GENMASK(19, 0)

/**
 * ib_rate_to_mult() - express a rate in units of 2.5 Gb/s
 * @rate: any value
 *
 * Return: the multiple, or -1 if @rate names none.
 */
int ib_rate_to_mult(enum ib_rate rate)
{
	static const u8 multiples[] = {
		[IB_RATE_2_5_GBPS] = 1, [IB_RATE_5_GBPS] = 2, [IB_RATE_10_GBPS] = 4,
		[IB_RATE_20_GBPS] = 8, [IB_RATE_30_GBPS] = 12, [IB_RATE_40_GBPS] = 16,
	};

	return rate < ARRAY_SIZE(multiples) && multiples[rate] ? multiples[rate] : -1;
}
EXPORT_SYMBOL_GPL(ib_rate_to_mult);

/**
 * mult_to_ib_rate() - the reverse of ib_rate_to_mult()
 * @multiple: of 2.5 Gb/s
 *
 * Return: the rate, or IB_RATE_PORT_CURRENT if there is none like it.
 */
enum ib_rate mult_to_ib_rate(int multiple)
{
	for (enum ib_rate rate = IB_RATE_2_5_GBPS; rate <= IB_RATE_40_GBPS; rate++)
		if (ib_rate_to_mult(rate) == multiple)
			return rate;
	return IB_RATE_PORT_CURRENT;
}
EXPORT_SYMBOL_GPL(mult_to_ib_rate);

/**
 * __rdma_create_ah() - create an address handle
 * @pd: the PD of the queue pairs that will use it
 * @attr: the destination
 * @flags: without RDMA_CREATE_AH_SLEEPABLE, the call does not sleep
 * @owner: the name of the caller's module
 *
 * Return: the handle, or an ERR_PTR().
 */
struct ib_ah *__rdma_create_ah(struct ib_pd *pd, struct rdma_ah_attr *attr, u32 flags,
			       const char *owner)
{
	gfp_t gfp = flags & RDMA_CREATE_AH_SLEEPABLE ? GFP_KERNEL : GFP_ATOMIC;
	struct ib_ah *ah __free(kfree) = kzalloc(pd->device->ops.size_ib_ah, gfp);
	struct rdma_ah_init_attr init = { .ah_attr = attr, .flags = flags };
	int err;

	if (!rdma_protocol_ib(pd->device, attr->port_num))
		return ERR_PTR(-EINVAL);
	if (!ah)
		return ERR_PTR(-ENOMEM);
	*ah = (struct ib_ah){ .device = pd->device, .pd = pd, .dlid = attr->ib.dlid };

	err = pd->device->ops.create_ah(ah, &init, NULL);
	if (err)
		return ERR_PTR(err);
	atomic_inc(&pd->usecnt);
	ib_add_object(pd->device, &ah->object, IB_OBJECT_AH, owner);
	return_ptr(ah);
}
EXPORT_SYMBOL_GPL(__rdma_create_ah);

/**
 * rdma_destroy_ah() - destroy an address handle
 * @ah: sends that have been posted with it need not have completed
 * @flags: without RDMA_DESTROY_AH_SLEEPABLE, the call does not sleep
 */
void rdma_destroy_ah(struct ib_ah *ah, u32 flags)
{
	ah->device->ops.destroy_ah(ah, flags);
	ib_remove_object(ah->device, &ah->object);
	atomic_dec(&ah->pd->usecnt);
	kfree(ah);
}
EXPORT_SYMBOL_GPL(rdma_destroy_ah);

/**
 * ib_init_ah_attr_from_wc() - work out the address of a UD packet's sender
 * @device: the adapter
 * @port_num: where the UD packet arrived
 * @wc: its completion
 * @grh: the start of its buffer
 * @attr: filled in
 *
 * Return: 0, or -ENOENT if its global route header names no GID of the port.
 */
int ib_init_ah_attr_from_wc(struct ib_device *device, u32 port_num, const struct ib_wc *wc,
			    const struct ib_grh *grh, struct rdma_ah_attr *attr)
{
	int own_gid;

	*attr = (struct rdma_ah_attr){
		.type = RDMA_AH_ATTR_TYPE_IB,
		.port_num = port_num,
		.ib = { .dlid = wc->slid, .src_path_bits = wc->dlid_path_bits },
		.sl = wc->sl,
	};
	if (!(wc->wc_flags & IB_WC_GRH))
		return 0;

	own_gid = ib_find_cached_gid_index(device, port_num, &grh->dgid);
	if (own_gid < 0)
		return own_gid;
	attr->ah_flags = IB_AH_GRH;
	attr->grh = (struct ib_global_route){
		.dgid = grh->sgid,
		.sgid_index = own_gid,
		.hop_limit = U8_MAX,
		.flow_label = be32_get_bits(grh->version_tclass_flow, GRH_FLOW_LABEL),
		.traffic_class = be32_get_bits(grh->version_tclass_flow, GRH_TRAFFIC_CLASS),
	};
	return 0;
}
EXPORT_SYMBOL_GPL(ib_init_ah_attr_from_wc);

/**
 * __ib_create_ah_from_wc() - create an address handle for answering a UD packet
 * @pd: the PD of the queue pair that will answer
 * @wc: the UD packet's completion
 * @grh: the start of its buffer
 * @port_num: where it arrived
 * @owner: the name of the caller's module
 *
 * Context: Sleeps.
 * Return: the handle, or an ERR_PTR().
 */
struct ib_ah *__ib_create_ah_from_wc(struct ib_pd *pd, const struct ib_wc *wc,
				     const struct ib_grh *grh, u32 port_num, const char *owner)
{
	struct rdma_ah_attr sender;
	int err = ib_init_ah_attr_from_wc(pd->device, port_num, wc, grh, &sender);

	return err ? ERR_PTR(err) : __rdma_create_ah(pd, &sender, RDMA_CREATE_AH_SLEEPABLE, owner);
}
EXPORT_SYMBOL_GPL(__ib_create_ah_from_wc);
