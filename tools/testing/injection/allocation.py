# SPDX-License-Identifier: GPL-2.0
"""Failing each allocation that a module makes during a phase, in any task.

The kernel's injector lets allocations pass until they have used up a budget,
and then shows what was left of it.  That tells where the failed one began, so
a sweep can step back through them one at a time from the last.
"""

import re

from harness import Node

from .sweep import Sweep

ALLOCATORS = {"slab": "/sys/kernel/debug/failslab",
              "page": "/sys/kernel/debug/fail_page_alloc"}
MODULE_AREA = (0xffffffffa0000000, 0xffffffffff000000)
PLENTY = 1 << 30
# Deeper below a module lies ACPI's interpreter, which a failure corrupts.
DEPTH = 11
# A gap this small is quicker walked than halved.
NEAR = {"slab": 512, "page": 2}

# These are the sanitizers' own, and have a reserve to fall back on.
SANITIZER_CACHES = "kmemleak_*|debug_objects_cache"

# An allocation that may fail quietly prints no stack, but a module may log it.
QUIET = "no stack"
FAILED_STEP = re.compile(r"cannot [a-z ]+(?=: -ENOMEM)")
MODULE_FRAME = re.compile(r"\] +(\w[\w.]*\+0x\w+)/0x\w+ \[\w+")


def set_up(node: Node) -> None:
    node.run(f"""
        spare() {{
            set -- $(grep -A1 " $1" /proc/kallsyms | sed -n '1p;$p')
            echo 0x$1 >reject-start; echo 0x$4 >reject-end
        }}
        for cache in /sys/kernel/slab/*; do
            case ${{cache##*/}} in
            {SANITIZER_CACHES}) ;;
            *) echo 1 >$cache/failslab ;;
            esac
        done
        for injector in {" ".join(ALLOCATORS.values())}; do
            cd $injector
            echo N >ignore-gfp-wait
            echo {MODULE_AREA[0]:#x} >require-start
            echo {MODULE_AREA[1]:#x} >require-end
            echo 0 >verbose_ratelimit_interval_ms
        done
        cd {ALLOCATORS["page"]}; echo 0 >min-order; echo N >ignore-gfp-highmem
        # A cache's growth comes at random, and the other sweep stands for it.
        spare 't ___slab_alloc$'
        # DMA debugging gives up for good when it gets no memory.
        cd {ALLOCATORS["slab"]}; spare 'T debug_dma_'
        echo {DEPTH} >stacktrace-depth
        echo Y >cache-filter""")


class FailedAllocation:
    """The one that takes the total to budget, in bytes or in pages"""

    is_always_logged = False

    def __init__(self, node: Node, allocator: str, budget: int) -> None:
        self.node = node
        self.injector = ALLOCATORS[allocator]
        self.budget = budget
        self.before = budget - 1  # the total of those that passed
        self.stack = ""
        self.site: tuple[str, ...] = ()  # the modules' part of its stack

    def arm(self) -> None:
        script = f"""
            read -r is_set_up <{ALLOCATORS["slab"]}/cache-filter
            [ $is_set_up = Y ]
            cd {self.injector}
            echo {self.budget} >space; echo 1 >times; echo 100 >probability"""
        if not self.node.succeeds(script):
            set_up(self.node)
            self.node.run(script)

    def disarm(self, console: str) -> str | None:
        times, left = map(int, self.node.output(f"""
            cd {self.injector}; echo 0 >probability
            read -r times <times; read -r space <space; echo $times $space
            """).split())
        self.before = self.budget - left
        if times:
            return None
        report = console.partition("FAULT_INJECTION")[2]
        self.stack = report.partition("</TASK>")[0]
        self.site = tuple(MODULE_FRAME.findall(self.stack)
                          or FAILED_STEP.findall(console))
        return " < ".join(self.site[:2]) or QUIET

    def unreported(self, place: str, log: str) -> list[str]:
        return []

    def is_linux_to_blame(self, problems: list[str]) -> bool:
        """It ignores a failure to fill /proc/irq, and warns on emptying it.

        And it prints a stack whenever it cannot create a slab cache.
        """
        return bool(re.search("register_irq_proc|kmem_cache_create",
                              self.stack)) and all(
            "remove_proc_entry" in line or "Call Trace" in line
            for line in problems)

    def is_lost_in_linux(self) -> bool:
        """LIO ignores it, and registers a fabric that lacks attributes."""
        return "target_fabric_setup_cits" in self.stack


def total(sweep: Sweep, allocator: str) -> int:
    meter = FailedAllocation(sweep.node, allocator, PLENTY)
    meter.arm()
    sweep.phase.act()
    meter.disarm("")
    sweep.phase.undo()
    return meter.before


def run(sweep: Sweep, allocator: str) -> None:
    """Close the gaps between the points tried, from the last to the first.

    A gap is left if the same call stack lies at both ends.  Below a new stack
    the next allocation is tried, and elsewhere the middle of the gap.
    """
    sites: set[tuple[str, ...]] = set()

    def strike(budget: int) -> tuple[FailedAllocation, bool]:
        fault = FailedAllocation(sweep.node, allocator, budget)
        sweep.strike(f"{allocator} {budget}", fault)
        is_new = not fault.site or fault.site not in sites
        sites.add(fault.site)
        return fault, is_new

    whole = total(sweep, allocator)
    points = [strike(1), strike(whole)] if whole else []
    while len(points) > 1:
        (low, _), (high, is_new) = points[-2:]
        gap = high.before - low.budget
        if gap <= 0 or high.site and high.site == low.site:
            points.pop()
        elif is_new or gap <= NEAR[allocator]:
            points.insert(-1, strike(high.before))
        else:
            points.insert(-1, strike(high.before - gap // 2))
    sweep.tally.note = (f"at {len(sites - {()})} call stacks" if whole
                        else "it allocates none")


def sample(sweep: Sweep, allocator: str, count: int) -> None:
    """Evenly spread points, the last allocation among them"""
    whole = total(sweep, allocator)
    for part in range(count):
        budget = whole - whole * part // count
        sweep.strike(f"{allocator} {budget}",
                     FailedAllocation(sweep.node, allocator, budget))
