# SPDX-License-Identifier: GPL-2.0
"""The lines of a node's logs that make a run fail."""

import re

KERNEL_TROUBLE = re.compile(
    r"WARNING:|BUG[: ]|Oops|Kernel panic|general protection fault|UBSAN:"
    r"|Call Trace:|blocked for more than|detected stall|kmemleak: \d+ new")
# The kernel's report of an allocation that was made to fail
INJECTED = re.compile("FAULT_INJECTION: forcing|vmalloc error")


def in_console(text: str) -> list[str]:
    """An injected failure excuses one stack. Two reports can interleave."""
    trouble = []
    excused = 0
    for line in text.splitlines():
        if INJECTED.search(line):
            excused += 1
        elif excused and "Call Trace:" in line:
            excused -= 1
        elif KERNEL_TROUBLE.search(line):
            trouble.append(line)
    return trouble


def in_model_log(text: str) -> list[str]:
    return re.findall(".*violation:.*", text)
