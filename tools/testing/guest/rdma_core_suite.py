# SPDX-License-Identifier: GPL-2.0
"""Run rdma-core's tests, and write each one's outcome to a JSON file."""

import gc
import json
import random
import shutil
import subprocess
import sys
import unittest
from pathlib import Path
from typing import Iterator

SUITE = "/usr/share/doc/rdma-core/tests"
COPY = Path("/tmp/suite/tests")
# They need another maker's adapter.
LEFT_OUT = ("test_mlx5", "test_efa", "test_cuda")


def cases(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for member in suite:
        if isinstance(member, unittest.TestSuite):
            yield from cases(member)
        else:
            yield member


def outcome(case: unittest.TestCase) -> str:
    # Some draw their attributes, and are skipped if the adapter lacks one.
    random.seed(case.id())
    result = unittest.TestResult()
    unittest.TestSuite([case]).run(result)
    # pyverbs can crash if the collector frees a context before its PDs.
    gc.freeze()
    for _, trace in result.errors + result.failures:
        return trace
    return f"skipped: {result.skipped[0][1]}" if result.skipped else "passed"


def main() -> None:
    gc.disable()
    report = Path(sys.argv.pop())
    shutil.rmtree(COPY, ignore_errors=True)
    shutil.copytree(SUITE, COPY)
    subprocess.run(["gunzip", "-r", COPY], check=True)
    sys.path[:0] = [str(COPY.parent), str(COPY)]
    __import__("args_parser").parser.parse_args()

    names = [f"tests.{file.stem}" for file in sorted(COPY.glob("test_*.py"))
             if not file.name.startswith(LEFT_OUT)]
    suite = unittest.defaultTestLoader.loadTestsFromNames(names)
    report.write_text(json.dumps(
        {case.id(): outcome(case) for case in cases(suite)}, indent=1))


if __name__ == "__main__":
    main()
