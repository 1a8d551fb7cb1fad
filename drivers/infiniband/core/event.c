// SPDX-License-Identifier: GPL-2.0
/*
 * Asynchronous events of a device and its ports. Pending events are bits, so reporting
 * one cannot fail and a flood needs no memory. Handlers run from a work item, after the
 * port's cache has been updated.
 */

#include "event.h"
#include "log.h"
#include "retry.h"

#define LINK_EVENTS	(BIT(IB_EVENT_PORT_ACTIVE) | BIT(IB_EVENT_PORT_ERR))
/* A bit in pending_events that updates the cache and is not reported to handlers */
#define CACHE_STALE	(BITS_PER_LONG - 1)

static void ib_call_event_handlers(struct ib_device *device, enum ib_event_type type, u32 port_num)
{
	struct ib_event event = { .device = device, .event = type, .element.port_num = port_num };
	struct ib_event_handler *handler;

	guard(rwsem_read)(&device->handlers_rwsem);
	list_for_each_entry(handler, &device->handlers, list)
		handler->handler(handler, &event);
}

/* If the port cannot be read, its events stay pending and the update is retried. */
static bool ib_update_cache_for_events(struct ib_core_port *port, unsigned long events)
{
	int err = ib_update_port_cache(port, events & BIT(IB_EVENT_GID_CHANGE),
				       events & BIT(IB_EVENT_PKEY_CHANGE));

	if (!err)
		return true;
	ib_warn(port->device, "port %u has changed, but cannot be read: %pe\n", port->num,
		ERR_PTR(err));
	set_mask_bits(&port->pending_events, 0, events);
	queue_delayed_work(system_dfl_wq, &port->device->events_work, IB_RETRY_DELAY);
	return false;
}

static void ib_deliver_port_events(struct ib_core_port *port)
{
	unsigned long events = xchg(&port->pending_events, 0), type;

	if (!events || READ_ONCE(port->device->failed) || !ib_update_cache_for_events(port, events))
		return;
	events &= ~BIT(CACHE_STALE);

	/* If the link went both up and down, the last event must match its present state. */
	if ((events & LINK_EVENTS) == LINK_EVENTS && port->attr.state == IB_PORT_ACTIVE) {
		ib_call_event_handlers(port->device, IB_EVENT_PORT_ERR, port->num);
		events &= ~BIT(IB_EVENT_PORT_ERR);
	}
	for_each_set_bit(type, &events, BITS_PER_LONG)
		ib_call_event_handlers(port->device, type, port->num);
}

static void ib_event_work(struct work_struct *work)
{
	struct ib_device *device = container_of(work, struct ib_device, events_work.work);
	struct ib_core_port *port;

	if (xchg(&device->fatal_pending, false))
		ib_call_event_handlers(device, IB_EVENT_DEVICE_FATAL, 0);
	for (port = device->ports; port < ib_ports_end(device); port++)
		ib_deliver_port_events(port);
}

static void ib_queue_event(struct ib_device *device, const struct ib_event *event)
{
	if (event->event == IB_EVENT_DEVICE_FATAL) {
		WRITE_ONCE(device->failed, true);
		WRITE_ONCE(device->fatal_pending, true);
	} else if (!WARN_ON_ONCE(!rdma_is_port_valid(device, event->element.port_num))) {
		set_bit(event->event, &ib_port(device, event->element.port_num)->pending_events);
	}
	mod_delayed_work(system_dfl_wq, &device->events_work, 0);
}

/**
 * ib_dispatch_event() - report an event of a device or of one of its ports
 * @event: copied; ignored unless the device is registered, or about to be
 *
 * After IB_EVENT_DEVICE_FATAL the device is good only for unregistering.
 *
 * Context: Any.
 */
void ib_dispatch_event(const struct ib_event *event)
{
	struct ib_device *device = event->device;
	unsigned long flags;

	spin_lock_irqsave(&device->events_lock, flags);
	if (device->events_open)
		ib_queue_event(device, event);
	spin_unlock_irqrestore(&device->events_lock, flags);
}
EXPORT_SYMBOL_GPL(ib_dispatch_event);

/* For changes that have no event, such as those of the LMC and the subnet time-out */
void ib_schedule_cache_update(struct ib_core_port *port)
{
	struct ib_device *device = port->device;

	spin_lock_irq(&device->events_lock);
	if (device->events_open) {
		set_bit(CACHE_STALE, &port->pending_events);
		mod_delayed_work(system_dfl_wq, &device->events_work, 0);
	}
	spin_unlock_irq(&device->events_lock);
}

/**
 * ib_register_event_handler() - register a handler for a device's asynchronous events
 * @handler: set up with INIT_IB_EVENT_HANDLER(). It may sleep, but not register
 *	or unregister handlers. Repeats of an event may be merged.
 */
void ib_register_event_handler(struct ib_event_handler *handler)
{
	guard(rwsem_write)(&handler->device->handlers_rwsem);
	list_add_tail(&handler->list, &handler->device->handlers);
}
EXPORT_SYMBOL_GPL(ib_register_event_handler);

/**
 * ib_unregister_event_handler() - stop a handler, and wait for it to return
 * @handler: a registered one
 */
void ib_unregister_event_handler(struct ib_event_handler *handler)
{
	guard(rwsem_write)(&handler->device->handlers_rwsem);
	list_del(&handler->list);
}
EXPORT_SYMBOL_GPL(ib_unregister_event_handler);

/**
 * ib_event_msg() - the specification's name for an asynchronous event
 * @event: any value
 *
 * Return: a constant string.
 */
const char *ib_event_msg(enum ib_event_type event)
{
	static const char *const texts[] = {
		[IB_EVENT_CQ_ERR] = "CQ error",
		[IB_EVENT_QP_FATAL] = "local work queue catastrophic error",
		[IB_EVENT_QP_REQ_ERR] = "invalid request local work queue error",
		[IB_EVENT_QP_ACCESS_ERR] = "local access violation work queue error",
		[IB_EVENT_COMM_EST] = "communication established",
		[IB_EVENT_SQ_DRAINED] = "send queue drained",
		[IB_EVENT_PATH_MIG] = "path migrated",
		[IB_EVENT_PATH_MIG_ERR] = "path migration request error",
		[IB_EVENT_DEVICE_FATAL] = "local catastrophic error",
		[IB_EVENT_PORT_ACTIVE] = "port active",
		[IB_EVENT_PORT_ERR] = "port error",
		[IB_EVENT_LID_CHANGE] = "LID change",
		[IB_EVENT_PKEY_CHANGE] = "P_Key table change",
		[IB_EVENT_SM_CHANGE] = "SM change",
		[IB_EVENT_SRQ_ERR] = "SRQ catastrophic error",
		[IB_EVENT_SRQ_LIMIT_REACHED] = "SRQ limit reached",
		[IB_EVENT_QP_LAST_WQE_REACHED] = "last WQE reached",
		[IB_EVENT_CLIENT_REREGISTER] = "client reregistration",
		[IB_EVENT_GID_CHANGE] = "GID table change",
	};

	return event < ARRAY_SIZE(texts) ? texts[event] : "unknown event";
}
EXPORT_SYMBOL_GPL(ib_event_msg);

void ib_init_events(struct ib_device *device)
{
	init_rwsem(&device->handlers_rwsem);
	INIT_LIST_HEAD(&device->handlers);
	spin_lock_init(&device->events_lock);
	INIT_DELAYED_WORK(&device->events_work, ib_event_work);
}

int ib_open_events(struct ib_device *device)
{
	spin_lock_irq(&device->events_lock);
	device->events_open = true;
	spin_unlock_irq(&device->events_lock);
	return 0;
}

void ib_close_events(struct ib_device *device)
{
	spin_lock_irq(&device->events_lock);
	device->events_open = false;
	spin_unlock_irq(&device->events_lock);
	cancel_delayed_work_sync(&device->events_work);
}
