# SPDX-License-Identifier: GPL-2.0
"""Builds the guests' root file system from Debian's packages."""

from pathlib import Path

from . import debian
from .host import cached, digest, run_long, say

PACKAGES = (
    "mount", "kmod", "procps", "psmisc", "dbus", "python3", "iproute2",
    "iputils-ping", "pciutils", "e2fsprogs", "less", "strace", "kexec-tools",
    "targetcli-fb", "rdma-core", "ibverbs-providers", "ibverbs-utils",
    "infiniband-diags", "rdmacm-utils", "srptools", "opensm", "perftest",
    "fio", "sg3-utils", "lsscsi", "multipath-tools", "libiscsi-bin",
    "python3-pyverbs", "systemd", "udev",
)

# Compression would cost the emulated CPU more than the disk costs the host.
UNCOMPRESSED = ("-noI", "-noD", "-noF", "-no-xattrs", "-no-progress")

OPTIONS = (
    "--variant=essential",
    "--aptopt=Acquire::Retries \"3\"",
    "--dpkgopt=force-unsafe-io",
    "--dpkgopt=path-exclude=/usr/share/doc/*",
    # rdma-core's test suite
    "--dpkgopt=path-include=/usr/share/doc/rdma-core*",
    "--dpkgopt=path-exclude=/usr/share/locale/*",
    "--dpkgopt=path-exclude=/usr/share/man/*",
)


def build_root(out: Path) -> None:
    say("building the guests' root file system (once, about a minute)")
    log = out / "build.log"
    archive = out / "root.tar"
    run_long("installing the guests' packages", log, "mmdebstrap", *OPTIONS,
             "--include=" + ",".join(PACKAGES), "bookworm", archive,
             *debian.sources("deb").splitlines())
    run_long("packing the root file system", log, "sh", "-c",
             'mksquashfs - root.squashfs -tar "$@" < root.tar', "sh",
             *UNCOMPRESSED, cwd=out)
    archive.unlink()


def image() -> Path:
    key = digest(*PACKAGES, *OPTIONS, *UNCOMPRESSED)
    return cached("root", key, build_root) / "root.squashfs"
