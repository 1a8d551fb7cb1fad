// SPDX-License-Identifier: GPL-2.0
/* The descriptors from which a process reads events */

#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>

#include "event.h"

static bool ib_uverbs_is_comp_channel(const struct uverbs_queue *queue)
{
	return queue->async != queue;
}

static void ib_uverbs_put_queue(struct uverbs_queue *queue);

static void ib_uverbs_free_queue(struct kref *ref)
{
	struct uverbs_queue *queue = container_of(ref, struct uverbs_queue, ref);

	if (ib_uverbs_is_comp_channel(queue)) {
		spin_lock_irq(&queue->async->lock);
		list_del(&queue->channels);
		spin_unlock_irq(&queue->async->lock);
		ib_uverbs_put_queue(queue->async);
	}
	kfree(queue);
}

static void ib_uverbs_put_queue(struct uverbs_queue *queue)
{
	kref_put(&queue->ref, ib_uverbs_free_queue);
}

static void ib_uverbs_drop_event(struct uverbs_source *source, unsigned int at)
{
	memmove(source->types + at, source->types + at + 1, --source->unread - at);
}

void ib_uverbs_queue_event(struct uverbs_source *source, u8 type)
{
	struct uverbs_queue *queue = source->queue;
	unsigned long flags;

	spin_lock_irqsave(&queue->async->lock, flags);
	if (ib_uverbs_is_comp_channel(queue)) {
		source->unread++;
	} else {
		const u8 *repeated = memchr(source->types, type, source->unread);

		if (repeated || source->unread == UVERBS_EVENT_KINDS)
			ib_uverbs_drop_event(source, repeated ? repeated - source->types : 0);
		source->types[source->unread++] = type;
	}
	if (list_empty(&source->node))
		list_add_tail(&source->node, &queue->sources);
	wake_up_interruptible(&queue->wait);
	spin_unlock_irqrestore(&queue->async->lock, flags);
}

static void ib_uverbs_report_fatal(struct uverbs_queue *async)
{
	if (!async->has_failed)
		ib_uverbs_queue_event(&async->ports[0], IB_EVENT_DEVICE_FATAL);
	async->has_failed = true;
}

static void ib_uverbs_device_event(struct ib_event_handler *handler, struct ib_event *event)
{
	struct uverbs_queue *async = container_of(handler, struct uverbs_queue, handler);

	if (event->event == IB_EVENT_DEVICE_FATAL)
		ib_uverbs_report_fatal(async);
	else
		ib_uverbs_queue_event(&async->ports[event->element.port_num], event->event);
}

static void ib_uverbs_dequeue_event(struct uverbs_queue *queue,
				    struct ib_uverbs_async_event_desc *event)
{
	struct uverbs_source *source =
		list_first_entry(&queue->sources, struct uverbs_source, node);

	*event = (struct ib_uverbs_async_event_desc){ source->element, source->types[0] };
	source->read++;
	if (ib_uverbs_is_comp_channel(queue))
		source->unread--;
	else
		ib_uverbs_drop_event(source, 0);

	list_del_init(&source->node);
	if (source->unread)
		list_add_tail(&source->node, &queue->sources);
}

static int ib_uverbs_take_event(struct uverbs_queue *queue,
				struct ib_uverbs_async_event_desc *event)
{
	int err = 0;

	spin_lock_irq(&queue->async->lock);
	if (list_empty(&queue->sources))
		err = queue->async->closed ? -EIO : -EAGAIN;
	else
		ib_uverbs_dequeue_event(queue, event);
	spin_unlock_irq(&queue->async->lock);
	return err;
}

static __poll_t ib_uverbs_poll_mask(struct uverbs_queue *queue)
{
	__poll_t ready = EPOLLIN | EPOLLRDNORM;

	spin_lock_irq(&queue->async->lock);
	if (list_empty(&queue->sources))
		ready = queue->async->closed ? EPOLLERR : 0;
	spin_unlock_irq(&queue->async->lock);
	return ready;
}

/* A completion event has the layout of the first member of an asynchronous event. */
static ssize_t ib_uverbs_event_read(struct file *filp, char __user *to, size_t count, loff_t *pos)
{
	struct uverbs_queue *queue = filp->private_data;
	struct ib_uverbs_async_event_desc event;
	size_t size = ib_uverbs_is_comp_channel(queue) ? sizeof(event.element) : sizeof(event);
	int err;

	if (count < size)
		return -EINVAL;
	while ((err = ib_uverbs_take_event(queue, &event)) == -EAGAIN &&
	       !(filp->f_flags & O_NONBLOCK))
		if (wait_event_interruptible(queue->wait, ib_uverbs_poll_mask(queue)))
			return -ERESTARTSYS;
	if (err)
		return err;
	return copy_to_user(to, &event, size) ? -EFAULT : (ssize_t)size;
}

static __poll_t ib_uverbs_event_poll(struct file *filp, struct poll_table_struct *table)
{
	struct uverbs_queue *queue = filp->private_data;

	poll_wait(filp, &queue->wait, table);
	return ib_uverbs_poll_mask(queue);
}

static int ib_uverbs_event_release(struct inode *inode, struct file *filp)
{
	ib_uverbs_put_queue(filp->private_data);
	return 0;
}

static const struct file_operations event_fops = {
	.owner = THIS_MODULE,
	.read = ib_uverbs_event_read,
	.poll = ib_uverbs_event_poll,
	.release = ib_uverbs_event_release,
};

/*
 * Creates a completion channel of @async, or an asynchronous queue if that is NULL. Its
 * only reference belongs to the call's new descriptor.
 */
static struct uverbs_queue *ib_uverbs_open_queue(struct uverbs_call *call,
						 struct uverbs_queue *async)
{
	size_t sources = async ? 0 : call->device->phys_port_cnt + 1;
	struct uverbs_queue *queue __free(kfree) =
		kzalloc(struct_size(queue, ports, sources), GFP_KERNEL_ACCOUNT);
	struct file *filp;

	if (!queue)
		return ERR_PTR(-ENOMEM);
	call->event_fd = get_unused_fd_flags(O_CLOEXEC);
	if (call->event_fd < 0)
		return ERR_PTR(call->event_fd);
	filp = anon_inode_getfile("[infinibandevent]", &event_fops, queue, O_RDONLY);
	if (IS_ERR(filp)) {
		put_unused_fd(call->event_fd);
		return ERR_CAST(filp);
	}
	call->event_file = filp;

	kref_init(&queue->ref);
	queue->async = async ?: queue;
	INIT_LIST_HEAD(&queue->channels);
	INIT_LIST_HEAD(&queue->sources);
	init_waitqueue_head(&queue->wait);
	spin_lock_init(&queue->lock);
	return_ptr(queue);
}

static void ib_uverbs_init_source(struct uverbs_source *source, struct uverbs_queue *queue,
				  u64 element)
{
	source->queue = queue;
	source->element = element;
	INIT_LIST_HEAD(&source->node);
}

struct uverbs_queue *ib_uverbs_open_async(struct uverbs_call *call)
{
	struct uverbs_queue *async = ib_uverbs_open_queue(call, NULL);

	if (IS_ERR(async))
		return async;
	kref_get(&async->ref);
	for (u32 port = 0; port <= call->device->phys_port_cnt; port++)
		ib_uverbs_init_source(&async->ports[port], async, port);
	INIT_IB_EVENT_HANDLER(&async->handler, call->device, ib_uverbs_device_event);
	ib_register_event_handler(&async->handler);
	return async;
}

/* Readers get the events that are still queued, and then -EIO. */
void ib_uverbs_close_async(struct uverbs_queue *async, bool disassociate)
{
	struct uverbs_queue *channel;

	ib_unregister_event_handler(&async->handler);
	if (disassociate)
		ib_uverbs_report_fatal(async);

	scoped_guard(spinlock_irq, &async->lock) {
		async->closed = true;
		wake_up_interruptible(&async->wait);
		list_for_each_entry(channel, &async->channels, channels)
			wake_up_interruptible(&channel->wait);
	}
	ib_uverbs_put_queue(async);
}

int ib_uverbs_create_comp_channel(struct uverbs_call *call)
{
	struct ib_uverbs_create_comp_channel_resp *response = UVERBS_RESPONSE(call);
	struct uverbs_queue *async = call->file->async;
	struct uverbs_queue *channel = ib_uverbs_open_queue(call, async);

	if (IS_ERR(channel))
		return PTR_ERR(channel);
	kref_get(&async->ref);
	scoped_guard(spinlock_irq, &async->lock)
		list_add_tail(&channel->channels, &async->channels);
	response->fd = call->event_fd;
	return 0;
}

void ib_uverbs_attach_source(struct uverbs_source *source, struct uverbs_queue *queue, u64 element)
{
	kref_get(&queue->ref);
	ib_uverbs_init_source(source, queue, element);
}

int ib_uverbs_attach_to_channel(struct uverbs_source *source, struct uverbs_file *file, int fd,
				u64 element)
{
	struct file *filp __free(fput) = fget(fd);
	struct uverbs_queue *channel;

	if (!filp || filp->f_op != &event_fops)
		return -EBADF;
	channel = filp->private_data;
	if (!ib_uverbs_is_comp_channel(channel) || channel->async != file->async)
		return -EBADF;
	ib_uverbs_attach_source(source, channel, element);
	return 0;
}

/* Discards the source's unread events, since they hold a user pointer to the destroyed object. */
void ib_uverbs_detach_source(struct uverbs_source *source)
{
	if (!source->queue)
		return;
	scoped_guard(spinlock_irq, &source->queue->async->lock)
		list_del(&source->node);
	ib_uverbs_put_queue(source->queue);
}
