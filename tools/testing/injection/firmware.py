# SPDX-License-Identifier: GPL-2.0
"""Failing the Nth firmware command of a phase."""

import itertools
import re
from typing import Callable, Iterable

from harness import CONNECTX, Node

from .sweep import Sweep

LONG_RUN = 8

# The model names a command by its effect, and the driver by its opcode.
SENT_AS = {"DISABLE_LAM": "SYS_DIS"}


class FailedCommand:
    is_always_logged = True

    def __init__(self, node: Node, which: int | str) -> None:
        self.node = node
        self.which = which

    def arm(self) -> None:
        self.start = len(self.node.model_log())
        self.node.fault("fail-command", self.which)

    def disarm(self, console: str) -> str | None:
        self.node.fault("clear")
        struck = re.search(r"fault: failed command (\w+)",
                           self.node.model_log()[self.start:])
        return struck[1] if struck else None

    def unreported(self, place: str, log: str) -> list[str]:
        """With quirks other commands fail too.  mlx4_core logs in its way."""
        line = f"command {SENT_AS.get(place, place)} failed"
        if self.node.hca is CONNECTX or line in log:
            return []
        return ["silent: no line names the command"]

    def is_linux_to_blame(self, problems: list[str]) -> bool:
        return False

    def is_lost_in_linux(self) -> bool:
        return False


def census(sweep: Sweep) -> list[str]:
    """The phase's commands, in order"""
    start = len(sweep.node.model_log())
    sweep.node.fault("log-commands")
    sweep.phase.act()
    sweep.node.fault("clear")
    sweep.phase.undo()
    return re.findall(r"command: (\w+)", sweep.node.model_log()[start:])


def thinned(names: list[str]) -> Iterable[int]:
    """All, but of a long run of one command only both ends and a sample"""
    for _, group in itertools.groupby(range(len(names)), names.__getitem__):
        run = list(group)
        ends = LONG_RUN // 2
        # A prime, so that steps which take turns are all met
        yield from sorted({*run[:ends], *run[ends::7], *run[-ends:]})


def run(sweep: Sweep,
        choose: Callable[[list[str]], Iterable[int]] = thinned) -> None:
    names = census(sweep)

    def strikes(at: int) -> bool:
        tried = sweep.tally.tried
        sweep.strike(f"command {at + 1}", FailedCommand(sweep.node, at + 1))
        return sweep.tally.tried > tried

    for at in choose(names):
        strikes(at)
    # Later runs can take more commands, to map memory for their new numbers.
    count = len(names)
    while choose is thinned and count < 2 * len(names) and strikes(count):
        count += 1
    sweep.tally.note = f"of {count} commands"
