# SPDX-License-Identifier: GPL-2.0

CORE ?= own
BUILD_DIR ?= $(CURDIR)/build/$(CORE)
DEB_DIR ?= $(CURDIR)/build/deb
# Guests spend much of their time waiting, so three keep two cores busy.
WORKERS ?= 3
PYTEST := /usr/bin/python3 -m pytest -n $(WORKERS) --dist loadfile tools/testing

RUNNING := $(shell uname -r)

# The running kernel if it is a 6.12, else Debian's, for which nobody means to install
ifndef KDIR
ifneq ($(filter install,$(MAKECMDGOALS)),)
$(if $(filter 6.12.%,$(RUNNING)),,$(error ibstack needs Linux 6.12 and this machine runs \
	$(RUNNING); boot a 6.12 kernel, or set KDIR to its headers))
$(if $(wildcard /lib/modules/$(RUNNING)/build),,$(error the running kernel's headers are \
	missing; install linux-headers-$(RUNNING)))
endif
KDIR := $(firstword $(wildcard /lib/modules/$(filter 6.12.%,$(RUNNING))/build) \
	$(shell ls -dvr /usr/src/linux-headers-6.12.*-amd64 2>/dev/null | grep -v -e -rt- -e -cloud-))
endif

.PHONY: modules install uninstall deb clean run trace stress bench lint docs
.PHONY: test-host test test-debug test-full

modules:
	+@scripts/build-modules "$(CORE)" "$(KDIR)" "$(BUILD_DIR)" $(KBUILD_OPTIONS) \
		$(if $(filter 1,$(SELFTEST)),CONFIG_IBSTACK_SELFTEST=m)

install: modules
	@scripts/install-modules add "$(BUILD_DIR)/modules"

uninstall:
	@scripts/install-modules remove

deb:
	@scripts/setup --without-lab deb
	@scripts/build-packages "$(DEB_DIR)"

run trace:
	@scripts/setup
	@tools/testing/lib/demo.py $@

test-host:
	@scripts/setup test
	$(PYTEST) -m "not guest and not slow"

test:
	@scripts/setup test
	$(PYTEST) -m "not debug and not slow"

test-debug:
	@scripts/setup test kernel
	$(PYTEST) -m "debug and not slow"

test-full:
	@scripts/setup test kernel full
	$(PYTEST) -m "" --resume

stress:
	@scripts/setup test kernel
	@tools/testing/stress $(PART)

bench:
	@scripts/setup
	@mkdir -p build
	@tools/testing/bench --chart build/bench.svg
	@echo
	@tools/testing/bench-channels

lint:
	@scripts/setup lint
	+@scripts/lint

docs:
	@scripts/setup --without-lab docs
	/usr/bin/python3 -m sphinx -q -W --keep-going Documentation build/docs

clean:
	rm -rf build
