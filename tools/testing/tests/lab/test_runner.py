# SPDX-License-Identifier: GPL-2.0
"""What conftest.py adds to pytest, seen in runs of small test files."""

import subprocess
import sys

import pytest

from harness import REPO

# A lab that only counts its boots
PRELUDE = """
import os, pytest, harness
boots = []
harness.Lab.up = lambda lab: boots.append(lab) or setattr(lab, "is_up", True)
harness.Lab.down = lambda lab: setattr(lab, "is_up", False)
"""


@pytest.fixture
def run(tmp_path):
    def run(source, *options):
        (tmp_path / "conftest.py").write_text(
            (REPO / "tools/testing/conftest.py").read_text()
            + f"REPO = FAILURES = Path({str(tmp_path)!r})\n")
        (tmp_path / "test_it.py").write_text(PRELUDE + source)
        return subprocess.run(
            [sys.executable, "-m", "pytest", "-c", REPO / "setup.cfg",
             "-p", "no:cacheprovider", tmp_path, *options],
            cwd=tmp_path, capture_output=True, text=True).stdout

    return run


def test_failure_gives_the_next_test_a_fresh_lab(run):
    assert run("""
@pytest.fixture(scope="module")
def served(lab):
    yield {"lab": lab}
    assert lab.is_up
def test_first(served): assert len(boots) == 1
def test_spoils(served): served["spoilt"] = True; assert len(boots) == 0
def test_next(served): assert served == {"lab": boots[1]} and boots[1].is_up
def test_last(served): assert len(boots) == 2
""").endswith("3 passed, 1 failed\n")


@pytest.mark.parametrize("marks, last_line", [
    ("not guest", "1 passed, 0 failed"), ("debug", "1 passed, 0 failed"),
    ("not debug", "2 passed, 1 failed")])
def test_tests_are_told_apart_by_what_they_boot(run, marks, last_line):
    assert run("""
def test_on_the_host(): pass
def test_on_debians(lab): pass
@pytest.mark.debug
def test_marked(boot): boot("--kernel", "debug")
def test_unmarked(boot): boot("--kernel", "debug")
""", "-m", marks).splitlines()[-1] == last_line


def test_resumed_run_repeats_only_what_has_not_passed(run, tmp_path):
    source = """
def test_once(): open("once", "x")
def test_later(): assert os.path.exists("mended")
"""
    assert run(source, "--resume").endswith("1 passed, 1 failed\n")
    (tmp_path / "mended").touch()
    assert run(source, "--resume").endswith("2 passed, 0 failed\n")
    # That finished the run, so this is a new one.
    assert run(source, "--resume").endswith("1 passed, 1 failed\n")


def test_a_long_file_starts_before_one_with_more_tests(run, tmp_path):
    (tmp_path / "test_recovery.py").write_text("def test_long(): pass")
    text = run("def test_one(): pass\ndef test_two(): pass",
               "-n1", "--dist=loadfile", "-v")
    assert text.index("test_long") < text.index("test_one")
