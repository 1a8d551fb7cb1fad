# SPDX-License-Identifier: GPL-2.0

CORE ?= own
BUILD_DIR ?= $(CURDIR)/build/$(CORE)
DEB_DIR ?= $(CURDIR)/build/deb
# Guests spend much of their time waiting, so it takes four to keep two cores busy.
WORKERS ?= 4
IN_ROOT := scripts/in-root
PYTEST := $(IN_ROOT) pytest -n $(WORKERS) --dist loadfile tools/testing

RUNNING := $(shell uname -r)
supported = $(shell printf '%s\n' 6.12 $(1) | sort -C -V && echo $(1))

# The running kernel's headers, else the newest that are installed, else the lab's.
# Nobody means to install for those others.
ifndef KDIR
ifneq ($(filter install,$(MAKECMDGOALS)),)
$(if $(call supported,$(RUNNING)),,$(error ibstack needs Linux 6.12 or later and this machine \
	runs $(RUNNING); boot a newer kernel, or set KDIR to its headers))
$(if $(wildcard /lib/modules/$(RUNNING)/build/),,$(error the running kernel's headers are \
	missing; install linux-headers-$(RUNNING), or what your distribution calls that package))
endif
WITH_HEADERS := $(patsubst /lib/modules/%/build/,%,$(shell ls -dvr /lib/modules/*/build/ 2>/dev/null))
RELEASES := $(foreach release,$(filter $(RUNNING),$(WITH_HEADERS)) $(WITH_HEADERS), \
	$(call supported,$(release)))
KDIR := $(patsubst %,/lib/modules/%/build,$(firstword $(RELEASES)))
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
	@scripts/setup deb
	@$(IN_ROOT) scripts/build-packages "$(DEB_DIR)"

run trace:
	@$(IN_ROOT) python3 tools/testing/lib/demo.py $@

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
	@scripts/setup full
	$(PYTEST) -m "" --resume

stress:
	@scripts/setup test kernel
	@tools/testing/stress $(PART)

BENCH_HCA = $(if $(HCA),--hca $(HCA))
bench_cases = $(foreach case,$(1),--case read-$(case) --case write-$(case))

bench:
	@mkdir -p build
	@tools/testing/bench --chart build/bench.svg $(BENCH_HCA)
	@printf '\nWith 4 CPUs\n'
	@tools/testing/bench --cpus 4 $(BENCH_HCA) $(call bench_cases,4k-burst128-4ch-null)
	@printf '\nOn the newest kernel\n'
	@tools/testing/bench --kernel newest $(BENCH_HCA) \
		$(call bench_cases,4k-depth1 4k-depth32 128k-depth1-pages-null 4k-burst32-null \
				   4k-depth1-null 4k-depth32-null)
	@echo
	@tools/testing/bench-channels
	@echo
	@tools/testing/bench-network

lint:
	@scripts/setup lint
	+@scripts/lint

docs:
	@scripts/setup docs
	$(IN_ROOT) python3 -m sphinx -q -W --keep-going Documentation build/docs

clean:
	rm -rf build
