// SPDX-License-Identifier: GPL-2.0
/* hcasim-control: sends one request to a server's control socket, and prints the reply. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "wire/socket.h"

#include "control.h"

#define REPLY_MILLISECONDS 30000

int main(int argc, char **argv)
{
	char message[CONTROL_MAX_MESSAGE] = {};
	struct pollfd server = { .events = POLLIN };
	size_t length = 0;
	ssize_t received;

	if (argc < 3) {
		fputs("usage: hcasim-control SOCKET counters|status|fault NAME [ARGUMENT]\n", stderr);
		return 2;
	}
	for (int i = 2; i < argc && length < sizeof(message); i++)
		length += snprintf(message + length, sizeof(message) - length, "%s%s",
				   i > 2 ? " " : "", argv[i]);

	server.fd = hcasim_connect(argv[1]);
	if (server.fd < 0 || send(server.fd, message, strlen(message), MSG_NOSIGNAL) < 0)
		err(EXIT_FAILURE, "cannot reach a control socket at %s", argv[1]);
	poll(&server, 1, REPLY_MILLISECONDS);
	received = recv(server.fd, message, sizeof(message) - 1, 0);
	if (received <= 0)
		errx(EXIT_FAILURE, "the server does not answer");
	message[received] = '\0';

	if (!strncmp(message, CONTROL_ERROR, strlen(CONTROL_ERROR)))
		errx(EXIT_FAILURE, "%s", message + strlen(CONTROL_ERROR));
	puts(message);
	return EXIT_SUCCESS;
}
