# SPDX-License-Identifier: GPL-2.0
"""ibstack-selftest: it passes a good card, and fails a bad one."""

import re

import pytest

import adapter
import srp

LAB_OPTIONS = ("--hca", "arbel", "--cpus", "2")
PROGRAM = "ibstack-selftest"

# test_quirks.py has a quick run.
pytestmark = pytest.mark.slow


@pytest.fixture
def node(lab):
    lab.target.run("""
        echo options ib_mthca fw_cmd_timeout=3 >/etc/modprobe.d/test.conf
        modprobe ib_mthca""")
    yield lab.target
    lab.target.fault("clear")
    lab.target.run(f"[ -e {adapter.DEVICE} ] || {adapter.BIND}")


def verdicts(report):
    return {name: verdict for verdict, name in re.findall(
        r"(?m)^  (pass|FAIL|skip)  (.*)", report)}


def test_it_needs_no_cable(node):
    node.fault("link-down")
    node.unload_rdma()
    sent = node.counters()["packets_sent"]
    report = node.output(PROGRAM)
    found = verdicts(report)
    assert [name for name in found if found[name] != "pass"] == [
        "port 1: MADs", "port 2: MADs"]
    assert {"interrupt: completions 1", "port 2: RC atomics", "SRQ",
            "teardown", "probe"} <= set(found)
    assert "MT25208, revision a0, board MT_0370130002, firmware 5.3.0" in (
        report)
    assert "of the probe: none" in report
    assert report.endswith(f"{len(found) - 2} passed, 0 failed, 2 skipped")
    assert node.counters()["packets_sent"] == sent


def test_it_refuses_a_port_with_a_session(lab, node):
    node.run("modprobe ib_srpt")
    srp.export(lab, {"ramdisk/ram": "8M"})
    disk, = srp.log_in(lab).disks
    resets = node.counters()["resets"]
    result = node.run(PROGRAM, check=False)
    assert result.status == 2
    assert "would cut off the SRP session of" in result.stderr
    assert node.counters()["resets"] == resets
    srp.verify(lab.initiator, disk, size=1 << 20)

    srp.log_out(lab)
    assert verdicts(node.output(f"{PROGRAM} mthca0 --only '1: mads'")) == {
        "port 1: MADs": "pass"}
    srp.unexport(lab)


def test_it_names_a_fall_back(node):
    node.run(adapter.UNBIND)
    node.fault("no-msix")
    assert re.search(r"of the probe:\n +MSI-X interrupts do not arrive; "
                     "falling back to INTx",
                     node.output(f"{PROGRAM} --only probe"))
    assert "through ib_mthca\n" in node.output(f"{PROGRAM} --only interrupt")
    node.fault("clear")
    node.run(adapter.UNBIND)


@pytest.mark.parametrize("check, fault, cause", [
    ("port 1: RC write", "corrupt-data 1", "of 1 bytes changed the data"),
    ("probe", "fail-command INIT_HCA", "probe failed while running INIT_HCA"),
    ("firmware", "fail-command MAD_IFC", "MAD_IFC failed"),
    ("port 1: MADs", "drop-packets 1000", "smpquery"),
    ("interrupt: completions 1", "limit-vectors 3", "no completion event"),
    ("interrupt: events", "fail-command RTS2SQD_QP", "RTS2SQD_QP failed"),
    ("port 2: RC read", "corrupt-data 1", "changed the data"),
    ("port 1: RC atomics", "hold-completions", "no completion came"),
    ("port 1: UC send", "corrupt-data 1", "changed the data"),
    ("port 1: UD send", "corrupt-data 1", "changed the data"),
    ("SRQ", "fail-command ARM_SRQ", "ARM_SRQ failed"),
    ("QP states", "fail-command QUERY_QP", "QUERY_QP failed"),
    ("CQ resize", "fail-command RESIZE_CQ", "RESIZE_CQ failed"),
    ("multicast groups", "fail-command WRITE_MGM", "WRITE_MGM failed"),
    ("errors: bad keys", "hold-completions", "no completion came"),
    ("errors: flushes", "lose-flushes 1", "no completion came"),
    ("teardown", "hang-command CLOSE_HCA", "stopped the adapter")])
def test_a_fault_fails_its_check(lab, node, check, fault, cause):
    node.run("modprobe -a ib_umad ib_uverbs")
    node.wait_until_active()
    # The manager's MADs would use the fault up, or take the port down.
    lab.initiator.run("killall -STOP opensm")
    node.fault(*fault.split())
    result = node.run(f"{PROGRAM} --only '{check}'", check=False)
    lab.initiator.run("killall -CONT opensm")
    assert (result.status, verdicts(result.stdout)[check]) == (1, "FAIL")
    assert cause in result.stdout


@pytest.mark.parametrize("words, message", [
    ("mlx4_0", "there is no adapter mlx4_0; the adapters are at 0000:01:00.0"),
    ("01:00.0 --only nonsense", "no check has nonsense in its name")])
def test_bad_input_is_named(node, words, message):
    result = node.run(f"{PROGRAM} {words}", check=False)
    assert result.status == 2 and message in result.stderr
