# SPDX-License-Identifier: GPL-2.0
"""Boots and drives two guests joined by modelled InfiniBand adapters."""
