// SPDX-License-Identifier: GPL-2.0
/*
 * The main method of RDMA_VERBS_IOCTL here carries a command of the write() interface.
 * Unlike write() it works after a process has changed its credentials. For a method that is
 * missing, libibverbs takes EPROTONOSUPPORT to mean that it should use such a command.
 */

#include <uapi/rdma/ib_user_ioctl_cmds.h>
#include <uapi/rdma/rdma_user_ioctl_cmds.h>

#include "command.h"
#include "ioctl.h"

#define UVERBS_MAX_ATTRS	32

/* Input of up to 8 bytes stands in the attribute itself. */
static struct uverbs_span ib_uverbs_span_of(const struct ib_uverbs_attr *attr,
					    struct ib_uverbs_attr __user *user, bool is_input)
{
	if (is_input && attr->len <= sizeof(attr->data))
		return (struct uverbs_span){ &user->data, attr->len };
	return (struct uverbs_span){ u64_to_user_ptr(attr->data), attr->len };
}

static int ib_uverbs_take_attr(struct uverbs_frame *frame, struct ib_uverbs_attr __user *user)
{
	struct ib_uverbs_attr attr;

	if (copy_from_user(&attr, user, sizeof(attr)))
		return -EFAULT;
	switch (attr.attr_id) {
	case UVERBS_ATTR_WRITE_CMD:
		frame->command = attr.data <= U32_MAX ? ib_uverbs_find_command(attr.data) : NULL;
		return frame->command ? 0 : -EOPNOTSUPP;
	case UVERBS_ATTR_CORE_IN:
		frame->in = ib_uverbs_span_of(&attr, user, true);
		return 0;
	case UVERBS_ATTR_UHW_IN:
		frame->driver_in = ib_uverbs_span_of(&attr, user, true);
		return 0;
	case UVERBS_ATTR_CORE_OUT:
		frame->out = ib_uverbs_span_of(&attr, user, false);
		return put_user(attr.flags | UVERBS_ATTR_F_VALID_OUTPUT, &user->flags);
	case UVERBS_ATTR_UHW_OUT:
		frame->driver_out = ib_uverbs_span_of(&attr, user, false);
		return put_user(attr.flags | UVERBS_ATTR_F_VALID_OUTPUT, &user->flags);
	default:
		return attr.flags & UVERBS_ATTR_F_MANDATORY ? -EPROTONOSUPPORT : 0;
	}
}

/*
 * A provider deregisters a queue's ring when it cannot create the queue. Refusing that
 * method would replace the errno that the program is about to read.
 */
static int ib_uverbs_take_mr_handle(struct uverbs_frame *frame, struct ib_uverbs_attr __user *user)
{
	u32 __user *halves = (u32 __user *)&user->data;
	struct ib_uverbs_attr attr;

	if (copy_from_user(&attr, user, sizeof(attr)))
		return -EFAULT;
	if (attr.attr_id != UVERBS_ATTR_DESTROY_MR_HANDLE || attr.data > U32_MAX)
		return -EINVAL;
	frame->command = ib_uverbs_find_command(IB_USER_VERBS_CMD_DEREG_MR);
	frame->in = (struct uverbs_span){ halves + IS_ENABLED(CONFIG_CPU_BIG_ENDIAN), sizeof(u32) };
	return 0;
}

long ib_uverbs_ioctl(struct file *filp, unsigned int command, unsigned long argument)
{
	struct ib_uverbs_ioctl_hdr __user *user = (void __user *)argument;
	int (*take)(struct uverbs_frame *frame, struct ib_uverbs_attr __user *user);
	struct uverbs_frame frame = {};
	struct ib_uverbs_ioctl_hdr hdr;
	int err = 0;

	if (command != RDMA_VERBS_IOCTL)
		return -ENOTTY;
	if (copy_from_user(&hdr, user, sizeof(hdr)))
		return -EFAULT;
	if (hdr.length != struct_size(&hdr, attrs, hdr.num_attrs))
		return -EINVAL;
	if (hdr.reserved1 || hdr.reserved2)
		return -EPROTONOSUPPORT;
	if (hdr.object_id == UVERBS_OBJECT_DEVICE && hdr.method_id == UVERBS_METHOD_INVOKE_WRITE)
		take = ib_uverbs_take_attr;
	else if (hdr.object_id == UVERBS_OBJECT_MR && hdr.method_id == UVERBS_METHOD_MR_DESTROY)
		take = ib_uverbs_take_mr_handle;
	else
		return -EPROTONOSUPPORT;
	if (hdr.num_attrs > UVERBS_MAX_ATTRS)
		return -EINVAL;

	for (u16 i = 0; !err && i < hdr.num_attrs; i++)
		err = take(&frame, &user->attrs[i]);
	if (!err && !frame.command)
		err = -EINVAL;
	return err ?: ib_uverbs_run_frame(filp->private_data, &frame);
}
