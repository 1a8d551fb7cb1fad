# SPDX-License-Identifier: GPL-2.0
"""IPoIB through the switch, while the subnet changes under it."""

import pytest

import ipoib
import opensm
import programs
import srp
from harness import wait_for

pytestmark = pytest.mark.slow

STORAGE = "Storage=0x0001,ipoib: ALL=full;"


@pytest.fixture(scope="module")
def lab(boot_shared):
    lab = boot_shared("--initiators", "2", "--no-sm", "--hca", "arbel",
                      "--ports", "2")
    lab.target.run("modprobe -a $HCA_MODULE ib_uverbs rdma_ucm")
    for node in lab.nodes:
        ipoib.configure(node)
    return lab


def port(lab, number):
    return lab.pair(port=number).target


def manage(lab, manager, **settings):
    for node in lab.initiators:
        opensm.stop(node)
    opensm.start(manager, **settings)


def all_reach_each_other(lab, subnet=0):
    for peer in lab.initiators:
        ipoib.reach(lab.target, ipoib.address(peer, subnet), "-s 9000")
        ipoib.reach(peer, ipoib.address(lab.target, subnet), "-s 9000")


def test_an_interface_waits_for_the_first_manager(lab):
    assert ipoib.attribute(lab.target, "carrier") == "0"
    manage(lab, lab.initiator)
    all_reach_each_other(lab)
    ipoib.exchange(lab.target, lab.initiators[1], ipoib.address(lab.target))


@pytest.mark.parametrize("mode", ["datagram", "connected"])
def test_traffic_resumes_under_a_new_manager_with_new_lids(lab, mode):
    for node in lab.nodes:
        ipoib.set_mode(node, mode)
    for manager, base in zip(lab.initiators[::-1], (0x20, 0x40)):
        ports = (port(lab, 1), *lab.initiators)
        manage(lab, manager, lids=dict(zip(ports, range(base, base + 3))))
        wait_for("the new LID", lambda:
                 port(lab, 1).port_attribute("lid") == hex(base))
        all_reach_each_other(lab)
        # ARP needs the broadcast group, of which the manager knew nothing.
        for node in lab.nodes:
            node.run("ip neighbour flush dev ib0")
        all_reach_each_other(lab)


def test_children_follow_the_pkey_table(lab):
    lab.target.run("echo 0x8001 >/sys/class/net/ib0/create_child")
    assert not lab.target.succeeds("echo 1 >/sys/class/net/ib0/create_child")
    assert ipoib.attribute(lab.target, "parent", "ib0.8001") == "ib0"
    for node in lab.initiators:
        node.run("ip link add ib0.8001 link ib0 type ipoib pkey 0x8001")
    for node in lab.nodes:
        ipoib.configure(node, "ib0.8001", 1)
    assert ipoib.attribute(lab.target, "carrier", "ib0.8001") == "0"

    manage(lab, lab.initiator, partitions=STORAGE)
    all_reach_each_other(lab, 1)
    server = ipoib.address(lab.target, 1)
    lab.initiator.run("modprobe rdma_ucm")
    programs.rping(lab.target, lab.initiator, server)

    others = ",".join(f"0x{srp.port_gid(node)[16:]}=full"
                      for node in lab.initiators)
    manage(lab, lab.initiator, partitions=f"Storage=0x0001,ipoib: {others};")
    wait_for("the child to lose its carrier", lambda:
             ipoib.attribute(lab.target, "carrier", "ib0.8001") == "0")
    all_reach_each_other(lab)

    lab.target.run("""
        echo 0x8001 >/sys/class/net/ib0/delete_child
        ip link add store link ib0 mtu 9000 type ipoib pkey 1 mode connected
        """)
    ipoib.configure(lab.target, "store", 1)
    manage(lab, lab.initiator, partitions="Other=2: ALL=full;" + STORAGE)
    all_reach_each_other(lab, 1)
    assert ipoib.attribute(lab.target, "mtu", "store") == "9000"

    lab.target.run("ip link set ib0 down")
    assert ipoib.attribute(lab.target, "operstate", "store") == "down"
    lab.target.run("ip link set ib0 up")
    all_reach_each_other(lab, 1)
    lab.target.run("ip link del store; ip link del ib0; ip link show ib0")


def test_a_bond_fails_over_and_tells_the_rdma_cm(lab):
    own = ipoib.address(lab.target)
    lab.target.run(f"""
        modprobe bonding max_bonds=0
        ip link add bond0 type bond mode active-backup miimon 100
        ip address flush dev ib0
        for member in ib0 ib1; do
            ip link set $member down; ip link set $member master bond0
        done
        ip address add {own}/24 dev bond0; ip link set bond0 up""")
    for member in ("ib0", "ib1"):
        ipoib.wait_for_carrier(lab.target, member)
    all_reach_each_other(lab)

    log = programs.start(lab, "cm_watch", address=own)
    active = ipoib.attribute(lab.target, "bonding/active_slave", "bond0")
    lab.target.run(f"ip link set {active} down")
    all_reach_each_other(lab)
    assert ipoib.attribute(lab.target, "bonding/active_slave",
                           "bond0") != active
    wait_for("ADDR_CHANGE", lambda: "14" in log.read_text().split())
    lab.target.run("killall -w checks")
    lab.initiator.run("modprobe rdma_ucm")
    programs.rping(lab.target, lab.initiator, own)
