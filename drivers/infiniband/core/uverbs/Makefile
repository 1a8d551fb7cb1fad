# SPDX-License-Identifier: GPL-2.0
obj-$(CONFIG_IBSTACK_CORE) += ib_uverbs.o
ib_uverbs-y := command.o context.o cq.o event.o ioctl.o main.o memory.o multicast.o object.o \
	       partition.o qp.o query.o srq.o
