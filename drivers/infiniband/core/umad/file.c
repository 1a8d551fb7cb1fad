// SPDX-License-Identifier: GPL-2.0
/* An open umad node: read(), poll() and ioctl() */

#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/unaligned.h>

#include "agent.h"
#include "file.h"
#include "message.h"
#include "write.h"

static bool is_readable(struct umad_file *file)
{
	return READ_ONCE(file->evicted) || !list_empty(&file->inbox);
}

static void end_pause(struct timer_list *timer)
{
	wake_up_interruptible(&container_of(timer, struct umad_file, pause)->wait);
}

/* OpenSM logs an error and tries again at once, for ever. */
static bool may_report_eviction(struct umad_file *file)
{
	lockdep_assert_held(&file->mutex);
	if (timer_pending(&file->pause))
		return false;
	if (file->errors < UMAD_PROMPT_ERRORS)
		file->errors++;
	else
		mod_timer(&file->pause, jiffies + UMAD_ERROR_PAUSE);
	return true;
}

/* Waits even with O_NONBLOCK, which libibumad always sets. */
static int report_eviction(struct umad_file *file)
{
	scoped_guard(mutex, &file->mutex)
		if (may_report_eviction(file))
			return -EIO;
	wait_event_interruptible_timeout(file->wait, !timer_pending(&file->pause),
					 UMAD_ERROR_PAUSE);
	return -EIO;
}

static struct umad_message *take_message(struct umad_file *file)
{
	struct umad_message *message;

	guard(mutex)(&file->mutex);
	if (file->evicted)
		return ERR_PTR(-EIO);
	message = list_first_entry_or_null(&file->inbox, struct umad_message, node);
	if (message)
		list_del(&message->node);
	return message ?: ERR_PTR(-EAGAIN);
}

/* From -ENOSPC and the header, a reader learns how much room to bring. */
static ssize_t copy_message(struct umad_message *message, size_t header_size, char __user *to,
			    size_t count)
{
	size_t len = message->len;

	if (count < header_size + len)
		len = min(len, IB_MGMT_MAD_SIZE);
	if (count < header_size + len)
		return -EINVAL;

	message->hdr.length = header_size + message->len;
	if (copy_to_user(to, &message->hdr, min(header_size, sizeof(message->hdr))) ||
	    copy_to_user(to + header_size, message->mad, len))
		return -EFAULT;
	return len == message->len ? (ssize_t)(header_size + len) : -ENOSPC;
}

static ssize_t umad_read(struct file *filp, char __user *to, size_t count, loff_t *pos)
{
	struct umad_file *file = filp->private_data;
	struct umad_message *message;
	ssize_t result;

	if (count < READ_ONCE(file->header_size))
		return -EINVAL;
	while ((message = take_message(file)) == ERR_PTR(-EAGAIN) && !(filp->f_flags & O_NONBLOCK))
		if (wait_event_interruptible(file->wait, is_readable(file)))
			return -ERESTARTSYS;
	if (message == ERR_PTR(-EIO))
		return report_eviction(file);
	if (IS_ERR(message))
		return PTR_ERR(message);

	result = copy_message(message, file->header_size, to, count);
	guard(mutex)(&file->mutex);
	if (result < 0) {
		list_add(&message->node, &file->inbox);
		wake_up_interruptible(&file->wait);
	} else {
		umad_free_message(message);
	}
	return result;
}

static __poll_t umad_poll(struct file *filp, struct poll_table_struct *table)
{
	struct umad_file *file = filp->private_data;

	poll_wait(filp, &file->wait, table);
	guard(mutex)(&file->mutex);
	if (file->evicted)
		return may_report_eviction(file) ? EPOLLERR : 0;
	return EPOLLOUT | EPOLLWRNORM | (list_empty(&file->inbox) ? 0 : EPOLLIN | EPOLLRDNORM);
}

static int unregister_agent(struct umad_file *file, u32 id)
{
	guard(mutex)(&file->chardev->mutex);
	return remove_agent(file, id);
}

static int tell_id(struct umad_file *file, int id, u32 __user *to)
{
	if (id < 0)
		return id;
	if (!put_user(id, to))
		return 0;
	unregister_agent(file, id);
	return -EFAULT;
}

static int register_agent(struct umad_file *file, struct ib_user_mad_reg_req __user *user)
{
	struct ib_user_mad_reg_req request;
	struct registration wish;

	if (copy_from_user(&request, user, sizeof(request)))
		return -EFAULT;
	wish = (struct registration){
		.claim.mgmt_class = request.mgmt_class,
		.claim.mgmt_class_version = request.mgmt_class_version,
		.qpn = request.qpn,
		.rmpp_version = request.rmpp_version,
	};
	memcpy(wish.claim.oui, request.oui, sizeof(wish.claim.oui));
	memcpy(wish.claim.method_mask, request.method_mask, sizeof(wish.claim.method_mask));
	return tell_id(file, add_agent(file, &wish), &user->id);
}

static int register_agent2(struct umad_file *file, struct ib_user_mad_reg_req2 __user *user)
{
	struct ib_user_mad_reg_req2 request;
	struct registration wish;

	if (copy_from_user(&request, user, sizeof(request)))
		return -EFAULT;
	if (request.flags & ~IB_USER_MAD_REG_FLAGS_CAP)
		return put_user(IB_USER_MAD_REG_FLAGS_CAP, &user->flags) ? -EFAULT : -EINVAL;
	if (request.oui >> 24)
		return -EINVAL;

	wish = (struct registration){
		.claim.mgmt_class = request.mgmt_class,
		.claim.mgmt_class_version = request.mgmt_class_version,
		.qpn = request.qpn,
		.rmpp_version = request.rmpp_version,
		.user_rmpp = request.flags & IB_USER_MAD_USER_RMPP,
		.long_header = true,
	};
	put_unaligned_be24(request.oui, wish.claim.oui);
	bitmap_from_arr64(wish.claim.method_mask, request.method_mask, IB_MGMT_MAX_METHODS);
	return tell_id(file, add_agent(file, &wish), &user->id);
}

static int use_long_header(struct umad_file *file)
{
	guard(mutex)(&file->mutex);
	if (file->has_had_agent)
		return -EINVAL;
	WRITE_ONCE(file->header_size, sizeof(struct ib_user_mad_hdr));
	return 0;
}

static long umad_ioctl(struct file *filp, unsigned int command, unsigned long argument)
{
	struct umad_file *file = filp->private_data;
	void __user *user = (void __user *)argument;
	u32 id;

	switch (command) {
	case IB_USER_MAD_REGISTER_AGENT:
		return register_agent(file, user);
	case IB_USER_MAD_REGISTER_AGENT2:
		return register_agent2(file, user);
	case IB_USER_MAD_UNREGISTER_AGENT:
		return get_user(id, (u32 __user *)user) ? -EFAULT : unregister_agent(file, id);
	case IB_USER_MAD_ENABLE_PKEY:
		return use_long_header(file);
	default:
		return -ENOTTY;
	}
}

static int umad_open(struct inode *inode, struct file *filp)
{
	struct umad_file *file __free(kfree) = kzalloc(sizeof(*file), GFP_KERNEL);
	struct ib_chardev *chardev = ib_chardev_of(inode);

	if (!file)
		return -ENOMEM;
	file->chardev = chardev;
	file->header_size = sizeof(struct ib_user_mad_hdr_old);
	mutex_init(&file->mutex);
	INIT_LIST_HEAD(&file->inbox);
	init_waitqueue_head(&file->wait);
	timer_setup(&file->pause, end_pause, 0);

	guard(mutex)(&chardev->mutex);
	if (!chardev->device)
		return -ENXIO;
	list_add_tail(&file->node, &chardev->files);
	filp->private_data = no_free_ptr(file);
	return stream_open(inode, filp);
}

static void evict(struct umad_file *file)
{
	scoped_guard(mutex, &file->mutex)
		WRITE_ONCE(file->evicted, true);
	wake_up_interruptible(&file->wait);
	for (u32 id = 0; id < UMAD_AGENTS; id++)
		remove_agent(file, id);
}

void umad_evict_files(struct ib_chardev *chardev)
{
	struct umad_file *file;

	list_for_each_entry(file, &chardev->files, node)
		evict(file);
}

static int umad_release(struct inode *inode, struct file *filp)
{
	struct umad_file *file = filp->private_data;
	struct umad_message *message, *next;

	scoped_guard(mutex, &file->chardev->mutex) {
		evict(file);
		list_del(&file->node);
	}
	timer_shutdown_sync(&file->pause);
	list_for_each_entry_safe(message, next, &file->inbox, node)
		umad_free_message(message);
	kfree(file);
	return 0;
}

const struct file_operations umad_fops = {
	.owner = THIS_MODULE,
	.open = umad_open,
	.release = umad_release,
	.read = umad_read,
	.write = umad_write,
	.poll = umad_poll,
	.unlocked_ioctl = umad_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};
