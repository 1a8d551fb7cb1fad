# SPDX-License-Identifier: GPL-2.0
obj-$(CONFIG_IBSTACK_SELFTEST) += $(if $(CONFIG_IBSTACK_CORE),ib_selftest.o,ib_fake_iwarp.o)
ib_selftest-y := connections.o mad.o main.o verbs.o
ib_fake_iwarp-y := fake_iwarp.o
