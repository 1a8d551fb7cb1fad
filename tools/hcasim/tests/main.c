// SPDX-License-Identifier: GPL-2.0
/* Runs all tests, or the one that is named. */
#include <stdio.h>
#include <stdlib.h>

#include "main.h"

static struct {
	const char *name;
	void (*run)(void);
} tests[256];
static size_t test_count;

void register_test(const char *name, void (*run)(void))
{
	CHECK(test_count < ARRAY_SIZE(tests));
	tests[test_count].name = name;
	tests[test_count++].run = run;
}

int main(int argc, char **argv)
{
	unsigned int passed = 0;

	for (size_t i = 0; i < test_count; i++) {
		if (argc > 1 && strcmp(argv[1], tests[i].name) != 0)
			continue;
		fprintf(stderr, "%s\n", tests[i].name);
		rig_start();
		tests[i].run();
		rig_finish();
		passed++;
	}
	if (!passed) {
		fprintf(stderr, "there is no such test\n");
		return EXIT_FAILURE;
	}
	printf("%u passed, 0 failed\n", passed);
	return EXIT_SUCCESS;
}
