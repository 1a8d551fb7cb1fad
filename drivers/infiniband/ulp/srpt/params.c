// SPDX-License-Identifier: GPL-2.0
/* The module parameters, their ranges and their defaults */

#include <linux/math64.h>
#include <linux/mm.h>
#include <linux/module.h>

#include "common.h"
#include "params.h"

#define SRPT_MIN_REQ_SIZE	996
#define SRPT_MAX_REQ_SIZE	SZ_256K
#define SRPT_MIN_SRQ_SIZE	4
#define SRPT_MAX_SRQ_SIZE	65535

/* A channel takes up to 4 MiB. This lets 256 into a machine with 2 GiB. */
#define SRPT_RAM_PER_CHANNEL		(7 * SZ_1M)
#define SRPT_DEFAULT_CHANNELS		4096
#define SRPT_DEFAULT_INITIATOR_CHANNELS	512

unsigned int srpt_max_req_size = 8276;
module_param_named(srp_max_req_size, srpt_max_req_size, uint, 0444);
MODULE_PARM_DESC(srp_max_req_size, "Largest request that an initiator may send, in bytes");

unsigned int srpt_srq_size = 4095;
module_param(srpt_srq_size, uint, 0444);
MODULE_PARM_DESC(srpt_srq_size, "Most buffers in an adapter's shared receive queue");

bool srpt_use_srq;
module_param_named(use_srq, srpt_use_srq, bool, 0444);
MODULE_PARM_DESC(use_srq, "Default of each port's use_srq attribute");

static int srpt_set_service_guid(const char *text, const struct kernel_param *param)
{
	return kstrtou64(text, 16, param->arg);
}

static int srpt_get_service_guid(char *buf, const struct kernel_param *param)
{
	return sysfs_emit(buf, "0x%016llx\n", *(u64 *)param->arg);
}

u64 srpt_service_guid;
module_param_call(srpt_service_guid, srpt_set_service_guid, srpt_get_service_guid,
		  &srpt_service_guid, 0444);
MODULE_PARM_DESC(srpt_service_guid,
		 "ID extension, controller GUID and service ID, in hex (default: the first adapter's node GUID)");

/* Parses the value of a parameter or an attribute, and logs why it is invalid. */
int srpt_parse_setting(const char *name, const char *text, u32 min, u32 max, u32 *value)
{
	if (!kstrtou32(text, 0, value) && *value >= min && *value <= max)
		return 0;
	pr_err("%s must be a number from %u to %u, not \"%.*s\"\n",
	       name, min, max, (int)min_t(size_t, strcspn(text, "\n"), 32), text);
	return -EINVAL;
}

static int srpt_set_limit(const char *text, const struct kernel_param *param)
{
	unsigned int *limit = param->arg;
	u32 value;
	int err;

	/* A limit is 0 only while the module loads, and then stands for the default. */
	err = srpt_parse_setting(param->name, text, *limit ? 1 : 0, INT_MAX, &value);
	if (!err)
		WRITE_ONCE(*limit, value);
	return err;
}

static const struct kernel_param_ops srpt_limit_ops = {
	.set = srpt_set_limit,
	.get = param_get_uint,
};

unsigned int srpt_max_channels;
module_param_cb(max_channels, &srpt_limit_ops, &srpt_max_channels, 0644);
MODULE_PARM_DESC(max_channels,
		 "Most channels of all initiators together (default: one per 7 MiB of memory, up to 4096)");

unsigned int srpt_max_initiator_channels;
module_param_cb(max_initiator_channels, &srpt_limit_ops, &srpt_max_initiator_channels, 0644);
MODULE_PARM_DESC(max_initiator_channels,
		 "Most channels of one initiator on one port (default: 15/16 of max_channels, up to 512)");

unsigned int srpt_max_data_mb;
module_param_cb(max_data_mb, &srpt_limit_ops, &srpt_max_data_mb, 0644);
MODULE_PARM_DESC(max_data_mb,
		 "Most data of unfinished commands, in MiB (default: a quarter of memory)");

static void __init srpt_set_default_limits(void)
{
	u64 ram = (u64)totalram_pages() * PAGE_SIZE;

	if (!srpt_max_channels)
		srpt_max_channels = clamp_t(u64, div_u64(ram, SRPT_RAM_PER_CHANNEL), 2,
					    SRPT_DEFAULT_CHANNELS);
	if (!srpt_max_initiator_channels)
		srpt_max_initiator_channels = clamp(srpt_max_channels -
						    DIV_ROUND_UP(srpt_max_channels, 16),
						    1, SRPT_DEFAULT_INITIATOR_CHANNELS);
	if (!srpt_max_data_mb)
		srpt_max_data_mb = div_u64(ram, 4 * SZ_1M);
}

int __init srpt_params_init(void)
{
	if (srpt_max_req_size < SRPT_MIN_REQ_SIZE || srpt_max_req_size > SRPT_MAX_REQ_SIZE) {
		pr_err("srp_max_req_size is %u; it must be from %d to %d\n",
		       srpt_max_req_size, SRPT_MIN_REQ_SIZE, SRPT_MAX_REQ_SIZE);
		return -EINVAL;
	}
	if (srpt_srq_size < SRPT_MIN_SRQ_SIZE || srpt_srq_size > SRPT_MAX_SRQ_SIZE) {
		pr_err("srpt_srq_size is %u; it must be from %d to %d\n",
		       srpt_srq_size, SRPT_MIN_SRQ_SIZE, SRPT_MAX_SRQ_SIZE);
		return -EINVAL;
	}
	srpt_set_default_limits();
	return 0;
}
