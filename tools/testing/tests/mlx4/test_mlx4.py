# SPDX-License-Identifier: GPL-2.0
"""Our mlx4_ib on Debian's mlx4_core, with a stock ConnectX as its peer.

Files that have ON_CONNECTX test the layers above it.
"""

import re

import pytest

import adapter
import programs
import srp
import target
from injection import recovery

SLOW = pytest.mark.slow


@pytest.fixture(scope="module")
def work(boot_shared):
    lab = boot_shared("--hca", "connectx3", "--cpus", "2")
    lab.target.run("modprobe -a ib_umad ib_uverbs")
    return recovery.Workload(lab)


@pytest.fixture
def lab(work):
    return work.lab


@pytest.mark.parametrize("name", ["inline", "fast_registration", "long_lists",
                                  "datagrams", "purge"])
def test_in_the_kernel(lab, name):
    log = target.KernelLog(lab)
    lab.target.run(f"modprobe ib_selftest test={name}; rmmod ib_selftest",
                   check=False)
    assert re.search(rf"{name}: [1-9]\d* checks, 0 failed", log.text())


@pytest.mark.parametrize("command", [
    "ibv_rc_pingpong -e -c -s 10000 -m 4096", "ibv_ud_pingpong -e -c -s 4000",
    pytest.param("ibv_srq_pingpong -e -c", marks=SLOW),
    pytest.param("ibv_uc_pingpong -e -c -g 0", marks=SLOW)])
def test_libmlx4(lab, command):
    programs.pingpong(lab.target, lab.initiator, command, 50)


def test_each_cpu_has_a_completion_vector(lab):
    assert re.search(r"num_comp_vectors:\s+2\n",
                     lab.target.output("ibv_devinfo -v"))


def running(script):
    def upset(work):
        console = adapter.Console(work.target)
        work.target.run(script)
        console.wait_for(adapter.READY)

    return upset


def vanish(work):
    console = adapter.Console(work.target)
    work.target.fault("vanish")
    console.wait_for("mlx4_restart_one was ended")
    work.target.fault("clear")
    work.target.run(f"{adapter.REMOVE}; {adapter.RESCAN}")


UPSETS = {
    "catastrophic": recovery.restarting("catastrophic"),
    "pci-nonfatal": recovery.restarting("pci-error", "nonfatal"),
    "unbind": running(f"{adapter.UNBIND}; {adapter.BIND}"),
    "unbind-core": running("cd /sys/bus/pci/drivers/mlx4_core; for file in "
                           f"unbind bind; do echo {adapter.ADDRESS} >$file; "
                           "done"),
    "vanish": vanish,
    "reload": running(f"devlink dev reload pci/{adapter.ADDRESS}"),
    "remove": running(f"{adapter.REMOVE}; {adapter.RESCAN}")}


@pytest.mark.parametrize("upset", [
    pytest.param(name, marks=[SLOW] * (name != "catastrophic"))
    for name in UPSETS])
def test_writes_resume_by_themselves(work, upset):
    work.survive(UPSETS[upset])


@SLOW
def test_no_dma_lands_after_a_fatal_pci_error(work):
    """mlx4_core frees the queues of a running chip, before the bus resets it.

    What the chip tries meanwhile must find its bus mastering off.
    """
    work.survive(recovery.restarting("pci-error", "fatal"))
    assert [line for line in work.lab.new_problems()
            if not line.endswith("with bus mastering off")] == []


@SLOW
def test_the_self_test_refuses_a_session_and_then_passes(lab):
    assert lab.target.run("ibstack-selftest", check=False).status == 2
    srp.log_out(lab)
    target.wait_for_channels(lab, 0)
    report = lab.target.output("ibstack-selftest")
    for check in ("interrupt: completions 1", "port 1: MADs",
                  "port 2: RC atomics", "multicast groups", "probe"):
        assert f"pass  {check}\n" in report

    lab.target.fault("corrupt-data", 1)
    assert lab.target.run("ibstack-selftest --only 'RC '",
                          check=False).status == 1


@SLOW
@pytest.mark.parametrize("ethernet", [1, 2])
def test_an_ethernet_port_is_left_alone(boot, ethernet):
    whole = boot("--hca", "connectx3", "--ports", "2")
    lab = whole.pair(port=3 - ethernet)
    node = lab.target
    node.fault("ethernet-port", ethernet)
    node.run("modprobe -a mlx4_ib ib_srpt ib_umad ib_uverbs ib_ipoib rdma_ucm")
    assert node.console().count("is left alone") == 1
    assert f"port {ethernet} is left alone, because it is Ethernet" in (
        node.console())
    assert node.counters()["live_qps"] == 2
    assert node.output("cat /sys/class/net/ib*/dev_port") == str(2 - ethernet)
    assert "Link layer: Ethernet" in node.output(f"ibstat mlx4_0 {ethernet}")

    srp.export(lab, {"ramdisk/ram": "8M"})
    session = srp.log_in(lab, f"initiator_ext={srp.initiator_extension(lab)}")
    srp.verify(lab.initiator, session.disks[0])
    srp.log_out(lab)
    assert " 0 failed" in node.output("ibstack-selftest")


@SLOW
@pytest.mark.parametrize("options, parameters", [
    ("connectx2 --quirks all", ""), ("connectx3", "msi_x=0"),
    ("connectx3", "enable_64b_cqe_eqe=0"),
    ("connectx3 --iommu --high-addresses", "")])
def test_it_serves_an_infinihost(boot, options, parameters):
    lab = boot("--hca", *options.split(),
               *("--hca", "initiator:sinai") * ("quirks" not in options))
    lab.target.run(f"modprobe mlx4_core {parameters}\n"
                   "modprobe -a mlx4_ib ib_srpt ib_uverbs")
    srp.export(lab, {"ramdisk/ram": "8M"})
    srp.verify(lab.initiator, srp.log_in(lab).disks[0])
    programs.pingpong(lab.target, lab.initiator, "ibv_rc_pingpong -e -c", 50)
