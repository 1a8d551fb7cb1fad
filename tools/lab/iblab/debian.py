# SPDX-License-Identifier: GPL-2.0
"""What the lab takes from Debian's archive, through the host's mirrors."""

import re
from pathlib import Path

from .host import LabError, run

HEADERS_PACKAGE = "linux-headers-6.12-amd64"


def sources(kind: str) -> str:
    """The host's bookworm sources, as lines of kind deb or deb-src."""
    listing = run("apt-get", "indextargets", "--no-release-info", "--format",
                  "$(REPO_URI) $(RELEASE) $(COMPONENT)",
                  "Created-By: Packages")
    debian = re.compile(r"\S+ bookworm(-updates|-security)? main")
    lines = sorted(set(filter(debian.fullmatch, listing.splitlines())))
    if not lines:
        raise LabError("apt has no source for Debian 12 (bookworm)")
    return "".join(f"{kind} {line}\n" for line in lines)


def private_apt(state: Path, kind: str) -> list[str]:
    """An apt-get with fresh lists of its own, which needs no privilege."""
    for folder in ("lists/partial", "archives/partial", "parts"):
        (state / folder).mkdir(parents=True)
    (state / "sources.list").write_text(sources(kind))
    apt = ["apt-get", "-q",
           f"-oDir::Etc::SourceList={state}/sources.list",
           f"-oDir::Etc::SourceParts={state}/parts",
           f"-oDir::State::Lists={state}/lists",
           f"-oDir::Cache={state}",
           "-oAcquire::Retries=3"]
    run(*apt, "update")
    return apt


def installed(package: str, field: str) -> str:
    """A control field of a package that scripts/setup installs."""
    try:
        value = run("dpkg-query", "-W", "-f", f"${{{field}}}", package)
    except LabError:
        value = ""
    if not value:
        raise LabError(f"{package} is not installed; run scripts/setup")
    return value


def kernel_release() -> str:
    """The release that the installed headers' meta-package stands for."""
    depends = installed(HEADERS_PACKAGE, "Depends")
    return depends.split()[0].removeprefix("linux-headers-")


def headers_dir() -> Path:
    return Path(f"/usr/src/linux-headers-{kernel_release()}")
