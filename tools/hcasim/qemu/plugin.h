/* SPDX-License-Identifier: GPL-2.0 */
/* What the TCG plugins share: a little x86, and the file that each writes. */
#ifndef HCASIM_QEMU_PLUGIN_H
#define HCASIM_QEMU_PLUGIN_H

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "qemu/qemu-plugin.h"

#define MAX_INSTRUCTION_SIZE 15

static inline bool is_prefix(uint8_t byte)
{
	static const uint8_t legacy[] = {
		0xf2, 0xf3, 0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67
	};

	return (byte & 0xf0) == 0x40 || memchr(legacy, byte, sizeof(legacy));
}

/* Maps the file that the plugin's arguments name.  Returns NULL, having said why. */
static inline void *map_output(int argc, char **argv, size_t size)
{
	const char option[] = "to=";
	void *memory = MAP_FAILED;
	int file;

	if (argc != 1 || strncmp(argv[0], option, strlen(option)) != 0) {
		fputs("the plugin's one argument is to=PATH\n", stderr);
		return NULL;
	}
	file = open(argv[0] + strlen(option), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
	if (file >= 0 && !ftruncate(file, (off_t)size))
		memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	if (memory == MAP_FAILED)
		perror(argv[0]);
	if (file >= 0)
		close(file);
	return memory == MAP_FAILED ? NULL : memory;
}

#endif
