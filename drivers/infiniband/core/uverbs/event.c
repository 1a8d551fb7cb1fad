// SPDX-License-Identifier: GPL-2.0
/* The descriptors from which a program reads events */

#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>

#include "event.h"

static bool is_channel(const struct uverbs_queue *queue)
{
	return queue->async != queue;
}

static void put_queue(struct uverbs_queue *queue);

static void free_queue(struct kref *ref)
{
	struct uverbs_queue *queue = container_of(ref, struct uverbs_queue, ref);

	if (is_channel(queue)) {
		spin_lock_irq(&queue->async->lock);
		list_del(&queue->channels);
		spin_unlock_irq(&queue->async->lock);
		put_queue(queue->async);
	}
	kfree(queue);
}

static void put_queue(struct uverbs_queue *queue)
{
	kref_put(&queue->ref, free_queue);
}

static void drop_type(struct uverbs_source *source, unsigned int at)
{
	memmove(source->types + at, source->types + at + 1, --source->unread - at);
}

void report(struct uverbs_source *source, u8 type)
{
	struct uverbs_queue *queue = source->queue;
	unsigned long flags;

	spin_lock_irqsave(&queue->async->lock, flags);
	if (is_channel(queue)) {
		source->unread++;
	} else {
		const u8 *repeated = memchr(source->types, type, source->unread);

		if (repeated || source->unread == UVERBS_EVENT_KINDS)
			drop_type(source, repeated ? repeated - source->types : 0);
		source->types[source->unread++] = type;
	}
	if (list_empty(&source->node))
		list_add_tail(&source->node, &queue->sources);
	wake_up_interruptible(&queue->wait);
	spin_unlock_irqrestore(&queue->async->lock, flags);
}

static void report_failure(struct uverbs_queue *async)
{
	if (!async->has_failed)
		report(&async->ports[0], IB_EVENT_DEVICE_FATAL);
	async->has_failed = true;
}

static void device_event(struct ib_event_handler *handler, struct ib_event *event)
{
	struct uverbs_queue *async = container_of(handler, struct uverbs_queue, handler);

	if (event->event == IB_EVENT_DEVICE_FATAL)
		report_failure(async);
	else
		report(&async->ports[event->element.port_num], event->event);
}

static void take_from(struct uverbs_source *source, struct ib_uverbs_async_event_desc *event)
{
	struct uverbs_queue *queue = source->queue;

	*event = (struct ib_uverbs_async_event_desc){ source->element, source->types[0] };
	source->read++;
	if (is_channel(queue))
		source->unread--;
	else
		drop_type(source, 0);

	list_del_init(&source->node);
	if (source->unread)
		list_add_tail(&source->node, &queue->sources);
}

static int take_event(struct uverbs_queue *queue, struct ib_uverbs_async_event_desc *event)
{
	int err = 0;

	spin_lock_irq(&queue->async->lock);
	if (list_empty(&queue->sources))
		err = queue->async->closed ? -EIO : -EAGAIN;
	else
		take_from(list_first_entry(&queue->sources, struct uverbs_source, node), event);
	spin_unlock_irq(&queue->async->lock);
	return err;
}

static __poll_t readiness(struct uverbs_queue *queue)
{
	__poll_t ready = EPOLLIN | EPOLLRDNORM;

	spin_lock_irq(&queue->async->lock);
	if (list_empty(&queue->sources))
		ready = queue->async->closed ? EPOLLERR : 0;
	spin_unlock_irq(&queue->async->lock);
	return ready;
}

/* A channel's record is the first member of the other kind. */
static ssize_t event_read(struct file *filp, char __user *to, size_t count, loff_t *pos)
{
	struct uverbs_queue *queue = filp->private_data;
	struct ib_uverbs_async_event_desc event;
	size_t size = is_channel(queue) ? sizeof(event.element) : sizeof(event);
	int err;

	if (count < size)
		return -EINVAL;
	while ((err = take_event(queue, &event)) == -EAGAIN && !(filp->f_flags & O_NONBLOCK))
		if (wait_event_interruptible(queue->wait, readiness(queue)))
			return -ERESTARTSYS;
	if (err)
		return err;
	return copy_to_user(to, &event, size) ? -EFAULT : (ssize_t)size;
}

static __poll_t event_poll(struct file *filp, struct poll_table_struct *table)
{
	struct uverbs_queue *queue = filp->private_data;

	poll_wait(filp, &queue->wait, table);
	return readiness(queue);
}

static int event_release(struct inode *inode, struct file *filp)
{
	put_queue(filp->private_data);
	return 0;
}

static const struct file_operations event_fops = {
	.owner = THIS_MODULE,
	.read = event_read,
	.poll = event_poll,
	.release = event_release,
};

/* Its one reference is that of the call's descriptor. Without @async, it becomes one itself. */
static struct uverbs_queue *open_queue(struct uverbs_call *call, struct uverbs_queue *async)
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

static void init_source(struct uverbs_source *source, struct uverbs_queue *queue, u64 element)
{
	source->queue = queue;
	source->element = element;
	INIT_LIST_HEAD(&source->node);
}

struct uverbs_queue *uverbs_open_async(struct uverbs_call *call)
{
	struct uverbs_queue *async = open_queue(call, NULL);

	if (IS_ERR(async))
		return async;
	kref_get(&async->ref);
	for (u32 port = 0; port <= call->device->phys_port_cnt; port++)
		init_source(&async->ports[port], async, port);
	INIT_IB_EVENT_HANDLER(&async->handler, call->device, device_event);
	ib_register_event_handler(&async->handler);
	return async;
}

/* Readers get what is left, and then errors. */
void uverbs_close_async(struct uverbs_queue *async, bool adapter_is_lost)
{
	struct uverbs_queue *channel;

	ib_unregister_event_handler(&async->handler);
	if (adapter_is_lost)
		report_failure(async);

	scoped_guard(spinlock_irq, &async->lock) {
		async->closed = true;
		wake_up_interruptible(&async->wait);
		list_for_each_entry(channel, &async->channels, channels)
			wake_up_interruptible(&channel->wait);
	}
	put_queue(async);
}

int uverbs_create_comp_channel(struct uverbs_call *call)
{
	struct ib_uverbs_create_comp_channel_resp *response = UVERBS_RESPONSE(call);
	struct uverbs_queue *async = call->file->async;
	struct uverbs_queue *channel = open_queue(call, async);

	if (IS_ERR(channel))
		return PTR_ERR(channel);
	kref_get(&async->ref);
	scoped_guard(spinlock_irq, &async->lock)
		list_add_tail(&channel->channels, &async->channels);
	response->fd = call->event_fd;
	return 0;
}

void uverbs_listen(struct uverbs_source *source, struct uverbs_queue *queue, u64 element)
{
	kref_get(&queue->ref);
	init_source(source, queue, element);
}

int uverbs_listen_on_channel(struct uverbs_source *source, struct uverbs_file *file, int fd,
			     u64 element)
{
	struct file *filp __free(fput) = fget(fd);
	struct uverbs_queue *channel;

	if (!filp || filp->f_op != &event_fops)
		return -EBADF;
	channel = filp->private_data;
	if (!is_channel(channel) || channel->async != file->async)
		return -EBADF;
	uverbs_listen(source, channel, element);
	return 0;
}

/* For a source that reports no more. What is unread goes, since its element is a pointer. */
void uverbs_forget(struct uverbs_source *source)
{
	if (!source->queue)
		return;
	scoped_guard(spinlock_irq, &source->queue->async->lock)
		list_del(&source->node);
	put_queue(source->queue);
}
