/* SPDX-License-Identifier: GPL-2.0 */
/* The operations that the families share. */
#ifndef HCASIM_COMMON_FIRMWARE_H
#define HCASIM_COMMON_FIRMWARE_H

#include "adapter/family.h"
#include "transport/ops.h"

#include "chip_qp.h"
#include "eq.h"
#include "hcr.h"
#include "mgm.h"
#include "mmio.h"
#include "mr.h"
#include "ops.h"

#define COMMON_TRANSPORT_OPS				\
	.find_qp = qp_find_destination,			\
	.find_multicast_qps = multicast_find_qps,	\
	.mr_check = mr_check,				\
	.mr_read = mr_read,				\
	.mr_write = mr_write,				\
	.reserve_cqe = qp_reserve_cqe,			\
	.write_cqe = qp_write_cqe,			\
	.qp_event = qp_post_event,			\
	.port_event = event_port

#define COMMON_FAMILY_OPS					\
	.destroy = firmware_destroy,				\
	.check_config_write = registers_check_config_write,	\
	.run_firmware = firmware_run,				\
	.run_cqs = cq_run,					\
	.command_name = command_name,				\
	.report_catastrophic_error = event_catastrophic,	\
	.usage = firmware_usage

const struct hcasim_chip *find_chip(const struct hcasim_chip *chips, size_t count, const char *name);
void firmware_create(struct hcasim *hca, const struct firmware_ops *ops, size_t size);
void firmware_reset(struct hcasim *hca);
void firmware_destroy(struct hcasim *hca);
void firmware_run(struct hcasim *hca);
struct resource_usage firmware_usage(const struct hcasim *hca);

#endif
