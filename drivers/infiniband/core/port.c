// SPDX-License-Identifier: GPL-2.0
/* A port's attributes, GIDs and P_Keys, and the core's cache of them */

#include <linux/slab.h>
#include <rdma/ib_cache.h>

#include "port.h"

static int ib_update_gid_cache(struct ib_core_port *port)
{
	struct ib_device *device = port->device;

	for (int i = 0; i < port->tables.gid_tbl_len; i++) {
		union ib_gid gid;
		int err = device->ops.query_gid(device, port->num, i, &gid);

		if (err)
			return err;
		write_seqlock_irq(&port->lock);
		port->gids[i] = gid;
		write_sequnlock_irq(&port->lock);
	}
	return 0;
}

static int ib_update_pkey_cache(struct ib_core_port *port)
{
	struct ib_device *device = port->device;

	for (int i = 0; i < port->tables.pkey_tbl_len; i++) {
		u16 pkey;
		int err = device->ops.query_pkey(device, port->num, i, &pkey);

		if (err)
			return err;
		WRITE_ONCE(port->pkeys[i], pkey);
	}
	return 0;
}

/* Only registration and then the device's event work call this, so there is one writer. */
int ib_update_port_cache(struct ib_core_port *port, bool gids, bool pkeys)
{
	struct ib_port_attr attr;
	int err;

	err = ib_query_port(port->device, port->num, &attr);
	if (err)
		return err;
	write_seqlock_irq(&port->lock);
	port->attr = attr;
	write_sequnlock_irq(&port->lock);

	err = gids ? ib_update_gid_cache(port) : 0;
	return !err && pkeys ? ib_update_pkey_cache(port) : err;
}

static int ib_init_port(struct ib_device *device, struct ib_core_port *port)
{
	int err;

	port->device = device;
	port->num = port - device->ports + 1;
	seqlock_init(&port->lock);

	err = device->ops.get_port_immutable(device, port->num, &port->tables);
	if (err)
		return err;
	if (port->tables.core_cap_flags & RDMA_CORE_PORT_IBA_IB)
		device->ib_ports |= BIT(port->num);
	port->gids = kcalloc(port->tables.gid_tbl_len, sizeof(*port->gids), GFP_KERNEL);
	port->pkeys = kcalloc(port->tables.pkey_tbl_len, sizeof(*port->pkeys), GFP_KERNEL);
	if (!port->gids || !port->pkeys)
		return -ENOMEM;
	return ib_update_port_cache(port, true, true);
}

int ib_create_ports(struct ib_device *device)
{
	struct ib_core_port *port;

	device->ports = kcalloc(device->phys_port_cnt, sizeof(*device->ports), GFP_KERNEL);
	if (!device->ports)
		return -ENOMEM;

	for (port = device->ports; port < ib_ports_end(device); port++) {
		int err = ib_init_port(device, port);

		if (err) {
			ib_destroy_ports(device);
			return err;
		}
	}
	return 0;
}

void ib_destroy_ports(struct ib_device *device)
{
	struct ib_core_port *port;

	for (port = device->ports; port < ib_ports_end(device); port++) {
		kfree(port->pkeys);
		kfree(port->gids);
	}
	kfree(device->ports);
}

/**
 * ib_query_port() - ask the adapter for a port's attributes
 * @device: the adapter
 * @port_num: counted from 1
 * @attr: filled in
 *
 * Context: Sleeps.
 * Return: 0 or an error.
 */
int ib_query_port(struct ib_device *device, u32 port_num, struct ib_port_attr *attr)
{
	if (!rdma_is_port_valid(device, port_num))
		return -EINVAL;
	memset(attr, 0, sizeof(*attr));
	return device->ops.query_port(device, port_num, attr);
}
EXPORT_SYMBOL_GPL(ib_query_port);

/**
 * ib_modify_port() - change the capabilities that a port advertises
 * @device: the adapter
 * @port_num: counted from 1
 * @mask: further actions, from &enum ib_port_modify_flags
 * @attr: the capabilities to set and to clear
 *
 * Context: Sleeps.
 * Return: 0 or an error.
 */
int ib_modify_port(struct ib_device *device, u32 port_num, int mask, struct ib_port_modify *attr)
{
	if (!rdma_protocol_ib(device, port_num))
		return -EINVAL;
	if (!device->ops.modify_port)
		return -EOPNOTSUPP;
	return device->ops.modify_port(device, port_num, mask, attr);
}
EXPORT_SYMBOL_GPL(ib_modify_port);

static void ib_read_port_cache(struct ib_core_port *port, void *to, const void *from, size_t size)
{
	unsigned int seq;

	do {
		seq = read_seqbegin(&port->lock);
		memcpy(to, from, size);
	} while (read_seqretry(&port->lock, seq));
}

/**
 * ib_get_cached_port_attr() - a port's attributes as of its last event or PortInfo Set
 * @device: the adapter
 * @port_num: counted from 1
 * @attr: filled in
 *
 * Return: 0, or -EINVAL for a port that does not exist.
 */
int ib_get_cached_port_attr(struct ib_device *device, u32 port_num, struct ib_port_attr *attr)
{
	struct ib_core_port *port = ib_port(device, port_num);

	if (!port)
		return -EINVAL;
	ib_read_port_cache(port, attr, &port->attr, sizeof(*attr));
	return 0;
}
EXPORT_SYMBOL_GPL(ib_get_cached_port_attr);

/**
 * rdma_query_gid() - read an entry of a port's GID table
 * @device: the adapter
 * @port_num: counted from 1
 * @index: counted from 0
 * @gid: filled in
 *
 * Return: 0, -ENOENT for an empty entry, or -EINVAL for one that does not exist.
 */
int rdma_query_gid(struct ib_device *device, u32 port_num, int index, union ib_gid *gid)
{
	struct ib_core_port *port = ib_port(device, port_num);

	if (!port || index < 0 || index >= port->tables.gid_tbl_len)
		return -EINVAL;
	ib_read_port_cache(port, gid, &port->gids[index], sizeof(*gid));
	return gid->global.interface_id ? 0 : -ENOENT;
}
EXPORT_SYMBOL_GPL(rdma_query_gid);

/**
 * ib_find_cached_gid_index() - look a GID up in a port's table
 * @device: the adapter
 * @port_num: counted from 1
 * @gid: what to find
 *
 * Return: its index, or -ENOENT.
 */
int ib_find_cached_gid_index(struct ib_device *device, u32 port_num, const union ib_gid *gid)
{
	union ib_gid entry;
	int err;

	for (int i = 0; (err = rdma_query_gid(device, port_num, i, &entry)) != -EINVAL; i++)
		if (!err && !memcmp(&entry, gid, sizeof(entry)))
			return i;
	return -ENOENT;
}
EXPORT_SYMBOL_GPL(ib_find_cached_gid_index);

/**
 * ib_get_cached_pkey() - read an entry of a port's P_Key table
 * @device: the adapter
 * @port_num: counted from 1
 * @index: counted from 0
 * @pkey: filled in
 *
 * Return: 0, or -EINVAL for an entry that does not exist.
 */
int ib_get_cached_pkey(struct ib_device *device, u32 port_num, int index, u16 *pkey)
{
	struct ib_core_port *port = ib_port(device, port_num);

	if (!port || index < 0 || index >= port->tables.pkey_tbl_len)
		return -EINVAL;
	*pkey = READ_ONCE(port->pkeys[index]);
	return 0;
}
EXPORT_SYMBOL_GPL(ib_get_cached_pkey);

/**
 * ib_find_cached_pkey() - find the port's key for a partition
 * @device: the adapter
 * @port_num: counted from 1
 * @pkey: names the partition; its membership bit is ignored
 * @index: filled in, with a full member's entry if there is one
 *
 * Return: 0, or -ENOENT.
 */
int ib_find_cached_pkey(struct ib_device *device, u32 port_num, u16 pkey, u16 *index)
{
	int err = -ENOENT;
	u16 entry;

	for (int i = 0; !ib_get_cached_pkey(device, port_num, i, &entry); i++) {
		if (!(entry & IB_PKEY_PARTITION) || (entry ^ pkey) & IB_PKEY_PARTITION)
			continue;
		*index = i;
		err = 0;
		if (entry & IB_PKEY_FULL_MEMBER)
			break;
	}
	return err;
}
EXPORT_SYMBOL_GPL(ib_find_cached_pkey);
