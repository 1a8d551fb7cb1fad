# SPDX-License-Identifier: GPL-2.0
obj-$(CONFIG_IBSTACK_SRPT) += ib_srpt.o

# By layer, as in LAYERS
ib_srpt-y := main.o client.o configfs.o discovery.o
ib_srpt-y += transport_ib.o login.o acl.o release.o sysfs.o disconnect.o qp.o session.o srq.o
ib_srpt-y += request.o lun_table.o stall.o task_mgmt.o abort.o response.o lun_queue.o \
	     backstore.o send.o lio.o command.o channel.o
ib_srpt-y += device.o target.o trace.o buffer_pool.o recv_queue.o wr_chain.o buffer.o names.o \
	     recv_buffer.o quota.o cdb.o cq.o iu.o params.o state.o turn.o common.o

CFLAGS_trace.o := -I$(src)

ifneq ($(if $(CONFIG_IBSTACK_CORE),$(CONFIG_IBSTACK_RDMA_CM),$(CONFIG_INFINIBAND_ADDR_TRANS)),)
ib_srpt-y += transport_rdma.o
ccflags-y += -DSRPT_RDMA_CM
endif
