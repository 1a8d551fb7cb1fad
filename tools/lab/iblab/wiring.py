# SPDX-License-Identifier: GPL-2.0
"""What joins the guests: cables, the switch and the Ethernet."""

import socket
import time
from pathlib import Path
from typing import Sequence

from .host import LabError, tail
from .node import socket_address
from .processes import Processes

SWITCH_GUID = 0x0002c90200400000
LOG = "switch.log"
START_SECONDS = 60
ACCEPTS_CONNECTIONS = "00010000"


def listens(pid: int, name: str) -> bool:
    """The socket's file alone would not tell, and connecting would plug in."""
    try:
        held = {str(link.readlink())
                for link in Path(f"/proc/{pid}/fd").iterdir()}
    except OSError:
        return False
    rows = map(str.split, Path("/proc/net/unix").read_text(errors="replace")
               .splitlines())
    return any(row[3] == ACCEPTS_CONNECTIONS and row[7:] == [name]
               and f"socket:[{row[6]}]" in held for row in rows)


def start_listener(command: Sequence[str | Path], log: Path) -> None:
    """Start a program, and wait for the socket that is its last argument."""
    processes = Processes(log.parent)
    pid = processes.start(command, log, ())
    deadline = time.monotonic() + START_SECONDS
    while not listens(pid, str(command[-1])):
        if pid not in processes.alive() or time.monotonic() > deadline:
            raise LabError(f"{command[0]} does not start:\n"
                           + tail(log.read_text(errors="replace")))
        time.sleep(0.01)


def start_switch(folder: Path, model: Path, ports: int) -> list[str]:
    """Returns the names of its ports' sockets."""
    names = [f"switch.port{number}" for number in range(1, ports + 1)]
    start_listener([model / "hcasim-switch", f"--guid={SWITCH_GUID:x}",
                    *names], folder / LOG)
    return names


def plug_into(path: Path) -> socket.socket:
    cable = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    with socket_address(path) as address:
        cable.connect(address)
    return cable


def bare_cables(count: int) -> tuple[list[socket.socket], list[socket.socket]]:
    """The near ends, and the far ends."""
    pairs = [socket.socketpair(type=socket.SOCK_SEQPACKET)
             for _ in range(count)]
    return [near for near, _ in pairs], [far for _, far in pairs]


def ethernet(folder: Path, guests: int) -> list[socket.socket]:
    """Sockets that reach each other, through a hub if need be."""
    if guests == 2:
        return list(socket.socketpair(type=socket.SOCK_DGRAM))
    pairs = [socket.socketpair(type=socket.SOCK_DGRAM) for _ in range(guests)]
    inner = [pair[0].fileno() for pair in pairs]
    Processes(folder).start(["python3", Path(__file__).with_name("hub.py"),
                             *map(str, inner)], folder / LOG, inner)
    for pair in pairs:
        pair[0].close()
    return [pair[1] for pair in pairs]
