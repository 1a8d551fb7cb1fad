/* SPDX-License-Identifier: GPL-2.0 */
/* A port's MAD agents */
#ifndef IB_CORE_MAD_AGENT_H
#define IB_CORE_MAD_AGENT_H

#include "queues.h"

struct mad_agent {
	struct ib_mad_agent pub;
	struct mad_qp *qp;
	struct ib_mad_reg_req claim;
	struct list_head node;
	struct list_head sends;
	bool does_rmpp;
	bool closing;
	struct ib_object object;
};

#define to_mad_agent(ptr)	container_of(ptr, struct mad_agent, pub)

struct mad_agent *mad_find_receiver(struct mad_port *port, const struct ib_mad *mad);
bool add_agent(struct mad_port *port, struct mad_agent *agent);

#endif
