/* SPDX-License-Identifier: GPL-2.0 */
/* Log lines that name an adapter. Warnings and notices are rate-limited. */
#ifndef IB_CORE_LOG_H
#define IB_CORE_LOG_H

#include <rdma/ib_verbs.h>

#define ib_err(device, ...)	dev_err(&(device)->dev, __VA_ARGS__)
#define ib_warn(device, ...)	dev_warn_ratelimited(&(device)->dev, __VA_ARGS__)
#define ib_notice(device, ...)	dev_notice_ratelimited(&(device)->dev, __VA_ARGS__)

#endif
