# SPDX-License-Identifier: GPL-2.0
"""Builds the guests' root file system from Debian's packages."""

import shutil
from pathlib import Path
from typing import Iterable

from . import debian
from .host import REPO, cached, digest, run_long, say

BOOTSTRAP = REPO / "scripts/bootstrap"

PACKAGES = (
    "mount", "kmod", "procps", "psmisc", "dbus", "python3", "iproute2",
    "iputils-ping", "ethtool", "pciutils", "e2fsprogs", "less", "strace",
    "trace-cmd", "kexec-tools", "targetcli-fb", "rdma-core",
    "ibverbs-providers", "ibverbs-utils", "infiniband-diags", "rdmacm-utils",
    "srptools", "opensm", "perftest", "fio", "sg3-utils", "lsscsi",
    "multipath-tools", "libiscsi-bin", "python3-pyverbs", "systemd", "udev",
)

# Compression would cost the emulated CPU more than the disk costs the host.
SQUASHFS_OPTIONS = ("-noappend", "-all-root", "-root-mode", "755", "-noI",
                    "-noD", "-noF", "-no-xattrs", "-no-progress")

OPTIONS = (
    "--variant=essential",
    # rdma-core's test suite
    "--dpkgopt=path-include=/usr/share/doc/rdma-core*",
)


def bootstrap(folder: Path, packages: Iterable[str], *options: str,
              backports: bool = False) -> None:
    run_long("installing the guests' packages", folder.with_name("build.log"),
             BOOTSTRAP, *OPTIONS, *options,
             "--include=" + ",".join(packages), debian.SUITE, folder,
             *debian.sources(backports))


def image(extras: Iterable[str] = ()) -> Path:
    """The root, with these packages besides the lab's."""
    packages = sorted({*PACKAGES, *extras})

    def build(out: Path) -> None:
        say("building the guests' root file system (once, about a minute)")
        bootstrap(out / "files", packages)
        run_long("packing the root file system", out / "build.log",
                 "mksquashfs", out / "files", out / "root.squashfs",
                 *SQUASHFS_OPTIONS)
        shutil.rmtree(out / "files")

    key = digest(debian.SUITE, BOOTSTRAP, *packages, *OPTIONS,
                 *SQUASHFS_OPTIONS)
    return cached("root", key, build) / "root.squashfs"
