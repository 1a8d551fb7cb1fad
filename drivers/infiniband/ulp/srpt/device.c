// SPDX-License-Identifier: GPL-2.0
/*
 * Attaching to an adapter and leaving it. Each step is a function that is
 * never inlined, so that a function graph of srpt_add_one() shows it by name.
 */

#include "srpt.h"

#include <linux/seq_buf.h>
#include <linux/slab.h>
#include <rdma/ib_cache.h>

static LIST_HEAD(srpt_devices);

static int read_guid(struct srpt_port *port)
{
	union ib_gid gid;
	int err = rdma_query_gid(port->sdev->ibdev, port->num, 0, &gid);

	if (!err)
		port->guid = gid.global.interface_id;
	return err;
}

/* A RoCE port takes its GUID from its network interface, which may come late or change. */
static struct srpt_port *refreshed(struct srpt_port *port)
{
	if (port->is_roce)
		read_guid(port);
	return port;
}

struct srpt_port *srpt_find_port(__be64 guid)
{
	struct srpt_device *sdev;

	lockdep_assert_held(&srpt_mutex);
	list_for_each_entry(sdev, &srpt_devices, node)
		for (unsigned int i = 0; i < sdev->nr_ports; i++)
			if (refreshed(&sdev->ports[i])->guid == guid)
				return &sdev->ports[i];
	return NULL;
}

struct srpt_port *srpt_port_of(struct ib_device *ibdev, u32 num)
{
	struct srpt_device *sdev;

	lockdep_assert_held(&srpt_mutex);
	list_for_each_entry(sdev, &srpt_devices, node)
		if (sdev->ibdev == ibdev)
			return refreshed(&sdev->ports[num - 1]);
	return NULL;
}

/* Logs why @name is no port's, with the names that are. */
void srpt_refuse_port(const char *name, const char *cause)
{
	DECLARE_SEQ_BUF(names, 8 * sizeof(" 0x0123456789abcdef0123456789abcdef"));
	struct srpt_device *sdev;
	union ib_gid gid;

	guard(mutex)(&srpt_mutex);
	list_for_each_entry(sdev, &srpt_devices, node)
		for (unsigned int i = 0; i < sdev->nr_ports; i++)
			if (!rdma_query_gid(sdev->ibdev, sdev->ports[i].num, 0, &gid))
				seq_buf_printf(&names, " 0x%16phN", gid.raw);
	pr_err("\"%s\" is not a port name: %s; the ports are:%s\n", name, cause,
	       seq_buf_used(&names) ? seq_buf_str(&names) : " none");
}

static int step_failed(struct ib_device *ibdev, const char *step, int err)
{
	pr_err("%s: cannot %s: %pe\n", dev_name(&ibdev->dev), step, ERR_PTR(err));
	return err;
}

/* Channels that use the queue keep it until they close. */
void srpt_drop_srq(struct srpt_device *sdev)
{
	struct srpt_srq *srq = sdev->srq;

	sdev->srq = NULL;
	if (srq)
		srpt_destroy_srq_if_unused(srq);
}

/* Gives the adapter a shared receive queue if a port wants one, and none otherwise. */
int srpt_update_srq(struct srpt_device *sdev)
{
	struct srpt_srq *srq;
	bool wanted = false;

	lockdep_assert_held(&srpt_mutex);
	for (unsigned int i = 0; i < sdev->nr_ports; i++)
		wanted |= srpt_port_settings(sdev->ports[i].guid).use_srq;

	if (!wanted)
		srpt_drop_srq(sdev);
	if (!wanted || sdev->srq)
		return 0;

	if (!sdev->ibdev->attrs.max_srq) {
		pr_notice("%s: the adapter has no shared receive queues; each channel gets its own queue\n",
			  srpt_dev_name(sdev));
		return 0;
	}
	srq = srpt_create_srq(sdev);
	if (IS_ERR(srq))
		return step_failed(sdev->ibdev, "create the shared receive queue", PTR_ERR(srq));
	sdev->srq = srq;
	return 0;
}

static noinline int srpt_identify_ports(struct srpt_device *sdev)
{
	for (unsigned int i = 0; i < sdev->nr_ports; i++) {
		const char *objection = srpt_objection_to_port(sdev->ibdev, i + 1);
		struct srpt_port *port = &sdev->ports[i];
		int err;

		port->sdev = sdev;
		port->num = i + 1;
		if (objection) {
			pr_info("%s: not used, because port %u %s\n", srpt_dev_name(sdev),
				port->num, objection);
			return -EOPNOTSUPP;
		}
		port->is_roce = !rdma_protocol_ib(sdev->ibdev, port->num);
		err = read_guid(port);
		if (err && !port->is_roce)
			return step_failed(sdev->ibdev, "read a port's GID", err);
	}
	return 0;
}

static noinline int srpt_alloc_pd(struct srpt_device *sdev)
{
	sdev->pd = ib_alloc_pd(sdev->ibdev, 0);
	if (IS_ERR(sdev->pd))
		return step_failed(sdev->ibdev, "allocate a protection domain and its memory key",
				   PTR_ERR(sdev->pd));
	sdev->lkey = sdev->pd->local_dma_lkey;
	return 0;
}

/* One hold of the mutex, so that no change of use_srq falls between the two steps */
static noinline int srpt_publish_device(struct srpt_device *sdev)
{
	int err;

	guard(mutex)(&srpt_mutex);
	err = srpt_update_srq(sdev);
	if (err)
		return err;
	if (!srpt_service_guid)
		srpt_service_guid = be64_to_cpu(sdev->ibdev->node_guid);
	list_add_tail(&sdev->node, &srpt_devices);
	return 0;
}

static void srpt_withdraw_device(struct srpt_device *sdev)
{
	scoped_guard(mutex, &srpt_mutex) {
		list_del(&sdev->node);
		for (unsigned int i = 0; i < sdev->nr_ports; i++)
			srpt_close_channels(sdev->ports[i].guid, NULL, "the adapter is going away");
		srpt_drop_srq(sdev);
	}
	srpt_wait_for_closed_channels();
}

static void srpt_conceal_ports(struct srpt_device *sdev, unsigned int count)
{
	while (count--)
		srpt_stop_discovery(&sdev->ports[count]);
}

static noinline int srpt_advertise_ports(struct srpt_device *sdev)
{
	for (unsigned int i = 0; i < sdev->nr_ports; i++) {
		int err = srpt_start_discovery(&sdev->ports[i]);

		if (err) {
			srpt_conceal_ports(sdev, i);
			return step_failed(sdev->ibdev, "offer device management", err);
		}
	}
	return 0;
}

static int srpt_add_one(struct ib_device *ibdev)
{
	struct srpt_device *sdev;
	int err;

	sdev = kzalloc(struct_size(sdev, ports, ibdev->phys_port_cnt), GFP_KERNEL);
	if (!sdev)
		return step_failed(ibdev, "allocate its state", -ENOMEM);
	sdev->nr_ports = ibdev->phys_port_cnt;
	sdev->ibdev = ibdev;

	err = srpt_identify_ports(sdev);
	if (err)
		goto free;
	err = srpt_alloc_pd(sdev);
	if (err)
		goto free;
	err = srpt_publish_device(sdev);
	if (err)
		goto dealloc_pd;
	err = srpt_ib_listen(sdev);
	if (err) {
		step_failed(ibdev, "listen for logins", err);
		goto withdraw;
	}
	err = srpt_advertise_ports(sdev);
	if (err)
		goto stop_listening;

	ib_set_client_data(ibdev, &srpt_client, sdev);
	return 0;

stop_listening:
	srpt_ib_stop_listening(sdev);
withdraw:
	srpt_withdraw_device(sdev);
dealloc_pd:
	ib_dealloc_pd(sdev->pd);
free:
	kfree(sdev);
	return err;
}

static void srpt_remove_one(struct ib_device *ibdev, void *client_data)
{
	struct srpt_device *sdev = client_data;

	srpt_conceal_ports(sdev, sdev->nr_ports);
	srpt_ib_stop_listening(sdev);
	srpt_withdraw_device(sdev);
	ib_dealloc_pd(sdev->pd);
	kfree(sdev);
}

struct ib_client srpt_client = {
	.name = KBUILD_MODNAME,
	.add = srpt_add_one,
	.remove = srpt_remove_one,
};
