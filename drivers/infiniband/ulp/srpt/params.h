/* SPDX-License-Identifier: GPL-2.0 */
/* The module parameters */
#ifndef SRPT_PARAMS_H
#define SRPT_PARAMS_H

#include <linux/types.h>

extern unsigned int srpt_max_req_size;
extern unsigned int srpt_srq_size;
extern bool srpt_use_srq;
extern u64 srpt_service_guid;

/* These can change at any time. */
extern unsigned int srpt_max_channels;
extern unsigned int srpt_max_initiator_channels;
extern unsigned int srpt_max_data_mb;

int srpt_params_init(void);
int srpt_parse_setting(const char *name, const char *text, u32 min, u32 max, u32 *value);

#endif
