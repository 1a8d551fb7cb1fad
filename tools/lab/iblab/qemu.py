# SPDX-License-Identifier: GPL-2.0
"""Builds a minimal QEMU, and the adapter model for it and for Debian's."""

import shutil
from pathlib import Path

from . import debian
from .host import (JOBS, REPO, cached, digest, digest_of_sources,
                   need_packages, run, run_long, say)

DEVICES = ("Q35", "VTD", "PCIE_PORT", "SERIAL_ISA", "VIRTIO_PCI",
           "VIRTIO_BLK", "VIRTIO_NET", "VIRTIO_SERIAL", "VIRTIO_9P",
           "VIRTIO_RNG", "VIRTIO_SCSI", "NVME_PCI")

# The executable exports its symbols so that the model can be a shared
# library: editing the model then never rebuilds or relinks QEMU.
CONFIGURE = ("--target-list=x86_64-softmmu", "--without-default-features",
             "--without-default-devices", "--with-devices-x86_64=lab",
             "--enable-tcg", "--enable-kvm", "--enable-plugins",
             "--enable-virtfs", "--enable-attr",
             "--enable-pie", "--disable-debug-info", "--disable-werror",
             "--disable-install-blobs", "--disable-qom-cast-debug",
             "--disable-download", "--disable-docs",
             # Hardening slows emulation, and the guests are the user's own.
             "--disable-stack-protector",
             "--extra-cflags=-ftrivial-auto-var-init=uninitialized "
             "-fzero-call-used-regs=skip",
             "--extra-ldflags=-Wl,--export-dynamic")

MODEL = "tools/hcasim"
STOCK_EXECUTABLE = Path("/usr/bin/qemu-system-x86_64")


def build_qemu(out: Path) -> None:
    say("building QEMU from Debian's source (once, about 4 minutes)")
    log = out / "build.log"
    with debian.archive(out, "deb-src") as archive:
        archive.unpack_source("qemu", out / "source")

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
    return cached("qemu", digest(debian.SUITE, *DEVICES, *CONFIGURE),
                  build_qemu)


def executable() -> Path:
    return qemu_dir() / "build/qemu-system-x86_64"


def build_libvfio_user(out: Path) -> None:
    need_packages("deb")
    say("building libvfio-user from the source of Debian's QEMU (once)")
    with debian.archive(out, "deb-src", backports=True) as archive:
        archive.unpack_source(f"qemu/{debian.BACKPORTS}", out / "qemu")
    source = out / "qemu/subprojects/libvfio-user"
    run("meson", "setup", "--buildtype=release", "--default-library=static",
        "build", cwd=source)
    run_long("compiling libvfio-user", out / "build.log", "ninja", "-C",
             "build", "lib/libvfio-user.a", cwd=source)
    for name in ("LICENSE", "include", "build/lib/libvfio-user.a"):
        shutil.move(source / name, out)
    shutil.rmtree(out / "qemu")


def libvfio_user_dir() -> Path:
    return cached("libvfio-user", digest(debian.SUITE), build_libvfio_user)


def build_model(goal: str, variable: str, folder: Path) -> Path:
    def build(out: Path) -> None:
        say("building the adapter model")
        run("make", "-C", REPO / MODEL, f"-j{JOBS}", goal, "switch",
            f"O={out}", f"{variable}={folder}")

    return cached("model", digest(folder.name, digest_of_sources(MODEL)),
                  build)


def model_dir() -> Path:
    """The folder that holds infinihost.so, the plugins and the switch."""
    return build_model("qemu", "QEMU_DIR", qemu_dir())


def server_dir() -> Path:
    """The folder that holds the vfio-user server and the switch."""
    need_packages("deb")
    return build_model("vfio-user", "VFIO_USER_DIR", libvfio_user_dir())
