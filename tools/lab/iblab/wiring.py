# SPDX-License-Identifier: GPL-2.0
"""What joins the guests: a bare cable for two ends, a switch for more."""

import socket
from pathlib import Path
from typing import Sequence

from .processes import Processes

SWITCH_GUID = 0x0002c90200400000
LOG = "switch.log"


def join(folder: Path, count: int, kind: socket.SocketKind,
         centre: Sequence[str | Path]) -> list[socket.socket]:
    """Sockets that reach each other, through the program centre if need be."""
    if count == 2:
        return list(socket.socketpair(type=kind))
    pairs = [socket.socketpair(type=kind) for _ in range(count)]
    inner = [pair[0].fileno() for pair in pairs]
    Processes(folder).start([*centre, *map(str, inner)], folder / LOG, inner)
    for pair in pairs:
        pair[0].close()
    return [pair[1] for pair in pairs]


def infiniband(folder: Path, model: Path, ports: int) -> list[socket.socket]:
    """The ends of cables, in the order of the switch's ports."""
    return join(folder, ports, socket.SOCK_SEQPACKET,
                (model / "switch", f"{SWITCH_GUID:x}"))


def bare_cables(count: int) -> tuple[list[socket.socket], list[socket.socket]]:
    """The near ends, and the far ends."""
    pairs = [socket.socketpair(type=socket.SOCK_SEQPACKET)
             for _ in range(count)]
    return [near for near, _ in pairs], [far for _, far in pairs]


def ethernet(folder: Path, guests: int) -> list[socket.socket]:
    return join(folder, guests, socket.SOCK_DGRAM,
                ("/usr/bin/python3", Path(__file__).with_name("hub.py")))
