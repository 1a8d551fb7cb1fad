// SPDX-License-Identifier: GPL-2.0
/* A file's agents, and the MADs that they receive */

#include <linux/nospec.h>
#include <linux/slab.h>

#include "agent.h"
#include "rmpp.h"
#include "send.h"
#include "write.h"

/* A request whose response is dropped here is reported as timed out. */
static void receive_whole(struct umad_agent *agent, struct ib_mad_recv_wc *received)
{
	const struct ib_mad_hdr *hdr = &received->recv_buf.mad->mad_hdr;
	struct umad_message *message = umad_copy_received(agent, received, &agent->file->receiving);
	struct umad_send *request;

	if (!message)
		return;
	request = mad_is_response(hdr) ? umad_find_send(agent, hdr, received->wc->slid) : NULL;
	if (request)
		umad_settle(request);
	umad_deliver(agent->file, message);
}

static void umad_received(struct ib_mad_agent *mad_agent, struct ib_mad_send_buf *request,
			  struct ib_mad_recv_wc *received)
{
	struct umad_agent *agent = mad_agent->context;

	mutex_lock(&agent->file->mutex);
	if (agent->kernel_rmpp && mad_is_segment(received->recv_buf.mad))
		umad_receive_segment(agent, received);
	else
		receive_whole(agent, received);
	mutex_unlock(&agent->file->mutex);
	ib_free_recv_mad(received);
}

static bool is_valid(const struct registration *wish)
{
	u8 class = wish->claim.mgmt_class;

	if (wish->qpn > 1 || wish->rmpp_version > 1)
		return false;
	if (mad_has_oui(class) && mem_is_zero(wish->claim.oui, sizeof(wish->claim.oui)))
		return false;
	return !class || !wish->rmpp_version || mad_segment_headers(class);
}

/* Returns the agent's ID. */
int add_agent(struct umad_file *file, struct registration *wish)
{
	struct umad_agent *agent __free(kfree) = kzalloc(sizeof(*agent), GFP_KERNEL);
	struct ib_chardev *chardev = file->chardev;
	u32 id = 0;

	guard(mutex)(&chardev->mutex);
	if (!chardev->device)
		return -EPIPE;
	if (!is_valid(wish))
		return -EINVAL;
	while (id < UMAD_AGENTS && file->agents[id])
		id++;
	if (!agent || id == UMAD_AGENTS)
		return -ENOMEM;

	agent->file = file;
	agent->id = id;
	agent->kernel_rmpp = wish->rmpp_version && !wish->user_rmpp;
	INIT_LIST_HEAD(&agent->sends);
	umad_init_transfers(agent);

	/* Nothing can be read before the size of its header is settled. */
	guard(mutex)(&file->mutex);
	agent->mad = ib_register_mad_agent(chardev->device, chardev->port_num,
					   wish->qpn ? IB_QPT_GSI : IB_QPT_SMI,
					   wish->claim.mgmt_class ? &wish->claim : NULL, 0,
					   umad_sent, umad_received, agent,
					   wish->rmpp_version || wish->user_rmpp ?
					   IB_MAD_USER_RMPP : 0);
	if (IS_ERR(agent->mad))
		return PTR_ERR(agent->mad);

	if (wish->long_header && !file->has_had_agent)
		WRITE_ONCE(file->header_size, sizeof(struct ib_user_mad_hdr));
	file->has_had_agent = true;
	file->agents[id] = no_free_ptr(agent);
	return id;
}

int remove_agent(struct umad_file *file, u32 id)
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
			umad_settle(send);
	}
	ib_unregister_mad_agent(agent->mad);
	umad_drop_transfers(agent);
	kfree(agent);
	return 0;
}
