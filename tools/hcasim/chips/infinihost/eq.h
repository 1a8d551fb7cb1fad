/* SPDX-License-Identifier: GPL-2.0 */
/* Event queues. */
#ifndef HCASIM_INFINIHOST_EQ_H
#define HCASIM_INFINIHOST_EQ_H

#include "transport/port.h"

#include "command.h"
#include "events.h"

#define NO_CQN UINT32_MAX

void event_completion(struct hcasim *hca, u32 eqn, u32 cqn);
void event_object(struct hcasim *hca, enum event_type type, u32 number, u8 syndrome);
void event_port(struct port *port, bool active);
void event_command(struct hcasim *hca, u16 token, enum status status, u64 out_param);
void event_catastrophic(struct hcasim *hca);
void eq_set_consumer(struct hcasim *hca, u32 eqn, u32 index);
/* Returns the CQ that the doorbell disarms, or NO_CQN. */
u32 eq_doorbell(struct hcasim *hca, u32 uar, const u8 *doorbell);
void eq_clear_interrupt(struct hcasim *hca, u64 pins);
void eq_run(struct hcasim *hca);

enum status cmd_sw2hw_eq(struct hcasim *hca, struct command *cmd);
enum status cmd_query_eq(struct hcasim *hca, struct command *cmd);
enum status cmd_hw2sw_eq(struct hcasim *hca, struct command *cmd);
enum status cmd_map_eq(struct hcasim *hca, struct command *cmd);

#endif
