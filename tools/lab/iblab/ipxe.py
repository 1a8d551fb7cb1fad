# SPDX-License-Identifier: GPL-2.0
"""Debian's iPXE as an initiator, which boots from the target's LUN 0."""

import shutil
from pathlib import Path

from . import debian
from .host import cached, digest, run, say
from .kernel import Kernel

# It has no driver for Tavor mode.
CHIPS = ("sinai", "arbel", "connectx2", "connectx3")

# The target is not ready when iPXE starts.
SCRIPT = """\
#!ipxe
:again
ifopen net0 && sanboot {root_path} ||
prompt --key 0x02 --timeout 1000 Press Ctrl-B for a shell && shell ||
goto again
"""


def fetch(out: Path) -> None:
    say("fetching Debian's iPXE (once)")
    with debian.archive(out) as archive:
        package = archive.download("ipxe")
        run("dpkg-deb", "--extract", package, archive.folder / "files")
        shutil.copy(archive.folder / "files/usr/lib/ipxe/ipxe.lkrn", out)
        (out / "version").write_text(run("dpkg-deb", "--field", package,
                                         "Version").strip())


def kernel() -> Kernel:
    """QEMU loads it as it does Linux, with a script for an initramfs."""
    folder = cached("ipxe", digest(debian.SUITE), fetch)
    return Kernel("ipxe", folder / "ipxe.lkrn",
                  folder / (folder / "version").read_text())


def script(target_guid: int) -> str:
    guid = f"{target_guid:016x}"
    port = f"fe80000000000000{target_guid + 1:016x}"
    return SCRIPT.format(root_path=f"ib_srp::::{port}::{guid}:0:{guid}:{guid}")
