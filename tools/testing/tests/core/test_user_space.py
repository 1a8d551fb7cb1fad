# SPDX-License-Identifier: GPL-2.0
"""Debian's unmodified programs on our stack, whose OpenSM manages the subnet.

The other node is stock, and so shows what each program should print.
"""

import difflib
import re

import pytest

import programs
import srp
from harness import wait_for

ON_CONNECTX = ("own",)
SLOW = pytest.mark.slow


@pytest.fixture(scope="module")
def lab(boot_shared):
    lab = boot_shared("--no-sm")
    lab.target.run("modprobe -a $HCA_MODULE ib_umad ib_uverbs ib_srpt\n"
                   "opensm --daemon --sweep 1")
    srp.export(lab, {"ramdisk/ram": "8M"})
    for node in lab.nodes:
        node.wait_until_active()
    return lab


def lid(node):
    return int(node.port_attribute("lid"), 16)


def manager_lid(node):
    return int(node.port_attribute("sm_lid"), 16)


def test_a_stock_initiator_finds_and_uses_the_managers_disk(lab):
    assert manager_lid(lab.initiator) == lid(lab.target)
    srp.verify(lab.initiator, srp.log_in(lab).disks[0])
    srp.log_out(lab)


def view(node, command, own_identity):
    """What it prints, with the node's own GUIDs and LID made alike"""
    text = node.output(command)
    if own_identity:
        text = re.sub(r"(0002:?c90\w:?)\w{4}:?\w{4}", r"\1...", text)
        text = re.sub(r"(?i)((base |port_|\d )lid:?\s+)\w+", r"\1...", text)
    # A dump of the fabric starts from the node that makes it.
    return [" ".join(line.split()) for line in text.splitlines()
            if not line.startswith("#")]


# Each line that may differ is explained in Documentation/user-space.rst.
@pytest.mark.parametrize("command, differing", [
    ("ibstat", "Capability mask"),
    ("ibstatus", None),
    pytest.param("ibv_devinfo -v", "cap_flags|CURR_QP_STATE_MOD|max_ah|"
                 "page_size_cap|max_srq_wr", marks=pytest.mark.infinihost),
    ("ibv_devinfo", None),
    ("rdma dev", None),
    ("rdma link", None),
])
def test_a_node_describes_itself_as_stock_does(lab, command, differing):
    ours, stock = (view(node, command, True) for node in lab.nodes)
    assert len(ours) > 0
    assert [line for line in difflib.ndiff(ours, stock) if line[0] in "+-"
            and not (differing and re.search(differing, line))] == []


@pytest.mark.parametrize("command", [
    "ibnetdiscover", "iblinkinfo", "smpquery nodedesc 1", "smpquery pkeys 2",
    "smpquery portinfo 2 1 | grep -v LocalPort", "saquery NR", "saquery PR",
    "saquery LFTR; echo that was an empty table", "ibsrpdm -c",
])
def test_both_nodes_see_the_same_fabric(lab, command):
    ours, stock = (sorted(view(node, command, False)) for node in lab.nodes)
    assert ours == stock != []


def test_counters_agree_with_perfquery(lab):
    def in_sysfs():
        return int(lab.target.port_attribute("counters/port_rcv_packets"))

    before = in_sysfs()
    for node in lab.nodes:
        report = node.output(f"perfquery {lid(lab.target)} 1")
        count = int(re.search(r"PortRcvPkts:\.*(\d+)", report)[1])
        assert 0 < before <= count <= in_sysfs()
    assert len({node.output(f"ls {node.port}/counters")
                for node in lab.nodes}) == 1


def test_ibping_answers_and_is_answered(lab):
    for server, client in (lab.nodes, lab.nodes[::-1]):
        server.run("setsid ibping -S >/dev/null 2>&1 &")
        wait_for("a pong", lambda: "1 received" in client.run(
            f"ibping -f -c 1 {lid(server)}", check=False).stdout)
        server.run("killall ibping")


def test_rdma_lists_what_a_process_holds(lab):
    def summary():
        words = lab.target.output("rdma resource").split()[2:]
        return dict(zip(words[::2], map(int, words[1::2])))

    idle = summary()
    assert list(idle) == lab.initiator.output("rdma resource").split()[2::2]
    lab.target.run("setsid ibv_srq_pingpong -q 40 -p 9 >/dev/null 2>&1 &")
    wait_for("its queue pairs", lambda: summary()["qp"] == idle["qp"] + 40)
    # libmthca has a PD of its own, and registers each of its rings.
    pds, mrs = (2, 43) if lab.target.hca.module == "ib_mthca" else (1, 1)
    for kind, count in {"qp": 40, "cq": 1, "pd": pds, "srq": 1, "ctx": 1,
                        "mr": mrs}.items():
        listing = lab.target.output(f"rdma resource show {kind}")
        assert listing.count("comm ibv_srq_pingpon") == count, listing
    assert re.search(r"lqpn 1 type GSI state RTS .*\[ib_core\]",
                     lab.target.output("rdma resource show qp"))
    lab.target.run("killall -KILL ibv_srq_pingpong")
    wait_for("them to go", lambda: summary() == idle)


def test_renaming_reaches_everything_that_shows_the_name(lab):
    lab.target.run("rdma dev set $HCA name left")
    assert lab.target.output("""
        cat /sys/class/infiniband_mad/*0/ibdev /sys/class/infiniband_v*/*/ibdev
        ls /sys/class/infiniband /sys/kernel/debug/ib_core | grep -v :
        ibv_devinfo -l | tail -n +2""").split() == ["left"] * 6
    assert not lab.target.succeeds("rdma dev set left name a/b")
    assert not lab.target.succeeds(
        "setpriv --reuid 65534 rdma dev set left name right")
    lab.target.run("rdma dev set left name $HCA")


def test_another_network_namespace_finds_the_adapter(lab):
    assert lab.target.hca.device in lab.target.output("unshare -n ibv_devices")


@pytest.fixture(params=["we serve", "we call"])
def pair(lab, request):
    return lab.nodes if request.param == "we serve" else lab.nodes[::-1]


@pytest.mark.parametrize("waiting", ["", "-e"], ids=["polling", "events"])
@pytest.mark.parametrize("service", ["rc", "uc", "ud", "srq"])
def test_pingpong(pair, service, waiting):
    # A datagram's size must not exceed the MTU.
    programs.pingpong(*pair, f"ibv_{service}_pingpong -c -s 2000 {waiting}",
                      32)


@pytest.mark.parametrize("measure", ["bw", pytest.param("lat", marks=SLOW)])
@pytest.mark.parametrize("operation", ["send", "write", "read", "atomic"])
def test_perftest(pair, operation, measure):
    server, client = pair
    size = 8 if operation == "atomic" else 4096
    command = f"ib_{operation}_{measure} -F -n 20" + f" -s {size}" * (size > 8)
    _, report = programs.meet(server, command, client,
                              f"{command} {server.name}")
    assert re.search(rf"^ {size} +20 +\d", report, re.MULTILINE), report


def test_the_subnet_is_handed_over_and_back(lab):
    def wait_for_manager(node):
        wait_for(f"the {node.name} to manage the subnet", lambda: all(
            manager_lid(each) == lid(node) for each in lab.nodes), 120)

    lab.initiator.run("opensm --daemon --sweep 1 --priority 5")
    wait_for_manager(lab.initiator)
    wait_for("ours to stand by", lambda: "SMINFO_STANDBY" in lab.initiator.run(
        f"sminfo {lid(lab.target)}", check=False).stdout)

    lab.target.run("killall -w opensm; opensm --daemon --sweep 1 --priority 9")
    wait_for_manager(lab.target)
    srp.verify(lab.initiator, srp.log_in(lab).disks[0], size=1 << 20)


def test_our_manager_hears_the_traps_of_both_ports(lab):
    def is_known(node):
        record = lab.target.run(f"saquery PIR {lid(node)}", check=False).stdout
        mask = int(node.port_attribute("cap_mask"), 16)
        return re.search(rf"CapMask:\.*{mask:#x}\n", record)

    # With no periodic sweep, only a trap can tell it of a change.
    for node in lab.nodes:
        node.run("! pidof opensm || killall -w opensm")
    lab.target.run("opensm --daemon --sweep 0")
    wait_for("its only sweep", lambda: all(map(is_known, lab.nodes)))

    srp.log_out(lab)
    srp.unexport(lab)
    for node, change in ((lab.initiator, "modprobe"), (lab.target, "rmmod")):
        before = node.port_attribute("cap_mask")
        node.run(f"{change} ib_srpt")
        assert node.port_attribute("cap_mask") != before
        wait_for(f"the {node.name}'s trap", lambda: is_known(node))
