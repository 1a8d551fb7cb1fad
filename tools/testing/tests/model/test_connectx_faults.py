# SPDX-License-Identifier: GPL-2.0
"""The lab's faults on ConnectX, as Debian's driver sees them.

The files that have ON_CONNECTX use the other faults.
"""

import pytest

import programs

pytestmark = pytest.mark.slow
LAB_OPTIONS = ("--target", "stock", "--hca", "connectx3")


@pytest.fixture
def node(lab):
    yield lab.target
    lab.target.fault("clear")
    lab.target.run("modprobe -r mlx4_ib mlx4_core")


def start(node):
    node.run("modprobe -a mlx4_ib ib_uverbs")
    node.wait_until_active()


def test_commands_are_logged_and_fail(node):
    node.fault("log-commands")
    node.fault("fail-command", "INIT_HCA")
    node.run("modprobe mlx4_core")
    assert "INIT_HCA command failed" in node.output("dmesg")
    assert "command: QUERY_FW" in node.model_log()


def test_no_srq(lab, node):
    """Linux ignores the capability, and so asks all the same."""
    node.fault("no-srq")
    start(node)
    assert node.output("timeout 20 ibv_srq_pingpong 2>&1 || true").startswith(
        "Couldn't create SRQ")
    refusal, = lab.new_problems()
    assert "the adapter has no SRQs" in refusal


def test_no_msix_makes_linux_fall_back(node):
    node.fault("no-msix")
    before = node.counters()["intx_interrupts"]
    node.run("modprobe mlx4_core", timeout=300)
    start(node)
    assert node.counters()["intx_interrupts"] > before


def test_rc_gets_over_a_bad_cable(lab, node):
    start(node)
    before = [peer.counters()["retransmissions"] for peer in lab.nodes]
    node.fault("drop-packets", 5)
    node.fault("duplicate-packets", 5)
    programs.pingpong(node, lab.initiator, "ibv_rc_pingpong -e -c", 50)
    assert [peer.counters()["retransmissions"] for peer in lab.nodes] != before
