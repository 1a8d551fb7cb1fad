# SPDX-License-Identifier: GPL-2.0
obj-$(CONFIG_IBSTACK_MTHCA) += ib_mthca.o

ib_mthca-y := bringup.o debugfs.o dev.o firmware.o halt.o health.o main.o params.o pci.o \
	      profile.o slot.o
ib_mthca-y += $(addprefix chips/, doorbell.o ids.o mem_free.o tavor.o)
ib_mthca-y += $(addprefix verbs/, ah.o cq.o device.o eq_table.o event.o flush.o irq.o \
		irq_test.o mad.o mr.o multicast.o pd.o poll.o port.o post.o qp.o qp_create.o \
		qp_modify.o qp_query.o sma.o srq.o trap.o ucontext.o)
ib_mthca-y += $(addprefix mem/, area.o db.o icm.o pages.o ring.o table.o tpt.o)
ib_mthca-y += $(addprefix fw/, cmd.o commands.o hcr.o)

ib_mthca-$(CONFIG_TRACEPOINTS) += fw/trace.o
# The kernel's define_trace.h includes our trace.h again.
CFLAGS_fw/trace.o := -I$(src)/fw
