#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""Check this machine's InfiniHost and ConnectX cards, and print a report."""

import argparse
import os
import shutil
import subprocess
import sys
from collections import Counter
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

from card import Card, cards, read

MODULES = Path("/sys/module")
PACKAGES = "python3-pyverbs ibverbs-providers infiniband-diags udev"


def refuse(reason: str) -> NoReturn:
    print(f"ibstack-selftest: {reason}", file=sys.stderr)
    sys.exit(2)


def load_modules() -> None:
    drivers = {card.module for card in cards()}
    if subprocess.run(["modprobe", "-a", *drivers, "ib_uverbs",
                       "ib_umad"]).returncode:
        refuse("the modules do not load")
    if "ib_mthca" in drivers and not (
            MODULES / "ib_mthca/parameters/fw_cmd_timeout").exists():
        refuse("the distribution's ib_mthca is loaded; reboot to get "
               "ibstack's")


def is_called(card: Card, name: str) -> bool:
    return (name.lower() in (card.address, card.address.removeprefix("0000:"))
            or card.device is not None and card.name == name)


def choose(names: list[str]) -> list[Card]:
    found = cards()
    for name in names:
        if not any(is_called(card, name) for card in found):
            refuse(f"there is no adapter {name}; the adapters are at "
                   + ", ".join(card.address for card in found))
    chosen = [card for card in found
              if not names or any(is_called(card, name) for name in names)]
    for card in chosen:
        if card.stranger:
            refuse(f"the adapter at {card.address} belongs to {card.stranger}")
        if users := card.users():
            refuse(f"the test restarts the adapter at {card.address}, which "
                   f"would cut off {', '.join(users)}")
    return chosen


def main() -> int:
    parser = argparse.ArgumentParser(prog="ibstack-selftest",
                                     description=__doc__)
    parser.add_argument("adapter", nargs="*", help="a name such as mthca0, or "
                        "a PCI address (default: all)")
    parser.add_argument("--only", action="append", default=[], metavar="TEXT",
                        help="the checks with this in their name; may be "
                        "repeated")
    options = parser.parse_args()
    if os.geteuid():
        refuse("run this with sudo")
    os.environ["PATH"] += ":/usr/sbin:/sbin"
    if not (find_spec("pyverbs") and shutil.which("smpquery")):
        refuse(f"install {PACKAGES}")
    if not cards():
        refuse("this machine has no InfiniHost or ConnectX adapter")
    load_modules()
    chosen = choose(options.adapter)

    from runner import FAIL, PASS, SKIP, test_card

    version = read(MODULES / chosen[0].module / "version")
    print(f"ibstack {version}" if version else "The kernel's driver",
          f"on Linux {os.uname().release}, {os.uname().machine}, "
          f"{os.cpu_count()} CPUs")
    verdicts = Counter[str]()
    for card in chosen:
        identity = ":".join(read(card.function / name).removeprefix("0x")
                            for name in ("vendor", "device"))
        print(f"Adapter {identity} at {card.address}")
        verdicts += test_card(card, options.only)
    if not verdicts:
        refuse(f"no check has {' or '.join(options.only)} in its name")
    print(f"{verdicts[PASS]} passed, {verdicts[FAIL]} failed, "
          f"{verdicts[SKIP]} skipped")
    return 1 if verdicts[FAIL] else 0


if __name__ == "__main__":
    sys.exit(main())
