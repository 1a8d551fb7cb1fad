# SPDX-License-Identifier: GPL-2.0
"""Labs for tests, the checks that follow every test, and the tests' order."""

import os
import re
import shutil
import signal
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Callable, Generator, Iterator

import pytest

import progress
from harness import REPO, Lab
from iblab.host import digest_of_sources, need_packages

FAILURES = REPO / "build/failed-tests"

# These start first, so that no worker is left alone with one at the end.
LONGEST_FILES = (
    "test_hosts", "test_linux_tree", "test_kernels",
    "test_fabric", "test_packages", "test_in_tree", "test_getting_started",
    "test_peer_sessions", "test_failures", "test_ip_safety", "test_ip",
    "test_ip_subnet", "test_administration", "test_stuck_disks",
    "test_peer_bad_input", "test_user_safety", "test_selftest",
    "test_mlx4", "test_connectx",
    "test_recovery", "test_systemd", "test_quirks", "test_srp_admin",
    "test_srp_io", "test_modules", "test_adapters", "test_backstores",
    "test_model_stock", "test_lab", "test_user_space", "test_mixed",
    "test_rdma_cm", "test_core", "test_frugality", "test_faults",
    "test_shares", "test_peer_stock", "test_observability", "test_cm",
    "test_install", "test_model_fuzz")

# The areas whose tests run again on the newest kernel
KERNEL_AREAS = ("core", "mlx4", "mthca", "srpt")
KERNELS = ("debian", "newest")
# What a file's ON_CONNECTX can name.  Its tests then run there too.
CONNECTX = {"own": ("--hca", "connectx3"),
            "mixed": ("--hca", "connectx3", "--target", "mixed"),
            "older": ("--hca", "connectx2", "--quirks", "all")}

Boot = Callable[..., Lab]

watched: list[Lab] = []
failed: set[str] = set()


def booter(config: pytest.Config, folders: pytest.TempPathFactory,
           kernel: str, connectx: str | None) -> Iterator[Boot]:
    with ExitStack() as labs:
        def boot(*options: str | Path) -> Lab:
            if kernel != "debian":
                options += ("--kernel", kernel)
            if connectx:
                options += CONNECTX[connectx]
            lab = Lab(folders.mktemp("lab"), *options)
            if ("not debug" in config.option.markexpr
                    and lab.option("--kernel", "debian") == "debug"):
                pytest.fail("a test on the debug kernel needs the mark debug")
            watched.append(lab)
            return labs.enter_context(lab)

        yield boot


@pytest.fixture(scope="module")
def target_kernel(request: pytest.FixtureRequest) -> str:
    """What `lab up --kernel` is given, unless a test names its own."""
    return getattr(request, "param", "debian")


@pytest.fixture(scope="module")
def connectx(request: pytest.FixtureRequest) -> str | None:
    """Which of the file's ON_CONNECTX this is, if any."""
    return getattr(request, "param", None)


@pytest.fixture
def boot(pytestconfig: pytest.Config, tmp_path_factory: pytest.TempPathFactory,
         target_kernel: str, connectx: str | None) -> Iterator[Boot]:
    """boot(*options) gives a lab that lasts for this test."""
    yield from booter(pytestconfig, tmp_path_factory, target_kernel, connectx)


@pytest.fixture(scope="module")
def boot_shared(pytestconfig: pytest.Config,
                tmp_path_factory: pytest.TempPathFactory,
                target_kernel: str, connectx: str | None) -> Iterator[Boot]:
    """boot_shared(*options) gives a lab that lasts for the test's file."""
    yield from booter(pytestconfig, tmp_path_factory, target_kernel, connectx)


@pytest.fixture(scope="module")
def lab(request: pytest.FixtureRequest, boot_shared: Boot) -> Lab:
    """One lab for the whole file, booted with the file's LAB_OPTIONS."""
    return boot_shared(*getattr(request.module, "LAB_OPTIONS", ()))


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> None:
    """The host's own pytest hands over to the root's."""
    if "IBSTACK_ROOT" not in os.environ:
        run_instead = str(REPO / "scripts/in-root")
        need_packages("test")
        os.execv(run_instead, [run_instead, "pytest",
                               *config.invocation_params.args])


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--resume", action="store_true", help="leave out the "
                     "tests that an unfinished run passed on the same sources")


def record_of_passes() -> Path:
    sources = digest_of_sources("Kbuild", "Kconfig", "Makefile", "drivers",
                                "include", "scripts", "tools", "Documentation")
    return REPO / f"build/passed-{sources}"


def pytest_configure(config: pytest.Config) -> None:
    # Guests outlive their starter, so a run that is stopped has to unwind.
    # execnet now and then gives a worker another thread, which has no signals.
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(
            progress.RecordedCount(record_of_passes())
            if config.getoption("resume", False) else progress.Count())


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config: pytest.Config, log: object) -> object:
    # The host's own pytest, which only hands over, may lack xdist.
    from schedule import FilesInOrder

    if config.getoption("dist") == "loadfile":
        return FilesInOrder(config, log)
    return None


def boots_debug_kernel(module: object) -> bool:
    return "debug" in getattr(module, "LAB_OPTIONS", ())


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    test = metafunc.definition
    if ("target_kernel" in metafunc.fixturenames
            and test.path.parent.name in KERNEL_AREAS
            and not test.get_closest_marker("debug")
            and not boots_debug_kernel(metafunc.module)):
        metafunc.parametrize("target_kernel", KERNELS, indirect=True,
                             scope="module")
    variants = getattr(metafunc.module, "ON_CONNECTX", ())
    if variants and "connectx" in metafunc.fixturenames:
        metafunc.parametrize(
            "connectx", (None, *variants), indirect=True, scope="module",
            ids=("infinihost", *(f"connectx-{name}" for name in variants)))


def place_on_connectx(item: pytest.Function) -> bool:
    """Only a full run has ConnectX in place of sinai."""
    params = getattr(getattr(item, "callspec", None), "params", {})
    if not params.get("connectx"):
        return True
    item.add_marker("slow")
    return not (item.get_closest_marker("infinihost")
                or params["connectx"] == "mixed"
                and item.get_closest_marker("own_core"))


def place_on_kernel(item: pytest.Function) -> bool:
    """A quick test runs on both kernels, but on one only in a full run."""
    callspec = getattr(item, "callspec", None)
    if not callspec or "target_kernel" not in callspec.params:
        return True
    is_newest = callspec.params["target_kernel"] == "newest"
    if item.get_closest_marker("slow") or item.get_closest_marker("debug"):
        return not is_newest
    if is_newest != bool(item.get_closest_marker("newest")):
        item.add_marker("slow")
    return True


def rank(item: pytest.Item) -> int:
    return (*LONGEST_FILES, item.path.stem).index(item.path.stem)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config: pytest.Config,
                                  items: list[pytest.Function]) -> None:
    for item in items:
        if {"boot", "boot_shared"} & set(item.fixturenames):
            item.add_marker("guest")
        if boots_debug_kernel(item.module):
            item.add_marker("debug")
    items[:] = filter(place_on_kernel, filter(place_on_connectx, items))
    if config.getoption("resume", False):
        passed = progress.passed_before(record_of_passes())
        items[:] = [item for item in items if item.nodeid not in passed]
    items.sort(key=rank)


def keep_logs(item: pytest.Item, report: pytest.TestReport) -> None:
    folder = FAILURES / re.sub(r"[^\w.]+", "-", item.nodeid.split("/")[-1])
    if item.nodeid not in failed:
        shutil.rmtree(folder, ignore_errors=True)
    for lab in watched:
        lab.keep_logs(folder / lab.folder.name)
    report.sections.append(("Consoles and model logs", str(folder)))


def discard_labs(item: pytest.Item) -> None:
    """Make the next test boot afresh, and set its fixtures up again."""
    for lab in watched:
        lab.down()
    watched.clear()
    # pytest has no public call for this.  Without their guests the fixtures'
    # own teardowns fail, at once and to no purpose.
    with suppress(Exception, pytest.fail.Exception):
        item.session._setupstate.teardown_exact(None)


@pytest.hookimpl(hookwrapper=True)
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
        failed.add(item.nodeid)
        # A fixture that cannot be set up would fail again for each test.
        if report.when != "setup":
            discard_labs(item)
    if report.when == "teardown":
        watched[:] = [lab for lab in watched if lab.is_up]
