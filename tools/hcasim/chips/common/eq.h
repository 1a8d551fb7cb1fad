/* SPDX-License-Identifier: GPL-2.0 */
/* Event queues. */
#ifndef HCASIM_COMMON_EQ_H
#define HCASIM_COMMON_EQ_H

#include "transport/port.h"

#include "object.h"
#include "ring.h"

#define NO_EQN UINT32_MAX

enum {
	EQC_STATUS		= FIELD(0x00, 31, 28),
	EQC_OWNER		= FIELD(0x00, 27, 24),
	EQC_OVERRUN_IGNORE	= FLAG(0x00, 17),
	EQC_MEM_FREE		= FIELD(0x00, 11, 10),
	EQC_STATE		= FIELD(0x00, 9, 8),
	EQC_LOG_SIZE		= FIELD(0x0c, 28, 24),
	EQC_CONSUMER		= WORD(0x28),
	EQC_PRODUCER		= WORD(0x2c),

	EQE_TYPE		= FIELD(0x00, 23, 16),
	EQE_SUBTYPE		= FIELD(0x00, 7, 0),
	EQE_NUMBER		= FIELD(0x04, 23, 0),
	EQE_TOKEN		= FIELD(0x04, 15, 0),
	EQE_PORT		= FIELD(0x0c, 29, 28),
	EQE_SYNDROME		= FIELD(0x0c, 7, 0),
	EQE_OUT_PARAM		= 0x10,
};

struct eq {
	struct object object;
	u8 context[QUEUE_CONTEXT_SIZE];
	struct ring_memory memory;
	bool arming_requested;
};

void event_post(struct hcasim *hca, enum event_type type, u8 *entry);
void event_completion(struct hcasim *hca, u32 eqn, u32 cqn);
void event_object(struct hcasim *hca, enum event_type type, u32 number, u8 syndrome);
void event_port(struct port *port, bool active);
void event_command(struct hcasim *hca, u16 token, enum status status, u64 out_param);
void event_catastrophic(struct hcasim *hca);

const char *eq_context_problem(const struct hcasim *hca, const u8 *context, u32 log_max_size);
struct eq *eq_new(const struct hcasim *hca, const struct command *cmd);
struct eq *eq_find(struct hcasim *hca, u32 eqn);
void eq_request_arming(struct hcasim *hca, u32 eqn);
void eq_set_consumer(struct hcasim *hca, u32 eqn, u32 index);
void eq_clear_interrupt(struct hcasim *hca, u64 pins);
void eq_run(struct hcasim *hca);

enum status cmd_query_eq(struct hcasim *hca, struct command *cmd);
enum status cmd_hw2sw_eq(struct hcasim *hca, struct command *cmd);
enum status cmd_map_eq(struct hcasim *hca, struct command *cmd);

#endif
