// SPDX-License-Identifier: GPL-2.0
/*
 * Attaching to an adapter and leaving it. Each step is a function that is
 * never inlined, so that a function graph of srpt_add_one() shows it by name.
 */

#include "srpt.h"

#include <linux/seq_buf.h>
#include <linux/slab.h>
#include <linux/wait_bit.h>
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
			if (sdev->ports[i].is_used && refreshed(&sdev->ports[i])->guid == guid)
				return &sdev->ports[i];
	return NULL;
}

struct srpt_port *srpt_port_of(struct ib_device *ibdev, u32 num)
{
	struct srpt_device *sdev;

	lockdep_assert_held(&srpt_mutex);
	list_for_each_entry(sdev, &srpt_devices, node)
		if (sdev->ibdev == ibdev && sdev->ports[num - 1].is_used)
			return refreshed(&sdev->ports[num - 1]);
	return NULL;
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

/* Logs why @name is no port's, with the names that are. */
void srpt_refuse_port(const char *name, const char *cause)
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

static int step_failed(struct ib_device *ibdev, const char *step, int err)
{
	pr_err("%s: cannot %s: %pe\n", dev_name(&ibdev->dev), step, ERR_PTR(err));
	return err;
}

/* Channels that use the queue keep it until they close. */
void srpt_drop_srq(struct srpt_device *sdev)
{
	struct srpt_srq *srq = sdev->srq;

	lockdep_assert_held(&sdev->mutex);
	sdev->srq = NULL;
	if (srq)
		srpt_destroy_srq_if_unused(srq);
}

/* Gives the adapter a shared receive queue if a port wants one, and none otherwise. */
static int update_srq(struct srpt_device *sdev)
{
	struct srpt_srq *srq;
	bool wanted = false;

	guard(mutex)(&sdev->mutex);
	for (unsigned int i = 0; i < sdev->nr_ports; i++)
		wanted |= sdev->ports[i].is_used && srpt_port_settings(sdev->ports[i].guid).use_srq;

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

/* For the adapter of the port with this GUID, if that is present */
int srpt_update_srq(__be64 guid)
{
	struct srpt_port *port;
	int err;

	scoped_guard(mutex, &srpt_mutex) {
		port = srpt_find_port(guid);
		if (!port)
			return 0;
		srpt_get_device(port->sdev);
	}
	err = update_srq(port->sdev);
	srpt_put_device(port->sdev);
	return err;
}

static noinline int srpt_identify_ports(struct srpt_device *sdev)
{
	bool any_used = false;

	for (unsigned int i = 0; i < sdev->nr_ports; i++) {
		const char *objection = srpt_objection_to_port(sdev->ibdev, i + 1);
		struct srpt_port *port = &sdev->ports[i];
		int err;

		port->sdev = sdev;
		port->num = i + 1;
		if (objection) {
			pr_info("%s: port %u is not used, because it %s\n", srpt_dev_name(sdev),
				port->num, objection);
			continue;
		}
		port->is_used = true;
		any_used = true;
		port->is_roce = !rdma_protocol_ib(sdev->ibdev, port->num);
		err = read_guid(port);
		if (err && !port->is_roce)
			return step_failed(sdev->ibdev, "read a port's GID", err);
	}
	return any_used ? 0 : -EOPNOTSUPP;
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

static void srpt_withdraw_device(struct srpt_device *sdev)
{
	scoped_guard(mutex, &srpt_mutex) {
		list_del(&sdev->node);
		srpt_close_channels(&(struct srpt_selector){ .sdev = sdev },
				    "the adapter is going away");
	}
	wait_var_event(&sdev->users, !atomic_read(&sdev->users));
	guard(mutex)(&sdev->mutex);
	srpt_drop_srq(sdev);
}

/* Listed first, so that no change of use_srq is missed */
static noinline int srpt_publish_device(struct srpt_device *sdev)
{
	int err;

	scoped_guard(mutex, &srpt_mutex) {
		if (!srpt_service_guid)
			srpt_service_guid = be64_to_cpu(sdev->ibdev->node_guid);
		list_add_tail(&sdev->node, &srpt_devices);
	}
	err = update_srq(sdev);
	if (err)
		srpt_withdraw_device(sdev);
	return err;
}

static noinline void srpt_advertise_ports(struct srpt_device *sdev)
{
	for (unsigned int i = 0; i < sdev->nr_ports; i++)
		srpt_start_discovery(&sdev->ports[i]);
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
	mutex_init(&sdev->mutex);

	err = srpt_identify_ports(sdev);
	if (err)
		goto free;
	/* Its own, since releases wait for the firmware and a workqueue has only so many workers */
	sdev->release_wq = alloc_workqueue("srpt_release_%s", WQ_UNBOUND, 0, srpt_dev_name(sdev));
	if (!sdev->release_wq) {
		err = step_failed(ibdev, "create its workqueue", -ENOMEM);
		goto free;
	}
	err = srpt_alloc_pd(sdev);
	if (err)
		goto destroy_wq;
	err = srpt_publish_device(sdev);
	if (err)
		goto dealloc_pd;
	err = srpt_ib_listen(sdev);
	if (err) {
		step_failed(ibdev, "listen for logins", err);
		goto withdraw;
	}
	srpt_advertise_ports(sdev);

	ib_set_client_data(ibdev, &srpt_client, sdev);
	return 0;

withdraw:
	srpt_withdraw_device(sdev);
dealloc_pd:
	ib_dealloc_pd(sdev->pd);
destroy_wq:
	destroy_workqueue(sdev->release_wq);
free:
	kfree(sdev);
	return err;
}

static void srpt_remove_one(struct ib_device *ibdev, void *client_data)
{
	struct srpt_device *sdev = client_data;

	for (unsigned int i = 0; i < sdev->nr_ports; i++)
		srpt_stop_discovery(&sdev->ports[i]);
	srpt_ib_stop_listening(sdev);
	srpt_withdraw_device(sdev);
	ib_dealloc_pd(sdev->pd);
	destroy_workqueue(sdev->release_wq);
	kfree(sdev);
}

struct ib_client srpt_client = {
	.name = KBUILD_MODNAME,
	.add = srpt_add_one,
	.remove = srpt_remove_one,
};
