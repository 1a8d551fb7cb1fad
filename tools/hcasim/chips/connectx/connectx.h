/* SPDX-License-Identifier: GPL-2.0 */
/* The ConnectX family. */
#ifndef HCASIM_CONNECTX_CONNECTX_H
#define HCASIM_CONNECTX_CONNECTX_H

#include "core/chip.h"

/* Returns NULL for a name that is not of this family. */
const struct hcasim_chip *connectx_find_chip(const char *name);

#endif
