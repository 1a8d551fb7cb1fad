# SPDX-License-Identifier: GPL-2.0
"""Count the target's work per SCSI command, on a stack and on stock."""

import argparse
import signal
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Collection, Iterator, Mapping, Sequence

from harness import Lab, LabError
from iblab import hardware, profile
from peer import Peer, PeerError

from . import layers, report
from .cases import BESIDE_NVME, FROM_HOST, FROM_INITIATOR, Case, Setting
from .from_host import FromHost
from .from_initiator import OverNvme, OverSrp
from .meter import Contender

PARTS = ("initiator", "start", "host", "nvme")
CASES = {"initiator": FROM_INITIATOR, "host": FROM_HOST, "nvme": BESIDE_NVME}


def boot(cleanup: ExitStack, *options: str) -> Lab:
    folder = cleanup.enter_context(tempfile.TemporaryDirectory())
    return cleanup.enter_context(Lab(Path(folder), *options))


def shown(rows: list[report.Row]) -> list[report.Row]:
    for row in rows:
        print(row.text(with_case=row is rows[0]), flush=True)
    return rows


def run_cases(title: str, contenders: Sequence[Contender],
              cases: Mapping[str, Case], options: argparse.Namespace,
              other: str = "stock") -> Iterator[report.Row]:
    print(f"\nPer command, from {title}; the median of {options.rounds}, and "
          f"the wider spread\n{report.heading(options.stack, other)}")
    for name in filter(cases.__contains__, options.case or cases):
        turns = [[contender.measure(cases[name]) for contender in contenders]
                 for _ in range(options.rounds)]
        yield from shown(report.compare(name, *zip(*turns)))
        if options.profile:
            with profile.recording(contenders[0].lab.target) as costs:
                contenders[0].load(cases[name])
            print(layers.report(costs, cases[name].requests))
            print(profile.report(costs, options.profile, cases[name].requests))


def from_initiator(setting: Setting,
                   options: argparse.Namespace) -> list[report.Row]:
    """This and the next return the rows that are worth a chart."""
    with ExitStack() as cleanup:
        guests = [OverSrp(boot(cleanup, *setting.lab_options(stack)), setting)
                  for stack in (options.stack, "stock")]
        return [row for row in run_cases("Debian's initiator", guests,
                                         FROM_INITIATOR, options)
                if row.figure == "instructions"
                or row.figure != "rep_iterations"
                and row.case.endswith("4k-depth1")]


def from_host(setting: Setting, options: argparse.Namespace,
              parts: Collection[str]) -> list[report.Row]:
    rows = []
    with ExitStack() as cleanup:
        labs = [boot(cleanup, *setting.lab_options(stack), "--initiator",
                     "none") for stack in (options.stack, "stock")]
        ours, stock = (
            FromHost(lab, setting,
                     cleanup.enter_context(Peer.attach(lab.target)))
            for lab in labs)
        if "start" in parts:
            print(f"\nUntil it serves\n{report.heading(options.stack)}")
            start = report.compare("start", [ours.footprint],
                                   [stock.footprint])
            rows += [row for row in shown(start) if row.figure != "wakeups"]
        if "host" in parts:
            rows += [row for row in run_cases("the host", [ours, stock],
                                              FROM_HOST, options)
                     if row.figure == "instructions"
                     and row.case.endswith("burst32-null")]
    return rows


def beside_nvme(setting: Setting, options: argparse.Namespace) -> None:
    """NVMe over RDMA needs fast registration, which InfiniHost lacks."""
    setting = replace(setting, hca="connectx3")
    with ExitStack() as cleanup:
        ours, stock = (boot(cleanup, *setting.lab_options(stack))
                       for stack in (options.stack, "stock"))
        list(run_cases("Debian's initiators on connectx3",
                       [OverSrp(ours, setting), OverNvme(stock, cleanup)],
                       BESIDE_NVME, options, "nvmet"))


def compare(options: argparse.Namespace) -> list[report.Row]:
    setting = Setting(options.hca, options.kernel, options.cpus,
                      options.backstore, options.iommu, bool(options.profile))
    # A case that is named runs in the first part that has it.
    parts = options.part or {
        next(part for part in CASES if name in CASES[part])
        for name in options.case or ()} or PARTS
    rows = from_initiator(setting, options) if "initiator" in parts else []
    if {"start", "host"} & set(parts):
        rows += from_host(setting, options, parts)
    if "nvme" in parts:
        beside_nvme(setting, options)
    return rows


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    add = parser.add_argument
    add("--stack", choices=("own", "mixed", "stock"), default="own",
        help="what to compare with stock")
    add("--hca", choices=hardware.CHIPS, default="sinai")
    add("--kernel", choices=("debian", "newest"), default="debian")
    add("--cpus", type=int, default=1, help="of the target (default: 1)")
    add("--backstore", choices=("ramdisk", "block"), default="ramdisk")
    add("--iommu", action="store_true", help="behind a strict IOMMU")
    add("--part", action="append", choices=PARTS,
        help="run only this part; may be repeated")
    add("--case", action="append", metavar="CASE",
        choices=FROM_INITIATOR | FROM_HOST | BESIDE_NVME,
        help="run only this case, such as read-4k-depth1; may be repeated")
    add("--rounds", type=int, default=3,
        help="turns that each stack gets (default: 3)")
    add("--profile", type=int, nargs="?", const=30, metavar="LINES",
        help="list the functions that each case's instructions go to")
    add("--chart", type=Path, metavar="FILE", help="draw the ratios, as SVG")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if options.chart and not options.chart.parent.is_dir():
        parser.error(f"the folder of {options.chart} does not exist")

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        rows = compare(options)
    except (LabError, PeerError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    if options.chart:
        options.chart.write_text(report.chart(options.stack, rows))
        print(f"\nThe chart is in {options.chart}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
