# SPDX-License-Identifier: GPL-2.0
"""`lab gdb`: finds a guest's symbols, and attaches to its QEMU."""

import os
import signal
import subprocess
import tempfile
from pathlib import Path

from . import disks, kernel, record
from .host import ENVIRONMENT, REPO, LabError, need_packages, run
from .node import Node

COMMANDS = REPO / "tools/lab/gdb_modules.py"


def kernel_symbols(guest: record.Entry) -> Path:
    """A folder with vmlinux, and with the kernel's modules somewhere below"""
    if guest.kernel in kernel.HEADERS:
        return kernel.debian_symbols(kernel.debian_kernel(guest.kernel))
    if not guest.headers:
        raise LabError("the lab has no symbols for a kernel of --kernel-image;"
                       " boot its tree with --linux")
    return Path(guest.headers)


def debug(node: Node, words: list[str]) -> int:
    guest = record.read_node(node)
    need_packages("gdb")
    symbols = kernel_symbols(guest)
    sources = disks.build_dir(guest.stack, Path(guest.headers or "")) / "src"

    with tempfile.TemporaryDirectory() as work:
        # Ours are taken from the guest's disk, since the checkout moves on.
        run("unsquashfs", "-quiet", "-dest", f"{work}/disk",
            node.file("modules"), f"usr/lib/modules/{guest.release}/updates")
        # A socket's address is short.
        os.symlink(node.file("gdb"), f"{work}/socket")
        commands = (f'set substitute-path "{sources}" "{REPO}"',
                    f'directory "{REPO}"', f"source {COMMANDS}",
                    f"target remote {work}/socket", "lab-symbols")
        # Ctrl-C is for gdb, where it stops the guest.
        signal.signal(signal.SIGINT, lambda *_: None)
        return subprocess.run(
            ["gdb", "-quiet", "-iex", "set auto-load off",
             "-iex", "set debuginfod enabled off",
             *(f"-ex={command}" for command in commands), *words,
             symbols / "vmlinux"],
            env=ENVIRONMENT | {"LAB_MODULES": f"{symbols}:{work}/disk"}
        ).returncode
