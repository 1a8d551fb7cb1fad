// SPDX-License-Identifier: GPL-2.0
/* The log, and allocation. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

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
static void *must_have(void *memory)
{
	if (!memory) {
		fputs("hcasim: out of memory\n", stderr);
		abort();
	}
	return memory;
}

void *zalloc(size_t count, size_t size)
{
	return must_have(calloc(count, size));
}

/* For munmap().  Untouched pages cost nothing, whereas a sanitizer's calloc() pays for each. */
void *zalloc_sparse(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return must_have(memory == MAP_FAILED ? NULL : memory);
}
