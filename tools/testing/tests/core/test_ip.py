# SPDX-License-Identifier: GPL-2.0
"""IPoIB and the RDMA CM against a stock node, with Debian's programs."""

import itertools
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

import adapter
import ipoib
import programs
import srp
from harness import wait_for

ON_CONNECTX = ("own",)
pytestmark = pytest.mark.newest

SLOW = pytest.mark.slow
MODES = ("datagram", "connected")
IB0 = "/sys/class/net/ib0"


@pytest.fixture(scope="module")
def lab(boot_shared):
    lab = boot_shared()
    adapter.restart_promptly(lab.target)
    lab.target.run("modprobe -a $HCA_MODULE ib_umad ib_uverbs rdma_ucm")
    lab.initiator.run("modprobe rdma_ucm")
    ipoib.start(*lab.nodes)
    for node in lab.nodes:
        ipoib.enable_ipv6(node)
    ipoib.reach(lab.target, ipoib.address(lab.initiator))
    return lab


@pytest.fixture
def modes(lab):
    def set_modes(*names):
        for node, name in zip(lab.nodes, names):
            ipoib.set_mode(node, name)

    yield set_modes
    set_modes("datagram", "datagram")


def both_ways(lab):
    return lab.nodes, lab.nodes[::-1]


def connections(node):
    return node.output("rdma resource show qp").count("type RC")


@pytest.mark.parametrize("ours, stock", [
    pytest.param(*pair, marks=[SLOW] * (pair[0] != pair[1]))
    for pair in itertools.product(MODES, MODES)])
def test_every_pairing_of_modes_carries_data(lab, modes, ours, stock):
    modes(ours, stock)
    assert ipoib.attribute(lab.target, "mtu") == (
        "65520" if ours == "connected" else "2044")
    for near, far in both_ways(lab):
        for host in (ipoib.address(far), ipoib.address6(far)):
            ipoib.reach(near, host)
            ipoib.ping(near, host, 3, "-s 60000")
    ipoib.exchange(*lab.nodes, ipoib.address(lab.target))
    wait_for("a connection for each sender in connected mode", lambda:
             connections(lab.target) == (ours, stock).count("connected"))


def test_the_interface_looks_like_stocks(lab):
    def view(node):
        link, = json.loads(node.output("ip -j -d link show ib0"))
        return (node.output(f"""cd {IB0}
            grep . type addr_len broadcast mtu flags pkey mode umcast dev_id \\
                dev_port speed duplex tx_queue_len
            stat -c '%n %a' mode pkey umcast create_child delete_child
            ethtool -i ib0 | grep -E '^(driver|firmware|bus)'
            ethtool -S ib0 | cut -d: -f1"""), link["linkinfo"])

    assert view(lab.target) == view(lab.initiator)
    assert ipoib.attribute(lab.target, "address").replace(":", "").endswith(
        srp.port_gid(lab.target))


@pytest.mark.parametrize("command", [
    "echo fast >mode", "echo maybe >umcast", "echo 0x8000 >create_child",
    "echo 0xffff >create_child", "echo 0x10000 >create_child",
    "echo 0x8005 >delete_child", "ip link set ib0 mtu 4093",
    pytest.param("ip link set ib0 mtu 2045", marks=pytest.mark.infinihost),
    "ip link add x link eth0 type ipoib", "ip link add x type ipoib",
    "ip link add x link ib0 type ipoib pkey 0"])
def test_a_bad_setting_is_refused(lab, command):
    before = lab.target.output("ip -d link")
    assert not lab.target.succeeds(f"cd {IB0}; {command}")
    assert lab.target.output("ip -d link") == before


@SLOW
def test_multicast_and_broadcast_reach_their_members(lab):
    for near, far in both_ways(lab):
        far.run("echo 0 >/proc/sys/net/ipv4/icmp_echo_ignore_broadcasts")
        ipoib.reach(near, "10.0.0.255", "-b -L")
        ipoib.reach(near, "ff02::1%ib0", "-L")
        assert not near.succeeds("ping -c 2 -W 1 -I ib0 239.9.9.9")
        far.run("ip address add 239.9.9.9/32 dev ib0 autojoin")
        ipoib.reach(near, "239.9.9.9", "-I ib0")
        far.run("ip address del 239.9.9.9/32 dev ib0 autojoin")
        near.run("echo 1 >/proc/sys/net/ipv4/icmp_echo_ignore_broadcasts")


@SLOW
def test_a_packet_too_big_for_a_datagram_lowers_the_routes_mtu(lab, modes):
    """The neighbour seems to have no connected mode."""
    modes("connected", "datagram")
    host = ipoib.address(lab.initiator)
    plain = "00" + ipoib.attribute(lab.initiator, "address")[2:]
    lab.target.run(f"ip neighbour replace {host} lladdr {plain} dev ib0")
    ipoib.reach(lab.target, host, "-s 9000")
    assert "mtu 2044" in lab.target.output(f"ip route get {host}")
    lab.target.run(f"ip neighbour del {host} dev ib0")


@pytest.mark.parametrize("mode", [pytest.param("datagram", marks=SLOW),
                                  "connected"])
@pytest.mark.parametrize("upset", [pytest.param("cable", marks=SLOW),
                                   "restart"])
def test_traffic_resumes_by_itself(lab, modes, mode, upset):
    modes(mode, mode)
    index, console = (ipoib.attribute(lab.target, "ifindex"),
                      adapter.Console(lab.target))
    ipoib.reach(lab.target, ipoib.address(lab.initiator))
    if upset == "cable":
        with lab.target.unplugged():
            ipoib.wait_for_carrier(lab.target, state="down")
    else:
        lab.target.fault("catastrophic")
        console.wait_for(adapter.READY)
    for near, far in both_ways(lab):
        ipoib.reach(near, ipoib.address(far), "-s 9000")
    assert ipoib.attribute(lab.target, "ifindex") == index
    assert ipoib.attribute(lab.target, "mode") == mode

    # The peer got no DREQ, and would reject as stale a later test's REQ that
    # happened to come from the same QPN.
    lab.initiator.run("ip link set ib0 down")
    ipoib.start(lab.initiator)
    ipoib.enable_ipv6(lab.initiator)
    for near, far in both_ways(lab):
        ipoib.reach(near, ipoib.address(far))


@pytest.mark.parametrize("address", [
    ipoib.address, pytest.param(ipoib.address6, marks=SLOW)])
def test_rping_works_in_both_directions(lab, address):
    for server, client in both_ways(lab):
        programs.rping(server, client, address(server))


# The server's command, the client's, and what the client prints on success
PROGRAMS = {
    "ucmatose": ("ucmatose -c 4", "ucmatose -c 4 -m -t 8 -a 16 -s HOST",
                 "return status 0"),
    "udaddy": ("udaddy", "udaddy -s HOST", "return status 0"),
    "udaddy-ipoib": ("udaddy -p 2", "udaddy -p 2 -s HOST", "return status 0"),
    "rstream": ("rstream -T v -S 4096 -C 20 -I 1",
                "rstream -T v -S 4096 -C 20 -I 1 -s HOST", "custom"),
    "perftest": ("ib_write_bw -R -F -n 50", "ib_write_bw -R -F -n 50 HOST",
                 r"65536 +50 "),
    "perftest-read": ("ib_read_lat -R -F -n 50",
                      "ib_read_lat -R -F -n 50 HOST", r" 2 +50 "),
}


@pytest.mark.parametrize("name", [
    pytest.param(name, marks=[SLOW] * (name != "udaddy"))
    for name in PROGRAMS])
def test_program_works_in_both_directions(lab, name):
    for server, client in both_ways(lab):
        serve, call, success = (text.replace("HOST", ipoib.address(server))
                                for text in PROGRAMS[name])
        _, report = programs.meet_by_rdma_cm(server, serve, client, call)
        assert re.search(success, report), report


@SLOW
def test_ucmatose_connects_by_gid_in_both_directions(lab):
    """rdma does not show such a listener, so the client tries until it is."""
    for server, client in both_ways(lab):
        command = "ucmatose -f gid -P ib -%s " + server.port_attribute(
            "gids/0")
        # Debian's core picks a source port by a cached state, which a slow
        # update from before the port was active can overwrite.
        source = f" -b {client.port_attribute('gids/0')}" * (
            client is lab.initiator)
        with ThreadPoolExecutor() as pool:
            served = pool.submit(server.output, command % "b", 70)
            wait_for("a connection", lambda:
                     client.succeeds(command % "s" + source))
        assert "return status 0" in served.result()


@SLOW
@pytest.mark.parametrize("options", ["", "-o"], ids=["full", "send-only"])
def test_mckey_works_in_both_directions(lab, options):
    for receiver, sender in both_ways(lab):
        def mckey(node, more=""):
            return node.output(
                f"mckey -m 239.7.7.7 -b {ipoib.address(node)} {more}", 120)

        with ThreadPoolExecutor() as pool:
            received = pool.submit(mckey, receiver)
            wait_for("the receiver to finish", lambda:
                     "return status 0" in mckey(sender, f"-s {options}")
                     and received.done())
        assert "return status 0" in received.result()


@pytest.mark.parametrize("name", [
    "cm_framing", "cm_ports", "cm_conversation", "cm_refusals", "cm_steps",
    pytest.param("cm_full_backlog", marks=SLOW),
    pytest.param("cm_quota", marks=SLOW)])
def test_check(lab, name):
    assert programs.check(lab, name, address=ipoib.address(lab.target)) == ""


@SLOW
def test_a_request_from_an_address_without_a_route_back_is_rejected(lab):
    console = adapter.Console(lab.target)
    programs.start(lab, "cm_serve")
    lab.initiator.run("ip address add 10.77.0.2/32 dev ib0")
    assert not lab.initiator.succeeds(
        f"ucmatose -p 7472 -b 10.77.0.2 -s {ipoib.address(lab.target)}")
    console.wait_for("rejected a request for RDMA CM port 7472: no IPoIB")
    lab.initiator.run("ip address del 10.77.0.2/32 dev ib0")
    lab.target.run("killall -w checks")


def test_the_target_takes_logins_at_an_ip_address(lab):
    lab.target.run("modprobe ib_srpt rdma_cm_port=5555")
    srp.export(lab, {"ramdisk/ram": "8M"})
    line = srp.by_address(lab, f"{ipoib.address(lab.target)}:5555")
    disk, = srp.log_in(lab, target=line).disks
    srp.verify(lab.initiator, disk, size=1 << 18)
    listed = lab.target.output("rdma resource show cm_id")
    assert re.search(r"state LISTEN ps TCP comm \[ib_srpt\] .*:5555", listed)
    assert re.search(r"state CONNECT .* dst-addr 10\.0\.0\.2:", listed)
    srp.log_out(lab)
