# SPDX-License-Identifier: GPL-2.0
"""One phase with one fault, and the checks that follow it."""

import re
from typing import Protocol

import adapter
import lio
from harness import LabError, wait_for
from peer import PeerError
from rig import exercise

from .phases import Phase
from .tally import Tally

# From mainline any complaint will do, except the one that says only "failed".
ANY_COMPLAINT = (r"(?im)^(?!.*(probe with driver|srpt_add_one.* failed))"
                 r".*(fail|error|abort|returned|couldn't|unable|reject)")

TRIED_AGAIN = "could not attach|cannot offer device management"

# mlx4_core names a command that fails, and answers some with a restart.
CORE_COMPLAINT = r"mlx4_core .* command 0x\w+ failed"
CORE_RESETS = "device is going to be reset"
CORE_HAS_RESTARTED = "mlx4_restart_one was ended, ret=0"

SETBACKS = (LabError, PeerError, AssertionError)


class Fault(Protocol):
    # Whether the log must speak of it even if the phase gets over it
    is_always_logged: bool

    def arm(self) -> None: ...

    def disarm(self, console: str) -> str | None:
        """Return where it struck, if it did."""

    def unreported(self, place: str, log: str) -> list[str]:
        """Problems, if our stack must log this very fault and has not"""

    def is_linux_to_blame(self, problems: list[str]) -> bool: ...

    def is_lost_in_linux(self) -> bool:
        """Whether our code never hears of it, so that it is not judged"""


class Sweep:
    def __init__(self, phase: Phase, tally: Tally) -> None:
        self.phase = phase
        self.rig = phase.rig
        self.node = phase.node
        self.tally = tally
        self.logs: list[str] = []
        self.start()

    def start(self) -> None:
        """The first round also makes things that then stay."""
        self.phase.prepare()
        self.run_unharmed()
        self.baseline = self.phase.leftovers()
        self.tally.add_background(self.rig.lab.new_problems(stock_too=True))

    def run_unharmed(self) -> None:
        self.phase.act()
        if not self.phase.has_worked():
            raise LabError("it does not work without the fault")
        self.phase.prove()
        self.phase.undo()

    def leaks(self) -> list[str]:
        held: dict[str, int] = {}

        def is_back() -> bool:
            held.update(self.phase.leftovers())
            return all(held[name] <= self.baseline[name] for name in held)

        try:
            wait_for("the adapter to give everything back", is_back, 5)
        except LabError:
            return [f"leak: {held[name]} {name} after {before}"
                    for name, before in self.baseline.items()
                    if held[name] > before]
        return []

    def aftermath(self, worked: bool, must_log: bool, log: str) -> list[str]:
        problems = []
        if must_log and not re.search(
                f"{self.phase.names_step}|{CORE_COMPLAINT}" if self.rig.is_ours
                else ANY_COMPLAINT, log):
            problems.append("silent: no line names the step")
        try:
            if worked:
                self.phase.prove()
        except PeerError as error:
            problems.append(f"reports success, but does not work: {error}")
        self.phase.undo()
        leaks = self.leaks()
        if leaks or not worked:
            self.run_unharmed()
        if leaks:
            self.baseline = self.phase.leftovers()
        return problems + leaks

    def after_restart(self, console: adapter.Console) -> list[str]:
        """The adapter must come back by itself, and then unload cleanly."""
        console.wait_for(CORE_HAS_RESTARTED)
        self.rig.peer.activate()
        if self.node.succeeds(f"ls -d {lio.ROOT}/srpt/*/tpgt_1"):
            exercise(self.rig.peer.log_in())
        self.rig.clean()
        return [f"leak: {count} {name}" for name, count
                in adapter.left_by_driver(self.node).items()]

    def after_fault(self, console: adapter.Console, fault: Fault,
                    place: str | None) -> list[str]:
        worked = self.phase.has_worked()
        self.logs.append(console.text())
        must_log = not worked or bool(place and fault.is_always_logged)
        # Our stack tries these again, and may have done so by now.
        if self.rig.is_ours and re.search(TRIED_AGAIN, self.logs[-1]):
            must_log = True
            worked = wait_for("the client to attach by itself",
                              self.phase.has_worked)
        problems = self.aftermath(worked, must_log, self.logs[-1])
        if place and self.rig.is_ours:
            problems += fault.unreported(place, self.logs[-1])
        return problems

    def strike(self, point: str, fault: Fault) -> None:
        console = adapter.Console(self.node)
        place: str | None = "?"
        is_broken = is_unloaded = False
        try:
            fault.arm()
            self.phase.act()
            place = fault.disarm(console.text())
            if fault.is_lost_in_linux():
                self.phase.undo()
                return
            is_unloaded = CORE_RESETS in console.text()
            problems = (self.after_restart(console) if is_unloaded
                        else self.after_fault(console, fault, place))
        except SETBACKS as error:
            problems = [f"stuck: {str(error).splitlines()[0]}"]
            is_broken = True

        reports = self.rig.lab.new_problems(stock_too=True)
        if not fault.is_linux_to_blame(reports):
            problems += reports[:3]
        if place or problems:
            self.tally.add(f"{point} ({place})", problems)
        if problems:
            self.rig.lab.keep_logs(self.rig.lab.folder / "failures" / re.sub(
                r"\W+", "-", f"{self.tally.name} {point}"))
        if is_broken:
            self.rig.reboot()
        if is_broken or is_unloaded:
            self.start()
