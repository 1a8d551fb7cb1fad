# SPDX-License-Identifier: GPL-2.0
"""A subnet manager of the test's own, for a lab with --no-sm."""

from typing import Mapping

import srp
from harness import Node

DEFAULT_PREFIX = "fe80000000000000"


def start(node: Node, *, prefix: str = DEFAULT_PREFIX, partitions: str = "",
          lids: Mapping[Node, int] | None = None) -> None:
    """Start OpenSM, which remembers of earlier LIDs only the given ones."""
    known = "".join(f"0x{srp.port_gid(port)[16:]} {lid:#x} {lid:#x}\n\n"
                    for port, lid in (lids or {}).items())
    node.run(f"""
        mkdir -p /var/cache/opensm; cat >/var/cache/opensm/guid2lid
        printf 'subnet_prefix 0x{prefix}\\nreassign_lids FALSE\\n' >/tmp/conf
        echo 'Default=0x7fff,ipoib: ALL=full; {partitions}' >/tmp/partitions
        opensm --daemon --sweep 1 -F /tmp/conf -P /tmp/partitions""",
             stdin=known)


def stop(node: Node) -> None:
    node.run("! pidof opensm || killall -w -KILL opensm")
