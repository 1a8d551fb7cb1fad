# SPDX-License-Identifier: GPL-2.0
obj-$(CONFIG_IBSTACK_RDMA_CM) += rdma_ucm.o
rdma_ucm-y := connect.o event.o id.o main.o multicast.o query.o quota.o
