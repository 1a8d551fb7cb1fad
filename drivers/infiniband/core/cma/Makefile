# SPDX-License-Identifier: GPL-2.0
obj-$(CONFIG_IBSTACK_RDMA_CM) += rdma_cm.o
rdma_cm-y := address.o bind.o connect.o device.o header.o id.o ip.o listen.o main.o multicast.o \
	     ports.o resolve.o
