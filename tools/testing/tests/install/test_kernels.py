# SPDX-License-Identifier: GPL-2.0
"""Both stacks against every kernel whose headers Debian's archive has."""

import re
import shutil

import pytest

from harness import REPO
from iblab import debian, kernel
from iblab.host import run


@pytest.mark.slow
def test_builds_without_warnings_for_every_kernel(tmp_path):
    with debian.archive(tmp_path, backports=True) as archive:
        releases = sorted(re.findall(r"linux-headers-(\d[^-\s]*-amd64)\b",
                                     " ".join(archive.names("linux-headers"))))
        assert {kernel.release_of(archive, package)
                for package in kernel.HEADERS.values()} <= set(releases)
        for release in releases:
            folder = tmp_path / release
            kernel.unpack_kernel(archive, release, ["headers"], folder)
            for core, count in (("own", 10), ("kernel", 2)):
                run("make", "-C", REPO, "modules", f"CORE={core}",
                    f"KDIR={folder}/usr/src/linux-headers-{release}",
                    f"BUILD_DIR={folder / core}",
                    "KBUILD_OPTIONS=W=1 KCFLAGS=-Werror")
                assert len(list(folder.glob(f"{core}/modules/*.ko"))) == count
            print(f"built for {release}")
            shutil.rmtree(folder)
