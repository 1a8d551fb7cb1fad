/* SPDX-License-Identifier: GPL-2.0 */
/* Management datagrams (MADs), and the agents that send and receive them */
#ifndef _RDMA_IB_MAD_H
#define _RDMA_IB_MAD_H

#include <rdma/ib_verbs.h>

#define IB_MGMT_BASE_VERSION			1

/* Management classes */
#define IB_MGMT_CLASS_SUBN_LID_ROUTED		0x01
#define IB_MGMT_CLASS_SUBN_ADM			0x03
#define IB_MGMT_CLASS_PERF_MGMT			0x04
#define IB_MGMT_CLASS_DEVICE_MGMT		0x06
#define IB_MGMT_CLASS_CM			0x07
#define IB_MGMT_CLASS_DEVICE_ADM		0x10
#define IB_MGMT_CLASS_BIS			0x12
#define IB_MGMT_CLASS_VENDOR_RANGE2_START	0x30
#define IB_MGMT_CLASS_VENDOR_RANGE2_END		0x4f
#define IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE	0x81

/* Methods */
#define IB_MGMT_METHOD_GET			0x01
#define IB_MGMT_METHOD_SET			0x02
#define IB_MGMT_METHOD_SEND			0x03
#define IB_MGMT_METHOD_TRAP			0x05
#define IB_MGMT_METHOD_TRAP_REPRESS		0x07
#define IB_MGMT_METHOD_RESP			0x80
#define IB_MGMT_METHOD_GET_RESP			0x81
#define IB_MGMT_MAX_METHODS			128

/* Values of the status in a response */
#define IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB	0x000c
#define IB_MGMT_MAD_STATUS_INVALID_ATTRIB_VALUE		0x001c

/* Sizes in bytes. Each _HDR counts all the headers before the data of such a class. */
#define IB_MGMT_MAD_SIZE			256
#define IB_MGMT_MAD_HDR				24
#define IB_MGMT_MAD_DATA			(IB_MGMT_MAD_SIZE - IB_MGMT_MAD_HDR)
#define IB_MGMT_RMPP_HDR			36
#define IB_MGMT_VENDOR_HDR			40
#define IB_MGMT_SA_HDR				56
#define IB_MGMT_DEVICE_HDR			64
#define IB_MGMT_DEVICE_DATA			(IB_MGMT_MAD_SIZE - IB_MGMT_DEVICE_HDR)

/* The well-known Q_Key of QP1, and a full member's P_Key of the default partition */
#define IB_QP1_QKEY				0x80010000
#define IB_DEFAULT_PKEY_FULL			0xffff

/**
 * enum ib_port_capability_mask_bits - the bits of a port's CapabilityMask that software sets
 * @IB_PORT_SM: IsSM
 * @IB_PORT_CM_SUP: IsCommunicationManagementSupported
 * @IB_PORT_DEVICE_MGMT_SUP: IsDeviceManagementSupported
 */
enum ib_port_capability_mask_bits {
	IB_PORT_SM = IB_UVERBS_PCF_SM,
	IB_PORT_CM_SUP = IB_UVERBS_PCF_CM_SUP,
	IB_PORT_DEVICE_MGMT_SUP = IB_UVERBS_PCF_DEVICE_MGMT_SUP,
};

/**
 * struct ib_mad_hdr - the common MAD header (IBTA volume 1, 13.4.3)
 * @base_version: IB_MGMT_BASE_VERSION
 * @mgmt_class: an IB_MGMT_CLASS_* value
 * @class_version: the version of that class
 * @method: an IB_MGMT_METHOD_* value, in which IB_MGMT_METHOD_RESP marks a response
 * @status: of a response; 0 is success
 * @class_specific: defined by the class
 * @tid: the transaction ID, which a response repeats
 * @attr_id: the attribute
 * @resv: reserved
 * @attr_mod: the attribute modifier
 */
struct ib_mad_hdr {
	u8 base_version;
	u8 mgmt_class;
	u8 class_version;
	u8 method;
	__be16 status;
	__be16 class_specific;
	__be64 tid;
	__be16 attr_id;
	__be16 resv;
	__be32 attr_mod;
};

/**
 * struct ib_mad - a MAD of any class
 * @mad_hdr: the common header
 * @data: the class's own header, if it has one, and the attribute
 */
struct ib_mad {
	struct ib_mad_hdr mad_hdr;
	u8 data[IB_MGMT_MAD_DATA];
};

struct ib_mad_agent;

/**
 * struct ib_mad_send_buf - a MAD to be sent, from ib_create_send_mad()
 * @mad: IB_MGMT_MAD_SIZE bytes, which the sender fills in
 * @mad_agent: the sender
 * @ah: the destination; the sender creates and destroys it
 * @timeout_ms: how long to wait for a response, or 0 if none is expected
 * @retries: how often to resend the MAD after a timeout
 * @context: the sender's own
 *
 * A response is matched by its transaction ID, whose high half must be the agent's
 * hi_tid.
 */
struct ib_mad_send_buf {
	void *mad;
	struct ib_mad_agent *mad_agent;
	struct ib_ah *ah;
	int timeout_ms;
	int retries;
	void *context[2];
};

/**
 * struct ib_mad_send_wc - the end of a send
 * @send_buf: the MAD, which belongs to the sender again
 * @status: IB_WC_WR_FLUSH_ERR if it was cancelled, IB_WC_RESP_TIMEOUT_ERR if it got no
 *	response, or else that of its work completion
 * @resends: how often it was repeated after a timeout
 */
struct ib_mad_send_wc {
	struct ib_mad_send_buf *send_buf;
	enum ib_wc_status status;
	unsigned int resends;
};

/**
 * struct ib_mad_recv_buf - a received packet
 * @grh: valid only if the work completion has IB_WC_GRH
 * @mad: the MAD
 */
struct ib_mad_recv_buf {
	struct ib_grh *grh;
	struct ib_mad *mad;
};

/**
 * struct ib_mad_recv_wc - a received MAD, to be freed with ib_free_recv_mad()
 * @wc: its work completion, which names the sender
 * @recv_buf: its contents
 * @mad_len: its size in bytes
 */
struct ib_mad_recv_wc {
	struct ib_wc *wc;
	struct ib_mad_recv_buf recv_buf;
	int mad_len;
};

/**
 * typedef ib_mad_send_handler - called exactly once for each MAD that was posted
 * @agent: the sender
 * @wc: the MAD and its status
 *
 * It is called after the receive handler for the response, if any. The handlers of all
 * agents of one port run one at a time, and may sleep.
 */
typedef void (*ib_mad_send_handler)(struct ib_mad_agent *agent, struct ib_mad_send_wc *wc);

/**
 * typedef ib_mad_recv_handler - called for each MAD that an agent receives
 * @agent: the receiver
 * @send_buf: the request that the MAD responds to, or NULL
 * @wc: the MAD, which the agent owns until it calls ib_free_recv_mad()
 */
typedef void (*ib_mad_recv_handler)(struct ib_mad_agent *agent, struct ib_mad_send_buf *send_buf,
				    struct ib_mad_recv_wc *wc);

/**
 * struct ib_mad_agent - a user of a port's QP0 or QP1
 * @device: the adapter
 * @qp: the QP, whose PD the agent's AHs must be in
 * @send_handler: as registered
 * @recv_handler: as registered
 * @context: the owner's own
 * @hi_tid: the high half of the transaction IDs of its requests
 * @port_num: the port
 */
struct ib_mad_agent {
	struct ib_device *device;
	struct ib_qp *qp;
	ib_mad_send_handler send_handler;
	ib_mad_recv_handler recv_handler;
	void *context;
	u32 hi_tid;
	u8 port_num;
};

/**
 * struct ib_mad_reg_req - the requests that an agent registers for
 * @mgmt_class: their class
 * @mgmt_class_version: its version
 * @oui: the vendor; used only in the second range of vendor classes
 * @method_mask: a bit for each method
 */
struct ib_mad_reg_req {
	u8 mgmt_class;
	u8 mgmt_class_version;
	u8 oui[3];
	DECLARE_BITMAP(method_mask, IB_MGMT_MAX_METHODS);
};

/* The agent does its own RMPP: it gets every segment, and none of them ends a request. */
#define IB_MAD_USER_RMPP	BIT(0)

struct ib_mad_agent *__ib_register_mad_agent(struct ib_device *device, u32 port_num,
					     enum ib_qp_type qp_type,
					     struct ib_mad_reg_req *reg_req, u8 rmpp_version,
					     ib_mad_send_handler send_handler,
					     ib_mad_recv_handler recv_handler, void *context,
					     u32 flags, const char *owner);

/**
 * ib_register_mad_agent() - __ib_register_mad_agent() for the calling module
 * @device: the adapter
 * @port_num: its port
 * @qp_type: IB_QPT_SMI or IB_QPT_GSI
 * @reg_req: the requests that the agent takes, or NULL
 * @rmpp_version: must be 0
 * @send_handler: NULL if it never sends
 * @recv_handler: NULL if it never receives
 * @context: the caller's own
 * @flags: 0 or IB_MAD_USER_RMPP
 *
 * Return: the agent, or an ERR_PTR().
 */
static inline struct ib_mad_agent *
ib_register_mad_agent(struct ib_device *device, u32 port_num, enum ib_qp_type qp_type,
		      struct ib_mad_reg_req *reg_req, u8 rmpp_version,
		      ib_mad_send_handler send_handler, ib_mad_recv_handler recv_handler,
		      void *context, u32 flags)
{
	return __ib_register_mad_agent(device, port_num, qp_type, reg_req, rmpp_version,
				       send_handler, recv_handler, context, flags, KBUILD_MODNAME);
}

void ib_unregister_mad_agent(struct ib_mad_agent *agent);

struct ib_mad_send_buf *ib_create_send_mad(struct ib_mad_agent *agent, u32 remote_qpn,
					   u16 pkey_index, int rmpp_active, int hdr_len,
					   int data_len, gfp_t gfp, u8 base_version);
int ib_post_send_mad(struct ib_mad_send_buf *buf, struct ib_mad_send_buf **bad_buf);
int ib_modify_mad(struct ib_mad_send_buf *buf, u32 timeout_ms);
void ib_free_send_mad(struct ib_mad_send_buf *buf);
void ib_free_recv_mad(struct ib_mad_recv_wc *wc);

/**
 * ib_cancel_mad() - stop a send's retries and its wait for a response
 * @buf: a MAD that has not been freed. If it is posted, its send handler is still called.
 */
static inline void ib_cancel_mad(struct ib_mad_send_buf *buf)
{
	ib_modify_mad(buf, 0);
}

#endif
