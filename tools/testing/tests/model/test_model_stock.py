# SPDX-License-Identifier: GPL-2.0
"""The model's proof: Debian's unmodified stack runs on it at both ends.

The tests share one boot, and go in order from loading to unloading.
"""

import re
import subprocess
from collections import Counter

import pytest

import cards
import programs
import srp
from harness import wait_for

KIB = 1024
DEVICE_MANAGEMENT = 0x80000

# tshark cannot dissect SRP, and takes some payloads for these protocols.
WRONG_GUESSES = ("rpcordma", "infiniband_sdp", "smc", "smb_direct", "lnet",
                 "nvme-rdma", "iser", "fcoib", "ethertype", "infiniband.eoib")


@pytest.fixture(scope="module")
def capture(tmp_path_factory, card):
    return tmp_path_factory.mktemp("capture") / "cable.pcap"


@pytest.fixture(scope="module", params=cards.params(quick=["sinai"]))
def card(request):
    return request.param


@pytest.fixture(scope="module")
def lab(boot_shared, capture, card):
    lab = boot_shared("--target", "stock", "--no-sm", "--capture", capture,
                      *card.options)
    lab.target.run("modprobe ib_mthca fw_cmd_doorbell=1\n"
                   "modprobe -a ib_umad ib_uverbs")
    # With no periodic sweep, only a trap can tell OpenSM of a change.
    lab.initiator.run("opensm --daemon --sweep 0")
    for node in lab.nodes:
        node.wait_until_active()
    return lab


def lid(node):
    return int(node.port_attribute("lid"), 16)


def test_opensm_brings_both_ports_to_active(lab, card):
    for node in lab.nodes:
        status = node.output("ibstat")
        for line in (f"CA type: {card.type}\n",
                     f"Firmware version: {card.firmware}\n",
                     f"Number of ports: {card.ports}\n",
                     "State: Active", f"SM lid: {lid(lab.initiator)}\n"):
            assert line in status
        assert node.counters()["msix_interrupts"] > 0
        assert node.counters()["intx_interrupts"] == 0
    assert lid(lab.target) != lid(lab.initiator)


@pytest.mark.parametrize("command", [
    "ibv_rc_pingpong -e -c -s 10000",
    "ibv_rc_pingpong -e -g 0",
    "ibv_rc_pingpong -s 1",
    "ibv_ud_pingpong -e -c -s 2000",
    "ibv_ud_pingpong -e -g 0 -s 64",
    "ibv_srq_pingpong -e -c",
    "ibv_uc_pingpong -e -c",
])
def test_pingpong(lab, command):
    programs.pingpong(lab.target, lab.initiator, command, 200)


def test_atomics_and_multicast(lab):
    programs.check(lab, "every_verb")


def test_performance_agent_counts_and_clears(lab):
    def packets_received():
        report = lab.initiator.output(f"perfquery {lid(lab.target)} 1")
        return int(re.search(r"PortRcvPkts:\.*(\d+)", report)[1])

    before = packets_received()
    assert packets_received() > before > 10
    lab.initiator.run(f"perfquery -R {lid(lab.target)} 1")
    assert packets_received() < before


def test_trap_reveals_a_target_that_is_loaded_late(lab):
    assert srp.visible_targets(lab.initiator) == []
    lab.target.run("modprobe ib_srpt")
    assert int(lab.target.port_attribute("cap_mask"), 16) & DEVICE_MANAGEMENT
    assert f"dgid={srp.port_gid(lab.target)}" in srp.discover(lab)


@pytest.fixture(scope="module")
def exported(lab):
    lab.target.run("modprobe ib_srpt")
    srp.export(lab, {"fileio/disk": "/tmp/disk 4M"})
    srp.reload_initiator(lab, cmd_sg_entries=60)


@pytest.mark.parametrize("use_srq", [pytest.param(0, marks=pytest.mark.slow),
                                     1])
def test_srp_does_verified_io_and_logs_out(lab, exported, use_srq):
    lab.target.run(f"echo {use_srq} >$(echo "
                   "/sys/kernel/config/target/srpt/0x*/tpgt_1/attrib/use_srq)")
    disk, = srp.log_in(lab).disks
    assert lab.target.counters()["live_srqs"] == use_srq

    srp.verify(lab.initiator, disk, (512, 1), size=128 * KIB)
    srp.verify(lab.initiator, disk, (4 * KIB, 62), (64 * KIB, 8),
               (1024 * KIB, 4))
    assert (lab.initiator.output(f"dd if={disk} bs=1M iflag=direct | md5sum")
            == lab.target.output("md5sum </tmp/disk"))

    srp.log_out(lab)
    wait_for("the target to keep only QP0 and QP1",
             lambda: lab.target.counters()["live_qps"] == lab.special_qps)


def test_stock_modules_unload_and_leave_nothing(lab, exported):
    srp.unexport(lab)
    lab.initiator.run("killall -w -KILL opensm")
    for node in lab.nodes:
        with node.unplugged():
            node.unload_rdma()
        counters = node.counters()
        assert counters["live_objects"] == 0
        assert counters["mapped_pages"] == 0
        assert counters["violations"] == 0


def test_tshark_dissects_the_capture(lab, capture):
    lab.down()
    fields = ("infiniband.bth.opcode", "infiniband.mad.mgmtclass",
              "infiniband.mad.method", "_ws.malformed")
    listing = subprocess.run(
        ["tshark", "-r", capture, "-T", "fields", "-E", "occurrence=f",
         *(f"--disable-protocol={name}" for name in WRONG_GUESSES),
         *(f"-e{field}" for field in fields)],
        check=True, capture_output=True, text=True).stdout
    rows = [line.split("\t") for line in listing.splitlines()]
    opcodes = Counter(row[0] for row in rows)

    assert [row for row in rows if row[3] or not row[0]] == []
    # Sends, writes, a read and its responses, an ACK and a datagram.
    for opcode in (0, 1, 2, 4, 6, 7, 8, 12, 13, 14, 15, 17, 100):
        assert opcodes[str(opcode)]
    # Directed SMPs, a trap and its repression, device management and the CM.
    assert {("0x81", "0x01"), ("0x01", "0x05"), ("0x01", "0x07"),
            ("0x06", "0x81"), ("0x07", "0x03")} <= {
                (row[1], row[2]) for row in rows}
