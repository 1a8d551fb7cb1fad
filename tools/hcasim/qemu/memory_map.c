// SPDX-License-Identifier: GPL-2.0
/*
 * QEMU 10's TLBs hold indexes into the memory map, and are flushed only after it
 * has changed. While one CPU moves a BAR, as each reset of the adapter does, another
 * CPU's MMIO can therefore reach the wrong device. QEMU 11.1 does not need this.
 */
#include "qemu/osdep.h"

#include "exec/address-spaces.h"
#include "exec/memory.h"
#include "hw/core/cpu.h"
#include "system/tcg.h"

#include "memory_map.h"

#define MAX_CPUS	256

/* Such a CPU has looked its device up already, and then leaves the guest. */
static bool waits_for_bql[MAX_CPUS];

static void lock_bql(QemuMutex *mutex, const char *file, int line)
{
	if (current_cpu)
		qatomic_set(&waits_for_bql[current_cpu->cpu_index], true);
	qemu_mutex_lock_impl(mutex, file, line);
	if (current_cpu)
		qatomic_set(&waits_for_bql[current_cpu->cpu_index], false);
}

/* To come back a CPU needs the BQL, and by then its flush is queued. */
static void stop_other_cpus(MemoryListener *unused)
{
	CPUState *cpu;

	CPU_FOREACH(cpu) {
		if (cpu == current_cpu)
			continue;
		cpu_exit(cpu);
		smp_mb();	/* It sees the request, or we see it running. */
		while (qatomic_read(&cpu->running) && !qatomic_read(&waits_for_bql[cpu->cpu_index]))
			g_thread_yield();
	}
}

static MemoryListener listener = { .name = "hcasim", .begin = stop_other_cpus };

void memory_map_guard(void)
{
	if (listener.address_space || !tcg_enabled() || !qemu_tcg_mttcg_enabled())
		return;
	qatomic_set(&bql_mutex_lock_func, lock_bql);
	memory_listener_register(&listener, &address_space_memory);
}
