// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "socket.h"

static struct sockaddr_un address_of(const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	size_t length = strlen(path);

	if (!length || length >= sizeof(address.sun_path))
		errx(EXIT_FAILURE, "'%s': a socket's path has 1 to %zu bytes", path,
		     sizeof(address.sun_path) - 1);
	memcpy(address.sun_path, path, length);
	return address;
}

static int connect_as(int type, const char *path)
{
	struct sockaddr_un address = address_of(path);
	int end = socket(AF_UNIX, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	int error;

	if (end < 0 || !connect(end, (struct sockaddr *)&address, sizeof(address)))
		return end;
	error = errno;
	close(end);
	errno = error;
	return -1;
}

void hcasim_free_path(const char *path)
{
	/* No listener has this type, so one that lives is found without being disturbed. */
	int probe = connect_as(SOCK_DGRAM, path), error = errno;
	struct stat file;

	if (lstat(path, &file))
		return;
	if (!S_ISSOCK(file.st_mode))
		errx(EXIT_FAILURE, "%s exists, and is not a socket", path);
	if (probe >= 0 || error != ECONNREFUSED)
		errx(EXIT_FAILURE, "%s is in use", path);
	unlink(path);
}

int hcasim_listen(const char *path)
{
	struct sockaddr_un address = address_of(path);
	int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	hcasim_free_path(path);
	if (listener < 0 || bind(listener, (struct sockaddr *)&address, sizeof(address)) ||
	    listen(listener, SOMAXCONN))
		err(EXIT_FAILURE, "cannot listen on %s", path);
	return listener;
}

int hcasim_connect(const char *path)
{
	return connect_as(SOCK_SEQPACKET, path);
}
