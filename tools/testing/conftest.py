# SPDX-License-Identifier: GPL-2.0
"""Labs for tests, and the checks that follow every test."""

import re
import shutil
import signal
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Callable, Generator, Iterator

import pytest

from harness import REPO, Lab

FAILURES = REPO / "build/failed-tests"

Boot = Callable[..., Lab]

watched: list[Lab] = []
passed: set[str] = set()
failed: set[str] = set()


def booter(folders: pytest.TempPathFactory) -> Iterator[Boot]:
    with ExitStack() as labs:
        def boot(*options: str | Path) -> Lab:
            lab = Lab(folders.mktemp("lab"), *options)
            watched.append(lab)
            return labs.enter_context(lab)

        yield boot


@pytest.fixture
def boot(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Boot]:
    """boot(*options) gives a lab that lasts for this test."""
    yield from booter(tmp_path_factory)


@pytest.fixture(scope="module")
def boot_shared(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Boot]:
    """boot_shared(*options) gives a lab that lasts for the test's file."""
    yield from booter(tmp_path_factory)


@pytest.fixture(scope="module")
def lab(request: pytest.FixtureRequest, boot_shared: Boot) -> Lab:
    """One lab for the whole file, booted with the file's LAB_OPTIONS."""
    return boot_shared(*getattr(request.module, "LAB_OPTIONS", ()))


def keep_logs(item: pytest.Item, report: pytest.TestReport) -> None:
    folder = FAILURES / re.sub(r"[^\w.]+", "-", item.nodeid.split("/")[-1])
    if item.nodeid not in failed:
        shutil.rmtree(folder, ignore_errors=True)
    for lab in watched:
        lab.keep_logs(folder / lab.folder.name)
    report.sections.append(("Consoles and model logs", str(folder)))


@pytest.hookimpl(hookwrapper=True)  # type: ignore[misc]
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    report: pytest.TestReport = (yield).get_result()
    problems = "\n".join(line for lab in watched
                         for line in lab.new_problems())
    if problems and report.failed:
        report.sections.append(("Problems in the lab", problems))
    elif problems:
        report.outcome = "failed"
        report.longrepr = f"Problems in the lab:\n{problems}"

    if report.failed and watched:
        keep_logs(item, report)
    if report.when == "teardown":
        watched[:] = [lab for lab in watched if lab.is_up]


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    if report.failed:
        failed.add(report.nodeid)
    elif report.passed and report.when == "call":
        passed.add(report.nodeid)


def pytest_collectreport(report: pytest.CollectReport) -> None:
    if report.failed:
        failed.add(report.nodeid)


def pytest_configure() -> None:
    # Guests outlive their starter, so a run that is stopped has to unwind.
    # execnet now and then gives a worker another thread, which has no signals.
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, signal.default_int_handler)


def pytest_unconfigure(config: pytest.Config) -> None:
    if not hasattr(config, "workerinput"):
        print(f"{len(passed - failed)} passed, {len(failed)} failed")
