// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "wire/socket.h"

#include "control.h"

#define FAULT "fault "

void control_init(struct control *control, const char *path)
{
	control->listener = (struct pollfd) { path ? hcasim_listen(path) : -1, POLLIN, 0 };
	for (int i = 0; i < CONTROL_CALLERS; i++)
		control->callers[i] = (struct pollfd) { -1, POLLIN, 0 };
}

static void inject(struct hcasim *hca, const char *fault, char *reply, size_t size)
{
	const char *problem = hcasim_inject_fault(hca, fault);

	if (problem)
		snprintf(reply, size, CONTROL_ERROR "cannot inject '%s': %s", fault, problem);
	else
		snprintf(reply, size, "ok");
}

static void answer(int caller, struct hcasim *hca)
{
	char request[256] = {}, reply[CONTROL_MAX_MESSAGE];
	ssize_t length = recv(caller, request, sizeof(request) - 1, MSG_TRUNC);

	request[strcspn(request, "\r\n")] = '\0';

	if (length >= (ssize_t)sizeof(request))
		snprintf(reply, sizeof(reply), CONTROL_ERROR "the request is too long");
	else if (!strcmp(request, "counters"))
		hcasim_format_counters(hca, reply, sizeof(reply));
	else if (!strcmp(request, "status"))
		hcasim_format_status(hca, reply, sizeof(reply));
	else if (!strncmp(request, FAULT, strlen(FAULT)))
		inject(hca, request + strlen(FAULT), reply, sizeof(reply));
	else
		snprintf(reply, sizeof(reply), "%s",
			 CONTROL_ERROR "the requests are counters, status and fault NAME [ARGUMENT]");
	send(caller, reply, strlen(reply), MSG_NOSIGNAL);
}

static void hang_up(struct pollfd *caller)
{
	if (caller->fd >= 0)
		close(caller->fd);
	caller->fd = -1;
}

void control_serve(struct control *control, struct hcasim *hca)
{
	static unsigned int accepted;
	struct pollfd *oldest = &control->callers[accepted % CONTROL_CALLERS];

	for (int i = 0; i < CONTROL_CALLERS; i++) {
		if (control->callers[i].revents) {
			answer(control->callers[i].fd, hca);
			hang_up(&control->callers[i]);
		}
	}
	/* Callers that say nothing must not keep others out. */
	if (control->listener.revents) {
		hang_up(oldest);
		oldest->fd = accept4(control->listener.fd, NULL, NULL, SOCK_NONBLOCK);
		accepted++;
	}
}
