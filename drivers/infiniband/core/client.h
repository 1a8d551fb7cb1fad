/* SPDX-License-Identifier: GPL-2.0 */
/* Which clients are attached to a device */
#ifndef IB_CORE_CLIENT_H
#define IB_CORE_CLIENT_H

#include <rdma/ib_verbs.h>

enum ib_attach_state {
	IB_ATTACHING,
	IB_ATTACHED,
	IB_DECLINED,
	IB_ATTACH_FAILED,
	IB_DETACHING,
};

/*
 * The state of one client on one device. It is in ib_device.attachments from just before
 * add() until the client or the device is unregistered.
 */
struct ib_attachment {
	const struct ib_client *client;
	void *data;
	/* Written under the lock of the xarray */
	enum ib_attach_state state;
	int err;		/* of the last add() that has returned */
};

const char *ib_attach_state_name(enum ib_attach_state state);
void ib_init_attachments(struct ib_device *device);
int ib_attach_clients(struct ib_device *device);
int ib_reattach_clients(struct ib_device *device, int (*change)(struct ib_device *, void *),
			void *context);
void ib_detach_clients(struct ib_device *device);

#endif
