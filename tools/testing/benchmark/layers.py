# SPDX-License-Identifier: GPL-2.0
"""Whose code a profile's instructions belong to."""

import re
from collections import Counter

from iblab.profile import Profile

STACK = "the RDMA stack"
BACKSTORE = "LIO and the backstore"
KERNEL = "interrupts, work items and the scheduler"

# Other functions, such as locks and allocators, count for their callers.
OWNERS = {
    STACK: re.compile(r".* \[(ib_|mlx4_)\w+\]"),
    BACKSTORE: re.compile(r".* \[(target_core_\w+|null_blk)\]"
                          r"|blk_finish_plug"),
    KERNEL: re.compile(r"queue_work_on|schedule|asm_\w+_interrupt")}


def owner(chain: tuple[str, ...]) -> str:
    return next((layer for name in chain for layer, pattern in OWNERS.items()
                 if pattern.fullmatch(name)), KERNEL)


def shares(costs: Profile) -> Counter[str]:
    sums = Counter[str]()
    for chain, count in (+costs).items():
        sums[owner(chain)] += count
    return sums


def report(costs: Profile, commands: int) -> str:
    sums = shares(costs)
    return "\n".join(f"{sums[layer] / commands:>10,.0f}  in {layer}"
                     for layer in OWNERS)
