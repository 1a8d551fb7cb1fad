# SPDX-License-Identifier: GPL-2.0
"""Debian's initiator writes through upsets, and loses nothing."""

import pytest

import adapter
from injection import recovery


@pytest.fixture(scope="module")
def work(boot_shared):
    return recovery.Workload(boot_shared())


@pytest.mark.parametrize("upset", recovery.UPSETS)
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
