// SPDX-License-Identifier: GPL-2.0
/*
 * The compile tests for compat.h. Each compiles only on a kernel that needs its
 * workaround, so a kernel that is newer than all of them gets none.
 */

#ifdef COMPAT_UNQUOTED_NAMESPACES
#include <linux/module.h>
MODULE_IMPORT_NS(NOT_A_STRING);
#endif

#ifdef COMPAT_NO_WQ_PERCPU
#include <linux/workqueue.h>
enum { WQ_PERCPU };
#endif

#ifdef COMPAT_NO_SYSTEM_DFL_WQ
#include <linux/workqueue.h>
enum { system_dfl_wq };
#endif

#ifdef COMPAT_NO_DEBUGFS_CHANGE_NAME
#include <linux/debugfs.h>
enum { debugfs_change_name };
#endif

#ifdef COMPAT_NO_NEWLINK_PARAMS
#include <net/rtnetlink.h>
enum { rtnl_newlink_link_net };
#endif

#ifdef COMPAT_NO_NAPI_TIMEOUT
#include <linux/netdevice.h>
enum { netif_napi_add_config };
#endif

#ifdef COMPAT_VOID_SYSFS_TAG
#include <linux/device/class.h>
static_assert(__same_type(((const struct class *)0)->namespace(NULL), const void *));
#endif

#ifdef COMPAT_ATOMIC_NON_ORDERED
#include <target/target_core_base.h>
static_assert(__same_type(((struct se_device *)0)->non_ordered, atomic_t));
#endif

#ifdef COMPAT_NO_DIRECT_COMPL
#include <target/target_core_base.h>
enum { TARGET_DIRECT_COMPL };
#endif

#ifdef COMPAT_NO_IB_UMEM_GET_VA
#include <rdma/ib_umem.h>
enum { ib_umem_get_va };
#endif

#ifdef COMPAT_NO_RESIZE_USER_CQ
#include <rdma/ib_verbs.h>
static_assert(offsetof(const struct ib_device_ops, resize_cq));
#endif

/* Under either name of the member */
#ifdef COMPAT_SIGNED_CQ_SIZE
#define resize_cq resize_user_cq
#include <rdma/ib_verbs.h>
static_assert(__same_type(((const struct ib_device_ops *)0)->resize_user_cq,
			  int (*)(struct ib_cq *, int, struct ib_udata *)));
#endif

#ifdef COMPAT_NO_DMAH
#include <rdma/ib_verbs.h>
static_assert(sizeof(((const struct ib_device_ops *)0)->reg_user_mr(NULL, 0, 0, 0, 0, NULL)));
#endif
