// SPDX-License-Identifier: GPL-2.0
/* /sys/class/infiniband. Tools parse these files strictly; see Documentation/ABI. */

#include <linux/netdevice.h>
#include <linux/slab.h>
#include <rdma/ib_cache.h>

#include "counters.h"
#include "port.h"
#include "sysfs.h"

static int ib_device_uevent(const struct device *dev, struct kobj_uevent_env *env)
{
	return add_uevent_var(env, "NAME=%s", dev_name(dev));
}

static const sysfs_tag *ib_device_namespace(const struct device *dev)
{
	const struct ib_device *device = dev_get_drvdata(dev);
	struct net *net = dev == &device->dev ? device->net :
			  container_of_const(dev, struct ib_replica, dev)->net;

	return net_sysfs_tag(net);
}

const struct class ib_class = {
	.name = "infiniband",
	.ns_type = &net_ns_type_operations,
	.namespace = ib_device_namespace,
	.dev_uevent = ib_device_uevent,
};

static struct ib_device *to_ib_device(struct device *dev)
{
	return dev_get_drvdata(dev);
}

static ssize_t ib_sysfs_show_guid(char *buf, const __be64 *guid)
{
	const u8 *bytes = (const u8 *)guid;

	return sysfs_emit(buf, "%2phN:%2phN:%2phN:%2phN\n", bytes, bytes + 2, bytes + 4, bytes + 6);
}

static ssize_t node_type_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	u8 type = to_ib_device(dev)->node_type;

	return sysfs_emit(buf, "%u: %s\n", type, type == RDMA_NODE_IB_CA ? "CA" : "<unknown>");
}
static DEVICE_ATTR_RO(node_type);

static ssize_t node_guid_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return ib_sysfs_show_guid(buf, &to_ib_device(dev)->node_guid);
}
static DEVICE_ATTR_RO(node_guid);

static ssize_t sys_image_guid_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return ib_sysfs_show_guid(buf, &to_ib_device(dev)->attrs.sys_image_guid);
}
static DEVICE_ATTR_RO(sys_image_guid);

static ssize_t node_desc_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%.*s\n", IB_DEVICE_NODE_DESC_MAX, to_ib_device(dev)->node_desc);
}

static ssize_t node_desc_store(struct device *dev, struct device_attribute *attr, const char *buf,
			       size_t count)
{
	struct ib_device *device = to_ib_device(dev);
	struct ib_device_modify change;

	if (!device->ops.modify_device)
		return -EOPNOTSUPP;
	memcpy_and_pad(change.node_desc, sizeof(change.node_desc), buf, count, 0);
	return device->ops.modify_device(device, IB_DEVICE_MODIFY_NODE_DESC, &change) ?: count;
}
static DEVICE_ATTR_RW(node_desc);

static ssize_t fw_ver_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	char version[IB_FW_VERSION_NAME_MAX];

	ib_get_device_fw_str(to_ib_device(dev), version);
	return sysfs_emit(buf, "%s\n", version);
}
static DEVICE_ATTR_RO(fw_ver);

static struct attribute *ib_device_attrs[] = {
	&dev_attr_fw_ver.attr,
	&dev_attr_node_desc.attr,
	&dev_attr_node_guid.attr,
	&dev_attr_node_type.attr,
	&dev_attr_sys_image_guid.attr,
	NULL,
};

const struct attribute_group ib_device_group = { .attrs = ib_device_attrs };

struct port_file {
	struct ib_port_attribute base;
	ssize_t (*show)(struct ib_core_port *port, int which, char *buf);
	int which;
	char name[sizeof("65535")];	/* of a table's entry */
};

/* A directory with a file for each entry, such as gids/ */
struct port_table {
	struct attribute_group group;
	struct port_file *files;
};

struct port_dir {
	struct kobject kobj;
	struct ib_core_port *port;
	struct port_table tables[2];
	struct port_dir *gid_attrs;
};

struct ib_port_dirs {
	struct kobject *top;
	u32 count;
	struct port_dir *ports[] __counted_by(count);
};

static ssize_t ib_sysfs_show_named(char *buf, unsigned int value, const char *const *names,
				   size_t count)
{
	return sysfs_emit(buf, "%u: %s\n", value, value < count ? names[value] : "<unknown>");
}

/* A port without a link still has a rate: tools reject the whole adapter otherwise. */
static ssize_t ib_sysfs_show_rate(char *buf, const struct ib_port_attr *attr)
{
	static const char *const names[] = { "SDR", "DDR", "QDR", "FDR10", "FDR" };
	int lanes = max(ib_width_enum_to_int(attr->active_width), 1);
	int tenths = lanes * ib_speed_to_mbps(attr->active_speed) / 100;
	const char *name = names[0];

	if (is_power_of_2(attr->active_speed) && attr->active_speed <= IB_SPEED_FDR)
		name = names[ilog2(attr->active_speed)];
	return sysfs_emit(buf, "%d%s Gb/sec (%dX %s)\n", tenths / 10, tenths % 10 ? ".5" : "",
			  lanes, name);
}

enum { LID, LID_MASK_COUNT, SM_LID, SM_SL, STATE, PHYS_STATE, RATE, CAP_MASK };

static ssize_t ib_sysfs_show_port_attr(struct ib_core_port *port, int which, char *buf)
{
	static const char *const states[] = {
		"NOP", "DOWN", "INIT", "ARMED", "ACTIVE", "ACTIVE_DEFER",
	};
	static const char *const physical_states[] = {
		"<unknown>", "Sleep", "Polling", "Disabled", "PortConfigurationTraining", "LinkUp",
		"LinkErrorRecovery", "Phy Test",
	};
	struct ib_port_attr attr;
	int err;

	err = ib_query_port(port->device, port->num, &attr);
	if (err)
		return err;

	switch (which) {
	case LID:
	case SM_LID:
		return sysfs_emit(buf, "0x%x\n", which == LID ? attr.lid : attr.sm_lid);
	case LID_MASK_COUNT:
	case SM_SL:
		return sysfs_emit(buf, "%u\n", which == SM_SL ? attr.sm_sl : attr.lmc);
	case STATE:
		return ib_sysfs_show_named(buf, attr.state, states, ARRAY_SIZE(states));
	case PHYS_STATE:
		return ib_sysfs_show_named(buf, attr.phys_state, physical_states,
					   ARRAY_SIZE(physical_states));
	case RATE:
		return ib_sysfs_show_rate(buf, &attr);
	default:
		return sysfs_emit(buf, "0x%08x\n", attr.port_cap_flags);
	}
}

static ssize_t ib_sysfs_show_link_layer(struct ib_core_port *port, int which, char *buf)
{
	return sysfs_emit(buf, "%s\n",
			  rdma_protocol_ib(port->device, port->num) ? "InfiniBand" : "Ethernet");
}

static ssize_t ib_sysfs_show_gid(struct ib_core_port *port, int index, char *buf)
{
	union ib_gid gid;

	if (rdma_query_gid(port->device, port->num, index, &gid))
		memset(&gid, 0, sizeof(gid));
	return sysfs_emit(buf, "%pI6\n", gid.raw);
}

static ssize_t ib_sysfs_show_gid_type(struct ib_core_port *port, int index, char *buf)
{
	union ib_gid gid;

	if (rdma_query_gid(port->device, port->num, index, &gid))
		return -EINVAL;
	return sysfs_emit(buf, "IB/RoCE v1\n");
}

/* Only a RoCE GID has a network device. */
static ssize_t ib_sysfs_show_gid_netdev(struct ib_core_port *port, int index, char *buf)
{
	return -EINVAL;
}

static ssize_t ib_sysfs_show_pkey(struct ib_core_port *port, int index, char *buf)
{
	u16 pkey;

	return ib_get_cached_pkey(port->device, port->num, index, &pkey) ?:
	       sysfs_emit(buf, "0x%04x\n", pkey);
}

static ssize_t ib_sysfs_show_file(struct ib_device *device, u32 port_num,
				  struct ib_port_attribute *attr, char *buf)
{
	struct port_file *file = container_of(attr, struct port_file, base);

	return file->show(ib_port(device, port_num), file->which, buf);
}

#define PORT_FILE_INIT(text, fn, value) \
	((struct port_file){ { { .name = text, .mode = 0444 }, ib_sysfs_show_file }, fn, value })
#define PORT_FILE(text, fn, value)	(&PORT_FILE_INIT(text, fn, value).base.attr)

static struct attribute *port_attrs[] = {
	PORT_FILE("cap_mask", ib_sysfs_show_port_attr, CAP_MASK),
	PORT_FILE("lid", ib_sysfs_show_port_attr, LID),
	PORT_FILE("lid_mask_count", ib_sysfs_show_port_attr, LID_MASK_COUNT),
	PORT_FILE("link_layer", ib_sysfs_show_link_layer, 0),
	PORT_FILE("phys_state", ib_sysfs_show_port_attr, PHYS_STATE),
	PORT_FILE("rate", ib_sysfs_show_port_attr, RATE),
	PORT_FILE("sm_lid", ib_sysfs_show_port_attr, SM_LID),
	PORT_FILE("sm_sl", ib_sysfs_show_port_attr, SM_SL),
	PORT_FILE("state", ib_sysfs_show_port_attr, STATE),
	NULL,
};

static ssize_t ib_sysfs_show_counter(struct ib_core_port *port, int which, char *buf)
{
	u32 value;

	return ib_read_counter(port, which, &value) ?: sysfs_emit(buf, "%u\n", value);
}

#define COUNTER_FILE(text, ...)	PORT_FILE(text, ib_sysfs_show_counter, IB_COUNTER(__VA_ARGS__))

static struct attribute *counter_attrs[] = {
	COUNTER_FILE("symbol_error", 4, 0, 16),
	COUNTER_FILE("link_error_recovery", 6, 0, 8),
	COUNTER_FILE("link_downed", 7, 0, 8),
	COUNTER_FILE("port_rcv_errors", 8, 0, 16),
	COUNTER_FILE("port_rcv_remote_physical_errors", 10, 0, 16),
	COUNTER_FILE("port_rcv_switch_relay_errors", 12, 0, 16),
	COUNTER_FILE("port_xmit_discards", 14, 0, 16),
	COUNTER_FILE("port_xmit_constraint_errors", 16, 0, 8),
	COUNTER_FILE("port_rcv_constraint_errors", 17, 0, 8),
	COUNTER_FILE("local_link_integrity_errors", 19, 0, 4),
	COUNTER_FILE("excessive_buffer_overrun_errors", 19, 4, 4),
	COUNTER_FILE("VL15_dropped", 22, 0, 16),
	COUNTER_FILE("port_xmit_data", 24, 0, 32),
	COUNTER_FILE("port_rcv_data", 28, 0, 32),
	COUNTER_FILE("port_xmit_packets", 32, 0, 32),
	COUNTER_FILE("port_rcv_packets", 36, 0, 32),
	COUNTER_FILE("port_xmit_wait", 40, 0, 32),
	NULL,
};

static const struct attribute_group *port_groups[] = {
	&(const struct attribute_group){ .attrs = port_attrs },
	&(const struct attribute_group){ .name = "counters", .attrs = counter_attrs },
	NULL,
};

static ssize_t ib_sysfs_port_file_show(struct kobject *kobj, struct attribute *attr, char *buf)
{
	struct ib_port_attribute *file = container_of(attr, struct ib_port_attribute, attr);
	struct ib_core_port *port = container_of(kobj, struct port_dir, kobj)->port;

	return file->show(port->device, port->num, file, buf);
}

static void ib_sysfs_port_dir_release(struct kobject *kobj)
{
	struct port_dir *dir = container_of(kobj, struct port_dir, kobj);

	for (int i = 0; i < ARRAY_SIZE(dir->tables); i++) {
		kfree(dir->tables[i].group.attrs);
		kfree(dir->tables[i].files);
	}
	kfree(dir);
}

static const struct kobj_type port_dir_type = {
	.release = ib_sysfs_port_dir_release,
	.sysfs_ops = &(const struct sysfs_ops){ .show = ib_sysfs_port_file_show },
};

static int ib_sysfs_add_table(struct port_dir *dir, struct port_table *table, const char *name,
			      u16 count,
			      ssize_t (*show)(struct ib_core_port *port, int index, char *buf))
{
	table->group.name = name;
	table->group.attrs = kcalloc(count + 1, sizeof(*table->group.attrs), GFP_KERNEL);
	table->files = kcalloc(count, sizeof(*table->files), GFP_KERNEL);
	if (!table->group.attrs || !table->files)
		return -ENOMEM;

	for (u16 i = 0; i < count; i++) {
		struct port_file *file = &table->files[i];

		*file = PORT_FILE_INIT(file->name, show, i);
		snprintf(file->name, sizeof(file->name), "%u", i);
		sysfs_attr_init(&file->base.attr);
		table->group.attrs[i] = &file->base.attr;
	}
	return sysfs_create_group(&dir->kobj, &table->group);
}

/* gid_attrs/ is a directory of the same kind, with two tables of its own. */
static int ib_sysfs_add_gid_attrs(struct port_dir *parent, u16 count)
{
	struct port_dir *dir = kzalloc(sizeof(*dir), GFP_KERNEL);

	if (!dir)
		return -ENOMEM;
	dir->port = parent->port;
	parent->gid_attrs = dir;
	return kobject_init_and_add(&dir->kobj, &port_dir_type, &parent->kobj, "gid_attrs") ?:
	       ib_sysfs_add_table(dir, &dir->tables[0], "types", count, ib_sysfs_show_gid_type) ?:
	       ib_sysfs_add_table(dir, &dir->tables[1], "ndevs", count, ib_sysfs_show_gid_netdev);
}

static void ib_sysfs_remove_dir(struct port_dir *dir)
{
	if (dir->kobj.state_in_sysfs)
		kobject_del(&dir->kobj);
	kobject_put(&dir->kobj);
}

/* The caller removes a directory that is incomplete. */
static int ib_sysfs_add_port_dir(struct ib_port_dirs *dirs, struct ib_core_port *port)
{
	struct port_dir *dir = kzalloc(sizeof(*dir), GFP_KERNEL);
	u16 gids = port->tables.gid_tbl_len;
	int err;

	if (!dir)
		return -ENOMEM;
	dir->port = port;
	dirs->ports[port->num - 1] = dir;
	err = kobject_init_and_add(&dir->kobj, &port_dir_type, dirs->top, "%u", port->num);
	return err ?: sysfs_create_groups(&dir->kobj, port_groups) ?:
	       ib_sysfs_add_table(dir, &dir->tables[0], "gids", gids, ib_sysfs_show_gid) ?:
	       ib_sysfs_add_table(dir, &dir->tables[1], "pkeys", port->tables.pkey_tbl_len,
				  ib_sysfs_show_pkey) ?:
	       ib_sysfs_add_gid_attrs(dir, gids);
}

/* kobject_del() waits for readers, so none sees a port after this. */
void ib_destroy_port_dirs(struct ib_port_dirs *dirs)
{
	for (u32 i = 0; i < dirs->count && dirs->ports[i]; i++) {
		struct port_dir *dir = dirs->ports[i];

		if (dir->gid_attrs)
			ib_sysfs_remove_dir(dir->gid_attrs);
		ib_sysfs_remove_dir(dir);
	}
	kobject_put(dirs->top);
	kfree(dirs);
}

/* Below @dev, which is the device's own or a replica */
struct ib_port_dirs *ib_create_port_dirs(struct ib_device *device, struct device *dev)
{
	struct ib_port_dirs *dirs = kzalloc(struct_size(dirs, ports, device->phys_port_cnt),
					    GFP_KERNEL);
	int err;

	if (!dirs)
		return ERR_PTR(-ENOMEM);
	dirs->count = device->phys_port_cnt;
	dirs->top = kobject_create_and_add("ports", &dev->kobj);
	err = dirs->top ? 0 : -ENOMEM;
	for (u32 i = 0; !err && i < dirs->count; i++)
		err = ib_sysfs_add_port_dir(dirs, &device->ports[i]);
	if (!err)
		return dirs;
	ib_destroy_port_dirs(dirs);
	return ERR_PTR(err);
}

int ib_add_port_dirs(struct ib_device *device)
{
	device->port_dirs = ib_create_port_dirs(device, &device->dev);
	return PTR_ERR_OR_ZERO(device->port_dirs);
}

void ib_remove_port_dirs(struct ib_device *device)
{
	ib_destroy_port_dirs(device->port_dirs);
}

/**
 * ib_port_register_client_groups() - add a client's files to a port's directory
 * @device: one that the client is attached to, or attaching to
 * @port_num: the port
 * @groups: of &struct ib_port_attribute. Only the adapter's own namespace sees them.
 *
 * Return: 0 or an error.
 */
int ib_port_register_client_groups(struct ib_device *device, u32 port_num,
				   const struct attribute_group **groups)
{
	return sysfs_create_groups(&device->port_dirs->ports[port_num - 1]->kobj, groups);
}
EXPORT_SYMBOL_GPL(ib_port_register_client_groups);

/**
 * ib_port_unregister_client_groups() - remove a client's files, and wait for their readers
 * @device: the adapter
 * @port_num: the port
 * @groups: as registered
 */
void ib_port_unregister_client_groups(struct ib_device *device, u32 port_num,
				      const struct attribute_group **groups)
{
	sysfs_remove_groups(&device->port_dirs->ports[port_num - 1]->kobj, groups);
}
EXPORT_SYMBOL_GPL(ib_port_unregister_client_groups);
