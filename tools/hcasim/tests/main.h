/* SPDX-License-Identifier: GPL-2.0 */
/* Registration of tests. */
#ifndef HCASIM_TESTS_MAIN_H
#define HCASIM_TESTS_MAIN_H

#include "verbs.h"

void register_test(const char *name, void (*run)(void));

#define TEST(name)							\
	static void name(void);						\
	static void __attribute__((constructor)) register_##name(void)	\
	{								\
		register_test(#name, name);				\
	}								\
	static void name(void)

#endif
