# SPDX-License-Identifier: GPL-2.0
#
#   make check                 the unit tests, under ASan and UBSan
#   make fuzzer                the libFuzzer target, as $(O)/fuzzer
#   make switch                the switch, as $(O)/hcasim-switch
#   make vfio-user             $(O)/hcasim-server and $(O)/hcasim-control
#   make lint                  compiler warnings and clang-tidy
#   make qemu QEMU_DIR=DIR     the libraries for the QEMU in DIR/source and DIR/build

O ?= $(abspath ../../build/hcasim)

MODEL := hcasim.c $(wildcard $(addsuffix /*.c,chips/* adapter agents transport core wire))
SERVER := $(filter-out vfio-user/client.c,$(wildcard vfio-user/*.c))
SWITCH := $(filter-out switch/main.c,$(wildcard switch/*.c))
SWITCH_PROGRAM := switch/main.c $(SWITCH) agents/attribute.c agents/pma.c $(wildcard wire/*.c)
TESTS := $(wildcard tests/*.c)
RIG := tests/host.c tests/driver.c tests/verbs.c tests/connectx_driver.c
FUZZ := $(wildcard fuzz/*.c)
BINDING := $(wildcard qemu/*.c)
PLUGINS := qemu/count.c qemu/profile.c

# Callbacks and command handlers have fixed signatures.
COMMON := -std=gnu11 -D_GNU_SOURCE -g -Wall -Wextra -Wno-unused-parameter -Wshadow -Wmissing-prototypes \
	-Werror=implicit-function-declaration
INCLUDES = -iquote .
SANITIZE := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all
SHARED := -O2 -fPIC -fvisibility=hidden

# Each is looked up once, and only if it is needed.
QEMU_DIR ?= $(eval QEMU_DIR := $(shell ../lab/lab path qemu))$(QEMU_DIR)
VFIO_USER_DIR ?= $(eval VFIO_USER_DIR := $(shell ../lab/lab path libvfio-user))$(VFIO_USER_DIR)
QEMU_FLAGS = -fno-strict-aliasing \
	$(addprefix -isystem ,$(addprefix $(QEMU_DIR)/,build source source/include)) \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags glib-2.0))

.PHONY: check unit-tests fuzzer switch vfio-user lint qemu

check: $(O)/unit-tests
	$<

unit-tests: $(O)/unit-tests

fuzzer: $(O)/fuzzer

switch: $(O)/hcasim-switch

vfio-user: $(O)/hcasim-server $(O)/hcasim-control

qemu: $(O)/infinihost.so $(O)/count.so $(O)/profile.so

lint: $(patsubst %.c,$(O)/lint/%.o,$(MODEL) $(SWITCH) switch/main.c $(TESTS) $(FUZZ) $(BINDING) \
	$(wildcard vfio-user/*.c))

$(O)/unit-tests: $(patsubst %.c,$(O)/check/%.o,$(MODEL) $(SWITCH) $(TESTS))
	$(CC) $(SANITIZE) -o $@ $^

$(O)/fuzzer: $(patsubst %.c,$(O)/fuzz/%.o,$(MODEL) $(RIG) $(FUZZ))
	clang $(SANITIZE) -fsanitize=fuzzer $(FUZZ_FLAGS) -o $@ $^

$(O)/infinihost.so: $(patsubst %.c,$(O)/shared/%.o,$(MODEL) $(filter-out $(PLUGINS),$(BINDING)))
	$(CC) -shared -o $@ $^

$(O)/hcasim-switch: $(patsubst %.c,$(O)/shared/%.o,$(SWITCH_PROGRAM))
	$(CC) $(LDFLAGS) -o $@ $^

$(O)/hcasim-server: $(patsubst %.c,$(O)/shared/%.o,$(MODEL) $(SERVER))
	$(CC) $(LDFLAGS) -o $@ $^ $(VFIO_USER_DIR)/libvfio-user.a -ljson-c

$(O)/hcasim-control: $(O)/shared/vfio-user/client.o $(O)/shared/wire/socket.o
	$(CC) $(LDFLAGS) -o $@ $^

$(O)/count.so $(O)/profile.so: $(O)/%.so: $(O)/shared/qemu/%.o
	$(CC) -shared -o $@ $^

# QEMU has a qemu/plugin.h of its own, which ours must not hide.
$(O)/shared/qemu/%.o $(O)/lint/qemu/%.o: INCLUDES = $(QEMU_FLAGS)
$(O)/shared/vfio-user/%.o $(O)/lint/vfio-user/%.o: INCLUDES += -isystem $(VFIO_USER_DIR)/include

# Only the model's own branches guide the fuzzer. Comparisons and the stack's
# depth vary with addresses, so that a seed would no longer decide the run.
$(patsubst %.c,$(O)/fuzz/%.o,$(MODEL)): EXTRA = -fsanitize=fuzzer-no-link \
	-fno-sanitize-coverage=trace-cmp,stack-depth

$(O)/check/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(COMMON) $(INCLUDES) $(SANITIZE) -MMD -MP -c -o $@ $<

$(O)/fuzz/%.o: %.c Makefile
	@mkdir -p $(@D)
	clang $(COMMON) $(INCLUDES) $(SANITIZE) $(EXTRA) $(FUZZ_FLAGS) -MMD -MP -c -o $@ $<

$(O)/shared/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(COMMON) $(INCLUDES) $(SHARED) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(O)/lint/%.o: %.c Makefile .clang-tidy
	@mkdir -p $(@D)
	@echo "  LINT    tools/hcasim/$<"
	@clang-tidy --quiet $< -- $(COMMON) $(INCLUDES) >$@.log 2>&1 || { cat $@.log; false; }
	@$(CC) $(COMMON) $(INCLUDES) -O2 -Werror -MMD -MP -c -o $@ $<

-include $(wildcard $(O)/*/*.d $(O)/*/*/*.d $(O)/*/*/*/*.d)
