// SPDX-License-Identifier: GPL-2.0
/* The sizes of the queues of QP0 and QP1 */

#include <linux/moduleparam.h>

#include "queues.h"

#define MAD_MIN_QUEUE_SIZE	64
#define MAD_MAX_QUEUE_SIZE	8192

static int ib_mad_set_queue_size(const char *text, const struct kernel_param *param)
{
	int err = param_set_int(text, param);
	int *size = param->arg;

	*size = clamp(*size, MAD_MIN_QUEUE_SIZE, MAD_MAX_QUEUE_SIZE);
	return err;
}

int ib_mad_send_queue_size = 128;
module_param_call(send_queue_size, ib_mad_set_queue_size, param_get_int, &ib_mad_send_queue_size,
		  0444);
MODULE_PARM_DESC(send_queue_size, "Send queue entries of QP0 and of QP1, 64 to 8192");

int ib_mad_recv_queue_size = 512;
module_param_call(recv_queue_size, ib_mad_set_queue_size, param_get_int, &ib_mad_recv_queue_size,
		  0444);
MODULE_PARM_DESC(recv_queue_size, "Receive queue entries of QP0 and of QP1, 64 to 8192");
