# SPDX-License-Identifier: GPL-2.0
"""pytest plugins: counting the tests, and going on where a run stopped."""

from pathlib import Path

import pytest


class Count:
    """Prints the last line.  A test has passed once its teardown has."""

    def __init__(self) -> None:
        self.called: set[str] = set()
        self.passed: set[str] = set()
        self.failed: set[str] = set()

    def add_pass(self, test: str) -> None:
        self.passed.add(test)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.failed.add(report.nodeid)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            self.failed.add(report.nodeid)
        elif report.passed and report.when == "call":
            self.called.add(report.nodeid)
        elif report.nodeid in self.called and report.nodeid not in self.failed:
            self.add_pass(report.nodeid)

    def pytest_unconfigure(self) -> None:
        print(f"{len(self.passed)} passed, {len(self.failed)} failed")


def passed_before(record: Path) -> set[str]:
    return set(record.read_text().splitlines()) if record.exists() else set()


class RecordedCount(Count):
    """Keeps the passes in a file, until a run ends with none missing."""

    def __init__(self, record: Path) -> None:
        super().__init__()
        self.record = record
        self.passed = passed_before(record)
        record.parent.mkdir(parents=True, exist_ok=True)

    def add_pass(self, test: str) -> None:
        super().add_pass(test)
        with self.record.open("a") as record:
            print(test, file=record)

    def pytest_report_header(self) -> str:
        return f"{len(self.passed)} have passed already, says {self.record}"

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        if exitstatus == pytest.ExitCode.OK:
            self.record.unlink(missing_ok=True)
