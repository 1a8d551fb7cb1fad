# SPDX-License-Identifier: GPL-2.0
"""Measure the target's memory per channel, on own and on stock."""

import argparse
import signal
import sys
import tempfile
from pathlib import Path

import crowd
import target
from harness import Lab, LabError
from peer import PeerError


def measure(stack: str, use_srq: int, count: int) -> str:
    with (tempfile.TemporaryDirectory() as folder,
          Lab(Path(folder), "--target", stack, "--initiator", "none") as lab,
          crowd.serving(lab, use_srq=use_srq) as peer):
        before = target.available_kib(lab)
        try:
            crowd.use(crowd.log_in(peer, count))
        except PeerError as error:
            print(f"bench-channels: {stack}: {error}", file=sys.stderr)
            return "failed"
        return f"{(before - target.available_kib(lab)) / count:,.0f}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench-channels",
                                     description=__doc__)
    parser.add_argument("--channels", type=int, default=crowd.CHANNELS)
    count = parser.parse_args().channels
    if count < 1:
        parser.error("--channels must be at least 1")

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print(f"KiB per channel, with {count} channels that have done I/O\n\n"
          f"{'':<10}{'own':>10}{'stock':>10}", flush=True)
    try:
        for use_srq in (0, 1):
            ours, stock = (measure(stack, use_srq, count)
                           for stack in ("own", "stock"))
            print(f"use_srq={use_srq} {ours:>10}{stock:>10}", flush=True)
    except LabError as error:
        print(f"bench-channels: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return 0


if __name__ == "__main__":
    sys.exit(main())
