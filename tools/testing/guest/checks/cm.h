/* SPDX-License-Identifier: GPL-2.0 */
/* The commands of /dev/infiniband/rdma_cm. $ADDRESS names an IPoIB interface, or a peer's. */
#ifndef CHECKS_CM_H
#define CHECKS_CM_H

#include <arpa/inet.h>
#include <rdma/rdma_user_cm.h>

#include "checks.h"

#define CM(name)	RDMA_USER_CM_CMD_##name
#define CM_TIMEOUT_MS	10000

enum {
	ADDR_RESOLVED, ADDR_ERROR, ROUTE_RESOLVED, ROUTE_ERROR, CONNECT_REQUEST, CONNECT_RESPONSE,
	CONNECT_ERROR, UNREACHABLE, REJECTED, ESTABLISHED, DISCONNECTED, DEVICE_REMOVAL,
	MULTICAST_JOIN, MULTICAST_ERROR, ADDR_CHANGE, TIMEWAIT_EXIT,
};

/* Those that return an int give -1 and errno on failure. */
int cm_open(void);
int cm_command(int fd, uint32_t code, const void *request, size_t in, size_t out);
struct sockaddr_in cm_address(const char *host, uint16_t port);
int cm_create(int fd, uint16_t space);
int cm_destroy(int fd, uint32_t id);
int cm_set_option(int fd, uint32_t id, uint32_t name, int value);
int cm_bind(int fd, uint32_t id, struct sockaddr_in address);
int cm_listen(int fd, uint32_t id, uint32_t backlog);
int cm_resolve(int fd, uint32_t id, struct sockaddr_in peer, uint32_t timeout_ms);
int cm_resolve_route(int fd, uint32_t id, uint32_t timeout_ms);
int cm_connect(int fd, uint32_t id, const char *text);
int cm_accept(int fd, uint32_t id, const char *text);
int cm_confirm(int fd, uint32_t id);
int cm_disconnect(int fd, uint32_t id);
int cm_join(int fd, uint32_t id, struct sockaddr_in group);
int cm_leave(int fd, uint32_t handle);
int cm_migrate(int to, int from, uint32_t id);
int cm_try_event(int fd, struct rdma_ucm_event_resp *event);

/* These must succeed. */
struct rdma_ucm_event_resp cm_next(int fd);
struct rdma_ucm_event_resp cm_expect(int fd, uint32_t type);
uint32_t cm_listener(int fd, struct sockaddr_in address, uint32_t backlog);
uint32_t cm_routed(int fd, uint16_t space, struct sockaddr_in peer);

#endif
