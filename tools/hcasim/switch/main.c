// SPDX-License-Identifier: GPL-2.0
/* The switch as a program, whose cables are inherited sockets.  It ends with the last of them. */
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <time.h>

#include "wire/cable.h"

#include "switch.h"

#define MILLISECOND		1000000
#define ROUNDS_PER_BATCH	32

/* Port n has cables[n - 1]. */
static struct hcasim_cable cables[SWITCH_MAX_PORTS];
static struct pollfd watched[SWITCH_MAX_PORTS];
static unsigned int ports;

static bool host_transmit(void *opaque, unsigned int port, const void *frame, size_t length)
{
	return hcasim_cable_send(&cables[port - 1], frame, length);
}

static void host_log(void *opaque, unsigned int port, const char *event)
{
	fprintf(stderr, "switch: port %u: %s\n", port, event);
}

static const struct switch_host host = { .transmit = host_transmit, .log = host_log };

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000ULL * MILLISECOND + time.tv_nsec;
}

/* Returns false when no cable is left. */
static bool wait_for_work(const struct ibswitch *sw, uint64_t deadline)
{
	uint64_t start = now(), left = deadline > start ? deadline - start : 0;
	bool any = false;

	for (unsigned int i = 0; i < ports; i++) {
		watched[i].events = (short)((switch_has_room(sw, i + 1) ? POLLIN : 0) |
					    (cables[i].full ? POLLOUT : 0));
		/* A hang-up would be reported even to a port that cannot read yet. */
		watched[i].fd = watched[i].events && !cables[i].cut ? cables[i].socket : -1;
		cables[i].full = false;
		any |= !cables[i].cut;
	}
	if (any)
		poll(watched, ports,
		     deadline == HCASIM_NEVER ? -1 : (int)((left + MILLISECOND - 1) / MILLISECOND));
	return any;
}

/* One frame from each port in turn, so that a busy one cannot crowd out the others. */
static void receive_round(struct ibswitch *sw)
{
	uint8_t frame[HCASIM_MAX_FRAME];

	for (unsigned int i = 0; i < ports; i++) {
		size_t length;

		if (!(watched[i].revents & ~POLLOUT) || !switch_has_room(sw, i + 1))
			continue;
		length = hcasim_cable_receive(&cables[i], frame);
		if (length)
			switch_receive(sw, i + 1, frame, length);
		else
			watched[i].revents = 0;
	}
}

static bool parse_number(const char *text, int base, uint64_t *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, base);
	return !errno && end != text && !*end && *text != '-';
}

static bool plug_in(struct hcasim_cable *cable, const char *text)
{
	socklen_t size = sizeof(int);
	uint64_t number;
	int type;

	if (!parse_number(text, 10, &number) || number > INT32_MAX)
		return false;
	cable->socket = (int)number;
	return !getsockopt(cable->socket, SOL_SOCKET, SO_TYPE, &type, &size) &&
	       type == SOCK_SEQPACKET;
}

int main(int argc, char **argv)
{
	struct ibswitch *sw;
	uint64_t guid;

	if (argc < 3 || argc - 2 > SWITCH_MAX_PORTS || !parse_number(argv[1], 16, &guid) || !guid) {
		fprintf(stderr,
			"usage: switch GUID DESCRIPTOR..., with a GUID in hex and 1 to %d cables\n",
			SWITCH_MAX_PORTS);
		return EXIT_FAILURE;
	}
	for (ports = 0; (int)ports < argc - 2; ports++) {
		if (!plug_in(&cables[ports], argv[ports + 2])) {
			fprintf(stderr,
				"switch: '%s' is not the descriptor of a SOCK_SEQPACKET socket\n",
				argv[ports + 2]);
			return EXIT_FAILURE;
		}
	}
	sw = switch_create(guid, ports, &host, NULL);
	if (!sw) {
		perror("switch");
		return EXIT_FAILURE;
	}

	while (wait_for_work(sw, switch_run(sw, now())))
		for (int round = 0; round < ROUNDS_PER_BATCH; round++)
			receive_round(sw);
	switch_destroy(sw);
	return EXIT_SUCCESS;
}
