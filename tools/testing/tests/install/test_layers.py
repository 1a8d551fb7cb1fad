# SPDX-License-Identifier: GPL-2.0
"""The check of the direction of includes."""

import subprocess

import pytest

from harness import REPO

TREE = {"a/LAYERS": "# A comment\ntop\nleft right\nsub/\n", "a/top.h": "",
        "a/left.h": "", "a/right.h": "", "a/sub/leaf.h": "", "b/other.h": ""}


@pytest.mark.parametrize("file, header, complaint", [
    ("a/top.c", "top.h", ""), ("a/top.c", "left.h", ""),
    ("a/left.h", "sub/leaf.h", ""),
    ("a/left.c", "top.h", "left.c:1: top is not below left"),
    ("a/left.c", "right.h", "right is not below left"),
    ("a/sub/leaf.c", "../right.h", "right is not below sub/"),
    ("a/sub/leaf.c", "right.h", "right is not below sub/"),
    ("a/new.c", "left.h", "does not list new"),
    ("a/top.c", "../b/other.h", "does not list a/")])
def test_includes_point_downwards(tmp_path, file, header, complaint):
    for name, text in (TREE | {file: f'#include "{header}"\n'}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    done = subprocess.run([REPO / "scripts/check-layers", tmp_path],
                          capture_output=True, text=True)
    assert done.returncode == bool(complaint)
    assert complaint in done.stderr
