# SPDX-License-Identifier: GPL-2.0
"""Taking a protection out of a copy of the source, to see its test fail."""

import shutil
import subprocess
import sys
from pathlib import Path

from harness import REPO

from .tally import Tally

PATCHES = sorted((REPO / "tools/testing/mutations").glob("*.patch"))


def guarding_test(patch: Path) -> str:
    return patch.read_text().splitlines()[0].removeprefix("Fails: ")


def problems_with(patch: Path, copy: Path) -> list[str]:
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(REPO, copy, ignore=shutil.ignore_patterns(".git", "build"))
    if subprocess.run(["patch", "-s", "-p1", "-i", patch],
                      cwd=copy).returncode:
        return ["the patch does not apply"]

    test = guarding_test(patch)
    report = subprocess.run(
        [sys.executable, "-m", "pytest", "-m", "", "-rf", "-x", test],
        cwd=copy, stdout=subprocess.PIPE, text=True).stdout
    copy.with_name(f"{patch.stem}.log").write_text(report)
    # A build or a boot that fails is an error, and proves nothing.
    return [] if f"FAILED {test}" in report else [f"{test} does not notice"]


def run(folder: Path, patches: list[Path], tally: Tally) -> None:
    tally.note = "survived means that the test failed"
    for patch in patches:
        tally.add(patch.stem, problems_with(patch, folder / "source"))
