/* SPDX-License-Identifier: GPL-2.0 */
/* Inputs for a pair of ConnectX adapters. */
#ifndef HCASIM_FUZZ_CONNECTX_H
#define HCASIM_FUZZ_CONNECTX_H

#include "input.h"

void cx_collect_examples(void);
void cx_play(struct input *input);

#endif
