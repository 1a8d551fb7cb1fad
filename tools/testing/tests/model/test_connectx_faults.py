# SPDX-License-Identifier: GPL-2.0
"""The lab's faults on ConnectX, as Debian's driver sees them.

The files that have ON_CONNECTX use the other faults.
"""

import pytest

import mailboxes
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


def test_mailboxes_are_logged(node):
    node.fault("log-mailboxes")
    start(node)
    commands = mailboxes.parse(node.model_log())
    queues = [command.fields for command in commands
              if command.name == "SW2HW_EQ"]
    assert queues and all("0x0c" in fields for fields in queues)  # its size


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


def test_no_intx_fails_a_probe_without_msix(node):
    node.fault("no-intx")
    before = node.counters()["intx_interrupts"]
    node.run("modprobe mlx4_core msi_x=0", timeout=300)
    assert "NOP command failed to generate interrupt" in node.output("dmesg")
    assert node.counters()["intx_interrupts"] == before


def test_limit_vectors_spares_commands_and_stops_completions(boot):
    """Linux cannot unload the driver after that."""
    def interrupts():
        return dict(zip(("commands", "completions"), map(int, node.output(
            "grep mlx4 /proc/interrupts | awk '{ print $2 }'").split())))

    lab = boot(*LAB_OPTIONS)
    node, query = lab.target, "smpquery -D nodeinfo 0,1"
    start(node)
    lab.initiator.run(query)
    node.fault("limit-vectors", 1)
    before = interrupts()
    node.run("ibv_devinfo")
    assert not lab.initiator.succeeds(query)
    after = interrupts()
    assert after["commands"] > before["commands"]
    assert after["completions"] == before["completions"]


def test_rc_gets_over_a_bad_cable(lab, node):
    start(node)
    before = [peer.counters()["retransmissions"] for peer in lab.nodes]
    # The answers to its MADs would use up the faults.
    lab.initiator.run("killall -STOP opensm")
    try:
        node.fault("drop-packets", 5)
        node.fault("duplicate-packets", 5)
        programs.pingpong(node, lab.initiator, "ibv_rc_pingpong -e -c", 50)
    finally:
        lab.initiator.run("killall -CONT opensm")
    assert [peer.counters()["retransmissions"] for peer in lab.nodes] != before
