# SPDX-License-Identifier: GPL-2.0
"""The target while its subnet manager is late, moves or changes its mind."""

import subprocess

import pytest

import fabric
import opensm
import srp
import target
from harness import wait_for
from opensm import DEFAULT_PREFIX

pytestmark = pytest.mark.slow

RAMDISK = {"ramdisk/ram": "8M"}
OTHER_PREFIX = "fe80000000000001"


@pytest.fixture(scope="module")
def capture(tmp_path_factory):
    return tmp_path_factory.mktemp("capture") / "cable.pcap"


@pytest.fixture(scope="module")
def lab(boot_shared, capture):
    return boot_shared("--initiators", "2", "--no-sm", "--capture", capture)


@pytest.fixture
def pair(lab):
    """The first initiator.  Each test starts with no manager and no module."""
    pair = lab.pair()
    log = target.KernelLog(lab)
    srp.reload_initiator(pair)
    yield pair
    complaints = log.complaints()
    lab.target.fault("clear")
    srp.log_out(pair)
    for node in lab.initiators:
        opensm.stop(node)
    unload(lab)
    assert complaints == []


def unload(lab):
    if lab.target.succeeds(f"[ -d {target.FABRIC} ]"):
        srp.unexport(lab)
    lab.target.unload_rdma()


def wait_for_attribute(node, name, start):
    wait_for(f"the {node.name}'s {name} to be {start}", lambda:
             node.port_attribute(name).replace(":", "").startswith(start))


def use(pair, options=""):
    disk, = fabric.log_in(pair, options)
    srp.verify(pair.initiator, disk, (4096, 8), (65536, 4), size=1 << 19)
    return disk


def test_targetcli_offers_a_port_that_has_no_link(lab, pair):
    lab.target.fault("link-down")
    lab.target.run("modprobe ib_mthca")
    shown = srp.targetcli(lab.target, "ls /srpt", "/srpt info")
    assert lab.target.port_attribute("state") == "1: DOWN"
    assert "o- srpt" in shown
    assert f"ib.{DEFAULT_PREFIX}0002c90200215a3d" in shown


@pytest.mark.parametrize("order", [
    "ib_srpt ib_mthca export link manager",
    "link ib_mthca ib_srpt export manager",
    "manager ib_mthca ib_srpt export link",
    "ib_srpt link manager ib_mthca export",
], ids=lambda order: order.replace(" ", "-"))
def test_modules_link_and_manager_come_up_in_any_order(lab, pair, order):
    lab.target.fault("link-down")
    steps = order.split()
    for step in steps:
        if step == "link":
            lab.target.fault("link-up")
        elif step == "export":
            srp.export(pair, RAMDISK)
        elif step != "manager":
            lab.target.run(f"modprobe {step}")
        elif step == steps[-1]:
            wait_for_attribute(lab.target, "state", "2 INIT")
            assert lab.target.port_attribute("lid") == "0x0"
            opensm.start(lab.initiator)
        else:
            opensm.start(lab.initiator)
            wait_for("a subnet", lambda: lab.initiator.succeeds("saquery NR"))
    use(pair)


def test_manager_moves_and_gives_the_port_a_new_lid(lab, pair):
    first, second = lab.initiators
    lab.target.run("modprobe -a ib_mthca ib_srpt")
    opensm.start(first, lids={lab.target: 0x21})
    srp.export(pair, RAMDISK)
    use(pair)
    srp.log_out(pair)
    assert lab.target.port_attribute("lid") == "0x21"
    old_manager = lab.target.port_attribute("sm_lid")

    opensm.stop(first)
    opensm.start(second, lids={lab.target: 0x42})
    wait_for_attribute(lab.target, "lid", "0x42")
    assert (lab.target.port_attribute("sm_lid")
            == second.port_attribute("lid") != old_manager)
    use(pair)
    srp.log_out(pair)

    def capabilities():
        return hex(int(lab.target.port_attribute("cap_mask"), 16))

    def manager_knows_the_capabilities():
        return capabilities() in second.output("saquery PIR 0x42").lower()

    # With a switch OpenSM looks at a port again only if its trap arrives.
    assert manager_knows_the_capabilities()
    before = capabilities()
    srp.unexport(lab)
    lab.target.run("rmmod ib_srpt")
    assert capabilities() != before
    wait_for("the new manager to hear of it", manager_knows_the_capabilities)


def test_configuration_is_restored_before_the_prefix_is_known(lab, pair):
    lab.target.run("modprobe -a ib_mthca ib_srpt")
    opensm.start(lab.initiator, prefix=OTHER_PREFIX)
    wait_for_attribute(lab.target, "gids/0", OTHER_PREFIX)
    name = srp.target_wwn(lab)
    srp.export(pair, RAMDISK)
    srp.targetcli(lab.target, "saveconfig /tmp/saved.json")

    # Loading the driver resets the adapter, as a reboot does.
    opensm.stop(lab.initiator)
    unload(lab)
    lab.target.run("modprobe ib_mthca")
    assert srp.port_gid(lab.target).startswith(DEFAULT_PREFIX)
    assert name in srp.targetcli(lab.target, "restoreconfig /tmp/saved.json",
                                 "ls /srpt")

    opensm.start(lab.initiator, prefix=OTHER_PREFIX)
    wait_for_attribute(lab.target, "gids/0", OTHER_PREFIX)
    use(pair)


def packets(capture, *fields):
    listing = subprocess.run(
        ["tshark", "-r", capture, "-T", "fields", "-E", "occurrence=f",
         *(f"-einfiniband.{field}" for field in fields)],
        check=True, capture_output=True, text=True).stdout
    return [[int(value or "0", 0) for value in line.split("\t")]
            for line in listing.splitlines()]


def test_the_initiators_partition_is_honoured(lab, pair, capture):
    lab.target.run("modprobe -a ib_mthca ib_srpt")
    opensm.start(lab.initiator, partitions="Storage=0x0001: ALL=full;",
                 lids={lab.target: 0x77})
    srp.export(pair, RAMDISK)
    for node in pair.nodes:
        wait_for_attribute(node, "pkeys/1", "0x8001")
    line = srp.discover(pair).replace("pkey=ffff", "pkey=8001")
    disk, = srp.log_in(pair, target=line).disks
    srp.verify(lab.initiator, disk, (65536, 4), size=1 << 19)

    sent = [row for row in packets(capture, "lrh.slid", "bth.opcode",
                                   "mad.mgmtclass", "bth.p_key")
            if row[0] == 0x77]
    # The CM's reply, and an SRP response, an RDMA write and an RDMA read
    for kind in ([0x64, 0x07], [0x04, 0], [0x06, 0], [0x0c, 0]):
        assert {row[3] for row in sent if row[1:3] == kind} == {0x8001}
