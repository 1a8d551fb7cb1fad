// SPDX-License-Identifier: GPL-2.0
/* From an SRP_LOGIN_REQ to an open channel, or to an SRP_LOGIN_REJ and a log line that says why */

#include <linux/random.h>
#include <linux/unaligned.h>

#include "acl.h"
#include "disconnect.h"
#include "login.h"
#include "params.h"
#include "qp.h"
#include "release.h"
#include "srq.h"
#include "stall.h"
#include "sysfs.h"
#include "trace.h"

/* The MULTI-CHANNEL ACTION field, in the flags of an SRP_LOGIN_REQ */
#define SRP_MULTICHAN_ACTION	GENMASK(1, 0)
#define SRPT_FORMATS		(SRP_BUF_FORMAT_DIRECT | SRP_BUF_FORMAT_INDIRECT)

#define SRPT_MIN_IT_IU_LEN	64
/* Holds all sense data that LIO builds. Saved configurations can ask for less. */
#define SRPT_MIN_TI_IU_LEN	64
#define SRPT_MAX_IMM_OFFSET	512
/* Channels that are being released hold memory, so only this many go beyond a limit. */
#define SRPT_MAX_EXTRA_CLOSING	64

#define PSN_MASK		GENMASK(23, 0)
#define PKEY_PARTITION		GENMASK(14, 0)

/* Returns an error, which leaves the CM ID to the transport. */
static __printf(3, 4) int srpt_reject(const struct srpt_login *login,
				      enum srp_login_rej_reason reason, const char *fmt, ...)
{
	struct srp_login_rej rej = {
		.opcode = SRP_LOGIN_REJ,
		.reason = cpu_to_be32(reason),
		.tag = login->req.tag,
		.buf_fmt = cpu_to_be16(SRPT_FORMATS),
	};
	const char *device = dev_name(&login->ibdev->dev);
	char cause[224];
	va_list args;

	va_start(args, fmt);
	vsnprintf(cause, sizeof(cause), fmt, args);
	va_end(args);

	trace_srpt_login(device, login->port_num, login->req.initiator_port_id, 0, cause);
	pr_warn_ratelimited("%s port %u: rejected a login from ib.%16phN: %s\n", device,
			    login->port_num, login->req.initiator_port_id, cause);
	login->conn.transport->reject(login->conn.cm_id, &rej);
	return -ECONNREFUSED;
}

static int srpt_check_login_req(const struct srpt_login *login)
{
	const struct srp_login_req *req = &login->req;
	u32 iu_len = be32_to_cpu(req->req_it_iu_len);

	if (req->opcode != SRP_LOGIN_REQ)
		return srpt_reject(login, SRP_LOGIN_REJ_UNABLE_ESTABLISH_CHANNEL,
				   "opcode 0x%02x is not SRP_LOGIN_REQ", req->opcode);
	if (iu_len < SRPT_MIN_IT_IU_LEN || iu_len > srpt_max_req_size)
		return srpt_reject(login, SRP_LOGIN_REJ_REQ_IT_IU_LENGTH_TOO_LARGE,
				   "it asks for IUs of %u bytes, outside %d to srp_max_req_size (%u)",
				   iu_len, SRPT_MIN_IT_IU_LEN, srpt_max_req_size);
	if (get_unaligned_be64(req->target_port_id) != srpt_service_guid ||
	    get_unaligned_be64(req->target_port_id + 8) != srpt_service_guid)
		return srpt_reject(login, SRP_LOGIN_REJ_UNABLE_ASSOCIATE_CHANNEL,
				   "it asks for target %16phN, but id_ext and ioc_guid are both %016llx",
				   req->target_port_id, srpt_service_guid);
	if (!login->initiator_depth)
		return srpt_reject(login, SRP_LOGIN_REJ_UNABLE_ESTABLISH_CHANNEL,
				   "its REQ has no responder resources, which RDMA READ needs");
	return 0;
}

static bool srpt_is_managed_by_targetcli(struct srpt_target *target)
{
	struct srpt_tpg *tpg;

	list_for_each_entry(tpg, &target->tpgs, node)
		if (!tpg->under_guid)
			return true;
	return false;
}

/* No ACL admits the login. The log line names the likely mistake and its remedy. */
static int srpt_reject_without_acl(const struct srpt_login *login, struct srpt_target *target)
{
	const u8 *id = login->req.initiator_port_id;
	union ib_gid gid = login->peer_gid;
	char name[SRPT_NAME_SIZE];
	struct srpt_tpg *tpg;

	srpt_format_id(name, id);
	tpg = srpt_find_acl(target, true, login->name_under_guid) ?:
	      srpt_find_acl(target, false, name);
	if (tpg && !tpg->enabled)
		return srpt_reject(login, SRP_LOGIN_REJ_UNABLE_ESTABLISH_CHANNEL,
				   "the portal group that has its ACL is not enabled");
	if (*login->own_address && srpt_find_acl(target, true, login->own_address))
		return srpt_reject(login, SRP_LOGIN_REJ_UNABLE_ESTABLISH_CHANNEL,
				   "an ACL has the target's own address for a name; \"mkdir acls/%s\" admits it",
				   login->name_under_guid);
	if (!srpt_is_managed_by_targetcli(target))
		return srpt_reject(login, SRP_LOGIN_REJ_UNABLE_ESTABLISH_CHANNEL,
				   "no ACL matches; \"mkdir acls/%s\" admits it",
				   login->name_under_guid);
	if (srpt_find_acl_named_by_gid(target, id, &gid))
		return srpt_reject(login, SRP_LOGIN_REJ_UNABLE_ESTABLISH_CHANNEL,
				   "an ACL has its GID (%16phN) for a name, but needs its port identifier; \"acls/ create ib.%16phN\" admits it",
				   gid.raw, id);
	return srpt_reject(login, SRP_LOGIN_REJ_UNABLE_ESTABLISH_CHANNEL,
			   "no ACL has that name; \"acls/ create ib.%16phN\" admits it", id);
}

static bool srpt_is_multichannel(const struct srpt_login *login)
{
	return (login->req.req_flags & SRP_MULTICHAN_ACTION) != SRP_MULTICHAN_SINGLE;
}

/* The initiator's other channels on that port. Another partition means another initiator. */
static struct srpt_selector srpt_older_channels(const struct srpt_session *sess)
{
	return (struct srpt_selector){
		.port = sess->ch.port,
		.initiator_id = sess->ch.initiator_id,
		.partition = &sess->partition,
		.except = sess,
	};
}

/* Channels that the login replaces count as closing, so a restarted initiator gets in. */
static int srpt_check_channel_limits(const struct srpt_login *login, struct srpt_session *sess)
{
	unsigned int own_limit = READ_ONCE(srpt_max_initiator_channels);
	unsigned int limit = READ_ONCE(srpt_max_channels);
	struct srpt_selector older = srpt_older_channels(sess);
	struct srpt_selector others = { .except = sess };
	struct srpt_channel_count all, own;
	unsigned int replaced;

	/* No limit is near, so skip the walk over all channels. */
	if (srpt_count_sessions() <= min(limit, own_limit))
		return 0;
	all = srpt_count_channels(&others);
	own = srpt_count_channels(&older);
	replaced = srpt_is_multichannel(login) ? 0 : own.open;

	if (own.open - replaced >= own_limit)
		return srpt_reject(login, SRP_LOGIN_REJ_CHANNEL_LIMIT_REACHED,
				   "it has max_initiator_channels (%u) already", own_limit);
	if (all.open - replaced >= limit)
		return srpt_reject(login, SRP_LOGIN_REJ_INSUFFICIENT_RESOURCES,
				   "the target has max_channels (%u) already", limit);
	if (own.open - replaced + own.closing >= own_limit + SRPT_MAX_EXTRA_CLOSING ||
	    all.open - replaced + all.closing >= limit + SRPT_MAX_EXTRA_CLOSING)
		return srpt_reject(login, SRP_LOGIN_REJ_INSUFFICIENT_RESOURCES,
				   "%u channels are still being released", all.closing);
	return 0;
}

static bool srpt_has_enabled_tpg(struct srpt_target *target)
{
	struct srpt_tpg *tpg;

	list_for_each_entry(tpg, &target->tpgs, node)
		if (tpg->enabled)
			return true;
	return false;
}

static void srpt_init_session(struct srpt_session *sess, const struct srpt_login *login)
{
	struct srpt_channel *ch = &sess->ch;

	sess->partition = be16_to_cpu(login->pkey) & PKEY_PARTITION;
	memcpy(ch->initiator_id, login->req.initiator_port_id, sizeof(ch->initiator_id));
	ch->max_it_iu_len = be32_to_cpu(login->req.req_it_iu_len);
	ch->conn = login->conn;
	INIT_LIST_HEAD(&ch->conn.node);

	srpt_sysfs_init_session(sess);
	srpt_init_queues(sess);
	srpt_init_stall_timer(ch);
	srpt_init_release(sess);
}

/* The part of a login that needs the configuration. It can set @new even if it fails. */
static int srpt_authorize(const struct srpt_login *login, struct srpt_session **new)
{
	struct srpt_target *target;
	struct srpt_port *port;
	int err;

	guard(mutex)(&srpt_mutex);
	port = srpt_port_of(login->ibdev, login->port_num);
	if (!port)
		return srpt_reject(login, SRP_LOGIN_REJ_UNABLE_ESTABLISH_CHANNEL,
				   "the target is not attached to that port");
	target = srpt_find_target(port->guid);
	if (!target || !srpt_has_enabled_tpg(target))
		return srpt_reject(login, SRP_LOGIN_REJ_UNABLE_ESTABLISH_CHANNEL,
				   "the port has no enabled target");

	*new = srpt_alloc_session(port, target);
	if (!*new)
		return srpt_reject(login, SRP_LOGIN_REJ_INSUFFICIENT_RESOURCES,
				   "cannot allocate a channel: %pe", ERR_PTR(-ENOMEM));
	srpt_init_session(*new, login);

	err = srpt_match_acl(*new, login->name_under_guid);
	if (err == -EACCES)
		return srpt_reject_without_acl(login, target);
	if (err)
		return srpt_reject(login, SRP_LOGIN_REJ_INSUFFICIENT_RESOURCES,
				   "cannot open a session: %pe", ERR_PTR(err));
	return srpt_check_channel_limits(login, *new);
}

/* Returns the offset, or 0. Buffers are laid out for one offset, and an SRQ's exist already. */
static u32 srpt_grant_immediate_data(const struct srp_login_req *req, bool has_srq)
{
	u32 offset = be16_to_cpu(req->imm_data_offset);

	if (!(req->req_flags & SRP_IMMED_REQUESTED) ||
	    offset < sizeof(struct srp_cmd) + sizeof(struct srp_imm_buf) ||
	    offset > SRPT_MAX_IMM_OFFSET || offset >= be32_to_cpu(req->req_it_iu_len))
		return 0;
	return !has_srq || offset == SRPT_SRQ_IMM_OFFSET ? offset : 0;
}

static struct srpt_rep_param srpt_build_rep(const struct srpt_login *login,
					    const struct srpt_session *sess)
{
	const struct srpt_channel *ch = &sess->ch;

	return (struct srpt_rep_param){
		.rsp = {
			.opcode = SRP_LOGIN_RSP,
			.req_lim_delta = cpu_to_be32(SRPT_REQ_LIM),
			.tag = login->req.tag,
			.max_it_iu_len = login->req.req_it_iu_len,
			.max_ti_iu_len = cpu_to_be32(ch->max_ti_iu_len),
			.buf_fmt = cpu_to_be16(SRPT_FORMATS),
			.rsp_flags = ch->imm_offset ? SRP_LOGIN_RSP_IMMED_SUPP : 0,
		},
		.qp_num = sess->qp->qp_num,
		.starting_psn = get_random_u32() & PSN_MASK,
		/* Adapters keep its logarithm, which some drivers round up. */
		.initiator_depth = rounddown_pow_of_two(min3((int)login->initiator_depth,
							     SRPT_MAX_INITIATOR_DEPTH,
							     ch->ibdev->attrs.max_qp_init_rd_atom)),
		.srq = ch->rq.srq,
	};
}

/* Returns the MULTI-CHANNEL RESULT of the SRP_LOGIN_RSP. */
static u8 srpt_do_multichannel_action(const struct srpt_login *login, struct srpt_session *sess)
{
	struct srpt_selector older = srpt_older_channels(sess);

	if (srpt_is_multichannel(login))
		return SRP_LOGIN_RSP_MULTICHAN_MAINTAINED;
	guard(mutex)(&srpt_mutex);
	if (srpt_close_channels(&older, "a new login replaces it"))
		return SRP_LOGIN_RSP_MULTICHAN_TERMINATED;
	return SRP_LOGIN_RSP_MULTICHAN_NO_CHAN;
}

/* The part that waits for the adapter, and so holds no lock that another adapter needs */
static int srpt_establish(const struct srpt_login *login, struct srpt_session *sess)
{
	struct srpt_channel *ch = &sess->ch;
	struct srpt_settings settings = srpt_port_settings(ch->port->guid);
	struct srpt_rep_param rep;
	const char *step;
	int err;

	ch->max_ti_iu_len = max(settings.srp_max_rsp_size, SRPT_MIN_TI_IU_LEN);
	err = srpt_create_queues(sess, &settings, &step);
	if (!err) {
		ch->imm_offset = srpt_grant_immediate_data(&login->req, ch->rq.srq);
		rep = srpt_build_rep(login, sess);
		err = srpt_connect_qp(sess, &rep, &step);
	}
	if (!err) {
		step = "create its directory in sysfs";
		err = srpt_sysfs_add_session(sess);
	}
	if (err)
		return srpt_reject(login, SRP_LOGIN_REJ_INSUFFICIENT_RESOURCES, "cannot %s: %pe",
				   step, ERR_PTR(err));
	if (!srpt_open_channel(ch))
		return srpt_reject(login, SRP_LOGIN_REJ_UNABLE_ESTABLISH_CHANNEL,
				   "its channel was closed meanwhile: %s", ch->close_reason);

	rep.rsp.rsp_flags |= srpt_do_multichannel_action(login, sess);
	trace_srpt_login(dev_name(&login->ibdev->dev), login->port_num, ch->initiator_id, ch->id,
			 "accepted");
	err = ch->conn.transport->accept(ch->conn.cm_id, &rep, ch);
	if (err) {
		srpt_channel_error(ch, "send the REP", err);
		srpt_close_channel(ch, "its REP could not be sent");
	} else {
		srpt_connection_accepted(ch);
		srpt_log(pr_info_ratelimited, ch,
			 "ib.%16phN logged in on channel %u (%s receive queue, %s immediate data)\n",
			 ch->initiator_id, ch->id, ch->rq.srq ? "shared" : "own",
			 ch->imm_offset ? "with" : "no");
	}
	return 0;
}

/* On success a channel owns the CM ID. Otherwise the login has been rejected. */
int srpt_login(const struct srpt_login *login)
{
	struct srpt_session *sess = NULL;
	int err;

	err = srpt_check_login_req(login) ?: srpt_authorize(login, &sess);
	if (!err) {
		srpt_begin_login(sess->turn.throttle);
		err = srpt_establish(login, sess);
		srpt_end_login(sess->turn.throttle);
	}
	if (!err)
		complete(&sess->login_done);
	else if (sess)
		srpt_release_rejected_session(sess);
	return err;
}
