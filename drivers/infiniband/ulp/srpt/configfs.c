// SPDX-License-Identifier: GPL-2.0
/* The fabric as LIO and the administrator see it: ports, portal groups and ACLs */

#include <linux/module.h>
#include <linux/slab.h>
#include <rdma/ib_cache.h>
#include <scsi/scsi_proto.h>

#include "acl.h"
#include "configfs.h"
#include "lio.h"
#include "names.h"
#include "params.h"
#include "response.h"
#include "session.h"
#include "srq.h"
#include "task_mgmt.h"
#include "transport_rdma.h"

/* A directory named after a port, by its GID or by its GUID */
struct srpt_wwn {
	struct se_wwn se;
	struct srpt_target *target;
	bool by_guid;
	char gid_name[SRPT_NAME_SIZE];
};

static struct srpt_wwn *to_srpt_wwn(struct se_wwn *se)
{
	return container_of(se, struct srpt_wwn, se);
}

static struct srpt_tpg *to_srpt_tpg(struct se_portal_group *se)
{
	return container_of(se, struct srpt_tpg, se);
}

static struct srpt_target *srpt_tpg_target(struct se_portal_group *se)
{
	return to_srpt_wwn(se->se_tpg_wwn)->target;
}

/* Returns -ENODEV if there is no such port. */
static int srpt_bind_wwn(struct srpt_wwn *wwn, union ib_gid *gid)
{
	struct srpt_port *port;
	int err;

	guard(mutex)(&srpt_mutex);
	port = srpt_find_port(gid->global.interface_id);
	if (!port)
		return -ENODEV;
	if (wwn->by_guid) {
		err = rdma_query_gid(port->sdev->ibdev, port->num, 0, gid);
		if (err)
			return err;
	}
	srpt_format_id(wwn->gid_name, gid->raw);
	wwn->target = srpt_get_target(port->guid);
	return wwn->target ? 0 : -ENOMEM;
}

/* A port is known by its GUID alone: the subnet prefix may not be set yet, or may change. */
static struct se_wwn *srpt_make_wwn(struct target_fabric_configfs *fabric,
				    struct config_group *group, const char *name)
{
	struct srpt_wwn *wwn __free(kfree) = kzalloc(sizeof(*wwn), GFP_KERNEL);
	const char *cause = NULL;
	union ib_gid gid;
	int err;

	if (!wwn)
		return ERR_PTR(-ENOMEM);
	err = srpt_parse_port_name(name, &gid, &wwn->by_guid, &cause) ?: srpt_bind_wwn(wwn, &gid);
	if (err == -ENODEV)
		cause = "no port has the GUID in it";
	if (cause)
		srpt_log_bad_port_name(name, cause);
	return err ? ERR_PTR(err) : &no_free_ptr(wwn)->se;
}

static void srpt_drop_wwn(struct se_wwn *se)
{
	struct srpt_wwn *wwn = to_srpt_wwn(se);

	if (srpt_put_target(wwn->target)) {
		srpt_update_port_srq(wwn->target->guid);
		kfree(wwn->target);
	}
	kfree(wwn);
}

static struct se_portal_group *srpt_make_tpg(struct se_wwn *se, const char *name)
{
	struct srpt_tpg *tpg = kzalloc(sizeof(*tpg), GFP_KERNEL);
	struct srpt_wwn *wwn = to_srpt_wwn(se);
	int err;

	if (!tpg)
		return ERR_PTR(-ENOMEM);
	tpg->under_guid = wwn->by_guid;
	err = core_tpg_register(se, &tpg->se, SCSI_PROTOCOL_SRP);
	if (err) {
		kfree(tpg);
		return ERR_PTR(err);
	}

	scoped_guard(mutex, &srpt_mutex)
		list_add_tail(&tpg->node, &wwn->target->tpgs);
	return &tpg->se;
}

/* Its ACLs are gone by now, and each has waited for its sessions. */
static void srpt_drop_tpg(struct se_portal_group *se)
{
	struct srpt_tpg *tpg = to_srpt_tpg(se);

	scoped_guard(mutex, &srpt_mutex)
		list_del(&tpg->node);
	core_tpg_deregister(se);
	kfree(tpg);
}

static int srpt_enable_tpg(struct se_portal_group *se, bool enable)
{
	struct srpt_selector affected = { .tpg = to_srpt_tpg(se) };

	scoped_guard(mutex, &srpt_mutex) {
		to_srpt_tpg(se)->enabled = enable;
		if (enable)
			return 0;
		srpt_close_channels(&affected, "the target was disabled");
	}
	srpt_wait_for_closed_channels(&affected);
	return 0;
}

static int srpt_init_acl(struct se_node_acl *acl, const char *name)
{
	return srpt_check_acl_name(name, to_srpt_wwn(acl->se_tpg->se_tpg_wwn)->by_guid);
}

/* Initiators see this in VPD page 0x83, and stored reservations are filed under it. */
static char *srpt_get_wwn(struct se_portal_group *se)
{
	return to_srpt_wwn(se->se_tpg_wwn)->gid_name;
}

static u16 srpt_get_tag(struct se_portal_group *se)
{
	return 1;
}

static struct srpt_target *srpt_attrib_target(struct config_item *item)
{
	return srpt_tpg_target(attrib_to_tpg(item));
}

static ssize_t srpt_store_size(const char *name, u32 *setting, u32 min, u32 max, const char *text,
			       size_t count)
{
	u32 value;
	int err;

	err = srpt_parse_setting(name, text, min, max, &value);
	if (err)
		return err;
	srpt_set_setting(setting, value);
	return count;
}

#define SRPT_SHOW_SETTING(name)								\
static ssize_t srpt_##name##_show(struct config_item *item, char *page)			\
{											\
	struct srpt_target *target = srpt_attrib_target(item);				\
											\
	return sysfs_emit(page, "%u\n", READ_ONCE(target->settings.name));		\
}

#define SRPT_STORE_SIZE(name, min, max)							\
static ssize_t srpt_##name##_store(struct config_item *item, const char *page, size_t len) \
{											\
	struct srpt_target *target = srpt_attrib_target(item);				\
											\
	return srpt_store_size(#name, &target->settings.name, min, max, page, len);	\
}

SRPT_SHOW_SETTING(srp_max_rdma_size)
SRPT_SHOW_SETTING(srp_max_rsp_size)
SRPT_SHOW_SETTING(srp_sq_size)
SRPT_SHOW_SETTING(use_srq)
SRPT_STORE_SIZE(srp_max_rdma_size, SRPT_DEFAULT_RDMA_SIZE, SZ_16M)
SRPT_STORE_SIZE(srp_max_rsp_size, 40, 1024)
SRPT_STORE_SIZE(srp_sq_size, SRPT_MIN_SQ_SIZE, U16_MAX)

static ssize_t srpt_use_srq_store(struct config_item *item, const char *page, size_t len)
{
	struct srpt_target *target = srpt_attrib_target(item);
	struct srpt_selector affected = { .target = target };
	u32 value;
	int err;

	err = srpt_parse_setting("use_srq", page, 0, 1, &value);
	if (err)
		return err;

	if (!srpt_set_setting(&target->settings.use_srq, value))
		return len;
	err = srpt_update_port_srq(target->guid);
	if (err) {
		srpt_set_setting(&target->settings.use_srq, !value);
		return err;
	}

	scoped_guard(mutex, &srpt_mutex)
		srpt_close_channels(&affected, "use_srq was changed");
	srpt_wait_for_closed_channels(&affected);
	return len;
}

CONFIGFS_ATTR(srpt_, srp_max_rdma_size);
CONFIGFS_ATTR(srpt_, srp_max_rsp_size);
CONFIGFS_ATTR(srpt_, srp_sq_size);
CONFIGFS_ATTR(srpt_, use_srq);

static struct configfs_attribute *srpt_attrib_attrs[] = {
	&srpt_attr_srp_max_rdma_size,
	&srpt_attr_srp_max_rsp_size,
	&srpt_attr_srp_sq_size,
	&srpt_attr_use_srq,
	NULL,
};

static ssize_t srpt_version_show(struct config_item *item, char *page)
{
	return sysfs_emit(page, "\n");
}

CONFIGFS_ATTR_RO(srpt_, version);

static struct configfs_attribute *srpt_fabric_attrs[] = {
	&srpt_attr_version,
	NULL,
};

const struct target_core_fabric_ops srpt_fabric_ops = {
	.module = THIS_MODULE,
	.fabric_name = "srpt",
	.node_acl_size = sizeof(struct srpt_acl),
	.default_submit_type = TARGET_DIRECT_SUBMIT,
	.direct_submit_supp = 1,
	TARGET_DIRECT_COMPL_OPS

	.tfc_wwn_attrs = srpt_fabric_attrs,
	.tfc_discovery_attrs = srpt_discovery_attrs,
	.tfc_tpg_attrib_attrs = srpt_attrib_attrs,
	.tfc_tpg_nacl_base_attrs = srpt_acl_attrs,
	.tfc_tpg_nacl_auth_attrs = srpt_acl_auth_attrs,
	.fabric_make_wwn = srpt_make_wwn,
	.fabric_drop_wwn = srpt_drop_wwn,
	.fabric_make_tpg = srpt_make_tpg,
	.fabric_drop_tpg = srpt_drop_tpg,
	.fabric_enable_tpg = srpt_enable_tpg,
	.fabric_init_nodeacl = srpt_init_acl,
	.tpg_get_wwn = srpt_get_wwn,
	.tpg_get_tag = srpt_get_tag,

	.close_session = srpt_close_session,
	.write_pending = srpt_write_pending,
	.queue_data_in = srpt_queue_data_in,
	.queue_status = srpt_queue_status,
	.queue_tm_rsp = srpt_queue_tm_rsp,
	.aborted_task = srpt_aborted_task,
	.check_stop_free = srpt_check_stop_free,
	.release_cmd = srpt_release_cmd,
};
