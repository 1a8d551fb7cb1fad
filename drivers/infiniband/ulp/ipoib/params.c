// SPDX-License-Identifier: GPL-2.0
/* The module parameters */

#include <linux/log2.h>
#include <linux/minmax.h>
#include <linux/module.h>

#include "params.h"

#define IPOIB_MIN_QUEUE_SIZE	2U
#define IPOIB_MAX_QUEUE_SIZE	8192U

unsigned int ipoib_send_queue_size = 128;
module_param_named(send_queue_size, ipoib_send_queue_size, uint, 0444);
MODULE_PARM_DESC(send_queue_size, "Packets in each send queue");

unsigned int ipoib_recv_queue_size = 256;
module_param_named(recv_queue_size, ipoib_recv_queue_size, uint, 0444);
MODULE_PARM_DESC(recv_queue_size, "Buffers in each receive queue");

static void ipoib_adjust_queue_size(const char *name, unsigned int *size)
{
	unsigned int asked = *size;

	*size = roundup_pow_of_two(clamp(asked, IPOIB_MIN_QUEUE_SIZE, IPOIB_MAX_QUEUE_SIZE));
	if (*size != asked)
		pr_warn("%s=%u is not a power of two from 2 to 8192; using %u\n", name, asked,
			*size);
}

void ipoib_adjust_params(void)
{
	ipoib_adjust_queue_size("send_queue_size", &ipoib_send_queue_size);
	ipoib_adjust_queue_size("recv_queue_size", &ipoib_recv_queue_size);
}
