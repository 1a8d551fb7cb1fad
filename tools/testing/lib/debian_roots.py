# SPDX-License-Identifier: GPL-2.0
"""A clean Debian root, as a series of apt commands leaves it."""

from pathlib import Path
from typing import Mapping

from harness import REPO
from iblab import debian, rootfs
from iblab.host import run, run_long

# What only DKMS needs, and that runs on the host
NOT_FOR_GUESTS = ("boot", "usr/src", "usr/include", "usr/lib/gcc",
                  "var/cache/apt", "var/lib/apt")


def build_packages(folder: Path) -> list[Path]:
    run("make", "-C", REPO, "deb", f"DEB_DIR={folder}")
    return sorted(folder.glob("*.deb"))


def make(folder: Path, stages: Mapping[str, str]) -> None:
    """Run each script in the root, and keep NAME.squashfs and NAME.log.

    The scripts find the packages in /packages.
    """
    packages = folder / "packages"
    build_packages(packages)
    release = debian.kernel_release()
    wanted = (*rootfs.PACKAGES, "apt", "dkms", f"linux-image-{release}",
              f"linux-headers-{release}")
    pack = (f"mksquashfs \"$1\" \"$1/image\" {' '.join(rootfs.UNCOMPRESSED)} "
            f"-one-file-system -e image {' '.join(NOT_FOR_GUESTS)}")

    hooks = [f"copy-in {packages} /"]
    for name, script in stages.items():
        (packages / name).write_text(script)
        hooks += [f'chroot "$1" sh -ex /packages/{name} >"$1/log" 2>&1 '
                  '|| { cat "$1/log"; false; }',
                  f"download /log {folder / name}.log", pack,
                  f"download /image {folder / name}.squashfs", 'rm "$1/image"']
    run_long("installing into a Debian root", folder / "build.log",
             "mmdebstrap", *rootfs.OPTIONS, "--include=" + ",".join(wanted),
             *(f"--customize-hook={hook}" for hook in hooks), "bookworm",
             "/dev/null", *debian.sources("deb").splitlines())
