// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "serve.h"

#define SECOND			1000000000
#define CONNECT_INTERVAL	SECOND
#define MESSAGES_PER_BATCH	64
#define FRAMES_PER_BATCH	256

/* One array for poll() */
struct watched {
	struct pollfd listener, client;
	struct {
		struct pollfd listener, cable;
	} ports[HCASIM_MAX_PORTS];
	struct control control;
};

static bool is_to_connect(const struct hcasim_jack *jack)
{
	return jack->path && jack->listener < 0 && jack->cable.socket < 0;
}

static void wait_until(uint64_t deadline, struct function *function, struct watched *watched)
{
	uint64_t now = monotonic_time(), left;
	struct timespec timeout;

	for (int i = 0; i < HCASIM_MAX_PORTS; i++) {
		struct hcasim_jack *jack = &function->jacks[i];

		watched->ports[i].listener = (struct pollfd) { jack->listener, POLLIN, 0 };
		watched->ports[i].cable = (struct pollfd) {
			jack->cable.socket, (short)(POLLIN | (jack->cable.full ? POLLOUT : 0)), 0
		};
		jack->cable.full = false;
	}
	left = function->has_work || deadline < now ? 0 : deadline - now;
	timeout = (struct timespec) { (time_t)(left / SECOND), (long)(left % SECOND) };
	ppoll((struct pollfd *)watched, sizeof(*watched) / sizeof(struct pollfd), &timeout, NULL);
}

static void serve_ports(struct function *function, const struct watched *watched, bool may_connect)
{
	uint8_t frame[HCASIM_MAX_FRAME];

	for (unsigned int i = 0; i < function->chip->ports; i++) {
		struct hcasim_jack *jack = &function->jacks[i];

		for (int n = 0; watched->ports[i].cable.revents && n < FRAMES_PER_BATCH; n++) {
			size_t length = hcasim_jack_receive(jack, frame);

			if (!length)
				break;
			hcasim_receive(function->hca, i + 1, frame, length);
		}
		if ((watched->ports[i].listener.revents || (may_connect && is_to_connect(jack))) &&
		    hcasim_jack_plug(jack))
			hcasim_plug(function->hca, i + 1);
	}
}

static void accept_client(struct function *function, struct watched *watched)
{
	int second;

	if (watched->client.fd >= 0) {
		second = accept(watched->listener.fd, NULL, NULL);
		if (second >= 0) {
			warnx("the adapter is in a VM already, and refuses a second client");
			close(second);
		}
	} else if (vfu_attach_ctx(function->context)) {
		warn("a client failed to agree on the protocol");
	} else {
		warnx("a client has connected");
		watched->client.fd = vfu_get_poll_fd(function->context);
	}
}

/* Returns false if the connection has ended. */
static bool serve_messages(struct function *function)
{
	int served = 1;

	for (int n = 0; served > 0 && n < MESSAGES_PER_BATCH; n++)
		served = vfu_run_ctx(function->context);
	if (served < 0 && errno == ENOTCONN)
		warnx("the client has gone");
	else if (served < 0)
		warn("dropped the client");
	return served >= 0;
}

void serve_one_client(struct function *function, const struct control *control)
{
	struct watched watched = {
		.listener = { vfu_get_poll_fd(function->context), POLLIN, 0 },
		.client = { -1, POLLIN, 0 },
		.control = *control,
	};
	uint64_t next_connect = 0;

	for (;;) {
		uint64_t deadline;
		bool may_connect;

		function->has_work = false;
		deadline = hcasim_run(function->hca);
		wait_until(deadline < next_connect ? deadline : next_connect, function, &watched);

		if (watched.client.revents || watched.listener.revents) {
			alarm(STALL_SECONDS);
			if (watched.client.revents && !serve_messages(function))
				return;
			/* A client that has just gone is to be found first. */
			if (!watched.client.revents)
				accept_client(function, &watched);
			alarm(0);
		}
		may_connect = monotonic_time() >= next_connect;
		if (may_connect)
			next_connect = monotonic_time() + CONNECT_INTERVAL;
		serve_ports(function, &watched, may_connect);
		control_serve(&watched.control, function->hca);
	}
}
