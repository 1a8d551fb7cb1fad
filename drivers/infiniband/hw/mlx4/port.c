// SPDX-License-Identifier: GPL-2.0
/*
 * A port's attributes and tables. An Ethernet port is listed, so that the other keeps
 * its number, but it is down and has no P_Key.
 */

#include <linux/etherdevice.h>
#include <linux/mlx4/cmd.h>
#include <net/addrconf.h>

#include "../iba/attributes.h"
#include "port.h"
#include "sma.h"

#define LINK_LOCAL_PREFIX	0xfe80000000000000ULL
#define PHYS_STATE_DISABLED	3
#define CAP_EXTENDED_SPEEDS	BIT(14)
#define EXTENDED_SPEED_FDR	1
/* In the vendor's ExtendedPortInfo */
#define FDR10_BYTE		15
#define FDR10_IS_ACTIVE		BIT(0)

#define SET_PORT_RESET_QKEY_COUNT	BIT(0)

void mlx4_ib_dispatch_port_event(struct mlx4_ib_dev *dev, u32 port, enum ib_event_type type)
{
	struct ib_event event = { .device = &dev->ib, .event = type, .element.port_num = port };

	if (mlx4_ib_is_ib_port(dev->core, port))
		ib_dispatch_event(&event);
}

/* Software builds QP1's packets, and so chooses their VLs. The table has a nibble for each SL. */
void mlx4_ib_set_data_vls(struct mlx4_ib_dev *dev, u32 port, const u8 *sl_to_vl_table)
{
	if (!mlx4_ib_is_ib_port(dev->core, port))
		return;
	for (int sl = 0; sl < MLX4_IB_SERVICE_LEVELS; sl++)
		WRITE_ONCE(dev->ports[port - 1].data_vls[sl],
			   sl_to_vl_table[sl / 2] >> (sl % 2 ? 0 : 4) & LOW_NIBBLE);
}

/* A port with one data VL need not have the table, and then all go on VL0. */
int mlx4_ib_read_data_vls(struct mlx4_ib_dev *dev, u32 port)
{
	u8 table[IB_SMP_DATA_SIZE];
	int status = mlx4_ib_try_sma_get(dev, port, IB_SMP_ATTR_SL_TO_VL_TABLE, 0, table);

	mlx4_ib_set_data_vls(dev, port, table);
	return min(status, 0);
}

int mlx4_ib_get_port_immutable(struct ib_device *ibdev, u32 port,
			       struct ib_port_immutable *immutable)
{
	struct mlx4_dev *core = to_mlx4_dev(ibdev)->core;

	*immutable = (struct ib_port_immutable){ .gid_tbl_len = 1, .pkey_tbl_len = 1 };
	if (mlx4_ib_is_ib_port(core, port))
		*immutable = (struct ib_port_immutable){
			core->caps.gid_table_len[port], core->caps.pkey_table_len[port],
			RDMA_CORE_PORT_IBA_IB, IB_MGMT_MAD_SIZE,
		};
	return 0;
}

/* LinkSpeedActive says QDR for the faster speeds too, and anything while the link is down. */
static int mlx4_ib_refine_speed(struct mlx4_ib_dev *dev, u32 port, const struct iba_port_info *info,
				struct ib_port_attr *attr)
{
	u8 extended[IB_SMP_DATA_SIZE];
	int status = 0;

	if (attr->state == IB_PORT_DOWN) {
		attr->active_speed = IB_SPEED_SDR;
	} else if (attr->port_cap_flags & CAP_EXTENDED_SPEEDS &&
		   FIELD_GET(HIGH_NIBBLE, info->extspeed_extspeeds) == EXTENDED_SPEED_FDR) {
		attr->active_speed = IB_SPEED_FDR;
	} else if (attr->active_speed == IB_SPEED_QDR) {
		status = mlx4_ib_try_sma_get(dev, port, MLX4_ATTR_EXTENDED_PORT_INFO, port,
					     extended);
		if (extended[FDR10_BYTE] & FDR10_IS_ACTIVE)
			attr->active_speed = IB_SPEED_FDR10;
	}
	return min(status, 0);
}

int mlx4_ib_query_port(struct ib_device *ibdev, u32 port, struct ib_port_attr *attr)
{
	struct mlx4_ib_dev *dev = to_mlx4_dev(ibdev);
	const struct mlx4_caps *caps = &dev->core->caps;
	struct iba_port_info info;
	int err;

	if (!mlx4_ib_is_ib_port(dev->core, port)) {
		attr->state = IB_PORT_DOWN;
		attr->phys_state = PHYS_STATE_DISABLED;
		return 0;
	}
	err = mlx4_ib_sma_get(dev, port, IB_SMP_ATTR_PORT_INFO, port, &info);
	if (err)
		return err;
	iba_decode_port_info(&info, attr);
	attr->max_msg_sz = caps->max_msg_sz;
	attr->gid_tbl_len = caps->gid_table_len[port];
	attr->pkey_tbl_len = caps->pkey_table_len[port];
	return mlx4_ib_refine_speed(dev, port, &info, attr);
}

/* Firmware takes the whole capability mask, and sends a trap if it has changed. */
int mlx4_ib_modify_port(struct ib_device *ibdev, u32 port, int mask, struct ib_port_modify *attr)
{
	struct mlx4_ib_dev *dev = to_mlx4_dev(ibdev);
	struct iba_port_info info;
	__be32 words[2];
	int err;

	if (mask & ~IB_PORT_RESET_QKEY_CNTR)
		return -EOPNOTSUPP;

	guard(mutex)(&dev->ports[port - 1].mutex);
	err = mlx4_ib_sma_get(dev, port, IB_SMP_ATTR_PORT_INFO, port, &info);
	if (err)
		return err;
	words[0] = cpu_to_be32(mask ? SET_PORT_RESET_QKEY_COUNT : 0);
	words[1] = (info.capabilities | cpu_to_be32(attr->set_port_cap_mask)) &
		   ~cpu_to_be32(attr->clr_port_cap_mask);
	return mlx4_ib_command_in(dev, MLX4_CMD_SET_PORT, port, words, sizeof(words));
}

/*
 * The core reads a table in order and from one thread, so a block is fetched for its first
 * entry and kept for the others. A block that firmware refuses is empty.
 */
static int mlx4_ib_read_table_entry(struct mlx4_ib_dev *dev, u32 port, __be16 table, u32 index,
				    void *entry, size_t size)
{
	u32 offset = index * size % IB_SMP_DATA_SIZE, number = index * size / IB_SMP_DATA_SIZE;
	u8 *block = dev->ports[port - 1].block;
	int status = 0;

	if (!offset && mlx4_ib_is_ib_port(dev->core, port))
		status = mlx4_ib_try_sma_get(dev, port, table, number, block);
	memcpy(entry, block + offset, size);
	return min(status, 0);
}

/* The link-local GID of its MAC address. libibumad opens no adapter if one has no port GUID. */
static void mlx4_ib_ethernet_gid(struct mlx4_ib_dev *dev, u32 port, union ib_gid *gid)
{
	u8 mac[ETH_ALEN];

	u64_to_ether_addr(dev->core->caps.def_mac[port], mac);
	gid->global.subnet_prefix = cpu_to_be64(LINK_LOCAL_PREFIX);
	addrconf_addr_eui48(&gid->raw[sizeof(gid->global.subnet_prefix)], mac);
}

/* An entry without a GUID is all zeros. */
int mlx4_ib_query_gid(struct ib_device *ibdev, u32 port, int index, union ib_gid *gid)
{
	struct mlx4_ib_dev *dev = to_mlx4_dev(ibdev);
	struct iba_port_info info = {};
	int err;

	if (!mlx4_ib_is_ib_port(dev->core, port)) {
		mlx4_ib_ethernet_gid(dev, port, gid);
		return 0;
	}
	err = mlx4_ib_read_table_entry(dev, port, IB_SMP_ATTR_GUID_INFO, index,
				       &gid->global.interface_id, sizeof(gid->global.interface_id));
	if (!err && gid->global.interface_id)
		err = mlx4_ib_sma_get(dev, port, IB_SMP_ATTR_PORT_INFO, port, &info);
	gid->global.subnet_prefix = info.prefix;
	return err;
}

int mlx4_ib_query_pkey(struct ib_device *ibdev, u32 port, u16 index, u16 *pkey)
{
	__be16 entry;
	int err = mlx4_ib_read_table_entry(to_mlx4_dev(ibdev), port, IB_SMP_ATTR_PKEY_TABLE, index,
					   &entry, sizeof(entry));

	*pkey = be16_to_cpu(entry);
	return err;
}
