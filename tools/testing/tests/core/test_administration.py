# SPDX-License-Identifier: GPL-2.0
"""What administrators and containers expect of the core, beside stock."""

import re

import pytest

import ipoib
import programs
from harness import REPO, wait_for

pytestmark = pytest.mark.slow

LOAD = "modprobe -a ib_mthca ib_umad ib_uverbs rdma_ucm ib_srpt ib_ipoib"
MODULES = ("ib_core ib_cm ib_umad ib_uverbs rdma_cm rdma_ucm ib_ipoib "
           "ib_mthca ib_srpt")
# What these hold depends on the node, and on where OpenSM runs.
NODES_OWN = re.compile("/(lid|cap_mask|counters/.*|statistics/.*|carrier_.*)$")
MANUAL = REPO / "Documentation/differences.rst"


@pytest.fixture(scope="module")
def lab(boot_shared):
    lab = boot_shared()
    for node in lab.nodes:
        node.run(LOAD)
    ipoib.start(*lab.nodes)
    programs.install(lab)
    for server, client in (lab.nodes, lab.nodes[::-1]):
        programs.rping(server, client, ipoib.address(server))
    return lab


@pytest.fixture
def node(lab):
    yield lab.target
    lab.target.run("ip -all netns delete")
    wait_for("the namespaces to go", lambda:
             lab.target.succeeds("rdma system set netns exclusive"))
    lab.target.run("rdma system set netns shared")


def files(node):
    """Each with its mode, and its contents if those can be read"""
    listing = node.output(f"""
        cd /sys; set -- class/infiniband/*/ class/infiniband_[mv]*/ \\
            class/infiniband_[mv]*/*/ class/misc/rdma_cm/ class/net/ib0/
        for module in {MODULES}; do
            [ ! -d module/$module/parameters ] ||
                set -- "$@" module/$module/parameters
        done
        find "$@" -name power -prune -o -type f -printf '%p %m\\n' \\
            -o -type l -printf '%p link\\n'
        find "$@" -name power -prune -o -type f -perm -400 -print0 |
            xargs -0 grep -sH '' | sed 's/:/ = /'""")
    found = {}
    for line in listing.splitlines():
        name, _, rest = line.partition(" ")
        if not (rest.startswith("=") and NODES_OWN.search(name)):
            found[name] = found.get(name, "") + rest + ";"
    return {name: re.sub(r"(0002:?c90\w:?)\w{4}:?\w{4}|:7b:1.|:5a:3.", "...",
                         text) for name, text in found.items()}


def reports(node):
    commands = ("dev -d", "link -d", "system", "statistic", "statistic show",
                "statistic qp show", "statistic qp mode", "statistic mode",
                "statistic mode supported", "statistic mr")
    return {f"rdma {command}": re.sub(
        r"0002:c902:\S+|\blid \d+|\bSM, |(dev \S+ mrn \d+ \n)+", "",
        node.run(f"rdma {command} 2>&1; echo $?", check=False).stdout)
        for command in commands}


def resources(node):
    """The fields that each kind of object shows"""
    return {f"rdma resource show {kind}": sorted(set(re.findall(
        r'"([\w-]+)":', node.output(f"rdma -j resource show {kind}"))))
        for kind in ("pd", "mr", "cq", "qp", "srq", "ctx", "cm_id")}


def test_every_difference_from_stock_is_in_the_manual(lab):
    views = []
    for node in lab.nodes:
        node.run("setsid ibv_srq_pingpong -q 1 >/dev/null 2>&1 &")
        programs.start(lab, "cm_serve", node)
        wait_for("its SRQ", lambda: node.output("rdma resource show srq"))
        views.append(files(node) | reports(node) | resources(node))
        node.run("killall -w checks ibv_srq_pingpong")
    ours, stock = views

    listed = [re.compile(re.escape(name).replace(r"\*", ".*"))
              for name in re.findall(r"``((?:class|module|rdma)[/ ][^`]+)``",
                                     MANUAL.read_text())]
    differing = {name: (ours.get(name), stock.get(name))
                 for name in sorted(ours.keys() | stock.keys())
                 if ours.get(name) != stock.get(name)}
    unlisted = [f"{name}: {values}" for name, values in differing.items()
                if not any(entry.fullmatch(name) for entry in listed)]
    assert len(ours) > 300 and not unlisted, "\n".join(unlisted)


def test_nodes_have_their_registered_numbers(lab):
    for name, minor in (("umad0", 0), ("issm0", 64), ("uverbs0", 192)):
        assert lab.target.output(
            f"stat -c %Hr:%Lr /dev/infiniband/{name}") == f"231:{minor}"
    lab.target.run("mknod /dev/static c 231 192; true </dev/static\n"
                   "rm /dev/static")


def test_verbs_work_after_dropping_privileges(lab):
    for node in lab.nodes:
        assert programs.check(lab, "dropped_privileges", node) == ""


def test_a_cgroup_limits_contexts_and_objects(lab):
    for node in lab.nodes:
        node.run("""
            mkdir /tmp/groups; mount -t cgroup2 none /tmp/groups
            cd /tmp/groups; echo +rdma >cgroup.subtree_control; mkdir job""")
        enter = "cd /tmp/groups/job; echo $$ >cgroup.procs\n"
        assert node.output(f"""{enter}
            echo mthca0 hca_handle=1 hca_object=7 >rdma.max
            {programs.CHECKS} pds_until_refused""") == "6"  # and libmthca's
        assert not node.succeeds(f"{enter}echo mthca0 hca_handle=0 >rdma.max\n"
                                 "ibv_devinfo")
        assert node.output("cat /tmp/groups/job/rdma.current") == (
            "mthca0 hca_handle=0 hca_object=0")


def sees(node, namespace=""):
    """By sysfs, by netlink, and by opening the nodes"""
    enter = f"ip netns exec {namespace}" if namespace else ""
    return {node.succeeds(f"{enter} sh -ec '{script}'") for script in (
        "cat /sys/class/infiniband/*/board_id /sys/class/infiniband/*/ports/1/"
        "lid", "rdma dev | grep node_guid",
        "true </dev/infiniband/uverbs0", "true </dev/infiniband/umad0")}


def test_namespaces_share_adapters_by_default(node):
    node.run("ip netns add box")
    assert sees(node) == sees(node, "box") == {True}
    assert not node.succeeds("rdma dev set mthca0 netns box")
    assert not node.succeeds("rdma system set netns exclusive")
    node.run("rdma dev set mthca0 name card")
    assert node.output("ip netns exec box ls /sys/class/infiniband") == "card"
    node.run("rdma dev set card name mthca0")


def test_an_interface_serves_in_a_namespace_and_returns(lab, node):
    host = ipoib.address(node)
    node.run(f"""
        ip netns add box; ip link set ib0 netns box
        ip -n box address add {host}/24 dev ib0; ip -n box link set ib0 up""")
    ipoib.reach(lab.initiator, host)
    programs.rping(node, lab.initiator, host, "ip netns exec box")
    node.run("ip netns delete box")
    wait_for("ib0 to return", lambda: node.succeeds("ip link show ib0"))
    ipoib.start(node)


def test_an_adapter_belongs_to_one_namespace_in_exclusive_mode(node):
    node.run("rdma system set netns exclusive; ip netns add box")
    assert (sees(node), sees(node, "box")) == ({True}, {False})
    node.run("rdma dev set mthca0 netns box")
    assert (sees(node), sees(node, "box")) == ({False}, {True})
    assert not node.succeeds(f"timeout 9 rping -s -a {ipoib.address(node)}")
    node.run("ip netns delete box")
    wait_for("the adapter to return", lambda: sees(node) == {True})


def test_netns_mode_isolates_from_the_start(node):
    node.unload_rdma()
    node.run(f"ip netns add box; modprobe ib_core netns_mode=0; {LOAD}")
    assert node.output("rdma system").startswith("netns exclusive")
    assert (sees(node), sees(node, "box")) == ({True}, {False})
