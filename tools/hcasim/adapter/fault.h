/* SPDX-License-Identifier: GPL-2.0 */
/* Faults, injected from outside the guest. */
#ifndef HCASIM_ADAPTER_FAULT_H
#define HCASIM_ADAPTER_FAULT_H

#include <stdio.h>

#include "core/hca.h"

enum command_fault {
	COMMAND_RUNS,
	COMMAND_FAILS,
	COMMAND_HANGS,
};

/* Returns NULL, or what is wrong with the request. */
const char *fault_inject(struct hcasim *hca, const char *request);
/* Prints the requests that are armed or in force, as JSON strings between commas. */
void fault_print_armed(const struct hcasim *hca, FILE *stream);
/* Counts and logs a firmware command that is about to run. */
enum command_fault fault_check_command(struct hcasim *hca, const char *name);

#endif
