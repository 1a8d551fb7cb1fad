# SPDX-License-Identifier: GPL-2.0
"""IP over InfiniBand between the lab's nodes."""

import re
from concurrent.futures import ThreadPoolExecutor

from harness import LabError, Node, wait_for

import iblab.guest

PATIENCE = 120
TCP_PORT = 5001

# Each end sends the same pseudo-random bytes, and checks what it receives.
EXCHANGE = """
import random, socket, sys, threading
host, port, size, role = sys.argv[1], int(sys.argv[2]), *sys.argv[3:]
data = random.Random(1).randbytes(int(size))
if role == "server":
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    link = socket.create_server((host, port), family=family).accept()[0]
else:
    link = socket.create_connection((host, port), 100)
link.settimeout(100)
threading.Thread(target=link.sendall, args=[data]).start()
assert link.makefile("rb").read(len(data)) == data
"""


def number(node: Node) -> int:
    return iblab.guest.NODES.index(node.name) + 1


def address(node: Node, subnet: int = 0) -> str:
    return f"10.{subnet}.0.{number(node)}"


def address6(node: Node) -> str:
    return f"fd00::{number(node)}"


def attribute(node: Node, name: str, interface: str = "ib0") -> str:
    return node.output(f"cat /sys/class/net/{interface}/{name}")


def wait_for_carrier(node: Node, interface: str = "ib0",
                     state: str = "up") -> None:
    wait_for(f"the {node.name}'s {interface} to be {state}", lambda:
             attribute(node, "operstate", interface) == state, PATIENCE)


def configure(node: Node, interface: str = "ib0", subnet: int = 0) -> None:
    node.run(f"""
        modprobe ib_ipoib
        ip address replace {address(node, subnet)}/24 dev {interface}
        ip link set {interface} up""")


def start(*nodes: Node) -> None:
    """Give each node's ib0 its IPv4 address, and wait for the carrier."""
    for node in nodes:
        configure(node)
    for node in nodes:
        wait_for_carrier(node)


def enable_ipv6(node: Node) -> None:
    node.run(f"""
        echo 0 >/proc/sys/net/ipv6/conf/ib0/disable_ipv6
        ip address replace {address6(node)}/64 dev ib0 nodad""")


def set_mode(node: Node, mode: str) -> None:
    """Routes may remember the last mode's MTU."""
    node.run(f"echo {mode} >/sys/class/net/ib0/mode; ip route flush cache")


def reach(node: Node, host: str, options: str = "") -> None:
    """Wait until a ping is answered."""
    wait_for(f"the {node.name} to reach {host}", lambda: node.succeeds(
        f"ping -c 1 -W 1 {options} {host}"), PATIENCE)


def ping(node: Node, host: str, count: int, options: str = "") -> None:
    """None may be lost or damaged."""
    # With no deadline, ping gives the last answer only two round trips.  With
    # one, it makes up for a loss with further requests, so numbers must tell.
    report = node.output(f"ping -A -w {PATIENCE} -c {count} {options} {host}")
    answers = re.findall(r"bytes from .* icmp_seq=(\d+) .* ms$", report, re.M)
    if set(range(1, count + 1)) - set(map(int, answers)) or "wrong" in report:
        raise LabError(report)


def exchange(server: Node, client: Node, host: str,
             size: int = 1 << 20) -> None:
    """Verified data over TCP, in both directions at once"""
    def play(node: Node, role: str) -> None:
        node.run(f"python3 -S - {host} {TCP_PORT} {size} {role}",
                 stdin=EXCHANGE)

    with ThreadPoolExecutor() as pool:
        served = pool.submit(play, server, "server")
        wait_for("the server to listen", lambda: served.done()
                 or server.output(f"ss -Hltn sport = {TCP_PORT}"))
        play(client, "client")
    served.result()
