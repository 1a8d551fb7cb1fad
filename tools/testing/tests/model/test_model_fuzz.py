# SPDX-License-Identifier: GPL-2.0
"""Fuzzes the model's registers, memory and cable, under ASan and UBSan.

The run is short and always the same, unless FUZZ_SECONDS gives it a length.
"""

import os
import re
import subprocess

from harness import REPO
from iblab.host import JOBS, run

SOURCE = REPO / "tools/hcasim"
BUILD = REPO / "build/hcasim"
RUNS = 8000

# Bringing an adapter up calls none of these; only the inputs can.
DEEP_FUNCTIONS = {"cmd_2rst_qp", "cmd_query_qp", "datagram_receive",
                  "requester_receive", "requester_timer", "responder_receive",
                  "rq_flush", "srq_take", "wqe_gather", "wqe_scatter",
                  "cx_fast_register", "cx_invalidate_remotely", "cx_modify_cq",
                  "cx_rq_flush"}

# An input for cx_play() that issues each example of a firmware command.  A
# short run that starts from nothing meets any one of them only by luck.
ISSUE_COMMAND = 5
CONNECTX_COMMANDS = b"\0%b\0" % b"".join(
    bytes([0, ISSUE_COMMAND, example, 0, 0, 0]) for example in range(128))


def test_no_input_breaks_the_model(capsys, tmp_path):
    seconds = os.environ.get("FUZZ_SECONDS")
    assert not seconds or (seconds.isdecimal() and int(seconds)), \
        "FUZZ_SECONDS must be a whole number from 1"
    length = ([f"-max_total_time={seconds}"] if seconds
              else ["-seed=1", f"-runs={RUNS}"])

    run("make", "-C", SOURCE, f"-j{JOBS}", f"O={BUILD}", "fuzzer")
    (tmp_path / "commands").write_bytes(CONNECTX_COMMANDS)
    result = subprocess.run(
        [BUILD / "fuzzer", *length, "-max_len=1024", "-len_control=0",
         "-use_cmp=0", "-use_memmem=0", "-timeout=30", "-print_coverage=1",
         f"-artifact_prefix={BUILD}/", tmp_path],
        stderr=subprocess.PIPE, text=True, errors="replace",
        # A small quarantine spares the run most of its page faults.
        env=os.environ | {"ASAN_OPTIONS": "quarantine_size_mb=16"})
    report = re.sub(r"(?m)^\s*(#\d+\t|NEW_FUNC|(UN)?COVERED_).*\n", "",
                    result.stderr)
    assert result.returncode == 0, report

    executions = int(re.search(r"Done (\d+) runs", report)[1])
    if seconds:
        seed = re.search(r"Seed: (\d+)", report)[1]
        with capsys.disabled():
            print(f"\nmodel: {executions} executions with seed {seed}")
    if executions >= RUNS:
        assert DEEP_FUNCTIONS <= set(re.findall(
            r"(?m)^COVERED_FUNC: .* edges: \S+ (\w+)", result.stderr))
