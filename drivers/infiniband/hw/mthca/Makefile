# SPDX-License-Identifier: GPL-2.0
obj-$(CONFIG_IBSTACK_MTHCA) += ib_mthca.o
ib_mthca-y := ah.o chips.o cmd.o context.o cq.o debugfs.o doorbell.o eq.o firmware.o flush.o \
	      health.o icm.o irq.o mad.o main.o mem_free.o mr.o multicast.o params.o pci.o \
	      port.o post.o qp.o qp_query.o qp_state.o slot.o srq.o tables.o tavor.o user_mr.o \
	      verbs.o

ib_mthca-$(CONFIG_TRACEPOINTS) += trace.o
# The kernel's define_trace.h includes our trace.h again.
CFLAGS_trace.o := -I$(src)
