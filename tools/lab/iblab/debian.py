# SPDX-License-Identifier: GPL-2.0
"""What the lab takes from Debian's archive: unpacked, never installed."""

import re
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from .host import LabError, run, run_long

SUITE = "trixie"
BACKPORTS = f"{SUITE}-backports"


def sources(backports: bool = False) -> list[str]:
    """The lines from which the root was made."""
    files = ["sources.list", *["sources.list.d/backports.list"] * backports]
    return [line for file in files
            for line in Path("/etc/apt", file).read_text().splitlines()
            if line.startswith("deb ")]


class Archive:
    """apt with lists of its own, which needs no privilege."""

    def __init__(self, folder: Path, lines: list[str]) -> None:
        self.folder = folder
        for name in ("lists/partial", "archives/partial", "parts"):
            (folder / name).mkdir(parents=True)
        (folder / "sources.list").write_text("\n".join(lines) + "\n")
        self.options = ("-q", f"-oDir::Etc::SourceList={folder}/sources.list",
                        f"-oDir::Etc::SourceParts={folder}/parts",
                        f"-oDir::State::Lists={folder}/lists",
                        "-oDir::State::status=/dev/null",
                        f"-oDir::Cache={folder}",
                        "-oAcquire::Languages=none")
        self.get("reading Debian's lists", "update", "--error-on=any")

    def get(self, what: str, *arguments: str) -> None:
        run_long(what, self.folder.with_name("build.log"), "apt-get",
                 *self.options, *arguments, cwd=self.folder)

    def names(self, prefix: str) -> list[str]:
        return run("apt-cache", *self.options, "pkgnames", prefix).split()

    def depends(self, package: str) -> list[str]:
        """Of each set of alternatives, the first."""
        record = run("apt-cache", *self.options, "show", "--no-all-versions",
                     package)
        if not record:
            raise LabError(f"Debian's archive has no package {package}")
        line = re.search(r"^Depends: (.*)", record, re.MULTILINE)
        return [item.split()[0] for item in line[1].split(",")] if line else []

    def download(self, package: str) -> Path:
        self.get(f"fetching {package}", "download", package)
        return next(self.folder.glob(f"{package.partition('/')[0]}_*.deb"))

    def unpack(self, package: str, folder: Path) -> None:
        run("dpkg-deb", "--extract", self.download(package), folder)

    def unpack_source(self, package: str, folder: Path) -> None:
        self.get(f"fetching the source of {package}", "source",
                 "--download-only", package)
        run("dpkg-source", "--no-copy", "--extract",
            next(self.folder.glob("*.dsc")), folder)


@contextmanager
def archive(out: Path, kind: str = "deb",
            backports: bool = False) -> Iterator[Archive]:
    """Today's lists of kind deb or deb-src, for a build in the folder out."""
    lines = sources(backports)
    with tempfile.TemporaryDirectory(dir=out) as folder:
        yield Archive(Path(folder),
                      [line.replace("deb", kind, 1) for line in lines])
