# SPDX-License-Identifier: GPL-2.0

IBSTACK_VERSION := 0.1.0

ifeq ($(shell [ $$(($(VERSION) * 1000 + $(PATCHLEVEL))) -ge 6012 ] && echo new),)
$(error ibstack needs Linux 6.12 or later, and this is $(VERSION).$(PATCHLEVEL))
endif

compat-flags := -include $(obj)/compat-found.h -include $(src)/include/compat.h
subdir-ccflags-y += -DIBSTACK_VERSION='"$(IBSTACK_VERSION)"' \
		    -DIBSTACK_STACK='"$(if $(CONFIG_IBSTACK_CORE),own,mixed)"' \
		    -D'pr_fmt(format)=KBUILD_MODNAME ": " format' $(compat-flags)

# These flags come before the kernel's include path, and reach only the
# directories below this one.
ifneq ($(CONFIG_IBSTACK_CORE),)
NOSTDINC_FLAGS += -I$(src)/include
endif

obj-$(CONFIG_IBSTACK_CORE) += drivers/infiniband/core/
obj-$(CONFIG_IBSTACK_MTHCA) += drivers/infiniband/hw/mthca/
obj-$(CONFIG_IBSTACK_MLX4) += drivers/infiniband/hw/mlx4/
obj-$(CONFIG_IBSTACK_IPOIB) += drivers/infiniband/ulp/ipoib/
obj-$(CONFIG_IBSTACK_SRPT) += drivers/infiniband/ulp/srpt/
obj-$(CONFIG_IBSTACK_SELFTEST) += tools/testing/kernel/selftest/
obj-$(CONFIG_IBSTACK_KUNIT_TEST) += tools/testing/kernel/kunit/

# The compile tests run before any directory is entered, and again when a
# header that they name changes.
probes := $(src)/include/compat-probes.c
probe-results := $(shell sed -n 's|^.ifdef \(COMPAT_.*\)|$(obj)/\1.found|p' $(probes))
probed-headers := $(shell sed -n 's|^.include <\(.*\)>|include/\1|p' $(probes))

quiet_cmd_probe = PROBE   $*
      cmd_probe = $(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) \
			-include $(srctree)/include/linux/compiler_types.h \
			$(KBUILD_CPPFLAGS) $(subst $(compat-flags),,$(KBUILD_CFLAGS)) \
			-DMODULE -DKBUILD_MODNAME='"probe"' \
			-w -fsyntax-only -D$* $< 2>$(@:.found=.log) && \
		  echo '$(pound)define $*' >$@ || : >$@

$(probe-results): $(obj)/%.found: $(probes) $(objtree)/include/generated/autoconf.h \
		$(wildcard $(addprefix $(srctree)/,$(probed-headers)))
	$(call cmd,probe)

filechk_probes = cat $(probe-results)

$(obj)/compat-found.h: $(probe-results) FORCE
	$(call filechk,probes)

$(addprefix $(obj)/,$(patsubst %/,%,$(obj-y) $(obj-m))): $(obj)/compat-found.h

clean-files := compat-found.h COMPAT_*.found COMPAT_*.log
