# SPDX-License-Identifier: GPL-2.0
#
#   make        $(O)/load, which runs on the host
#   make lint   compiler warnings and clang-tidy

O ?= $(abspath ../../../../build/load)
MODEL := ../../../hcasim
FLAGS := -std=gnu11 -g -O2 -Wall -Wextra -Wshadow -D_GNU_SOURCE -I$(MODEL)

.PHONY: lint

$(O)/load: load.c $(MODEL)/wire/packet.c $(wildcard $(MODEL)/wire/*.h) Makefile
	@mkdir -p $(@D)
	$(CC) $(FLAGS) -o $@ $(filter %.c,$^)

lint:
	@mkdir -p $(O)
	@clang-tidy --quiet --config-file=$(MODEL)/.clang-tidy load.c -- $(FLAGS) \
		>$(O)/lint.log 2>&1 || { cat $(O)/lint.log; false; }
	@$(CC) $(FLAGS) -Werror -fsyntax-only load.c
