// SPDX-License-Identifier: GPL-2.0
/* How a firmware command fails. */
#include <stdarg.h>
#include <stdio.h>

#include "core/hca.h"

#include "command.h"

enum status command_reject(struct hcasim *hca, const struct command *cmd, enum status status,
			   const char *format, ...)
{
	va_list arguments;
	char reason[200];

	va_start(arguments, format);
	vsnprintf(reason, sizeof(reason), format, arguments);
	va_end(arguments);
	violation(hca, "%s (modifier %#x) fails with status %#04x: %s", cmd->name, cmd->modifier,
		  status, reason);
	return status;
}

enum status command_teardown_status(const struct hcasim *hca)
{
	return has_quirk(hca, QUIRK_TEARDOWN_ERRORS) ? STATUS_INTERNAL_ERR : STATUS_OK;
}
