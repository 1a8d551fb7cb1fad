# SPDX-License-Identifier: GPL-2.0
"""The cache: listing and pruning it, and builds that are interrupted."""

import os
import signal
import subprocess
import sys
import time

import pytest

from harness import LAB_COMMAND, wait_for
from iblab import host
from iblab.processes import identity

DAY = 86400
SLOW_BUILD = """
import signal
from iblab import host
signal.signal(signal.SIGTERM, signal.default_int_handler)
host.cached("slow", "key", lambda out: host.run_long(
    "waiting", out / "log", "sh", "-c",
    "echo $$ >pid.new; mv pid.new pid; read -r _ <../go; touch late", cwd=out))
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return host.cache_dir()


def entry(name, idle_days):
    folder = host.cached(name, "key", lambda out: (out / "data").write_bytes(
        bytes(1 << 20)))
    then = time.time() - idle_days * DAY - 60
    os.utime(folder / "complete", (then, then))
    return folder


def listing(*options):
    text = subprocess.check_output([LAB_COMMAND, "cache", *options], text=True)
    _, *rows, total = map(str.split, text.splitlines())
    return {name: (size, idle) for size, idle, name in rows}, total[0]


def test_listing_shows_sizes_and_idle_days(cache):
    entry("old", 30)
    (entry("broken", 0) / "complete").unlink()
    assert listing() == ({"old-key": ("1.1M", "30"),
                          "broken-key": ("1.1M", "unfinished")}, "2.1M")


def test_pruning_spares_what_is_recent_or_being_built(cache):
    for name, days in (("old", 7), ("recent", 2), ("fresh", 0)):
        entry(name, days)
    for name in ("broken", "busy"):
        (entry(name, 0) / "complete").unlink()

    with host.locked(cache / "busy-key"):
        for options, left in (((), "busy fresh recent"),
                              (("2",), "busy fresh"), (("all",), "busy")):
            assert list(listing("--prune", *options)[0]) == [
                f"{name}-key" for name in left.split()]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM,
                                    signal.SIGKILL])
def test_an_interrupted_build_does_not_reach_into_the_next(cache, number):
    folder = cache / "slow-key"
    os.mkfifo(cache / "go")
    with subprocess.Popen(
            [sys.executable, "-c", SLOW_BUILD], cwd=LAB_COMMAND.parent,
            stderr=subprocess.DEVNULL, preexec_fn=lambda: signal.signal(
                signal.SIGINT, signal.default_int_handler)) as builder:
        wait_for("the build to begin", (folder / "pid").exists)
        worker = int((folder / "pid").read_text())
        builder.send_signal(number)

    if number == signal.SIGKILL:
        assert subprocess.run(["flock", "--nonblock", f"{folder}.lock",
                               "true"]).returncode
        (cache / "go").write_text("\n")
    else:
        assert not identity(worker)
    host.cached("slow", "key", lambda out: (out / "new").touch())
    assert {path.name for path in folder.iterdir()} == {"new", "complete"}


def test_an_object_that_a_killed_compiler_left_empty_is_removed(cache):
    with pytest.raises(KeyboardInterrupt):
        with host.workspace(cache / "work") as folder:
            (folder / "whole.o").write_text("code")
            (folder / "begun.o").touch()
            raise KeyboardInterrupt
    with host.workspace(folder):
        assert [path.name for path in folder.iterdir()] == ["whole.o"]
