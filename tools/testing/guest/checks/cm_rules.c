// SPDX-License-Identifier: GPL-2.0
/* What the RDMA CM promises a process, and what it refuses */

#include "cm.h"

#define PORT		7471
#define CONSUMER_REJ	28
#define NO_LISTENER	8

/* An address beside the interface's own, which nobody has */
static struct sockaddr_in nobody(void)
{
	struct sockaddr_in address = cm_address(NULL, PORT);

	address.sin_addr.s_addr ^= htonl(0x80);
	return address;
}

CHECK(cm_framing)
{
	int fd = cm_open(), other = cm_open(), id = cm_create(fd, RDMA_PS_TCP);
	struct rdma_ucm_create_id create = { .ps = RDMA_PS_TCP };
	struct rdma_ucm_event_resp event;

	REFUSED(write(fd, "", 1), EINVAL);
	REFUSED(cm_command(fd, 1000, &create, sizeof(create), 4), EINVAL);
	REFUSED(cm_command(fd, CM(GET_OPTION), &create, sizeof(create), 4), ENOSYS);
	REFUSED(cm_command(fd, CM(CREATE_ID), &create, sizeof(create), 3), ENOSPC);
	REFUSED(cm_command(fd, CM(CREATE_ID), &create, sizeof(create), 4), EFAULT);
	REFUSED(cm_create(fd, 0x1234), EINVAL);
	REFUSED(cm_listen(fd, id + 1000, 1), ENOENT);
	REFUSED(cm_listen(other, id, 1), EINVAL);
	REFUSED(cm_set_option(fd, id, 99, 1), ENOSYS);
	REFUSED(cm_try_event(fd, &event), EAGAIN);
	REFUSED(cm_migrate(other, STDOUT_FILENO, id), EINVAL);
	MUST(cm_destroy(fd, id) == 0);
	REFUSED(cm_destroy(fd, id), ENOENT);
	MUST(!setuid(1000));
	REFUSED(cm_create(fd, RDMA_PS_TCP), EACCES);
}

CHECK(cm_ports)
{
	struct sockaddr_in own = cm_address(NULL, PORT), any = cm_address("0.0.0.0", PORT);
	int fd = cm_open(), first = cm_create(fd, RDMA_PS_TCP), second = cm_create(fd, RDMA_PS_TCP);

	REFUSED(cm_bind(fd, first, nobody()), EADDRNOTAVAIL);
	MUST(!cm_bind(fd, first, own));
	REFUSED(cm_bind(fd, first, own), EINVAL);
	REFUSED(cm_bind(fd, second, own), EADDRINUSE);
	REFUSED(cm_bind(fd, second, any), EADDRNOTAVAIL);
	MUST(!cm_bind(fd, cm_create(fd, RDMA_PS_UDP), own));

	MUST(!cm_set_option(fd, first, RDMA_OPTION_ID_REUSEADDR, 1));
	MUST(!cm_set_option(fd, second, RDMA_OPTION_ID_REUSEADDR, 1) && !cm_bind(fd, second, own));
	REFUSED(cm_listen(fd, first, 1), EADDRINUSE);
	MUST(cm_destroy(fd, second) == 0 && !cm_listen(fd, first, 1));
	second = cm_create(fd, RDMA_PS_TCP);
	MUST(!cm_set_option(fd, second, RDMA_OPTION_ID_REUSEADDR, 1));
	REFUSED(cm_bind(fd, second, own), EADDRINUSE);

	MUST(!setuid(1000));
	fd = cm_open();
	REFUSED(cm_bind(fd, cm_create(fd, RDMA_PS_TCP), cm_address(NULL, 80)), EACCES);
}

CHECK(cm_conversation)
{
	struct sockaddr_in own = cm_address(NULL, PORT);
	int near = cm_open(), far = cm_open(), third = cm_open();
	uint32_t listener = cm_listener(far, own, 1), id = cm_routed(near, RDMA_PS_TCP, own), peer;
	struct rdma_ucm_event_resp event;
	char too_long[58] = {};

	memset(too_long, 'x', sizeof(too_long) - 1);
	REFUSED(cm_connect(near, id, too_long), EINVAL);
	MUST(!cm_connect(near, id, "hello"));
	/* The unread request moves with its listener. */
	await_input(far);
	MUST(cm_migrate(third, far, listener) == 0);
	event = cm_expect(third, CONNECT_REQUEST);
	peer = event.id;
	MUST(event.uid == 1 && event.param.conn.private_data_len == 56);
	MUST(strcmp((char *)event.param.conn.private_data, "hello") == 0);
	MUST(event.param.conn.responder_resources == 3 && event.param.conn.initiator_depth == 2);

	MUST(!cm_accept(third, peer, "welcome"));
	event = cm_expect(near, CONNECT_RESPONSE);
	MUST(event.param.conn.private_data_len == 196);
	MUST(strcmp((char *)event.param.conn.private_data, "welcome") == 0);
	MUST(!cm_confirm(near, id) && cm_expect(third, ESTABLISHED).uid == 2);

	MUST(!cm_disconnect(third, peer));
	cm_expect(near, DISCONNECTED);
	MUST(!cm_disconnect(near, id) && !cm_disconnect(near, id));
	cm_expect(third, DISCONNECTED);
	cm_expect(near, TIMEWAIT_EXIT);
	MUST(cm_destroy(near, id) == 5 && cm_destroy(third, listener) == 1);
}

CHECK(cm_refusals)
{
	struct sockaddr_in own = cm_address(NULL, PORT);
	int near = cm_open(), far = cm_open();
	struct rdma_ucm_reject reject = { .private_data_len = 2, .private_data = "no" };
	struct rdma_ucm_event_resp event;
	uint32_t listener;

	MUST(!cm_connect(near, cm_routed(near, RDMA_PS_TCP, own), ""));
	MUST(cm_expect(near, REJECTED).status == NO_LISTENER);
	MUST(!cm_connect(near, cm_routed(near, RDMA_PS_UDP, own), ""));
	MUST(cm_expect(near, UNREACHABLE).status == 1);

	listener = cm_listener(far, own, 1);
	MUST(!cm_connect(near, cm_routed(near, RDMA_PS_TCP, own), ""));
	reject.id = cm_expect(far, CONNECT_REQUEST).id;
	MUST(!cm_command(far, CM(REJECT), &reject, sizeof(reject), 0));
	event = cm_expect(near, REJECTED);
	MUST(event.status == CONSUMER_REJ && event.param.conn.private_data_len == 148);
	MUST(strcmp((char *)event.param.conn.private_data, "no") == 0);

	/* A listener takes its unread requests with it. */
	MUST(!cm_connect(near, cm_routed(near, RDMA_PS_TCP, own), ""));
	await_input(far);
	MUST(cm_destroy(far, listener) == 1 && cm_expect(near, REJECTED).status == CONSUMER_REJ);
}

/* The second request is dropped, and comes again by itself. */
CHECK(cm_full_backlog)
{
	struct sockaddr_in own = cm_address(NULL, PORT), closed = cm_address(NULL, PORT + 1);
	int near = cm_open(), far = cm_open();
	uint32_t first = cm_routed(near, RDMA_PS_TCP, own), second = cm_routed(near, RDMA_PS_TCP, own);
	struct rdma_ucm_event_resp event;

	cm_listener(far, own, 1);
	MUST(!cm_connect(near, first, "1") && !cm_connect(near, second, "2"));
	await_input(far);
	MUST(!cm_connect(near, cm_routed(near, RDMA_PS_TCP, closed), ""));
	MUST(cm_expect(near, REJECTED).status == NO_LISTENER);
	MUST(cm_expect(far, CONNECT_REQUEST).param.conn.private_data[0] == '1');
	MUST(cm_expect(far, CONNECT_REQUEST).param.conn.private_data[0] == '2');
	REFUSED(cm_try_event(near, &event), EAGAIN);
}

/* A command in the wrong state changes nothing, and a step that fails can be repeated. */
CHECK(cm_steps)
{
	struct sockaddr_in own = cm_address(NULL, PORT), group = cm_address("239.1.2.3", 0);
	int fd = cm_open(), near = cm_open(), id = cm_create(fd, RDMA_PS_TCP), handle;
	uint32_t listener = cm_listener(fd, cm_address("0.0.0.0", PORT), 1);

	REFUSED(cm_resolve(fd, listener, own, CM_TIMEOUT_MS), EINVAL);
	REFUSED(cm_listen(fd, listener, 1), EINVAL);
	MUST(!cm_connect(near, cm_routed(near, RDMA_PS_TCP, own), ""));
	cm_expect(fd, CONNECT_REQUEST);

	REFUSED(cm_resolve_route(fd, id, CM_TIMEOUT_MS), EINVAL);
	REFUSED(cm_connect(fd, id, ""), EINVAL);
	REFUSED(cm_accept(fd, id, ""), EINVAL);
	MUST(!cm_resolve(fd, id, nobody(), 10));
	MUST((int)cm_expect(fd, ADDR_ERROR).status == -ETIMEDOUT);
	MUST(!cm_resolve(fd, id, own, CM_TIMEOUT_MS));
	cm_expect(fd, ADDR_RESOLVED);
	REFUSED(cm_listen(fd, id, 1), EINVAL);
	REFUSED(cm_join(fd, id, group), EINVAL);

	id = cm_create(fd, RDMA_PS_UDP);
	REFUSED(cm_join(fd, id, group), EINVAL);
	MUST(!cm_bind(fd, id, cm_address(NULL, 0)));
	handle = cm_join(fd, id, group);
	MUST(handle >= 0 && cm_expect(fd, MULTICAST_JOIN).param.ud.qkey == 0x01234567);
	MUST(cm_leave(fd, handle) == 1);
	REFUSED(cm_leave(fd, handle), ENOENT);
}

/* $ADDRESS has a neighbour entry, but no port has its GID. */
CHECK(cm_route_error)
{
	int fd = cm_open(), id = cm_create(fd, RDMA_PS_TCP), tries = 0;

	MUST(!cm_resolve(fd, id, cm_address(NULL, PORT), CM_TIMEOUT_MS));
	cm_expect(fd, ADDR_RESOLVED);
	for (int i = 0; i < 3; i++) {
		MUST(!cm_resolve_route(fd, id, CM_TIMEOUT_MS));
		MUST((int)cm_expect(fd, ROUTE_ERROR).status == -EINVAL);
	}
	/* Unread, its events reach their limit. EINVAL means that the last query is still out. */
	for (;;) {
		if (!cm_resolve_route(fd, id, CM_TIMEOUT_MS))
			tries++;
		else if (errno != EINVAL)
			break;
		MUST(tries <= 65 && !usleep(1000));
	}
	MUST(errno == ENOBUFS && tries >= 64);
}

CHECK(cm_quota)
{
	int fd, other, count = 0, id = -1, groups = 0;

	MUST(!setuid(1000));
	fd = cm_open();
	other = cm_open();
	for (int next; (next = cm_create(count % 2 ? other : fd, RDMA_PS_UDP)) >= 0; count++)
		id = count ? id : next;
	MUST(errno == ENOSPC && count == 65536);

	MUST(!cm_bind(fd, id, cm_address(NULL, 0)));
	for (struct sockaddr_in group = cm_address("239.2.0.0", 0); cm_join(fd, id, group) >= 0;) {
		group.sin_addr.s_addr = htonl(ntohl(group.sin_addr.s_addr) + 1);
		groups++;
	}
	MUST(errno == ENOSPC && groups == 4096);
	MUST(!close(other) && cm_create(fd, RDMA_PS_TCP) >= 0);
}

/* Holds a connection, a group and a wildcard listener, and reports each event from then on. */
CHECK(cm_watch)
{
	struct sockaddr_in own = cm_address(NULL, PORT);
	int fd = cm_open(), member = cm_create(fd, RDMA_PS_UDP);
	uint32_t id = cm_routed(fd, RDMA_PS_TCP, own);

	MUST(!cm_bind(fd, member, own) && cm_join(fd, member, cm_address("239.1.2.4", 0)) >= 0);
	cm_expect(fd, MULTICAST_JOIN);
	cm_listener(fd, cm_address("0.0.0.0", PORT), 1);
	MUST(!cm_connect(fd, id, "") && !cm_accept(fd, cm_expect(fd, CONNECT_REQUEST).id, ""));
	cm_expect(fd, CONNECT_RESPONSE);
	MUST(!cm_confirm(fd, id));
	cm_expect(fd, ESTABLISHED);

	puts("ready");
	for (;;) {
		struct rdma_ucm_event_resp event;

		poll(&(struct pollfd) { .fd = fd, .events = POLLIN }, 1, -1);
		MUST(!cm_try_event(fd, &event));
		if (event.event == DEVICE_REMOVAL)
			REFUSED(cm_disconnect(fd, event.id), EINVAL);
		printf("%u\n", event.event);
	}
}
