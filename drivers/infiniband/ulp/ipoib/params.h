/* SPDX-License-Identifier: GPL-2.0 */
/* The module parameters, and the limits that have none */
#ifndef IPOIB_PARAMS_H
#define IPOIB_PARAMS_H

/* For each interface */
#define IPOIB_MAX_DESTS		16384
#define IPOIB_MAX_INBOUND	4096
#define IPOIB_MAX_QUEUED	4096
/* Packets that wait for one destination's path, group or connection */
#define IPOIB_MAX_DEST_QUEUED	256
/* For each port */
#define IPOIB_MAX_CHILDREN	256

extern unsigned int ipoib_send_queue_size;
extern unsigned int ipoib_recv_queue_size;

void ipoib_adjust_params(void);

#endif
