# SPDX-License-Identifier: GPL-2.0
"""Count the target's instructions per IPoIB packet and per connection."""

import argparse
import signal
import statistics
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Callable, Iterator

import ipoib
import programs
from harness import Lab, LabError, Node, wait_for

from iblab import profile

from .meter import counters_when_idle

STACKS = ("own", "stock")
ECHOES = (("datagram", 56, 2000), ("datagram", 2016, 2000),
          ("connected", 56, 2000), ("connected", 2016, 2000),
          ("connected", 60000, 400))
OPEN_CONNECTIONS = (100, 1000)
CYCLES = 200

# A name, and a load that returns how many packets or connections it made
Case = tuple[str, Callable[[], int]]


def echoes(lab: Lab) -> Iterator[Case]:
    """The target's kernel answers pings, one at a time."""
    host = ipoib.address(lab.target)

    def packets() -> int:
        return sum(map(int, lab.initiator.output(
            "cat /sys/class/net/ib0/statistics/[rt]x_packets").split()))

    for mode, size, count in ECHOES:
        def load(size: int = size, count: int = count) -> int:
            before = packets()
            lab.initiator.run(f"ping -q -f -A -c {count} -s {size} "
                              f"-w {ipoib.PATIENCE} {host}")
            return packets() - before

        for node in lab.nodes:
            ipoib.set_mode(node, mode)
        ipoib.reach(lab.initiator, host, f"-s {size}")
        yield f"{mode} packet of {size} bytes", load


def connections(lab: Lab, role: str, server: Node,
                client: Node) -> Iterator[Case]:
    programs.start(lab, "cm_serve", server)
    log = programs.start(lab, "cm_call", client, ipoib.address(server))

    def order(keep: int, cycles: int) -> int:
        before = log.read_text()
        client.run(f"echo {keep} {cycles} >/tmp/input")
        answer = wait_for("the connections",
                          lambda: log.read_text()[len(before):], 600)
        if answer != "done\n":
            raise LabError(f"cm_call printed:\n{answer}")
        return cycles

    kept = 0
    for count in OPEN_CONNECTIONS:
        order(count - kept, 0)
        kept = count
        yield f"{role} beside {count} open", lambda: order(0, CYCLES)
    for node in lab.nodes:
        node.run("killall -w checks")


def cases(lab: Lab) -> Iterator[Case]:
    for node in lab.nodes:
        node.run("modprobe -a $HCA_MODULE ib_uverbs rdma_ucm")
    ipoib.start(*lab.nodes)
    yield from echoes(lab)
    yield from connections(lab, "accepting", lab.target, lab.initiator)
    yield from connections(lab, "connecting", lab.initiator, lab.target)


def cost(lab: Lab, load: Callable[[], int]) -> float:
    before = counters_when_idle(lab)["instructions"]
    count = load()
    spent = lab.target.counters()["instructions"] - before
    if problems := lab.new_problems():
        raise LabError("\n".join(problems))
    return spent / count


def print_profile(lab: Lab, load: Callable[[], int], lines: int) -> None:
    with profile.recording(lab.target) as costs:
        count = load()
    print(profile.report(costs, lines, count), flush=True)


def compare(rounds: int, lines: int) -> None:
    with ExitStack() as cleanup:
        labs = [cleanup.enter_context(Lab(
            Path(cleanup.enter_context(tempfile.TemporaryDirectory())),
            "--target", stack, "--count", *["--profile"] * bool(lines)))
            for stack in STACKS]
        print(f"{'Instructions for each':<34}{'own':>9}{'stock':>9}  ratio")
        for pair in zip(*map(cases, labs), strict=True):
            turns = [[cost(lab, load) for lab, (_, load) in zip(labs, pair)]
                     for _ in range(rounds)]
            ours, stock = map(statistics.median, zip(*turns))
            print(f"{pair[0][0]:<34}{ours:>9,.0f}{stock:>9,.0f}"
                  f"{ours / stock:>7.2f}", flush=True)
            if lines:
                print_profile(labs[0], pair[0][1], lines)


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench-network", description=__doc__)
    parser.add_argument("--rounds", type=int, default=3,
                        help="turns that each stack gets (default: 3)")
    parser.add_argument("--profile", type=int, nargs="?", const=30, default=0,
                        metavar="LINES",
                        help="list the functions that own spends them in")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        compare(options.rounds, options.profile)
    except LabError as error:
        print(f"bench-network: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return 0


if __name__ == "__main__":
    sys.exit(main())
