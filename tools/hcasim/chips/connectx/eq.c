// SPDX-License-Identifier: GPL-2.0
/* An EQ's ring, its doorbell and its interrupt. */
#include <stdlib.h>

#include "core/interrupt.h"

#include "eq.h"
#include "memory.h"
#include "state.h"

enum {
	EQC_PAGE_OFFSET	= FIELD(0x08, 11, 5),
	EQC_VECTOR	= FIELD(0x14, 9, 0),
	EQC_RING	= 0x18,
};

#define DOORBELL_ARMS BIT(31)

static u32 eq_size(const struct eq *eq)
{
	return BIT(get(eq->context, EQC_LOG_SIZE));
}

bool cx_eq_write(struct hcasim *hca, const struct eq *eq, const u8 *entry)
{
	return cx_ring_put(hca, &eq->memory, eq_size(eq), to_connectx(hca)->eqe_size,
			   get(eq->context, EQC_PRODUCER), entry);
}

void cx_eq_interrupt(struct hcasim *hca, const struct eq *eq)
{
	if (hca->host->sends_messages(hca->opaque))
		msix_send(hca, get(eq->context, EQC_VECTOR));
	else
		intx_assert(hca);
}

void cx_eq_doorbell(struct hcasim *hca, u32 eqn, u32 value)
{
	const struct eq *eq = eq_find(hca, eqn);

	eq_set_consumer(hca, eqn, cx_widen_counter(value, eq ? get(eq->context, EQC_CONSUMER) : 0));
	if (value & DOORBELL_ARMS)
		eq_request_arming(hca, eqn);
}

static enum status eq_attach(struct hcasim *hca, const struct command *cmd, struct eq *eq)
{
	u32 entry_size = to_connectx(hca)->eqe_size;
	enum status status = cx_ring_attach(hca, cmd, &eq->object, &eq->memory, cmd->in + EQC_RING,
					    get_unshifted(cmd->in, EQC_PAGE_OFFSET),
					    (u64)eq_size(eq) * entry_size);

	if (!status)
		status = cx_require_cmpt(hca, cmd, &eq->object);
	if (status)
		return status;
	if (!eq_find(hca, cmd->modifier) &&
	    !cx_ring_clear(hca, &eq->memory, eq_size(eq), entry_size, 0))
		return STATUS_INTERNAL_ERR;
	return object_add(hca, cmd, &eq->object);
}

enum status cx_sw2hw_eq(struct hcasim *hca, struct command *cmd)
{
	const char *problem = eq_context_problem(hca, cmd->in, LOG_MAX_EQES);
	enum status status;
	struct eq *eq;

	if (get(cmd->in, EQC_VECTOR) >= MSIX_VECTORS)
		problem = "there is no such vector";
	if (problem)
		return command_reject(hca, cmd, STATUS_BAD_PARAM, "%s", problem);

	eq = eq_new(hca, cmd);
	status = eq_attach(hca, cmd, eq);
	if (status)
		free(eq);
	return status;
}
