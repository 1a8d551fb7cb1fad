/* SPDX-License-Identifier: GPL-2.0 */
/* The InfiniHost family: MT23108, MT25208 and MT25204. */
#ifndef HCASIM_INFINIHOST_INFINIHOST_H
#define HCASIM_INFINIHOST_INFINIHOST_H

#include "core/chip.h"

const struct hcasim_chip *infinihost_find_chip(const char *name);

#endif
