# SPDX-License-Identifier: GPL-2.0
"""Counting what a target does for a load, whoever sends it."""

from abc import ABC, abstractmethod

from harness import Lab, LabError, wait_for

from .cases import COUNTS, MIB, Case, Sample

LUN_STATISTICS = "/sys/kernel/config/target/core/*/{}/statistics/scsi_lu"
CLOCK_SOURCE = "/sys/bus/clocksource/devices/*/current_clocksource"

# An idle guest still takes the odd timer interrupt.
IDLE_INSTRUCTIONS_PER_LOOK = 100_000


def counters_when_idle(lab: Lab) -> dict[str, int]:
    looks: list[dict[str, int]] = []

    def idle() -> bool:
        looks.append(lab.target.counters())
        return len(looks) > 1 and (
            looks[-1]["instructions"] - looks[-2]["instructions"]
            < IDLE_INSTRUCTIONS_PER_LOOK)

    wait_for("the target to be idle", idle)
    return looks[-1]


class Contender(ABC):
    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.stack = lab.option("--target", "own")

    @abstractmethod
    def load(self, case: Case) -> Sample:
        """Run the case, and return any figures of the sender's."""

    def check_clock(self) -> None:
        """Other clocks cost more instructions to read."""
        if not self.lab.target.succeeds(f"grep -qx tsc {CLOCK_SOURCE}"):
            raise LabError(f"the {self.stack} target could not calibrate its "
                           "TSC; try again when the host is less busy")

    def served(self, case: Case) -> tuple[int, int]:
        """The commands that LIO has seen, and the MiB in its direction"""
        folder = LUN_STATISTICS.format("null" if case.null else "ram")
        commands, mebibytes = self.lab.target.output(
            f"cd {folder}; cat num_cmds {case.direction}_mbytes").split()
        return int(commands), int(mebibytes)

    def measure(self, case: Case) -> Sample:
        served_before = self.served(case)
        before = counters_when_idle(self.lab)
        sample = self.load(case)
        after = self.lab.target.counters()
        commands, mebibytes = (new - old for new, old in zip(
            self.served(case), served_before))

        problems = self.lab.new_problems()
        if (commands != case.requests
                or abs(mebibytes - case.requests * case.size / MIB) > 1):
            problems.append(f"{case.requests} requests reached the target as "
                            f"{commands} commands of {mebibytes} MiB in all")
        if (after["intx_interrupts"] != before["intx_interrupts"]
                or after["msix_interrupts"] == before["msix_interrupts"]):
            problems.append("the target does not use MSI-X")
        if problems:
            raise LabError("\n".join([f"{case.name} on {self.stack}:",
                                      *problems]))
        return sample | {name: (after[name] - before[name]) / commands
                         for name in COUNTS}
