# SPDX-License-Identifier: GPL-2.0
obj-$(CONFIG_IBSTACK_CORE) += ib_cm.o
ib_cm-y := active.o close.o id.o main.o parse.o passive.o qp.o queue.o recv.o send.o sidr.o \
	   state.o sysfs.o table.o

ib_cm-$(CONFIG_TRACEPOINTS) += trace.o
# The kernel's define_trace.h includes our trace header again.
CFLAGS_trace.o := -I$(src)
