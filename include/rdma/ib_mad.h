/* SPDX-License-Identifier: GPL-2.0 */
/* Management datagrams, and the agents that send and receive them */
#ifndef _RDMA_IB_MAD_H
#define _RDMA_IB_MAD_H

#include <rdma/ib_verbs.h>

#define IB_MGMT_BASE_VERSION			1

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

#define IB_MGMT_METHOD_GET			0x01
#define IB_MGMT_METHOD_SET			0x02
#define IB_MGMT_METHOD_SEND			0x03
#define IB_MGMT_METHOD_TRAP			0x05
#define IB_MGMT_METHOD_TRAP_REPRESS		0x07
#define IB_MGMT_METHOD_RESP			0x80
#define IB_MGMT_METHOD_GET_RESP			0x81
#define IB_MGMT_MAX_METHODS			128

#define IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB	0x000c
#define IB_MGMT_MAD_STATUS_INVALID_ATTRIB_VALUE		0x001c

#define IB_MGMT_MAD_SIZE			256
#define IB_MGMT_MAD_HDR				24
#define IB_MGMT_MAD_DATA			(IB_MGMT_MAD_SIZE - IB_MGMT_MAD_HDR)
#define IB_MGMT_RMPP_HDR			36
#define IB_MGMT_VENDOR_HDR			40
#define IB_MGMT_SA_HDR				56
#define IB_MGMT_DEVICE_HDR			64
#define IB_MGMT_DEVICE_DATA			(IB_MGMT_MAD_SIZE - IB_MGMT_DEVICE_HDR)

#define IB_QP1_QKEY				0x80010000
#define IB_DEFAULT_PKEY_FULL			0xffff

enum ib_port_capability_mask_bits {
	IB_PORT_SM = IB_UVERBS_PCF_SM,
	IB_PORT_CM_SUP = IB_UVERBS_PCF_CM_SUP,
	IB_PORT_DEVICE_MGMT_SUP = IB_UVERBS_PCF_DEVICE_MGMT_SUP,
};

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

struct ib_mad {
	struct ib_mad_hdr mad_hdr;
	u8 data[IB_MGMT_MAD_DATA];
};

struct ib_mad_agent;

/*
 * With a timeout_ms, the MAD is repeated up to "retries" times until a response
 * with its transaction ID arrives. The high half of that ID must be the
 * agent's hi_tid.
 */
struct ib_mad_send_buf {
	void *mad;
	struct ib_mad_agent *mad_agent;
	struct ib_ah *ah;
	int timeout_ms;
	int retries;
	void *context[2];	/* the sender's own */
};

/* A cancelled send ends with IB_WC_WR_FLUSH_ERR, an unanswered one with IB_WC_RESP_TIMEOUT_ERR. */
struct ib_mad_send_wc {
	struct ib_mad_send_buf *send_buf;
	enum ib_wc_status status;
};

struct ib_mad_recv_buf {
	struct ib_grh *grh;
	struct ib_mad *mad;
};

struct ib_mad_recv_wc {
	struct ib_wc *wc;
	struct ib_mad_recv_buf recv_buf;
	int mad_len;
};

/*
 * The handlers of all agents of one port run one at a time, and may sleep.
 * Each posted send gets exactly one call of the send handler, after that of
 * the receive handler for its response, if any. The receive handler owns the
 * MAD until it calls ib_free_recv_mad(); its send_buf is the request that the
 * MAD answers, or NULL.
 */
typedef void (*ib_mad_send_handler)(struct ib_mad_agent *agent, struct ib_mad_send_wc *wc);
typedef void (*ib_mad_recv_handler)(struct ib_mad_agent *agent, struct ib_mad_send_buf *send_buf,
				    struct ib_mad_recv_wc *wc);

struct ib_mad_agent {
	struct ib_device *device;
	struct ib_qp *qp;
	ib_mad_send_handler send_handler;
	ib_mad_recv_handler recv_handler;
	void *context;
	u32 hi_tid;
	u8 port_num;
};

/* The requests that an agent claims */
struct ib_mad_reg_req {
	u8 mgmt_class;
	u8 mgmt_class_version;
	u8 oui[3];		/* counts only in the second range of vendor classes */
	DECLARE_BITMAP(method_mask, IB_MGMT_MAX_METHODS);
};

/* The agent gets every packet of a multi-packet transfer, and none of them ends a request. */
#define IB_MAD_USER_RMPP	BIT(0)

struct ib_mad_agent *__ib_register_mad_agent(struct ib_device *device, u32 port_num,
					     enum ib_qp_type qp_type, struct ib_mad_reg_req *claim,
					     u8 rmpp_version, ib_mad_send_handler send_handler,
					     ib_mad_recv_handler recv_handler, void *context,
					     u32 flags, const char *owner);
#define ib_register_mad_agent(...)	__ib_register_mad_agent(__VA_ARGS__, KBUILD_MODNAME)
void ib_unregister_mad_agent(struct ib_mad_agent *agent);

struct ib_mad_send_buf *ib_create_send_mad(struct ib_mad_agent *agent, u32 remote_qpn,
					   u16 pkey_index, int rmpp_active, int hdr_len,
					   int data_len, gfp_t gfp, u8 base_version);
int ib_post_send_mad(struct ib_mad_send_buf *buf, struct ib_mad_send_buf **bad_buf);
int ib_modify_mad(struct ib_mad_send_buf *buf, u32 timeout_ms);
void ib_free_send_mad(struct ib_mad_send_buf *buf);
void ib_free_recv_mad(struct ib_mad_recv_wc *wc);

static inline void ib_cancel_mad(struct ib_mad_send_buf *buf)
{
	ib_modify_mad(buf, 0);
}

#endif
