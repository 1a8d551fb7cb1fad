// SPDX-License-Identifier: GPL-2.0
/* The framing of commands. There is no ioctl(), which tells libibverbs to write() them all. */

#include <linux/cred.h>
#include <linux/file.h>
#include <linux/nospec.h>
#include <linux/slab.h>

#include "../shared/umem.h"
#include "command.h"
#include "context.h"
#include "cq.h"
#include "event.h"
#include "memory.h"
#include "qp.h"
#include "query.h"
#include "srq.h"

#define CMD(code, name) \
	[IB_USER_VERBS_CMD_##code] = { ib_uverbs_##name, sizeof(struct ib_uverbs_##name) }
/* The request of such a command starts with the address of the response. */
#define CMD_WITH_RESP(code, name) \
	[IB_USER_VERBS_CMD_##code] = { ib_uverbs_##name, sizeof(struct ib_uverbs_##name), \
				       sizeof(struct ib_uverbs_##name##_resp) }

static const struct uverbs_command {
	int (*run)(struct uverbs_call *call);
	u16 request_size;
	u16 response_size;
} uverbs_commands[] = {
	CMD_WITH_RESP(GET_CONTEXT, get_context),
	CMD_WITH_RESP(QUERY_DEVICE, query_device),
	CMD_WITH_RESP(QUERY_PORT, query_port),
	CMD_WITH_RESP(ALLOC_PD, alloc_pd),
	CMD(DEALLOC_PD, dealloc_pd),
	CMD_WITH_RESP(REG_MR, reg_mr),
	CMD(DEREG_MR, dereg_mr),
	CMD_WITH_RESP(CREATE_COMP_CHANNEL, create_comp_channel),
	CMD_WITH_RESP(CREATE_CQ, create_cq),
	CMD_WITH_RESP(RESIZE_CQ, resize_cq),
	CMD_WITH_RESP(DESTROY_CQ, destroy_cq),
	CMD_WITH_RESP(CREATE_QP, create_qp),
	CMD_WITH_RESP(QUERY_QP, query_qp),
	CMD(MODIFY_QP, modify_qp),
	CMD_WITH_RESP(DESTROY_QP, destroy_qp),
	CMD(ATTACH_MCAST, attach_mcast),
	CMD(DETACH_MCAST, detach_mcast),
	CMD_WITH_RESP(CREATE_SRQ, create_srq),
	CMD(MODIFY_SRQ, modify_srq),
	CMD_WITH_RESP(QUERY_SRQ, query_srq),
	CMD_WITH_RESP(DESTROY_SRQ, destroy_srq),
};

/* The only command that libmthca sends with the extended framing */
#define QUERY_DEVICE_EX	(IB_USER_VERBS_CMD_FLAG_EXTENDED | IB_USER_VERBS_EX_CMD_QUERY_DEVICE)

static const struct uverbs_command query_device_ex = {
	ib_uverbs_query_device_ex, sizeof(struct ib_uverbs_ex_query_device),
	offsetofend(struct ib_uverbs_ex_query_device_resp, response_length),
};

/* Where a command's parts are in the process's memory */
struct frame {
	const struct uverbs_command *command;
	const char __user *in;
	size_t in_len;
	void __user *out;
	size_t out_len;
};

static int ib_uverbs_parse_plain(struct frame *frame, const struct ib_uverbs_cmd_hdr *hdr)
{
	u32 code = hdr->command;
	u64 response;

	if (code >= ARRAY_SIZE(uverbs_commands))
		return -EOPNOTSUPP;
	frame->command = &uverbs_commands[array_index_nospec(code, ARRAY_SIZE(uverbs_commands))];
	if (!frame->command->run)
		return -EOPNOTSUPP;
	if (hdr->in_words * sizeof(u32) != sizeof(*hdr) + frame->in_len)
		return -EINVAL;
	if (!frame->command->response_size || frame->in_len < sizeof(response))
		return 0;

	if (copy_from_user(&response, frame->in, sizeof(response)))
		return -EFAULT;
	frame->out = u64_to_user_ptr(response);
	frame->out_len = hdr->out_words * sizeof(u32);
	return 0;
}

static int ib_uverbs_parse_extended(struct frame *frame, const struct ib_uverbs_cmd_hdr *hdr)
{
	struct ib_uverbs_ex_cmd_hdr more;

	if (frame->in_len < sizeof(more))
		return -EINVAL;
	if (copy_from_user(&more, frame->in, sizeof(more)))
		return -EFAULT;
	if (frame->in_len != sizeof(more) + (hdr->in_words + more.provider_in_words) * sizeof(u64))
		return -EINVAL;

	frame->command = &query_device_ex;
	frame->in += sizeof(more);
	frame->in_len = hdr->in_words * sizeof(u64);
	frame->out = u64_to_user_ptr(more.response);
	frame->out_len = hdr->out_words * sizeof(u64);
	return 0;
}

static int ib_uverbs_parse_command(struct frame *frame, const char __user *from, size_t count)
{
	struct ib_uverbs_cmd_hdr hdr;
	int err;

	if (count < sizeof(hdr))
		return -EINVAL;
	if (copy_from_user(&hdr, from, sizeof(hdr)))
		return -EFAULT;
	*frame = (struct frame){ .in = from + sizeof(hdr), .in_len = count - sizeof(hdr) };
	if (hdr.command == QUERY_DEVICE_EX)
		err = ib_uverbs_parse_extended(frame, &hdr);
	else
		err = ib_uverbs_parse_plain(frame, &hdr);
	if (err)
		return err;

	/* No command uses more than these buffers hold, so the excess is ignored. */
	frame->in_len = min(frame->in_len, sizeof_field(struct uverbs_call, request));
	frame->out_len = min(frame->out_len, sizeof_field(struct uverbs_call, response));
	if (frame->in_len < frame->command->request_size ||
	    frame->out_len < frame->command->response_size)
		return -ENOSPC;
	return 0;
}

static int ib_uverbs_run_command(struct uverbs_call *call, const struct uverbs_command *command)
{
	struct uverbs_file *file = call->file;

	guard(mutex)(&file->mutex);
	if (!file->device)
		return -EIO;
	if (!file->context && command->run != ib_uverbs_get_context)
		return -EINVAL;
	call->device = file->device;
	call->attrs.context = file->context;
	return command->run(call);
}

/* A command that needs memory pinned fails with no effect, and is run again once that is done. */
static int ib_uverbs_run_with_pins(struct uverbs_call *call, const struct uverbs_command *command)
{
	struct ib_pins pins;
	int err;

	ib_umem_init_pins(&pins);
	while ((err = ib_uverbs_run_command(call, command)) && pins.wanted) {
		err = ib_umem_pin_wanted(&pins);
		if (err)
			break;
	}
	ib_umem_put_pins(&pins);
	return err;
}

/* Clearing the response first finds a bad address before the command has done anything. */
static int ib_uverbs_run_and_respond(struct uverbs_call *call, const struct frame *frame)
{
	int err;

	if (clear_user(frame->out, frame->out_len))
		return -EFAULT;
	err = ib_uverbs_run_with_pins(call, frame->command);
	if (!err && copy_to_user(frame->out, call->response, frame->out_len))
		err = -EFAULT;

	if (call->event_file && err) {
		put_unused_fd(call->event_fd);
		fput(call->event_file);
	} else if (call->event_file) {
		fd_install(call->event_fd, call->event_file);
	}
	return err;
}

ssize_t ib_uverbs_write(struct file *filp, const char __user *from, size_t count, loff_t *pos)
{
	struct uverbs_call *call __free(kfree) = NULL;
	struct frame frame;
	int err;

	/* A privileged process could be tricked into writing a command, pointers and all. */
	if (filp->f_cred != current_cred())
		return -EACCES;
	err = ib_uverbs_parse_command(&frame, from, count);
	if (err)
		return err;

	call = kzalloc(sizeof(*call), GFP_KERNEL);
	if (!call)
		return -ENOMEM;
	if (copy_from_user(call->request, frame.in, frame.in_len))
		return -EFAULT;
	call->file = filp->private_data;
	call->response_len = frame.out_len;
	call->attrs.driver_udata = (struct ib_udata){
		.inbuf = UVERBS_REQUEST(call) + frame.command->request_size,
		.inlen = frame.in_len - frame.command->request_size,
		.outbuf = UVERBS_RESPONSE(call) + frame.command->response_size,
		.outlen = frame.out_len - frame.command->response_size,
	};
	return ib_uverbs_run_and_respond(call, &frame) ?: (ssize_t)count;
}
