// SPDX-License-Identifier: GPL-2.0
/* Defines the tracepoints for clients */

#include <linux/err.h>
#include <linux/sprintf.h>

static void ib_trace_name_error(char *text, size_t size, int err)
{
	if (err)
		snprintf(text, size, "%pe", ERR_PTR(err));
	else
		snprintf(text, size, "0");
}

#define CREATE_TRACE_POINTS
#include "trace.h"
