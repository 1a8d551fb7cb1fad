# SPDX-License-Identifier: GPL-2.0
obj-$(CONFIG_IBSTACK_IPOIB) += ib_ipoib.o

# By layer, as in LAYERS
ib_ipoib-y := main.o netlink.o sysfs.o ethtool.o netdev.o link.o
ib_ipoib-y += resolve.o multicast.o path.o inbound.o outbound.o
ib_ipoib-y += transmit.o dest.o receive.o recv_ring.o send_ring.o params.o
