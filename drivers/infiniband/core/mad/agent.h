/* SPDX-License-Identifier: GPL-2.0 */
/* A port's MAD agents */
#ifndef IB_CORE_MAD_AGENT_H
#define IB_CORE_MAD_AGENT_H

#include "queues.h"

struct mad_agent {
	struct ib_mad_agent pub;
	struct mad_qp *qp;
	struct ib_mad_reg_req reg_req;
	struct list_head node;
	struct list_head sends;
	bool user_rmpp;
	bool closing;
	struct ib_object object;
};

#define to_mad_agent(ptr)	container_of(ptr, struct mad_agent, pub)

struct mad_agent *ib_mad_find_agent(struct mad_port *port, const struct ib_mad *mad);
bool ib_mad_add_agent(struct mad_port *port, struct mad_agent *agent);

#endif
