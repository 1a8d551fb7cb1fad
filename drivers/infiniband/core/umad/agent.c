// SPDX-License-Identifier: GPL-2.0
/* A file's agents, and the MADs that they receive */

#include <linux/nospec.h>
#include <linux/slab.h>

#include "agent.h"
#include "rmpp.h"
#include "send.h"
#include "write.h"

/* A request whose response is dropped here is reported as timed out. */
static void ib_umad_recv_single(struct umad_agent *agent, struct ib_mad_recv_wc *received)
{
	const struct ib_mad_hdr *hdr = &received->recv_buf.mad->mad_hdr;
	struct umad_message *message = ib_umad_copy_received(agent, received,
							     &agent->file->receiving);
	struct umad_send *request = NULL;

	if (!message)
		return;
	if (ib_mad_is_response(hdr))
		request = ib_umad_find_send(agent, hdr, received->wc->slid);
	if (request)
		ib_umad_cancel_send(request);
	ib_umad_deliver(agent->file, message);
}

static void ib_umad_recv_handler(struct ib_mad_agent *mad_agent, struct ib_mad_send_buf *request,
				 struct ib_mad_recv_wc *received)
{
	struct umad_agent *agent = mad_agent->context;

	if (ib_umad_check_access(agent, received->wc->pkey_index)) {
		ib_free_recv_mad(received);
		return;
	}
	mutex_lock(&agent->file->mutex);
	if (agent->kernel_rmpp && ib_mad_is_rmpp(received->recv_buf.mad))
		ib_rmpp_recv(agent, received);
	else
		ib_umad_recv_single(agent, received);
	mutex_unlock(&agent->file->mutex);
	ib_free_recv_mad(received);
}

static bool ib_umad_registration_is_valid(const struct registration *reg)
{
	u8 class = reg->reg_req.mgmt_class;

	if (reg->qpn > 1 || reg->rmpp_version > 1)
		return false;
	if (ib_mad_has_oui(class) && mem_is_zero(reg->reg_req.oui, sizeof(reg->reg_req.oui)))
		return false;
	return !class || !reg->rmpp_version || ib_mad_rmpp_data_offset(class);
}

static int ib_umad_secure_agent(struct umad_agent *agent, u32 qpn)
{
	int err = security_ib_alloc_security(&agent->security);

	agent->is_smi = !qpn;
	if (err || qpn)
		return err;
	err = ib_umad_check_access(agent, 0);
	if (err)
		security_ib_free_security(agent->security);
	return err;
}

/* Returns the agent's ID. */
int ib_umad_add_agent(struct umad_file *file, struct registration *reg)
{
	struct umad_agent *agent __free(kfree) = kzalloc(sizeof(*agent), GFP_KERNEL);
	struct ib_chardev *chardev = file->chardev;
	u32 id = 0;
	int err;

	guard(mutex)(&chardev->mutex);
	if (!chardev->device)
		return -EPIPE;
	if (!ib_umad_registration_is_valid(reg))
		return -EINVAL;
	while (id < UMAD_AGENTS && file->agents[id])
		id++;
	if (!agent || id == UMAD_AGENTS)
		return -ENOMEM;

	agent->file = file;
	agent->id = id;
	agent->kernel_rmpp = reg->rmpp_version && !reg->user_rmpp;
	INIT_LIST_HEAD(&agent->sends);
	ib_rmpp_init_agent(agent);
	err = ib_umad_secure_agent(agent, reg->qpn);
	if (err)
		return err;

	/* The mutex keeps readers out until header_size is final. */
	guard(mutex)(&file->mutex);
	agent->mad = ib_register_mad_agent(chardev->device, chardev->port_num,
					   reg->qpn ? IB_QPT_GSI : IB_QPT_SMI,
					   reg->reg_req.mgmt_class ? &reg->reg_req : NULL, 0,
					   ib_umad_send_handler, ib_umad_recv_handler, agent,
					   reg->rmpp_version || reg->user_rmpp ?
					   IB_MAD_USER_RMPP : 0);
	if (IS_ERR(agent->mad)) {
		security_ib_free_security(agent->security);
		return PTR_ERR(agent->mad);
	}

	if (reg->use_pkey_index && !file->had_agent)
		WRITE_ONCE(file->header_size, sizeof(struct ib_user_mad_hdr));
	file->had_agent = true;
	file->agents[id] = no_free_ptr(agent);
	return id;
}

int ib_umad_remove_agent(struct umad_file *file, u32 id)
{
	struct umad_agent *agent = NULL;
	struct umad_send *send, *next;

	lockdep_assert_held(&file->chardev->mutex);
	if (id >= UMAD_AGENTS)
		return -EINVAL;
	id = array_index_nospec(id, UMAD_AGENTS);
	if (!file->agents[id])
		return -EINVAL;

	scoped_guard(mutex, &file->mutex) {
		swap(agent, file->agents[id]);
		list_for_each_entry_safe(send, next, &agent->sends, node)
			ib_umad_cancel_send(send);
	}
	ib_unregister_mad_agent(agent->mad);
	ib_rmpp_cleanup_agent(agent);
	security_ib_free_security(agent->security);
	kfree(agent);
	return 0;
}
