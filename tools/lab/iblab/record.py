# SPDX-License-Identifier: GPL-2.0
"""What `lab up` notes of each guest, for the commands that come later."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from .guest import Guest
from .host import LabError
from .node import Node
from .processes import Processes

NAME = "guests.json"


@dataclass(frozen=True)
class Entry:
    name: str
    kernel: str  # a name that --kernel takes, "given" or a tree's path
    release: str
    headers: str | None
    stack: str
    binding: str
    systemd: bool
    keeps_disk: bool
    start_scripts: list[str]


def write(folder: Path, guests: list[Guest]) -> None:
    (folder / NAME).write_text(json.dumps([asdict(Entry(
        guest.node.name, guest.kernel.name, guest.kernel.release,
        str(guest.kernel.headers) if guest.kernel.headers else None,
        guest.stack, "vfio-user" if guest.vfio_user else "in-process",
        guest.systemd, guest.keeps_disk, guest.start_scripts))
        for guest in guests]))


def read(folder: Path) -> list[Entry]:
    """Empty unless a lab is up"""
    if not Processes(folder).alive():
        return []
    return [Entry(**entry)
            for entry in json.loads((folder / NAME).read_text())]


def read_node(node: Node) -> Entry:
    for entry in read(node.folder):
        if entry.name == node.name:
            return entry
    raise LabError(f"the {node.name} of {node.folder} is not running; start "
                   "it with 'lab up'")
