# SPDX-License-Identifier: GPL-2.0
"""A clean Debian root, as a series of apt commands leaves it."""

import shutil
from pathlib import Path
from typing import Mapping

from harness import REPO
from iblab import kernel, rootfs
from iblab.host import cached, digest_of_sources, prune, run

SOURCES = ("CHANGELOG.md", "Documentation", "Kbuild", "Kconfig", "Makefile",
           "README.md", "drivers", "include", "scripts", "tools/hcasim",
           "tools/selftest")

# What only DKMS needs, and that runs on the host
NOT_FOR_GUESTS = ("boot", "usr/src", "usr/include", "usr/lib/gcc",
                  "var/cache/apt", "var/lib/apt")


def build_packages() -> list[Path]:
    def build(out: Path) -> None:
        run("make", "-C", REPO, "deb", f"DEB_DIR={out}")
        prune("packages", 2)

    folder = cached("packages", digest_of_sources(*SOURCES), build)
    return sorted(folder.glob("*.deb"))


def make(folder: Path, stages: Mapping[str, str]) -> None:
    """Run each script in the root, and keep NAME.squashfs and NAME.log.

    The scripts find the packages in /packages.
    """
    packages = folder / "packages"
    packages.mkdir()
    for package in build_packages():
        shutil.copy(package, packages)
    release = kernel.debian_kernel().release
    wanted = (*rootfs.PACKAGES, "apt", "dkms", f"linux-image-{release}",
              f"linux-headers-{release}",
              f"linux-headers-{kernel.debian_kernel('newest').release}")
    pack = " ".join(("-one-file-system", *rootfs.SQUASHFS_OPTIONS, "-e",
                     *NOT_FOR_GUESTS))

    hooks = [f"copy-in {packages} /"]
    for name, script in stages.items():
        (packages / name).write_text(script)
        log = f"{folder / name}.log"
        hooks += [f'chroot "$1" sh -ex /packages/{name} >{log} 2>&1 '
                  f"|| {{ cat {log}; false; }}",
                  f'mksquashfs "$1" {folder / name}.squashfs {pack}']
    rootfs.bootstrap(folder / "root", wanted,
                     *(f"--customize-hook={hook}" for hook in hooks),
                     backports=True)
    shutil.rmtree(folder / "root")
