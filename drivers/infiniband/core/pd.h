/* SPDX-License-Identifier: GPL-2.0 */
/* Protection domains */
#ifndef IB_CORE_PD_H
#define IB_CORE_PD_H

#include <rdma/ib_verbs.h>

struct ib_pd *ib_alloc_pd_common(struct ib_device *device, struct ib_udata *udata,
				 const char *owner);

#endif
