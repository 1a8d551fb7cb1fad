// SPDX-License-Identifier: GPL-2.0
/* The switch as a program, with a named socket for each port. */
#include <err.h>
#include <getopt.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "wire/guid.h"
#include "wire/jack.h"

#include "switch.h"

#define MILLISECOND		1000000
#define ROUNDS_PER_BATCH	32
#define DEFAULT_GUID		0x0002c90200400000

/* Port n has jacks[n - 1]. */
static struct hcasim_jack jacks[SWITCH_MAX_PORTS];
static struct {
	struct pollfd cable, listener;
} watched[SWITCH_MAX_PORTS];
static unsigned int ports;

static bool host_transmit(void *opaque, unsigned int port, const void *frame, size_t length)
{
	return hcasim_cable_send(&jacks[port - 1].cable, frame, length);
}

static void host_log(void *opaque, unsigned int port, const char *event)
{
	warnx("port %u: %s", port, event);
}

static const struct switch_host host = { .transmit = host_transmit, .log = host_log };

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000ULL * MILLISECOND + time.tv_nsec;
}

static void wait_for_work(const struct ibswitch *sw, uint64_t deadline)
{
	uint64_t start = now(), left = deadline > start ? deadline - start : 0;

	for (unsigned int i = 0; i < ports; i++) {
		struct hcasim_cable *cable = &jacks[i].cable;
		short events = (short)((switch_has_room(sw, i + 1) ? POLLIN : 0) |
				       (cable->full ? POLLOUT : 0));

		/* A hang-up would be reported even to a port that cannot read yet. */
		watched[i].cable = (struct pollfd) { events ? cable->socket : -1, events, 0 };
		watched[i].listener = (struct pollfd) { jacks[i].listener, POLLIN, 0 };
		cable->full = false;
	}
	poll(&watched[0].cable, 2UL * ports,
	     deadline == HCASIM_NEVER ? -1 : (int)((left + MILLISECOND - 1) / MILLISECOND));
}

/* One frame from each port in turn, so that a busy one cannot crowd out the others. */
static void receive_round(struct ibswitch *sw)
{
	uint8_t frame[HCASIM_MAX_FRAME];

	for (unsigned int i = 0; i < ports; i++) {
		size_t length;

		if (!(watched[i].cable.revents & ~POLLOUT) || !switch_has_room(sw, i + 1))
			continue;
		length = hcasim_jack_receive(&jacks[i], frame);
		if (length)
			switch_receive(sw, i + 1, frame, length);
		else
			watched[i].cable.revents = 0;
	}
}

static void __attribute__((noreturn)) usage(int status)
{
	fputs("usage: hcasim-switch [--guid GUID] SOCKET...\n", status ? stderr : stdout);
	exit(status);
}

static uint64_t parse_options(int argc, char **argv)
{
	static const struct option known[] = {
		{ "guid", required_argument, NULL, 'g' }, { "help", no_argument, NULL, 'h' }, {}
	};
	uint64_t guid = DEFAULT_GUID;
	int option;

	while ((option = getopt_long(argc, argv, "h", known, NULL)) != -1) {
		if (option != 'g')
			usage(option == 'h' ? 0 : 2);
		guid = parse_guid(optarg);
		if (!guid)
			errx(2, NOT_A_GUID, optarg);
	}
	if (optind == argc)
		usage(2);
	if (argc - optind > SWITCH_MAX_PORTS)
		errx(2, "a switch has at most %d ports", SWITCH_MAX_PORTS);
	return guid;
}

int main(int argc, char **argv)
{
	uint64_t guid = parse_options(argc, argv);
	struct ibswitch *sw;

	for (; optind < argc; optind++)
		hcasim_jack_init(&jacks[ports++], argv[optind], true);
	sw = switch_create(guid, ports, &host, NULL);
	if (!sw)
		err(EXIT_FAILURE, "cannot make the switch");

	for (;;) {
		wait_for_work(sw, switch_run(sw, now()));
		for (int round = 0; round < ROUNDS_PER_BATCH; round++)
			receive_round(sw);
		for (unsigned int i = 0; i < ports; i++)
			if (watched[i].listener.revents && hcasim_jack_plug(&jacks[i]))
				switch_plug(sw, i + 1);
	}
}
