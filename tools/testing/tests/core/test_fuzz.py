# SPDX-License-Identifier: GPL-2.0
"""Fuzzes the kernel's parsers on the host, under ASan and UBSan.

The runs are short and always the same, unless FUZZ_SECONDS gives their length.
"""

import os
import re
import subprocess

import pytest

from harness import REPO
from iblab.host import run

SOURCE = REPO / "tools/testing/fuzz"
BUILD = REPO / "build/fuzz"
RUNS = 400_000

# For each target, its parser and the longest input that means anything new
TARGETS = {"mad": ("core/mad/parse.c", 320),
           "cm": ("core/cm/parse.c", 272),
           "rdma_cm": ("core/cma/header.c", 36),
           "sa": ("core/sa/records.c", 132),
           "srp": ("ulp/srpt/iu.c", 4608)}


def verdicts_of(parser):
    """All that a parser can say: its strings are its reasons for refusing."""
    source = (REPO / "drivers/infiniband" / parser).read_text()
    code = re.sub(r"(?s)/\*.*?\*/|#include[^\n]*", "", source)
    return {"accepted", *re.findall(r'"([^"]+)"', code)}


@pytest.mark.parametrize("name", TARGETS)
def test_no_input_breaks_the_parser(name, capsys):
    seconds = os.environ.get("FUZZ_SECONDS")
    assert not seconds or (seconds.isdecimal() and int(seconds)), \
        "FUZZ_SECONDS must be a whole number from 1"
    length = ([f"-max_total_time={seconds}"] if seconds
              else ["-seed=1", f"-runs={RUNS}"])
    parser, longest = TARGETS[name]

    run("make", "-C", SOURCE, f"O={BUILD}", BUILD / name)
    result = subprocess.run(
        [BUILD / name, *length, f"-max_len={longest}", "-len_control=0",
         "-use_value_profile=1", "-timeout=30",
         f"-artifact_prefix={BUILD}/{name}-"],
        capture_output=True, text=True, errors="replace")
    report = re.sub(r"(?m)^\s*(#\d+\t|NEW_FUNC).*\n", "", result.stderr)
    assert result.returncode == 0, report

    executions = int(re.search(r"Done (\d+) runs", report)[1])
    if seconds:
        seed = re.search(r"Seed: (\d+)", report)[1]
        with capsys.disabled():
            print(f"\n{name}: {executions} executions with seed {seed}")
    else:
        assert set(result.stdout.splitlines()) == verdicts_of(parser)
