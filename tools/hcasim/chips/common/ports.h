/* SPDX-License-Identifier: GPL-2.0 */
/* The port commands that every chip has. */
#ifndef HCASIM_COMMON_PORTS_H
#define HCASIM_COMMON_PORTS_H

#include "transport/port.h"

#include "command.h"

struct port *port_of_mad_ifc(struct hcasim *hca, const struct command *cmd);

enum status cmd_close_port(struct hcasim *hca, struct command *cmd);
enum status cmd_mad_ifc(struct hcasim *hca, struct command *cmd);

#endif
