// SPDX-License-Identifier: GPL-2.0
/*
 * Pairs every client with every device, whichever comes first. Clients attach
 * in the order in which they registered and detach in reverse, so one can build
 * on another.
 */

#include <linux/slab.h>

#include "core.h"
#include "trace.h"

static DEFINE_MUTEX(ib_registry_mutex);
static LIST_HEAD(ib_devices);
static LIST_HEAD(ib_clients);
static unsigned long ib_next_client_id;

const char *ib_attach_state_name(enum ib_attach_state state)
{
	static const char *const names[] = {
		[IB_ATTACHING] = "attaching", [IB_ATTACHED] = "attached",
		[IB_DECLINED] = "declined", [IB_ATTACH_FAILED] = "failed",
		[IB_DETACHING] = "detaching",
	};

	return names[state];
}

static struct ib_attachment *record_attachment(struct ib_device *device, struct ib_client *client)
{
	struct ib_attachment *attachment __free(kfree) = kzalloc(sizeof(*attachment), GFP_KERNEL);
	int err;

	if (!attachment)
		return ERR_PTR(-ENOMEM);
	*attachment = (struct ib_attachment){ .client = client, .state = IB_ATTACHING };
	err = xa_insert(&device->attachments, client->id, attachment, GFP_KERNEL);
	if (err)
		return ERR_PTR(err);
	return_ptr(attachment);
}

static void set_state(struct ib_device *device, struct ib_attachment *attachment,
		      enum ib_attach_state state, int err)
{
	xa_lock(&device->attachments);
	attachment->state = state;
	attachment->err = err;
	xa_unlock(&device->attachments);
}

static enum ib_attach_state outcome_of(int err)
{
	if (err == -EOPNOTSUPP)
		return IB_DECLINED;
	return err ? IB_ATTACH_FAILED : IB_ATTACHED;
}

/* A client whose add() fails has logged which of its own steps did. */
static void attach_client(struct ib_device *device, struct ib_client *client)
{
	struct ib_attachment *attachment = record_attachment(device, client);
	int err;

	lockdep_assert_held(&ib_registry_mutex);
	if (IS_ERR(attachment)) {
		trace_ib_client_add(device, client, IB_ATTACH_FAILED, PTR_ERR(attachment));
		ib_err(device, "client %s could not attach while being recorded: %pe\n",
		       client->name, attachment);
		return;
	}

	err = client->add(device);
	if (err)
		WRITE_ONCE(attachment->data, NULL);
	set_state(device, attachment, outcome_of(err), err);
	trace_ib_client_add(device, client, attachment->state, err);
	if (attachment->state == IB_ATTACH_FAILED)
		ib_err(device, "client %s could not attach: %pe\n", client->name, ERR_PTR(err));
}

static void detach_client(struct ib_device *device, struct ib_client *client)
{
	struct ib_attachment *attachment = xa_load(&device->attachments, client->id);

	lockdep_assert_held(&ib_registry_mutex);
	if (!attachment)
		return;
	if (attachment->state == IB_ATTACHED) {
		set_state(device, attachment, IB_DETACHING, 0);
		if (client->remove)
			client->remove(device, attachment->data);
		trace_ib_client_remove(device, client);
	}
	kfree(xa_erase(&device->attachments, client->id));
}

int ib_attach_clients(struct ib_device *device)
{
	struct ib_client *client;

	guard(mutex)(&ib_registry_mutex);
	list_add_tail(&device->node, &ib_devices);
	list_for_each_entry(client, &ib_clients, node)
		attach_client(device, client);
	return 0;
}

void ib_detach_clients(struct ib_device *device)
{
	struct ib_client *client;

	guard(mutex)(&ib_registry_mutex);
	list_for_each_entry_reverse(client, &ib_clients, node)
		detach_client(device, client);
	list_del(&device->node);
}

/**
 * ib_register_client() - attach a client to all adapters, present and future
 * @client: stays in use until ib_unregister_client()
 *
 * Return: 0. Failing to attach to an adapter is logged, and affects nothing else.
 */
int ib_register_client(struct ib_client *client)
{
	struct ib_device *device;

	guard(mutex)(&ib_registry_mutex);
	client->id = ib_next_client_id++;
	list_add_tail(&client->node, &ib_clients);
	list_for_each_entry(device, &ib_devices, node)
		attach_client(device, client);
	return 0;
}
EXPORT_SYMBOL_GPL(ib_register_client);

/**
 * ib_unregister_client() - detach a client from all adapters
 * @client: a registered one
 */
void ib_unregister_client(struct ib_client *client)
{
	struct ib_device *device;

	guard(mutex)(&ib_registry_mutex);
	list_for_each_entry_reverse(device, &ib_devices, node)
		detach_client(device, client);
	list_del(&client->node);
}
EXPORT_SYMBOL_GPL(ib_unregister_client);

/**
 * ib_set_client_data() - store a client's pointer for one adapter
 * @device: one to which @client is attached, or attaching
 * @client: the caller
 * @data: what its remove() will get
 */
void ib_set_client_data(struct ib_device *device, struct ib_client *client, void *data)
{
	struct ib_attachment *attachment = xa_load(&device->attachments, client->id);

	if (!WARN_ON(!attachment))
		WRITE_ONCE(attachment->data, data);
}
EXPORT_SYMBOL_GPL(ib_set_client_data);

/**
 * ib_get_client_data() - fetch a client's pointer for one adapter
 * @device: the caller keeps it from being removed
 * @client: the caller
 *
 * Return: what ib_set_client_data() stored, or NULL if @client is not attached.
 */
void *ib_get_client_data(struct ib_device *device, struct ib_client *client)
{
	struct ib_attachment *attachment = xa_load(&device->attachments, client->id);

	return attachment ? READ_ONCE(attachment->data) : NULL;
}
EXPORT_SYMBOL_GPL(ib_get_client_data);
