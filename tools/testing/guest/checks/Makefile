# SPDX-License-Identifier: GPL-2.0
#
#   make        $(O)/checks, which runs in a guest
#   make lint   compiler warnings and clang-tidy

O ?= $(abspath ../../../../build/checks)
SOURCES := $(wildcard *.c)
FLAGS := -std=gnu11 -g -O1 -Wall -Wextra -Wshadow -D_GNU_SOURCE

.PHONY: lint

$(O)/checks: $(SOURCES) $(wildcard *.h) Makefile
	@mkdir -p $(@D)
	$(CC) $(FLAGS) -o $@ $(SOURCES) -libverbs -pthread

lint:
	@mkdir -p $(O)
	@clang-tidy --quiet --config-file=../../../hcasim/.clang-tidy $(SOURCES) -- $(FLAGS) \
		>$(O)/lint.log 2>&1 || { cat $(O)/lint.log; false; }
	@$(CC) $(FLAGS) -Werror -fsyntax-only $(SOURCES)
