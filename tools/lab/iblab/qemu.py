# SPDX-License-Identifier: GPL-2.0
"""Builds a minimal QEMU, and the adapter model as a library for it."""

import shutil
from pathlib import Path

from . import debian
from .host import JOBS, REPO, cached, digest, run, run_long, say

DEVICES = ("Q35", "VTD", "PCIE_PORT", "SERIAL_ISA", "VIRTIO_PCI",
           "VIRTIO_BLK", "VIRTIO_NET", "VIRTIO_SERIAL", "VIRTIO_9P",
           "VIRTIO_RNG")

# The executable exports its symbols so that the model can be a shared
# library: editing the model then never rebuilds or relinks QEMU.
CONFIGURE = ("--target-list=x86_64-softmmu", "--without-default-features",
             "--without-default-devices", "--with-devices-x86_64=lab",
             "--enable-tcg", "--enable-kvm", "--enable-plugins",
             "--enable-virtfs", "--enable-attr", "--enable-cap-ng",
             "--enable-pie", "--disable-debug-info", "--disable-werror",
             "--disable-install-blobs", "--disable-qom-cast-debug",
             "--with-git-submodules=ignore",
             "--extra-ldflags=-Wl,--export-dynamic")


def build_qemu(out: Path) -> None:
    say("building QEMU from Debian's source (once, about 3 minutes)")
    log = out / "build.log"
    download = out / "download"
    apt = debian.private_apt(download, "deb-src")
    run_long("fetching QEMU", log, *apt, "source", "--download-only", "qemu",
             cwd=download)
    run("dpkg-source", "--no-copy", "-x", next(download.glob("*.dsc")),
        out / "source")
    shutil.rmtree(download)

    (out / "source/configs/devices/x86_64-softmmu/lab.mak").write_text(
        "".join(f"CONFIG_{device}=y\n" for device in DEVICES))
    build = out / "build"
    build.mkdir()
    run_long("configuring QEMU", log, "../source/configure", *CONFIGURE,
             cwd=build)
    run_long("compiling QEMU", log, "ninja", f"-j{JOBS}",
             "qemu-system-x86_64", cwd=build)


def qemu_dir() -> Path:
    """The folder that holds QEMU's source/ and build/."""
    return cached("qemu", digest(*DEVICES, *CONFIGURE), build_qemu)


def executable() -> Path:
    return qemu_dir() / "build/qemu-system-x86_64"


def model_dir() -> Path:
    """The folder that holds infinihost.so, the plugins and the switch."""
    source = REPO / "tools/hcasim"
    qemu = qemu_dir()
    inputs = [source / "Makefile", *(
        path for path in sorted(source.rglob("*.[ch]"))
        if path.relative_to(source).parts[0] not in ("fuzz", "tests"))]

    def build(out: Path) -> None:
        say("building the adapter model")
        run("make", "-C", source, f"-j{JOBS}", "qemu", "switch", f"O={out}",
            f"QEMU_DIR={qemu}")

    return cached("model", digest(qemu.name, *inputs), build)
