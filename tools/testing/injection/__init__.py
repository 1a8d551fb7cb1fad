# SPDX-License-Identifier: GPL-2.0
"""The sweeps and soaks of `make stress`, which the tests take slices of."""
