// SPDX-License-Identifier: GPL-2.0
/* Power-on and resets. */
#include <string.h>

#include "agents/sma.h"
#include "agents/trap.h"
#include "core/hca.h"
#include "core/interrupt.h"
#include "transport/deliver.h"
#include "transport/port.h"

#include "family.h"
#include "reset.h"

static void cancel_traps(struct port *port)
{
	trap_cancel_all(&sma_of(port)->traps);
}

void reset_ports(struct hcasim *hca)
{
	static const struct port_client client = {
		.receive = deliver_packet,
		.link_down = cancel_traps,
	};

	for (unsigned int number = 1; number <= hca->chip->ports; number++) {
		port_init(hca, number, &client);
		sma_init(port_find(hca, number));
	}
}

void power_on(struct hcasim *hca)
{
	hca->node_guid = hca->flash_guid;
	hca->system_guid = hca->flash_guid + 3;
	strncpy(hca->description, hca->chip->description, sizeof(hca->description) - 1);
	hca->description[sizeof(hca->description) - 1] = '\0';
	hca->catastrophic_error = false;
	reset_ports(hca);
}

void power_cycle(struct hcasim *hca)
{
	hca->reset_requested = false;
	hca->chip->family->reset(hca);
	intx_deassert(hca);
	power_on(hca);
	hca_wake(hca);
}

/* A reset that starts in the chip, which must therefore clear its configuration space itself. */
void restart_chip(struct hcasim *hca)
{
	power_cycle(hca);
	hca->host->reset_config_space(hca->opaque);
}

/* The driver's software reset.  The next hcasim_run() carries it out. */
void reset_request(struct hcasim *hca, u64 duration)
{
	hca->counters.resets++;
	hca->reset_requested = true;
	hca->reboot_end = hca_now(hca) + duration;
	hca_wake(hca);
}

bool reset_in_progress(const struct hcasim *hca)
{
	return hca->reset_requested || hca_now(hca) < hca->reboot_end;
}
