// SPDX-License-Identifier: GPL-2.0
/* checks NAME [SEED] runs one check, and exits with 1 at the first thing that is wrong. */
#include "checks.h"

static struct {
	const char *name;
	void (*run)(void);
} checks[64];
static size_t check_count;

void register_check(const char *name, void (*run)(void))
{
	MUST(check_count < ARRAY_SIZE(checks));
	checks[check_count].name = name;
	checks[check_count++].run = run;
}

void fail(const char *text, const char *file, int line)
{
	fprintf(stderr, "%s:%d: %s does not hold (%s)\n", file, line, text, strerror(errno));
	exit(EXIT_FAILURE);
}

void await_input(int fd)
{
	MUST(poll(&(struct pollfd) { .fd = fd, .events = POLLIN }, 1, PATIENCE_MS) == 1);
}

unsigned int below(unsigned int limit)
{
	return random() % limit;
}

int main(int argc, char **argv)
{
	setlinebuf(stdout);
	srandom(argc > 2 ? strtoul(argv[2], NULL, 0) : 1);
	for (size_t i = 0; argc > 1 && i < check_count; i++) {
		if (strcmp(argv[1], checks[i].name) == 0) {
			checks[i].run();
			return EXIT_SUCCESS;
		}
	}
	fprintf(stderr, "usage: checks NAME [SEED], with one of these names:\n");
	for (size_t i = 0; i < check_count; i++)
		fprintf(stderr, "  %s\n", checks[i].name);
	return 2;
}
