# SPDX-License-Identifier: GPL-2.0
"""Where a guest's kernel spends its instructions."""

import bisect
import struct
from collections import Counter
from contextlib import contextmanager
from typing import Iterator

from .host import LabError
from .node import Node

HEADER = NODE = struct.Struct("=QQQ")
SYMBOLS_SECONDS = 120
CALLERS = 3

# Instructions by call chain, which starts with the function that ran them
Profile = Counter[tuple[str, ...]]


class Symbols:
    def __init__(self, node: Node) -> None:
        listing = bytearray()
        node.execute(["grep", "-i", " t ", "/proc/kallsyms"], bytes,
                     listing.extend, listing.extend, SYMBOLS_SECONDS)
        self.table = sorted((int(address, 16), " ".join(name))
                            for address, _, *name in
                            map(str.split, listing.decode().splitlines()))
        self.starts = [start for start, _ in self.table]

    def name(self, address: int) -> str:
        return self.table[bisect.bisect(self.starts, address) - 1][1]


def read_nodes(node: Node) -> list[tuple[int, ...]]:
    with node.file("profile").open("rb") as file:
        _, used, lost = HEADER.unpack(file.read(HEADER.size))
        if lost:
            raise LabError("the profile is full; boot the lab again")
        return list(NODE.iter_unpack(file.read(used * NODE.size)))


@contextmanager
def recording(node: Node) -> Iterator[Profile]:
    """The profile is filled in when the block ends."""
    if not node.file("profile").exists():
        raise LabError(f"the {node.name} has no profiler; it is for the "
                       "target, under 'lab up --profile'")
    profile = Profile()
    before = [count for *_, count in read_nodes(node)]
    with node.file("profile").open("r+b", buffering=0) as file:
        file.write(b"\1")
        try:
            yield profile
        finally:
            file.seek(0)
            file.write(b"\0")

    symbols, chains = Symbols(node), [tuple[str, ...]()]
    nodes = read_nodes(node)
    before += [0] * (len(nodes) - len(before))
    for (address, parent, count), old in zip(nodes[1:], before[1:]):
        chains.append((symbols.name(address), *chains[parent]))
        profile[chains[-1]] += count - old


def report(profile: Profile, lines: int, per: int = 1) -> str:
    """The costliest functions, with their callers' shares of that cost."""
    own, below = Counter[str](), Counter[str]()
    callers: dict[str, Counter[str]] = {}
    for chain, count in (+profile).items():
        own[chain[0]] += count
        below.update(dict.fromkeys(chain, count))
        if chain[1:]:
            callers.setdefault(chain[0], Counter())[chain[1]] += count

    rows = [f"{'own':>10}{'with callees':>14}  function < its callers",
            f"{own.total() / per:>10,.0f}{'':>14}  (the whole kernel)"]
    for name, count in own.most_common(lines):
        shares = ", ".join(
            f"{caller.split()[0]} {part / count:.0%}" for caller, part
            in callers.get(name, Counter()).most_common(CALLERS))
        rows.append(f"{count / per:>10,.0f}{below[name] / per:>14,.0f}  "
                    f"{name}{' < ' * bool(shares)}{shares}")
    return "\n".join(rows)
