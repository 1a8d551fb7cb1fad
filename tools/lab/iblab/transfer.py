# SPDX-License-Identifier: GPL-2.0
"""`lab copy`: cp between the host and the guests, by the shared folder."""

import os
import shlex
import tempfile
from pathlib import Path

from .guest import NODES
from .host import LabError, run
from .node import Node

COPY = ("cp", "--recursive", "-H", "--preserve=mode,timestamps", "--")


def locate(folder: Path, argument: str) -> tuple[Node | None, str]:
    """A guest's relative paths start in /root, as its commands do."""
    name, colon, path = argument.partition(":")
    if colon and name in NODES:
        return Node(folder, name), path.removeprefix("~/") or "."
    return None, argument


def copy_on(node: Node | None, *paths: str) -> None:
    if node:
        node.shell_output(shlex.join((*COPY, *paths)))
    else:
        run(*COPY, *paths)


def copy(folder: Path, arguments: list[str]) -> None:
    *sources, (receiver, destination) = (locate(folder, argument)
                                         for argument in arguments)
    if not sources or not (receiver or all(node for node, _ in sources)):
        raise LabError("usage: lab copy SOURCE... DESTINATION, where the "
                       "sources or the destination are NODE:PATH")
    for node, _ in (*sources, (receiver, destination)):
        if node:
            node.connect("exec").close()

    with tempfile.TemporaryDirectory(dir=folder / "share") as stage:
        def seen_from(node: Node | None) -> str:
            return f"/share/{Path(stage).name}" if node else stage

        for node, path in sources:
            copy_on(node, path, seen_from(node))
        if names := sorted(os.listdir(stage)):
            copy_on(receiver, *(f"{seen_from(receiver)}/{name}"
                                for name in names), destination)
