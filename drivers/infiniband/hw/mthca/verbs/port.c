// SPDX-License-Identifier: GPL-2.0
/* A port's link, PortInfo, and GID and P_Key tables */

#include "../../iba/attributes.h"
#include "../dev.h"
#include "../fw/commands.h"
#include "../prm/port.h"
#include "port.h"
#include "sma.h"

int mthca_open_port(struct mthca_dev *dev, u32 port)
{
	const struct mthca_limits *limits = &dev->limits;
	struct mthca_init_ib init = {
		.caps = cpu_to_be32(FIELD_PREP(INIT_IB_MTU, limits->mtu) |
				    FIELD_PREP(INIT_IB_WIDTH, limits->width) |
				    FIELD_PREP(INIT_IB_VLS, limits->vls)),
		.gids = cpu_to_be32(limits->gids),
		.pkeys = cpu_to_be32(limits->pkeys),
	};
	int err;

	if (dev->ports[port - 1].is_open)
		return 0;
	err = mthca_INIT_IB(&dev->hcr, port, &init);
	dev->ports[port - 1].is_open = !err;
	mthca_invalidate_table_block(dev, port);
	return err;
}

void mthca_close_port(struct mthca_dev *dev, u32 port)
{
	if (dev->ports[port - 1].is_open)
		mthca_CLOSE_IB(&dev->hcr, port);
	dev->ports[port - 1].is_open = false;
}

/* Returns a bit for each enum ib_event_type that the changes call for. */
static unsigned long mthca_cache_port_info(struct mthca_port *port,
					   const struct iba_port_info *info)
{
	u16 lid = be16_to_cpu(info->lid), sm_lid = be16_to_cpu(info->sm_lid);
	u8 sm_sl = FIELD_GET(LOW_NIBBLE, info->mtu_smsl);
	int lanes = max(ib_width_enum_to_int(info->width), 0);
	unsigned long events;
	unsigned long flags;

	spin_lock_irqsave(&port->lock, flags);
	events = (lid != port->lid ? BIT(IB_EVENT_LID_CHANGE) : 0) |
		 (sm_lid != port->sm_lid || sm_sl != port->sm_sl ? BIT(IB_EVENT_SM_CHANGE) : 0) |
		 (info->prefix != port->prefix ? BIT(IB_EVENT_GID_CHANGE) : 0);

	port->lid = lid;
	port->sm_lid = sm_lid;
	port->sm_sl = sm_sl;
	port->prefix = info->prefix;
	WRITE_ONCE(port->rate, lanes * FIELD_GET(HIGH_NIBBLE, info->speed_enabled));
	spin_unlock_irqrestore(&port->lock, flags);
	return events;
}

/* Call after an SM's Set of PortInfo; @result holds the values now in force. */
void mthca_port_info_set(struct mthca_dev *dev, u32 port, const void *request, const void *result)
{
	const struct iba_port_info *asked = request;
	unsigned long events, event;

	if (!rdma_is_port_valid(&dev->ib, port))
		return;
	events = mthca_cache_port_info(&dev->ports[port - 1], result);
	if (asked->timeout & PORT_INFO_REREGISTER)
		events |= BIT(IB_EVENT_CLIENT_REREGISTER);
	for_each_set_bit(event, &events, BITS_PER_LONG)
		mthca_dispatch_port_event(dev, port, event);
}

static int mthca_read_port_info(struct mthca_dev *dev, u32 port, struct iba_port_info *info)
{
	return mthca_sma_get(dev, port, IB_SMP_ATTR_PORT_INFO, port, info);
}

int mthca_query_port(struct ib_device *ibdev, u32 port, struct ib_port_attr *attr)
{
	struct mthca_dev *dev = to_mthca_dev(ibdev);
	struct iba_port_info info;
	int err;

	err = mthca_read_port_info(dev, port, &info);
	if (err)
		return err;

	iba_decode_port_info(&info, attr);
	attr->max_msg_sz = SZ_2G;
	attr->gid_tbl_len = dev->limits.gids;
	attr->pkey_tbl_len = dev->limits.pkeys;
	return 0;
}

/* Firmware takes the whole capability mask, and sends a trap if it has changed. */
int mthca_modify_port(struct ib_device *ibdev, u32 port, int mask, struct ib_port_modify *attr)
{
	struct mthca_dev *dev = to_mthca_dev(ibdev);
	struct iba_port_info info;
	struct mthca_set_ib set;
	int err;

	if (mask & ~IB_PORT_RESET_QKEY_CNTR)
		return -EOPNOTSUPP;

	guard(mutex)(&dev->ports[port - 1].mutex);
	err = mthca_read_port_info(dev, port, &info);
	if (err)
		return err;

	set.flags = cpu_to_be32(mask ? SET_IB_RESET_QKEY_COUNT : 0);
	set.cap_mask = cpu_to_be32((be32_to_cpu(info.capabilities) | attr->set_port_cap_mask) &
				   ~attr->clr_port_cap_mask);
	return mthca_SET_IB(&dev->hcr, port, &set);
}

int mthca_get_port_immutable(struct ib_device *ibdev, u32 port, struct ib_port_immutable *immutable)
{
	const struct mthca_limits *limits = &to_mthca_dev(ibdev)->limits;

	*immutable = (struct ib_port_immutable){
		.gid_tbl_len = limits->gids,
		.pkey_tbl_len = limits->pkeys,
		.core_cap_flags = RDMA_CORE_PORT_IBA_IB,
		.max_mad_size = IB_MGMT_MAD_SIZE,
	};
	return 0;
}

/* The core reads GIDs and P_Keys one at a time, so the last block of a table is cached. */
static int mthca_read_table_block(struct mthca_dev *dev, u32 number, __be16 attribute, u32 block,
				  void *data)
{
	struct mthca_port *port = &dev->ports[number - 1];

	guard(mutex)(&port->mutex);
	if (port->block_attribute != attribute || port->block_number != block) {
		int err = mthca_sma_get_block(dev, number, attribute, block, port->block);

		if (err)
			return err;
		port->block_attribute = attribute;
		port->block_number = block;
	}
	memcpy(data, port->block, sizeof(port->block));
	return 0;
}

/* Call after INIT_IB, and after each Set by an SM. Nothing else changes the tables. */
void mthca_invalidate_table_block(struct mthca_dev *dev, u32 port)
{
	guard(mutex)(&dev->ports[port - 1].mutex);
	dev->ports[port - 1].block_attribute = 0;
}

/* An entry without a GUID is all zeros. */
int mthca_query_gid(struct ib_device *ibdev, u32 port, int index, union ib_gid *gid)
{
	struct mthca_dev *dev = to_mthca_dev(ibdev);
	__be64 guids[GUIDS_PER_BLOCK];
	struct iba_port_info info;
	int err;

	err = mthca_read_table_block(dev, port, IB_SMP_ATTR_GUID_INFO, index / GUIDS_PER_BLOCK,
				     guids);
	if (err)
		return err;

	*gid = (union ib_gid){ .global.interface_id = guids[index % GUIDS_PER_BLOCK] };
	if (!gid->global.interface_id)
		return 0;

	err = mthca_read_port_info(dev, port, &info);
	if (!err)
		gid->global.subnet_prefix = info.prefix;
	return err;
}

int mthca_query_pkey(struct ib_device *ibdev, u32 port, u16 index, u16 *pkey)
{
	__be16 keys[PKEYS_PER_BLOCK];
	int err;

	err = mthca_read_table_block(to_mthca_dev(ibdev), port, IB_SMP_ATTR_PKEY_TABLE,
				     index / PKEYS_PER_BLOCK, keys);
	if (!err)
		*pkey = be16_to_cpu(keys[index % PKEYS_PER_BLOCK]);
	return err;
}
