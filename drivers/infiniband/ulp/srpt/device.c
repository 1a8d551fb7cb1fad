// SPDX-License-Identifier: GPL-2.0
/* The list of adapters, and finding a port in it */

#include <linux/seq_buf.h>
#include <linux/wait_bit.h>
#include <rdma/ib_cache.h>

#include "device.h"

static LIST_HEAD(srpt_devices);

void srpt_list_device(struct srpt_device *sdev)
{
	lockdep_assert_held(&srpt_mutex);
	list_add_tail(&sdev->node, &srpt_devices);
}

/* Keeps a listed adapter from going away. */
void srpt_get_device(struct srpt_device *sdev)
{
	lockdep_assert_held(&srpt_mutex);
	atomic_inc(&sdev->users);
}

void srpt_put_device(struct srpt_device *sdev)
{
	if (atomic_dec_and_test(&sdev->users))
		wake_up_var(&sdev->users);
}

/* Logs a step that has failed, and returns @err. */
int srpt_device_error(struct ib_device *ibdev, const char *step, int err)
{
	pr_err("%s: cannot %s: %pe\n", dev_name(&ibdev->dev), step, ERR_PTR(err));
	return err;
}

int srpt_read_port_guid(struct srpt_port *port)
{
	union ib_gid gid;
	int err = rdma_query_gid(port->sdev->ibdev, port->num, 0, &gid);

	if (!err)
		port->guid = gid.global.interface_id;
	return err;
}

/* A RoCE port takes its GUID from its network interface, which may come late or change. */
static struct srpt_port *srpt_refresh_port(struct srpt_port *port)
{
	if (port->is_roce)
		srpt_read_port_guid(port);
	return port;
}

struct srpt_port *srpt_find_port(__be64 guid)
{
	struct srpt_device *sdev;

	lockdep_assert_held(&srpt_mutex);
	list_for_each_entry(sdev, &srpt_devices, node) {
		for (unsigned int i = 0; i < sdev->nr_ports; i++) {
			struct srpt_port *port = &sdev->ports[i];

			if (port->is_used && srpt_refresh_port(port)->guid == guid)
				return port;
		}
	}
	return NULL;
}

struct srpt_port *srpt_port_of(struct ib_device *ibdev, u32 num)
{
	struct srpt_device *sdev;

	lockdep_assert_held(&srpt_mutex);
	list_for_each_entry(sdev, &srpt_devices, node)
		if (sdev->ibdev == ibdev && sdev->ports[num - 1].is_used)
			return srpt_refresh_port(&sdev->ports[num - 1]);
	return NULL;
}

/* Logs why @name names no port, and the names of the ports that are present. */
void srpt_log_bad_port_name(const char *name, const char *cause)
{
	DECLARE_SEQ_BUF(names, 8 * sizeof(" 0x0123456789abcdef0123456789abcdef"));
	struct srpt_device *sdev;
	union ib_gid gid;

	guard(mutex)(&srpt_mutex);
	list_for_each_entry(sdev, &srpt_devices, node)
		for (unsigned int i = 0; i < sdev->nr_ports; i++)
			if (sdev->ports[i].is_used &&
			    !rdma_query_gid(sdev->ibdev, sdev->ports[i].num, 0, &gid))
				seq_buf_printf(&names, " 0x%16phN", gid.raw);
	pr_err("\"%s\" is not a port name: %s; the ports are:%s\n", name, cause,
	       seq_buf_used(&names) ? seq_buf_str(&names) : " none");
}
