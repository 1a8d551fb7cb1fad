// SPDX-License-Identifier: GPL-2.0
/* From a login request to a channel, or to a refusal that says why */

#include "srpt.h"

#include <linux/random.h>
#include <linux/unaligned.h>

#include "trace.h"

#define SRP_MULTICHAN_ACTION	GENMASK(1, 0)
#define SRPT_FORMATS		(SRP_BUF_FORMAT_DIRECT | SRP_BUF_FORMAT_INDIRECT)

#define SRPT_MIN_IU_LEN		64
#define SRPT_MAX_IMM_OFFSET	512
#define SRPT_RNR_DELAY		14	/* 1.28 ms */
/* Channels that are being released hold memory, so only this many go beyond a limit. */
#define SRPT_CLOSING_ALLOWANCE	64
#define PSN_MASK		GENMASK(23, 0)

/* Returns an error, which leaves the connection to the transport. */
static __printf(3, 4) int refuse(const struct srpt_login *login, enum srp_login_rej_reason reason,
				 const char *fmt, ...)
{
	struct srp_login_rej rej = {
		.opcode = SRP_LOGIN_REJ,
		.reason = cpu_to_be32(reason),
		.tag = login->req.tag,
		.buf_fmt = cpu_to_be16(SRPT_FORMATS),
	};
	char cause[224];
	va_list args;

	va_start(args, fmt);
	vsnprintf(cause, sizeof(cause), fmt, args);
	va_end(args);

	trace_srpt_login(login, 0, cause);
	pr_warn_ratelimited("%s port %u: refused a login from ib.%16phN: %s\n",
			    dev_name(&login->ibdev->dev), login->port_num,
			    login->req.initiator_port_id, cause);
	login->transport->reject(login->conn, &rej);
	return -ECONNREFUSED;
}

static int check_request(const struct srpt_login *login)
{
	const struct srp_login_req *req = &login->req;
	u32 iu_len = be32_to_cpu(req->req_it_iu_len);

	if (req->opcode != SRP_LOGIN_REQ)
		return refuse(login, SRP_LOGIN_REJ_UNABLE_ESTABLISH_CHANNEL,
			      "opcode 0x%02x is not an SRP login", req->opcode);
	if (iu_len < SRPT_MIN_IU_LEN || iu_len > srpt_max_req_size)
		return refuse(login, SRP_LOGIN_REJ_REQ_IT_IU_LENGTH_TOO_LARGE,
			      "it wants requests of %u bytes, outside %d to srp_max_req_size (%u)",
			      iu_len, SRPT_MIN_IU_LEN, srpt_max_req_size);
	if (get_unaligned_be64(req->target_port_id) != srpt_service_guid ||
	    get_unaligned_be64(req->target_port_id + 8) != srpt_service_guid)
		return refuse(login, SRP_LOGIN_REJ_UNABLE_ASSOCIATE_CHANNEL,
			      "it asks for target %16phN, but id_ext and ioc_guid are both %016llx",
			      req->target_port_id, srpt_service_guid);
	if (!login->peer_rdma_reads)
		return refuse(login, SRP_LOGIN_REJ_UNABLE_ESTABLISH_CHANNEL,
			      "it serves no RDMA reads, so it could not write");
	return 0;
}

static bool is_managed_by_targetcli(struct srpt_target *target)
{
	struct srpt_tpg *tpg;

	list_for_each_entry(tpg, &target->tpgs, node)
		if (!tpg->under_guid)
			return true;
	return false;
}

static int refuse_stranger(const struct srpt_login *login, struct srpt_target *target)
{
	const u8 *id = login->req.initiator_port_id;
	char name[SRPT_NAME_SIZE];
	struct srpt_tpg *tpg;
	union ib_gid gid;

	srpt_spell_id(name, id);
	tpg = srpt_find_acl(target, true, login->name_under_guid) ?:
	      srpt_find_acl(target, false, name);
	if (tpg && !tpg->enabled)
		return refuse(login, SRP_LOGIN_REJ_UNABLE_ESTABLISH_CHANNEL,
			      "the portal group that has its ACL is not enabled");
	if (*login->own_address && srpt_find_acl(target, true, login->own_address))
		return refuse(login, SRP_LOGIN_REJ_UNABLE_ESTABLISH_CHANNEL,
			      "an ACL has the target's own address for a name; \"mkdir acls/%s\" admits it",
			      login->name_under_guid);
	if (!is_managed_by_targetcli(target))
		return refuse(login, SRP_LOGIN_REJ_UNABLE_ESTABLISH_CHANNEL,
			      "no ACL matches; \"mkdir acls/%s\" admits it",
			      login->name_under_guid);
	if (srpt_find_acl_named_by_gid(login, target, &gid))
		return refuse(login, SRP_LOGIN_REJ_UNABLE_ESTABLISH_CHANNEL,
			      "an ACL has its GID (%16phN) for a name, but needs its port identifier; \"acls/ create ib.%16phN\" admits it",
			      gid.raw, id);
	return refuse(login, SRP_LOGIN_REJ_UNABLE_ESTABLISH_CHANNEL,
		      "no ACL has that name; \"acls/ create ib.%16phN\" admits it", id);
}

/* Buffers are laid out for one offset, and those of a shared queue exist already. */
static u32 grant_immediate_data(const struct srp_login_req *req, bool shared)
{
	u32 offset = be16_to_cpu(req->imm_data_offset);

	if (!(req->req_flags & SRP_IMMED_REQUESTED) ||
	    offset < sizeof(struct srp_cmd) + sizeof(struct srp_imm_buf) ||
	    offset > SRPT_MAX_IMM_OFFSET || offset >= be32_to_cpu(req->req_it_iu_len))
		return 0;
	return !shared || offset == SRPT_USUAL_IMM_OFFSET ? offset : 0;
}

static int move_qp(struct srpt_channel *ch, enum ib_qp_state state,
		   const struct srpt_acceptance *terms)
{
	struct ib_qp_attr attr = { .qp_state = state, .rq_psn = terms->receive_psn };
	int mask, err;

	err = ch->transport->qp_attr(ch->conn, &attr, &mask);
	if (err)
		return err;

	/* The mask picks from these. Only the target issues RDMA, so it serves none. */
	attr.qp_access_flags = 0;
	attr.max_dest_rd_atomic = 0;
	attr.max_rd_atomic = terms->rdma_reads;
	attr.min_rnr_timer = SRPT_RNR_DELAY;
	return ib_modify_qp(ch->qp, &attr, mask);
}

/*
 * The QP is ready to send before the initiator hears of it. The target speaks
 * only when spoken to, so this is safe, and a command that overtakes the end of
 * the handshake needs no special treatment.
 */
static int connect_qp(struct srpt_channel *ch, const struct srpt_acceptance *terms,
		      const char **step)
{
	int err;

	*step = "initialise the queue pair";
	err = move_qp(ch, IB_QPS_INIT, terms);
	if (err)
		return err;

	*step = "post receive buffers";
	err = srpt_post_receives(ch);
	if (err)
		return err;

	*step = "connect the queue pair";
	return move_qp(ch, IB_QPS_RTR, terms) ?: move_qp(ch, IB_QPS_RTS, terms);
}

static struct srpt_acceptance draft_terms(const struct srpt_login *login, struct srpt_channel *ch)
{
	return (struct srpt_acceptance){
		.rsp = {
			.opcode = SRP_LOGIN_RSP,
			.req_lim_delta = cpu_to_be32(SRPT_CREDITS),
			.tag = login->req.tag,
			.max_it_iu_len = login->req.req_it_iu_len,
			.max_ti_iu_len = cpu_to_be32(ch->max_rsp_len),
			.buf_fmt = cpu_to_be16(SRPT_FORMATS),
			.rsp_flags = ch->imm_offset ? SRP_LOGIN_RSP_IMMED_SUPP : 0,
		},
		.receive_psn = get_random_u32() & PSN_MASK,
		/* Adapters keep its logarithm, which some drivers round up. */
		.rdma_reads = rounddown_pow_of_two(min3((int)login->peer_rdma_reads,
							SRPT_MAX_RDMA_READS,
							ch->ibdev->attrs.max_qp_init_rd_atom)),
	};
}

static bool keeps_older_channels(const struct srpt_login *login)
{
	return (login->req.req_flags & SRP_MULTICHAN_ACTION) != SRP_MULTICHAN_SINGLE;
}

/* The initiator's other channels on that port. A node in another partition is another. */
static struct srpt_selector older_channels(const struct srpt_channel *ch)
{
	return (struct srpt_selector){
		.port = ch->port,
		.initiator_id = ch->initiator_id,
		.partition = &ch->partition,
		.except = ch,
	};
}

static u8 settle_older_channels(const struct srpt_login *login, struct srpt_channel *ch)
{
	struct srpt_selector older = older_channels(ch);

	if (keeps_older_channels(login))
		return SRP_LOGIN_RSP_MULTICHAN_MAINTAINED;
	guard(mutex)(&srpt_mutex);
	if (srpt_close_channels(&older, "a new login replaces it"))
		return SRP_LOGIN_RSP_MULTICHAN_TERMINATED;
	return SRP_LOGIN_RSP_MULTICHAN_NO_CHAN;
}

/* Channels that the login replaces count as closing, so a restarted initiator gets in. */
static int check_quota(const struct srpt_login *login, struct srpt_channel *ch)
{
	struct srpt_census all = srpt_count_channels(&(struct srpt_selector){ .except = ch });
	unsigned int own_limit = READ_ONCE(srpt_max_initiator_channels);
	unsigned int limit = READ_ONCE(srpt_max_channels);
	struct srpt_selector older = older_channels(ch);
	struct srpt_census own = srpt_count_channels(&older);
	unsigned int replaced = keeps_older_channels(login) ? 0 : own.open;

	if (own.open - replaced >= own_limit)
		return refuse(login, SRP_LOGIN_REJ_CHANNEL_LIMIT_REACHED,
			      "it has max_initiator_channels (%u) already", own_limit);
	if (all.open - replaced >= limit)
		return refuse(login, SRP_LOGIN_REJ_INSUFFICIENT_RESOURCES,
			      "the target has max_channels (%u) already", limit);
	if (own.open - replaced + own.closing >= own_limit + SRPT_CLOSING_ALLOWANCE ||
	    all.open - replaced + all.closing >= limit + SRPT_CLOSING_ALLOWANCE)
		return refuse(login, SRP_LOGIN_REJ_INSUFFICIENT_RESOURCES,
			      "%u channels are still being released", all.closing);
	return 0;
}

static bool has_enabled_group(struct srpt_target *target)
{
	struct srpt_tpg *tpg;

	list_for_each_entry(tpg, &target->tpgs, node)
		if (tpg->enabled)
			return true;
	return false;
}

/* The part of a login that needs the configuration. It can leave a channel, even if it fails. */
static int authorize(struct srpt_login *login, struct srpt_channel **new)
{
	struct srpt_target *target;
	int err;

	guard(mutex)(&srpt_mutex);
	login->port = srpt_port_of(login->ibdev, login->port_num);
	if (!login->port)
		return refuse(login, SRP_LOGIN_REJ_UNABLE_ESTABLISH_CHANNEL,
			      "the target is not attached to that port");
	target = srpt_find_target(login->port->guid);
	if (!target || !has_enabled_group(target))
		return refuse(login, SRP_LOGIN_REJ_UNABLE_ESTABLISH_CHANNEL,
			      "the port has no enabled target");

	*new = srpt_alloc_channel(login, target);
	if (!*new)
		return refuse(login, SRP_LOGIN_REJ_INSUFFICIENT_RESOURCES,
			      "cannot allocate a channel: %pe", ERR_PTR(-ENOMEM));

	err = srpt_open_session(*new, login);
	if (err == -EACCES)
		return refuse_stranger(login, target);
	if (err)
		return refuse(login, SRP_LOGIN_REJ_INSUFFICIENT_RESOURCES,
			      "cannot open a session: %pe", ERR_PTR(err));
	return check_quota(login, *new);
}

/* The part that waits for the adapter, and so holds no lock that another adapter needs */
static int establish(const struct srpt_login *login, struct srpt_channel *ch)
{
	struct srpt_settings settings = srpt_port_settings(ch->port->guid);
	struct srpt_acceptance terms;
	const char *step;
	int err;

	err = srpt_create_queues(ch, &settings, &step);
	if (!err) {
		ch->imm_offset = grant_immediate_data(&login->req, ch->srq);
		terms = draft_terms(login, ch);
		err = connect_qp(ch, &terms, &step);
	}
	if (!err) {
		step = "create its directory in sysfs";
		err = srpt_show_channel(ch);
	}
	if (err)
		return refuse(login, SRP_LOGIN_REJ_INSUFFICIENT_RESOURCES, "cannot %s: %pe",
			      step, ERR_PTR(err));
	if (!srpt_publish_channel(ch))
		return refuse(login, SRP_LOGIN_REJ_UNABLE_ESTABLISH_CHANNEL,
			      "its channel was closed meanwhile: %s", ch->close_reason);

	terms.rsp.rsp_flags |= settle_older_channels(login, ch);
	trace_srpt_login(login, ch->id, "accepted");
	err = login->transport->accept(ch, &terms);
	if (err) {
		srpt_step_failed(ch, "answer the login", err);
		srpt_close_channel(ch, "its login got no answer");
	} else {
		srpt_peer_accepted(ch);
		srpt_log(pr_info_ratelimited, ch,
			 "ib.%16phN logged in on channel %u (%s receive queue, %s immediate data)\n",
			 ch->initiator_id, ch->id, ch->srq ? "shared" : "own",
			 ch->imm_offset ? "with" : "no");
	}
	complete(&ch->login_done);
	return 0;
}

/* On success a channel owns the connection. Otherwise the login has been refused. */
int srpt_login(struct srpt_login *login)
{
	struct srpt_channel *ch = NULL;
	int err;

	err = check_request(login) ?: authorize(login, &ch) ?: establish(login, ch);
	if (err && ch)
		srpt_release_refused_channel(ch);
	return err;
}
