# SPDX-License-Identifier: GPL-2.0
obj-$(CONFIG_IBSTACK_SRPT) += ib_srpt.o
ib_srpt-y := abort.o acl.o backstore.o buffer.o cdb.o channel.o command.o command_pool.o \
	     configfs.o device.o disconnect.o discovery.o iu.o lio.o login.o lun_queue.o main.o \
	     names.o quota.o recv.o release.o response.o send.o sysfs.o table.o task.o trace.o \
	     transport_ib.o

CFLAGS_trace.o := -I$(src)

# Only the kernel's core has an RDMA CM.
ifndef CONFIG_IBSTACK_CORE
ib_srpt-$(CONFIG_INFINIBAND_ADDR_TRANS) += transport_rdma.o
ccflags-$(CONFIG_INFINIBAND_ADDR_TRANS) += -DSRPT_RDMA_CM
endif
