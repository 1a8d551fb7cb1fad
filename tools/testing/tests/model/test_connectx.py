# SPDX-License-Identifier: GPL-2.0
"""ConnectX's proof: Debian's mlx4 drivers and programs run on it."""

import re

import pytest

import fabrics
import ipoib
import programs
import srp
from harness import wait_for

SLOW = pytest.mark.slow
KIB = 1024
CARDS = {"connectx2": ("MT26428", "2.9.1200"),
         "connectx3": ("MT4099", "2.42.5000")}


@pytest.fixture(scope="module", params=[
    "connectx3", pytest.param("connectx2", marks=SLOW),
    pytest.param("connectx3 --quirks all", marks=SLOW, id="quirks")])
def options(request):
    return request.param.split()


@pytest.fixture(scope="module")
def lab(boot_shared, options):
    lab = boot_shared("--target", "stock", "--hca", *options)
    lab.target.run("modprobe -a mlx4_ib ib_umad ib_uverbs")
    for node in lab.nodes:
        node.wait_until_active()
    return lab


@pytest.fixture(scope="module")
def network(lab):
    for node in lab.nodes:
        node.run("modprobe rdma_ucm")
    ipoib.start(*lab.nodes)
    ipoib.reach(lab.initiator, ipoib.address(lab.target))
    return ipoib.address(lab.target)


def test_the_adapter_describes_itself(lab, options):
    kind, firmware = CARDS[options[0]]
    status = lab.target.output("ibstat")
    for line in (f"CA type: {kind}\n", f"Firmware version: {firmware}\n",
                 "Number of ports: 2\n", "State: Active"):
        assert line in status
    details = lab.target.output("ibv_devinfo -v -i 1")
    assert re.search(r"active_mtu:\s+4096", details)
    assert "MEM_MGT_EXTENSIONS" in details
    assert lab.target.counters()["intx_interrupts"] == 0


@pytest.mark.parametrize("command", [
    "ibv_rc_pingpong -e -c -s 10000 -m 4096",
    pytest.param("ibv_rc_pingpong -e -g 0", marks=SLOW),
    "ibv_ud_pingpong -e -c -s 4000",
    pytest.param("ibv_ud_pingpong -e -g 0 -s 64", marks=SLOW),
    "ibv_srq_pingpong -e -c",
    pytest.param("ibv_uc_pingpong -e -c", marks=SLOW)])
def test_pingpong(lab, command):
    programs.pingpong(lab.target, lab.initiator, command, 100)


@pytest.mark.parametrize("program", [
    "ib_send_lat -s 200 -I 200",  # inline, through BlueFlame
    *(pytest.param(program, marks=SLOW) for program in (
        "ib_write_bw", "ib_read_bw", "ib_send_bw", "ib_atomic_bw",
        "ib_write_lat", "ib_read_lat"))])
def test_perftest(lab, program):
    command = f"{program} -F -n 20"
    _, called = programs.meet(lab.target, command, lab.initiator,
                              f"{command} target")
    assert re.search(r"(?m)^ *\d+ +20 ", called)


def test_srp_with_fast_registration(lab):
    lab.target.run("modprobe ib_srpt")
    srp.export(lab, {"fileio/disk": "/tmp/disk 4M"})
    regions = lab.initiator.counters()["live_regions"]
    disk, = srp.log_in(lab).disks
    assert lab.initiator.counters()["live_regions"] > regions + 10
    srp.verify(lab.initiator, disk, (4 * KIB, 32), (1024 * KIB, 4))
    assert (lab.initiator.output(f"dd if={disk} bs=1M iflag=direct | md5sum")
            == lab.target.output("md5sum </tmp/disk"))
    srp.log_out(lab)


@SLOW
@pytest.mark.parametrize("mode", ["connected", "datagram"])
def test_ipoib(lab, network, mode):
    for node in lab.nodes:
        ipoib.set_mode(node, mode)
    ipoib.reach(lab.initiator, network, "-s 60000")
    ipoib.exchange(*lab.nodes, network)


@SLOW
def test_rping(lab, network):
    programs.rping(lab.target, lab.initiator, network)


def test_nvme_over_rdma(lab, network):
    with fabrics.nvme(lab, network) as disk:
        srp.verify(lab.initiator, disk, (4 * KIB, 32), (512 * KIB, 4))


@SLOW
def test_linux_resets_the_chip_after_a_catastrophic_error(lab):
    node = lab.target
    resets = node.counters()["resets"]
    node.fault("catastrophic")
    wait_for("a new probe", lambda: node.counters()["resets"] > resets + 1,
             180)
    node.wait_until_active()
    programs.pingpong(node, lab.initiator, "ibv_rc_pingpong -e -c", 10)


def test_unloading_leaves_nothing_in_the_adapter(lab):
    lab.target.run("targetctl clear; rmmod mlx4_ib mlx4_core", timeout=180)
    counters = lab.target.counters()
    assert (counters["live_objects"], counters["mapped_pages"]) == (0, 0)


@SLOW
def test_iser(boot):
    lab = boot("--target", "stock", "--hca", "connectx3",
               "--package", "open-iscsi")
    lab.target.run("modprobe mlx4_ib")
    ipoib.start(*lab.nodes)
    ipoib.reach(lab.initiator, ipoib.address(lab.target))
    with fabrics.iser(lab, ipoib.address(lab.target)) as disk:
        srp.verify(lab.initiator, disk, (4 * KIB, 32), (512 * KIB, 4))


@SLOW
def test_infinihost_and_connectx_share_a_subnet(boot):
    lab = boot("--target", "stock", "--initiators", "2",
               "--hca", "connectx3", "--hca", "initiator:sinai")
    lab.target.run("modprobe -a mlx4_ib ib_uverbs")
    for node in lab.nodes:
        node.wait_until_active()
    old, new = lab.initiators
    assert re.search(r"active_mtu:\s+2048", old.output("ibv_devinfo"))
    programs.pingpong(lab.target, old, "ibv_rc_pingpong -e -c -m 2048", 50)
    programs.pingpong(lab.target, new, "ibv_rc_pingpong -e -c -m 4096", 50)


@SLOW
def test_intx(boot):
    lab = boot("--target", "stock", "--hca", "connectx3")
    lab.target.run("modprobe mlx4_core msi_x=0; modprobe -a mlx4_ib ib_uverbs")
    lab.target.wait_until_active()
    programs.pingpong(lab.target, lab.initiator, "ibv_rc_pingpong -e -c", 50)
    assert lab.target.counters()["intx_interrupts"] >= 50
