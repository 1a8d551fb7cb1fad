/* SPDX-License-Identifier: GPL-2.0 */
/* A neighbour's path. The caller has the interface's mutex. */
#ifndef IPOIB_PATH_H
#define IPOIB_PATH_H

#include "dest.h"

int ipoib_serve_neighbour(struct ipoib_dest *dest);
void ipoib_release_neighbour(struct ipoib_dest *dest);

#endif
