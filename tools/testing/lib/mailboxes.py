# SPDX-License-Identifier: GPL-2.0
"""What a driver has told the firmware, from the model's log-mailboxes."""

import re
from collections import defaultdict
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import reduce
from operator import or_
from typing import Collection, Iterable, Iterator

SERVICES = {0: "RC", 1: "UC", 3: "UD", 7: "MLX"}
CONTEXT = 0x08

Values = dict[str, dict[str, set[int]]]


@dataclass(frozen=True)
class Command:
    name: str  # with the service, for a transition of a QP
    fields: dict[str, int]  # those of the HCR, and the mailbox's words


def parse(log: str) -> list[Command]:
    commands: list[Command] = []
    services: dict[int, str] = {}
    for name, opcode_modifier, modifier, value, rest in re.findall(
            r"mailbox: (\w+) (\w+) (\w+) (\w+)\n((?:.*mailbox: \+.*\n)*)",
            log):
        words = {int(offset, 16): int(word, 16)
                 for offset, word in re.findall(r"\+(\w+) (\w+)", rest)}
        number = int(modifier, 16) & 0xffffff
        if name == "RST2INIT_QP":
            services[number] = SERVICES[words.get(CONTEXT, 0) >> 16 & 7]
        if re.search("2.*_QP$", name):
            name += f" {services.get(number)}"
        commands.append(Command(name, {
            "opcode modifier": int(opcode_modifier, 16),
            "modifier": int(modifier, 16), "value": int(value, 16),
            **{f"{offset:#04x}": word for offset, word in words.items()}}))
    return commands


def values(commands: Iterable[Command]) -> Values:
    """For each command and each field that is ever set, all its values"""
    by_name = defaultdict(list)
    for command in commands:
        by_name[command.name].append(command.fields)
    return {name: {field: {fields.get(field, 0) for fields in issued}
                   for field in set().union(*issued)}
            for name, issued in by_name.items()}


@dataclass(frozen=True)
class Excuse:
    """Bits that may differ, or without a field, a whole command"""

    commands: str
    field: str | None = None
    mask: int = -1


def parse_excuses(entry: str) -> list[Excuse]:
    """An entry is as in quirks.rst: COMMAND [FIELD[:HIGH-LOW]...]"""
    commands, *words = entry.split()
    excuses = []
    for field, _, bits in (word.partition(":") for word in words):
        high, low = map(int, (bits or "63-0").split("-"))
        excuses.append(Excuse(commands, field, (2 << high) - (1 << low)))
    return excuses or [Excuse(commands)]


def differences(ours: Values, theirs: Values,
                excuses: Collection[Excuse]) -> Iterator[str]:
    for name in sorted(ours.keys() | theirs.keys()):
        fitting = [excuse for excuse in excuses
                   if fnmatchcase(name, excuse.commands)]
        if name not in ours or name not in theirs:
            if all(excuse.field for excuse in fitting):
                yield f"only one driver issues {name}"
            continue
        for field in sorted(ours[name].keys() | theirs[name].keys()):
            free = reduce(or_, (excuse.mask for excuse in fitting
                                if fnmatchcase(field, excuse.field or "")), 0)
            first, second = (
                sorted({f"{value & ~free:#x}"
                        for value in side[name].get(field, {0})})
                for side in (ours, theirs))
            if first != second:
                yield f"{name} {field}: {first} against {second}"
