# SPDX-License-Identifier: GPL-2.0
"""Taking a node's adapter away, bringing it back, and what that leaves."""

import re

from harness import CONNECTX, Node, wait_for

ADDRESS = "0000:01:00.0"
FUNCTION = f"/sys/bus/pci/devices/{ADDRESS}"
DRIVER = "$HCA_DRIVER"
DEVICE = "/sys/class/infiniband/$HCA"

BIND = f"echo $HCA_FUNCTION >{DRIVER}/bind"
UNBIND = f"echo $HCA_FUNCTION >{DRIVER}/unbind"
REMOVE = f"echo 1 >{FUNCTION}/remove"
RESET = f"echo 1 >{FUNCTION}/reset"
RESCAN = "echo 1 >/sys/bus/pci/rescan"

READY = r"(mthca|mlx4_)0 is ready"

KMEMLEAK = "/sys/kernel/debug/kmemleak"
# kmemleak reports nothing that is younger.
KMEMLEAK_MIN_AGE = 5


class Console:
    """What a node prints from now on, which costs the guest nothing."""

    def __init__(self, node: Node) -> None:
        self.node = node
        self.start = len(node.console())

    def text(self) -> str:
        return self.node.console()[self.start:]

    def wait_for(self, pattern: str, timeout: float = 90) -> re.Match[str]:
        return wait_for(f"the {self.node.name} to log {pattern!r}",
                        lambda: re.search(pattern, self.text()), timeout)


def restart_promptly(node: Node) -> None:
    """For a driver that is yet to be loaded, and will meet many faults"""
    node.run("echo options ib_mthca max_restart_delay=1 "
             ">/etc/modprobe.d/restart.conf")


def is_registered(node: Node) -> bool:
    return node.succeeds(f"[ -e {DEVICE} ]")


def clients(node: Node) -> list[str]:
    """Each client's name and state"""
    return node.output(
        "cat /sys/kernel/debug/ib_core/$HCA/clients").splitlines()


def mailbox_pages(node: Node) -> int:
    """mlx4_core's pool grows when commands overlap, and never shrinks."""
    if node.hca is not CONNECTX:
        return 0
    pools = node.output("cat /sys/bus/pci/devices/*/pools 2>/dev/null || :")
    return sum(int(line.split()[-1]) for line in pools.splitlines()
               if line.startswith("mlx4_cmd "))


def holdings(node: Node) -> dict[str, int]:
    """What the adapter has been given.  Needs the debug kernel."""
    counters = node.counters()
    # The lab's other devices do without the DMA API.
    mappings = node.output("""
        cd /sys/kernel/debug/dma-api
        read -r total <nr_total_entries; read -r free <num_free_entries
        read -r off <disabled; [ $off = N ]
        echo $((total - free))""")
    return {"objects": counters["live_objects"],
            "pages": counters["mapped_pages"],
            "DMA mappings": int(mappings) - mailbox_pages(node)}


def left_by_driver(node: Node) -> dict[str, int]:
    """Nothing, once the driver has gone.  mlx4_core keeps its EQs and ICM."""
    held = holdings(node)
    if node.hca is CONNECTX:
        counters = node.counters()
        held = {"objects": counters["live_objects"] - counters["live_eqs"]}
    return {name: count for name, count in held.items() if count}


def leaked_memory(node: Node) -> str:
    """What kmemleak has not reported before."""
    def uptime() -> float:
        return float(node.output("cat /proc/uptime").split()[0])

    # An object counts only once a second scan finds it unchanged.
    ripe = uptime() + KMEMLEAK_MIN_AGE
    node.run(f"echo scan >{KMEMLEAK}", timeout=600)
    wait_for("new objects to age", lambda: uptime() > ripe)
    return node.output(f"echo scan >{KMEMLEAK}; cat {KMEMLEAK}\n"
                       f"echo clear >{KMEMLEAK}", timeout=600)
