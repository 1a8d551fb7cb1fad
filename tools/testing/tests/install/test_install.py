# SPDX-License-Identifier: GPL-2.0
"""make install and make uninstall, into a root that the test makes."""

import os
import re
import shutil
import subprocess

import pytest

from harness import REPO
from iblab import disks, kernel
from iblab.host import ENVIRONMENT, run, workspace

OTHER_CARD = "would disable the RDMA adapter at 0000:07:00.0"


def attempt(*command, stdin=subprocess.DEVNULL, **environment):
    done = subprocess.run(command, env=ENVIRONMENT | environment, text=True,
                          stdin=stdin, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT)
    return done.returncode, done.stdout


def make(root, goal, core="own", **options):
    """Shares the lab's build, which takes minutes."""
    stack = "own" if core == "own" else "mixed"
    with workspace(disks.build_dir(stack, kernel.headers_dir())) as build:
        return attempt("make", "-s", "-C", REPO, goal, f"DESTDIR={root}",
                       f"CORE={core}", f"KDIR={kernel.headers_dir()}",
                       f"BUILD_DIR={build}", "SELFTEST=1", **options)


@pytest.fixture
def root(tmp_path):
    """With only the modules that ours replace or need: depmod reads all."""
    source = kernel.debian_kernel().modules
    modules = tmp_path / "lib/modules" / source.name
    replaced = (path for path in kernel.dependencies(source)
                if path.endswith(("/ib_mthca.ko", "/ib_srpt.ko", "rxe.ko",
                                  "/mlx4_core.ko")))
    for path in ("modules.order", "modules.builtin", "modules.builtin.modinfo",
                 *kernel.with_dependencies(source, replaced)):
        (modules / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source / path, modules / path)
    kernel.index_modules(modules)
    return tmp_path


def release():
    return kernel.debian_kernel().release


def ours(root):
    """The modules that modprobe would take from us"""
    return {name for name in ("ib_core", "ib_cm", "ib_mthca", "ib_srpt")
            if "/updates/" in run("modinfo", "-b", root, "-n", name,
                                  "-k", release())}


def files_in(root):
    return {path for path in root.rglob("*") if path.is_file()}


def add_card(root, address="0000:07:00.0", **files):
    folder = root / "sys/bus/pci/devices" / address
    folder.mkdir(parents=True)
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text + "\n")


def test_either_stack_replaces_the_other_and_then_goes(root):
    add_card(root, **{"class": "0x020700"})
    before = files_in(root)

    status, output = make(root, "install", DISABLE_OTHER_ADAPTERS="yes")
    assert not status and OTHER_CARD in output
    assert ours(root) == {"ib_core", "ib_cm", "ib_mthca", "ib_srpt"}
    status, output = make(root, "install", "kernel")
    assert not status and OTHER_CARD not in output
    assert ours(root) == {"ib_mthca", "ib_srpt"}

    for words in ("is removed", "left nothing"):
        status, output = make(root, "uninstall")
        assert not status and words in output
        assert ours(root) == set()
        assert files_in(root) == before


@pytest.mark.parametrize("answer", [None, "", "n", "y"])
def test_another_adapter_is_disabled_only_by_consent(root, answer):
    add_card(root, **{"class": "0x020700"})
    before = files_in(root)
    keyboard, terminal = os.openpty()
    os.write(keyboard, f"{answer}\n".encode())
    status, output = make(root, "install", stdin=(
        subprocess.DEVNULL if answer is None else terminal))
    os.close(keyboard)
    os.close(terminal)

    assert (status == 0) == (files_in(root) != before) == (answer == "y")
    assert OTHER_CARD in output and "ibstack-mixed-dkms" in output
    assert ("[y/N]" in output) == (answer is not None)


@pytest.mark.parametrize("core", ["own", "kernel"])
def test_the_manager_is_restarted_and_reservations_are_kept(root, core):
    assert not make(root, "install", core)[0]
    unit = root / "usr/local/lib/systemd/system/ibstack-opensm@.service"
    program, = re.findall(r"ExecStart=/(\S+)", unit.read_text())
    assert os.access(root / program, os.X_OK)
    rules, = (root / "usr/local/lib/udev/rules.d").iterdir()
    assert "ibstack-opensm@" in rules.read_text()

    stored = root / "etc/rtslib-fb-target/pr/aptpl_1"
    stored.write_text("key")
    assert not make(root, "uninstall")[0]
    assert stored.read_text() == "key"


def test_a_package_is_not_overlaid(root):
    (root / f"var/lib/dkms/ibstack/kernel-{release()}-x86_64").mkdir(
        parents=True)
    status, output = make(root, "install")
    assert status and "a DKMS package of ibstack is installed" in output
    assert ours(root) == set()


def pretend_to_run(folder, release):
    """A PATH on which uname names this release"""
    (folder / "uname").write_text(f"#!/bin/sh\necho {release}\n")
    (folder / "uname").chmod(0o755)
    return f"{folder}{os.pathsep}{ENVIRONMENT['PATH']}"


@pytest.mark.parametrize("release, message", [
    ("6.1.0-40-amd64", "this machine runs 6.1.0-40-amd64"),
    ("6.8.12-4-pve", "needs Linux 6.12 or later"),
    ("6.12.999", "install linux-headers-6.12.999"),
    ("7.0.2-1-pve", "install linux-headers-7.0.2-1-pve, or what your")])
def test_a_kernel_that_cannot_be_served_gets_one_line(tmp_path, release,
                                                      message):
    status, output = attempt("make", "-s", "-C", REPO, "install",
                             f"DESTDIR={tmp_path}",
                             PATH=pretend_to_run(tmp_path, release))
    line, = output.splitlines()
    assert status and message in line


@pytest.mark.parametrize("files, is_other", [
    ({"class": "0x0c0600", "modalias": "pci:v000015B3d00006274sv0"}, False),
    ({"class": "0x0c0600", "modalias": "pci:v00001867d00005A44sv0"}, False),
    ({"class": "0x020000", "modalias": "pci:v00008086d0000100Esv0"}, False),
    ({"class": "0x0c0600", "modalias": "pci:v000015B3d0000673Csv0"}, False),
    ({"class": "0x028000", "modalias": "pci:v000015B3d00001003sv0",
      "infiniband/mlx4_0": "", "mlx4_port1": "auto (ib)"}, False),
    ({"class": "0x028000", "modalias": "pci:v000015B3d00001003sv0",
      "infiniband/mlx4_0": "", "mlx4_port2": "eth"}, True),
    ({"class": "0x020700", "modalias": "pci:v000015B3d00001013sv0"}, True),
    ({"class": "0x020000", "infiniband/mlx5_0": ""}, True),
    ({"class": "0x020000", "card.rdma.0/modalias": "rdma-link-rxe"}, True)])
def test_other_adapters_are_told_from_ours(root, files, is_other):
    add_card(root, **files)
    status, output = attempt(
        REPO / "scripts/other-adapters", root,
        MODPROBE_OPTIONS=f"-S {release()}")
    assert not status and output.split() == ["0000:07:00.0"] * is_other
