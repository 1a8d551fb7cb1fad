# SPDX-License-Identifier: GPL-2.0
"""Kernels that are built from source: Debian's, or the user's tree."""

import shutil
from pathlib import Path
from typing import Mapping, Sequence

from . import debian
from .host import (JOBS, REPO, KernelError, LabError, cache_dir, cached,
                   digest, need_packages, run_long, say, workspace)

CONFIGS = REPO / "tools/lab/kernel"
SOURCES = {"debian": "linux-source",
           "newest": f"linux-source/{debian.BACKPORTS}"}
# What kbuild takes for signs of a build inside the source tree
BUILD_PRODUCTS = (".config", "include/config", "arch/x86/include/generated")


def tarball(name: str = "debian") -> Path:
    def fetch(out: Path) -> None:
        with debian.archive(out, backports=name == "newest") as archive:
            package, = archive.depends(SOURCES[name])
            archive.unpack(package, out)

    folder = cached(f"source-{name}", digest(debian.SUITE), fetch)
    return next(folder.glob("usr/src/linux-source-*.tar.xz"))


def unpack(folder: Path, name: str = "debian") -> None:
    """Put the source in folder/linux."""
    (folder / "linux").mkdir()
    run_long("unpacking Linux", folder / "build.log", "tar", "-xf",
             tarball(name), "--strip-components=1", "-C", folder / "linux")


def read_config(*files: Path) -> dict[str, str]:
    """The symbols' values, without their CONFIG_.  Later files win."""
    lines = (line.strip() for file in files
             for line in file.read_text().splitlines())
    settings = (line.removeprefix("# ").replace(" is not set", "=n")
                for line in lines if line.startswith("CONFIG_")
                or line.endswith(" is not set"))
    return {name.removeprefix("CONFIG_"): value for name, _, value
            in (setting.partition("=") for setting in settings)}


class Build:
    """An output folder outside the source, which later runs build on."""

    def __init__(self, source: Path, folder: Path, *options: str) -> None:
        need_packages("kernel")
        self.source = source
        self.options = options
        self.folder = folder
        self.folder.mkdir(exist_ok=True)
        self.image = self.folder / "arch/x86/boot/bzImage"

    def make(self, *arguments: str) -> None:
        try:
            # An empty LOCALVERSION keeps git's state out of the release.
            run_long(f"making {' '.join(arguments)}",
                     self.folder / "build.log", "make", f"-j{JOBS}",
                     "-C", self.source, "LOCALVERSION=", f"O={self.folder}",
                     *self.options, *arguments)
        except LabError as error:
            raise KernelError(error) from None

    def try_config(self, wanted: Mapping[str, str]) -> dict[str, str]:
        """Ask for these on top of tinyconfig; return what Kconfig grants."""
        self.make("tinyconfig")
        with (self.folder / ".config").open("a") as config:
            config.writelines(f"CONFIG_{name}={value}\n"
                              for name, value in wanted.items())
        self.make("olddefconfig")
        granted = read_config(self.folder / ".config")
        return {name: value for name, value in granted.items() if value != "n"}

    def configure(self, wanted: Mapping[str, str],
                  if_known: Mapping[str, str] | None = None) -> None:
        granted = self.try_config({**(if_known or {}), **wanted})
        refused = [name for name, value in wanted.items()
                   if granted.get(name, "n") != value]
        if refused:
            raise LabError(f"Kconfig refused {', '.join(refused)}; each is "
                           "unknown, or lacks something that it depends on")

    def install(self, folder: Path) -> None:
        """Build the kernel, and put its modules in folder/lib/modules."""
        self.make("bzImage", "modules")
        shutil.rmtree(folder / "lib", ignore_errors=True)
        self.make("modules_install", "INSTALL_MOD_STRIP=1",
                  f"INSTALL_MOD_PATH={folder}")


def lab_config(last: str) -> dict[str, str]:
    return read_config(*(CONFIGS / f"{name}.config"
                         for name in ("base", "lab", last)))


def debug_build() -> Build:
    """The debug kernel, with its modules installed beside it."""
    config = lab_config("debug")

    def build(out: Path) -> None:
        say("building the debug kernel (once, 10 to 25 minutes)")
        unpack(out)
        kernel = Build(out / "linux", out / "build")
        kernel.configure(config)
        kernel.install(out)

    folder = cached("debug", digest(debian.SUITE, str(sorted(config.items()))),
                    build)
    return Build(folder / "linux", folder / "build")


def check_tree(tree: Path) -> None:
    if not all((tree / name).is_file() for name in ("Kbuild", "init/main.c")):
        raise LabError(f"{tree} is not a Linux source tree")
    if any(character in str(tree) for character in " :"):
        raise LabError(f"kbuild takes no space or colon in a path: {tree}")
    if found := [name for name in BUILD_PRODUCTS if (tree / name).exists()]:
        raise LabError(f"{tree} holds a build ({found[0]}), so kbuild will "
                       "not build it elsewhere; run 'make mrproper' there, or "
                       "name a 'git worktree' of it")


def tree_build(tree: Path, fragments: Sequence[Path]) -> Build:
    """The user's tree as it is now, with its modules installed beside it."""
    check_tree(tree)
    wanted = read_config(*fragments)
    with workspace(cache_dir() / f"tree-{digest(str(tree))}") as folder:
        say(f"building {tree} in {folder / 'build'}")
        kernel = Build(tree, folder / "build")
        # Symbols come and go with the version, so only the user's must hold.
        kernel.configure(wanted, if_known=lab_config("tree"))
        kernel.install(folder)
    return kernel
