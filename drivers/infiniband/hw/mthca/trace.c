// SPDX-License-Identifier: GPL-2.0
/* The driver's tracepoints */

#include "mthca.h"

static const char *result_text(const struct mthca_dev *dev, int err)
{
	if (err)
		return err == -ETIMEDOUT ? "no answer" : "adapter halted";
	return mthca_status_text(dev->cmd.status);
}

#define CREATE_TRACE_POINTS
#include "trace.h"
