// SPDX-License-Identifier: GPL-2.0
/* The log, and allocation. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "hca.h"

static void __attribute__((format(printf, 3, 0)))
log_line(struct hcasim *hca, const char *kind, const char *format, va_list arguments)
{
	char line[320];
	int used = snprintf(line, sizeof(line), "%s: ", kind);

	vsnprintf(line + used, sizeof(line) - used, format, arguments);
	hca->host->log(hca->opaque, line);
}

void log_as(struct hcasim *hca, const char *kind, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	log_line(hca, kind, format, arguments);
	va_end(arguments);
}

/* The driver did something that silicon need not tolerate. */
void violation(struct hcasim *hca, const char *format, ...)
{
	va_list arguments;

	hca->counters.violations++;
	va_start(arguments, format);
	log_line(hca, "violation", format, arguments);
	va_end(arguments);
}

/* Explains an error that the architecture defines, which a syndrome alone does not. */
void note(struct hcasim *hca, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	log_line(hca, "note", format, arguments);
	va_end(arguments);
}

/* Hardware cannot run out of the host's memory, so there is no failure to model. */
void *zalloc(size_t count, size_t size)
{
	void *memory = calloc(count, size);

	if (!memory) {
		fputs("hcasim: out of memory\n", stderr);
		abort();
	}
	return memory;
}
