# SPDX-License-Identifier: GPL-2.0
obj-$(CONFIG_IBSTACK_SELFTEST) += ib_selftest.o
ib_selftest-y := mad.o main.o verbs.o
