// SPDX-License-Identifier: GPL-2.0
/*
 * Attaching to an adapter and leaving it. Each step is a function that is
 * never inlined, so that a function graph of srpt_add_one() shows it by name.
 */

#include <linux/slab.h>
#include <linux/wait_bit.h>

#include "client.h"
#include "discovery.h"
#include "params.h"
#include "session.h"
#include "srq.h"
#include "transport_ib.h"
#include "transport_rdma.h"

static noinline int srpt_identify_ports(struct srpt_device *sdev)
{
	bool any_used = false;

	for (unsigned int i = 0; i < sdev->nr_ports; i++) {
		const char *unsupported = srpt_check_port_protocol(sdev->ibdev, i + 1);
		struct srpt_port *port = &sdev->ports[i];
		int err;

		port->sdev = sdev;
		port->num = i + 1;
		if (unsupported) {
			pr_info("%s: port %u is not used, because it %s\n", srpt_dev_name(sdev),
				port->num, unsupported);
			continue;
		}
		port->is_used = true;
		any_used = true;
		port->is_roce = !rdma_protocol_ib(sdev->ibdev, port->num);
		err = srpt_read_port_guid(port);
		if (err && !port->is_roce)
			return srpt_device_error(sdev->ibdev, "read a port's GID", err);
	}
	return any_used ? 0 : -EOPNOTSUPP;
}

static noinline int srpt_alloc_pd(struct srpt_device *sdev)
{
	sdev->pd = ib_alloc_pd(sdev->ibdev, 0);
	if (IS_ERR(sdev->pd))
		return srpt_device_error(sdev->ibdev,
					 "allocate a protection domain and its memory key",
					 PTR_ERR(sdev->pd));
	sdev->lkey = sdev->pd->local_dma_lkey;
	return 0;
}

static void srpt_unpublish_device(struct srpt_device *sdev)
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

/* The adapter is listed before use_srq is read, so that no change of that is missed. */
static noinline int srpt_publish_device(struct srpt_device *sdev)
{
	int err;

	scoped_guard(mutex, &srpt_mutex) {
		if (!srpt_service_guid)
			srpt_service_guid = be64_to_cpu(sdev->ibdev->node_guid);
		srpt_list_device(sdev);
	}
	err = srpt_update_srq(sdev);
	if (err)
		srpt_unpublish_device(sdev);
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
		return srpt_device_error(ibdev, "allocate its state", -ENOMEM);
	sdev->nr_ports = ibdev->phys_port_cnt;
	sdev->ibdev = ibdev;
	mutex_init(&sdev->mutex);
	srpt_cq_pool_init(&sdev->cqs, ibdev);

	err = srpt_identify_ports(sdev);
	if (err)
		goto free;
	/* Releases wait for the firmware, so on a shared one an adapter could use up max_active. */
	sdev->release_wq = alloc_workqueue("srpt_release_%s", WQ_UNBOUND, 0, srpt_dev_name(sdev));
	if (!sdev->release_wq) {
		err = srpt_device_error(ibdev, "create the workqueue for releases", -ENOMEM);
		goto free;
	}
	err = srpt_throttle_init(&sdev->throttle, sdev->release_wq, srpt_dev_name(sdev));
	if (err) {
		srpt_device_error(ibdev, "create the workqueue for closing channels", err);
		goto destroy_wq;
	}
	err = srpt_alloc_pd(sdev);
	if (err)
		goto exit_throttle;
	err = srpt_publish_device(sdev);
	if (err)
		goto dealloc_pd;
	err = srpt_ib_listen(sdev);
	if (err) {
		srpt_device_error(ibdev, "listen for logins", err);
		goto unpublish;
	}
	srpt_advertise_ports(sdev);

	ib_set_client_data(ibdev, &srpt_client, sdev);
	return 0;

unpublish:
	srpt_unpublish_device(sdev);
dealloc_pd:
	ib_dealloc_pd(sdev->pd);
exit_throttle:
	srpt_throttle_exit(&sdev->throttle);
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
	srpt_unpublish_device(sdev);
	ib_dealloc_pd(sdev->pd);
	srpt_throttle_exit(&sdev->throttle);
	destroy_workqueue(sdev->release_wq);
	kfree(sdev);
}

struct ib_client srpt_client = {
	.name = KBUILD_MODNAME,
	.add = srpt_add_one,
	.remove = srpt_remove_one,
};
