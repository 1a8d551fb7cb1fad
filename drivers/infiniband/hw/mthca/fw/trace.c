// SPDX-License-Identifier: GPL-2.0
/* The driver's tracepoints */

#include <linux/errno.h>

#include "cmd.h"

static const char *mthca_result_text(int status)
{
	if (status < 0)
		return status == -ETIMEDOUT ? "no answer" : "adapter halted";
	return mthca_status_text(status);
}

#define CREATE_TRACE_POINTS
#include "trace.h"
