# SPDX-License-Identifier: GPL-2.0
"""Running build steps, and caching what they make."""

import fcntl
import hashlib
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Callable, Iterator, Sequence

REPO = Path(__file__).resolve().parents[3]
JOBS = len(os.sched_getaffinity(0))
PROGRESS_SECONDS = 15
EXIT_SECONDS = 30
KBUILD_STEP = re.compile(r"^  [A-Z]{2,} .*\n", re.MULTILINE)

# The flags of a calling make would override the variables of the ones we run.
ENVIRONMENT = {name: value for name, value in os.environ.items()
               if name not in ("MAKEFLAGS", "MFLAGS", "MAKELEVEL")}

# Long commands inherit these, so one that outlives us holds the next build up.
held_locks: list[int] = []


class LabError(Exception):
    """A failure whose message tells the user all there is to know."""


class KernelError(LabError):
    """A kernel or its modules do not build, or it does not boot."""


def say(message: str) -> None:
    print(f"lab: {message}", file=sys.stderr, flush=True)


def tail(text: str, lines: int = 30) -> str:
    return "\n".join(text.splitlines()[-lines:])


def run(*command: str | Path, cwd: Path | None = None,
        stdin: bytes = b"") -> str:
    """Run a short command and return its output."""
    try:
        done = subprocess.run(command, cwd=cwd, env=ENVIRONMENT, input=stdin,
                              capture_output=True)
    except FileNotFoundError:
        raise LabError(f"{command[0]} is missing; run scripts/setup") from None
    if done.returncode:
        output = (done.stdout + done.stderr).decode(errors="replace")
        raise LabError(f"{' '.join(map(str, command))} failed:\n"
                       + tail(output))
    return done.stdout.decode()


@contextmanager
def process_group(command: Sequence[str | Path],
                  **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    """Start a command, and end it and its children with the block."""
    try:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL,
                                   start_new_session=True, **options)
    except FileNotFoundError:
        raise LabError(f"{command[0]} is missing; run scripts/setup") from None
    try:
        yield process
    finally:
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGTERM)
            process.wait(EXIT_SECONDS)
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def run_long(what: str, log: Path, *command: str | Path,
             cwd: Path | None = None) -> None:
    """Run a command that may take minutes, showing where it has got to."""
    start = time.monotonic()
    with log.open("wb") as output, process_group(
            command, cwd=cwd, env=ENVIRONMENT, stdout=output,
            stderr=subprocess.STDOUT, pass_fds=held_locks) as process:
        while process.returncode is None:
            try:
                process.wait(PROGRESS_SECONDS)
            except subprocess.TimeoutExpired:
                latest = tail(log.read_text(errors="replace"), 1)[:60]
                say(f"{what}, {time.monotonic() - start:.0f} s: {latest}")
    if process.returncode:
        # A parallel make goes on for a while, and would bury its error.
        text = KBUILD_STEP.sub("", log.read_text(errors="replace"))
        raise LabError(f"{what} failed; the end of {log}:\n{tail(text)}")


def need_packages(*groups: str) -> None:
    """Add these groups of scripts/setup to the root, if it lacks them."""
    if subprocess.run([REPO / "scripts/setup", *groups]).returncode:
        raise LabError(f"scripts/setup {' '.join(groups)} failed")


def digest(*inputs: str | Path) -> str:
    """A short name for these strings and the contents of these files."""
    state = hashlib.sha256()
    for item in inputs:
        data = item.read_bytes() if isinstance(item, Path) else item.encode()
        state.update(hashlib.sha256(data).digest())
    return state.hexdigest()[:12]


def digest_of_sources(*names: str) -> str:
    """For these files and folders of the checkout, wherever that is."""
    files = sorted(file for name in names
                   for file in (REPO / name, *(REPO / name).rglob("*"))
                   if file.is_file() and "__pycache__" not in file.parts)
    return digest(*(str(file.relative_to(REPO)) for file in files), *files)


def cache_dir() -> Path:
    base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    path = Path(base).resolve() / "ibstack"
    path.mkdir(parents=True, exist_ok=True)
    return path


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold the lock that goes with path."""
    with path.with_name(path.name + ".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f"waiting for another lab command that is using {path}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        held_locks.append(lock.fileno())
        try:
            yield
        finally:
            held_locks.remove(lock.fileno())


def cached(name: str, key: str, build: Callable[[Path], None]) -> Path:
    """The folder that build() fills, made once for each key."""
    path = cache_dir() / f"{name}-{key}"
    with locked(path):
        if not (path / "complete").exists():
            shutil.rmtree(path, ignore_errors=True)
            path.mkdir()
            build(path)
        (path / "complete").touch()
    return path


@contextmanager
def workspace(path: Path) -> Iterator[Path]:
    """Hold a folder of the cache in which make builds on its earlier work."""
    with locked(path):
        path.mkdir(exist_ok=True)
        if not (path / "complete").exists():
            # make would take what a killed compiler has left for finished.
            run("find", path, "-name", "*.o", "-empty", "-delete")
        (path / "complete").unlink(missing_ok=True)
        yield path
        (path / "complete").touch()


def prune(name: str, keep: int) -> None:
    """Remove all but the folders of this name that cached() gave out last."""
    with locked(cache_dir() / name):
        marks = sorted(cache_dir().glob(f"{name}-*/complete"),
                       key=lambda mark: mark.stat().st_mtime)
        for mark in marks[:-keep]:
            with locked(mark.parent):
                mark.unlink()
                shutil.rmtree(mark.parent)
