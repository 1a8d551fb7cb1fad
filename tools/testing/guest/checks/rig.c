// SPDX-License-Identifier: GPL-2.0
/* The steps that many checks take. */
#include <endian.h>
#include <time.h>

#include "checks.h"

#define ALL_RIGHTS (IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | \
		    IBV_ACCESS_REMOTE_ATOMIC)

uint16_t own_lid(void)
{
	static uint16_t lid;
	char text[64];
	FILE *file;

	if (lid)
		return lid;
	snprintf(text, sizeof(text), "/sys/class/infiniband/%s/ports/1/lid", getenv("HCA"));
	file = fopen(text, "r");
	MUST(file && fgets(text, sizeof(text), file));
	fclose(file);
	lid = strtoul(text, NULL, 0);
	return lid;
}

void open_rig(struct rig *rig)
{
	struct ibv_device **devices = ibv_get_device_list(NULL);

	MUST(devices && devices[0]);
	MUST(rig->context = ibv_open_device(devices[0]));
	ibv_free_device_list(devices);
	rig->lid = own_lid();
	rig->words = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	MUST(rig->pd = ibv_alloc_pd(rig->context));
	MUST(rig->mr = ibv_reg_mr(rig->pd, rig->words, PAGE, ALL_RIGHTS));
	MUST(rig->channel = ibv_create_comp_channel(rig->context));
	MUST(rig->cq = ibv_create_cq(rig->context, 15, NULL, rig->channel, 0));
}

void close_rig(struct rig *rig)
{
	MUST(!ibv_destroy_cq(rig->cq) && !ibv_destroy_comp_channel(rig->channel));
	MUST(!ibv_dereg_mr(rig->mr) && !ibv_dealloc_pd(rig->pd) && !ibv_close_device(rig->context));
	munmap(rig->words, PAGE);
}

struct ibv_qp *make_qp(const struct rig *rig, enum ibv_qp_type type, struct ibv_cq *send_cq,
		       struct ibv_cq *recv_cq, struct ibv_srq *srq)
{
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_INIT, .port_num = 1, .qkey = QKEY, .qp_access_flags = ALL_RIGHTS,
	};
	struct ibv_qp *qp = ibv_create_qp(rig->pd, &(struct ibv_qp_init_attr) {
		.qp_type = type, .send_cq = send_cq, .recv_cq = recv_cq, .srq = srq,
		.cap = { .max_send_wr = 8, .max_recv_wr = 8, .max_send_sge = 1, .max_recv_sge = 1 },
	});

	MUST(qp);
	MUST(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PORT | IBV_QP_PKEY_INDEX |
			    (type == IBV_QPT_UD ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS)));
	return qp;
}

void start_qp(const struct rig *rig, struct ibv_qp *qp, const struct ibv_qp *peer)
{
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_RTR, .path_mtu = IBV_MTU_1024, .dest_qp_num = peer->qp_num,
		.ah_attr = { .dlid = rig->lid, .port_num = 1 }, .max_dest_rd_atomic = 1,
		.max_rd_atomic = 1, .min_rnr_timer = 12, .timeout = 18, .retry_cnt = 7,
	};
	int receiver = IBV_QP_STATE, sender = IBV_QP_STATE | IBV_QP_SQ_PSN;

	if (qp->qp_type != IBV_QPT_UD)
		receiver |= IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
	if (qp->qp_type == IBV_QPT_RC) {
		receiver |= IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
		sender |= IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
			  IBV_QP_MAX_QP_RD_ATOMIC;
	}
	MUST(!ibv_modify_qp(qp, &attr, receiver));
	attr.qp_state = IBV_QPS_RTS;
	MUST(!ibv_modify_qp(qp, &attr, sender));
}

/* Into the second half of the page */
void post_receive(const struct rig *rig, struct ibv_qp *qp)
{
	struct ibv_sge sge = { (uintptr_t)rig->words + PAGE / 2, PAGE / 2, rig->mr->lkey };
	struct ibv_recv_wr wr = { .sg_list = &sge, .num_sge = 1 }, *bad;

	MUST(!(qp->srq ? ibv_post_srq_recv(qp->srq, &wr, &bad) : ibv_post_recv(qp, &wr, &bad)));
}

/* From, or into, the page's first word */
void post_send(const struct rig *rig, struct ibv_qp *qp, struct ibv_send_wr wr)
{
	struct ibv_sge sge = { (uintptr_t)rig->words, sizeof(*rig->words), rig->mr->lkey };
	struct ibv_send_wr *bad;

	wr.sg_list = &sge;
	wr.num_sge = 1;
	MUST(!ibv_post_send(qp, &wr, &bad));
}

struct ibv_wc next_completion(struct ibv_cq *cq)
{
	time_t deadline = time(NULL) + PATIENCE_MS / 1000;
	struct ibv_wc wc;

	while (ibv_poll_cq(cq, 1, &wc) != 1)
		MUST(time(NULL) < deadline);
	MUST(wc.status == IBV_WC_SUCCESS);
	return wc;
}

enum ibv_event_type next_event(const struct rig *rig)
{
	struct ibv_async_event event;

	await_input(rig->context->async_fd);
	MUST(!ibv_get_async_event(rig->context, &event));
	ibv_ack_async_event(&event);
	return event.event_type;
}

/* A uverbs command, without the library */
int command(int fd, uint32_t code, const void *request, size_t request_size, size_t response_size)
{
	struct {
		struct ib_uverbs_cmd_hdr hdr;
		uint8_t body[256];
	} message = { .hdr = { code, (sizeof(message.hdr) + request_size) / 4, response_size / 4 } };

	memcpy(message.body, request, request_size);
	return (int)write(fd, &message, sizeof(message.hdr) + request_size);
}

int open_agent(unsigned int role)
{
	struct ib_user_mad_reg_req2 request = {
		.qpn = 1, .mgmt_class = VENDOR_CLASS, .mgmt_class_version = 1, .oui = 0x020000,
		.method_mask = { role & SERVER ? 1 << GET : 0 }, .rmpp_version = 1,
		.flags = role & OWN_RMPP ? IB_USER_MAD_USER_RMPP : 0,
	};
	int fd = open(UMAD, O_RDWR | O_NONBLOCK);

	MUST(fd >= 0 && !ioctl(fd, IB_USER_MAD_REGISTER_AGENT2, &request));
	return fd;
}

void address_request(struct mad *mad, uint32_t tid, uint32_t timeout_ms)
{
	memset(mad, 0, offsetof(struct mad, data));
	mad->to = (struct ib_user_mad_hdr) {
		.qpn = htobe32(1), .lid = htobe16(own_lid()), .timeout_ms = timeout_ms,
	};
	mad->base_version = 1;
	mad->class = VENDOR_CLASS;
	mad->class_version = 1;
	mad->method = GET;
	mad->tid = tid;
	mad->oui[0] = 0x02;
}

ssize_t write_mad(int fd, const struct mad *mad, size_t size)
{
	return write(fd, mad, sizeof(mad->to) + size);
}

/* Returns the size of the next message. */
size_t read_mad(int fd, struct mad *mad)
{
	ssize_t size;

	await_input(fd);
	size = read(fd, mad, sizeof(*mad));
	MUST(size > 0 && size == mad->to.length);
	return size - sizeof(mad->to);
}
