/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What older kernels lack, back to 6.12. The sources are written for the newest.
 *
 * Kbuild includes this in every file. It defines each COMPAT_ symbol whose test in
 * compat-probes.c compiles. Versions are not compared, since distributions backport.
 */
#ifndef IBSTACK_COMPAT_H
#define IBSTACK_COMPAT_H

#include <linux/module.h>
#include <linux/timer.h>
#include <linux/workqueue.h>
#include <scsi/scsi_proto.h>

#ifdef COMPAT_UNQUOTED_NAMESPACES
#undef EXPORT_SYMBOL_NS_GPL
#undef MODULE_IMPORT_NS
#define EXPORT_SYMBOL_NS_GPL(symbol, ns)	__EXPORT_SYMBOL(symbol, "GPL", ns)
#define MODULE_IMPORT_NS(ns)			MODULE_INFO(import_ns, ns)
#endif

#ifndef timer_container_of
#define timer_container_of from_timer
#endif

/* A workqueue that is not unbound is per-CPU already. */
#ifdef COMPAT_NO_WQ_PERCPU
#define WQ_PERCPU 0
#endif

#ifdef COMPAT_NO_SYSTEM_DFL_WQ
#define system_dfl_wq system_unbound_wq
#endif

#ifdef COMPAT_NO_DEBUGFS_CHANGE_NAME
#include <linux/debugfs.h>

/* The only format in use is "%s". Without debugfs, the stub's name is not const. */
static inline void debugfs_change_name(struct dentry *dentry, const char *format, const char *name)
{
	if (!IS_ERR_OR_NULL(dentry))
		debugfs_rename(dentry->d_parent, dentry, dentry->d_parent, (char *)name);
}
#endif

/* The last macro follows a "static int", and puts a wrapper with the old parameters first. */
#ifdef COMPAT_NO_NEWLINK_PARAMS
struct rtnl_newlink_params {
	struct net *src_net;
	struct nlattr **tb, **data;
};

#define rtnl_newlink_link_net(params)	((params)->src_net)
#define ipoib_newlink(...)								\
	__ipoib_newlink(__VA_ARGS__);							\
	static int ipoib_newlink(struct net *net, struct net_device *dev,		\
				 struct nlattr *tb[], struct nlattr *data[],		\
				 struct netlink_ext_ack *extack)			\
	{										\
		struct rtnl_newlink_params params = { net, tb, data };			\
											\
		return __ipoib_newlink(dev, &params, extack);				\
	}										\
	static int __ipoib_newlink(__VA_ARGS__)
#endif

/* For how long GRO may keep packets after a poll */
#ifdef COMPAT_NO_NAPI_TIMEOUT
#define napi_gro_timeout(napi)	READ_ONCE((napi)->dev->gro_flush_timeout)
#else
#define napi_gro_timeout(napi)	READ_ONCE((napi)->gro_flush_timeout)
#endif

/* How sysfs is told the network namespace of a class's device */
#ifdef COMPAT_VOID_SYSFS_TAG
#define sysfs_tag		void
#define net_sysfs_tag(net)	(net)
#else
#define sysfs_tag		struct ns_common
#define net_sysfs_tag(net)	to_ns_common(net)
#endif

#ifndef RESERVE_6
#define RESERVE_6 RESERVE
#define RELEASE_6 RELEASE
#endif

/* LIO's count of the running tasks that are not ORDERED */
#ifdef COMPAT_ATOMIC_NON_ORDERED
#define SCF_TASK_ORDERED_SYNC		0
#define target_revive_non_ordered(dev)	BUILD_BUG()
#define target_put_non_ordered(cmd) ({							\
	struct se_device *__dev = (cmd)->se_dev;					\
											\
	if (atomic_dec_and_test(&__dev->non_ordered) &&					\
	    atomic_read(&__dev->delayed_cmd_count))					\
		schedule_work(&__dev->delayed_cmd_work);				\
})
#else
#define target_revive_non_ordered(dev)	percpu_ref_resurrect(&(dev)->non_ordered)
#define target_put_non_ordered(cmd) ({							\
	struct se_cmd *__cmd = (cmd);							\
											\
	if (__cmd->sam_task_attr == TCM_SIMPLE_TAG)					\
		percpu_ref_put(&__cmd->se_dev->non_ordered);				\
})
#endif

/* For a fabric's operations: LIO reports a status from the backend's context, with no work item. */
#ifdef COMPAT_NO_DIRECT_COMPL
#define TARGET_DIRECT_COMPL_OPS
#else
#define TARGET_DIRECT_COMPL_OPS	.default_compl_type = TARGET_DIRECT_COMPL, .direct_compl_supp = 1,
#endif

/* The rest is for the kernel's own RDMA core. */

#ifdef COMPAT_NO_IB_UMEM_GET_VA
#define ib_umem_get_va ib_umem_get
#endif

#ifdef COMPAT_NO_RESIZE_USER_CQ
#define resize_user_cq resize_cq
#endif

/* These rewrite a function's parameters, and leave its name in an operations table alone. */
#ifdef COMPAT_SIGNED_CQ_SIZE
#define mthca_resize_cq(cq, unsigned_cqe, udata) mthca_resize_cq(cq, int cqe, udata)
#endif

#ifdef COMPAT_NO_DMAH
#define mthca_reg_user_mr(pd, start, length, iova, access, dmah, udata) \
	mthca_reg_user_mr(pd, start, length, iova, access, udata)
#endif

#endif
