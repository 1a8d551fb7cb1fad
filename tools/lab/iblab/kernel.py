# SPDX-License-Identifier: GPL-2.0
"""A guest's kernel, its modules and its initramfs."""

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable

from . import debian, linux
from .host import (JOBS, REPO, LabError, cache_dir, cached, digest,
                   digest_of_sources, locked, prune, run, run_long, say)
from .rootfs import UNCOMPRESSED

GUEST = Path(__file__).resolve().parents[1] / "guest"
RDMA = "kernel/drivers/infiniband/"

# The part of Debian's modules that guests get, with all that it depends on.
WANTED = tuple(f"kernel/{prefix}" for prefix in (
    "arch/x86/crypto/crc", "crypto/", "lib/crc",
    "drivers/block/brd", "drivers/block/loop", "drivers/block/null_blk/",
    "drivers/block/virtio_blk", "drivers/char/hw_random/virtio-rng",
    "drivers/infiniband/core/", "drivers/infiniband/hw/mthca/",
    "drivers/infiniband/sw/rxe/", "drivers/infiniband/ulp/ipoib/",
    "drivers/infiniband/ulp/srp", "drivers/md/dm-", "drivers/net/virtio_net",
    "drivers/scsi/device_handler/", "drivers/scsi/scsi_debug",
    "drivers/scsi/sd_mod", "drivers/scsi/sg", "drivers/target/target_core",
    "drivers/target/loopback/", "drivers/target/iscsi/iscsi_target_mod",
    "fs/9p/", "fs/configfs/", "fs/ext4/", "fs/overlayfs/", "fs/squashfs/",
    "net/9p/9pnet_virtio"))

BOOT_MODULES = ("virtio_pci", "virtio_blk", "virtio_console", "squashfs",
                "overlay")

OUR_MODULES = {"own": ("ib_core", "ib_cm", "ib_umad", "ib_uverbs", "ib_mthca",
                       "ib_srpt", "ib_selftest"),
               "mixed": ("ib_mthca", "ib_srpt", "ib_fake_iwarp"),
               "stock": (),
               "given": ()}

# All that goes into a module disk, besides the kernel's own modules
SOURCES = ("Kbuild", "Makefile", "drivers", "include", "scripts",
           "tools/testing/kernel", "tools/lab/iblab/kernel.py")
# Every edit makes new ones.  All tests together use about ten.
DISKS_KEPT = 24


@dataclass(frozen=True)
class Kernel:
    image: Path
    modules: Path  # .../lib/modules/RELEASE
    headers: Path | None = None  # KDIR, for building our modules


def dependencies(modules: Path) -> dict[str, list[str]]:
    """For each module's path, the ones that it needs, in loading order."""
    lines = (modules / "modules.dep").read_text().splitlines()
    return {path: needs.split()[::-1]
            for path, _, needs in (line.partition(":") for line in lines)}


def with_dependencies(modules: Path, paths: Iterable[str]) -> list[str]:
    needs = dependencies(modules)
    return list(dict.fromkeys(needed for path in paths
                              for needed in (*needs[path], path)))


def index_modules(modules: Path) -> None:
    run("depmod", "-b", modules.parents[2], modules.name)


def fetch_debian(out: Path) -> None:
    release = debian.kernel_release()
    say(f"fetching Debian's kernel {release} (once)")
    work = out / "download"
    apt = debian.private_apt(work, "deb")
    run_long("fetching the kernel", out / "build.log", *apt, "download",
             f"linux-image-{release}", cwd=work)
    run("dpkg-deb", "-x", next(work.glob("*.deb")), work / "files")
    shutil.copy(work / f"files/boot/vmlinuz-{release}", out / "vmlinuz")

    source = next((work / "files").glob(f"**/lib/modules/{release}"))
    index_modules(source)
    modules = out / "lib/modules" / release
    wanted = (path for path in dependencies(source) if path.startswith(WANTED))
    for path in with_dependencies(source, wanted):
        (modules / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source / path, modules / path)
    for name in ("order", "builtin", "builtin.modinfo"):
        shutil.copy(source / f"modules.{name}", modules)
    run("unxz", *modules.rglob("*.xz"))
    index_modules(modules)
    shutil.rmtree(work)


def debian_kernel() -> Kernel:
    release = debian.kernel_release()
    folder = cached("kernel", digest(release, *WANTED), fetch_debian)
    return Kernel(folder / "vmlinuz", folder / "lib/modules" / release,
                  debian.headers_dir())


def debug_kernel() -> Kernel:
    build = linux.debug_build()
    return Kernel(build.image, next(build.folder.parent.glob("lib/modules/*")),
                  build.folder)


def given_kernel(image: Path, tree: Path) -> Kernel:
    """The tree is lib/modules/RELEASE, or an INSTALL_MOD_PATH with one."""
    if not image.is_file():
        raise LabError(f"the kernel image {image} does not exist")
    found = [*tree.glob("modules.dep"),
             *tree.glob("lib/modules/*/modules.dep")]
    if len(found) != 1:
        raise LabError(f"{tree} does not hold the installed modules of one "
                       "kernel (lib/modules/RELEASE/modules.dep)")
    return Kernel(image.resolve(), found[0].parent.resolve())


def has_kunit(headers: Path) -> bool:
    return "KUNIT" in linux.read_config(headers / ".config")


def build_dir(core: str, headers: Path) -> Path:
    """Checkouts share it, and compile only the files in which they differ."""
    return cache_dir() / f"kbuild-{digest(str(headers), core)}"


def install_ours(stack: str, names: list[str], headers: Path,
                 modules: Path) -> None:
    """Build our modules and put the named ones in place of Debian's."""
    core = "own" if stack == "own" else "kernel"
    build = build_dir(core, headers)
    options = []
    if stack == "own":
        shutil.rmtree(modules / RDMA)
    if stack == "own" and has_kunit(headers):
        names = [*names, "ib_kunit"]
        options = ["KBUILD_OPTIONS=CONFIG_IBSTACK_KUNIT_TEST=m"]

    (modules / "updates").mkdir()
    with locked(build):
        build.mkdir(exist_ok=True)
        run_long(f"building the {stack} stack", build / "build.log", "make",
                 "-C", REPO, f"-j{JOBS}", "modules", f"CORE={core}",
                 f"KDIR={headers}", f"BUILD_DIR={build}",
                 "SELFTEST=1", *options)
        for name in names:
            built = build / "modules" / f"{name}.ko"
            if not built.exists():
                raise LabError(f"'make modules' did not make {built}")
            for stock in list(modules.rglob(built.name)):
                stock.unlink()
            shutil.copy(built, modules / "updates")
    index_modules(modules)


def build_module_disk(kernel: Kernel, stack: str, stock_modules: list[str],
                      disk: Path) -> None:
    """Make the layer of the root that holds what installing a stack adds."""
    ours = [name for name in OUR_MODULES[stack] if name not in stock_modules]
    with tempfile.TemporaryDirectory(dir=disk.parent) as folder:
        modules = Path(folder, "usr/lib/modules", kernel.modules.name)
        shutil.copytree(kernel.modules, modules, symlinks=True)
        if ours and kernel.headers:
            install_ours(stack, ours, kernel.headers, modules)
        if stack != "stock":
            # /lib is a link, which a folder in this layer would hide.
            run(REPO / "scripts/install-system-files",
                "own" if stack == "own" else "mixed", folder, "/usr/lib",
                "/usr/libexec")
        run("mksquashfs", folder, disk, "-root-mode", "755", "-noappend",
            "-all-root", "-no-duplicates", *UNCOMPRESSED)


def provide_module_disk(kernel: Kernel, stack: str, stock_modules: list[str],
                        disk: Path) -> None:
    """From the cache, unless the kernel is the user's and so may change."""
    if not kernel.headers:
        build_module_disk(kernel, stack, stock_modules, disk)
        return

    def key() -> str:
        return digest(str(kernel.modules), stack, *sorted(stock_modules),
                      digest_of_sources(*SOURCES * (stack != "stock")))

    def build(out: Path) -> None:
        build_module_disk(kernel, stack, stock_modules, out / "disk")
        if key() != wanted:
            raise LabError("the sources changed during the build; try again")
        prune("disk", DISKS_KEPT)

    wanted = key()
    shutil.copy(cached("disk", wanted, build) / "disk", disk)


def build_empty_disk(disk: Path) -> None:
    with tempfile.TemporaryDirectory(dir=disk.parent) as folder:
        run("mksquashfs", folder, disk, "-noappend", "-all-root",
            "-root-mode", "755", *UNCOMPRESSED)


def build_initramfs(kernel: Kernel, archive: Path) -> None:
    wanted = (path for path in dependencies(kernel.modules)
              if Path(path).name.split(".")[0] in BOOT_MODULES)
    needed = with_dependencies(kernel.modules, wanted)
    with tempfile.TemporaryDirectory(dir=archive.parent) as folder:
        root = Path(folder)
        for name in ("bin", "lab", "boot-modules"):
            (root / name).mkdir()
        shutil.copy("/bin/busybox", root / "bin")
        shutil.copy(GUEST / "init", root)
        for script in (GUEST / "boot", GUEST / "agent.py",
                       Path(__file__).with_name("protocol.py")):
            shutil.copy(script, root / "lab")
        for order, path in enumerate(needed):
            shutil.copy(kernel.modules / path,
                        root / f"boot-modules/{order:02}.ko")

        names = sorted(str(path.relative_to(root)) for path in root.rglob("*"))
        run("cpio", "-o", "-H", "newc", "-R", "0:0", "-O", archive, cwd=root,
            stdin="\n".join(names).encode())
