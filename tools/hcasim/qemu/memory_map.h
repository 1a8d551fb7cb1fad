/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps emulated CPUs out of the guest while its memory map changes. */
#ifndef HCASIM_MEMORY_MAP_H
#define HCASIM_MEMORY_MAP_H

void memory_map_guard(void);

#endif
