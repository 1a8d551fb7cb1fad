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
PAUSES = {"in a row": 0.0, "50 ms apart": 0.05}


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


def login_ms(peer: Peer) -> dict[str, list[float]]:
    """Closing goes on in the pauses, so each such login has to displace it."""
    def one(pause: float) -> float:
        time.sleep(pause)
        start = time.monotonic()
        crowd.log_in(peer, 1)
        return 1000 * (time.monotonic() - start)

    return {title: [one(pause) for _ in range(LOGINS)]
            for title, pause in PAUSES.items()}


def login_row(title: str, busy: list[float], idle: list[float]) -> str:
    medians = statistics.median(busy), statistics.median(idle)
    return (f"{title:<14}{medians[0]:>8.1f} ({max(busy):4.1f})"
            f"{medians[1]:>8.1f} ({max(idle):4.1f})"
            f"{medians[0] / medians[1]:>8.2f}")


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
        busy = login_ms(peer)
        staying = 1 + LOGINS * len(PAUSES)
        left = channels() - staying
        if left < 1:
            raise LabError("the channels closed before the logins had ended")
        wait_for("them to close", lambda: channels() == staying, 600)
        target.wait_for_channels(lab, staying)
        idle = login_ms(peer)
    return "\n".join([
        f"Milliseconds for a login while {CLOSING:,} channels close ({left:,} "
        f"were left); the median of {LOGINS}, and the slowest\n",
        f"{'':<14}{'closing':>15}{'idle':>15}{'ratio':>8}",
        *(login_row(title, busy[title], idle[title]) for title in PAUSES)])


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
