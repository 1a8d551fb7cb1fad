# SPDX-License-Identifier: GPL-2.0
"""The lab's faults as a guest sees them, with Debian's driver as the judge.

The tests share one boot.  That driver takes minutes to let go of an adapter
that does not answer, so the fault that leaves it with one comes last.
"""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import wait_for

# OpenSM would add packets of its own, and retrain a link that falls silent.
LAB_OPTIONS = ("--target", "stock", "--no-sm")

ADDRESS = "0000:01:00.0"
DEVICE = f"/sys/bus/pci/devices/{ADDRESS}"
DRIVER = "/sys/bus/pci/drivers/ib_mthca"

# Its arguments are offsets in BAR0.
READ_WORDS = f"""python3 -Sc '
import mmap, os, sys
bar = mmap.mmap(os.open("{DEVICE}/resource0", os.O_RDWR), 0)
print(*(memoryview(bar).cast("I")[int(at) // 4] for at in sys.argv[1:]))'"""
HCR_CONTROL, MSIX_TABLE = 0x80698, 0x82000

# More than the Ethernet link between the guests holds.
FLOOD = """python3 -Sc '
from socket import *
link = socket(type=SOCK_DGRAM)
link.setsockopt(SOL_SOCKET, SO_BROADCAST, 1)
link.setsockopt(SOL_SOCKET, SO_SNDBUF, 1 << 20)
try:
    for _ in range(1000):
        link.sendto(bytes(1400), MSG_DONTWAIT, ("192.0.2.255", 9))
except BlockingIOError:
    pass'"""


@pytest.fixture
def target(lab):
    """The target with its driver bound, and its kernel's log empty."""
    lab.target.run(f"""
        modprobe -a ib_mthca ib_umad
        [ -e {DEVICE}/driver ] || echo {ADDRESS} >{DRIVER}/bind
        dmesg --clear""")
    yield lab.target
    lab.target.fault("clear")


@pytest.fixture
def ping(lab, target):
    """A command for the initiator that sends the target one request."""
    for node in lab.nodes:
        wait_for_link(node)
    return "smpquery -D nodedesc 0,1"


def unbind(node):
    with node.unplugged():
        node.run(f"echo {ADDRESS} >{DRIVER}/unbind")


def wait_for_link(node):
    wait_for("a link", lambda: node.succeeds(
        "grep INIT /sys/class/infiniband/*/ports/1/state"))


def wait_for_message(node, pattern):
    wait_for(pattern, lambda: re.search(pattern, node.output("dmesg")))


def test_packets_are_dropped_and_duplicated(lab, target, ping):
    def answers_beyond(node):
        return (target.counters()["packets_sent"]
                - node.counters()["packets_received"])

    target.fault("drop-packets", 1)
    target.fault("duplicate-packets", 2)
    for _ in range(3):
        wait_for("an answer", lambda: lab.initiator.succeeds(ping))
    wait_for("one lost answer", lambda: answers_beyond(lab.initiator) == 1)
    wait_for("two answers too many", lambda: answers_beyond(target) == 2)


def test_held_completions_silence_the_port_until_released(lab, target, ping):
    target.fault("hold-completions")
    assert not lab.initiator.succeeds(f"{ping} -t 100")
    target.fault("release-completions")
    wait_for("an answer", lambda: lab.initiator.succeeds(ping))


def test_a_frozen_node_does_not_hold_up_the_other(lab, target, ping):
    target.fault("freeze")
    received = target.counters()["packets_received"]
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(target.output, "echo awake")
        try:
            lab.initiator.run(FLOOD)
            assert not lab.initiator.succeeds(f"{ping} -t 100")
            assert "INIT" in lab.initiator.port_attribute("state")
            assert target.counters()["packets_received"] == received
            assert not waiting.done()
        finally:
            target.fault("thaw")
        assert waiting.result() == "awake"
    wait_for("an answer", lambda: lab.initiator.succeeds(ping))

    target.fault("freeze")
    target.fault("clear")
    assert target.succeeds("true")


def test_a_named_command_fails_a_probe_that_is_logged(target):
    unbind(target)
    before = target.counters()
    assert before["dma_possible"] == 0
    start = len(target.model_log())
    target.fault("log-commands")
    target.fault("fail-command", "init_hca")
    assert not target.succeeds(f"echo {ADDRESS} >{DRIVER}/bind")

    log, after = target.model_log()[start:], target.counters()
    assert "fault: failed command INIT_HCA" in log
    assert "INIT_HCA command returned -5" in target.output("dmesg")
    assert log.count("command: ") == (after["firmware_commands"]
                                      - before["firmware_commands"])
    assert after["resets"] == before["resets"] + 1


def test_a_hung_command_is_left_behind_by_a_reset(target):
    unbind(target)
    target.fault("hang-command", "QUERY_FW")
    # The driver would wait for a minute, so the command is posted directly.
    target.run(f"""setpci -s {ADDRESS} COMMAND=2
        python3 -Sc '
import mmap, os
bar = mmap.mmap(os.open("{DEVICE}/resource0", os.O_RDWR), 0)
memoryview(bar).cast("I")[{HCR_CONTROL} // 4] = 0x04008000'""")
    wait_for("the command to hang", lambda:
             "fault: hung command QUERY_FW" in target.model_log())
    assert target.output(f"{READ_WORDS} {HCR_CONTROL}") == str(0x04008000)
    target.run(f"echo {ADDRESS} >{DRIVER}/bind")


def test_a_vanished_card_is_found_again_by_a_rescan(target):
    unbind(target)
    target.run(f"setpci -s {ADDRESS} COMMAND=2")
    read = f"{READ_WORDS} {HCR_CONTROL} {MSIX_TABLE + 8}"
    assert str(0xffffffff) not in target.output(read)
    target.fault("vanish")
    assert target.output(read).split() == [str(0xffffffff)] * 2
    assert target.output(f"setpci -s {ADDRESS} 0.l") == "ffffffff"

    target.run(f"echo 1 >{DEVICE}/remove; echo 1 >/sys/bus/pci/rescan")
    assert not target.succeeds(f"test -e {DEVICE}")
    target.fault("clear")
    target.run("echo 1 >/sys/bus/pci/rescan")
    wait_for_link(target)


def test_a_correctable_error_is_only_reported(target):
    target.fault("pci-error", "correctable")
    wait_for_message(target, "PCIe Bus Error: severity=Correct")
    assert target.counters()["dma_possible"] == 1


@pytest.mark.parametrize("severity, resets", [("nonfatal", 0), ("fatal", 1)])
def test_an_uncorrectable_error_starts_recovery(target, severity, resets):
    before = target.counters()["resets"]
    target.fault("pci-error", severity)
    # Debian's driver has no handlers, which the kernel finds when it calls.
    wait_for_message(target, "device recovery failed")
    log = target.output("dmesg")
    assert ("(Fatal)" if resets else "(Non-Fatal)") in log
    assert f"ib_mthca {ADDRESS}: AER: can't recover" in log
    assert ("link has been reset (0)" in log) == bool(resets)
    counters = target.counters()
    assert counters["resets"] == before + resets
    assert counters["dma_possible"] == 1 - resets
    assert bool(counters["live_objects"]) == (not resets)
