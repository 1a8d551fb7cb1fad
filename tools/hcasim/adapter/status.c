// SPDX-License-Identifier: GPL-2.0
/* The state of the ports and the faults, for an observer outside the guest. */
#include <inttypes.h>
#include <stdio.h>

#include "transport/port.h"

#include "fault.h"
#include "status.h"

static void print_port(const struct port *port, FILE *stream)
{
	static const char *const states[] = {
		[PORT_DOWN] = "DOWN", [PORT_INIT] = "INIT",
		[PORT_ARMED] = "ARMED", [PORT_ACTIVE] = "ACTIVE",
	};

	fprintf(stream,
		"{\"number\": %u, \"guid\": \"0x%016" PRIx64 "\", \"state\": \"%s\", \"lid\": %u}",
		port->number, get64(port->guids, 0), states[port_state(port)], port_lid(port, 0));
}

void status_format(const struct hcasim *hca, char *text, size_t size)
{
	FILE *stream = fmemopen(text, size, "w");

	*text = '\0';
	if (!stream)
		return;
	fprintf(stream, "{\"chip\": \"%s\", \"ports\": [", hca->chip->name);
	for (unsigned int i = 0; i < hca->chip->ports; i++) {
		fputs(i ? ", " : "", stream);
		print_port(&hca->ports[i], stream);
	}
	fputs("], \"faults\": [", stream);
	fault_print_armed(hca, stream);
	fputs("]}", stream);
	fclose(stream);
}
