# SPDX-License-Identifier: GPL-2.0
"""Doing one thing very often, or a few things in every order."""

import itertools
from typing import Iterable

import adapter
from rig import Rig, exercise

from .sweep import SETBACKS
from .tally import Tally

# The noise of the measure.  kmemleak finds what is smaller.
FLAT_BYTES_PER_LOGIN = 256

# What an administrator can do to the driver.  Some will fail in any order.
MOVES = {"load": "modprobe $HCA_MODULE",
         "unload": "! rmmod ib_core; rmmod $HCA_MODULE",
         "unbind": adapter.UNBIND, "remove": adapter.REMOVE,
         "rescan": adapter.RESCAN}
EVERY_ORDER = list(itertools.permutations(MOVES))


def kernel_memory(rig: Rig) -> int:
    """Bytes in use, once KASAN has let go of what was freed"""
    rig.wait_for_no_channel()
    slabs, _, vmalloc = rig.node.output("""
        echo 3 >/proc/sys/vm/drop_caches
        for cache in /sys/kernel/slab/*/shrink; do echo 1 >$cache; done
        tail -n +3 /proc/slabinfo; grep VmallocUsed /proc/meminfo
        """, timeout=600).partition("VmallocUsed:")
    rows = [line.split() for line in slabs.splitlines()]
    return (sum(int(row[1]) * int(row[3]) for row in rows)
            + 1024 * int(vmalloc.split()[0]))


def logins(rig: Rig, count: int, tally: Tally) -> None:
    def cycle(times: int) -> None:
        for _ in range(times):
            exercise(rig.peer.log_in()).log_out()

    rig.serve().log_out()
    cycle(20)
    before, held = kernel_memory(rig), adapter.holdings(rig.node)
    cycle(count)
    growth = kernel_memory(rig) - before

    problems = rig.lab.new_problems()
    if growth > FLAT_BYTES_PER_LOGIN * count:
        problems.append(f"memory grew by {growth} bytes")
    if adapter.holdings(rig.node) != held:
        problems.append(f"the adapter holds more than {held}")
    tally.tried += count - 1
    tally.add(f"login {count}", problems)
    tally.note = f"kernel memory {growth / 1024:+.0f} KiB"


def play(rig: Rig, order: Iterable[str]) -> None:
    """Starts and ends with a live session, and has one whenever it can."""
    is_live = True
    for move in order:
        was_live, is_live = is_live, rig.node.succeeds(
            f"{{ {MOVES[move]}; }} || true; [ -e {adapter.DEVICE} ]")
        if is_live and not was_live:
            rig.connect()
        elif was_live > is_live and any(adapter.holdings(rig.node).values()):
            raise AssertionError(f"{move} left the adapter with resources")

    if not is_live:
        rig.node.run(f"{adapter.RESCAN}; modprobe $HCA_MODULE\n"
                     f"[ -e {adapter.DEVICE} ] || {adapter.BIND}")
        rig.connect()


def orders(rig: Rig, which: Iterable[tuple[str, ...]], tally: Tally) -> None:
    rig.serve()
    for order in which:
        problems = []
        try:
            play(rig, order)
        except SETBACKS as error:
            problems.append(f"stuck: {str(error).splitlines()[0]}")
        problems += rig.lab.new_problems()[:3]
        tally.add(", ".join(order), problems)
        if problems:
            return
