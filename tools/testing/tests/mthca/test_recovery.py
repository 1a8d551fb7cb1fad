# SPDX-License-Identifier: GPL-2.0
"""Debian's initiator writes through upsets, and loses nothing."""

import pytest

import adapter
from harness import wait_for
from injection import recovery

ON_CONNECTX = ("own", "mixed")


@pytest.fixture(scope="module")
def work(boot_shared):
    return recovery.Workload(boot_shared())


@pytest.mark.parametrize("upset", [
    pytest.param(name, marks=[pytest.mark.slow] * (name == "reconfigure"))
    for name in recovery.UPSETS])
def test_writes_resume_and_none_is_lost(work, upset):
    work.survive(recovery.UPSETS[upset])


def test_clearing_does_not_wait_for_a_frozen_initiator(work):
    def upset(work):
        console = adapter.Console(work.target)
        work.target.run("targetctl save /tmp/saved.json")
        work.initiator.fault("freeze")
        work.target.run("targetctl clear")
        console.wait_for("closed a channel")
        work.target.run("targetctl restore /tmp/saved.json")
        work.initiator.fault("thaw")

    work.survive(upset)


def test_suspend_to_ram(work):
    work.survive(lambda work: work.target.run("rtcwake -m mem -s 2"))


@pytest.mark.slow
@pytest.mark.infinihost
def test_a_stuck_restart_does_not_hold_up_another_adapter(boot):
    lab = boot("--adapters", "2", "--no-sm")
    stuck, other = (lab.pair(adapter=number).target for number in (1, 2))
    lab.target.run("modprobe ib_mthca fw_cmd_timeout=3600; modprobe ib_srpt")
    console = adapter.Console(lab.target)
    stuck.fault("hang-command", "INIT_HCA")
    stuck.fault("catastrophic")
    wait_for("the restart to hang", lambda:
             "fault: hung command INIT_HCA" in stuck.model_log())

    other.fault("catastrophic")
    console.wait_for("is ready")
    assert other.counters()["live_qps"] == lab.special_qps
    assert stuck.counters()["live_qps"] == 0
