/* SPDX-License-Identifier: GPL-2.0 */
/* Checks of the character devices, from inside a guest. Traffic loops back through its port. */
#ifndef CHECKS_H
#define CHECKS_H

#include <errno.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <poll.h>
#include <rdma/ib_user_mad.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define PAGE			4096UL
#define PATIENCE_MS		30000
#define QKEY			0x1234
#define UVERBS			"/dev/infiniband/uverbs0"
#define UMAD			"/dev/infiniband/umad0"

/* main.c */
void register_check(const char *name, void (*run)(void));
_Noreturn void fail(const char *text, const char *file, int line);
void await_input(int fd);
unsigned int below(unsigned int limit);

#define CHECK(name)							\
	static void name(void);						\
	static void __attribute__((constructor)) register_##name(void)	\
	{								\
		register_check(#name, name);				\
	}								\
	static void name(void)

#define MUST(condition)		((condition) ? (void)0 : fail(#condition, __FILE__, __LINE__))
#define REFUSED(call, error)	MUST((call) < 0 && errno == (error))

/* rig.c: an open adapter, with one of everything that a QP needs */
struct rig {
	struct ibv_context *context;
	struct ibv_pd *pd;
	struct ibv_comp_channel *channel;
	struct ibv_cq *cq;
	struct ibv_mr *mr;
	uint64_t *words;		/* the region's page */
	uint16_t lid;
};

void open_rig(struct rig *rig);
void close_rig(struct rig *rig);
uint16_t own_lid(void);
struct ibv_qp *make_qp(const struct rig *rig, enum ibv_qp_type type, struct ibv_cq *send_cq,
		       struct ibv_cq *recv_cq, struct ibv_srq *srq);
void start_qp(const struct rig *rig, struct ibv_qp *qp, const struct ibv_qp *peer);
void post_receive(const struct rig *rig, struct ibv_qp *qp);
void post_send(const struct rig *rig, struct ibv_qp *qp, struct ibv_send_wr wr);
struct ibv_wc next_completion(struct ibv_cq *cq);
enum ibv_event_type next_event(const struct rig *rig);
int command(int fd, uint32_t code, const void *request, size_t request_size, size_t response_size);

/* rig.c: an agent with a file of its own */
#define VENDOR_CLASS	0x30
#define VENDOR_HEADERS	40
#define MAD_SIZE	256

struct mad {
	struct ib_user_mad_hdr to;
	uint8_t base_version, class, class_version, method;
	uint32_t status, tid_high, tid, attribute, modifier;
	uint8_t rmpp_version, rmpp_type, rmpp_flags, rmpp_status;
	__be32 segment, length;
	uint8_t reserved, oui[3];
	uint8_t data[100000];
};

enum { GET = 0x01, GET_RESPONSE = 0x81 };
enum { RMPP_DATA = 1, RMPP_ACK, RMPP_STOP, RMPP_ABORT };
enum { RMPP_ACTIVE = 1, RMPP_FIRST = 2, RMPP_LAST = 4 };
enum { CLIENT = 0, SERVER = 1, OWN_RMPP = 2 };

int open_agent(unsigned int role);
void address_request(struct mad *mad, uint32_t tid, uint32_t timeout_ms);
ssize_t write_mad(int fd, const struct mad *mad, size_t size);
size_t read_mad(int fd, struct mad *mad);

#endif
