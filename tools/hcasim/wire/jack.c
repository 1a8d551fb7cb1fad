// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "jack.h"
#include "socket.h"

void hcasim_jack_init(struct hcasim_jack *jack, const char *path, bool listens)
{
	*jack = (struct hcasim_jack) {
		.path = path,
		.listener = listens ? hcasim_listen(path) : -1,
		.cable.socket = -1,
	};
}

static int accept_cable(struct hcasim_jack *jack)
{
	int end = accept4(jack->listener, NULL, NULL, SOCK_CLOEXEC);

	if (end < 0 || jack->cable.socket < 0)
		return end;
	warnx("%s has a cable already, and refuses a second", jack->path);
	close(end);
	return -1;
}

static int connect_cable(struct hcasim_jack *jack)
{
	int end = hcasim_connect(jack->path), error = end < 0 ? errno : 0;

	if (error && error != jack->error)
		warn("waiting for %s", jack->path);
	jack->error = error;
	return end;
}

bool hcasim_jack_plug(struct hcasim_jack *jack)
{
	int end = jack->listener >= 0 ? accept_cable(jack) : connect_cable(jack);

	if (end >= 0)
		jack->cable = (struct hcasim_cable) { end, .capture = jack->cable.capture };
	return end >= 0;
}

size_t hcasim_jack_receive(struct hcasim_jack *jack, uint8_t frame[HCASIM_MAX_FRAME])
{
	size_t length = hcasim_cable_receive(&jack->cable, frame);

	if (length && jack->cable.cut) {
		close(jack->cable.socket);
		jack->cable.socket = -1;
	}
	return length;
}
