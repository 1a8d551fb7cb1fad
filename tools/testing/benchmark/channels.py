# SPDX-License-Identifier: GPL-2.0
"""Measure the target's memory per channel, and its logins among many."""

import argparse
import signal
import statistics
import sys
import tempfile
import time
from pathlib import Path

import crowd
import target
from harness import Lab, LabError, wait_for
from peer import Peer, PeerError

CLOSING = 1200
LOGINS = 9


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


def login_seconds(peer: Peer) -> float:
    def one() -> float:
        start = time.monotonic()
        crowd.log_in(peer, 1)
        return time.monotonic() - start

    return statistics.median(one() for _ in range(LOGINS))


def time_logins() -> str:
    with (tempfile.TemporaryDirectory() as folder,
          Lab(Path(folder), "--initiator", "none") as lab,
          crowd.serving(lab) as peer):
        def channels() -> int:
            return lab.target.counters()["live_qps"] - lab.special_qps

        lab.target.run(f"cd /sys/module/ib_srpt/parameters; echo {2 * CLOSING}"
                       " | tee max_channels max_initiator_channels")
        crowd.log_in(peer, CLOSING)
        # This login replaces them all.
        peer.log_in(terms=crowd.PATIENT)
        busy = login_seconds(peer)
        left = channels() - 1 - LOGINS
        if left < 1:
            raise LabError("the channels closed before the logins had ended")
        wait_for("them to close", lambda: channels() == 1 + LOGINS, 600)
        target.wait_for_channels(lab, 1 + LOGINS)
        idle = login_seconds(peer)
    return (f"A login takes {1000 * busy:.1f} ms while {CLOSING:,} channels "
            f"close ({left:,} were left), and {1000 * idle:.1f} ms on an idle "
            f"target: {busy / idle:.2f} times as long")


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
        print(f"\n{time_logins()}")
    except (LabError, PeerError) as error:
        print(f"bench-channels: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return 0


if __name__ == "__main__":
    sys.exit(main())
