// SPDX-License-Identifier: GPL-2.0
/* The commands of /dev/infiniband/rdma_cm. Its connections have no QPs, only numbers. */

#include "cm.h"

#define SEND(fd, code, request, out)	cm_command(fd, CM(code), &(request), sizeof(request), out)

int cm_open(void)
{
	int fd = open("/dev/infiniband/rdma_cm", O_RDWR | O_NONBLOCK);

	MUST(fd >= 0);
	return fd;
}

int cm_command(int fd, uint32_t code, const void *request, size_t in, size_t out)
{
	struct {
		struct rdma_ucm_cmd_hdr hdr;
		uint8_t body[512];
	} message = { .hdr = { code, in, out } };

	memcpy(message.body, request, in);
	return write(fd, &message, sizeof(message.hdr) + in) < 0 ? -1 : 0;
}

/* Without a host, it is $ADDRESS. */
struct sockaddr_in cm_address(const char *host, uint16_t port)
{
	struct sockaddr_in address = { .sin_family = AF_INET, .sin_port = htons(port) };

	host = host ? host : getenv("ADDRESS");
	MUST(host && inet_aton(host, &address.sin_addr));
	return address;
}

int cm_create(int fd, uint16_t space)
{
	uint32_t id = 0;
	struct rdma_ucm_create_id request = { .uid = 1, .response = (uintptr_t)&id, .ps = space };

	return SEND(fd, CREATE_ID, request, sizeof(id)) ? -1 : (int)id;
}

/* Returns the number of its events that were read. */
int cm_destroy(int fd, uint32_t id)
{
	uint32_t events = 0;
	struct rdma_ucm_destroy_id request = { .response = (uintptr_t)&events, .id = id };

	return SEND(fd, DESTROY_ID, request, sizeof(events)) ? -1 : (int)events;
}

int cm_set_option(int fd, uint32_t id, uint32_t name, int value)
{
	struct rdma_ucm_set_option request = {
		.optval = (uintptr_t)&value, .id = id, .optname = name, .optlen = sizeof(value),
	};

	return SEND(fd, SET_OPTION, request, 0);
}

int cm_bind(int fd, uint32_t id, struct sockaddr_in address)
{
	struct rdma_ucm_bind request = { .id = id, .addr_size = sizeof(address) };

	memcpy(&request.addr, &address, sizeof(address));
	return SEND(fd, BIND, request, 0);
}

int cm_listen(int fd, uint32_t id, uint32_t backlog)
{
	struct rdma_ucm_listen request = { id, backlog };

	return SEND(fd, LISTEN, request, 0);
}

int cm_resolve(int fd, uint32_t id, struct sockaddr_in peer, uint32_t timeout_ms)
{
	struct rdma_ucm_resolve_addr request = {
		.id = id, .timeout_ms = timeout_ms, .dst_size = sizeof(peer),
	};

	memcpy(&request.dst_addr, &peer, sizeof(peer));
	return SEND(fd, RESOLVE_ADDR, request, 0);
}

int cm_resolve_route(int fd, uint32_t id, uint32_t timeout_ms)
{
	struct rdma_ucm_resolve_route request = { id, timeout_ms };

	return SEND(fd, RESOLVE_ROUTE, request, 0);
}

static struct rdma_ucm_conn_param terms(const char *text)
{
	static uint32_t last_qpn;
	struct rdma_ucm_conn_param param = {
		.qp_num = (getpid() % 256) << 16 | ++last_qpn % 0x10000,
		.private_data_len = strlen(text), .responder_resources = 2, .initiator_depth = 3,
		.valid = 1,
	};

	memcpy(param.private_data, text, param.private_data_len);
	return param;
}

int cm_connect(int fd, uint32_t id, const char *text)
{
	struct rdma_ucm_connect request = { .conn_param = terms(text), .id = id };

	return SEND(fd, CONNECT, request, 0);
}

int cm_accept(int fd, uint32_t id, const char *text)
{
	struct rdma_ucm_accept request = { .uid = 2, .conn_param = terms(text), .id = id };

	return SEND(fd, ACCEPT, request, 0);
}

int cm_confirm(int fd, uint32_t id)
{
	struct rdma_ucm_accept request = { .id = id };

	return SEND(fd, ACCEPT, request, 0);
}

int cm_disconnect(int fd, uint32_t id)
{
	return SEND(fd, DISCONNECT, id, 0);
}

int cm_join(int fd, uint32_t id, struct sockaddr_in group)
{
	uint32_t handle = 0;
	struct rdma_ucm_join_mcast request = {
		.response = (uintptr_t)&handle, .uid = 3, .id = id, .addr_size = sizeof(group),
	};

	memcpy(&request.addr, &group, sizeof(group));
	return SEND(fd, JOIN_MCAST, request, sizeof(handle)) ? -1 : (int)handle;
}

int cm_leave(int fd, uint32_t handle)
{
	uint32_t events = 0;
	struct rdma_ucm_destroy_id request = { .response = (uintptr_t)&events, .id = handle };

	return SEND(fd, LEAVE_MCAST, request, sizeof(events)) ? -1 : (int)events;
}

int cm_migrate(int to, int from, uint32_t id)
{
	uint32_t events = 0;
	struct rdma_ucm_migrate_id request = { (uintptr_t)&events, id, from };

	return SEND(to, MIGRATE_ID, request, sizeof(events)) ? -1 : (int)events;
}

int cm_try_event(int fd, struct rdma_ucm_event_resp *event)
{
	struct rdma_ucm_get_event request = { (uintptr_t)event };

	memset(event, 0, sizeof(*event));
	return SEND(fd, GET_EVENT, request, sizeof(*event));
}

struct rdma_ucm_event_resp cm_next(int fd)
{
	struct rdma_ucm_event_resp event;

	while (cm_try_event(fd, &event)) {
		MUST(errno == EAGAIN);
		await_input(fd);
	}
	return event;
}

struct rdma_ucm_event_resp cm_expect(int fd, uint32_t type)
{
	struct rdma_ucm_event_resp event = cm_next(fd);

	if (event.event != type)
		fprintf(stderr, "event %u with status %d, in place of %u\n", event.event,
			(int)event.status, type);
	MUST(event.event == type);
	return event;
}

uint32_t cm_listener(int fd, struct sockaddr_in address, uint32_t backlog)
{
	int id = cm_create(fd, RDMA_PS_TCP);

	MUST(id >= 0 && !cm_bind(fd, id, address) && !cm_listen(fd, id, backlog));
	return id;
}

uint32_t cm_routed(int fd, uint16_t space, struct sockaddr_in peer)
{
	int id = cm_create(fd, space);

	MUST(id >= 0 && !cm_resolve(fd, id, peer, CM_TIMEOUT_MS));
	cm_expect(fd, ADDR_RESOLVED);
	MUST(!cm_resolve_route(fd, id, CM_TIMEOUT_MS));
	cm_expect(fd, ROUTE_RESOLVED);
	return id;
}
