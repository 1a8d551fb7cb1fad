# SPDX-License-Identifier: GPL-2.0
"""The kernel code on a 32-bit and on a big-endian architecture."""

import re
import shutil

import pytest

from harness import REPO
from iblab import linux
from iblab.host import cached, digest, locked, run

pytestmark = pytest.mark.slow

COMMON = dict.fromkeys(
    "MODULES PCI PCI_MSI BLOCK NET INET SMP SYSFS PRINTK BUG DEBUG_FS FTRACE "
    "ENABLE_DEFAULT_TRACERS TARGET_CORE INFINIBAND INFINIBAND_USER_ACCESS "
    "INFINIBAND_ADDR_TRANS NETDEVICES NET_CORE VETH".split(), "y")
ARCHITECTURES = {
    "i386": (("ARCH=i386",), {"X86_32": "y"}),
    "powerpc64": (("ARCH=powerpc", "CROSS_COMPILE=powerpc64-linux-gnu-"),
                  dict.fromkeys(("PPC64", "PPC_BOOK3S_64", "PPC_PSERIES",
                                 "CPU_BIG_ENDIAN"), "y")),
}


@pytest.fixture(scope="module", params=ARCHITECTURES)
def build(request):
    options, config = ARCHITECTURES[request.param]
    folder = cached("cross", digest(linux.tarball()), linux.unpack)
    with locked(folder):
        build = linux.Build(folder / "linux", folder / request.param, *options)
        build.configure(COMMON | config)
        build.make("modules_prepare")
        yield build


@pytest.mark.parametrize("core", ["own", "kernel"])
def test_builds_without_warnings(build, tmp_path, core):
    run(REPO / "scripts/copy-sources", tmp_path)
    # The kernel itself is not built, so its symbols stay unresolved.
    build.make(f"M={tmp_path}", "W=1", "KCFLAGS=-Werror",
               "KBUILD_MODPOST_WARN=1", "CONFIG_IBSTACK_MTHCA=m",
               "CONFIG_IBSTACK_SRPT=m",
               *["CONFIG_IBSTACK_CORE=m", "CONFIG_IBSTACK_IPOIB=m",
                 "CONFIG_IBSTACK_RDMA_CM=m", "CONFIG_IBSTACK_MLX4=m"]
               * (core == "own"), "modules")
    modules = list(tmp_path.rglob("*.ko"))
    assert len(modules) == (10 if core == "own" else 2)
    # A 32-bit kernel has no helpers for 64-bit division.
    assert not re.findall(r"__u?(?:div|mod|divmod)di\d",
                          run("nm", "--undefined-only", *modules))
    shutil.rmtree(tmp_path)
