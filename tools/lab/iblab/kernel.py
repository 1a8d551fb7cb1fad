# SPDX-License-Identifier: GPL-2.0
"""The kernels that a guest can boot."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Iterable, Sequence

from . import debian, linux
from .host import LabError, cached, digest, run, run_long, say

RDMA = "kernel/drivers/infiniband/"
RDMA_CORE = f"{RDMA}core/ib_core.ko"

# Guests get these of Debian's modules, every protocol that runs on RDMA, and
# all that those depend on.
WANTED = tuple(f"kernel/{prefix}" for prefix in (
    "arch/x86/crypto/crc", "crypto/", "lib/crc",
    "drivers/block/brd", "drivers/block/loop", "drivers/block/null_blk/",
    "drivers/block/virtio_blk", "drivers/char/hw_random/virtio-rng",
    "drivers/char/virtio_console", "drivers/infiniband/hw/mlx4/",
    "drivers/infiniband/hw/mthca/", "drivers/md/dm-", "drivers/net/virtio_net",
    "drivers/net/bonding/",
    "drivers/nvme/host/nvme.", "drivers/scsi/device_handler/",
    "drivers/scsi/scsi_debug", "drivers/scsi/sd_mod", "drivers/scsi/sg",
    "drivers/scsi/virtio_scsi", "drivers/target/target_core",
    "drivers/target/loopback/", "drivers/virtio/virtio_pci", "fs/9p/",
    "fs/configfs/", "fs/ext4/", "fs/nfs/nfsv", "fs/nfsd/", "fs/overlayfs/",
    "fs/squashfs/", "net/9p/9pnet_virtio"))
# Drivers of adapters that the lab does not model
HARDWARE = (f"{RDMA}hw/", f"{RDMA}sw/rdmavt/", f"{RDMA}ulp/opa_vnic/",
            "kernel/drivers/net/")

HEADERS = {"debian": "linux-headers-amd64",
           "newest": f"linux-headers-amd64/{debian.BACKPORTS}"}


@dataclass(frozen=True)
class Kernel:
    name: str
    image: Path
    modules: Path  # .../lib/modules/RELEASE
    headers: Path | None = None  # KDIR, for building our modules
    is_fixed: bool = True  # so that what is made from it can be cached

    @property
    def release(self) -> str:
        return self.modules.name


def dependencies(modules: Path) -> dict[str, list[str]]:
    """For each module's path, the ones that it needs, in loading order."""
    lines = (modules / "modules.dep").read_text().splitlines()
    return {path: needs.split()[::-1]
            for path, _, needs in (line.partition(":") for line in lines)}


def with_dependencies(modules: Path, paths: Iterable[str]) -> list[str]:
    needs = dependencies(modules)
    return list(dict.fromkeys(needed for path in paths
                              for needed in (*needs[path], path)))


def rdma_modules(modules: Path) -> list[str]:
    """The kernel's RDMA core, and all that needs it"""
    return [path for path, needs in dependencies(modules).items()
            if any(name.startswith(RDMA_CORE) for name in (path, *needs))]


def index_modules(modules: Path) -> None:
    run("depmod", "-b", modules.parents[2], modules.name)


def release_of(archive: debian.Archive, meta_package: str) -> str:
    return next(name.removeprefix("linux-headers-")
                for name in archive.depends(meta_package)
                if name.startswith("linux-headers-"))


def unpack_kernel(archive: debian.Archive, release: str, parts: Sequence[str],
                  folder: Path) -> None:
    """Follows the dependencies, since releases are split up differently."""
    version = release.removesuffix("-amd64")
    packages = [f"linux-{part}-{release}" for part in parts]
    for package in packages:
        archive.unpack(package, folder)
        packages += [name for name in archive.depends(package)
                     if version in name and name not in packages
                     and not name.startswith("linux-image-")]
    makefile = folder / f"usr/src/linux-headers-{release}/Makefile"
    makefile.write_text(re.sub(r"(?<![^\s=])/usr/src/", f"{folder}/usr/src/",
                               makefile.read_text()))


def keep_wanted_modules(source: Path, modules: Path) -> None:
    index_modules(source)
    wanted = [*(path for path in dependencies(source)
                if path.startswith(WANTED)),
              *(path for path in rdma_modules(source)
                if not path.startswith(HARDWARE))]
    for path in with_dependencies(source, wanted):
        (modules / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source / path, modules / path)
    for name in ("order", "builtin", "builtin.modinfo"):
        shutil.copy(source / f"modules.{name}", modules)
    run("unxz", *modules.rglob("*.xz"))
    index_modules(modules)


def debian_kernel(name: str = "debian") -> Kernel:
    """What the meta-package stood for when the cache was filled."""
    def fetch(out: Path) -> None:
        with debian.archive(out, backports=name == "newest") as archive:
            release = release_of(archive, HEADERS[name])
            say(f"fetching Debian's kernel {release} (once)")
            unpack_kernel(archive, release, ("headers", "image"), out)
        source = out / "usr/lib/modules" / release
        image, *_ = (*source.glob("vmlinuz"), *out.glob("boot/vmlinuz-*"))
        image.rename(out / "vmlinuz")
        keep_wanted_modules(source, out / "lib/modules" / release)
        shutil.rmtree(source)

    folder = cached(f"kernel-{name}",
                    digest(debian.SUITE, *WANTED, *HARDWARE), fetch)
    modules = next(folder.glob("lib/modules/*"))
    return Kernel(name, folder / "vmlinuz", modules,
                  folder / f"usr/src/linux-headers-{modules.name}")


def headers_dir(name: str = "debian") -> Path:
    headers = KERNELS[name]().headers
    assert headers
    return headers


def built_kernel(name: str, build: linux.Build) -> Kernel:
    return Kernel(name, build.image,
                  next(build.folder.parent.glob("lib/modules/*")),
                  build.folder, is_fixed=name == "debug")


def given_kernel(image: Path, tree: Path) -> Kernel:
    """The tree is lib/modules/RELEASE, or an INSTALL_MOD_PATH with one."""
    if not image.is_file():
        raise LabError(f"the kernel image {image} does not exist")
    found = [*tree.glob("modules.dep"),
             *tree.glob("lib/modules/*/modules.dep")]
    if len(found) != 1:
        raise LabError(f"{tree} does not hold the installed modules of one "
                       "kernel (lib/modules/RELEASE/modules.dep)")
    return Kernel("given", image.resolve(), found[0].parent.resolve(),
                  is_fixed=False)


def debian_symbols(kernel: Kernel) -> Path:
    """A folder with vmlinux and the guests' modules, as Debian built them."""
    def fetch(out: Path) -> None:
        say("fetching the kernel's debug symbols (once, 1 GB)")
        members = [f"./usr/lib/debug/boot/vmlinux-{kernel.release}",
                   *(f"./usr/lib/debug/lib/modules/{kernel.release}/{path}"
                     for path in dependencies(kernel.modules))]
        with debian.archive(out, backports=kernel.name == "newest") as archive:
            package = archive.download(f"linux-image-{kernel.release}-dbg")
            run_long("unpacking the symbols", out / "build.log", "bash", "-o",
                     "pipefail", "-c", 'dpkg-deb --fsys-tarfile "$0" | '
                     'tar -xv --transform "s|.*/||" "$@"', package, *members,
                     cwd=out)
        next(out.glob("vmlinux-*")).rename(out / "vmlinux")

    return cached("symbols", digest(str(kernel.modules)), fetch)


KERNELS: dict[str, Callable[[], Kernel]] = {
    "debian": debian_kernel,
    "newest": lambda: debian_kernel("newest"),
    "debug": lambda: built_kernel("debug", linux.debug_build()),
}
