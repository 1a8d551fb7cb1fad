# SPDX-License-Identifier: GPL-2.0
obj-$(CONFIG_IBSTACK_CORE) += ib_core.o ib_cm.o ib_umad.o ib_uverbs.o
ib_core-y := ah.o client.o counters.o cq.o debugfs.o device.o directory.o event.o main.o \
	     object.o pd.o port.o qp.o qp_rules.o sysfs.o \
	     mad/agent.o mad/parse.o mad/port.o mad/recv.o mad/route.o mad/send.o \
	     user/chardev.o user/context.o user/netlink.o user/resources.o user/umem.o
ib_cm-y := cm/conn.o cm/parse.o cm/port.o cm/recv.o cm/request.o cm/send.o
ib_umad-y := $(addprefix user/umad/,device.o file.o rmpp.o send.o)
ib_uverbs-y := $(addprefix user/uverbs/,command.o device.o event.o memory.o multicast.o \
				       object.o qp.o query.o queues.o)

ib_core-$(CONFIG_TRACEPOINTS) += trace.o
ib_cm-$(CONFIG_TRACEPOINTS) += cm/trace.o
# The kernel's define_trace.h includes our trace headers again.
CFLAGS_trace.o := -I$(src)
CFLAGS_cm/trace.o := -I$(src)
