# SPDX-License-Identifier: GPL-2.0
obj-$(CONFIG_IBSTACK_CORE) += ib_core.o cm/ cma/ ucma/ umad/ uverbs/
ib_core-y := ah.o cgroup.o chardev.o client.o counters.o cq.o debugfs.o device.o directory.o \
	     event.o main.o mr.o netns.o object.o pd.o port.o qp.o qp_rules.o srq.o \
	     sysfs.o umem.o user_verbs.o \
	     mad/agent.o mad/parse.o mad/port.o mad/queues.o mad/recv.o mad/register.o \
	     mad/route.o mad/send.o \
	     netlink/nldev.o netlink/resources.o \
	     sa/agent.o sa/multicast.o sa/path.o sa/query.o sa/records.o

ib_core-$(CONFIG_TRACEPOINTS) += trace.o mad/trace.o sa/trace.o
# The kernel's define_trace.h includes our trace headers again.
CFLAGS_trace.o := -I$(src)
CFLAGS_mad/trace.o := -I$(src)
CFLAGS_sa/trace.o := -I$(src)
