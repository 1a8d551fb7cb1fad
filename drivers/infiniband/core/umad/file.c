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

static bool ib_umad_is_readable(struct umad_file *file)
{
	return READ_ONCE(file->disassociated) || !list_empty(&file->recv_list);
}

static void ib_umad_end_pause(struct timer_list *timer)
{
	wake_up_interruptible(&container_of(timer, struct umad_file, pause)->wait);
}

/* Rate-limits the errors, since OpenSM logs each and retries at once, for ever. */
static bool ib_umad_may_report_removal(struct umad_file *file)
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
static int ib_umad_report_removal(struct umad_file *file)
{
	scoped_guard(mutex, &file->mutex)
		if (ib_umad_may_report_removal(file))
			return -EIO;
	wait_event_interruptible_timeout(file->wait, !timer_pending(&file->pause),
					 UMAD_ERROR_PAUSE);
	return -EIO;
}

static struct umad_message *ib_umad_take_message(struct umad_file *file)
{
	struct umad_message *message;

	guard(mutex)(&file->mutex);
	if (file->disassociated)
		return ERR_PTR(-EIO);
	message = list_first_entry_or_null(&file->recv_list, struct umad_message, node);
	if (message)
		list_del(&message->node);
	return message ?: ERR_PTR(-EAGAIN);
}

/* With -ENOSPC the reader still gets the header, which gives the length that it needs. */
static ssize_t ib_umad_copy_message(struct umad_message *message, size_t header_size,
				    char __user *to, size_t count)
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

static ssize_t ib_umad_read(struct file *filp, char __user *to, size_t count, loff_t *pos)
{
	struct umad_file *file = filp->private_data;
	struct umad_message *message;
	ssize_t result;

	if (count < READ_ONCE(file->header_size))
		return -EINVAL;
	while ((message = ib_umad_take_message(file)) == ERR_PTR(-EAGAIN) &&
	       !(filp->f_flags & O_NONBLOCK))
		if (wait_event_interruptible(file->wait, ib_umad_is_readable(file)))
			return -ERESTARTSYS;
	if (message == ERR_PTR(-EIO))
		return ib_umad_report_removal(file);
	if (IS_ERR(message))
		return PTR_ERR(message);

	result = ib_umad_copy_message(message, file->header_size, to, count);
	guard(mutex)(&file->mutex);
	if (result < 0) {
		list_add(&message->node, &file->recv_list);
		wake_up_interruptible(&file->wait);
	} else {
		ib_umad_free_message(message);
	}
	return result;
}

static __poll_t ib_umad_poll(struct file *filp, struct poll_table_struct *table)
{
	struct umad_file *file = filp->private_data;

	poll_wait(filp, &file->wait, table);
	guard(mutex)(&file->mutex);
	if (file->disassociated)
		return ib_umad_may_report_removal(file) ? EPOLLERR : 0;
	return EPOLLOUT | EPOLLWRNORM | (list_empty(&file->recv_list) ? 0 : EPOLLIN | EPOLLRDNORM);
}

static int ib_umad_unregister_agent(struct umad_file *file, u32 id)
{
	guard(mutex)(&file->chardev->mutex);
	return ib_umad_remove_agent(file, id);
}

static int ib_umad_put_agent_id(struct umad_file *file, int id, u32 __user *to)
{
	if (id < 0)
		return id;
	if (!put_user(id, to))
		return 0;
	ib_umad_unregister_agent(file, id);
	return -EFAULT;
}

static int ib_umad_register_agent(struct umad_file *file, struct ib_user_mad_reg_req __user *user)
{
	struct ib_user_mad_reg_req request;
	struct registration reg;

	if (copy_from_user(&request, user, sizeof(request)))
		return -EFAULT;
	reg = (struct registration){
		.reg_req.mgmt_class = request.mgmt_class,
		.reg_req.mgmt_class_version = request.mgmt_class_version,
		.qpn = request.qpn,
		.rmpp_version = request.rmpp_version,
	};
	memcpy(reg.reg_req.oui, request.oui, sizeof(reg.reg_req.oui));
	memcpy(reg.reg_req.method_mask, request.method_mask, sizeof(reg.reg_req.method_mask));
	return ib_umad_put_agent_id(file, ib_umad_add_agent(file, &reg), &user->id);
}

static int ib_umad_register_agent2(struct umad_file *file, struct ib_user_mad_reg_req2 __user *user)
{
	struct ib_user_mad_reg_req2 request;
	struct registration reg;

	if (copy_from_user(&request, user, sizeof(request)))
		return -EFAULT;
	if (request.flags & ~IB_USER_MAD_REG_FLAGS_CAP)
		return put_user(IB_USER_MAD_REG_FLAGS_CAP, &user->flags) ? -EFAULT : -EINVAL;
	if (request.oui >> 24)
		return -EINVAL;

	reg = (struct registration){
		.reg_req.mgmt_class = request.mgmt_class,
		.reg_req.mgmt_class_version = request.mgmt_class_version,
		.qpn = request.qpn,
		.rmpp_version = request.rmpp_version,
		.user_rmpp = request.flags & IB_USER_MAD_USER_RMPP,
		.use_pkey_index = true,
	};
	put_unaligned_be24(request.oui, reg.reg_req.oui);
	bitmap_from_arr64(reg.reg_req.method_mask, request.method_mask, IB_MGMT_MAX_METHODS);
	return ib_umad_put_agent_id(file, ib_umad_add_agent(file, &reg), &user->id);
}

static int ib_umad_enable_pkey(struct umad_file *file)
{
	guard(mutex)(&file->mutex);
	if (file->had_agent)
		return -EINVAL;
	WRITE_ONCE(file->header_size, sizeof(struct ib_user_mad_hdr));
	return 0;
}

static long ib_umad_ioctl(struct file *filp, unsigned int command, unsigned long argument)
{
	struct umad_file *file = filp->private_data;
	void __user *user = (void __user *)argument;
	u32 id;

	switch (command) {
	case IB_USER_MAD_REGISTER_AGENT:
		return ib_umad_register_agent(file, user);
	case IB_USER_MAD_REGISTER_AGENT2:
		return ib_umad_register_agent2(file, user);
	case IB_USER_MAD_UNREGISTER_AGENT:
		if (get_user(id, (u32 __user *)user))
			return -EFAULT;
		return ib_umad_unregister_agent(file, id);
	case IB_USER_MAD_ENABLE_PKEY:
		return ib_umad_enable_pkey(file);
	default:
		return -ENOTTY;
	}
}

static int ib_umad_open(struct inode *inode, struct file *filp)
{
	struct umad_file *file __free(kfree) = kzalloc(sizeof(*file), GFP_KERNEL);
	struct ib_chardev *chardev = ib_chardev_of(inode);
	int err;

	if (!file)
		return -ENOMEM;
	file->chardev = chardev;
	file->header_size = sizeof(struct ib_user_mad_hdr_old);
	mutex_init(&file->mutex);
	INIT_LIST_HEAD(&file->recv_list);
	init_waitqueue_head(&file->wait);
	timer_setup(&file->pause, ib_umad_end_pause, 0);

	guard(mutex)(&chardev->mutex);
	err = ib_check_chardev_access(chardev);
	if (err)
		return err;
	list_add_tail(&file->node, &chardev->files);
	filp->private_data = no_free_ptr(file);
	return stream_open(inode, filp);
}

static void ib_umad_disassociate_file(struct umad_file *file)
{
	scoped_guard(mutex, &file->mutex)
		WRITE_ONCE(file->disassociated, true);
	wake_up_interruptible(&file->wait);
	for (u32 id = 0; id < UMAD_AGENTS; id++)
		ib_umad_remove_agent(file, id);
}

void ib_umad_disassociate_files(struct ib_chardev *chardev)
{
	struct umad_file *file;

	list_for_each_entry(file, &chardev->files, node)
		ib_umad_disassociate_file(file);
}

static int ib_umad_release(struct inode *inode, struct file *filp)
{
	struct umad_file *file = filp->private_data;
	struct umad_message *message, *next;

	scoped_guard(mutex, &file->chardev->mutex) {
		ib_umad_disassociate_file(file);
		list_del(&file->node);
	}
	timer_shutdown_sync(&file->pause);
	list_for_each_entry_safe(message, next, &file->recv_list, node)
		ib_umad_free_message(message);
	kfree(file);
	return 0;
}

const struct file_operations ib_umad_fops = {
	.owner = THIS_MODULE,
	.open = ib_umad_open,
	.release = ib_umad_release,
	.read = ib_umad_read,
	.write = ib_umad_write,
	.poll = ib_umad_poll,
	.unlocked_ioctl = ib_umad_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};
