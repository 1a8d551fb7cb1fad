/* SPDX-License-Identifier: GPL-2.0 */
/* Adapters, their ports and their clients. Include <rdma/ib_verbs.h> to get this. */
#ifndef _RDMA_IB_DEVICE_H
#define _RDMA_IB_DEVICE_H

#include <linux/completion.h>
#include <linux/device.h>
#include <linux/refcount.h>
#include <linux/rwsem.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>
#include <rdma/ib_address.h>
#include <rdma/ib_work.h>
#include <uapi/rdma/ib_user_ioctl_verbs.h>
#include <uapi/rdma/rdma_netlink.h>

#define IB_DEVICE_NAME_MAX	64
#define IB_DEVICE_NODE_DESC_MAX	64
#define IB_FW_VERSION_NAME_MAX	32

struct ib_core_port;
struct ib_cq_init_attr;
struct ib_device;
struct ib_mad;
struct ib_mr;
struct ib_pd;
struct ib_qp_attr;
struct ib_qp_init_attr;
struct ib_srq;
struct ib_srq_attr;
struct ib_srq_init_attr;
struct ib_ucontext;
struct ib_udata;
struct rdma_ah_init_attr;
struct uverbs_attr_bundle;
struct vm_area_struct;

enum ib_device_cap_flags {
	IB_DEVICE_BAD_PKEY_CNTR = IB_UVERBS_DEVICE_BAD_PKEY_CNTR,
	IB_DEVICE_BAD_QKEY_CNTR = IB_UVERBS_DEVICE_BAD_QKEY_CNTR,
	IB_DEVICE_AUTO_PATH_MIG = IB_UVERBS_DEVICE_AUTO_PATH_MIG,
	IB_DEVICE_CHANGE_PHY_PORT = IB_UVERBS_DEVICE_CHANGE_PHY_PORT,
	IB_DEVICE_UD_AV_PORT_ENFORCE = IB_UVERBS_DEVICE_UD_AV_PORT_ENFORCE,
	IB_DEVICE_CURR_QP_STATE_MOD = IB_UVERBS_DEVICE_CURR_QP_STATE_MOD,
	IB_DEVICE_PORT_ACTIVE_EVENT = IB_UVERBS_DEVICE_PORT_ACTIVE_EVENT,
	IB_DEVICE_SYS_IMAGE_GUID = IB_UVERBS_DEVICE_SYS_IMAGE_GUID,
	IB_DEVICE_RC_RNR_NAK_GEN = IB_UVERBS_DEVICE_RC_RNR_NAK_GEN,
};

enum ib_atomic_cap {
	IB_ATOMIC_NONE,
	IB_ATOMIC_HCA,
};

struct ib_device_attr {
	u64 fw_ver;
	__be64 sys_image_guid;
	u32 vendor_id;
	u32 vendor_part_id;
	u32 hw_ver;
	u64 device_cap_flags;
	u64 max_mr_size;
	u64 page_size_cap;
	int max_pd;
	int max_mr;
	int max_ah;
	int max_cq;
	int max_cqe;
	int max_qp;
	int max_qp_wr;
	int max_send_sge;
	int max_recv_sge;
	int max_sge_rd;
	int max_qp_rd_atom;
	int max_qp_init_rd_atom;
	int max_res_rd_atom;
	enum ib_atomic_cap atomic_cap;
	int max_mcast_grp;
	int max_mcast_qp_attach;
	int max_total_mcast_qp_attach;
	int max_srq;		/* 0 on an adapter that has none */
	int max_srq_wr;
	int max_srq_sge;
	u16 max_pkeys;
	u8 local_ca_ack_delay;
};

enum ib_device_modify_flags {
	IB_DEVICE_MODIFY_NODE_DESC = BIT(1),
};

struct ib_device_modify {
	char node_desc[IB_DEVICE_NODE_DESC_MAX];
};

enum ib_port_state {
	IB_PORT_NOP,
	IB_PORT_DOWN,
	IB_PORT_INIT,
	IB_PORT_ARMED,
	IB_PORT_ACTIVE,
	IB_PORT_ACTIVE_DEFER,
};

enum ib_port_width {
	IB_WIDTH_1X = BIT(0),
	IB_WIDTH_4X = BIT(1),
	IB_WIDTH_8X = BIT(2),
	IB_WIDTH_12X = BIT(3),
};

enum ib_port_speed {
	IB_SPEED_SDR = BIT(0),
	IB_SPEED_DDR = BIT(1),
	IB_SPEED_QDR = BIT(2),
};

/* The number of lanes, or -1 for a code that is no width */
static inline int ib_width_enum_to_int(enum ib_port_width width)
{
	if (width == IB_WIDTH_1X)
		return 1;
	if (width == IB_WIDTH_4X || width == IB_WIDTH_8X)
		return 2 * width;
	return width == IB_WIDTH_12X ? 12 : -1;
}

struct ib_port_attr {
	u64 subnet_prefix;
	u32 lid;
	u32 sm_lid;
	u8 lmc;
	u8 sm_sl;
	enum ib_port_state state;
	u8 phys_state;
	u8 active_width;
	u16 active_speed;
	enum ib_mtu max_mtu;
	enum ib_mtu active_mtu;
	u32 max_msg_sz;
	u32 port_cap_flags;
	int gid_tbl_len;
	u16 pkey_tbl_len;
	u8 max_vl_num;
	u8 subnet_timeout;
	u8 init_type_reply;
	u32 bad_pkey_cntr;
	u32 qkey_viol_cntr;
};

/* The one kind of port that this core drives */
#define RDMA_CORE_PORT_IBA_IB	BIT(0)

struct ib_port_immutable {
	int gid_tbl_len;
	int pkey_tbl_len;
	u32 core_cap_flags;
	u32 max_mad_size;
};

enum ib_port_modify_flags {
	IB_PORT_RESET_QKEY_CNTR = BIT(3),
};

struct ib_port_modify {
	u32 set_port_cap_mask;
	u32 clr_port_cap_mask;
};

/* Numbered as user space knows them */
enum ib_event_type {
	IB_EVENT_CQ_ERR,
	IB_EVENT_QP_FATAL,
	IB_EVENT_QP_REQ_ERR,
	IB_EVENT_QP_ACCESS_ERR,
	IB_EVENT_COMM_EST,
	IB_EVENT_SQ_DRAINED,
	IB_EVENT_PATH_MIG,
	IB_EVENT_PATH_MIG_ERR,
	IB_EVENT_DEVICE_FATAL,
	IB_EVENT_PORT_ACTIVE,
	IB_EVENT_PORT_ERR,
	IB_EVENT_LID_CHANGE,
	IB_EVENT_PKEY_CHANGE,
	IB_EVENT_SM_CHANGE,
	IB_EVENT_SRQ_ERR,
	IB_EVENT_SRQ_LIMIT_REACHED,
	IB_EVENT_QP_LAST_WQE_REACHED,
	IB_EVENT_CLIENT_REREGISTER,
	IB_EVENT_GID_CHANGE,
};

struct ib_event {
	struct ib_device *device;
	enum ib_event_type event;
	union {
		struct ib_cq *cq;
		struct ib_qp *qp;
		struct ib_srq *srq;
		u32 port_num;
	} element;
};

struct ib_event_handler {
	struct ib_device *device;
	void (*handler)(struct ib_event_handler *handler, struct ib_event *event);
	struct list_head list;
};

#define INIT_IB_EVENT_HANDLER(ptr, ibdev, fn) \
	(*(ptr) = (struct ib_event_handler){ .device = (ibdev), .handler = (fn) })

enum ib_cq_notify_flags {
	IB_CQ_SOLICITED = BIT(0),
	IB_CQ_NEXT_COMP = BIT(1),
	IB_CQ_SOLICITED_MASK = IB_CQ_SOLICITED | IB_CQ_NEXT_COMP,
	IB_CQ_REPORT_MISSED_EVENTS = BIT(2),
};

enum ib_srq_attr_mask {
	IB_SRQ_MAX_WR = BIT(0),
	IB_SRQ_LIMIT = BIT(1),
};

enum ib_process_mad_flags {
	IB_MAD_IGNORE_MKEY = BIT(0),
	IB_MAD_IGNORE_BKEY = BIT(1),
	IB_MAD_IGNORE_ALL = IB_MAD_IGNORE_MKEY | IB_MAD_IGNORE_BKEY,
};

/* SUCCESS alone leaves the MAD to the agents. */
enum ib_mad_result {
	IB_MAD_RESULT_FAILURE = 0,
	IB_MAD_RESULT_SUCCESS = BIT(0),
	IB_MAD_RESULT_REPLY = BIT(1),
	IB_MAD_RESULT_CONSUMED = BIT(2),
};

/*
 * What a driver provides. Posting, polling, arming and the address handle
 * calls run in any context; the others may sleep. The core allocates every
 * object that has a size_ member here, zeroed, and frees it.
 *
 * Destroying an object, leaving a multicast group and moving a queue pair to
 * RESET work even on a dead adapter. Any other call may fail.
 *
 * An object that is made with a udata belongs to a process. A driver that has
 * alloc_ucontext must have every other operation too, but for those of SRQs.
 */
struct ib_device_ops {
	int (*post_send)(struct ib_qp *qp, const struct ib_send_wr *wr,
			 const struct ib_send_wr **bad_wr);
	int (*post_recv)(struct ib_qp *qp, const struct ib_recv_wr *wr,
			 const struct ib_recv_wr **bad_wr);
	int (*post_srq_recv)(struct ib_srq *srq, const struct ib_recv_wr *wr,
			     const struct ib_recv_wr **bad_wr);
	int (*poll_cq)(struct ib_cq *cq, int num_entries, struct ib_wc *wc);
	int (*req_notify_cq)(struct ib_cq *cq, enum ib_cq_notify_flags flags);

	int (*query_device)(struct ib_device *device, struct ib_device_attr *attr,
			    struct ib_udata *udata);
	int (*modify_device)(struct ib_device *device, int mask, struct ib_device_modify *attr);
	void (*get_dev_fw_str)(struct ib_device *device, char *str);
	int (*get_port_immutable)(struct ib_device *device, u32 port_num,
				  struct ib_port_immutable *immutable);
	int (*query_port)(struct ib_device *device, u32 port_num, struct ib_port_attr *attr);
	int (*modify_port)(struct ib_device *device, u32 port_num, int mask,
			   struct ib_port_modify *attr);
	int (*query_gid)(struct ib_device *device, u32 port_num, int index, union ib_gid *gid);
	int (*query_pkey)(struct ib_device *device, u32 port_num, u16 index, u16 *pkey);
	int (*process_mad)(struct ib_device *device, int flags, u32 port_num,
			   const struct ib_wc *wc, const struct ib_grh *grh,
			   const struct ib_mad *in, struct ib_mad *out,
			   size_t *out_size, u16 *out_pkey_index);

	int (*alloc_ucontext)(struct ib_ucontext *context, struct ib_udata *udata);
	int (*mmap)(struct ib_ucontext *context, struct vm_area_struct *vma);
	void (*disassociate_ucontext)(struct ib_ucontext *context);
	void (*dealloc_ucontext)(struct ib_ucontext *context);

	int (*alloc_pd)(struct ib_pd *pd, struct ib_udata *udata);
	int (*dealloc_pd)(struct ib_pd *pd, struct ib_udata *udata);
	struct ib_mr *(*get_dma_mr)(struct ib_pd *pd, int access);
	struct ib_mr *(*reg_user_mr)(struct ib_pd *pd, u64 start, u64 length, u64 iova,
				     int access, struct ib_udata *udata);
	int (*dereg_mr)(struct ib_mr *mr, struct ib_udata *udata);
	int (*create_ah)(struct ib_ah *ah, struct rdma_ah_init_attr *attr, struct ib_udata *udata);
	int (*query_ah)(struct ib_ah *ah, struct rdma_ah_attr *attr);
	int (*destroy_ah)(struct ib_ah *ah, u32 flags);
	int (*create_cq)(struct ib_cq *cq, const struct ib_cq_init_attr *attr,
			 struct uverbs_attr_bundle *attrs);
	int (*resize_cq)(struct ib_cq *cq, int cqe, struct ib_udata *udata);
	int (*destroy_cq)(struct ib_cq *cq, struct ib_udata *udata);
	int (*create_srq)(struct ib_srq *srq, struct ib_srq_init_attr *attr,
			  struct ib_udata *udata);
	int (*modify_srq)(struct ib_srq *srq, struct ib_srq_attr *attr, enum ib_srq_attr_mask mask,
			  struct ib_udata *udata);
	int (*query_srq)(struct ib_srq *srq, struct ib_srq_attr *attr);
	int (*destroy_srq)(struct ib_srq *srq, struct ib_udata *udata);
	int (*create_qp)(struct ib_qp *qp, struct ib_qp_init_attr *attr, struct ib_udata *udata);
	int (*modify_qp)(struct ib_qp *qp, struct ib_qp_attr *attr, int mask,
			 struct ib_udata *udata);
	int (*query_qp)(struct ib_qp *qp, struct ib_qp_attr *attr, int mask,
			struct ib_qp_init_attr *init_attr);
	int (*destroy_qp)(struct ib_qp *qp, struct ib_udata *udata);
	int (*attach_mcast)(struct ib_qp *qp, union ib_gid *gid, u16 lid);
	int (*detach_mcast)(struct ib_qp *qp, union ib_gid *gid, u16 lid);

	struct module *owner;
	enum rdma_driver_id driver_id;
	const struct attribute_group *device_group;
	u32 uverbs_abi_ver;
	size_t size_ib_ah;
	size_t size_ib_cq;
	size_t size_ib_pd;
	size_t size_ib_qp;
	size_t size_ib_srq;
	size_t size_ib_ucontext;
};

/* The size of a driver's structure, which must begin with the core's */
#define IB_WRAPPER_SIZE(type, member)	(sizeof(type) + BUILD_BUG_ON_ZERO(offsetof(type, member)))

#define INIT_RDMA_OBJ_SIZE(ib_struct, drv_struct, member) \
	.size_##ib_struct = IB_WRAPPER_SIZE(struct drv_struct, member)

struct ib_device {
	/* The driver fills these in before ib_register_device(). */
	struct ib_device_ops ops;
	struct device dev;
	__be64 node_guid;
	char node_desc[IB_DEVICE_NODE_DESC_MAX];
	u8 node_type;
	u32 phys_port_cnt;
	int num_comp_vectors;

	/* Clients may read these. */
	struct device *dma_device;
	struct ib_device_attr attrs;

	/* Private to the core */
	struct list_head node;
	u64 serial;			/* rises along that list */
	const struct attribute_group *groups[3];
	struct kobject *ports_dir;
	struct ib_core_port *ports;
	struct mutex clients_mutex;	/* held while a client attaches or detaches */
	struct xarray attachments;
	struct delayed_work attach_work;
	unsigned long attach_pause;
	bool leaving;
	struct rw_semaphore handlers_rwsem;
	struct list_head handlers;
	spinlock_t events_lock;		/* events_open */
	bool events_open;
	bool failed;			/* for good: it has reported IB_EVENT_DEVICE_FATAL */
	int fatal_pending;
	struct delayed_work events_work;
	spinlock_t objects_lock;	/* objects and last_object_id */
	struct list_head objects;	/* by ID */
	u64 last_object_id;
	u32 index;
	refcount_t readers;		/* the directory, and netlink requests */
	struct completion unread;
	struct list_head chardevs;
	struct dentry *debugfs;
};

/**
 * struct ib_client - a user of every adapter, present and future
 * @name: for log lines
 * @add: attaches to one adapter; on failure it has undone everything.
 *	-EOPNOTSUPP declines the adapter without a log line. After any other error
 *	it is called again later. Calls for different adapters may overlap.
 * @remove: undoes a successful @add, and gets what ib_set_client_data() stored
 */
struct ib_client {
	const char *name;
	int (*add)(struct ib_device *device);
	void (*remove)(struct ib_device *device, void *client_data);
	/* private: */
	struct list_head node;
	unsigned long id;
};

struct ib_device *_ib_alloc_device(size_t size);
#define ib_alloc_device(type, member) \
	((struct type *)_ib_alloc_device(IB_WRAPPER_SIZE(struct type, member)))
void ib_dealloc_device(struct ib_device *device);
void ib_set_device_ops(struct ib_device *device, const struct ib_device_ops *ops);
int ib_register_device(struct ib_device *device, const char *name, struct device *dma_device);
void ib_unregister_device(struct ib_device *device);

#define rdma_device_to_drv_device(ptr, drv_struct, member) \
	container_of(container_of(ptr, struct ib_device, dev), drv_struct, member)

int ib_register_client(struct ib_client *client);
void ib_unregister_client(struct ib_client *client);
void ib_set_client_data(struct ib_device *device, struct ib_client *client, void *data);
void *ib_get_client_data(struct ib_device *device, struct ib_client *client);

void ib_register_event_handler(struct ib_event_handler *handler);
void ib_unregister_event_handler(struct ib_event_handler *handler);
void ib_dispatch_event(const struct ib_event *event);
const char *ib_event_msg(enum ib_event_type event);

int ib_query_port(struct ib_device *device, u32 port_num, struct ib_port_attr *attr);
int ib_modify_port(struct ib_device *device, u32 port_num, int mask, struct ib_port_modify *attr);

static inline bool rdma_is_port_valid(const struct ib_device *device, unsigned int port_num)
{
	return port_num >= 1 && port_num <= device->phys_port_cnt;
}

static inline bool rdma_protocol_ib(const struct ib_device *device, u32 port_num)
{
	return rdma_is_port_valid(device, port_num);
}

#endif
