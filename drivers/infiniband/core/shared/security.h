/* SPDX-License-Identifier: GPL-2.0 */
/* Asking the security modules about a process's partitions, and about subnet management */
#ifndef IB_CORE_SHARED_SECURITY_H
#define IB_CORE_SHARED_SECURITY_H

#include <linux/security.h>
#include <rdma/ib_cache.h>

/* @security is from security_ib_alloc_security(). Returns 0 if the access is allowed. */
static inline int ib_check_pkey_access(void *security, struct ib_device *device, u32 port_num,
				       u16 pkey_index)
{
	struct ib_port_attr port;
	u16 pkey;

	if (!IS_ENABLED(CONFIG_SECURITY_INFINIBAND))
		return 0;
	return ib_get_cached_port_attr(device, port_num, &port) ?:
	       ib_get_cached_pkey(device, port_num, pkey_index, &pkey) ?:
	       security_ib_pkey_access(security, port.subnet_prefix, pkey);
}

int ib_check_smi_access(void *security, struct ib_device *device, u32 port_num);

#endif
