/* SPDX-License-Identifier: GPL-2.0 */
/* What an input can do to an adapter. */
#ifndef HCASIM_FUZZ_ACTIONS_H
#define HCASIM_FUZZ_ACTIONS_H

#include "input.h"

void act(struct input *input);

#endif
