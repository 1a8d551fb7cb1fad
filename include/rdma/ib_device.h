/* SPDX-License-Identifier: GPL-2.0 */
/* Adapters, their ports and their clients. Include <rdma/ib_verbs.h> to get this. */
#ifndef _RDMA_IB_DEVICE_H
#define _RDMA_IB_DEVICE_H

#include <linux/cgroup_rdma.h>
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
struct ib_dmah;
struct ib_mad;
struct ib_mr;
struct ib_pd;
struct ib_port_dirs;
struct ib_qp_attr;
struct ib_qp_init_attr;
struct ib_srq;
struct ib_srq_attr;
struct ib_srq_init_attr;
struct ib_ucontext;
struct ib_udata;
struct net;
struct rdma_ah_init_attr;
struct scatterlist;
struct uverbs_attr_bundle;
struct vm_area_struct;

/**
 * enum ib_device_cap_flags - optional features of an adapter
 * @IB_DEVICE_BAD_PKEY_CNTR: it counts P_Key violations
 * @IB_DEVICE_BAD_QKEY_CNTR: it counts Q_Key violations
 * @IB_DEVICE_AUTO_PATH_MIG: automatic path migration
 * @IB_DEVICE_CHANGE_PHY_PORT: a QP's port can be changed in SQD
 * @IB_DEVICE_UD_AV_PORT_ENFORCE: it checks an AH's port against the UD QP's
 * @IB_DEVICE_CURR_QP_STATE_MOD: it honours IB_QP_CUR_STATE
 * @IB_DEVICE_PORT_ACTIVE_EVENT: it reports IB_EVENT_PORT_ACTIVE
 * @IB_DEVICE_SYS_IMAGE_GUID: it has a system image GUID
 * @IB_DEVICE_RC_RNR_NAK_GEN: its RC QPs send RNR NAKs
 * @IB_DEVICE_MEM_MGT_EXTENSIONS: fast registration, and local and remote invalidation
 */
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
	IB_DEVICE_MEM_MGT_EXTENSIONS = IB_UVERBS_DEVICE_MEM_MGT_EXTENSIONS,
};

/**
 * enum ib_atomic_cap - what an adapter guarantees of atomic operations
 * @IB_ATOMIC_NONE: it has none
 * @IB_ATOMIC_HCA: they are atomic among the QPs of this adapter
 */
enum ib_atomic_cap {
	IB_ATOMIC_NONE,
	IB_ATOMIC_HCA,
};

/**
 * struct ib_device_attr - an adapter's identity and limits
 * @fw_ver: the firmware's version, in the driver's coding
 * @sys_image_guid: shared by the nodes of one system
 * @vendor_id: the maker's OUI
 * @vendor_part_id: the maker's number for the chip
 * @hw_ver: the chip's revision
 * @device_cap_flags: from &enum ib_device_cap_flags
 * @max_mr_size: bytes in one MR
 * @page_size_cap: each bit that is set is a supported page size
 * @max_pd: protection domains
 * @max_mr: memory regions
 * @max_ah: address handles
 * @max_cq: completion queues
 * @max_cqe: entries in one CQ
 * @max_qp: queue pairs
 * @max_qp_wr: outstanding work requests on one work queue
 * @max_send_sge: gather entries in one send request
 * @max_recv_sge: scatter entries in one receive request
 * @max_sge_rd: scatter entries in one RDMA read
 * @max_qp_rd_atom: responder resources of one QP
 * @max_qp_init_rd_atom: initiator depth of one QP
 * @max_res_rd_atom: responder resources of all QPs together
 * @atomic_cap: its support for atomic operations
 * @max_mcast_grp: multicast groups
 * @max_mcast_qp_attach: QPs attached to one group
 * @max_total_mcast_qp_attach: attachments to all groups together
 * @max_srq: shared receive queues; 0 if it has none
 * @max_srq_wr: outstanding work requests on one SRQ
 * @max_srq_sge: scatter entries in one of those
 * @max_fast_reg_page_list_len: pages in an MR from ib_alloc_mr(); 0 if it has none
 * @max_pkeys: entries in a port's P_Key table
 * @local_ca_ack_delay: the longest that it takes to acknowledge, as 4.096 us * 2^n
 */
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
	int max_srq;
	int max_srq_wr;
	int max_srq_sge;
	unsigned int max_fast_reg_page_list_len;
	u16 max_pkeys;
	u8 local_ca_ack_delay;
};

/**
 * enum ib_device_modify_flags - what modify_device() changes
 * @IB_DEVICE_MODIFY_NODE_DESC: the NodeDescription
 */
enum ib_device_modify_flags {
	IB_DEVICE_MODIFY_NODE_DESC = BIT(1),
};

/**
 * struct ib_device_modify - the new values for modify_device()
 * @node_desc: need not end in a NUL
 */
struct ib_device_modify {
	char node_desc[IB_DEVICE_NODE_DESC_MAX];
};

/**
 * enum ib_port_state - the PortState field of PortInfo
 * @IB_PORT_NOP: in a Set, no change
 * @IB_PORT_DOWN: there is no link
 * @IB_PORT_INIT: the link is up, and carries only SMPs
 * @IB_PORT_ARMED: the subnet manager has configured the port
 * @IB_PORT_ACTIVE: the port carries all traffic
 * @IB_PORT_ACTIVE_DEFER: an active link is recovering from an error
 */
enum ib_port_state {
	IB_PORT_NOP,
	IB_PORT_DOWN,
	IB_PORT_INIT,
	IB_PORT_ARMED,
	IB_PORT_ACTIVE,
	IB_PORT_ACTIVE_DEFER,
};

/**
 * enum ib_port_width - the LinkWidthActive field of PortInfo
 * @IB_WIDTH_1X: one lane
 * @IB_WIDTH_4X: four lanes
 * @IB_WIDTH_8X: eight lanes
 * @IB_WIDTH_12X: twelve lanes
 */
enum ib_port_width {
	IB_WIDTH_1X = BIT(0),
	IB_WIDTH_4X = BIT(1),
	IB_WIDTH_8X = BIT(2),
	IB_WIDTH_12X = BIT(3),
};

/**
 * enum ib_port_speed - a link's speed; up to QDR, the LinkSpeedActive field of PortInfo
 * @IB_SPEED_SDR: 2.5 Gb/s a lane
 * @IB_SPEED_DDR: 5 Gb/s a lane
 * @IB_SPEED_QDR: 10 Gb/s a lane
 * @IB_SPEED_FDR10: likewise, with FDR's more efficient coding
 * @IB_SPEED_FDR: 14 Gb/s a lane
 */
enum ib_port_speed {
	IB_SPEED_SDR = BIT(0),
	IB_SPEED_DDR = BIT(1),
	IB_SPEED_QDR = BIT(2),
	IB_SPEED_FDR10 = BIT(3),
	IB_SPEED_FDR = BIT(4),
};

/**
 * ib_speed_to_mbps() - express a link's speed as the signalling rate of one lane
 * @speed: any value; one that is no speed counts as SDR
 *
 * Return: the rate in Mb/s.
 */
static inline int ib_speed_to_mbps(enum ib_port_speed speed)
{
	if (speed == IB_SPEED_FDR)
		return 14000;
	if (speed == IB_SPEED_QDR || speed == IB_SPEED_FDR10)
		return 10000;
	return speed == IB_SPEED_DDR ? 5000 : 2500;
}

/**
 * ib_width_enum_to_int() - count a link's lanes
 * @width: any value
 *
 * Return: the number of lanes, or -1 for a code that is no width.
 */
static inline int ib_width_enum_to_int(enum ib_port_width width)
{
	if (width == IB_WIDTH_1X)
		return 1;
	if (width == IB_WIDTH_4X || width == IB_WIDTH_8X)
		return 2 * width;
	return width == IB_WIDTH_12X ? 12 : -1;
}

/**
 * struct ib_port_attr - a port's attributes, most of them from its PortInfo
 * @subnet_prefix: the high half of its GIDs
 * @lid: its base LID
 * @sm_lid: the master subnet manager's LID
 * @lmc: the port has 2^lmc LIDs
 * @sm_sl: the service level for reaching that manager
 * @state: the logical state
 * @phys_state: PortPhysicalState
 * @active_width: from &enum ib_port_width
 * @active_speed: from &enum ib_port_speed
 * @max_mtu: the largest MTU that it supports
 * @active_mtu: the MTU of its link
 * @max_msg_sz: bytes in one message
 * @port_cap_flags: CapabilityMask
 * @gid_tbl_len: entries in its GID table
 * @pkey_tbl_len: entries in its P_Key table
 * @max_vl_num: its number of data VLs, in the coding of VLCap
 * @subnet_timeout: the longest that a packet takes to any port, as 4.096 us * 2^n
 * @init_type_reply: InitTypeReply
 * @bad_pkey_cntr: P_Key violations
 * @qkey_viol_cntr: Q_Key violations
 */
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

/**
 * struct ib_port_immutable - the attributes of a port that never change
 * @gid_tbl_len: entries in its GID table
 * @pkey_tbl_len: entries in its P_Key table
 * @core_cap_flags: RDMA_CORE_PORT_IBA_IB; or 0 for an Ethernet port, which is only listed
 * @max_mad_size: IB_MGMT_MAD_SIZE
 */
struct ib_port_immutable {
	int gid_tbl_len;
	int pkey_tbl_len;
	u32 core_cap_flags;
	u32 max_mad_size;
};

/**
 * enum ib_port_modify_flags - further actions of ib_modify_port()
 * @IB_PORT_RESET_QKEY_CNTR: clear the count of Q_Key violations
 */
enum ib_port_modify_flags {
	IB_PORT_RESET_QKEY_CNTR = BIT(3),
};

/**
 * struct ib_port_modify - a change to a port's CapabilityMask
 * @set_port_cap_mask: the bits to set
 * @clr_port_cap_mask: the bits to clear
 */
struct ib_port_modify {
	u32 set_port_cap_mask;
	u32 clr_port_cap_mask;
};

/**
 * enum ib_event_type - asynchronous events and errors, numbered as in the user ABI
 * @IB_EVENT_CQ_ERR: a CQ has overrun, or could not be written
 * @IB_EVENT_QP_FATAL: a QP has failed in a way that no completion can report
 * @IB_EVENT_QP_REQ_ERR: a QP has received an invalid request
 * @IB_EVENT_QP_ACCESS_ERR: a request to a QP has violated memory protection
 * @IB_EVENT_COMM_EST: a QP in RTR has received its first packet
 * @IB_EVENT_SQ_DRAINED: a QP in SQD has finished the sends that it had begun
 * @IB_EVENT_PATH_MIG: a QP has migrated to its alternate path
 * @IB_EVENT_PATH_MIG_ERR: a QP has refused a request to migrate
 * @IB_EVENT_DEVICE_FATAL: the adapter has failed
 * @IB_EVENT_PORT_ACTIVE: a port has become active
 * @IB_EVENT_PORT_ERR: a port is no longer active
 * @IB_EVENT_LID_CHANGE: a port has a new LID
 * @IB_EVENT_PKEY_CHANGE: a port's P_Key table has changed
 * @IB_EVENT_SM_CHANGE: a port's subnet manager has changed
 * @IB_EVENT_SRQ_ERR: an SRQ has failed
 * @IB_EVENT_SRQ_LIMIT_REACHED: an SRQ has fewer requests than its limit
 * @IB_EVENT_QP_LAST_WQE_REACHED: a QP in ERR will take no more requests from its SRQ
 * @IB_EVENT_CLIENT_REREGISTER: the subnet manager asks for all SA registrations again
 * @IB_EVENT_GID_CHANGE: a port's GID table has changed
 */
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

/**
 * struct ib_event - an asynchronous event
 * @device: the adapter
 * @event: what has happened
 * @element: what it concerns; unused for IB_EVENT_DEVICE_FATAL
 * @element.cq: for a CQ's event
 * @element.qp: for a QP's event
 * @element.srq: for an SRQ's event
 * @element.port_num: for a port's event
 */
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

/**
 * struct ib_event_handler - a receiver of the events of an adapter and its ports
 * @device: the adapter
 * @handler: called from a work item
 * @list: the core's
 */
struct ib_event_handler {
	struct ib_device *device;
	void (*handler)(struct ib_event_handler *handler, struct ib_event *event);
	struct list_head list;
};

/**
 * INIT_IB_EVENT_HANDLER() - prepare for ib_register_event_handler()
 * @ptr: the &struct ib_event_handler
 * @ibdev: the adapter
 * @fn: the function to call
 */
#define INIT_IB_EVENT_HANDLER(ptr, ibdev, fn) \
	(*(ptr) = (struct ib_event_handler){ .device = (ibdev), .handler = (fn) })

/**
 * enum ib_cq_notify_flags - how req_notify_cq() arms a CQ
 * @IB_CQ_SOLICITED: for the next solicited or failed completion
 * @IB_CQ_NEXT_COMP: for the next completion of any kind
 * @IB_CQ_SOLICITED_MASK: covers those two
 * @IB_CQ_REPORT_MISSED_EVENTS: return a positive value if the caller must poll again,
 *	because a completion may be waiting that raises no event
 */
enum ib_cq_notify_flags {
	IB_CQ_SOLICITED = BIT(0),
	IB_CQ_NEXT_COMP = BIT(1),
	IB_CQ_SOLICITED_MASK = IB_CQ_SOLICITED | IB_CQ_NEXT_COMP,
	IB_CQ_REPORT_MISSED_EVENTS = BIT(2),
};

/**
 * enum ib_srq_attr_mask - what modify_srq() changes
 * @IB_SRQ_MAX_WR: the size
 * @IB_SRQ_LIMIT: the limit, which arms IB_EVENT_SRQ_LIMIT_REACHED
 */
enum ib_srq_attr_mask {
	IB_SRQ_MAX_WR = BIT(0),
	IB_SRQ_LIMIT = BIT(1),
};

/**
 * enum ib_process_mad_flags - checks that process_mad() skips
 * @IB_MAD_IGNORE_MKEY: that of the M_Key
 * @IB_MAD_IGNORE_BKEY: that of the B_Key
 * @IB_MAD_IGNORE_ALL: both
 */
enum ib_process_mad_flags {
	IB_MAD_IGNORE_MKEY = BIT(0),
	IB_MAD_IGNORE_BKEY = BIT(1),
	IB_MAD_IGNORE_ALL = IB_MAD_IGNORE_MKEY | IB_MAD_IGNORE_BKEY,
};

/**
 * enum ib_mad_result - the bits that process_mad() returns
 * @IB_MAD_RESULT_FAILURE: the MAD is dropped
 * @IB_MAD_RESULT_SUCCESS: if no other bit is set, the MAD goes on to the agents; a trap
 *	with an SLID of 0, which is the adapter's own, goes to the subnet manager
 * @IB_MAD_RESULT_REPLY: the driver has written a response, for the core to send
 * @IB_MAD_RESULT_CONSUMED: the driver has handled the MAD, and nothing is sent
 */
enum ib_mad_result {
	IB_MAD_RESULT_FAILURE = 0,
	IB_MAD_RESULT_SUCCESS = BIT(0),
	IB_MAD_RESULT_REPLY = BIT(1),
	IB_MAD_RESULT_CONSUMED = BIT(2),
};

/**
 * enum ib_mr_type - the kinds of MR that ib_alloc_mr() makes
 * @IB_MR_TYPE_MEM_REG: for whole pages, of which only the first and the last may be partial
 */
enum ib_mr_type {
	IB_MR_TYPE_MEM_REG,
};

/**
 * struct ib_device_ops - what a driver provides
 * @post_send: see ib_post_send(); bad_wr is never NULL
 * @post_recv: see ib_post_recv(); bad_wr is never NULL
 * @post_srq_recv: see ib_post_srq_recv(); bad_wr is never NULL
 * @poll_cq: takes up to num_entries completions, and returns how many
 * @req_notify_cq: arms a CQ for one call of its comp_handler
 * @query_device: reports the limits; called once, at registration
 * @modify_device: sets the NodeDescription; optional
 * @get_dev_fw_str: prints the firmware's version into IB_FW_VERSION_NAME_MAX bytes; optional
 * @get_port_immutable: reports the sizes of a port's tables
 * @query_port: see ib_query_port()
 * @modify_port: see ib_modify_port(); optional
 * @query_gid: reads an entry of a port's GID table
 * @query_pkey: reads an entry of a port's P_Key table
 * @process_mad: offers a MAD to the adapter's own agents, and returns &enum ib_mad_result
 * @alloc_ucontext: opens the adapter for a process; optional
 * @mmap: maps a context's registers, with rdma_user_mmap_io()
 * @disassociate_ucontext: tells of a context whose adapter is being removed; optional
 * @dealloc_ucontext: closes a context that has no object left
 * @alloc_pd: creates a PD
 * @dealloc_pd: destroys a PD
 * @get_dma_mr: allocates an MR that covers all DMA addresses
 * @reg_user_mr: allocates an MR for memory of a process; dmah is always NULL
 * @alloc_mr: allocates an MR for fast registration; optional
 * @map_mr_sg: see ib_map_mr_sg(); needed with @alloc_mr
 * @dereg_mr: destroys and frees an MR
 * @create_ah: creates an AH
 * @query_ah: reports an AH's address vector
 * @destroy_ah: destroys an AH
 * @create_cq: creates a CQ, and stores its size in &ib_cq.cqe
 * @resize_user_cq: changes the size of a process's CQ
 * @destroy_cq: destroys a CQ
 * @create_srq: creates an SRQ; optional
 * @modify_srq: sets an SRQ's limit or size
 * @query_srq: reports an SRQ's limit and size
 * @destroy_srq: destroys an SRQ
 * @create_qp: creates a QP, and stores its number in &ib_qp.qp_num
 * @modify_qp: see ib_modify_qp()
 * @query_qp: reports a QP's state and attributes
 * @destroy_qp: destroys a QP in any state
 * @attach_mcast: attaches a UD QP to a multicast group
 * @detach_mcast: detaches it
 * @owner: the driver's module
 * @driver_id: the driver's number in the user ABI
 * @device_group: the driver's own sysfs attributes, or NULL
 * @uverbs_abi_ver: the version of its interface to its user-space provider
 * @size_ib_ah: of the driver's AH; set this and the rest with INIT_RDMA_OBJ_SIZE()
 * @size_ib_cq: of its CQ
 * @size_ib_pd: of its PD
 * @size_ib_qp: of its QP
 * @size_ib_srq: of its SRQ
 * @size_ib_ucontext: of its user context
 *
 * Posting, polling, arming and the AH calls run in any context; the others may sleep. A UD
 * send copies its address vector, so the AH may be destroyed once it is posted. The
 * core allocates and frees every object that has a size member here, and zeroes it.
 *
 * Destroying an object, detaching from a multicast group and moving a QP to RESET work
 * even on a dead adapter. Any other call may fail.
 *
 * An object that is created with a udata belongs to a process. A driver that has
 * @alloc_ucontext must have every other operation too, except the optional ones.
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
				     int access, struct ib_dmah *dmah, struct ib_udata *udata);
	struct ib_mr *(*alloc_mr)(struct ib_pd *pd, enum ib_mr_type type, u32 max_num_sg);
	int (*map_mr_sg)(struct ib_mr *mr, struct scatterlist *sg, int sg_nents,
			 unsigned int *sg_offset);
	int (*dereg_mr)(struct ib_mr *mr, struct ib_udata *udata);
	int (*create_ah)(struct ib_ah *ah, struct rdma_ah_init_attr *attr, struct ib_udata *udata);
	int (*query_ah)(struct ib_ah *ah, struct rdma_ah_attr *attr);
	int (*destroy_ah)(struct ib_ah *ah, u32 flags);
	int (*create_cq)(struct ib_cq *cq, const struct ib_cq_init_attr *attr,
			 struct uverbs_attr_bundle *attrs);
	int (*resize_user_cq)(struct ib_cq *cq, unsigned int cqe, struct ib_udata *udata);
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

/**
 * INIT_RDMA_OBJ_SIZE() - initialise a size member of &struct ib_device_ops
 * @ib_struct: the tag of the core's structure, such as ib_qp
 * @drv_struct: the tag of the driver's structure
 * @member: the core's structure within it, which must come first
 */
#define INIT_RDMA_OBJ_SIZE(ib_struct, drv_struct, member) \
	.size_##ib_struct = IB_WRAPPER_SIZE(struct drv_struct, member)

/**
 * struct ib_device - an adapter
 * @ops: set with ib_set_device_ops()
 * @dev: its entry in the class "infiniband"; the driver sets the parent
 * @node_guid: its NodeGUID
 * @node_desc: its NodeDescription, which need not end in a NUL
 * @node_type: RDMA_NODE_IB_CA
 * @phys_port_cnt: its number of ports, below BITS_PER_LONG
 * @num_comp_vectors: its number of completion vectors
 * @dma_device: what buffers are mapped for
 * @attrs: its limits
 *
 * The driver fills in the members up to @num_comp_vectors before ib_register_device(),
 * which sets the other two.
 */
struct ib_device {
	struct ib_device_ops ops;
	struct device dev;
	__be64 node_guid;
	char node_desc[IB_DEVICE_NODE_DESC_MAX];
	u8 node_type;
	u32 phys_port_cnt;
	int num_comp_vectors;

	struct device *dma_device;
	struct ib_device_attr attrs;

	/* private: the core's */
	struct list_head node;
	u64 serial;			/* increases along that list */
	const struct attribute_group *groups[3];
	struct ib_port_dirs *port_dirs;
	struct ib_core_port *ports;
	unsigned long ib_ports;		/* a bit for each that is InfiniBand */
	struct mutex clients_mutex;	/* held while a client attaches or detaches */
	struct xarray attachments;
	struct delayed_work attach_work;
	unsigned long attach_delay;
	bool unregistering;
	struct rw_semaphore handlers_rwsem;
	struct list_head handlers;
	spinlock_t events_lock;		/* events_open */
	bool events_open;
	bool failed;			/* it has reported IB_EVENT_DEVICE_FATAL */
	int fatal_pending;
	struct delayed_work events_work;
	spinlock_t objects_lock;	/* objects and last_object_id */
	struct list_head objects;	/* by ID */
	u64 last_object_id;
	struct net *net;		/* the namespace that it belongs to; no reference is held */
	struct list_head netns_node;
	struct list_head replicas;	/* of dev, for the namespaces that share it */
#ifdef CONFIG_CGROUP_RDMA
	struct rdmacg_device cgroup_device;
	char cgroup_name[IB_DEVICE_NAME_MAX];
#endif

	u32 index;
	refcount_t refcount;		/* the directory, and netlink requests */
	struct completion released;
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

/**
 * ib_alloc_device() - allocate a zeroed structure of a driver's that contains a device
 * @type: the structure's tag
 * @member: its &struct ib_device, which must come first
 *
 * Return: the structure, to be freed with ib_dealloc_device(), or NULL.
 */
#define ib_alloc_device(type, member) \
	((struct type *)_ib_alloc_device(IB_WRAPPER_SIZE(struct type, member)))

void ib_dealloc_device(struct ib_device *device);
void ib_set_device_ops(struct ib_device *device, const struct ib_device_ops *ops);
int ib_register_device(struct ib_device *device, const char *name, struct device *dma_device);
void ib_unregister_device(struct ib_device *device);

/**
 * rdma_device_to_drv_device() - find the driver's structure, in a sysfs method
 * @ptr: the &struct device that the method gets
 * @drv_struct: the structure's type
 * @member: its &struct ib_device
 *
 * Return: a pointer to the structure.
 */
#define rdma_device_to_drv_device(ptr, drv_struct, member) \
	container_of((struct ib_device *)dev_get_drvdata(ptr), drv_struct, member)

bool rdma_dev_access_netns(const struct ib_device *device, const struct net *net);

/**
 * struct ib_port_attribute - a file in a port's directory in sysfs
 * @attr: its name and mode
 * @show: fills a page
 */
struct ib_port_attribute {
	struct attribute attr;
	ssize_t (*show)(struct ib_device *device, u32 port_num, struct ib_port_attribute *attr,
			char *buf);
};

int ib_port_register_client_groups(struct ib_device *device, u32 port_num,
				   const struct attribute_group **groups);
void ib_port_unregister_client_groups(struct ib_device *device, u32 port_num,
				      const struct attribute_group **groups);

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

/**
 * ib_get_device_fw_str() - print the version of an adapter's firmware
 * @device: the adapter
 * @str: gets up to IB_FW_VERSION_NAME_MAX bytes; empty if the driver does not say
 */
static inline void ib_get_device_fw_str(struct ib_device *device, char *str)
{
	str[0] = '\0';
	if (device->ops.get_dev_fw_str)
		device->ops.get_dev_fw_str(device, str);
}

/**
 * rdma_is_port_valid() - check a port number
 * @device: the adapter
 * @port_num: counted from 1
 *
 * Return: non-zero if the adapter has that port.
 */
static inline int rdma_is_port_valid(const struct ib_device *device, unsigned int port_num)
{
	return port_num >= 1 && port_num <= device->phys_port_cnt;
}

/**
 * rdma_protocol_ib() - check that a port's link layer is InfiniBand
 * @device: the adapter
 * @port_num: counted from 1
 *
 * Return: true if the port exists and is InfiniBand. Clients must leave any other alone.
 */
static inline bool rdma_protocol_ib(const struct ib_device *device, u32 port_num)
{
	return rdma_is_port_valid(device, port_num) && device->ib_ports & BIT(port_num);
}

/* This core drives InfiniBand ports only. */
#define rdma_cap_ib_cm(device, port_num)	rdma_protocol_ib(device, port_num)

static inline bool rdma_protocol_iwarp(const struct ib_device *device, u32 port_num)
{
	return false;
}

#endif
