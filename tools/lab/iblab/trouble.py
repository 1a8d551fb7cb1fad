# SPDX-License-Identifier: GPL-2.0
"""The lines of a node's logs that make a run fail."""

import re

KERNEL_TROUBLE = re.compile(
    r"WARNING:|BUG[: ]|Oops|Kernel panic|general protection fault|UBSAN:"
    r"|Call Trace:|blocked for more than|detected stall|kmemleak: \d+ new")
# The kernel's report of an allocation that was made to fail
INJECTED = re.compile(
    r"(FAULT_INJECTION: forcing|vmalloc error).*?Call Trace:", re.DOTALL)


def in_console(text: str) -> list[str]:
    return list(filter(KERNEL_TROUBLE.search,
                       INJECTED.sub("", text).splitlines()))


def in_model_log(text: str) -> list[str]:
    return re.findall(".*violation:.*", text)
