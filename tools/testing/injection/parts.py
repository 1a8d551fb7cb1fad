# SPDX-License-Identifier: GPL-2.0
"""Inject faults into the target on the debug kernel, and count survivals."""

import argparse
import itertools
import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Callable, Iterator

import adapter
import cards
import properties
import rig
from harness import REPO, Lab, LabError
from peer import PeerError

from . import allocation, disks, firmware, mutations, recovery, soak
from .phases import PHASES
from .sweep import Sweep
from .tally import Tally, table

FOLDER = REPO / "build/stress"
ROUNDS = 20
REBINDS = 50
LOGINS = 1000
SEEDS, COMMANDS = 4, 1000
FUZZ_SECONDS = 120
FUZZ_TESTS = ("core/test_fuzz.py", "model/test_model_fuzz.py")
STOCK = "stock-"
USER_PHASES = ["user-attach", "program"]
IP_PHASES = ["ip-attach", "conversation"]
TARGET_PHASES = [name for name in PHASES
                 if name not in USER_PHASES + IP_PHASES]

Part = Callable[[Path], Iterator[Tally]]


def scanned(lab: Lab, tally: Tally) -> Tally:
    tally.leaked = adapter.leaked_memory(lab.target)
    print(tally.leaked, file=sys.stderr)
    tally.add_background([line for line in lab.new_problems(stock_too=True)
                          if "kmemleak" not in line])
    return tally


def sweep_part(stack: str, fault: str, phases: list[str],
               folder: Path, card: str = "sinai",
               quirks: bool = False) -> Iterator[Tally]:
    chip = (cards.CARDS[card].options if card in cards.CARDS
            else ("--hca", card))
    options = (*rig.OPTIONS, "--target", stack, *chip,
               *("--quirks", "all") * quirks)
    where = stack + f" on {card}" * (card != "sinai") + " with quirks" * quirks
    with Lab(folder, *options) as lab, rig.Rig(lab) as bench:
        for name in phases:
            sweep = Sweep(PHASES[name](bench),
                          Tally(f"{where}: {fault} in {name}"))
            if fault == "firmware":
                firmware.run(sweep)
            else:
                allocation.run(sweep, fault)
            bench.clean()
            yield scanned(lab, sweep.tally)


def recovery_part(stack: str, upsets: list[str],
                  folder: Path) -> Iterator[Tally]:
    with Lab(folder, *recovery.OPTIONS, "--target", stack) as lab:
        work = recovery.Workload(lab)
        for name in upsets:
            tally = Tally(f"{stack}: writes through {name}")
            recovery.run(work, recovery.UPSETS[name],
                         REBINDS if name == "rebind" else ROUNDS, tally)
            yield scanned(lab, tally)


def soak_part(name: str, run: Callable[[rig.Rig, Tally], None],
              folder: Path) -> Iterator[Tally]:
    tally = Tally(f"own: {name}")
    with Lab(folder, *rig.OPTIONS) as lab, rig.Rig(lab) as bench:
        run(bench, tally)
        yield scanned(lab, tally)


def commands_part(folder: Path) -> Iterator[Tally]:
    tally = Tally("own: random commands", f"{COMMANDS} for each seed and disk")
    with Lab(folder, *rig.OPTIONS) as lab, rig.Rig.serving(lab) as bench:
        trial = properties.Trial(bench.node, bench.peer)
        for seed, kind in itertools.product(range(1, SEEDS + 1),
                                            properties.KINDS):
            problems = []
            try:
                trial.run(kind, seed, COMMANDS)
            except properties.Violation as violation:
                problems.append(str(violation))
            tally.add(f"{kind}, seed {seed}", problems + lab.new_problems())
        yield scanned(lab, tally)


def disk_part(kind: str, folder: Path) -> Iterator[Tally]:
    tally = Tally(f"own: a bad disk under {kind}")
    disks.run(Lab(folder, *disks.OPTIONS), kind, tally)
    print(tally.leaked, file=sys.stderr)
    yield tally


def fuzz_part(folder: Path) -> Iterator[Tally]:
    tally = Tally("fuzzing", f"{FUZZ_SECONDS} s for each target")
    for name in FUZZ_TESTS:
        failed = subprocess.run(
            [sys.executable, "-m", "pytest", "-s",
             f"tools/testing/tests/{name}"],
            env=os.environ | {"FUZZ_SECONDS": str(FUZZ_SECONDS)}, cwd=REPO,
            stdout=sys.stderr).returncode
        tally.add(name, ["see above"] if failed else [])
    yield tally


def mutations_part(folder: Path) -> Iterator[Tally]:
    tally = Tally("protections taken out")
    mutations.run(folder, mutations.PATCHES, tally)
    yield tally


def compared_parts(prefix: str, stack: str) -> dict[str, Part]:
    sweeps = {"firmware-up": ["probe", "attach", "login"],
              "firmware-down": ["logout", "teardown"]}
    return {**{prefix + name: partial(sweep_part, stack, "firmware", phases)
               for name, phases in sweeps.items()},
            **{prefix + name: partial(recovery_part, stack, [name])
               for name in recovery.UPSETS}}


PARTS: dict[str, Part] = {
    **compared_parts("", "own"),
    **{f"firmware-{card}": partial(sweep_part, "own", "firmware",
                                   TARGET_PHASES, card=card)
       for card in cards.CARDS if card != "sinai"},
    "slab-probe": partial(sweep_part, "own", "slab", ["probe"]),
    "slab": partial(sweep_part, "own", "slab", TARGET_PHASES[1:]),
    "page-probe": partial(sweep_part, "own", "page", ["probe"]),
    "page": partial(sweep_part, "own", "page", TARGET_PHASES[1:]),
    **{f"quirks-{fault}": partial(sweep_part, "own", fault, TARGET_PHASES,
                                  quirks=True)
       for fault in ("firmware", "slab", "page")},
    "quirks-tavor": partial(sweep_part, "own", "firmware", TARGET_PHASES,
                            card="tavor", quirks=True),
    **{f"connectx-{fault}": partial(sweep_part, "own", fault, TARGET_PHASES,
                                    card="connectx3")
       for fault in ("firmware", "slab", "page")},
    **{f"connectx-user-{fault}": partial(sweep_part, "own", fault, ["program"],
                                         card="connectx3")
       for fault in ("firmware", "slab")},
    "user-firmware": partial(sweep_part, "own", "firmware", ["program"]),
    "user-attach": partial(sweep_part, "own", "slab", ["user-attach"]),
    "user-slab": partial(sweep_part, "own", "slab", ["program"]),
    "user-page": partial(sweep_part, "own", "page", USER_PHASES),
    "ip-firmware": partial(sweep_part, "own", "firmware", ["ip-attach"]),
    "ip-slab": partial(sweep_part, "own", "slab", IP_PHASES),
    "ip-page": partial(sweep_part, "own", "page", ["ip-attach"]),
    "logins": partial(soak_part, "logins and logouts", lambda bench, tally:
                      soak.logins(bench, LOGINS, tally)),
    "orders": partial(soak_part, "orders of removal", lambda bench, tally:
                      soak.orders(bench, soak.EVERY_ORDER, tally)),
    "commands": commands_part,
    **{f"disk-{kind}": partial(disk_part, kind) for kind in disks.KINDS},
    "fuzz": fuzz_part,
    "mutations": mutations_part,
    **compared_parts(STOCK, "stock"),
}


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="stress",
        description=__doc__, epilog=f"The parts: {', '.join(PARTS)}")
    parser.add_argument("part", nargs="*", help="default: all of them")
    names = parser.parse_args().part or list(PARTS)
    for name in set(names) - set(PARTS):
        parser.error(f"there is no part {name!r}; there are "
                     + ", ".join(PARTS))

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    tallies: list[Tally] = []
    status = 0
    try:
        for name in names:
            for tally in PARTS[name](FOLDER / name):
                tallies.append(tally)
                # Mainline's results are reported, and not judged.
                status |= not (tally.is_clean or name.startswith(STOCK))
    except (LabError, PeerError) as error:
        print(f"stress: {name} could not go on: {error}", file=sys.stderr)
        status = 1
    except KeyboardInterrupt:
        status = 128 + signal.SIGINT
    print(table(tallies))
    return status


if __name__ == "__main__":
    sys.exit(main())
