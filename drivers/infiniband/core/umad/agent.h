/* SPDX-License-Identifier: GPL-2.0 */
/* Registering and unregistering a file's agents */
#ifndef IB_UMAD_AGENT_H
#define IB_UMAD_AGENT_H

#include "umad.h"

/* What the two forms of a registration have in common */
struct registration {
	struct ib_mad_reg_req claim;
	u32 qpn;
	u8 rmpp_version;
	bool user_rmpp;
	bool long_header;
};

int add_agent(struct umad_file *file, struct registration *wish);
int remove_agent(struct umad_file *file, u32 id);

#endif
