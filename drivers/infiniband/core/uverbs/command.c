// SPDX-License-Identifier: GPL-2.0
/* The table of commands, their framing for write(), and running one */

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

/* The commands that libmthca and libmlx4 must send with the extended framing */
#define QUERY_DEVICE_EX	(IB_USER_VERBS_CMD_FLAG_EXTENDED | IB_USER_VERBS_EX_CMD_QUERY_DEVICE)
#define CREATE_QP_EX	(IB_USER_VERBS_CMD_FLAG_EXTENDED | IB_USER_VERBS_EX_CMD_CREATE_QP)

static const struct uverbs_command query_device_ex = {
	ib_uverbs_query_device_ex, sizeof(struct ib_uverbs_ex_query_device),
	offsetofend(struct ib_uverbs_ex_query_device_resp, response_length),
};

static const struct uverbs_command create_qp_ex = {
	ib_uverbs_create_qp_ex, offsetofend(struct ib_uverbs_ex_create_qp, comp_mask),
	sizeof(struct ib_uverbs_ex_create_qp_resp),
};

/* Returns NULL for a command that is not supported. */
const struct uverbs_command *ib_uverbs_find_command(u32 code)
{
	const struct uverbs_command *command;

	if (code == QUERY_DEVICE_EX)
		return &query_device_ex;
	if (code == CREATE_QP_EX)
		return &create_qp_ex;
	if (code >= ARRAY_SIZE(uverbs_commands))
		return NULL;
	command = &uverbs_commands[array_index_nospec(code, ARRAY_SIZE(uverbs_commands))];
	return command->run ? command : NULL;
}

/* What follows the core's part of a buffer is the driver's. */
static void ib_uverbs_split(struct uverbs_span *core, struct uverbs_span *driver, size_t size)
{
	if (core->len <= size)
		return;
	*driver = (struct uverbs_span){ core->start + size, core->len - size };
	core->len = size;
}

static int ib_uverbs_parse_plain(struct uverbs_frame *frame, const struct ib_uverbs_cmd_hdr *hdr)
{
	u64 response;

	if (hdr->in_words * sizeof(u32) != sizeof(*hdr) + frame->in.len)
		return -EINVAL;
	ib_uverbs_split(&frame->in, &frame->driver_in, frame->command->request_size);
	if (!frame->command->response_size || frame->in.len < sizeof(response))
		return 0;

	if (copy_from_user(&response, frame->in.start, sizeof(response)))
		return -EFAULT;
	frame->out.start = u64_to_user_ptr(response);
	frame->out.len = hdr->out_words * sizeof(u32);
	ib_uverbs_split(&frame->out, &frame->driver_out, frame->command->response_size);
	return 0;
}

static int ib_uverbs_parse_extended(struct uverbs_frame *frame, const struct ib_uverbs_cmd_hdr *hdr)
{
	struct ib_uverbs_ex_cmd_hdr more;

	if (frame->in.len < sizeof(more))
		return -EINVAL;
	if (copy_from_user(&more, frame->in.start, sizeof(more)))
		return -EFAULT;
	if (frame->in.len != sizeof(more) + (hdr->in_words + more.provider_in_words) * sizeof(u64))
		return -EINVAL;

	frame->in.start += sizeof(more);
	frame->in.len = hdr->in_words * sizeof(u64);
	frame->out.start = u64_to_user_ptr(more.response);
	frame->out.len = hdr->out_words * sizeof(u64);
	frame->driver_in.start = frame->in.start + frame->in.len;
	frame->driver_in.len = more.provider_in_words * sizeof(u64);
	frame->driver_out.start = frame->out.start + frame->out.len;
	frame->driver_out.len = more.provider_out_words * sizeof(u64);
	return 0;
}

static int ib_uverbs_parse_command(struct uverbs_frame *frame, const char __user *from,
				   size_t count)
{
	struct ib_uverbs_cmd_hdr hdr;

	if (count < sizeof(hdr))
		return -EINVAL;
	if (copy_from_user(&hdr, from, sizeof(hdr)))
		return -EFAULT;
	*frame = (struct uverbs_frame){
		.command = ib_uverbs_find_command(hdr.command),
		.in = { (char __user *)from + sizeof(hdr), count - sizeof(hdr) },
	};
	if (!frame->command)
		return -EOPNOTSUPP;
	if (hdr.command & IB_USER_VERBS_CMD_FLAG_EXTENDED)
		return ib_uverbs_parse_extended(frame, &hdr);
	return ib_uverbs_parse_plain(frame, &hdr);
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
static int ib_uverbs_run_and_respond(struct uverbs_call *call, const struct uverbs_frame *frame)
{
	const struct uverbs_span *out = &frame->out, *driver_out = &frame->driver_out;
	int err;

	if (clear_user(out->start, out->len) || clear_user(driver_out->start, driver_out->len))
		return -EFAULT;
	err = ib_uverbs_run_with_pins(call, frame->command);
	if (!err && (copy_to_user(out->start, call->response, out->len) ||
		     copy_to_user(driver_out->start, call->driver_response, driver_out->len)))
		err = -EFAULT;

	if (call->event_file && err) {
		put_unused_fd(call->event_fd);
		fput(call->event_file);
	} else if (call->event_file) {
		fd_install(call->event_fd, call->event_file);
	}
	return err;
}

int ib_uverbs_run_frame(struct uverbs_file *file, struct uverbs_frame *frame)
{
	struct uverbs_call *call __free(kfree) = NULL;

	if (frame->in.len < frame->command->request_size ||
	    frame->out.len < frame->command->response_size)
		return -ENOSPC;
	call = kzalloc(sizeof(*call), GFP_KERNEL);
	if (!call)
		return -ENOMEM;

	/* No command uses more than these buffers hold, so the excess is ignored. */
	frame->in.len = min(frame->in.len, sizeof(call->request));
	frame->out.len = min(frame->out.len, sizeof(call->response));
	frame->driver_in.len = min(frame->driver_in.len, sizeof(call->driver_request));
	frame->driver_out.len = min(frame->driver_out.len, sizeof(call->driver_response));
	if (copy_from_user(call->request, frame->in.start, frame->in.len) ||
	    copy_from_user(call->driver_request, frame->driver_in.start, frame->driver_in.len))
		return -EFAULT;

	call->file = file;
	call->response_len = frame->out.len;
	call->attrs.driver_udata = (struct ib_udata){
		.inbuf = call->driver_request,
		.inlen = frame->driver_in.len,
		.outbuf = call->driver_response,
		.outlen = frame->driver_out.len,
	};
	return ib_uverbs_run_and_respond(call, frame);
}

ssize_t ib_uverbs_write(struct file *filp, const char __user *from, size_t count, loff_t *pos)
{
	struct uverbs_frame frame;

	/* A privileged process could be tricked into writing a command, pointers and all. */
	if (filp->f_cred != current_cred())
		return -EACCES;
	return ib_uverbs_parse_command(&frame, from, count) ?:
	       ib_uverbs_run_frame(filp->private_data, &frame) ?: (ssize_t)count;
}
