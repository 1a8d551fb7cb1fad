// SPDX-License-Identifier: GPL-2.0
/*
 * Attaches every client to every device, whichever registers first. Clients attach in the
 * order in which they registered and detach in reverse, so one can depend on another.
 * Those that fail are retried, in the same order, until they attach.
 */

#include <linux/slab.h>

#include "client.h"
#include "log.h"
#include "retry.h"
#include "trace.h"

/* The delay before a failed add() is retried doubles up to this. */
#define IB_MAX_ATTACH_DELAY	(64 * HZ)

static DEFINE_MUTEX(ib_registry_mutex);
static LIST_HEAD(ib_devices);
static LIST_HEAD(ib_clients);
static unsigned long ib_last_client_id;
static u64 ib_last_serial;

const char *ib_attach_state_name(enum ib_attach_state state)
{
	static const char *const names[] = {
		[IB_ATTACHING] = "attaching", [IB_ATTACHED] = "attached",
		[IB_DECLINED] = "declined", [IB_ATTACH_FAILED] = "failed",
		[IB_DETACHING] = "detaching",
	};

	return names[state];
}

static struct ib_attachment *ib_alloc_attachment(struct ib_device *device, struct ib_client *client)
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

static void ib_set_attach_state(struct ib_device *device, struct ib_attachment *attachment,
				enum ib_attach_state state, int err)
{
	xa_lock(&device->attachments);
	attachment->state = state;
	attachment->err = err;
	xa_unlock(&device->attachments);
}

static enum ib_attach_state ib_attach_state_for(int err)
{
	if (err == -EOPNOTSUPP)
		return IB_DECLINED;
	return err ? IB_ATTACH_FAILED : IB_ATTACHED;
}

/* Returns false if add() fails. The client itself logs which of its steps failed. */
static bool ib_call_client_add(struct ib_device *device, struct ib_attachment *attachment)
{
	const struct ib_client *client = attachment->client;
	int err, last_err = attachment->err;

	ib_set_attach_state(device, attachment, IB_ATTACHING, last_err);
	err = client->add(device);
	if (err)
		WRITE_ONCE(attachment->data, NULL);
	ib_set_attach_state(device, attachment, ib_attach_state_for(err), err);
	trace_ib_client_add(device, client, ib_attach_state_name(attachment->state), err);

	if (attachment->state == IB_ATTACH_FAILED && err != last_err)
		ib_err(device, "client %s could not attach: %pe\n", client->name, ERR_PTR(err));
	if (!err && last_err)
		dev_info(&device->dev, "client %s has attached now\n", client->name);
	return attachment->state != IB_ATTACH_FAILED;
}

/* Returns false if it must be tried again. */
static bool ib_attach_client(struct ib_device *device, struct ib_client *client, bool retry)
{
	struct ib_attachment *attachment = xa_load(&device->attachments, client->id);

	if (attachment && attachment->state != IB_ATTACH_FAILED)
		return true;
	if (attachment)
		return retry && ib_call_client_add(device, attachment);

	attachment = ib_alloc_attachment(device, client);
	if (!IS_ERR(attachment))
		return ib_call_client_add(device, attachment);
	trace_ib_client_add(device, client, ib_attach_state_name(IB_ATTACH_FAILED),
			    PTR_ERR(attachment));
	ib_err(device, "client %s could not attach while being recorded: %pe\n", client->name,
	       attachment);
	return false;
}

/* The client stays valid, since unregistering it takes the mutex of every device. */
static struct ib_client *ib_next_client(struct ib_device *device, unsigned long id)
{
	struct ib_client *client;

	lockdep_assert_held(&device->clients_mutex);
	guard(mutex)(&ib_registry_mutex);
	list_for_each_entry(client, &ib_clients, node)
		if (client->id > id)
			return client;
	return NULL;
}

/*
 * Calls add() of the clients that have not seen the device, and with @retry of those that
 * failed.
 */
static void ib_attach_pending_clients(struct ib_device *device, bool retry)
{
	struct ib_client *client;
	bool all_done = true;

	guard(mutex)(&device->clients_mutex);
	for (client = ib_next_client(device, 0); client;
	     client = ib_next_client(device, client->id)) {
		if (READ_ONCE(device->unregistering))
			return;
		all_done &= ib_attach_client(device, client, retry);
	}
	if (all_done) {
		device->attach_delay = 0;
		return;
	}

	device->attach_delay = retry ? clamp(2 * device->attach_delay, IB_RETRY_DELAY,
					     IB_MAX_ATTACH_DELAY) : IB_RETRY_DELAY;
	mod_delayed_work(system_dfl_wq, &device->attach_work, device->attach_delay);
}

static void ib_attach_work(struct work_struct *work)
{
	struct ib_device *device = container_of(work, struct ib_device, attach_work.work);

	if (!READ_ONCE(device->failed))
		ib_attach_pending_clients(device, true);
}

static void ib_detach_client(struct ib_device *device, struct ib_attachment *attachment)
{
	const struct ib_client *client = attachment->client;

	lockdep_assert_held(&device->clients_mutex);
	if (attachment->state == IB_ATTACHED) {
		ib_set_attach_state(device, attachment, IB_DETACHING, 0);
		if (client->remove)
			client->remove(device, attachment->data);
		trace_ib_client_remove(device, client);
	}
	kfree(xa_erase(&device->attachments, client->id));
}

static struct ib_attachment *ib_last_attachment(struct ib_device *device)
{
	struct ib_attachment *attachment, *last = NULL;
	unsigned long id;

	xa_for_each(&device->attachments, id, attachment)
		last = attachment;
	return last;
}

void ib_init_attachments(struct ib_device *device)
{
	mutex_init(&device->clients_mutex);
	xa_init(&device->attachments);
	INIT_DELAYED_WORK(&device->attach_work, ib_attach_work);
}

int ib_attach_clients(struct ib_device *device)
{
	scoped_guard(mutex, &ib_registry_mutex) {
		device->serial = ++ib_last_serial;
		list_add_tail(&device->node, &ib_devices);
	}
	ib_attach_pending_clients(device, false);
	return 0;
}

static void ib_detach_all(struct ib_device *device)
{
	struct ib_attachment *attachment;

	while ((attachment = ib_last_attachment(device)))
		ib_detach_client(device, attachment);
}

/* Runs @change while no client is attached, as if the device had been away. */
int ib_reattach_clients(struct ib_device *device, int (*change)(struct ib_device *, void *),
			void *context)
{
	int err;

	scoped_guard(mutex, &device->clients_mutex) {
		ib_detach_all(device);
		err = change(device, context);
	}
	ib_attach_pending_clients(device, false);
	return err;
}

/* The device leaves the list last, so that ib_unregister_client() waits for its remove() calls. */
void ib_detach_clients(struct ib_device *device)
{
	WRITE_ONCE(device->unregistering, true);
	disable_delayed_work_sync(&device->attach_work);
	scoped_guard(mutex, &device->clients_mutex)
		ib_detach_all(device);

	guard(mutex)(&ib_registry_mutex);
	list_del(&device->node);
}

/*
 * Puts @previous, unless NULL, and returns the next device with a reference. That device
 * may be in the middle of unregistering.
 */
static struct ib_device *ib_get_next_device(struct ib_device *previous)
{
	u64 serial = previous ? previous->serial : 0;
	struct ib_device *device;

	if (previous)
		put_device(&previous->dev);
	guard(mutex)(&ib_registry_mutex);
	list_for_each_entry(device, &ib_devices, node) {
		if (device->serial > serial) {
			get_device(&device->dev);
			return device;
		}
	}
	return NULL;
}

/**
 * ib_register_client() - attach a client to all adapters, present and future
 * @client: stays in use until ib_unregister_client()
 *
 * Return: 0. Failing to attach to an adapter is logged and tried again, and affects nothing else.
 */
int ib_register_client(struct ib_client *client)
{
	struct ib_device *device;

	scoped_guard(mutex, &ib_registry_mutex) {
		client->id = ++ib_last_client_id;
		list_add_tail(&client->node, &ib_clients);
		/*
		 * The loop below attaches one adapter at a time, which numbers their nodes in
		 * order. If it blocks on one, these work items attach the others.
		 */
		list_for_each_entry(device, &ib_devices, node)
			mod_delayed_work(system_dfl_wq, &device->attach_work, IB_RETRY_DELAY);
	}
	for (device = ib_get_next_device(NULL); device; device = ib_get_next_device(device))
		if (!READ_ONCE(device->unregistering))
			ib_attach_pending_clients(device, false);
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

	scoped_guard(mutex, &ib_registry_mutex)
		list_del(&client->node);

	for (device = ib_get_next_device(NULL); device; device = ib_get_next_device(device)) {
		struct ib_attachment *attachment;

		mutex_lock(&device->clients_mutex);
		attachment = xa_load(&device->attachments, client->id);
		if (attachment)
			ib_detach_client(device, attachment);
		mutex_unlock(&device->clients_mutex);
	}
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
