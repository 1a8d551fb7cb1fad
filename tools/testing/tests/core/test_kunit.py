# SPDX-License-Identifier: GPL-2.0
"""The KUnit suites, and the driver's queues, on the debug kernel."""

import functools
import re

import pytest

import adapter
import lio
from harness import REPO, wait_for
from peer import Peer, mad

pytestmark = pytest.mark.debug

KUNIT = "/sys/kernel/debug/kunit"
QUEUES = "/sys/kernel/debug/ib_mthca-*/queues"
RECEIVES = 64
PORT_COUNTERS = 0x12


def runs_of(path):
    """A file's cases, by its suite and whether they are very slow."""
    source = path.read_text()
    suite, = re.findall(r'^\t\.name = "(\w+)",$', source, re.M)
    runs = {}
    for case, rest in re.findall(r"^\tKUNIT_CASE\w*\((\w+)(.*)", source, re.M):
        runs.setdefault((suite, "VERY_SLOW" in rest), []).append(case)
    assert runs, f"{suite} is empty"
    return runs


RUNS = {run: cases
        for path in sorted(REPO.glob("tools/testing/kernel/kunit/*_test.c"))
        for run, cases in runs_of(path).items()}
assert RUNS, "there are no KUnit suites"


@pytest.fixture(scope="module")
def lab(boot_shared):
    lab = boot_shared("--kernel", "debug", "--initiator", "none",
                      "--cpus", "2")
    lab.target.run(f"""
        echo N >/sys/kernel/debug/failslab/ignore-gfp-wait
        echo 0 >/sys/kernel/debug/failslab/verbose
        modprobe ib_core recv_queue_size={RECEIVES}
        modprobe ib_mthca num_mtt=512""")
    return lab


@functools.cache
def results_of(lab, suite, slow):
    """Run a suite, once.  Each case has its verdict and its lines of KTAP."""
    report = lab.target.run(f"""
        cd /sys/module/kunit/parameters
        printf {suite} >filter_glob
        printf 'speed{"=" if slow else ">"}very_slow' >filter
        modprobe ib_kunit
        cat {KUNIT}/{suite}/results
        rmmod ib_kunit""", timeout=600).stdout
    return {case: (verdict + directive, lines)
            for lines, verdict, case, directive in re.findall(
                r"(?ms)(.*?)^ {4}(ok|not ok) \d+ (\w+)([^\n]*)", report)}


@pytest.mark.parametrize("run, case", [
    pytest.param((suite, slow), case, id=f"{suite}.{case}",
                 marks=[pytest.mark.slow] * slow)
    for (suite, slow), cases in RUNS.items() for case in cases])
def test_kunit(lab, run, case):
    results = results_of(lab, *run)
    assert list(results) == RUNS[run]
    verdict, lines = results[case]
    assert verdict == "ok", lines
    # KUnit passes a case that skips only some of its parameters.
    assert "# SKIP" not in lines and "not ok" not in lines, lines


def test_a_function_that_is_left_alone_gets_a_line(lab):
    results_of(lab, "ib_mlx4_sriov", False)
    log = lab.target.console()
    assert "vf: left alone, because it is a virtual function" in log
    assert "pf: left alone, because SR-IOV is on" in log


def queues(lab):
    """The fields of each queue; QP0 and QP1 go by their types."""
    found = {}
    for line in lab.target.output(f"cat {QUEUES}").splitlines():
        kind, number, *fields = line.split()
        queue = dict((field.split("=") for field in fields), number=number)
        found[queue.get("type", kind)] = {
            name: int(value, 0) if value[0].isdigit() else value
            for name, value in queue.items()}
    return found


@pytest.fixture(scope="module")
def peer(lab):
    with Peer.attach(lab.target) as peer:
        peer.activate()
        yield peer


def test_special_qps_complete(lab, peer):
    before = queues(lab)
    peer.activate()
    answer = peer.mads.ask(mad.Mad(mad.PERFORMANCE, mad.GET, PORT_COUNTERS,
                                   bytes(41) + b"\1"))
    assert answer.status == 0

    def completed_on_both():
        after = queues(lab)
        return all(after[qp][count] > before[qp][count]
                   for qp in ("SMI", "GSI")
                   for count in ("send_done", "recv_done"))

    wait_for("completions on QP0 and on QP1", completed_on_both)


def test_stuck_consumer_can_see_its_outstanding_work(lab, peer):
    lab.target.run("modprobe ib_srpt")
    lio.export(lab.target, use_srq=1)
    peer.log_in().read(0, 1)
    found = wait_for("the read to complete", lambda:
                     (now := queues(lab))["RC"]["send_done"] and now)
    assert found["RC"]["state"] == "RTS"
    assert found["RC"]["srq"] == found["srq"]["number"]
    assert 0 < found["srq"]["outstanding"] <= found["srq"]["size"]

    def outstanding():
        qp1 = queues(lab)["GSI"]
        return qp1["send_outstanding"], qp1["recv_outstanding"]

    wait_for("QP1 to be idle", lambda: outstanding() == (0, RECEIVES))
    lab.target.fault("hold-completions")
    try:
        lab.target.run(f"echo 0 >{lio.portal_group(lab.target)}/enable")
        assert outstanding() == (1, RECEIVES)  # the DREQ
    finally:
        lab.target.fault("release-completions")
    wait_for("QP1 to be idle", lambda: outstanding() == (0, RECEIVES))


@pytest.mark.slow
def test_suites_leak_nothing(lab):
    for run in RUNS:
        results_of(lab, *run)
    assert adapter.leaked_memory(lab.target) == ""
