/* SPDX-License-Identifier: GPL-2.0 */
/* Named Unix sockets for the programs.  A name that cannot be used ends the program. */
#ifndef HCASIM_WIRE_SOCKET_H
#define HCASIM_WIRE_SOCKET_H

/* Removes a socket that a dead program has left at the path. */
void hcasim_free_path(const char *path);

/* Each returns a SOCK_SEQPACKET socket that does not block.  connect may return -1. */
int hcasim_listen(const char *path);
int hcasim_connect(const char *path);

#endif
