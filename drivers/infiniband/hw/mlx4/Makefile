# SPDX-License-Identifier: GPL-2.0
obj-$(CONFIG_IBSTACK_MLX4) += mlx4_ib.o

mlx4_ib-y := ah.o cq.o device.o event.o mad.o main.o mr.o multicast.o pd.o poll.o port.o \
	     qp_create.o qp_modify.o qp_query.o recv.o ring.o send.o sma.o srq.o ucontext.o
