# SPDX-License-Identifier: GPL-2.0
"""What a guest boots from besides the root: its modules and its initramfs."""

import shutil
import tempfile
from pathlib import Path

from . import linux
from .host import (JOBS, REPO, KernelError, LabError, cache_dir, cached,
                   digest, digest_of_sources, prune, run, run_long, workspace)
from .kernel import (Kernel, dependencies, index_modules, rdma_modules,
                     with_dependencies)
from .rootfs import SQUASHFS_OPTIONS

GUEST = Path(__file__).resolve().parents[1] / "guest"

# Without virtio-rng the first getrandom() spins for a second.
BOOT_MODULES = ("virtio_pci", "virtio_blk", "virtio_console", "virtio-rng",
                "squashfs", "overlay")

OUR_MODULES = {"own": ("ib_core", "ib_cm", "ib_umad", "ib_uverbs", "ib_mthca",
                       "mlx4_ib", "ib_srpt", "ib_ipoib", "rdma_cm", "rdma_ucm",
                       "ib_selftest"),
               "mixed": ("ib_mthca", "ib_srpt", "ib_fake_iwarp"),
               "stock": (),
               "given": ()}

# All that goes into a module disk, besides the kernel's own modules
SOURCES = ("Kbuild", "Makefile", "drivers", "include", "scripts",
           "tools/selftest", "tools/testing/kernel",
           "tools/lab/iblab/disks.py")
# Every edit makes new ones.  All tests together use about fifteen.
DISKS_KEPT = 32


def has_kunit(headers: Path) -> bool:
    return linux.read_config(headers / ".config").get("KUNIT", "n") != "n"


def build_dir(stack: str, headers: Path) -> Path:
    """Checkouts share it, and compile only the files in which they differ."""
    return cache_dir() / f"kbuild-{digest(str(headers), stack)}"


def install_ours(stack: str, names: list[str], headers: Path,
                 modules: Path) -> None:
    """Build our modules and put the named ones in place of Debian's."""
    options = ["CORE=own" if stack == "own" else "CORE=kernel"]
    if stack == "own":
        for path in rdma_modules(modules):
            (modules / path).unlink()
    if stack == "own" and has_kunit(headers):
        names = [*names, "ib_kunit"]
        options += ["KBUILD_OPTIONS=CONFIG_IBSTACK_KUNIT_TEST=m"]

    (modules / "updates").mkdir()
    with workspace(build_dir(stack, headers)) as build:
        try:
            run_long(f"building the {stack} stack", build / "build.log",
                     "make", "-C", REPO, f"-j{JOBS}", "modules", "SELFTEST=1",
                     f"KDIR={headers}", f"BUILD_DIR={build}", *options)
        except LabError as error:
            raise KernelError(error) from None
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
        modules = Path(folder, "usr/lib/modules", kernel.release)
        shutil.copytree(kernel.modules, modules, symlinks=True)
        if ours and kernel.headers:
            install_ours(stack, ours, kernel.headers, modules)
        if stack != "stock":
            # /lib is a link, which a folder in this layer would hide.
            run(REPO / "scripts/install-system-files",
                "own" if stack == "own" else "mixed", folder, "/usr/lib",
                "/usr/libexec")
        run("mksquashfs", folder, disk, "-no-duplicates", *SQUASHFS_OPTIONS)


def provide_module_disk(kernel: Kernel, stack: str, stock_modules: list[str],
                        disk: Path) -> None:
    """From the cache, unless the kernel is the user's and so may change."""
    if not kernel.is_fixed:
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
    disk.symlink_to(cached("disk", wanted, build) / "disk")


def build_empty_disk(disk: Path) -> None:
    with tempfile.TemporaryDirectory(dir=disk.parent) as folder:
        run("mksquashfs", folder, disk, *SQUASHFS_OPTIONS)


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
