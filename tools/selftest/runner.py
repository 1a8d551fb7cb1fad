# SPDX-License-Identifier: GPL-2.0
"""Running the checks of an adapter, none of which may hang the rest."""

import os
import select
import signal
import sys
import time
from collections import Counter

from card import Card, Failure, KernelLog
from checks import Check, NotApplicable, checks_of

# With the last probe, that stays within two minutes.
CARD_SECONDS = 95
PASS, FAIL, SKIP = VERDICTS = ("pass", "FAIL", "skip")
HALTED = ("stopped the adapter", "device is going to be reset")


def run_here(check: Check) -> str:
    try:
        check.run()
    except NotApplicable as reason:
        print(reason)
        return SKIP
    except Exception as error:
        print(error if isinstance(error, Failure)
              else f"{type(error).__name__}: {error}")
        return FAIL
    return PASS


def run_in_child(check: Check, seconds: float) -> tuple[str, list[str]]:
    """The verdict, and what the check has printed"""
    deadline, printed = time.monotonic() + seconds, b""
    output, childs_end = os.pipe()
    sys.stdout.flush()
    if not (child := os.fork()):
        os.dup2(childs_end, 1)
        os.dup2(childs_end, 2)
        verdict = run_here(check)
        sys.stdout.flush()
        os._exit(VERDICTS.index(verdict))
    os.close(childs_end)

    with open(output, "rb", buffering=0) as pipe:
        while select.select([pipe], [], [],
                            max(deadline - time.monotonic(), 0))[0]:
            if not (more := pipe.read(4096)):
                status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
                lines = printed.decode(errors="replace").splitlines()
                if status < 0:
                    return FAIL, [*lines, f"it died of signal {-status}"]
                return VERDICTS[status], lines
            printed += more
    # It may be inside the driver, so it is not waited for.
    os.kill(child, signal.SIGKILL)
    return FAIL, [f"it did not end in {seconds:.0f} s"]


def test_card(card: Card, only: list[str]) -> Counter[str]:
    log, verdicts = KernelLog(card), Counter[str]()
    deadline = time.monotonic() + CARD_SECONDS
    fall_backs: list[str] | None = None
    for check in checks_of(card):
        # An adapter that has been torn down always gets its driver back.
        if only and card.device and not any(
                word.lower() in check.name.lower() for word in only):
            continue
        left = deadline - time.monotonic()
        if check.name != "probe" and left < check.seconds:
            verdict, lines = FAIL, ["earlier checks have used up its time"]
        else:
            verdict, lines = run_in_child(check, check.seconds)
        warnings = log.new_warnings()
        if any(words in line for line in warnings for words in HALTED):
            verdict = FAIL
        if check.name == "probe" and verdict == PASS:
            fall_backs, warnings = warnings, []
        verdicts[verdict] += 1
        print(f"  {verdict}  {check.name}")
        for line in (*lines, *(f"kernel: {line}" for line in warnings)):
            print(f"          {line}")

    if fall_backs is not None:
        print("  Fall-backs and warnings of the probe:"
              + "".join(f"\n          {line}" for line in fall_backs)
              + " none" * (not fall_backs))
    return verdicts
