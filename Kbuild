# SPDX-License-Identifier: GPL-2.0

IBSTACK_VERSION := 0.1.0

ifneq ($(VERSION).$(PATCHLEVEL),6.12)
$(error ibstack builds for Linux 6.12 only, and this is $(VERSION).$(PATCHLEVEL))
endif

subdir-ccflags-y += -DIBSTACK_VERSION='"$(IBSTACK_VERSION)"' \
		    -DIBSTACK_STACK='"$(if $(CONFIG_IBSTACK_CORE),own,mixed)"'

# These flags come before the kernel's include path, and reach only the
# directories below this one.
ifneq ($(CONFIG_IBSTACK_CORE),)
NOSTDINC_FLAGS += -I$(src)/include
endif

obj-$(CONFIG_IBSTACK_CORE) += drivers/infiniband/core/
obj-$(CONFIG_IBSTACK_MTHCA) += drivers/infiniband/hw/mthca/
obj-$(CONFIG_IBSTACK_SRPT) += drivers/infiniband/ulp/srpt/
obj-$(CONFIG_IBSTACK_SELFTEST) += tools/testing/kernel/selftest/
obj-$(CONFIG_IBSTACK_KUNIT_TEST) += tools/testing/kernel/kunit/
