/* SPDX-License-Identifier: GPL-2.0 */
/* What the targets share. Each checks a parser against the bytes, by their offsets. */
#ifndef FUZZ_H
#define FUZZ_H

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const u8 *input, size_t size);

u8 *copy_of(const u8 *input, size_t size, size_t len);
u64 number_at(const u8 *bytes, int size);
void note_verdict(const char *verdict);

#endif
