# SPDX-License-Identifier: GPL-2.0
"""Counting what was tried and what was survived."""

import sys
from dataclasses import dataclass, field
from typing import Iterable


@dataclass
class Tally:
    name: str
    note: str = ""
    tried: int = 0
    failures: dict[str, list[str]] = field(default_factory=dict)
    leaked: str = ""  # what kmemleak found after the batch
    background: list[str] = field(default_factory=list)  # without any fault

    @property
    def survived(self) -> int:
        return self.tried - len(self.failures)

    @property
    def is_clean(self) -> bool:
        return not (self.failures or self.leaked or self.background)

    def add_background(self, problems: list[str]) -> None:
        self.background += problems
        for problem in problems:
            print(f"stress: {self.name}, with no fault: {problem}",
                  file=sys.stderr, flush=True)

    def add(self, point: str, problems: list[str]) -> None:
        self.tried += 1
        if problems:
            self.failures[point] = problems
        print(f"stress: {self.name}, {point}: "
              + ("; ".join(problems) or "survived"), file=sys.stderr,
              flush=True)


def table(tallies: Iterable[Tally]) -> str:
    rows = [f"{'':<40}{'tried':>6}{'survived':>10}"]
    for tally in tallies:
        notes = [tally.note, "kmemleak found leaks" if tally.leaked else "",
                 "kernel reports with no fault" if tally.background else ""]
        rows.append(f"{tally.name:<40}{tally.tried:>6}{tally.survived:>10}  "
                    + "; ".join(filter(None, notes)))
    return "\n".join(row.rstrip() for row in rows)
