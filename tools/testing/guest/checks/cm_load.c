// SPDX-License-Identifier: GPL-2.0
/* The two ends of the benchmark of connections */

#include "cm.h"

#define PORT	7472

/* Accepts until it is killed. */
CHECK(cm_serve)
{
	int fd = cm_open();

	cm_listener(fd, cm_address("0.0.0.0", PORT), 0);
	MUST(!fcntl(fd, F_SETFL, 0));
	puts("ready");
	for (;;) {
		struct rdma_ucm_event_resp event = cm_next(fd);

		if (event.event == CONNECT_REQUEST)
			MUST(!cm_accept(fd, event.id, ""));
		else if (event.event == DISCONNECTED)
			MUST(!cm_disconnect(fd, event.id) && cm_destroy(fd, event.id) > 0);
		else
			MUST(event.event == ESTABLISHED);
	}
}

static uint32_t open_connection(int fd)
{
	uint32_t id = cm_routed(fd, RDMA_PS_TCP, cm_address(NULL, PORT));

	MUST(!cm_connect(fd, id, ""));
	cm_expect(fd, CONNECT_RESPONSE);
	MUST(!cm_confirm(fd, id));
	return id;
}

/* Reads lines of two numbers: how many more to keep open, and how many to open and close. */
CHECK(cm_call)
{
	int fd = cm_open();
	char line[64];

	MUST(!fcntl(fd, F_SETFL, 0));
	puts("ready");
	while (fgets(line, sizeof(line), stdin)) {
		char *rest;

		for (long keep = strtol(line, &rest, 10); keep; keep--)
			open_connection(fd);
		for (long cycles = strtol(rest, NULL, 10); cycles; cycles--) {
			uint32_t id = open_connection(fd);

			MUST(!cm_disconnect(fd, id));
			cm_expect(fd, DISCONNECTED);
			MUST(cm_destroy(fd, id) > 0);
		}
		puts("done");
	}
}
