/* SPDX-License-Identifier: GPL-2.0 */
/* Registering and unregistering a file's agents */
#ifndef IB_UMAD_AGENT_H
#define IB_UMAD_AGENT_H

#include "umad.h"

/* The contents of IB_USER_MAD_REGISTER_AGENT or IB_USER_MAD_REGISTER_AGENT2 */
struct registration {
	struct ib_mad_reg_req reg_req;
	u32 qpn;
	u8 rmpp_version;
	bool user_rmpp;
	bool use_pkey_index;
};

int ib_umad_add_agent(struct umad_file *file, struct registration *reg);
int ib_umad_remove_agent(struct umad_file *file, u32 id);

#endif
