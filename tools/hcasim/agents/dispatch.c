// SPDX-License-Identifier: GPL-2.0
/* Hands a MAD to the agent of its management class. */
#include "transport/port.h"
#include "wire/mad.h"

#include "attribute.h"
#include "dispatch.h"
#include "pma.h"
#include "sma.h"
#include "trap.h"

static enum mad_status answer_by_class(struct port *port, u8 *mad)
{
	struct port *selected = port_find(port->hca, pma_selected_port(mad));
	enum mad_status status = mad_request_status(mad);

	if (status)
		return status;
	if (mad_is_smp(mad))
		return sma_answer(port, mad);
	if (get(mad, MAD_CLASS) == CLASS_PERFORMANCE)
		return pma_answer(selected ? selected->counters : NULL, mad);
	return MAD_BAD_ATTRIBUTE;
}

bool agents_process_mad(struct port *port, u8 *mad, bool check_mkey, u16 source_lid)
{
	if (mad_is_smp(mad) && check_mkey && !sma_check_mkey(port, mad, source_lid))
		return false;

	if (mad_is_smp(mad) && get(mad, MAD_METHOD) == METHOD_TRAP_REPRESS) {
		trap_repress(&sma_of(port)->traps, mad);
	} else {
		put(mad, MAD_STATUS, answer_by_class(port, mad));
		put(mad, MAD_METHOD, METHOD_GET_RESPONSE);
	}
	return true;
}
