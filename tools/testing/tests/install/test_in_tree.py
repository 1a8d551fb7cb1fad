# SPDX-License-Identifier: GPL-2.0
"""The stack grafted onto Linux.  The kernels that boot have lockdep."""

import shutil
from pathlib import Path

import pytest

import demo
import srp
from harness import REPO
from iblab import linux
from iblab.host import cached, digest, run
from iblab.linux import Build

pytestmark = pytest.mark.slow

BASE = linux.read_config(linux.CONFIGS / "base.config") | {
    "SLUB_DEBUG_ON": "y", "NETDEVICES": "y", "ETHERNET": "y"}
# The newest kernel has only SYSCTL.
RENAMED = {"PROC_SYSCTL": BASE.pop("PROC_SYSCTL")}
PARTS = ("IBSTACK_CORE", "IBSTACK_MTHCA", "IBSTACK_SRPT", "IBSTACK_IPOIB",
         "IBSTACK_RDMA_CM", "IBSTACK_MLX4")

# These include <rdma/...> even with InfiniBand off.
OTHER_USERS = {
    "DYNAMIC_DEBUG": "lib/dynamic_debug.o",
    "NET_DEVLINK": "net/devlink/port.o",
    "AUDIT": "security/lsm_audit.o",
    "MLX4_CORE": "drivers/net/ethernet/mellanox/mlx4/cmd.o",
    "MLX5_CORE": "drivers/net/ethernet/mellanox/mlx5/core/main.o",
}
THEIR_NEEDS = ("MLX4_EN", "SECURITY", "SECURITY_NETWORK", "SECURITY_SELINUX")


@pytest.fixture(scope="module", params=linux.SOURCES)
def source(request):
    tree = cached("linux", digest(linux.tarball(request.param)),
                  lambda out: linux.unpack(out, request.param)) / "linux"
    run(REPO / "scripts/graft", tree)
    return tree


@pytest.mark.parametrize("linkage", ["y", "m"], ids=["built-in", "modules"])
def test_kernel_boots_and_serves_a_disk(source, boot, tmp_path, linkage):
    build = Build(source, source.with_name("boot"))
    build.configure(BASE | dict.fromkeys(PARTS, linkage), RENAMED)
    build.install(tmp_path)
    lab = boot("--kernel-image", shutil.copy(build.image, tmp_path),
               "--module-tree", tmp_path)
    assert lab.target.succeeds("[ -d /sys/class/infiniband/mthca0 ]") == (
        linkage == "y")

    demo.serve_disk(lab)
    srp.unexport(lab)
    lab.target.unload_rdma()


def test_other_users_of_the_rdma_headers_still_compile(source):
    build = Build(source, source.with_name("compile"))
    build.configure(BASE | dict.fromkeys(
        (*PARTS, *OTHER_USERS, *THEIR_NEEDS), "y"), RENAMED)
    build.make(*OTHER_USERS.values(), "drivers/ibstack/")
    for path in map(Path, OTHER_USERS.values()):
        inputs = (build.folder / path.with_name(f".{path.name}.cmd"))
        assert f"{source}/include/rdma/" in inputs.read_text()
        assert "ibstack/include" not in inputs.read_text()


def test_kernels_core_excludes_ours_and_carries_the_rest(source):
    build = Build(source, source.with_name("compile"))
    granted = build.try_config(BASE | dict.fromkeys(
        (*PARTS, "INFINIBAND"), "y") | RENAMED)
    assert [granted.get(name) for name in PARTS] == [None, "y", "y", None,
                                                     None, None]
    build.make("drivers/ibstack/")
