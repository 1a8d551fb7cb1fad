# SPDX-License-Identifier: GPL-2.0
# libFuzzer targets for the kernel's parsers, built for the host as $(O)/NAME.
#   KDIR         The newest kernel's headers, for <scsi/*> and <uapi/*>
#   FUZZ_FLAGS   more options for clang

TOP := ../../..
O ?= $(TOP)/build/fuzz
KDIR := $(patsubst %-amd64,%-common,$(shell $(TOP)/tools/lab/lab path newest-headers))
STACK := $(TOP)/drivers/infiniband

# shim/kernel.h stands in for these, so each is an empty file.
REPLACED := $(addprefix $(O)/include/, asm/byteorder.h asm/param.h \
	$(patsubst %,linux/%.h, bitfield bits build_bug container_of export in in6 minmax sizes \
		socket string swab types unaligned))

FLAGS := -std=gnu11 -g -O1 -Wall -Werror -fno-strict-aliasing -funsigned-char \
	-fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
	-include shim/kernel.h -Ishim -I$(O)/include -I$(TOP)/include -I$(STACK) \
	-isystem $(KDIR)/include $(FUZZ_FLAGS)
HEADERS := $(wildcard *.h shim/*.h shim/*/*.h $(TOP)/include/rdma/*.h $(STACK)/*/*/*.h)
TARGETS := $(addprefix $(O)/, mad cm rdma_cm sa srp)

.PHONY: all
all: $(TARGETS)

$(O)/mad: $(STACK)/core/mad/parse.c $(STACK)/core/mad/route.c
$(O)/cm: $(STACK)/core/cm/parse.c
$(O)/rdma_cm: $(STACK)/core/cma/header.c
$(O)/sa: $(STACK)/core/sa/records.c
$(O)/srp: $(STACK)/ulp/srpt/cdb.c $(STACK)/ulp/srpt/iu.c

$(TARGETS): $(O)/%: %.c fuzz.c $(HEADERS) Makefile | $(REPLACED)
	clang $(FLAGS) -o $@ $(filter %.c,$^)

$(REPLACED):
	@mkdir -p $(@D)
	@touch $@
