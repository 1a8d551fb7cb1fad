# SPDX-License-Identifier: GPL-2.0
obj-$(CONFIG_IBSTACK_CORE) += ib_umad.o
ib_umad-y := agent.o file.o main.o message.o rmpp.o send.o write.o
