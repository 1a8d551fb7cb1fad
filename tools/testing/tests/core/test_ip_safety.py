# SPDX-License-Identifier: GPL-2.0
"""IPoIB and the RDMA CM under races and faults, on the debug kernel."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

import adapter
import ipoib
import programs
from harness import wait_for

LAB_OPTIONS = ("--kernel", "debug", "--cpus", "2")
LOAD = "modprobe -a $HCA_MODULE ib_uverbs rdma_ucm"
IB0 = "/sys/class/net/ib0"
DEVICE_REMOVAL = "11"


@pytest.fixture(scope="module")
def rig(lab):
    adapter.restart_promptly(lab.target)
    lab.target.run("echo options ib_ipoib recv_queue_size=32 "
                   f">/etc/modprobe.d/ipoib.conf; {LOAD}")
    lab.initiator.run("modprobe rdma_ucm")
    ipoib.start(*lab.nodes)
    programs.install(lab)
    yield lab
    lab.target.unload_rdma()
    assert not any(adapter.holdings(lab.target).values())
    assert adapter.leaked_memory(lab.target) == ""


@pytest.fixture
def node(rig):
    """Must end up with no ID, and still on the network."""
    yield rig.target
    rig.target.run("! pidof checks || killall -w checks")
    wait_for("its IDs to go", lambda: not rig.target.output(
        "rdma resource show cm_id"))
    ipoib.reach(rig.target, ipoib.address(rig.initiator))


def check(rig, name):
    return programs.check(rig, name, address=ipoib.address(rig.target))


def restart(node):
    console = adapter.Console(node)
    node.fault("catastrophic")
    console.wait_for("mthca0 is ready")


@pytest.mark.parametrize("name", [
    "cm_conversation", "cm_refusals", "cm_steps", "cm_one_owner",
    "cm_one_command_at_a_time", "cm_joins_and_leaves"])
def test_check(rig, node, name):
    assert check(rig, name) == ""


def test_a_route_can_fail_again_and_again(rig, node):
    lost = ipoib.attribute(node, "address")[:-5] + "ee:ee"
    node.run(f"ip neighbour add 10.0.0.99 lladdr {lost} dev ib0")
    assert programs.check(rig, "cm_route_error", address="10.0.0.99") == ""
    assert not node.succeeds("ping -c 2 -W 1 10.0.0.99")


def test_random_commands(rig, node):
    successes = dict(map(str.split, check(rig, "cm_random 1").splitlines()))
    # Creating, routing, connecting, listening, accepting, disconnecting,
    # leaving, migrating, binding, resolving and joining
    assert [code for code in "0 4 6 7 8 10 17 18 20 21 22".split()
            if successes[code] == "0"] == []


def test_removal_does_not_wait_for_ids(rig, node):
    log = programs.start(rig, "cm_watch", address=ipoib.address(node))
    restart(node)
    wait_for("three removals", lambda:
             log.read_text().split().count(DEVICE_REMOVAL) == 3)
    assert "LISTEN" in node.output("rdma resource show cm_id")


def test_a_kernel_client_gets_one_callback_for_each_request(rig, node):
    console = adapter.Console(node)

    def queue_pairs():
        return node.counters()["live_qps"]

    def lose_packets():
        """Losses that outlast a restart would hit the SM, not the client."""
        node.fault("drop-packets", "30")
        wait_for("the losses", lambda: client.done() or
                 not node.ask_adapter(1, "status")["faults"])

    idle = queue_pairs()
    with ThreadPoolExecutor() as pool:
        client = pool.submit(node.run, "modprobe ib_selftest test=connections "
                             f"address={ipoib.address(node)} goal=150\n"
                             "rmmod ib_selftest", timeout=900)
        for upset in (lose_packets, lambda: restart(node)) * 2:
            wait_for("connections", lambda:
                     client.done() or queue_pairs() > idle + 2)
            upset()
    client.result()
    counts = console.wait_for(r"(\d+) abandoned; \d+ queries, (\d+) cancelled,"
                              r" (\d+) timed out; (\d+) removals")
    assert all(map(int, counts.groups()))


def at_once(node, *scripts):
    """Each may fail, but none may hang."""
    with ThreadPoolExecutor() as pool:
        for done in [pool.submit(node.run, script, check=False)
                     for script in scripts]:
            done.result()


def test_the_interface_goes_down_while_it_joins_and_resolves(rig, node):
    peer = ipoib.address(rig.initiator)
    at_once(node, """for i in $(seq 12); do
            ip link set ib0 down; ip link set ib0 up; ping -c 1 -W 1 10.0.0.2
        done""", """for i in $(seq 24); do
            ip address add 239.5.0.$i/32 dev ib0 autojoin
            ip address del 239.5.0.$((i - 2))/32 dev ib0 autojoin || true
        done""", f"""for i in $(seq 12); do
            echo connected >{IB0}/mode; ping -c 1 -W 1 {peer} || true
            echo datagram >{IB0}/mode
        done""")


def test_two_cpus_send_to_a_new_neighbour(rig, node):
    peer = ipoib.address(rig.initiator)
    for mode in ("connected", "datagram"):
        ipoib.set_mode(rig.initiator, mode)
        # Debian's IPoIB holds only three fragments while it asks for a path,
        # so it gets one first.  A change of mode then makes us forget ours.
        ipoib.reach(rig.initiator, ipoib.address(node))
        assert ipoib.attribute(node, "mode") != mode
        node.run(f"echo {mode} >{IB0}/mode")
        with ThreadPoolExecutor() as pool:
            for done in [pool.submit(ipoib.ping, node, peer, 20, f"-s {size}")
                         for size in (56, 20000)]:
                done.result()


def test_unloading_races_with_the_attributes(rig, node):
    for _ in range(2):
        at_once(node, "sleep 0.2; rmmod ib_ipoib",
                f"while echo connected >{IB0}/mode; do\n"
                f"echo datagram >{IB0}/mode; done",
                f"while echo 5 >{IB0}/create_child; do\n"
                f"echo 5 >{IB0}/delete_child; done")
        assert not node.succeeds(f"[ -e {IB0} ]")
        ipoib.start(node)


def test_interfaces_go_with_their_pci_function(rig, node):
    node.run(f"echo 7 >{IB0}/create_child; {adapter.UNBIND}")
    assert not re.search(r"\bib0", node.output("ip link"))
    node.run(adapter.BIND)
    ipoib.start(node)


def test_a_namespace_comes_and_goes(rig, node):
    host = ipoib.address(node)
    node.run("""
        rdma system set netns exclusive; ip netns add box
        rdma dev set $HCA netns box; ip link set ib0 netns box
        ip netns exec box ibv_devinfo; ip netns delete box""")
    wait_for("both to return", lambda: node.succeeds(
        "ip link show ib0; rdma system set netns shared; ibv_devinfo"))
    ipoib.start(node)
    node.run("ip netns add box")
    restart(node)
    node.run("ip netns exec box ibv_devinfo; ip netns delete box")
    ipoib.wait_for_carrier(node)
    programs.rping(node, rig.initiator, host)
