# SPDX-License-Identifier: GPL-2.0
"""Upsets while Debian's own initiator writes, and what became of its data."""

import re
import shutil
import uuid
from pathlib import Path
from typing import Callable

import adapter
import srp
from harness import Lab, LabError, wait_for
from iblab.boot import BOOT_SECONDS
from iblab.guest import START_INITIATOR, START_SM

from .tally import Tally

OPTIONS = ("--kernel", "debug")
WRITER = Path(__file__).parents[1] / "guest/writer.py"
WRITES_AS_PROOF = 24
PATIENCE = 120

# Each costs a deadline and a boot.
HOPELESS_AFTER = 3


class Workload:
    """A served disk, and rounds of writes to it"""

    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.target = lab.target
        self.initiator = lab.initiator
        self.rounds = 0
        self.start()

    def start(self) -> None:
        shutil.copy(WRITER, self.lab.share)
        adapter.restart_promptly(self.target)
        self.target.run("modprobe -a $HCA_MODULE ib_srpt")
        srp.export(self.lab, {"fileio/disk": "/tmp/disk 512M"})
        self.log_in()

    def log_in(self) -> None:
        # A dead adapter says no goodbye, so the initiator must time out soon.
        srp.reload_initiator(self.lab)
        self.disk, = srp.log_in(self.lab, "tl_retry_count=2").disks
        self.initiator.run(
            f"echo 5 >/sys/block/{Path(self.disk).name}/device/timeout")

    def writer(self, action: str, seed: str) -> str:
        return (f"python3 -S /share/{WRITER.name} {action} {self.disk} "
                f"{seed} /share/{seed}")

    def start_writing(self) -> None:
        self.seed = uuid.uuid4().hex[:8]
        self.record = self.lab.share / self.seed
        self.record.touch()
        self.initiator.run(f"setsid {self.writer('write', self.seed)} "
                           ">/dev/console 2>&1 &")
        self.wait_for_writes()

    def wait_for_writes(self) -> None:
        def acknowledged() -> int:
            return self.record.read_text().count("\n")

        goal = acknowledged() + WRITES_AS_PROOF
        wait_for("writes to be acknowledged", lambda: acknowledged() >= goal,
                 PATIENCE)

    def stop_writing(self) -> None:
        stop = self.record.with_suffix(".stop")
        stop.touch()
        wait_for("the writes to end", lambda: not stop.exists(), PATIENCE)

    def check_writes(self) -> None:
        self.initiator.run(self.writer("check", self.seed))

    def survive(self, upset: "Upset") -> None:
        """Raise LabError unless writes resume and none is lost."""
        self.rounds += 1
        self.start_writing()
        upset(self)
        self.wait_for_writes()
        self.stop_writing()
        self.check_writes()


Upset = Callable[[Workload], None]


def pull_cable(work: Workload) -> None:
    """In turn until the initiator gives the connection up, and for a moment"""
    console = adapter.Console(work.initiator)
    work.target.fault("link-down")
    if work.rounds % 2:
        console.wait_for(r"ib_srp: failed|SRP abort")
    work.target.fault("link-up")


def restarting(fault: str, argument: str | None = None) -> Upset:
    def upset(work: Workload) -> None:
        resets = work.target.counters()["resets"]
        work.target.fault(fault, argument)
        wait_for("the adapter to be reset",
                 lambda: work.target.counters()["resets"] > resets, PATIENCE)

    return upset


def rebind(work: Workload) -> None:
    work.target.run(f"{adapter.UNBIND}; {adapter.BIND}", timeout=PATIENCE)


def kill_initiator(work: Workload) -> None:
    node = work.initiator
    console = adapter.Console(node)
    node.monitor("set-action", reboot="reset")
    node.monitor("system_reset")
    wait_for("the initiator's adapter to stop",
             lambda: not node.counters()["live_qps"])
    # It answers once it has booted.
    node.run(f"{START_INITIATOR}; {START_SM}".format(driver=node.hca.module),
             timeout=BOOT_SECONDS)
    node.monitor("set-action", reboot="shutdown")
    console.wait_for("ib_mthca|mlx4_core")

    try:
        work.log_in()
    except LabError:
        # If it has drawn its old QP number, the protocol refuses it once.
        console.wait_for("giving up on stale connection", timeout=10)
        work.log_in()
    work.check_writes()
    work.start_writing()


def reset_lun(work: Workload) -> None:
    work.initiator.run(f"sg_reset --no-escalate --device {work.disk}",
                       timeout=PATIENCE)


def reconfigure(work: Workload) -> None:
    work.target.run("""
        [ -e /tmp/saved.json ] || targetctl save /tmp/saved.json
        targetctl clear; targetctl restore /tmp/saved.json
        """, timeout=3 * PATIENCE)


UPSETS: dict[str, Upset] = {
    "cable": pull_cable, "catastrophic": restarting("catastrophic"),
    "rebind": rebind, "initiator": kill_initiator, "lun-reset": reset_lun,
    "reconfigure": reconfigure}


def run(work: Workload, upset: Upset, rounds: int, tally: Tally) -> None:
    lab = work.lab
    for number in range(1, rounds + 1):
        tally.add_background(lab.new_problems(stock_too=True))
        problems = []
        try:
            work.survive(upset)
        except LabError as error:
            problems.append(f"stuck: {' '.join(str(error).split())[:200]}")
        is_broken = bool(problems)
        problems += lab.new_problems(stock_too=True)[:3]

        tally.add(f"round {number}", problems)
        if problems:
            lab.keep_logs(lab.folder / "failures"
                          / re.sub(r"\W+", "-", f"{tally.name} {number}"))
        if is_broken:
            lab.up()
            work.start()
        if is_broken and len(tally.failures) >= HOPELESS_AFTER:
            tally.note = f"given up after {len(tally.failures)} failures"
            return
