# SPDX-License-Identifier: GPL-2.0
"""The checks of the module build and of the graft."""

import shutil
import subprocess

import pytest

from harness import REPO
from injection import mutations
from iblab import kernel

GRAFTED = "drivers/ibstack"


def attempt(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize("option, message", [
    ("CORE=mine", "it must be own or kernel"),
    ("KDIR=/nonexistent", "is not a built kernel tree")])
def test_bad_build_option_is_named(option, message):
    status, output = attempt("make", "-C", REPO, "modules", option)
    assert status and message in output


@pytest.mark.parametrize("line, message", [
    ("#include <rdma/ib_pack.h>", "include/rdma/ib_pack.h"),
    ("void ib_pack(void); void (*pack)(void) = ib_pack;", "\nib_pack\n")])
@pytest.mark.parametrize("name", kernel.HEADERS)
def test_own_build_takes_nothing_from_the_kernels_stack(tmp_path, name, line,
                                                        message):
    shutil.copytree(REPO / "scripts", tmp_path / "scripts")
    for folder in ("include", "drivers", "tools/testing/kernel/selftest"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "Kconfig").touch()
    (tmp_path / "Kbuild").write_text("obj-m += drivers/leak.o\n")
    (tmp_path / "drivers/leak.c").write_text(
        f'#include <linux/module.h>\n{line}\nMODULE_LICENSE("GPL");\n')

    status, output = attempt(tmp_path / "scripts/build-modules", "own",
                             kernel.headers_dir(name), tmp_path / "out")
    assert status and "of the kernel's RDMA stack" in output
    assert message in output


def test_headers_of_an_older_kernel_get_one_line(tmp_path):
    (tmp_path / "include/generated").mkdir(parents=True)
    (tmp_path / "Module.symvers").touch()
    (tmp_path / "include/generated/utsrelease.h").write_text(
        '#define UTS_RELEASE "6.8.12-4-pve"\n')
    status, output = attempt(REPO / "scripts/build-modules", "own", tmp_path,
                             tmp_path / "out")
    line, = output.splitlines()
    assert status and "needs Linux 6.12 or later" in line
    assert line.endswith("is 6.8.12-4-pve")


def skeleton(folder, patchlevel, version=6):
    (folder / "drivers").mkdir()
    (folder / "Makefile").write_text(
        f"VERSION = {version}\nPATCHLEVEL = {patchlevel}\n")
    (folder / "drivers/Kconfig").write_text('menu "Drivers"\n\nendmenu\n')
    (folder / "drivers/Makefile").touch()


def test_graft_refuses_what_is_no_linux_from_6_12_on(tmp_path):
    status, output = attempt(REPO / "scripts/graft", tmp_path)
    assert status and "is not a Linux source tree" in output
    skeleton(tmp_path, 2)
    status, output = attempt(REPO / "scripts/graft", tmp_path)
    assert status and "is Linux 6.2; ibstack needs 6.12 or later" in output
    assert not (tmp_path / GRAFTED).exists()


@pytest.mark.parametrize("version, patchlevel", [(6, 12), (7, 0)])
def test_graft_can_be_repeated(tmp_path, version, patchlevel):
    skeleton(tmp_path, patchlevel, version)
    for _ in range(2):
        assert attempt(REPO / "scripts/graft", tmp_path)[0] == 0
    for name in ("Kconfig", "Makefile"):
        assert (tmp_path / "drivers" / name).read_text().count("ibstack") == 1
    assert (tmp_path / GRAFTED / "include/rdma/ib_verbs.h").exists()
    assert not (tmp_path / "include").exists()


@pytest.mark.parametrize("patch", mutations.PATCHES, ids=lambda p: p.stem)
def test_mutation_still_applies(patch):
    assert subprocess.run(["patch", "--dry-run", "-p1", "-i", patch],
                          cwd=REPO).returncode == 0


def test_mutations_name_tests_that_exist():
    tests = set(map(mutations.guarding_test, mutations.PATCHES))
    done = subprocess.run(["pytest", "-m", "", "--collect-only", *tests],
                          cwd=REPO, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
