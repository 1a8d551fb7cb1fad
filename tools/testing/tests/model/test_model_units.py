# SPDX-License-Identifier: GPL-2.0
"""The model's unit tests, which run on the host under ASan and UBSan."""

import re
import subprocess

import pytest

from harness import REPO
from iblab.host import JOBS, run

SOURCE = REPO / "tools/hcasim"
BUILD = REPO / "build/hcasim"
NAMES = [name for path in sorted(SOURCE.glob("tests/*.c"))
         for name in re.findall(r"^TEST\((\w+)\)", path.read_text(), re.M)]


@pytest.fixture(scope="module")
def unit_tests():
    run("make", "-C", SOURCE, f"-j{JOBS}", f"O={BUILD}", "unit-tests")
    return BUILD / "unit-tests"


@pytest.mark.parametrize("name", NAMES)
def test_model(unit_tests, name):
    result = subprocess.run([unit_tests, name], capture_output=True, text=True,
                            timeout=120)
    assert result.returncode == 0, result.stderr
    assert result.stdout == "1 passed, 0 failed\n"
