/* SPDX-License-Identifier: GPL-2.0 */
/* The parsers need the wire's types, and nothing of devices or queues. */
#ifndef FUZZ_SHIM_IB_VERBS_H
#define FUZZ_SHIM_IB_VERBS_H

#include <rdma/ib_address.h>
#include <rdma/ib_work.h>

#define KBUILD_MODNAME	"fuzz"

struct ib_device;
struct ib_qp_attr;

enum ib_event_type { IB_EVENT_COMM_EST };
enum ib_qp_type { IB_QPT_SMI, IB_QPT_GSI, IB_QPT_RC, IB_QPT_UC };
enum { IB_UVERBS_PCF_SM, IB_UVERBS_PCF_CM_SUP, IB_UVERBS_PCF_DEVICE_MGMT_SUP };

#endif
