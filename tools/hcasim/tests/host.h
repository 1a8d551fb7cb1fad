/* SPDX-License-Identifier: GPL-2.0 */
/* The simulated host, and the checks that tests make. */
#ifndef HCASIM_TESTS_HOST_H
#define HCASIM_TESTS_HOST_H

#include "rig.h"

extern struct card alice, bob;
extern u64 max_rounds;			/* after which settle() returns, busy or not */

void check_equal(u64 actual, u64 expected, const char *text, const char *file, int line);

#define EQUAL(actual, expected)	check_equal(actual, expected, #actual, __FILE__, __LINE__)
#define CHECK(condition)	EQUAL(!!(condition), true)

void rig_start(void);
void rig_use(const struct hcasim_chip *chip);
void rig_finish(void);
void settle(void);
void pass_time(u64 nanoseconds);
void skip_time(u64 nanoseconds);
u64 counter(const struct card *card, const char *name);
bool took_violation(struct card *card, const char *words);
bool took_log(struct card *card, const char *lines);
void inject(struct card *card, const char *fault);
u32 allocate(struct card *card, u32 size);
u32 patterned(struct card *card, u32 size);
bool same_bytes(const struct card *a, u32 at_a, const struct card *b, u32 at_b, u32 size);

#endif
