# SPDX-License-Identifier: GPL-2.0
"""Kernels built from Debian's Linux source."""

from pathlib import Path
from typing import Mapping

from . import debian
from .host import JOBS, REPO, LabError, cached, digest, run_long, say

PACKAGE = "linux-source-6.12"
CONFIGS = REPO / "tools/lab/kernel"


def version() -> str:
    return debian.installed(PACKAGE, "Version")


def unpack(folder: Path) -> None:
    """Put the source in folder/linux."""
    (folder / "linux").mkdir()
    run_long("unpacking Linux", folder / "build.log", "tar", "-xf",
             f"/usr/src/{PACKAGE}.tar.xz", "--strip-components=1",
             "-C", folder / "linux")


def read_config(file: Path) -> dict[str, str]:
    """The symbols that are set, without their CONFIG_."""
    return dict(line.removeprefix("CONFIG_").split("=", 1)
                for line in file.read_text().splitlines()
                if line.startswith("CONFIG_"))


class Build:
    """An output folder beside the source, which later runs build on."""

    def __init__(self, source: Path, name: str, *options: str) -> None:
        self.source = source
        self.options = options
        self.folder = source.with_name(name)
        self.folder.mkdir(exist_ok=True)
        self.image = self.folder / "arch/x86/boot/bzImage"

    def make(self, *arguments: str) -> str:
        """Run make, and return what it printed."""
        log = self.folder / "build.log"
        run_long(f"making {' '.join(arguments)}", log, "make", f"-j{JOBS}",
                 "-C", self.source, f"O={self.folder}", *self.options,
                 *arguments)
        return log.read_text()

    def try_config(self, wanted: Mapping[str, str]) -> dict[str, str]:
        """Ask for these on top of tinyconfig; return what Kconfig grants."""
        self.make("tinyconfig")
        with (self.folder / ".config").open("a") as config:
            config.writelines(f"CONFIG_{name}={value}\n"
                              for name, value in wanted.items())
        self.make("olddefconfig")
        return read_config(self.folder / ".config")

    def configure(self, wanted: Mapping[str, str]) -> None:
        granted = self.try_config(wanted)
        refused = [name for name, value in wanted.items()
                   if granted.get(name, "n") != value]
        if refused:
            raise LabError(f"Kconfig refused {', '.join(refused)}")

    def install(self, folder: Path) -> None:
        """Build the kernel, and put its modules in folder/lib/modules."""
        self.make("bzImage", "modules")
        self.make("modules_install", f"INSTALL_MOD_PATH={folder}")


def debug_build() -> Build:
    """The debug kernel, with its modules installed beside it."""
    config = (read_config(CONFIGS / "base.config")
              | read_config(CONFIGS / "debug.config"))

    def build(out: Path) -> None:
        say("building the debug kernel (once, 10 to 25 minutes)")
        unpack(out)
        kernel = Build(out / "linux", "build")
        kernel.configure(config)
        kernel.install(out)

    key = digest(version(), str(sorted(config.items())))
    return Build(cached("debug", key, build) / "linux", "build")
